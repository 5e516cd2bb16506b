"""Ways to divide a cohort. A patient's rows are never on both sides."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag
from replication.models.folds import deal_folds


class Split(NamedTuple):
    """Row labels, so that a split also applies to any part of its cohort."""

    train: pd.Index
    test: pd.Index


def k_folds(cohort: Cohort, n_folds: int, seed: int) -> list[Split]:
    """Shuffled folds, stratified by the outcome if it is an event."""
    fold = deal_folds(n_folds, cohort.patient, cohort.y if is_flag(cohort.y) else None, seed)
    rows = cohort.X.index
    return [Split(rows[fold != number], rows[fold == number]) for number in range(n_folds)]


def has_both_outcomes(cohort: Cohort, splits: list[Split], in_training: int = 10) -> bool:
    """Whether every split can be fitted and scored on this cohort's rows."""

    def rarer(rows: pd.Index) -> int:
        y = cohort.y.reindex(rows)
        return min((y == 0).sum(), (y == 1).sum())

    return all(rarer(split.test) > 0 and rarer(split.train) >= in_training for split in splits)


def holdout(cohort: Cohort, share: float, seed: int) -> Split:
    """A random `share` of the patients for testing, stratified like `k_folds`."""
    fold = deal_folds(10, cohort.patient, cohort.y if is_flag(cohort.y) else None, seed)
    tested = np.isin(fold, np.linspace(0, 10, round(10 * share), endpoint=False).astype(int))
    return Split(cohort.X.index[~tested], cohort.X.index[tested])
