"""Dealing patients into folds, for validation and for tuning alike."""

import numpy as np
from numpy.typing import ArrayLike


def deal_folds(
    n_folds: int, patients: ArrayLike, events: ArrayLike | None = None, seed: int | None = 0
) -> np.ndarray:
    """Each row's fold. A patient's rows stay together, and folds get even shares of the events.

    Patients are shuffled, sorted by their events and rows, and dealt in turn. This takes
    milliseconds where scikit-learn's StratifiedGroupKFold takes seconds.
    """
    _, patient = np.unique(np.asarray(patients), return_inverse=True)
    rows = np.bincount(patient)
    event_counts = 0 * rows if events is None else np.bincount(patient, np.asarray(events, float))
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    fold = np.empty(len(rows), int)
    fold[np.lexsort((shuffled, rows, event_counts))] = np.arange(len(rows)) % n_folds
    return fold[patient]
