"""The points of ROC, precision-recall, calibration and decision curves."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, ndtr, ndtri
from scipy.stats import rankdata
from statsmodels.stats.proportion import proportion_confint

from replication.errors import Refusal
from replication.evaluation.calibration import smooth_calibration
from replication.evaluation.calls import pooled_estimate
from replication.evaluation.intervals import Estimate
from replication.evaluation.metrics import Call, Confusion
from replication.evaluation.scoring import complete_predictions
from replication.models.logistic import log_odds

# A smooth curve stops short of so many rows at each end, or of half a per cent if that is more.
_TAIL_ROWS = 11
_NODES = 400
# A count that is shared is rounded to a multiple of this.
STEP = 5


def central_range(values: np.ndarray) -> np.ndarray:
    tail = np.clip(_TAIL_ROWS / len(values), 0.005, 0.5)
    return np.quantile(values, [tail, 1 - tail])


def rounded_rate(predictions: pd.DataFrame) -> float:
    """The event rate, from counts rounded to 5: a drawing of the exact one would give both back."""
    once = predictions.drop_duplicates("position") if "position" in predictions else predictions
    events, others = (max(round(part.sum() / STEP), 1) for part in (once["y"], 1 - once["y"]))
    return events / (events + others)


def default_threshold(predictions: pd.DataFrame) -> float:
    """The event rate, to two figures: acting on those whose risk is above the average."""
    return min(float(f"{rounded_rate(predictions):.2g}"), 0.99)


def smooth_counts(predictions: pd.DataFrame, marker: np.ndarray, cuts: np.ndarray) -> Confusion:
    """The shares in the four cells, at each cut on a marker, with no step for any one patient.

    Each row counts towards the event by the smooth calibration curve, not by its own outcome, and
    is then spread by a normal kernel that keeps each side's mean and variance.
    """
    y, rate = predictions["y"].to_numpy(), rounded_rate(predictions)
    marker = marker.clip(*central_range(marker))
    node = np.rint(_NODES * (marker - marker.min()) / (np.ptp(marker) or 1)).astype(int)
    nodes = np.linspace(marker.min(), marker.max(), _NODES + 1)
    shares = np.bincount(node, minlength=len(nodes)) / len(y)
    chance = smooth_calibration(y, expit(marker), np.arange(len(y)), expit(nodes))[0]
    width = min(1.06 * len(y) ** -0.2, 0.9)
    above = []
    for mass, total in [(shares * chance, rate), (shares * (1 - chance), 1 - rate)]:
        mean = np.average(nodes, weights=mass)
        sd = max(np.sqrt(np.average((nodes - mean) ** 2, weights=mass)), 1e-6)
        centres = mean + (nodes - mean) * np.sqrt(1 - width**2)
        above.append(ndtr((centres - cuts[:, None]) / (width * sd)) @ mass * total / mass.sum())
    return Confusion(above[0], above[1], rate - above[0], 1 - rate - above[1])


def ranking_curve(predictions: pd.DataFrame) -> pd.DataFrame:
    """What one model finds as the threshold falls, smoothed on the normal scores of its ranks."""
    y, ranks = predictions["y"].to_numpy(), rankdata(predictions["prediction"])
    cuts = np.linspace(3.5, -3.5, 141)
    if not np.ptp(ranks):
        found = pd.DataFrame({"sensitivity": ndtr(-cuts), "false_positive_rate": ndtr(-cuts)})
        return found.assign(precision=rounded_rate(predictions))
    found = smooth_counts(predictions, ndtri(ranks / (len(y) + 1)), cuts)
    precision = found.tp / np.maximum(found.tp + found.fp, 1e-300)
    return pd.DataFrame(
        {
            "sensitivity": found.sensitivity,
            "false_positive_rate": 1 - found.specificity,
            "precision": np.where(found.flagged < _TAIL_ROWS / len(y), np.nan, precision),
        }
    )


def counts_by_risk(predictions: pd.DataFrame, risks: np.ndarray) -> Confusion:
    """`smooth_counts` for one model, at each of these risks."""
    # A forest's risks of 0 would otherwise set the kernel's width.
    risk = predictions["prediction"].to_numpy().clip(risks[0] / 2, 0.999)
    return smooth_counts(predictions, log_odds(risk), log_odds(risks))


def smooth_net_benefit(predictions: pd.DataFrame, thresholds: np.ndarray) -> pd.DataFrame:
    """One model's, with a band that is as wide as that of `net_benefit` at the median risk."""
    middle = predictions["prediction"].median().clip(thresholds[0], thresholds[-1])
    found, odds = counts_by_risk(predictions, thresholds), thresholds / (1 - thresholds)
    value = found.net_benefit(thresholds)
    spread = np.sqrt(np.maximum(found.tp + found.fp * odds**2 - value**2, 1e-12))
    exact = pooled_estimate(Call("net_benefit", middle), predictions)
    half = spread * (exact.high - exact.low) / 2 / np.interp(middle, thresholds, spread)
    everyone = benefit_of_acting_on_all(found.tp + found.fn, thresholds)
    curve = {"threshold": thresholds, "value": value, "low": value - half, "high": value + half}
    return pd.DataFrame(curve | {"everyone": everyone})


