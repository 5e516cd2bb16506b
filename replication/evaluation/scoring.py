"""The one way to score held-out predictions, and to compare two models' scores."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from replication.errors import Refusal, suggestion
from replication.evaluation.calibration import CALIBRATION, calibration_slope_of_days
from replication.evaluation.calls import (
    Cells,
    pooled_estimate,
    reach_of_empty_cells,
    widened,
)
from replication.evaluation.intervals import (
    Estimate,
    bootstrap_weights,
    fold_interval,
    percentile_interval,
    score_rows,
)
from replication.evaluation.metrics import METRICS, Call, call_named, metric_named, support
from replication.evaluation.verdicts import verdict_on
from replication.extracts.values import is_flag

Interval = Literal["folds", "independent folds", "bootstrap"]


def score(
    predictions: pd.DataFrame,
    metrics: str | Sequence[str],
    interval: Interval | None = None,
    resamples: int = 500,
    seed: int = 0,
) -> pd.DataFrame:
    """Each model's scores, with 95% intervals.

    Args:
        predictions: As from `validate`. Only `y` and `prediction` must be there: `model`, `fold`,
            `patient` and `weight` are used if they are.
        metrics: For risks, where higher is better: auroc, auprc, and, of calls at a risk of one
            half, accuracy, sensitivity, specificity, f1 and f1_macro. Lower is better for brier and
            ici; right risks have a calibration_intercept of 0 and a calibration_slope of 1. For
            days: r2 (higher is better), mae, median_error, rmse and rmsle (lower), mean_log_error
            (0 is right), and calibration_slope, on the scale of log(1 + days). For both:
            observed_to_expected, mean_observed and mean_predicted. A name such as "ppv:0.2" flags
            each patient whose risk is 0.2 or more: flagged (the share), sensitivity, specificity,
            ppv, npv and net_benefit take a threshold so, and `at_thresholds` lists them all.
        interval: "folds" averages over folds, and allows for their shared training rows (Nadeau and
            Bengio, 2003). "independent folds" is the plain t interval that many papers give.
            "bootstrap" pools the rows and resamples patients. By default it is "folds" if there are
            several. Measures of calibration, and those at a threshold, always pool the rows, and
            allow for a patient who has several.
        resamples: How many the bootstrap draws.
        seed: Seeds the bootstrap.

    Returns:
        The columns model, metric, value, low, high and support, which is the smallest count of
        patients that the value rests on. A share of patients also has its `cells`: the counts
        that it is made of.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> held_out = pd.DataFrame({"y": [0, 0, 1, 1], "prediction": [0.1, 0.4, 0.35, 0.8]})
        >>> rp.score(held_out, ["auroc", "brier"])[["metric", "value"]].round(2)
          metric  value
        0  auroc   0.75
        1  brier   0.16
    """
    names = [metrics] if isinstance(metrics, str) else list(metrics)
    calls = {name: call for name in names if (call := call_named(name))}
    _refuse_unknown("metric", [n for n in names if n not in calls], [*METRICS, *CALIBRATION])
    predictions = complete_predictions(predictions)
    interval = _chosen(interval, predictions)
    rows, shares = [], []
    for model, part in _by_model(predictions):
        y, predicted, patient = (part[name].to_numpy() for name in ("y", "prediction", "patient"))
        samples = _samples(part, [n for n in names if n in METRICS], interval, resamples, seed)
        for name in names:
            if name in METRICS:
                found = Estimate(
                    *np.clip(_estimate(samples[name], interval, part), *METRICS[name].bounds)
                )
                if name in calls and interval == "bootstrap":
                    found = widened(found, reach_of_empty_cells(calls[name], part))
            elif name in calls:
                found = pooled_estimate(calls[name], part)
            else:
                found = calibration_of(name, y, predicted, patient)
            shares.append(cells := _cells(name, calls.get(name), part))
            rows.append((model, name, found, cells.support if cells else support(y, patient)))
    return score_rows(rows).assign(cells=shares) if any(shares) else score_rows(rows)


def _by_model(predictions: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
    """One at a time, where `groupby` would first copy them all."""
    for model in predictions["model"].dropna().unique():
        yield model, predictions[predictions["model"] == model]


def _cells(name: str, call: Call | None, part: pd.DataFrame) -> Cells | None:
    if name == "mean_observed" and is_flag(part["y"]):
        return Cells.of(Call("flagged", 0.5), part.assign(prediction=part["y"]))
    return call and Cells.of(call, part)


def compare(
    predictions: pd.DataFrame,
    baseline: str,
    metric: str,
    margin: float = 0.01,
    interval: Interval | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Every other model against a baseline, by their difference on the same patients.

    Args:
        predictions: As from `validate`, with every model's predictions for the same rows.
        baseline: The name of the model to beat.
        metric: One of those of `score`, other than the three of calibration.
        margin: The smallest gain that would be worth having. Fix it beforehand.
        interval: As for `score`, but a measure at a threshold follows it too. A fold may flag
            nobody, so predictive values take the bootstrap by default.
        resamples: How many the bootstrap draws.
        seed: Seeds the bootstrap.

    Returns:
        A row for each model, the most favourable first. Value, low and high are its score minus the
        baseline's. Gain, gain_low and gain_high are the same, turned so that positive favours the
        model. The verdict is "worthwhile gain" or "small gain" if the interval is above zero, by
        whether the estimate reaches the margin. Otherwise it is "no worthwhile gain" if the interval
        is below the margin, and "cannot tell" if not.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> stays = rp.example_patients()["stay"]
        >>> guesses = [pd.DataFrame({"model": f"{d} days", "y": stays, "prediction": d}) for d in (4, 9)]
        >>> rp.compare(pd.concat(guesses), "9 days", "mae")[["model", "metric", "verdict"]]
            model          metric          verdict
        0  4 days  mae_difference  worthwhile gain
    """
    predictions = complete_predictions(predictions)
    call = call_named(metric)
    if interval is None and call and call.measure in ("ppv", "npv"):
        interval = "bootstrap"
    interval = _chosen(interval, predictions)
    _refuse_unknown("model", [baseline], list(predictions["model"].unique()))
    rival = predictions[predictions["model"] == baseline]
    theirs = _samples(rival, [metric], interval, resamples, seed)[metric]
    rows = []
    for model, part in _by_model(predictions):
        if model == baseline:
            continue
        if not all(np.array_equal(part[name], rival[name]) for name in ("fold", "patient", "y")):
            raise Refusal(f"{model!r} and {baseline!r} must predict the same rows, in one order.")
        ours = _samples(part, [metric], interval, resamples, seed)[metric]
        difference = _estimate(ours - theirs, interval, part)
        if call and interval != "independent folds":
            moves = np.r_[reach_of_empty_cells(call, part), -reach_of_empty_cells(call, rival)]
            difference = widened(difference, moves)
        gain = as_gain(difference, metric)
        rows.append(
            (
                model,
                baseline,
                f"{metric}_difference",
                *difference,
                *gain,
                margin,
                verdict_on(gain, margin),
            )
        )
    columns = ["model", "baseline", "metric", *Estimate._fields, "gain", "gain_low", "gain_high"]
    found = pd.DataFrame(rows, columns=[*columns, "margin", "verdict"])
    return found.sort_values("gain", ascending=False, kind="stable", ignore_index=True)


