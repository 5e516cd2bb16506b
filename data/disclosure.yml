# All that the disclosure gate knows to be safe. Whatever is not here stays in the whole report.

# Scores that average over patients, and so are no count. Each may end in _difference, _apparent,
# _optimism or _corrected. A share of patients is not listed: it is worked out from rounded counts.
scores:
  - auroc
  - auroc_within_hospitals
  - auprc
  - brier
  - calibration_intercept
  - calibration_slope
  - intercept_at_that_slope
  - drift_per_year
  - loss_saved
  - ici
  - observed_to_expected
  - observed_to_typical
  - mean_observed
  - mean_predicted
  - r2
  - mae
  - median_error
  - rmse
  - rmsle
  - mean_log_error
  - interval_days
  - mae_of_median
  # These average over evenings, and tell no evening's census.
  - census_mae
  - crps
  - band_coverage
  - chance_over_beds
  - share_over_beds

# Numbers of patients, which are rounded.
counts: [minimum_sample_size, patients_needed]

# Written as MEASURE:VARIABLE or MEASURE:VARIABLE=LEVEL. Each needs large cells at both its ends.
effects: [odds_ratio, days_ratio, days_difference, risk_change]

# Written as MEASURE:VARIABLE.
importances: [importance, abs_z]

# Plots in which no point stands for a few patients, and no coordinate is a ratio of exact counts.
plots:
  - roc
  - precision_recall
  - smooth_calibration
  - risks_by_outcome
  - decision_curves
  - ladder
  - differences
  - forest
  - effect_curves
  - importance
  - instability
  - lift
  - over_time
  - by_day
  - going_home

# In a sentence, a whole number is rounded before one of these words...
people: [patients, infants, babies]
rows: [rows, stays, admissions, records, events, deaths]
# ...and kept before one of these...
units: [
  days, weeks, months, years, folds, times, deals, parts, refits, resamples, cuts, hospitals,
  parameters, predictors, variables, numbers, effects, coefficients, knots, products, algorithms,
  models, learners, trees, sets, groups, items, dpi,
]
# ...or after one of these.
ordinals: [day, days, table, figure, step, seed, group, period, item, version]
