title: >-
  Predicting inpatient length of stay after brain tumor surgery: developing machine learning
  ensembles to improve predictive performance
own_conclusion: An ensemble predicts the stay well from preoperative data, in a second database too
conclusion: An ensemble of algorithms improves on regression
tested_as: Machine learning beats the best regression
premise: Our question, and not the paper's conclusion. It reports no regression's score.

admissions: &admissions {training: 41222, without_a_stay: 1, external: 4592}  # Methods and Results
variables: 26  # Methods
algorithms: 29
stay: {mean: &mean 7.8, sd: 8.7, external_mean: &external_mean 6.5}  # Results and Discussion

table1:
  rows: &rows 41221
  age: {mean: 54.4, sd: 15.9}
  # Each level has its count, then its mean stay and SD where they are printed.
  groups: &groups
    female: {"Yes": [19604, 7.7, 8.6], "No": [21617, 7.9, 8.9]}
    race:
      White: [25747, 7.3, 7.9]
      Hispanic: [2720, 10.0, 11.6]
      Black: [2186, 10.8, 13.2]
      Other: [988, 9.7, 9.4]
      Asian: [763, 9.7, 11.5]
      Native American: [142, 9.3, 11.7]
      Missing: [8675, 7.4, 7.2]
    elective: {"Yes": [23544, 5.7, 7.1], "No": [17616, 10.6, 9.8], Missing: [61, 8.8, 6.4]}
    admission_quarter: {"1": [9531, 7.7, 8.3], "2": [9423, 7.6, 8.4], "3": [9546, 7.7, 8.6], "4": [9321, 7.9, 9.0], Missing: [3400]}
    diabetes: {"Yes": [5140, 9.5, 10.0], "No": [35663, 7.5, 8.5], Missing: [418, 7.9, 11.1]}
    heart_failure: {"Yes": [731, 12.8, 10.9], "No": [40072, 7.7, 8.6], Missing: [418, 7.9, 11.1]}
    hypertension: {"Yes": [16213, 8.4, 8.2], "No": [24590, 7.4, 9.0], Missing: [418, 7.9, 11.1]}
    metastatic_cancer: {"Yes": [2070, 8.5, 7.3], "No": [38733, 7.8, 8.8], Missing: [418, 7.9, 11.1]}
    weight_loss: {"Yes": [735, 20.8, 18.4], "No": [40068, 7.6, 8.2], Missing: [418, 7.9, 11.1]}
    sodium_abnormality: {"Yes": [2852, 14.8, 14.2], "No": [38369, 7.3, 7.9]}
    alcohol_abuse: {"Yes": [615, 10.7, 10.6], "No": [40606, 7.8, 8.7]}
    pneumonia: {"Yes": [696, 23.7, 20.5], "No": [40525, 7.5, 8.1]}
    oesophageal_varices: {"Yes": [5, 9.4, 6.0], "No": [41216, 7.8, 8.7]}
    previous_pci: {"Yes": [673, 7.1, 5.8], "No": [40548, 7.8, 8.8]}
    previous_cardiac_surgery: {"Yes": [736, 7.76, 6.9], "No": [40485, 7.80, 8.8]}
    tia_or_stroke: {"Yes": [423, 11.4, 11.5], "No": [40798, 7.8, 8.7]}
    pregnant: {"Yes": [0], "No": [41221, 7.8, 8.7]}
    smoker: {"Yes": [4727, 6.8, 6.3], "No": [36494, 7.9, 9.0]}
    copd: {"Yes": [2000, 9.5, 9.4], "No": [39221, 7.7, 8.7]}
    ascites: {"Yes": [0], "No": [41214, 7.8, 8.7], Missing: [7, 15.3, 6.3]}
    dialysis: {"Yes": [5, 11.6, 8.6], "No": [41216, 7.8, 8.7]}
    bleeding_disorder: {"Yes": [1470, 12.1, 12.4], "No": [39751, 7.6, 8.5]}
    any_comorbidity: {"Yes": [24167, 8.9, 9.6], "No": [17054, 6.3, 7.0]}
    comorbidities: {"0": [17054, 6.3, 7.0], "1": [13301, 7.7, 8.3], "2-4": [10225, 10.3, 10.8], "5+": [641, 9.4, 11.0]}
  p_values:
    {female: "0.02", race: "<0.001", elective: "<0.001", admission_quarter: "0.28", diabetes: "<0.001",
     heart_failure: "<0.001", hypertension: "<0.001", metastatic_cancer: "<0.001", weight_loss: "<0.001",
     sodium_abnormality: "<0.001", alcohol_abuse: "<0.001", pneumonia: "<0.001", oesophageal_varices: "0.19",
     previous_pci: "0.40", previous_cardiac_surgery: "0.001", tia_or_stroke: "<0.001", smoker: "<0.001",
     copd: "<0.001", dialysis: "0.15", bleeding_disorder: "<0.001", any_comorbidity: "<0.001",
     comorbidities: "<0.001"}

