# Times are in days. Recurrence comes after the prediction.
derive:
  died: CASE WHEN death = 1 AND dtime <= 1826 THEN 1 WHEN dtime >= 1826 THEN 0 END
outcome: {column: died}
predictors: [year, age, meno, grade, nodes, pgr, er, hormon, chemo, size]
labels:
  died: Death within five years
  year: Year of surgery
  age: {name: Age, unit: years}
  meno: After the menopause
  grade: Grade
  nodes: Positive nodes
  pgr: {name: Progesterone receptors, unit: fmol/L}
  er: {name: Oestrogen receptors, unit: fmol/L}
  hormon: Hormonal treatment
  chemo: Chemotherapy
  size: {name: Tumour size, unit: mm, levels: {"<=20": Up to 20, 20-50: 20 to 50, ">50": Over 50}}
