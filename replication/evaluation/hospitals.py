"""What can a new hospital expect of a model that has never seen it?"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from replication.evaluation.calibration import clustered_fit
from replication.evaluation.influence import influence
from replication.evaluation.intervals import Estimate, score_rows
from replication.evaluation.metrics import support
from replication.evaluation.pooling import Pooled, pool, pool_intercepts
from replication.evaluation.scoring import complete_predictions
from replication.evaluation.subgroups import site_of
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag
from replication.models.logistic import fit_logistic, log_odds, with_intercept

AVERAGE, NEW, SPREAD = "the average hospital", "a new hospital", "SD between hospitals"
# With fewer, a hospital's own estimate is far from normal: patients with the event and as many
# without, for the AUROC and the slope, and patients for the RMSLE.
_FEWEST_EVENTS, _FEWEST_PATIENTS = 5, 10

# A metric's summary, and the rows that it rests on.
Summaries = dict[str, tuple[Pooled, pd.DataFrame]]


def pool_hospitals(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """A random-effects summary of how each model does in hospitals that it never saw.

    Scoring all their rows together would mislead: hospitals' errors cancel, and the AUROC compares
    patients across hospitals. For an event the metrics are auroc, pooled as log odds,
    calibration_intercept and calibration_slope. For days they are rmsle, pooled as a log, and
    mean_log_error. Every hospital counts for the intercept and the mean error, however small. The
    others need five patients with the event and five without or, for days, ten patients.

    Args:
        predictions: As from `validate` on the splits of `leave_sites_out`.
        cohort: The cohort that they came from, with its `site`.

    Returns:
        Rows as from `score`, with the number of `hospitals` pooled. Each metric has three, named in
        `subgroup`: "the average hospital" with a 95% confidence interval, "a new hospital" with a
        95% prediction interval, which needs three hospitals, and "SD between hospitals".

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], patient="id", site="hospital"
        ... )
        >>> run = rp.validate({"regression": rp.models.spline_logistic()}, cohort, rp.leave_sites_out(cohort))
        >>> rp.pool_hospitals(run.predictions, cohort)[["metric", "subgroup", "hospitals"]].head(3)
          metric              subgroup  hospitals
        0  auroc  the average hospital          3
        1  auroc        a new hospital          3
        2  auroc  SD between hospitals          3
    """
    rows = complete_predictions(predictions)
    rows = rows.assign(hospital=pd.factorize(site_of(rows, cohort))[0]).query("hospital >= 0")
    summarise, frames = _of_risks if is_flag(cohort.y) else _of_days, []
    for model, part in rows.groupby("model", sort=False):
        for metric, (pooled, used) in summarise(part).items():
            counted = support(used["y"].to_numpy(), used["patient"].to_numpy()) if len(used) else 0
            lines = {AVERAGE: pooled.average, NEW: pooled.new, SPREAD: Estimate(pooled.sd)}
            found = score_rows((model, metric, line, counted) for line in lines.values())
            frames.append(found.assign(subgroup=list(lines), hospitals=pooled.groups))
    return pd.concat(frames, ignore_index=True)


def _of_risks(rows: pd.DataFrame) -> Summaries:
    counts = rows.groupby(["hospital", "y"])["patient"].nunique().unstack(fill_value=0)
    counts = counts.reindex(columns=[0.0, 1.0], fill_value=0)
    counts = counts[counts.min(axis="columns") >= _FEWEST_EVENTS]
    larger = rows[rows["hospital"].isin(counts.index)]
    parts = [part for _, part in larger.groupby("hospital")]
    y, risk, hospital, patient = (
        rows[name].to_numpy() for name in ("y", "prediction", "hospital", "patient")
    )
    slopes = np.reshape([_slope(part) for part in parts], (-1, 2))
    return {
        "auroc": (_pooled_auroc(parts, *counts.to_numpy(float).T), larger),
        "calibration_intercept": (pool_intercepts(y, log_odds(risk), hospital, patient), rows),
        "calibration_slope": (pool(*slopes.T), larger),
    }


def _pooled_auroc(parts: list[pd.DataFrame], others: np.ndarray, events: np.ndarray) -> Pooled:
    """Variances are Newcombe's (2006), at the mean AUROC: at its own, luck would set a weight."""
    if not parts:
        return pool([], [])
    pairs = others * events
    areas = np.array([influence("auroc", part).value for part in parts])
    # Half a pair off either end keeps the log odds finite.
    areas = areas.clip(0.5 / pairs, 1 - 0.5 / pairs)
    mean = np.average(areas, weights=pairs / (others + events))
    shared = ((others + events) / 2 - 1) * ((1 - mean) / (2 - mean) + mean / (1 + mean))
    variances = (1 + shared) / (pairs * mean * (1 - mean))
    # The log odds curve upwards above one half, so noise alone would raise a small hospital's.
    return pool(logit(areas) - (mean - 0.5) * variances, np.sqrt(variances)).mapped(expit)


def _slope(part: pd.DataFrame) -> tuple[float, float]:
    """With the larger of two standard errors: the sandwich's is too small where events are few."""
    y, linear = part["y"].to_numpy(), log_odds(part["prediction"].to_numpy())
    if np.ptp(linear) == 0:
        return np.nan, np.nan
    X = with_intercept(linear)
    coef, sandwich = clustered_fit(X, y, part["patient"].to_numpy())
    return coef[1], np.sqrt(max(sandwich[1, 1], fit_logistic(X, y, start=coef).covariance[1, 1]))


def _of_days(rows: pd.DataFrame) -> Summaries:
    rows = rows.assign(error=np.log1p(rows["y"]) - np.log1p(rows["prediction"]))
    larger = rows[rows.groupby("hospital")["patient"].transform("nunique") >= _FEWEST_PATIENTS]
    squares = larger["error"] ** 2
    mean_squares = squares.groupby(larger["hospital"])
    # The error of a mean's log is that of the mean, as a share of it.
    errors = _errors_of_means(squares / mean_squares.transform("mean"), larger)
    means = rows.groupby("hospital")["error"].mean()
    return {
        "rmsle": (pool(np.log(mean_squares.mean()) / 2, errors / 2).mapped(np.exp), larger),
        "mean_log_error": (pool(means, _errors_of_means(rows["error"], rows)), rows),
    }


def _errors_of_means(values: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """For each hospital, from the variance between patients in all: a small one's own is too rough."""
    by_hospital = values.groupby(rows["hospital"])
    patients = rows.groupby("hospital")["patient"].nunique()
    shares = (values - by_hospital.transform("mean")) / by_hospital.transform("size")
    squares = shares.groupby([rows["hospital"], rows["patient"]]).sum() ** 2
    total, freedom = squares.groupby("hospital").sum() @ patients**2, (patients - 1).sum()
    return np.sqrt((total / freedom if total > 0 else np.nan) / patients)
