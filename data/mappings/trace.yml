# Times are in years.
derive:
  died: CASE WHEN event > 0 AND time <= 1 THEN 1 WHEN time >= 1 THEN 0 END
outcome: {column: died}
predictors: [num_wmi, num_age, fac_sex, fac_chf, fac_diabetes, fac_vf]
labels:
  died: Death from the infarct within a year
  num_wmi: Wall motion index
  num_age: {name: Age, unit: years}
  fac_sex: Sex coded as 1
  fac_chf: Heart failure
  fac_diabetes: Diabetes
  fac_vf: Ventricular fibrillation
