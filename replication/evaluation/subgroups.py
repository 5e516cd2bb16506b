"""Does a model do as well in every subgroup, and in every hospital?"""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from replication.errors import Refusal
from replication.evaluation.description import pooled_levels
from replication.evaluation.intervals import Estimate, score_rows
from replication.evaluation.metrics import support
from replication.evaluation.resampling import beside
from replication.evaluation.scoring import score
from replication.extracts.cohort import Cohort
from replication.models.tuning import deal_folds

_JACKKNIFE_GROUPS = 20


def score_subgroups(
    predictions: pd.DataFrame,
    cohort: Cohort,
    metrics: str | Sequence[str],
    resamples: int = 200,
) -> pd.DataFrame:
    """Scores at each level of each of the cohort's subgroups, with intervals by the bootstrap.

    Levels past the twelve commonest are pooled.

    Args:
        predictions: As from `validate`.
        cohort: The cohort that they came from, with its `subgroups`.
        metrics: As for `score`.
        resamples: How many the bootstrap draws.

    Returns:
        The columns of `score`, with each row's variable, level, number of patients, and whether
        its outcomes vary at all.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], subgroups=["sex"], patient="id"
        ... )
        >>> run = rp.validate({"regression": rp.models.spline_logistic()}, cohort, rp.k_folds(cohort, 2))
        >>> rp.score_subgroups(run.predictions, cohort, "auroc")[["variable", "level", "metric"]]
          variable   level metric
        0      sex  Female  auroc
        1      sex    Male  auroc
    """
    predictions = predictions.reset_index(drop=True)
    variables = [
        (name, beside(predictions, cohort, column)) for name, column in cohort.subgroups.items()
    ]
    return score_levels(
        predictions, variables, lambda part: score(part, metrics, "bootstrap", resamples)
    )


def score_levels(
    predictions: pd.DataFrame,
    variables: Iterable[tuple[Hashable, pd.Series]],
    scored: Callable[[pd.DataFrame], pd.DataFrame],
) -> pd.DataFrame:
    """`scored` at each level of some named columns, which have a value for each prediction."""
    frames = []
    for name, column in variables:
        levels = pooled_levels(column, predictions["patient"])
        for level, part in predictions.groupby(levels.array, observed=True):
            # One patient's rows can differ, but resampling that patient gives no interval.
            patients = part["patient"].nunique()
            about = {"patients": patients, "varies": min(patients, part["y"].nunique()) > 1}
            frames.append(scored(part).assign(variable=name, level=level, **about))
    if not frames:
        return score_rows([]).assign(variable="", level="", patients=0, varies=True)
    return pd.concat(frames, ignore_index=True)


def score_hospitals(
    predictions: pd.DataFrame, cohort: Cohort, metrics: str | Sequence[str], resamples: int = 200
) -> pd.DataFrame:
    """Scores in each hospital, whose label is the row's `subgroup`.

    Args:
        predictions: As from `validate`, usually on the splits of `leave_sites_out`.
        cohort: The cohort that they came from, with a `site`.
        metrics: As for `score`.
        resamples: How many the bootstrap draws.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], site="hospital", patient="id"
        ... )
        >>> models = {"regression": rp.models.spline_logistic()}
        >>> run = rp.validate(models, cohort, rp.leave_sites_out(cohort))
        >>> list(rp.score_hospitals(run.predictions, cohort, "auroc")["subgroup"])
        ['Hospital 1', 'Hospital 2', 'Hospital 3']
    """
    predictions = predictions.reset_index(drop=True)
    parts = predictions.groupby(site_of(predictions, cohort).to_numpy())
    frames = [
        score(part, metrics, "bootstrap", resamples).assign(subgroup=name) for name, part in parts
    ]
    return pd.concat(frames, ignore_index=True)


def auroc_within_hospitals(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """One model's AUROC among patients who share a hospital and a fold, as a row of scores.

    Hospitals count by their patients: by their pairs, the largest would decide it alone. The
    interval is by the jackknife, leaving out each of 20 groups of patients.
    """
    y, risk, patient, fold = (
        predictions[name].to_numpy() for name in ("y", "prediction", "patient", "fold")
    )
    hospital = pd.factorize(site_of(predictions, cohort))[0]
    stratum = pd.factorize(hospital * (fold.max() + 1) + fold)[0]
    # Lifting each stratum's ranks above the last one's lets a single ranking serve them all.
    lifted = stratum * (len(y) + 1) + stats.rankdata(risk)

    def area(rows: np.ndarray) -> float:
        own, sizes = stratum[rows], np.bincount(stratum[rows])
        ranks = stats.rankdata(lifted[rows]) - (sizes.cumsum() - sizes)[own]
        events = np.bincount(own, y[rows])
        wins = np.bincount(own, ranks * y[rows]) - events * (events + 1) / 2
        pairs = events * (sizes - events)
        scored = pairs > 0
        if not scored.any():
            return np.nan
        return float(np.average(wins[scored] / pairs[scored], weights=sizes[scored]))

    known, group = hospital >= 0, deal_folds(_JACKKNIFE_GROUPS, patient, y)
    partial = np.array([area(known & (group != number)) for number in range(_JACKKNIFE_GROUPS)])
    freedom = _JACKKNIFE_GROUPS - 1
    half = stats.t.ppf(0.975, freedom) * np.sqrt(freedom * partial.var())
    found = Estimate(*np.clip(area(known) + np.array([0, -half, half]), 0, 1))
    model, counted = predictions["model"].iloc[0], support(y, patient)
    return score_rows([(model, "auroc_within_hospitals", found, counted)])


def site_of(predictions: pd.DataFrame, cohort: Cohort) -> pd.Series:
    """The hospital of each row of predictions."""
    if cohort.site is None:
        raise Refusal("Scores by hospital need a cohort with a `site`.")
    return beside(predictions, cohort, cohort.site)
