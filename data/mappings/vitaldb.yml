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
