# Transfusion, antibiotics, intensive care and the operation's length are not known before it.
where: op = 1
missing: ["*"]
outcome: {column: morb}
predictors:
  [age, sex, asa, rf_cer, rf_car, rf_pul, rf_ren, rf_hep, rf_imu, rf_metab, rf_noc, e_malig,
   e_vascu, opacute, opsepsis, opskill]
labels:
  where: No operation
  morb: Morbidity after surgery
  age: {name: Age, unit: years}
  sex: Female
  asa: ASA class
  rf_cer: Cerebral risk factor
  rf_car: Cardiovascular risk factor
  rf_pul: Pulmonary risk factor
  rf_ren: Renal risk factor
  rf_hep: Hepatic risk factor
  rf_imu: Immunological risk factor
  rf_metab: Metabolic risk factor
  rf_noc: Recorded as uncooperative
  e_malig: Malignant disease
  e_vascu: Vascular disease
  opacute: Emergency operation
  opsepsis: Septic operation
  opskill: Senior surgeon
