# Times are seconds from the start of the case. Every predictor is known before the operation.
patient: subjectid
derive:
  days_after_surgery: (dis - opend) / (24 * 60 * 60)
outcome:
  column: days_after_surgery
predictors:
  - age
  - sex
  - bmi
  - asa
  - emop
  - department
  - optype
  - approach
  - preop_htn
  - preop_dm
  - preop_hb
  - preop_plt
  - preop_na
  - preop_alb
  - preop_cr
subgroups: [sex, department]
labels:
  days_after_surgery: {name: Stay after surgery, unit: days}
  age: {name: Age, unit: years}
  sex: {levels: {F: Female, M: Male}}
  bmi: {name: Body mass index, unit: kg/m²}
  asa: ASA class
  emop: Emergency operation
  optype: Operation
  preop_htn: Hypertension
  preop_dm: Diabetes
  preop_hb: {name: Haemoglobin, unit: g/dL}
  preop_plt: {name: Platelets, unit: 10⁹/L}
  preop_na: {name: Sodium, unit: mmol/L}
  preop_alb: {name: Albumin, unit: g/dL}
  preop_cr: {name: Creatinine, unit: mg/dL}
