title: >-
  Machine learning classifiers do not improve prediction of hospitalization > 2 days after
  fast-track hip and knee arthroplasty compared with a classical statistical risk model
conclusion: Machine learning does not beat logistic regression
tested_as: Machine learning does not beat the best regression

flow: &flow  # Figure 1 and the text
  operated: 10709
  registered: 10576
  registered_percent: &registered_percent 99
  long_stay_percent: &long_stay_percent 17  # Of “the dataset”, which holds all who were operated on
  incomplete: 1064
  analysed: &analysed 9512
  analysed_long_stays: &long_stays 18%
  hospitals: 9

table1:
  rows: &rows 10576
  variables: &variables
    age: {mean: 68, sd: 10}
    bmi: {mean: 28, sd: 5, missing: 100}
    female: {count: 6213, percent: 59}
    walking_aid: {count: 2391, percent: 23, missing: 195}
    living_alone: {count: 3632, percent: 34, missing: 80}
    institution: {count: 75, percent: 1}
    smoking: {count: 1347, percent: 13, missing: 89}
    alcohol: {count: 790, percent: 8, missing: 91}
    knee: {count: 4448, percent: 42}
    psychiatric_disease: {count: 1520, percent: 14}
    cardiac_disease: {count: 1439, percent: 14, missing: 106}
    pulmonary_disease: {count: 945, percent: 9, missing: 64}
    hypertension: {count: 5911, percent: 56}
    diabetes_no_insulin: {count: 925, percent: 9, missing: 61}
    diabetes_insulin: {count: 199, percent: 2}
    anticoagulants: &anticoagulants {count: 821, percent: 28}
    anaemia: {count: 2552, percent: 24, missing: 155}
    hypercholesterolaemia: {count: 3102, percent: 29, missing: 76}
    previous_stroke: {count: 582, percent: 6, missing: 158}
    previous_thromboembolism: {count: 737, percent: 7, missing: 140}
    cancer: {count: 328, percent: 3, missing: 98}
    kidney_disease: {count: 176, percent: 2, missing: 244}
    stay_days > 2: {count: &events 1863, percent: 18}

table2:
  random_forest: &forest {accuracy: 0.75, auroc: 0.71, auprc: 0.33, sensitivity: 0.44, specificity: 0.82, f1: 0.61}
  svm: &svm {accuracy: 0.73, auroc: 0.71, auprc: 0.34, sensitivity: 0.52, specificity: 0.78, f1: 0.62}
  naive_bayes: &bayes {accuracy: 0.64, auroc: 0.66, auprc: 0.23, sensitivity: 0.60, specificity: 0.64, f1: 0.56}
  logistic: &logistic {accuracy: 0.83, auroc: 0.70, sensitivity: 0.36, specificity: 0.87, f1: 0.36}
table2_auroc_intervals:
  random_forest: &forest_interval [0.70, 0.73]
  svm: &svm_interval [0.69, 0.72]
  naive_bayes: &bayes_interval [0.65, 0.68]
  logistic: &logistic_interval [0.69, 0.72]

results_text:  # Where the Results section repeats Table 2
  random_forest: &forest_text {accuracy: 0.74, auroc: 0.72, sensitivity: 0.45, specificity: 0.81}
  svm: &svm_text {sensitivity: 0.57, specificity: 0.74}

baseline:  # Methods: the earlier logistic regression
  patients: &earlier 10129
  counts: &counts {tp: 635, fp: 1139, fn: 533, tn: 7302}

importance:  # Results
  shares:
    hospital: 0.16
    age: 0.15
    bmi: 0.10
    walking_aid: 0.06
    living_alone: 0.05
    knee: 0.05
    female: 0.04
    anaemia: 0.04
    hypertension: 0.04
    hypercholesterolaemia: 0.04
    cancer: 0.04
  variables_reaching_95: 18
  refit_auroc: 0.71

arithmetic:  # The figures above, in the format of `replication audit`
  source: Table 2
  tables:
    # The table prints that none is missing, so no smaller total explains this percentage.
    Table 1: {patients: *rows, rows: {<<: *variables, anticoagulants: {<<: *anticoagulants, missing: 0}}}
  models:
    Random forest: {<<: [&folds {patients: *analysed, events: *long_stays, folds: 10}, *forest], auroc_interval: *forest_interval}
    Support vector machine: {<<: [*folds, *svm], auroc_interval: *svm_interval}
    Naive Bayes: {<<: [*folds, *bayes], auroc_interval: *bayes_interval}
    Logistic regression: {<<: *logistic, patients: *earlier, counts: *counts, folds: 1, auroc_interval: *logistic_interval}
  text: {Random forest: *forest_text, Support vector machine: *svm_text}
  formulas:
    Patients analysed, from those registered less those with a gap:
      {source: Results, printed: *analysed, equals: registered - incomplete, where: *flow}
    Registered, % of those operated on:
      {source: Methods, printed: *registered_percent, equals: 100 * registered / operated, where: *flow}
    Stay over 2 days, % of the data set:
      {source: Methods, printed: *long_stay_percent, equals: 100 * events / operated, where: {<<: *flow, events: *events}}

exhibits:  # What each shows, and the section of our chapter that has its counterpart
  Figure 1: ["The flow of patients", the-patients]
  Table 1: ["The cohort", the-patients]
  Table 2: ["Each model's scores", as-published]
  Figure 2: ["ROC and precision-recall curves", as-published]
