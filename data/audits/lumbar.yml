- title: XGBoost's lead is not tested
  text: >-
    It is {lead:.3f} of AUROC, with ±{paper[table3_half_widths][xgboost][auroc]} on each model. Taken
    as independent, that is {lead_low} to {lead_high}. The interval excludes zero if the two models'
    scores correlate above {correlation:.2f} over folds, as they usually do.
  bearing: leaves it standing
  why: The lead is probably real in these records. Whether it would change a decision is not shown.

- title: The comorbidities outnumber their stated mean
  text: >-
    The {conditions} in Table 1 add up to {conditions_each:.2f} a patient, against a stated mean of
    {paper[table1][variables][comorbidities][mean]}. None, not even dialysis, is under
    {rarest_share:.2%}. We guess that up to {rarest:,} records carry every flag. That explains the
    floor and not the mean: our simulator, which builds the guess in, has {simulated_mean:.2f}.
  bearing: leaves it standing
  why: >-
    One figure is a slip, or the mean counts something else. Such records could give trees a
    lead, as an exercise shows, but nothing shows that the paper had them.

- title: AdaBoost, probably without interactions, does as well
  text: >-
    AdaBoost scores {paper[table3][adaboost][auroc]} to XGBoost's {paper[table3][xgboost][auroc]}.
    The paper gives no settings. At scikit-learn's defaults, which we guess it used, each of
    AdaBoost's trees has one cut, so it adds up curves of single variables.
  bearing: leaves it standing
  why: >-
    It bears only on the paper's explanation, which is relations between variables. If we guess
    right, curves would do, and a regression with splines has those.

- title: A low Brier score is not calibration
  text: >-
    Giving every patient the event rate scores {constant_brier:.3f}. XGBoost improves on that by
    {brier_gain:.0%}, and {worse_than_constant} are worse than it. The paper calls all but AdaBoost
    well calibrated. The ± of each Brier score in Table 3 repeats that of the AUROC, where the text has
    ±{paper[brier_half_width_in_text]}: probably a copied column.
  bearing: leaves it standing
  why: The conclusion is about ranking. That XGBoost is well calibrated remains unshown.

- title: Some important variables lower the predicted risk
  text: >-
    In Table 4, {protective} of the {binary} yes/no variables do, and the first is angina, by
    {angina_points:.1f} points. The discussion explains such variables by their links to poor outcomes.
    A flag can take that sign when the count of comorbidities is held still, and the paper warns that
    important variables need not be causes.
  bearing: leaves it standing
  why: It calls for care in reading them as risk factors, and does not touch the comparison of the models.

- title: Table 1 does not list every variable
  text: >-
    It lacks teaching hospital and cerebral haemorrhage, which are in Table 4, and a rank of
    {highest_rank} there implies more. We lack the supplement.
  bearing: leaves it standing
  why: "Both models had the same variables. It limits checking, here too: we had to assume the rest."

- title: The outcome is mostly readmission
  text: >-
    As Table 2 shows, {readmitted:.0%} of the {events:,} patients with the outcome were readmitted.
    The abstract's methods name readmission too, and its results shorten the outcome to “major
    complications”.
  bearing: leaves it standing
  why: It matters only to how a predicted risk is read.
