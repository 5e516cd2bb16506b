# For `extract nis`, with tumours.yml. Codes are ICD-9; 480* is every code that begins with 480.

# The paper's.
procedures: 01.20 01.21 01.22 01.23 01.24 01.25 01.26 01.27 01.28 01.29 01.31 01.32 01.39 01.59

# Not in the paper's lists, and only counted: brain metastasis, and excision of a meningeal lesion.
omitted_diagnoses: 198.3
omitted_procedures: 01.51

# Ours, from here on. NIS does not say whether a diagnosis was present on admission.
from_diagnoses:
  sodium_abnormality: 276.0 276.1
  alcohol_abuse: 291.0 291.1 291.2 291.3 291.5 291.8* 291.9 303* 305.0*
  pneumonia: 480* 481* 482* 483* 484* 485* 486* 487.0
  oesophageal_varices: 456.0 456.1 456.2*
  previous_pci: V45.82
  previous_cardiac_surgery: V45.81
  tia_or_stroke: V12.54 438*
  pregnant: V22* V23* 640* 641* 642* 643* 644* 645* 646* 647* 648* 649*
  smoker: 305.1
  copd: 491* 492* 496
  ascites: 789.5*
  dialysis: V45.1* V56*
  bleeding_disorder: 286* 287.1 287.3* 287.4* 287.5

# These five are missing for the same number of stays in the paper's Table 1, as a join would be.
from_severity:
  diabetes: [CM_DM, CM_DMCX]
  heart_failure: CM_CHF
  hypertension: CM_HTN_C
  metastatic_cancer: CM_METS
  weight_loss: CM_WGHTLOSS

race: {1: White, 2: Black, 3: Hispanic, 4: Asian, 5: Native American, 6: Other}

# As SAS and Stata export them. Blanks and negative numbers are always missing.
missing: [A, B, C, "N", .a, .b, .c, .n]
