# What each claim is tested by. book/plan.md has the rest of the plan.
# A comparison is [machine learning, regression], and its gain is that of the first over the second.
arthroplasty:
  kind: event
  claims_gain: false
  published: [oversampled_forest, logistic_oversampled]
  fair: [machine_learning, regression]
  further: [[svm, logistic_oversampled], [naive_bayes, logistic_oversampled]]
lumbar:
  kind: event
  claims_gain: true
  published: [untuned_xgboost, logistic]
  fair: [xgboost, regression]
nicu:
  kind: stays
  claims_gain: true
  published: [daily_forests, aft]
  fair: [machine_learning, regression]
craniotomy:
  kind: days
  claims_gain: true
  published: [ensemble, least_squares]
  fair: [machine_learning, regression]
  further: [[ensemble, constant]]
tripod:
  kind: event
  claims_gain: false
  published: [machine_learning, logistic_backward]
  fair: [machine_learning, regression]
  further: [[machine_learning, logistic_lasso]]
