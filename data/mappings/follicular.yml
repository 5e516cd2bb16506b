# Times are in years. Everyone had radiotherapy.
derive:
  relapsed: CASE WHEN event > 0 AND time <= 5 THEN 1 WHEN time >= 5 THEN 0 END
outcome: {column: relapsed}
predictors: [num_age, num_hgb, fac_clinstg, fac_ch]
categorical: [fac_clinstg]
labels:
  relapsed: Relapse or death within five years
  num_age: {name: Age, unit: years}
  num_hgb: {name: Haemoglobin, unit: g/L}
  fac_clinstg: Stage
  fac_ch: Chemotherapy
