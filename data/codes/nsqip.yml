# For `extract nsqip`, with tumours.yml.

# The paper's CPT codes.
procedures: 61510 61512 61518 61519 61520 61521 61526 61530

# Ours, from here on. With several columns: yes if any is Yes, no if all are No, else missing.
yes_no:
  elective: ELECTSURG
  heart_failure: HXCHF
  hypertension: HYPERMED
  metastatic_cancer: DISCANCR
  weight_loss: WTLOSS
  alcohol_abuse: ETOH
  pneumonia: CPNEUMON
  oesophageal_varices: ESOVAR
  previous_pci: PRVPCI
  previous_cardiac_surgery: PRVPCS
  tia_or_stroke: [HXTIA, CVA, CVANO]
  pregnant: PREGNANCY
  smoker: SMOKE
  copd: HXCOPD
  ascites: ASCITES
  dialysis: DIALYSIS
  bleeding_disorder: BLEEDDIS

diabetes: {"NO": 0, NON-INSULIN: 1, ORAL: 1, INSULIN: 1}
female: {female: 1, male: 0}
normal_sodium: [135, 145]

# NIS's groups. As there, Hispanic ethnicity overrides race.
race:
  White: White
  Black or African American: Black
  Asian: Asian
  Native Hawaiian or Pacific Islander: Asian
  American Indian or Alaska Native: Native American

# Blanks, NULL and negative numbers are always missing.
missing: [Unknown, Unknown/Not Reported, U, Unk]
