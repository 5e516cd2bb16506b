# Times are in days.
derive:
  died: CASE WHEN event > 0 AND time <= 730 THEN 1 WHEN time >= 730 THEN 0 END
outcome: {column: died}
predictors:
  [num_age, num_strokeScore, num_cholest, fac_sex, fac_hypTen, fac_ihd, fac_prevStroke,
   fac_othDisease, fac_alcohol, fac_diabetes, fac_smoke, fac_atrialFib, fac_hemor]
labels:
  died: Death within two years
  num_age: {name: Age, unit: years}
  num_strokeScore: Scandinavian stroke score
  num_cholest: {name: Cholesterol, unit: mmol/L}
  fac_sex: {name: Sex, levels: {female: Female, male: Male}}
  fac_hypTen: Hypertension
  fac_ihd: Ischaemic heart disease
  fac_prevStroke: Previous stroke
  fac_othDisease: Another disabling disease
  fac_alcohol: Daily alcohol
  fac_diabetes: Diabetes
  fac_smoke: Smoking
  fac_atrialFib: Atrial fibrillation
  fac_hemor: Haemorrhage
