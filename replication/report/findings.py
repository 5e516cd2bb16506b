"""The sentences of a results section.

Each paragraph is made twice, from the whole results and from what the gate shows of them, so the
shared one can speak of nothing that its tables hide.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
import yaml

from replication.evaluation.contest import MACHINE_LEARNING, REGRESSION, Contest
from replication.evaluation.final import FinalModel
from replication.evaluation.stability import Stability
from replication.extracts.cohort import Cohort
from replication.extracts.stays import HOME, NOT_YET, OTHERWISE
from replication.extracts.values import is_flag
from replication.paths import DATA
from replication.report import page
from replication.report.exhibits import Report
from replication.report.gate import Whole
from replication.wording import (
    capital,
    column_name,
    listing,
    metric_name,
    model_name,
    number,
    threshold_name,
)

_MEASURES = yaml.safe_load((DATA / "measures.yml").read_text("utf-8"))
_ENDINGS = {
    HOME: "ended at home",
    OTHERWISE: "ended otherwise",
    NOT_YET: "had not ended",
}
_SCORES = {
    "auroc": ("an AUROC of {}", 3),
    "calibration_intercept": ("a calibration intercept of {}", 2),
    "calibration_slope": ("a calibration slope of {}", 2),
    "r2": ("an R² of {}", 2),
    "rmsle": ("an RMSLE of {}", 3),
    "mae": ("a mean absolute error of {} days", 1),
    "mean_log_error": ("a mean log error of {}", 2),
}
# For each measure of calibration: the value that is right, and what is predicted.
_CALIBRATION = {
    "calibration_intercept": (0, "risks"),
    "mean_log_error": (0, "days"),
    "observed_to_expected": (1, "days left"),
}
_TREES = {"xgboost": "a set of gradient-boosted trees", "forest": "a random forest"}
_MOST_NAMED = 3
# As in "Apgar score" and "Glasgow coma scale".
_AFTER_A_NAME = {"score", "scale", "index", "class", "grade", "stage", "coma", "comorbidity"}
# In a report, a paragraph of this style ends with the numbers of the tables and figures after it.
RESULTS = "finding results"
# In a smaller subgroup, the bootstrap's interval is too narrow to single it out.
_SMALLEST_SUBGROUP = 30


def patients(report: Report) -> None:
    """How many there were, and their outcomes."""
    cohort = report.cohort

    def words(view: Whole) -> page.Html:
        repeat = cohort.patient.duplicated().any()
        unit = "stays" if cohort.ending is not None else "records" if repeat else "patients"
        rows, people = view.count(len(cohort)), view.count(cohort.patient.nunique())
        size = f"{rows:,} {unit}" + (f" of {people:,} patients" if repeat else "")
        if cohort.site is not None and cohort.site.nunique() > 1:
            size += f" from {cohort.site.nunique():,} hospitals"
        outcomes = [_outcome(part.cohort, part.outcome, unit, view) for part in report.by_outcome()]
        return page.prose(f"The analysis included {size}.", *outcomes, style=RESULTS)

    report.show_each(words)


def sample_size(report: Report, needed: pd.DataFrame) -> None:
    """Records the row of `rp.sample_size`, and says whether the cohort reached it."""
    row = report.record(needed, "recommended", None).iloc[0]
    report.cite("sample size")
    report.say(
        f"By Riley's criteria, the minimum sample size was {row['value']:,.0f} patients, for "
        f"{row['parameters']:,} parameters and an anticipated {metric_name(row['measure'])} of "
        f"{row['expected']:.2f}.",
        "The cohort met it."
        if row["patients"] >= row["value"]
        else "The cohort was smaller, which raises the risk of overfitting.",
    )


def comparison(report: Report, contest: Contest) -> None:
    """Machine learning against the best regression."""

    def words(shown: pd.DataFrame) -> list[str]:
        value = shown[shown["metric"] == contest.metric].set_index("model")["value"].map(number)
        if value.empty:
            return []
        gain, low, high = (number(part, signed=True) for part in contest.gain)
        return [
            f"{capital(metric_name(contest.metric))} was {value[REGRESSION]} for the best "
            f"regression and {value[MACHINE_LEARNING]} for machine learning.",
            f"Machine learning's gain was {gain} (95% CI {low} to {high}), where "
            f"{contest.margin:g} would have been worthwhile.",
        ]

    _say(report, contest.scores, words)


def final_model(
    report: Report, final: FinalModel, ratios: pd.DataFrame | None, names: dict[str, str]
) -> None:
    """What it is and, from a regression's `effect_ratios`, its clearest effects."""
    if ratios is None:
        report.say(
            f"The final model was {_TREES.get(final.name, model_name(final.name))}.", style=RESULTS
        )
        return
    opening = f"The final model was a penalised {model_name(final.description)}."
    if final.name == "regression":
        opening += (
            " Each refit chose its own form, so its held-out scores are the best regression's."
        )
    plain = {name: _without_unit(report, name, label) for name, label in names.items()}
    _say(report, ratios, lambda shown: [opening, *_clearest(shown, plain)])


