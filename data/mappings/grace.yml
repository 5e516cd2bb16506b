# Revascularisation happens during the stay.
outcome: {column: num_los}
predictors: [num_age, num_sysbp, fac_stchange]
labels:
  num_los: {name: Stay, unit: days}
  num_age: {name: Age, unit: years}
  num_sysbp: {name: Systolic pressure, unit: mmHg}
  fac_stchange: ST deviation
