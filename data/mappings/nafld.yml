# Times are in days. A case is its own match, and the others are controls.
derive:
  died: CASE WHEN status = 1 AND futime <= 365 THEN 1 WHEN futime >= 365 THEN 0 END
  nafld: coalesce(id = "case.id", false)
patient: id
allow: [nafld]
outcome: {column: died}
predictors: [age, male, weight, height, bmi, nafld]
labels:
  died: Death within a year
  age: {name: Age, unit: years}
  weight: {unit: kg}
  height: {unit: cm}
  bmi: {name: Body mass index, unit: kg/m²}
  nafld: Fatty liver disease
