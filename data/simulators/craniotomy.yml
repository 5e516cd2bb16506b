# Everything here is assumed. The effects of Table 1's groups are fitted, in craniotomy.json.

hospitals: 300
hospital_sd: 0.1  # Of the log stay
age_per_decade: 0.05
tail_share: 0.1  # Of stays that a setback lengthens

diagnoses:  # Share, and effect on the log stay
  Malignant: [0.62, 0.0]
  Benign: [0.33, -0.05]
  Unspecified site: [0.05, 0.05]

# How strongly a flag goes with age, and with being acutely ill. Any other flag has 0.1 and 0.2.
loadings:
  elective: [-0.05, -0.3]
  diabetes: [0.35, 0.1]
  heart_failure: [0.45, 0.3]
  hypertension: [0.6, 0.0]
  weight_loss: [0.1, 0.6]
  sodium_abnormality: [0.1, 0.5]
  pneumonia: [0.1, 0.6]
  previous_pci: [0.45, 0.0]
  previous_cardiac_surgery: [0.5, 0.0]
  smoker: [-0.15, 0.0]
  copd: [0.35, 0.15]

external:  # The paper's description of NSQIP is in its supplement
  elective: 0.63
  acute_share: 0.5  # Of NIS's rate: NSQIP counts these only if present before surgery
  not_collected: [alcohol_abuse, pneumonia, oesophageal_varices, previous_pci, previous_cardiac_surgery, tia_or_stroke, pregnant]
  collected_share: 0.2
