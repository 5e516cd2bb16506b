# Times are in years.
derive:
  failed: CASE WHEN event > 0 AND time <= 1 THEN 1 WHEN time >= 1 THEN 0 END
outcome: {column: failed}
predictors: [num_age, fac_hla, fac_retransplant, fac_ecd]
labels:
  failed: Graft failure or death within a year
  num_age: {name: Age, unit: years}
  fac_hla: Many HLA mismatches
  fac_retransplant: Earlier transplant
  fac_ecd: Donor with expanded criteria