def performance(report: Report, opening: str, rows: pd.DataFrame) -> None:
    """One model's scores, after an `opening` such as "In later patients"."""

    def words(shown: pd.DataFrame) -> list[str]:
        parts = [
            _SCORES[row.metric][0].format(number(row.value, _SCORES[row.metric][1]))
            + _limits(row, _SCORES[row.metric][1], named=place == 0)
            for place, row in enumerate(shown[shown["metric"].isin(_SCORES)].itertuples())
        ]
        return (
            [f"{opening}, the final model had {listing(parts)}.", *_faults(shown)] if parts else []
        )

    _say(report, rows, words)


def thresholds(report: Report, rows: pd.DataFrame) -> None:
    """What acting on each threshold would do, from the scores `at_thresholds`."""

    def words(shown: pd.DataFrame) -> list[str]:
        value = shown.set_index("metric")["value"]
        return [
            f"Flagging patients at or above a risk of {threshold_name(at)} would find "
            f"{_percent(value[f'sensitivity:{at}'])} of those with the outcome, and "
            f"{_percent(value[f'ppv:{at}'])} of those flagged would have it."
            for measure, _, at in value.index.str.partition(":")
            if measure == "ppv" and f"sensitivity:{at}" in value
        ]

    _say(report, rows, words)


def intervals(report: Report, rows: pd.DataFrame) -> None:
    """How a model of days serves one patient, from `score_stays`."""

    def words(shown: pd.DataFrame) -> list[str]:
        value = shown.set_index("metric")["value"]
        if not {"coverage_90", "interval_days"} <= set(value.index):
            return []
        return [
            f"The final model's 90% prediction intervals were {value['interval_days']:.1f} days "
            f"wide on average, and held {_percent(value['coverage_90'])} of the outcomes."
        ]

    _say(report, rows, words)


def stability(report: Report, found: Stability) -> None:
    shift = found.mean_shift
    size = (
        f"{100 * shift:.1f} percentage points" if is_flag(report.cohort.y) else f"{shift:.1f} days"
    )
    report.say(
        f"Refitting the model to another sample moved a patient's prediction by {size} on average.",
        style=RESULTS,
    )


def subgroups(report: Report, rows: pd.DataFrame) -> None:
    """The subgroups in which predictions run too high or too low, from `score_subgroups`."""

    def words(shown: pd.DataFrame) -> list[str]:
        shown = shown[shown["varies"].astype(bool) & (shown["patients"] >= _SMALLEST_SUBGROUP)]
        judged = shown[shown["metric"].isin(_CALIBRATION)].dropna(subset="low")
        if judged.empty:
            return []
        right, what = _CALIBRATION[judged["metric"].iloc[0]]
        names = "“" + judged["variable"].map(report.label) + ": " + judged["level"] + "”"
        found = [
            f"The predicted {what} were too {side} in the {_groups(names[off])}."
            for side, off in [("low", judged["low"] > right), ("high", judged["high"] < right)]
            if off.any()
        ]
        none = f"In no subgroup were the predicted {what} clearly too high or too low."
        auroc = shown.loc[shown["metric"] == "auroc", "value"]
        spread = f"Across subgroups, the AUROC ranged from {auroc.min():.2f} to {auroc.max():.2f}."
        return [spread] * (len(auroc) > 1) + (found or [none])

    _say(report, rows, words)


def not_done(report: Report, forward: bool = False) -> None:
    """Each check that was not made, with its reason. Call it once all have been recorded.

    A contest that ran `forward` in time has itself tested later patients.
    """
    cohort, recorded = report.cohort, report.results.frame
    splits, daily = set(recorded["split"].dropna()), cohort.ending is not None
    reasons = {}
    if cohort.subgroups.empty:
        reasons["in demographic or clinical subgroups"] = "none was specified"
    if "site" not in splits:
        reasons["in a new hospital"] = (
            "the data named no hospitals" if cohort.site is None
            else "a model of the days left is made for one unit" if daily
            else "there were too few hospitals, or patients in them"
        )  # fmt: skip
    if "time" not in splits and not forward:
        few = "there were too few patients on either side of a cut in time"
        reasons["in later patients"] = "the records were not dated" if cohort.date is None else few
    if "external" not in splits:
        reasons["in an external cohort"] = "there was none"
    if reasons:
        parts = [f"{check} ({reason})" for check, reason in reasons.items()]
        others = ", ".join(parts[:-1])
        report.say(f"The model was not tested {others}{' or ' * bool(others)}{parts[-1]}.")


