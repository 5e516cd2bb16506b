# Times are in months. Progression comes after the prediction.
derive:
  died: CASE WHEN death = 1 AND futime <= 60 THEN 1 WHEN futime >= 60 THEN 0 END
outcome: {column: died}
predictors: [age, dxyr, hgb, creat, mspike, sex]
labels:
  died: Death within five years
  age: {name: Age, unit: years}
  dxyr: Year of diagnosis
  hgb: {name: Haemoglobin, unit: g/dL}
  creat: {name: Creatinine, unit: mg/dL}
  mspike: {name: Monoclonal spike, unit: g/dL}
  sex: {levels: {F: Female, M: Male}}
