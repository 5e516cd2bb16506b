# The words of a report's methods, as Jinja templates. report/methods.py finds the facts.
# To pass the disclosure gate, a whole number is spelt or is followed by its unit, and the only count
# of patients is written "N patients".

contest:
  Participants and outcome: >-
    {% include "patients" %}
    {% if kind == "event" %}
    The outcome, “{{ outcome }}”, was binary, and each model estimated its probability.
    {% elif kind == "days" %}
    The outcome, “{{ outcome }}”, was a number of days. It was modelled as the logarithm of one plus
    the days, so a prediction is a typical (not a mean) duration.
    {% else %}
    On each day at whose end a patient was still in the unit, the models predicted the days left, counted
    up to {{ limit }} days. A stay that ended on the day of admission therefore had no prediction. Any stay that had not ended was treated as censored, and scores used
    inverse-probability-of-censoring weights. Any ending other than going home competed with it.
    {% endif %}
    {% if predictors == 1 %} There was one candidate predictor.
    {% else %} The {{ predictors | spelt if predictors < 10 else predictors }} predictors were offered to every model, with no stepwise or univariable selection.
    {% endif %}
    {% if kind == "stays" %}
    The models also had the day of the stay, and summaries of any daily values up to that day.
    {% if sampled %} So many days were available that a random sample of them was used. {% endif %}
    {% endif %}
    {% if sample_size %}
    The minimum sample size was calculated by the criteria of Riley and colleagues
    {%- if "parameters" in sample_size %}, for {{ sample_size.parameters | int }} parameters and an
    anticipated {{ sample_size.measure | metric }} of {{ "%.2f" % sample_size.expected }}{% endif %}.
    {% endif %}

  Missing data: >-
    {% if kind == "stays" %}
    On a day without a value, the stay's last known one was carried forward. What follows applied where there was none.
    {% endif %}
    Any missing value of a continuous predictor was replaced by the median of the training data, with an
    indicator of missingness. Any missing value of a categorical predictor formed a category of its own.
    The same rules apply when the model is used on a new patient. Multiple imputation was not used.
    {% for learner in learners if not learner.imputes %}
    {% set name %}{% include "learner's name" %}{% endset %}
    {{ name | trim | capital }} instead received the missing values as they were.
    {% endfor %}

  Models: >-
    We compared penalised {{ {"event": "logistic", "days": "linear", "stays": "discrete-time hazard"}[kind] }} regression with machine
    learning, and both with a reference that
    {{ "used only the day of the stay" if kind == "stays" else "used no predictor" }} (“no model”).
    {% if kind == "stays" %}
    A hazard model estimated the log odds of leaving on each day ahead, from a case-control sample of those days
    with a corrected intercept; any boosted trees did likewise. The prediction was the area under the survival curve.
    {% endif %}
    The regression was fitted in three nested forms: with linear terms, with natural cubic splines for
    continuous predictors, and with two-way interactions added. Ridge penalties were chosen by marginal
    likelihood, and a more complex form was preferred only if its Bayes factor exceeded twenty (“best
    regression”). The regression truncated extreme values of continuous predictors at limits learned from the training data.
    {% for learner in learners %}
    {{ ("The machine-learning model was" if loop.length == 1 else "The first machine-learning model (learner) was")
       if loop.first else "The second was" if loop.index == 2 else "Another was" }}
    {% include "learner" %}.
    {% endfor %}
    {{ "Tuning used" if learners | length == 1 else "Tuning and the choice among learners (“machine learning”) used" }}
    {{ "log loss" if kind == "event" else "squared error" }} in up to {{ inner_folds | spelt }} inner folds of
    the training data.
    {% if kind == "event" %}
    Machine-learning risks were calibrated on those folds by Platt scaling.
    {% set balancing = learners | selectattr("balances") | map(attribute="name") | list %}
    {% if balancing %} Resampling or class weights were used only by {{ balancing | quoted }}.
    {% else %} No resampling or class weighting was used to balance the outcome.
    {% endif %}
    {% endif %}

  Validation and comparison: >-
    {% if folds.forward %}
    All models were evaluated forward in time, at the same {{ folds.count | spelt }} cuts. At each they were fitted to what
    was known that evening, with open stays censored, and tested on the patients first admitted before the next cut.
    {% elif folds.repeats and folds.count > folds.repeats %}
    All models were evaluated in the same {{ (folds.count // folds.repeats) | spelt }}-fold cross-validation
    {{- ", stratified by the outcome" if folds.stratified }}
    {%- if folds.repeats > 1 %}{{ " and" if folds.stratified else "," }}
    repeated {{ "twice" if folds.repeats == 2 else folds.repeats | spelt ~ " times" }}{% endif %}.
    {% elif folds.count == 1 %} All models were evaluated on the same single split into training and test data.
    {% else %} All models were evaluated on the same {{ folds.count | spelt }} splits into training and test data.
    {% endif %}
    {% if not folds.by_patient %} Some patients were in both the training and the test data of a split.
    {% elif may_repeat or kind == "stays" %} No patient was in both the training and the test data of a split.
    {% endif %}
    Every step, from imputation to tuning and the choice of model, was repeated within each training set.
    Performance was measured by {{ scored | map("measure") | listing }}.
    The primary comparison was the gain in {{ contest.metric | metric }} of machine learning over the best regression,
    {% if folds.count > 1 %}
    paired by fold. Its 95% confidence interval, like those of the
    {{ scored | reject("in", ["calibration_intercept", "calibration_slope"]) | map("metric") | listing }},
    was a t interval with Nadeau and Bengio's correction for overlapping training sets.
    {% else %} with a 95% confidence interval from a paired bootstrap of patients.
    {% endif %}
    {% if "calibration_slope" in scored %}
    Calibration was estimated from the pooled held-out predictions, with standard errors clustered by patient.
    {% endif %}
    A gain was judged worthwhile if its interval lay above zero and its estimate reached
    {{ contest.margin | float }}.

  Final model: >-
    {% if contest.keep != "auto" %} The type of the final model was chosen by the analyst. It was
    {% elif contest.verdict == "no useful model" %}
    No model was clearly better than the reference. The final model, kept only for examination, was
    {% elif final %} As the gain was worthwhile, the final model was the learner with the lowest loss in inner folds:
    {% elif contest.verdict == "worthwhile gain" %}
    The gain was worthwhile, but rested on a learner that could not be stored, so the final model was
    {% else %} As no worthwhile gain was shown, the final model was
    {% endif %}
    {% if final %}{% with learner = final %}{% include "learner's name" %}{% endwith %}
    {%- else %} the penalised regression with
    {{ {"lines": "linear terms", "splines": "splines", "interactions": "splines and two-way interactions"}[contest.model.description] }}
    {%- endif %}, fitted to all patients.
    {% if folds.repeats %}
    Its curves and further scores use one held-out prediction for each {{ "day" if kind == "stays" else "record" }},
    made by repeating the whole fitting procedure without that patient.
    {% endif %}
    {% if measures | select("in", ["odds_ratio", "days_ratio", "days_difference"]) | list %}
    Its {{ {"event": "odds ratios", "days": "effects", "stays": "odds ratios, for leaving on the next day,"}[kind] }} compare the upper with the lower quartile of a
    continuous predictor, and each category with the commonest. They are penalised, and describe the model
    rather than causes.
    {% endif %}
    {% include "curves" %}

  Further checks: >-
    {% set optimism = "auroc_optimism" in measures or "rmsle_optimism" in measures %}
    {% include "subgroups" %}
    {% if optimism %}
    Optimism was estimated by Harrell's bootstrap of patients{{ ", with %d resamples" % refits if refits }},
    repeating every step of fitting.
    {% endif %}
    {% if "site" in splits %}
    In internal-external cross-validation, each hospital (or, if there were more than ten, each of ten groups of
    hospitals) was held out in turn.
    {% include "pooling" %}
    {% endif %}
    {% if "auroc_within_hospitals" in measures %} The AUROC was also estimated among patients of the same hospital.
    {% endif %}
    {% if "crps" in measures %}
    The census forecast added a model of admissions, by weekday and, given a year of them, by season, to the
    current patients' survival curves.
    It was refitted at each cut in time and replayed on the evenings up to the next, beside the current census and
    the same weekday's mean over eight weeks. It was scored by the mean absolute error, the continuous ranked
    probability score and the coverage of its 90% band, with t intervals over six blocks of dates.
    {% elif "time" in splits and kind != "stays" %}
    In temporal validation, the model was refitted to the earlier records and tested on the new patients who came later.
    {% endif %}
    {% if "external" in splits %}
    The final model was applied, without refitting, to an external cohort.
    {% if recalibrated %}
    There, recalibration of the intercept, and of the intercept and slope, was evaluated by five-fold cross-validation.
    {% endif %}
    {% endif %}
    {% set omitted = [
      "" if subgroups else "assess subgroups",
      "" if optimism else "estimate optimism by the bootstrap",
      "" if "site" in splits else "validate across hospitals",
      "" if "time" in splits or folds.forward else "validate in later patients",
      "" if "external" in splits else "validate in an external cohort",
    ] | select | list %}
    {% if omitted %} We did not {{ omitted | either }}. {% endif %}

  Software: >-
    {% include "software" %}

given:
  Participants and outcome: >-
    {% include "patients" %}
    {% if kind == "event" %} The outcome, “{{ outcome }}”, was binary, and the model estimated its probability.
    {% else %} The outcome, “{{ outcome }}”, was a number of days.
    {% endif %}
    Any record without the outcome or a prediction was left out, and neither was imputed.
    {% if "patients_needed" in measures %}
    The sample size was judged by the precision of the estimates: we calculated how many such patients would
    make each confidence interval narrow.
    {% endif %}

  Evaluation: >-
    {% set compared = "auroc_difference" in measures or "rmsle_difference" in measures %}
    We first evaluated the existing model as given, without any refitting.
    {% if updating.model.given %} Its predictions were calculated by the stored model, with its own rules for missing values.
    {% else %} Its predictions were taken from the data, or calculated there by a formula, and were treated as fixed.
    {% endif %}
    Performance was measured by
    {{ updating.as_given.metric.unique() | reject("in", ["mean_observed", "mean_predicted", "intercept_at_that_slope"]) | map("measure") | listing }}.
    The 95% confidence intervals were derived from influence functions
    {{- " (for the AUROC, DeLong's method)" if kind == "event" }} or sandwich estimators, clustered by patient.
    {% if kind == "event" %}
    Any risk of exactly zero or one was left out of the calibration intercept, slope and curve.
    No resampling or class weighting was used to balance the outcome.
    {% endif %}
    {% if compared %} Further predictions were compared with the first by paired differences in the same patients.
    {% endif %}
    {% include "curves" %}

  Further checks: >-
    {% include "subgroups" %}
    {% if "site" in splits %} Performance was estimated in each hospital. {% include "pooling" %} {% endif %}
    {% if "time" in splits %}
    Performance was estimated in consecutive periods of about equal size, and drift as the linear trend of
    {{ "the calibration intercept" if kind == "event" else "the mean logarithmic error" }} over time.
    {% endif %}
    {% set omitted = [
      "" if subgroups else "assess subgroups",
      "" if "site" in splits else "compare hospitals",
      "" if "time" in splits else "examine drift over time",
    ] | select | list %}
    {% if omitted %} We did not {{ omitted | either }}. {% endif %}

  Model updating: >-
    {% set steps = {
      "given": "the model as given",
      "intercept": "the model with a new intercept",
      "slope": "the model with a new intercept and slope",
      "refitted": "the refitted regression",
    } %}
    Three updates were compared with the model as given, on the scale of
    {{ "the log odds" if kind == "event" else "the logarithm of one plus the days" }}: a new intercept; a new
    intercept and slope; and a ridge-penalised regression with splines, refitted on the given prediction and any
    other predictors. There, any missing number was replaced by the training median with an indicator, and any
    missing category formed its own. Each update was evaluated by
    {{ updating.predictions.fold.nunique() | spelt }}-fold cross-validation of patients.
    The rule was to refit only if that lowered the {{ "log loss" if kind == "event" else "squared error" }} by more
    than 1.96 standard errors against the best other step, and otherwise to prefer the simplest step within one
    standard error of that best. Any gain under {{ "%.1f%%" % (100 * updating.margin) }} of the loss with no model
    was ignored. The rule selected {{ steps[updating.advised] }}.
    {% if updating.step != updating.advised %} The analyst instead kept {{ steps[updating.step] }}. {% endif %}
    {% if updating.step != "given" %} The final update was fitted to all patients. {% endif %}

  Software: >-
    {% include "software" %}

shared:
  patients: >-
    The analysis included {{ patients }} patients.
    {% if may_repeat %} Any {{ "stays" if kind == "stays" else "records" }} of the same patient were linked by an identifier.
    {% else %} Each {{ "stay" if kind == "stays" else "record" }} was taken to be a different patient's.
    {% endif %}

  learner's name: >-
    {{ {"boosting": "the gradient-boosted tree model", "forest": "the random forest", "survival forest": "the random survival forest"}.get(learner.kind)
       or "the learner “%s”" % learner.name }}

  learner: >-
    {% if learner.kind == "boosting" -%}
    gradient-boosted trees (XGBoost, learning rate {{ learner.rate }}, number of trees by early stopping)
    {%- elif learner.kind == "other" %} “{{ learner.name }}” ({{ learner.type }})
    {%- else %} a random {{ learner.kind }} of {{ learner.trees }} trees
    {%- endif %}
    {%- for setting, values in learner.grid.items() %}{{ ", with" if loop.first else " and" }}
    {% set choices = values | map("spelt") | either %}
    {%- if setting == "max_depth" %} a maximum depth of {{ choices }}
    {%- elif setting in ("min_child_weight", "leaves") and "forest" in learner.kind %} a minimum leaf size of {{ choices }}
    {%- else %} {{ setting }} set to {{ choices }}
    {%- endif %}
    {%- endfor %}

  curves: >-
    {% if "smooth_calibration" in drawn %}
    {% if kind == "event" %}
    The calibration curve is a logistic regression of the outcome on a spline of the predicted log odds.
    {% else %} The calibration curve is a regression of the outcome on a spline of the prediction, both as logarithms.
    {% endif %}
    {% endif %}
    {% set smoothed = [
      "ROC curves" if "roc" in drawn else "",
      "decision curves" if "decision_curves" in drawn else "",
      "distributions of risk" if "risks_by_outcome" in drawn else "",
    ] | select | list %}
    {% if smoothed %}
    {{ smoothed | listing | capital }} were smoothed for display; the tables use the unsmoothed predictions.
    {% endif %}
    {% if thresholds %}
    Sensitivity, specificity, predictive values and net benefit were calculated for flagging patients at or above a
    {% for threshold in thresholds %}{{ "" if loop.first else " and a" if loop.last else ", a" }}
    risk of {{ threshold | percent }}{% endfor %}.
    {% endif %}
    {% if "coverage_90" in measures and kind == "stays" %}
    Each median and 90% prediction interval was read from the predicted survival curve, and the coverage was checked.
    {% elif "coverage_90" in measures %}
    A 90% prediction interval for each patient was obtained by conformal prediction, and its coverage was checked.
    {% endif %}

  subgroups: >-
    {% if subgroups %} To examine fairness, performance was assessed separately by {{ subgroups | quoted }}. {% endif %}

  pooling: >-
    Hospitals' results were pooled by random-effects meta-analysis, with a 95% prediction interval for a new
    hospital where there were at least three.

  software: >-
    Analyses used Python {{ versions.python }} with the packages replication {{ versions.of("replication") }},
    {% if learners is defined %}XGBoost {{ versions.of("xgboost") }},{% endif %}
    scikit-learn {{ versions.of("scikit-learn") }}, SciPy {{ versions.of("scipy") }},
    NumPy {{ versions.of("numpy") }} and pandas {{ versions.of("pandas") }}.

measures:
  auroc: the area under the receiver operating characteristic curve (AUROC)
  auprc: the area under the precision-recall curve (AUPRC)
  brier: the Brier score
  calibration_intercept: the calibration intercept
  calibration_slope: the calibration slope
  ici: the integrated calibration index (ICI)
  mae: the mean absolute error (MAE)
  mean_log_error: the mean logarithmic error
  observed_to_expected: the ratio of observed to expected outcomes
  r2: the share of variance explained (R²)
  rmse: the root mean squared error (RMSE)
  rmsle: the root mean squared logarithmic error (RMSLE)

numbers:
  small: [zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen,
    fourteen, fifteen, sixteen, seventeen, eighteen, nineteen]
  tens: [twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety]