def key(rows: pd.DataFrame) -> str:
    """The note under a table of these scores."""
    measures = dict.fromkeys(metric.partition(":")[0] for metric in rows["metric"])
    return " ".join(
        ["With 95% confidence intervals.", *(_MEASURES[m] for m in measures if m in _MEASURES)]
    )


def summary_label(report: Report, name: str) -> str:
    """The label of a stay's column, or of a summary of its past such as "weight: daily change"."""
    column, _, summary = name.rpartition(": ")
    if name in report.cohort.X or not column:
        return report.label(name)
    return f"{report.label(column)}: {summary}"


def outcome_in_words(report: Report) -> str:
    """Its label for the middle of a sentence. A column's own name, such as "died", gets quotes."""
    column = str(report.cohort.y.name)
    name = _without_unit(report, column, report.outcome)
    return f"“{name}”" if name == column_name(column) else in_sentence(name)


def in_sentence(label: str) -> str:
    """A label without its capital, unless that may belong to a name or an abbreviation."""
    first, second, *_ = [*label.split(), "", ""]
    is_name = second.istitle() or second in _AFTER_A_NAME
    is_plain = first.isalpha() and first[1:].islower() and not is_name
    return label[0].lower() + label[1:] if is_plain else label


def _say(report: Report, rows: pd.DataFrame, words: Callable[[pd.DataFrame], list[str]]) -> None:
    report.show_each(
        lambda view: page.prose(
            *view.sentences(*words(view.scores(rows).dropna(subset="value"))), style=RESULTS
        )
    )


def _without_unit(report: Report, name: str, label: str) -> str:
    mapping = report.cohort.mapping
    return label.removesuffix(f" ({mapping.label(name).unit})") if mapping else label


def _outcome(cohort: Cohort, name: str, unit: str, view: Whole) -> str:
    def share(rows: pd.Series) -> str | None:
        count = view.count(int(rows.sum()), cohort.patient[rows].nunique())
        total = view.count(len(cohort))
        return f"{count:,} {unit} ({count / total:.1%})" if count and total else None

    if cohort.ending is not None:
        shares = {words: share(cohort.ending == ending) for ending, words in _ENDINGS.items()}
        parts = [f"{found} {words}" for words, found in shares.items() if found]
        return f"Of these, {listing(parts)}." if parts else ""
    if is_flag(cohort.y):
        found = share(cohort.y == 1)
        return f"The outcome “{name}” occurred in {found}." if found else ""
    row = view.describe(cohort, cohort.outcomes).iloc[0]
    if pd.isna(row["median"]):
        return ""
    middle, low, high = (number(row[q], 0 if row["whole"] else 1) for q in ("median", "q1", "q3"))
    return f"The outcome “{name}” had a median of {middle} days (quartiles {low} to {high})."


def _clearest(ratios: pd.DataFrame, names: dict[str, str]) -> list[str]:
    """The predictors whose intervals lie furthest from no effect."""
    if ratios.empty:
        return []
    limits = ratios[["low", "high"]].astype(float)
    limits = np.log(limits.clip(lower=1e-9)) if "_ratio:" in ratios["metric"].iloc[0] else limits
    clarity = np.maximum(limits["low"], -limits["high"]).groupby(ratios["variable"]).max()
    clear = clarity[clarity > 0].nlargest(_MOST_NAMED).index
    if clear.empty:
        return ["No predictor had a clear effect."]
    verb = "effects were those" if len(clear) > 1 else "effect was that"
    return [f"The clearest {verb} of {listing(in_sentence(names[name]) for name in clear)}."]


def _percent(share: float) -> str:
    """Rounded as its table rounds it, which matters at 0.585."""
    return f"{float(number(share, 2)):.0%}"


def _limits(row: pd.Series, digits: int, named: bool) -> str:
    if pd.isna(row.low):
        return ""
    return f" ({'95% CI ' * named}{number(row.low, digits)} to {number(row.high, digits)})"


def _faults(scores: pd.DataFrame) -> list[str]:
    """What it means if calibration is clearly off."""
    found = []
    for row in scores.itertuples():
        if row.metric in _CALIBRATION:
            right, what = _CALIBRATION[row.metric]
            if row.low > right or row.high < right:
                found.append(
                    f"Its predicted {what} were too {'low' if row.low > right else 'high'} on average."
                )
        elif row.metric == "calibration_slope" and (row.low > 1 or row.high < 1):
            found.append(f"Its predictions were too {'cautious' if row.low > 1 else 'extreme'}.")
    return found


def _groups(names: pd.Series) -> str:
    return f"subgroup{'s' * (len(names) > 1)} {listing(names)}"
