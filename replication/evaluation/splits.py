"""Ways to divide a cohort. A patient's rows are never on both sides."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.errors import Refusal
from replication.extracts.cohort import Cohort
from replication.extracts.stays import Stays
from replication.extracts.values import is_flag
from replication.models.tuning import deal_folds

# What a training part needs: patients with the event and as many without or, for days, patients.
_FEWEST_EVENTS, _FEWEST_PATIENTS = 10, 60
_FEWEST_LATER_ROWS = 20
_MOST_SITE_GROUPS = 10
# A large cohort is dealt into folds less often: its intervals are narrow already.
_ROWS_IN_ALL_REPEATS = 60_000
_MOST_ROWS_DEALT_TWICE, _FEWEST_EVENTS_DEALT_ONCE = 200_000, 10_000


class Split(NamedTuple):
    """Positions in the whole cohort, so that a split also applies to any part of it."""

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def where(cls, cohort: Cohort, train: ArrayLike, test: ArrayLike) -> Self:
        """From two masks of the cohort's rows."""
        position = cohort.position.to_numpy()
        return cls(position[np.asarray(train, bool)], position[np.asarray(test, bool)])

    def parts(self, cohort: Cohort) -> tuple[Cohort, Cohort]:
        """The rows to train on, and those to test on."""
        return cohort.at(self.train), cohort.at(self.test)


def k_folds(
    cohort: Cohort, n_folds: int = 5, seed: int = 0, repeats: int | None = 1
) -> list[Split]:
    """Shuffled folds of patients, stratified by the outcome if it is an event.

    Args:
        cohort: The patients to divide.
        n_folds: How many folds.
        seed: Seeds the shuffle.
        repeats: How often to shuffle and deal afresh. Repeats narrow an interval over folds. None
            deals five times up to 12,000 rows or stay-days, then fewer, down to twice. Past
            200,000 rows it deals once, unless fewer than 10,000 have the event or are spared it.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], patient="id"
        ... )
        >>> [cohort.at(fold.test).patient.nunique() for fold in rp.k_folds(cohort, 3)]
        [180, 180, 180]
    """
    if not 2 <= n_folds <= cohort.patient.nunique():
        raise Refusal(f"Folds number from 2 to one for each patient, and so not {n_folds}.")
    if repeats is None:
        repeats = _enough_deals(cohort)
    if repeats < 1:
        raise Refusal(f"The folds must be dealt at least once, and not {repeats} times.")
    deals = [_dealt(cohort, n_folds, (seed, repeat)) for repeat in range(repeats)]
    return [Split.where(cohort, fold != k, fold == k) for fold in deals for k in range(n_folds)]


def _enough_deals(cohort: Cohort) -> int:
    is_rare = is_flag(cohort.y) and cohort.y.value_counts().min() < _FEWEST_EVENTS_DEALT_ONCE
    if len(cohort) > _MOST_ROWS_DEALT_TWICE and not is_rare:
        return 1
    rows = len(cohort.days) if isinstance(cohort, Stays) else len(cohort)
    return int(np.clip(_ROWS_IN_ALL_REPEATS // rows, 2, 5))


def holdout(cohort: Cohort, share: float = 0.2, seed: int = 0) -> Split:
    """A random share of the patients for testing, stratified like `k_folds`.

    Args:
        cohort: The patients to divide.
        share: Of the patients, between 0 and 1. The test part is rounded up to a whole patient.
        seed: Seeds the shuffle.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], patient="id"
        ... )
        >>> cohort.patient.nunique(), cohort.at(rp.holdout(cohort, 0.25).test).patient.nunique()
        (540, 135)
    """
    patients = cohort.patient.nunique()
    if not 0 < share * patients <= patients - 1:
        raise Refusal(f"A share of {share:g} leaves no patient to test on, or none to train on.")
    # With the patients in the order of dealing, one is taken whenever the share owes another.
    top, bottom = Fraction(share).limit_denominator(10**6).as_integer_ratio()
    owed = -(-np.arange(patients + 1) * top // bottom)
    tested = (np.diff(owed) > 0)[_dealt(cohort, patients, seed)]
    return Split.where(cohort, ~tested, tested)


def random_patients(cohort: Cohort, rows: int, seed: int | Sequence[int] = 0) -> pd.Series:
    """Marks whole patients, drawn at random, with up to this many rows between them."""
    counts = cohort.patient.value_counts(sort=False)
    drawn = counts.sample(frac=1, random_state=np.random.default_rng(seed))
    return cohort.patient.isin(drawn.index[drawn.cumsum() <= rows])


def leave_sites_out(cohort: Cohort, seed: int = 0) -> list[Split]:
    """Each hospital in turn for testing or, if there are more than ten, ten groups of them.

    Args:
        cohort: The patients to divide, with a `site`.
        seed: Seeds the grouping.

    Returns:
        The splits. There are none without a site, or if the rest could not train a model.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], site="hospital", patient="id"
        ... )
        >>> len(rp.leave_sites_out(cohort))
        3
    """
    if cohort.site is None or cohort.site.nunique() < 2:
        return []
    site = cohort.site.cat.codes.to_numpy()
    n_groups, known = min(_MOST_SITE_GROUPS, cohort.site.nunique()), site >= 0
    group = np.full(len(cohort), -1)
    group[known] = deal_folds(n_groups, site[known], seed=seed)
    splits = [
        Split.where(cohort, known & _strangers(cohort, group == number), group == number)
        for number in range(n_groups)
    ]
    return splits if all(_can_train(cohort.at(split.train)) for split in splits) else []


def forward_in_time(cohort: Cohort, share: float = 0.25) -> list[Split]:
    """The earliest rows for training, and the new patients after them for testing.

    Args:
        cohort: The patients to divide, with a `date`.
        share: Of the rows, those that come after the cut.

    Returns:
        One split. There is none without a date, or if either side has too few patients.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age"], date="admitted", patient="id"
        ... )
        >>> (split,) = rp.forward_in_time(cohort)
        >>> cohort.at(split.train).date.max() < cohort.at(split.test).date.min()
        True
    """
    if cohort.date is None:
        return []
    cut = cohort.date.quantile(1 - share)
    early = (cohort.date <= cut).to_numpy()
    split = Split.where(cohort, early, (cohort.date > cut).to_numpy() & _strangers(cohort, early))
    later = cohort.at(split.test)
    can_score = len(later) >= _FEWEST_LATER_ROWS and later.y.nunique() > 1
    return [split] if can_score and _can_train(cohort.at(split.train)) else []


def can_validate(cohort: Cohort, splits: list[Split]) -> bool:
    """Whether each split of this cohort has enough to train on, and outcomes that differ to score."""
    return all(
        _can_train(cohort.at(split.train)) and cohort.at(split.test).y.nunique() > 1
        for split in splits
    )


def _dealt(cohort: Cohort, n_folds: int, seed: int | tuple[int, int]) -> np.ndarray:
    return deal_folds(n_folds, cohort.patient, cohort.y if is_flag(cohort.y) else None, seed)


def _strangers(cohort: Cohort, rows: np.ndarray) -> np.ndarray:
    """The rows of patients who have none among `rows`."""
    return ~cohort.patient.isin(cohort.patient[rows]).to_numpy()


def _can_train(train: Cohort) -> bool:
    patient, y = train.patient.to_numpy(), train.y.to_numpy()
    if is_flag(train.y):
        return all(len(pd.unique(patient[y == outcome])) >= _FEWEST_EVENTS for outcome in (0, 1))
    return train.patient.nunique() >= _FEWEST_PATIENTS