def gain_of(gains: pd.DataFrame, model: str) -> Estimate:
    """One model's gain, from the rows of `compare`."""
    return Estimate(
        *map(float, gains.set_index("model").loc[model, ["gain", "gain_low", "gain_high"]])
    )


def as_gain(difference: Estimate, metric: str) -> Estimate:
    """A model's score minus a baseline's, turned so that positive favours the model."""
    value, low, high = difference
    return Estimate(-value, -high, -low) if metric_named(metric).lower_is_better else difference


def fold_scores(predictions: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A row for each fold and a column for each model."""
    parts = complete_predictions(predictions).groupby("model", sort=False)
    return pd.DataFrame({model: _by_fold(part, [metric])[metric] for model, part in parts})


def complete_predictions(predictions: pd.DataFrame) -> pd.DataFrame:
    """With one model, one fold and a patient for each row, unless the table says otherwise."""
    if absent := [name for name in ("y", "prediction") if name not in predictions]:
        raise Refusal(f"A table of predictions needs a column {absent[0]!r}.")
    table = predictions.astype({"y": float, "prediction": float}).reset_index(drop=True)
    if table.empty or table[["y", "prediction"]].isna().any(axis=None):
        raise Refusal("A table of predictions needs rows, each with its `y` and its `prediction`.")
    defaults = {"model": "model", "fold": 0, "patient": lambda t: t.groupby("model").cumcount()}
    return table.assign(**{name: value for name, value in defaults.items() if name not in table})


def calibration_of(
    name: str, y: np.ndarray, predicted: np.ndarray, patient: np.ndarray
) -> Estimate:
    if set(np.unique(y)) == {0, 1}:
        return CALIBRATION[name](y, predicted, patient)
    if name == "calibration_slope" and np.ptp(y) > 0:
        return calibration_slope_of_days(y, predicted, patient)
    return Estimate(np.nan)


def _chosen(interval: Interval | None, predictions: pd.DataFrame) -> Interval:
    if interval is None:
        return "folds" if predictions["fold"].nunique() > 1 else "bootstrap"
    _refuse_unknown("interval", [interval], get_args(Interval))
    return interval


def _samples(
    part: pd.DataFrame, metrics: list[str], interval: Interval, resamples: int, seed: int
) -> pd.DataFrame:
    """One model's scores, with a column for each metric and a row for each fold or resample."""
    if interval != "bootstrap":
        return _by_fold(part, metrics)
    blocks = bootstrap_weights(part["patient"], resamples, seed) if metrics else []
    return pd.DataFrame(_weighted(part, metrics, blocks))


def _by_fold(part: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    scores = {}
    for fold, rows in part.groupby("fold"):
        found = _weighted(rows, metrics, [np.ones((1, len(rows)), np.int32)])
        scores[fold] = {metric: values[0] for metric, values in found.items()}
    return pd.DataFrame.from_dict(scores, orient="index")


def _weighted(
    rows: pd.DataFrame, metrics: list[str], blocks: Iterable[np.ndarray]
) -> dict[str, np.ndarray]:
    y, predicted = rows["y"].to_numpy(), rows["prediction"].to_numpy()
    scores: dict[str, list[np.ndarray]] = {metric: [] for metric in metrics}
    with np.errstate(divide="ignore", invalid="ignore"):
        prepared = {metric: metric_named(metric).prepare(y, predicted) for metric in metrics}
        for block in blocks:
            weights = block * rows["weight"].to_numpy() if "weight" in rows else block
            for metric, measure in prepared.items():
                scores[metric].append(measure(weights))
    return {metric: np.concatenate(found) for metric, found in scores.items()}


def _estimate(samples: pd.Series, interval: Interval, part: pd.DataFrame) -> Estimate:
    if interval == "bootstrap":
        return percentile_interval(samples.to_numpy())
    # Each deal into folds predicts every row once.
    repeats = len(part) / part["position"].nunique() if "position" in part else 1
    return fold_interval(samples, interval == "folds", repeats)


def _refuse_unknown(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise Refusal(f"There is no {kind} {name!r}. {suggestion(name, known)}")
