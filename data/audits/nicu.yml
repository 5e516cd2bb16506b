- title: The gain may be the variables', and not the forest's
  text: >-
    On day 0 the forest's c-statistic is {paper[c_statistics][day_0][daily_forests][14]} to the
    regression's {paper[c_statistics][day_0][static_aft][14]}. That regression even knew the first
    week. But it is adapted from an earlier study with a handful of variables, and the main text does
    not say whether it got the forest's. Our copy lacks the paper's Table 2, the variables.
  bearing: leaves it standing
  why: The paper claims the gain for its model as a whole, with the variables that clinicians built.

- title: The late days rest on few babies
  text: >-
    The test set has at most {tested_on[68]:.0f} babies on day 68, and about {tested_on[98]:.0f} on
    day 98. The paper itself says that performance falls as the babies become fewer.
  bearing: leaves it standing
  why: The lead is surest in the first weeks. How long it lasts is less certain.

- title: Other rivals did as well, or are not shown
  text: >-
    As the paper reports, after day {paper[r2][beats_lstm_until_day]} the LSTM is at times as good or
    better. Nearest neighbours, XGBoost and Bayesian trees were run too, and the main text has no
    results for them.
  bearing: leaves it standing
  why: The claim is about the regression, and not that forests are the best choice.

- title: Training sees into the test period
  text: >-
    Each day's split goes by admission, and a stay lasts up to {paper[stay][longest]} days. So about
    {mean_census:.0f} training babies, the average census, are still in the unit when testing begins.
    A baby can also be a test case for one day's model and a training case for another's.
  bearing: leaves it standing
  why: Both models may gain alike.

- title: Only babies who went home are kept
  text: >-
    That leaves out about {other_endings:.0f} stays that ended otherwise, as in death or transfer.
    Nobody knows on the day of a prediction which those will be.
  bearing: leaves it standing
  why: Both models had the same babies. But a live census has the others too, as the paper says.

- title: The day of the census figure seems fuller than most
  text: >-
    It has {paper[design][census_shown]} patients, in a unit of {paper[design][beds]} beds. The
    paper's {paper[stay][total]:,} days, spread over its months, make {mean_census:.0f} on an average
    day, but they count only babies who went home. Our guess is that the figure has the others too,
    or that the unit had grown.
  bearing: leaves it standing
  why: The paper shows that day as an example. To validate a forecast, this chapter replays many.

- title: As printed, equation 3 adds a day
  text: >-
    It sums P(days left ≥ t) from t = 0, where that chance is 1. The words above equation 2 describe
    P(days left > t), for which the sum is right, so this is probably only notation. If the code did
    the same, it would cost {cost_of_a_day:.4f} of R² on day 0.
  bearing: leaves it standing
  why: It matters to anyone who follows the equations, and hardly to the score.
