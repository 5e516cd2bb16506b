# What the note under a table of results says of each measure in it.
auroc: AUROC, area under the receiver operating characteristic curve.
brier: A lower Brier score is better.
calibration_intercept: The ideal calibration intercept is 0.
calibration_slope: The ideal calibration slope is 1.
ppv: PPV, positive predictive value.
npv: NPV, negative predictive value.
rmsle: RMSLE, root mean squared error of the logarithm of one plus the days.
rmse: RMSE, root mean squared error in days.
mae: MAE, mean absolute error in days.
r2: R², share of the variance explained.
mean_log_error: The ideal mean log error is 0.
coverage_90: Coverage is the share of outcomes within their 90% prediction interval.
observed_to_expected: The ideal ratio of observed to expected is 1.
observed_to_typical: >-
  Expected days are a patient's mean, and add up to the cohort's; typical days, being less, do not.
