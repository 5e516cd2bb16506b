- title: It compares regression only with regression
  text: >-
    The protocol has stepwise selection and the LASSO, and no other kind of model. It draws no
    conclusion: ours is a wording of its premise.
  bearing: leaves it standing
  why: Following the protocol could never show the premise to be wrong, so this chapter adds trees.

- title: After selection, z is no test
  text: >-
    AIC keeps {noise_kept:.0%} of the variables that are pure noise, and {significant:.0%} of those
    that it keeps have P under 0.05. The LASSO gives no z at all without a refit. The protocol uses
    z only to rank.
  bearing: leaves it standing
  why: >-
    A reader must not take that ranking for evidence. Selection also overfits, which the
    protocol's validation part reveals.

- title: One split wastes patients
  text: >-
    Scoring on {paper[validation_share]:.0%} of them makes an interval {widening:.1f} times as wide
    as scoring everyone by cross-validation, and the model learns from only {training_share:.0%}.
  bearing: leaves it standing
  why: It costs precision.

- title: It does not say when to impute
  text: >-
    Before the split and with the outcome, it leaks each validation patient's outcome into their
    predictors. Without the outcome, it pulls coefficients towards zero. So we impute twice, both
    times from the training part.
  bearing: leaves it standing
  why: It is a gap in the recipe. The cost of leaving out the outcome is shown above.

- title: Calibration gets a plot and no number
  text: >-
    Its Brier score rightly measures overall performance, which mixes calibration with ranking.
    We add the slope, and the intercept with the slope
    fixed at 1. R's rms fits the two together, and so reports another intercept.
  bearing: leaves it standing
  why: It is a gap in the reporting.
