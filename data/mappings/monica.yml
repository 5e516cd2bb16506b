# Nearly all who were not admitted died, and so did half of those with an answer "not known".
where: hosp = 'y' AND 'nk' NOT IN (premi, smstat, diabetes, highbp, hichol, angina, stroke)
outcome: {column: outcome, positive: dead}
predictors: [age, yronset, sex, premi, smstat, diabetes, highbp, hichol, angina, stroke]
labels:
  where: Not admitted, or an answer is not known
  outcome is dead: Death
  age: {name: Age, unit: years}
  yronset: Year, from 1900
  sex: {levels: {f: Female, m: Male}}
  premi: Previous infarction
  smstat: {name: Smoking, levels: {n: Never, x: Earlier, c: Now}}
  highbp: High blood pressure
  hichol: High cholesterol
