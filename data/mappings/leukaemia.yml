# Times are in days. Where the patient lives is left out.
derive:
  died: CASE WHEN event > 0 AND time <= 365 THEN 1 WHEN time >= 365 THEN 0 END
outcome: {column: died}
predictors: [num_age, num_wbc, num_tpi, fac_sex]
labels:
  died: Death within a year
  num_age: {name: Age, unit: years}
  num_wbc: White cells
  num_tpi: Townsend deprivation score
  fac_sex: Male
