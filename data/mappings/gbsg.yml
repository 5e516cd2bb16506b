# Times are in days.
derive:
  recurred: CASE WHEN status = 1 AND rfstime <= 730 THEN 1 WHEN rfstime >= 730 THEN 0 END
outcome: {column: recurred}
predictors: [age, meno, size, grade, nodes, pgr, er, hormon]
labels:
  recurred: Recurrence or death within two years
  age: {name: Age, unit: years}
  meno: After the menopause
  grade: Grade
  nodes: Positive nodes
  pgr: {name: Progesterone receptors, unit: fmol/L}
  er: {name: Oestrogen receptors, unit: fmol/L}
  hormon: Hormonal treatment
  size: {name: Tumour size, unit: mm}
