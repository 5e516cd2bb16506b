"""Estimates with 95% intervals: over folds, or over bootstrap resamples of patients."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from replication.compiling import compiled

Z = stats.norm.ppf(0.975)
# Resamples are scored in blocks of this many weights, which fit in the processor's cache.
_BLOCK_CELLS = 400_000


class Estimate(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan

    @classmethod
    def wald(cls, value: float, error: float) -> Estimate:
        return cls(float(value), float(value - Z * error), float(value + Z * error))


def score_rows(rows: Iterable[tuple[str, str, Estimate, int]]) -> pd.DataFrame:
    """A table of scores, from each model, metric, estimate and smallest count of patients behind it."""
    flat = [(model, metric, *estimate, counted) for model, metric, estimate, counted in rows]
    return pd.DataFrame(flat, columns=["model", "metric", *Estimate._fields, "support"])


def fold_interval(scores: ArrayLike, overlap: bool = True, repeats: float = 1) -> Estimate:
    """The mean of n folds' scores, from `repeats` deals into k folds, with a t interval.

    Folds share most of their training rows, so their scores are correlated and the usual
    variance, s²/n, is too small. With `overlap` it is s²(1/n + 1/(k - 1)), after Nadeau and
    Bengio (2003), where 1/(k - 1) is the ratio of test rows to training rows.
    """
    scores = np.asarray(scores, float)
    n = len(scores)
    if n < 2:
        return Estimate(scores.mean())
    half = stats.t.ppf(0.975, n - 1) * fold_error(scores, overlap, repeats)
    return Estimate(scores.mean(), scores.mean() - half, scores.mean() + half)


def fold_error(scores: np.ndarray, overlap: bool = True, repeats: float = 1) -> float:
    """The standard error behind `fold_interval`."""
    n = len(scores)
    return np.sqrt(scores.var(ddof=1) * (1 / n + overlap / max(n / repeats - 1, 1)))


def percentile_interval(scores: np.ndarray) -> Estimate:
    """From the observed score and then its resamples', less any that could not be computed."""
    usable = scores[1:][np.isfinite(scores[1:])]
    if not np.isfinite(scores[0]) or not len(usable):
        return Estimate(np.nan)
    return Estimate(scores[0], *np.quantile(usable, [0.025, 0.975]))


def bootstrap_weights(patients: ArrayLike, repeats: int, seed: int) -> Iterator[np.ndarray]:
    """How often each row's patient is drawn, in blocks of resamples × rows.

    The first block is the sample itself. Weights let a metric sort its rows once, for all resamples.
    """
    patient = pd.factorize(np.asarray(patients))[0]
    n, rng = patient.max() + 1, np.random.default_rng(seed)
    yield np.ones((1, len(patient)), np.int32)
    size = max(1, _BLOCK_CELLS // len(patient))
    for start in range(0, repeats, size):
        counts = _counts(rng.integers(n, size=(min(size, repeats - start), n), dtype=np.uint32))
        yield counts if n == len(patient) else counts.take(patient, axis=1)


@compiled(nogil=True)
def _counts(draws: np.ndarray) -> np.ndarray:
    counts = np.zeros(draws.shape, np.int32)
    for resample in range(len(draws)):
        for drawn in draws[resample]:
            counts[resample, drawn] += 1
    return counts
