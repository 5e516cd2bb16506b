"""How models, metrics and numbers are written, in a figure or on a page."""

import re
from collections.abc import Iterable
from math import isnan
from typing import Any

_MODELS = {
    "constant": "no model",
    "lines": "regression with straight lines",
    "splines": "regression with splines",
    "interactions": "regression with interactions",
    "regression": "best regression",
    "forest": "random forest",
    "paper_ensemble": "an ensemble like the paper's",
    "adaboost": "AdaBoost",
    "forest_with_smote": "forest with SMOTE",
    "aft": "AFT regression",
    "static_aft": "static AFT regression",
    "sgd": "stochastic gradient descent",
    "spline_gam": "spline GAM",
    "boosted_gam": "boosted GAM",
    "slow_xgboost": "slow XGBoost",
    "linear_svm": "linear SVM",
    "nystroem_svm": "Nystroem SVM",
    "fourier_svm": "random Fourier SVM",
    "rulefit": "RuleFit",
    "huber": "Huber regression",
    "bayesian_ridge": "Bayesian ridge",
    "logistic_full": "all variables",
    "logistic_backward": "stepwise from all",
    "logistic_forward": "stepwise from none",
    "logistic_lasso": "LASSO",
    "lstm": "LSTM",
    "true_days": "the truth (the ceiling)",
    "logistic": "logistic regression",
    "logistic_oversampled": "logistic regression, oversampled",
    "logistic_splines": "logistic regression with splines",
    "logistic_grouped": "logistic regression on grouped numbers",
    "untuned_xgboost": "untuned XGBoost",
    "naive_bayes": "naive Bayes",
    "svm": "support vector machine",
    "true_risk": "true risk (the ceiling)",
    "xgboost": "XGBoost",
    "given": "as given",
}
_METRICS = {
    "auprc": "AUPRC",
    "auroc": "AUROC",
    "brier": "Brier score",
    "band_coverage": "coverage of the 90% band",
    "crps": "CRPS",
    "mae_of_median": "MAE of the median",
    "census_mae": "MAE, patients",
    "chance_over_beds": "forecast chance of too few beds",
    "share_over_beds": "share of days with too few",
    "coverage_90": "90% coverage",
    "interval_days": "width, days",
    "observed_to_typical": "observed ÷ typical",
    "ici": "ICI",
    "auroc_within_hospitals": "AUROC within a hospital",
    "mae": "MAE",
    "median_error": "median error, days",
    "flagged": "share flagged",
    "ppv": "PPV",
    "npv": "NPV",
    "r2": "R²",
    "rmse": "RMSE",
    "rmsle": "RMSLE",
    "observed_to_expected": "observed ÷ expected",
    "f1": "F1 of the event",
    "f1_macro": "macro F1",
    "drift_per_year": "change in a year",
}


_SPLITS = {
    "cv": "cross-validation",
    "external": "external cohort",
    "site": "hospitals left out",
    "test": "holdout",
    "time": "later patients",
    "train": "training part",
}


def split_name(split: str) -> str:
    return _SPLITS[split]


def model_name(model: str) -> str:
    if model.startswith("given:"):
        return model.removeprefix("given:").replace("_", " ")
    _, recalibrated, how = model.partition("_with_new")
    if recalibrated:
        return "with new" + how.replace("_", " ")
    return _MODELS.get(model, model.replace("_", " "))


def metric_name(metric: str) -> str:
    if metric.endswith("_difference"):
        return f"difference in {metric_name(metric.removesuffix('_difference'))}"
    measure, _, threshold = metric.partition(":")
    if measure == "patients_needed":
        return metric_name(threshold)
    if re.fullmatch(r"0?\.\d+|\d(\.\d+)?e-\d+", threshold):
        return f"{metric_name(measure)} at a risk of {threshold_name(threshold)}"
    return _METRICS.get(metric, metric.replace("_", " "))


def threshold_name(threshold: str) -> str:
    return f"{100 * float(threshold):.4g}%"


def column_name(column: str) -> str:
    """For a column that has no label of its own."""
    return capital(column.replace("_", " "))


def number(value: float, digits: int = 3, signed: bool = False) -> str:
    """A `signed` one keeps its side of zero when it rounds to zero, as a limit of a gain must."""
    if isnan(value):
        return "–"
    return f"{value + 0.0:{'+' if signed else 'z'},.{digits}f}".replace("-", "−")


def interval(estimate: Any, digits: int = 3, signed: bool = False) -> str:
    """`estimate` is an Estimate or a row of scores: anything with a value, a low and a high."""
    value, low, high = (
        number(part, digits, signed) for part in (estimate.value, estimate.low, estimate.high)
    )
    return value if isnan(estimate.low) else f"{value} ({low}\u00a0to\u00a0{high})"


def listing(words: Iterable[object]) -> str:
    """Such as "a, b and c"."""
    *others, last = [str(word) for word in words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def quoted(words: Iterable[object]) -> str:
    return listing(f"“{word}”" for word in words)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def days(count: Any) -> str:
    return "1\u00a0day" if count == 1 else f"{count}\u00a0days"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3 if p < 0.01 else 2)
