title: >-
  Prediction of major complications and readmission after lumbar spinal fusion: a machine
  learning-driven approach
conclusion: XGBoost beats logistic regression
tested_as: Machine learning beats the best regression

table1:
  rows: &patients 38788
  variables:
    age: {median: 64, quartiles: [54, 72]}
    hospital_volume: {median: 412, quartiles: [222, 681]}
    male: {count: 18021}
    race:
      levels: &race {White: 31223, Black: 1834, Asian or Pacific Islander: 1746, Native American: 145, Other: 3515, Unknown: 325}
    ethnicity:
      levels: &ethnicity {Non-Hispanic: 32117, Hispanic: 6196, Unknown: 475}
    insurance:
      levels: &insurance {Medicare: 18810, Private: 12449, Medi-Cal: 3343, Workers' compensation: 3259, Other: 927}
    diabetes: {count: &c1 2764}
    coronary_atherosclerosis: {count: &c2 2219}
    angina: {count: &c3 1600}
    copd: {count: &c4 2080}
    metastatic_cancer: {count: &c5 1685}
    other_major_cancer: {count: &c6 1630}
    malnutrition: {count: &c7 1740}
    osteoporosis: {count: &c8 2012}
    osteoarthritis: {count: &c9 1876}
    dialysis: {count: &c10 1612}
    musculoskeletal_infection: {count: &c11 1812}
    vertebral_fracture: {count: &c12 1871}
    concussion: {count: &c13 1572}
    implant_complication: {count: &c14 1810}
    care_complication: {count: &c15 1957}
    comorbidities: {mean: &comorbidities 0.34}

table2:
  rows: *patients
  variables: &outcomes
    complication_or_readmission: {count: &events 4470, percent: 11.52}
    readmission: {count: 3354, percent: 8.65}
    pneumonia: {count: 724, percent: 1.87}
    sepsis: {count: 701, percent: 1.81}
    pulmonary_embolism: {count: 303, percent: 0.78}
    myocardial_infarction: {count: 123, percent: 0.32}
    bleeding: {count: 86, percent: 0.22}
    wound_infection: {count: 15, percent: 0.04}

table3:
  xgboost: &xgboost {auroc: 0.687, brier: 0.094, auprc: 0.284}
  logistic: &logistic {auroc: 0.675, brier: 0.095, auprc: 0.265}
  gradient_boosting: &boosting {auroc: 0.686, brier: 0.094, auprc: 0.283}
  adaboost: &adaboost {auroc: 0.686, brier: 0.248, auprc: 0.278}
  random_forest: &forest {auroc: 0.629, brier: 0.112, auprc: 0.197}
brier_half_width_in_text: &in_text 0.001  # Results, for XGBoost
table3_half_widths:
  xgboost: &xgboost_widths {auroc: 0.01, brier: 0.01, auprc: 0.014}
  logistic: {auroc: 0.01, brier: 0.01, auprc: 0.011}
  gradient_boosting: {auroc: 0.009, brier: 0.009, auprc: 0.009}
  adaboost: {auroc: 0.011, brier: 0.011, auprc: 0.015}
  random_forest: {auroc: 0.006, brier: 0.006, auprc: 0.007}

table4:  # Ranks under XGBoost and logistic regression, and the change in XGBoost's risk
  binary:
    angina: {ranks: [1, 4], change: -0.0535}
    metastatic_cancer: {ranks: [2, 1], change: 0.0463}
    musculoskeletal_infection: {ranks: [3, 3], change: 0.0321}
    other_major_cancer: {ranks: [4, 7], change: -0.0259}
    cerebral_haemorrhage: {ranks: [5, 8], change: -0.0235}
    diabetes: {ranks: [6, 6], change: 0.0499}
    care_complication: {ranks: [7, 5], change: 0.0508}
    teaching_hospital: {ranks: [8, 34], change: 0.0186}
    implant_complication: {ranks: [9, 2], change: 0.0183}
    concussion: {ranks: [10, 17], change: -0.0174}
  continuous:
    comorbidities: {ranks: [1, 1], change: 0.12222}
    age: {ranks: [2, 2], change: 0.0701}
    hospital_volume: {ranks: [3, 3], change: 0.0301}
  insurance:  # Against Medicare. The table calls private insurance "Personal"
    Workers' compensation: {ranks: [1, 2], change: -0.0284}
    Private: {ranks: [2, 1], change: -0.0259}
    Other: {ranks: [3, 4], change: -0.0201}
    Medi-Cal: {ranks: [4, 3], change: 0.0193}

arithmetic:  # The figures above, in the format of `replication audit`
  patients: *patients
  events: *events
  folds: 5
  source: Table 3
  tables:
    Table 1: {groups: {race: *race, ethnicity: *ethnicity, insurance: *insurance}}
    Table 2: {rows: *outcomes}
  models:
    {XGBoost: *xgboost, Logistic regression: *logistic, Gradient boosting: *boosting, AdaBoost: *adaboost,
     Random forest: *forest}
  formulas:
    Mean number of comorbidities, no less than the 15 listed counts make:
      source: Table 1
      printed: *comorbidities
      at_least: sum(counts) / patients
      where:
        counts: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, *c8, *c9, *c10, *c11, *c12, *c13, *c14, *c15]
        patients: *patients
    "XGBoost: ± of the Brier score in the text, against Table 3":
      {source: Results, printed: *in_text, equals: brier, where: *xgboost_widths}

exhibits:  # What each shows, and the section of our chapter that has its counterpart
  Table 1: ["The cohort", the-patients]
  Table 2: ["Complications and readmissions", the-patients]
  Table 3: ["Each model's scores", as-published]
  Figure 1: ["ROC curves", as-published]
  Figure 2: ["Precision-recall curves", as-published]
  Table 4: ["What moves the predicted risk", what-moves-the-risk]
