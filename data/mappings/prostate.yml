# Times are in months.
derive:
  died: CASE WHEN event > 0 AND time <= 24 THEN 1 WHEN time >= 24 THEN 0 END
outcome: {column: died}
predictors:
  [num_age, num_wt, num_sbp, num_dbp, num_hg, num_sz, num_sg, num_ap, fac_stage, fac_rx, fac_pf,
   fac_hx, fac_ekg, fac_bm]
categorical: [fac_stage]
labels:
  died: Death within two years
  num_age: {name: Age, unit: years}
  num_wt: Weight index
  num_sbp: {name: Systolic pressure, unit: cmHg}
  num_dbp: {name: Diastolic pressure, unit: cmHg}
  num_hg: {name: Haemoglobin, unit: g/dL}
  num_sz: {name: Tumour size, unit: cm²}
  num_sg: Index of stage and grade
  num_ap: Acid phosphatase
  fac_stage: Stage
  fac_rx: Treatment
  fac_pf: Activity
  fac_hx: Cardiovascular disease
  fac_ekg: Electrocardiogram
  fac_bm: Bone metastases
