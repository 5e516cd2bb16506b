# Every predictor is from 1971. What was measured in 1982 is left out.
outcome: {column: death}
predictors:
  [age, sex, race, school, income, ht, wt71, smokeintensity, smokeyrs, cholesterol, asthma, bronch,
   hf, pepticulcer, chroniccough, tumor, weakheart, marital, active, exercise, alcoholfreq, hbp,
   diabetes]
labels:
  death: Death from 1983 to 1992
  age: {name: Age, unit: years}
  sex: Female
  race: Black or another race than white
  school: Years of school
  income: Income band, from 11 to 22
  ht: {name: Height, unit: cm}
  wt71: {name: Weight, unit: kg}
  smokeintensity: Cigarettes a day
  smokeyrs: Years of smoking
  cholesterol: {unit: mg/dL}
  bronch: Chronic bronchitis or emphysema
  hf: Heart failure
  pepticulcer: Peptic ulcer
  chroniccough: Chronic cough
  tumor: Malignant tumour
  weakheart: Drugs for a weak heart
  marital:
    name: Marital status
    levels: {2: Married, 3: Widowed, 4: Never married, 5: Divorced, 6: Separated, 8: Not known}
  active: {name: Daily activity, levels: {0: Much, 1: Moderate, 2: Little}}
  exercise: {levels: {0: Much, 1: Moderate, 2: Little}}
  alcoholfreq:
    name: Alcohol
    levels: {0: Almost daily, 1: Weekly, 2: Monthly, 3: Less often, 4: None, 5: Not known}
  hbp: {name: High blood pressure, levels: {0: Never, 1: Ever, 2: Not known}}
  diabetes: {levels: {0: Never, 1: Ever, 2: Not known}}