def calibration_points(predictions: pd.DataFrame) -> pd.DataFrame:
    """Observed against predicted risk by tenths, with Wilson's interval. Ties stay together."""
    tenth = np.ceil(predictions["prediction"].rank(method="max", pct=True) * 10 - 1e-9)
    groups = predictions.groupby(tenth).agg(
        rows=("y", "size"), events=("y", "sum"), predicted=("prediction", "mean")
    )
    low, high = proportion_confint(groups["events"], groups["rows"], method="wilson")
    return groups.assign(observed=groups["events"] / groups["rows"], low=low, high=high)


def net_benefit(predictions: pd.DataFrame, thresholds: ArrayLike) -> pd.DataFrame:
    """The net benefit of acting on everyone whose risk reaches a threshold (Vickers and Elkin, 2006).

    It is the events found for each patient, less the false alarms weighted by the threshold's odds.
    Higher is better, and acting on nobody scores 0.

    Args:
        predictions: As from `validate`. Only `y` and `prediction` must be there.
        thresholds: Risks between 0 and 1.

    Returns:
        The columns model, threshold, value, low and high, as `score` gives them for a metric such
        as "net_benefit:0.2", and everyone: the net benefit of acting on all.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> held_out = pd.DataFrame({"y": [0, 0, 1, 1], "prediction": [0.1, 0.4, 0.35, 0.8]})
        >>> rp.net_benefit(held_out, [0.2, 0.5]).drop(columns=["low", "high"]).round(2)
           model  threshold  value  everyone
        0  model        0.2   0.44      0.38
        1  model        0.5   0.25      0.00
    """
    thresholds = np.unique(thresholds)
    if not ((thresholds > 0) & (thresholds < 1)).all():
        raise Refusal("Thresholds are risks, so each must lie between 0 and 1.")
    curves = []
    for model, part in complete_predictions(predictions).groupby("model", sort=False):
        found = [pooled_estimate(Call("net_benefit", cut), part) for cut in thresholds]
        everyone = benefit_of_acting_on_all(part["y"].mean(), thresholds)
        curve = pd.DataFrame(found, columns=Estimate._fields, dtype=float).assign(
            model=model, threshold=thresholds, everyone=everyone
        )
        curves.append(curve[["model", "threshold", *Estimate._fields, "everyone"]])
    return pd.concat(curves, ignore_index=True)


def benefit_of_acting_on_all(rate: float, thresholds: np.ndarray) -> np.ndarray:
    return Confusion(tp=rate, fp=1 - rate, fn=0, tn=0).net_benefit(thresholds)
