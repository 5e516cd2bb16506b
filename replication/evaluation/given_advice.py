"""A validation in plain words: what is wrong with the given model, and what to do about it."""

import numpy as np
import pandas as pd

from replication.evaluation.intervals import Estimate
from replication.models.equation import Equation
from replication.wording import interval, listing, metric_name, number

_ADVICE = {
    "given": "Use the model as it is given: no update is clearly worth making in these patients.",
    "intercept": "Update the model with a new intercept before using it in these patients.",
    "slope": "Update the model with a new intercept and slope before using it in these patients.",
    "refitted": "Refit the model for these patients: a new intercept and slope are not enough.",
}
_USELESS = (
    "Do not use the model: in these patients it is not clearly better than chance, even updated."
)
# Predictions that are out by less than this share, on average, are only slightly so.
_SLIGHT = 0.1
_KEPT = {
    "given": "the model as given",
    "intercept": "the model with a new intercept",
    "slope": "the model with a new intercept and slope",
    "refitted": "the refitted model",
}
_COMPARISONS = {
    "worthwhile gain": "does better than {first}",
    "small gain": "does better than {first}, but probably by too little to matter",
    "no worthwhile gain": "does no better than {first}, or not by enough to matter",
    "cannot tell": "may or may not do better than {first}",
}


def advice(step: str, is_useful: bool) -> str:
    return _ADVICE[step] if is_useful else _USELESS


def as_given(scores: pd.DataFrame) -> list[str]:
    """From the given model's scores."""
    of = _by_metric(scores)
    if "auroc" in of:
        what, level, right = "risks", "observed_to_expected", 1
        first = f"As given, its AUROC is {_in_words(of['auroc'], 3)}"
        first += ": it ranks patients the wrong way." if of["auroc"].high < 0.5 else "."
    else:
        what, level, right = "stays", "mean_log_error", 0
        first = f"As given, it is out by {of['mae'].value:.1f} days on average."
    on_average = _side(of[level], right, "too high", "too low") or "not clearly too high or too low"
    if on_average[:3] == "too" and abs(of[level].value - right) < _SLIGHT:
        on_average = f"slightly {on_average}"
    spread = _side(of["calibration_slope"], 1, "too extreme", "too alike")
    if of["calibration_slope"].high < 0:
        spread = "reversed"
    found = [
        first,
        f"Its predicted {what} are {on_average} overall: {metric_name(level)} is "
        f"{_in_words(of[level])}.",
        f"They are {spread or 'not clearly too extreme or too alike'}: the calibration slope is "
        f"{_in_words(of['calibration_slope'])}.",
    ]
    in_total = of["observed_to_expected"]
    if "auroc" not in of and of[level].high < 0 and in_total.low < 1 < in_total.high:
        found.append(
            f"Yet they fit the mean stay: observed ÷ expected is {_in_words(in_total)}. An update "
            "gives the typical stay, which is shorter, so keep them if you add up bed-days."
        )
    return found


def what_updating_gains(before: pd.DataFrame, after: pd.DataFrame, step: str) -> str:
    """From the scores of the model as given, and those of one step."""
    old, new = _by_metric(before), _by_metric(after)
    metrics = ["ici", "brier", "auroc"][: 2 + (step == "refitted")] if "auroc" in old else ["rmsle"]
    values = {m: (number(old[m].value), number(new[m].value)) for m in metrics}
    changes = [f"the {metric_name(m)} from {a} to {b}" for m, (a, b) in values.items() if a != b]
    same = [f"the {metric_name(m)}" for m, (a, b) in values.items() if a == b]
    parts = [f"takes {listing(changes)}"] * bool(changes)
    parts += [f"hardly changes {listing(same)}"] * bool(same)
    return f"In cross-validation, {_KEPT[step]} {', but '.join(parts)}."


def as_chosen(step: str) -> str:
    return f"The final model, as you chose, is {_KEPT[step]}."


def final_model(equation: Equation, step: str, scale: str) -> str:
    """Fitted on everyone. `scale` is what the equation adds up, in words."""
    opening = f"The final model is {_KEPT[step]}"
    if step in ("given", "refitted"):
        return f"{opening}."
    intercept, slope = map(number, equation.coef)
    line = f"{intercept} + " + (f"{slope} × " if step == "slope" else "")
    return f"{opening}. Fitted on everyone, the new {scale} = {line}the old."


def comparison(row: pd.Series, first: str, other: str) -> str:
    """From a row of `compare_given` that has a verdict, and the two predictions' names."""
    finding = "does worse than {first}" if row["gain_high"] < 0 else _COMPARISONS[row["verdict"]]
    metric = metric_name(row["metric"].removesuffix("_difference"))
    return (
        f"By the {metric}, “{other}” {finding.format(first=f'“{first}”')}: the difference is "
        f"{_in_words(row, 3, signed=True)}."
    )


def calibration_of_other(scores: pd.DataFrame, name: str) -> str:
    """From a further prediction's scores: equal discrimination can hide unequal calibration."""
    of = _by_metric(scores)
    level = "observed_to_expected" if "auroc" in of else "mean_log_error"
    return (
        f"For “{name}”, {metric_name(level)} is {_in_words(of[level])} and the calibration slope "
        f"is {_in_words(of['calibration_slope'])}."
    )


def sample_size(needed: pd.DataFrame, patients: int) -> str:
    """From the rows of `patients_needed`."""
    short = needed[~(needed["value"] <= patients)]
    if short.empty:
        return f"The {patients:,} patients are enough for a precise validation."
    measures = listing(f"the {metric_name(measure)}" for measure in short["measure"])
    measures = measures.replace("the observed", "observed")
    remedy = ""
    if not np.isnan(most := short["value"].max()):
        # Upwards, and past any rounding of `patients`, or it could be the number that is too few.
        step = max(10, 10 ** (len(f"{most:.0f}") - 2))
        remedy = (
            f": that takes about {np.ceil(max(most, patients + 5) / step) * step:,.0f} patients"
        )
    return f"The {patients:,} patients are too few to estimate {measures} precisely{remedy}."


def drift(trend: pd.Series, is_event: bool) -> str:
    """From the row of `drift`."""
    level = "calibration intercept" if is_event else "mean log error"
    change = f"the {level} changes by {_in_words(trend, signed=True)} a year"
    if way := _side(trend, 0, "fall", "rise"):
        return (
            f"The model drifts, as outcomes {way} against its predictions: {change}. An update will "
            "go out of date too, so learn it from recent patients, and check it again."
        )
    return f"There is no clear drift: {change}."


def _by_metric(scores: pd.DataFrame) -> dict[str, Estimate]:
    return {row.metric: Estimate(row.value, row.low, row.high) for row in scores.itertuples()}


def _side(estimate: Estimate, right: float, below: str, above: str) -> str:
    return below if estimate.high < right else above if estimate.low > right else ""


def _in_words(estimate: Estimate, digits: int = 2, signed: bool = False) -> str:
    return interval(estimate, digits, signed).replace("(", "(95% interval ")