rmsle: {cv: 0.555, test: 0.559, external: 0.631}  # Results
rmsle_interval: [0.553, 0.557]
boosted_members: 2  # Of the best three; the other is a Nystroem SVM

table2:
  cv: &cv
    predicted: [4.1, 4.5, 4.8, 5.5, 6.7, 7.8, 8.3, 9.3, 10.9, 16.2]
    observed: [4.2, 4.3, 4.6, 5.0, 6.8, 7.6, 8.5, 9.8, 11.0, 16.7]
  external: &external
    predicted: [3.8, 4.4, 4.6, 5.0, 5.6, 6.5, 7.7, 8.5, 9.6, 12.6]
    observed: [4.0, 3.9, 4.2, 5.1, 5.4, 6.0, 6.9, 8.8, 9.6, 11.5]
table2_percent:  # Its rows of differences
  cv: &cv_percent [1.4, 4.6, 4.3, 9.1, 1.9, 2.2, 1.8, 4.8, 1.1, 3.2]
  external: &external_percent [5.3, 10.7, 11.0, 2.0, 4.8, 9.5, 10.8, 2.8, 0.5, 9.4]

importance: [elective, pneumonia, sodium_abnormality, weight_loss, race]  # Figure 3, in order

partial_dependence:  # Results, on Figure 4
  elective: {"Yes": 6.3, "No": 9.7}
  pneumonia: {"No": 7.6, "Yes": 20.4}
  sodium_abnormality: {"No": 7.4, "Yes": 12.1}
  weight_loss: {"No": 7.5, "Yes": 16.1}
  race: {White: 7.4, Black: 9.6, Hispanic: 9.1, Asian: 8.8, Native American: 9.1}

arithmetic:  # The figures above, in the format of `replication audit`
  tables:
    Table 1: {patients: *rows, mean: *mean, groups: *groups}
  formulas:
    Admissions with a stay, from all admissions less those without one:
      {source: Table 1, printed: *rows, equals: training - without_a_stay, where: *admissions}
    Mean stay, from the ten observed means in cross-validation:
      {source: Table 2, printed: *mean, equals: mean(observed), where: *cv}
    Mean stay, from the ten observed means in the external cohort:
      {source: Table 2, printed: *external_mean, equals: mean(observed), where: *external}
    Predicted against observed stay in cross-validation, % apart in each tenth:
      {source: Table 2, printed: *cv_percent, equals: &gap 100 * abs(predicted / observed - 1), where: *cv}
    Predicted against observed stay in the external cohort, % apart in each tenth:
      {source: Table 2, printed: *external_percent, equals: *gap, where: *external}

exhibits:  # What each shows, and the section of our chapter that has its counterpart
  Figure 1: ["The steps of the method", the-ensemble]
  Table 1: ["The cohort and its mean stays", the-patients]
  Figure 2: ["Lift charts", the-ensemble]
  Table 2: ["The lift charts' figures", the-ensemble]
  Figure 3: ["Permutation importance", what-the-ensemble-leans-on]
  Figure 4: ["Partial dependence", what-the-ensemble-leans-on]
  Table 3: ["The families of algorithms", as-published]
  Supplement, tables 1 and 2: ["The variables, and the two cohorts compared", the-patients]
