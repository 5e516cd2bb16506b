# Shock, heart failure, arrhythmias and the type of infarct may arise during the stay.
outcome: {column: num_los}
predictors:
  [num_age, num_hr, num_sysbp, num_diasbp, num_bmi, fac_gender, fac_cvd, fac_miord, fac_year]
labels:
  num_los: {name: Stay, unit: days}
  num_age: {name: Age, unit: years}
  num_hr: {name: Heart rate, unit: beats/min}
  num_sysbp: {name: Systolic pressure, unit: mmHg}
  num_diasbp: {name: Diastolic pressure, unit: mmHg}
  num_bmi: {name: Body mass index, unit: kg/m²}
  fac_gender: Female
  fac_cvd: Cardiovascular disease
  fac_miord: Recurrent infarct
  fac_year: {name: Year, levels: {1: "1997", 2: "1999", 3: "2001"}}
