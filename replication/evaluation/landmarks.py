"""Landmarks: a prediction on each day of a stay, from what is known by the end of that day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.evaluation.scoring import score
from replication.evaluation.splits import Split
from replication.evaluation.trajectories import kinds_of, trajectories
from replication.extracts.cohort import Cohort
from replication.extracts.stays import HOME, NOT_YET, Stays

# Days ahead to ask about: the first of these that the stays are long enough for.
HORIZONS = [(7, 14, 30), (3, 7, 14), (2, 4, 7), (1, 2, 3)]
# Neighbouring days of a stay say nearly the same, so more than this only cost memory.
MOST_DAYS = 150_000
_STAYS_AT_ONCE = 10_000
# The first cut in time comes after this share of the admissions, and needs so many to have left.
_SHARE_BEFORE_FIRST_CUT, _FEWEST_ENDINGS = 0.4, 50
_FEWEST_CUTS, _MOST_CUTS, _FEWEST_NEW_PATIENTS = 4, 8, 30


def stay_days(stays: Stays, history: pd.DataFrame) -> Cohort:
    """A row for each day of each stay, whose outcome is the days left.

    Args:
        stays: The stays.
        history: The predictors, as from `trajectories`: indexed by stay and day, with a column `day`.

    Returns:
        A cohort whose `date` is each row's own, and whose `extras` has each row's `stay`.
    """
    stay, X = history.index.get_level_values("stay"), history.reset_index(drop=True)

    def repeated(values: pd.Series) -> pd.Series:
        return values.loc[stay].reset_index(drop=True)

    return Cohort(
        X=X,
        outcomes=(repeated(stays.y) - X["day"]).to_frame("days left"),
        patient=repeated(stays.patient),
        date=None if stays.date is None else repeated(stays.date) + _as_days(X["day"]),
        ending=repeated(stays.ending),
        subgroups=repeated(stays.subgroups) if len(stays.subgroups) else pd.DataFrame(),
        extras=pd.DataFrame({"stay": stay}),
    )


def on_day(rows: Cohort, day: int) -> Cohort:
    """One landmark: the stays that reach this day."""
    return rows.rows(rows.X["day"] == day)


def days_in_the_unit(stays: Stays, evenings: Sequence[pd.Timestamp] = ()) -> Cohort:
    """The `stay_days` at whose end the patient is still there.

    Of more than `MOST_DAYS`, it is a sample of about so many, and all that fall on the `evenings`.
    """
    day = stays.days.index.get_level_values("day")
    rows = stay_days(stays, pd.DataFrame({"day": day.astype(float)}, stays.days.index))
    present = ((rows.y > 0) | (rows.ending == NOT_YET)).to_numpy()
    # A stream of its own, since simulated predictors may have come from this very seed.
    (rng,) = np.random.default_rng(0).spawn(1)
    drawn = rng.random(len(rows)) * present.sum() < MOST_DAYS
    wanted = rows.date is not None and rows.date.isin(evenings).to_numpy()
    kept = present & (drawn | wanted)
    # Summaries are most of a run's memory, so they are made for some thousands of stays at a time.
    kinds, starts = kinds_of(stays.days), np.flatnonzero(day == 0)[::_STAYS_AT_ONCE]
    batches = [slice(*ends) for ends in pairwise([*starts, len(day)])]
    X = pd.concat(trajectories(stays.days.iloc[own], kinds)[kept[own]] for own in batches)
    rows = rows.rows(kept)
    return replace(rows, X=X.set_axis(rows.X.index))


def censored_at(rows: Cohort, date: pd.Timestamp) -> Cohort:
    """Rows up to `date` keep only what was known that evening. Later rows are unchanged."""
    follow_up = (date - rows.date).dt.days
    still_open = (follow_up >= 0) & (rows.y > follow_up)
    return replace(
        rows,
        outcomes=rows.y.mask(still_open, follow_up).to_frame(),
        ending=pd.Series(rows.ending).mask(still_open, NOT_YET),
    )


@dataclass(frozen=True)
class LandmarkPlan:
    """The days and horizons that some stays can support.

    Attributes:
        last_day: The last landmark.
        far_day: The last landmark for the longest horizon.
        horizons: The days ahead to ask about.
        limit: The days left are counted up to this, since a censored stay has no known mean.
    """

    last_day: int
    far_day: int
    horizons: tuple[int, int, int]
    limit: int


def plan_landmarks(stays: Stays, last_day: int = 0, far_day: int = 0) -> LandmarkPlan:
    """Goes up to the days that are asked for, or as far as enough stays reach.

    Args:
        stays: The stays.
        last_day: The last landmark that is wanted.
        far_day: The same, for the longest horizon.
    """
    home = stays.rows(stays.ending == HOME)
    lengths = np.sort(home.y)[::-1]
    enough = lengths[min(100, len(lengths) // 2)]
    # The long stays may all be one patient's, and a split needs two.
    two_patients = home.y.groupby(home.patient.to_numpy()).max().nlargest(2).min()
    far_day = int(min(far_day, enough, two_patients))

    long_stay = np.quantile(lengths, 0.9)
    span = np.inf if stays.date is None else (stays.date.max() - stays.date.min()).days
    horizons = next((h for h in HORIZONS if h[-1] <= min(long_stay, span / 10)), HORIZONS[-1])
    doubled = 2 * horizons[-1]
    limit = doubled if (lengths >= doubled).sum() > 10 else horizons[-1]
    return LandmarkPlan(min(last_day, far_day), far_day, horizons, limit)


def split_in_order(today: Cohort, order: ArrayLike | None, share: float = 0.2) -> Split:
    """The first rows train and the last test. A patient goes where their first row is.

    Args:
        today: One landmark's rows, of two patients or more.
        order: A value for each row, such as its date. None keeps the rows' own order.
        share: Of the rows, those to test on.
    """
    patient = today.patient.to_numpy()
    if order is not None:
        patient = patient[np.argsort(np.asarray(order), kind="stable")]
    n_first = len(pd.unique(patient[: round((1 - share) * len(patient))]))
    # The last patient to arrive is tested in any case.
    training = today.patient.isin(pd.unique(patient)[:-1][:n_first])
    return Split.where(today, training, ~training)


class ForwardSplit(Split):
    """Stay-days on either side of a cut in time. Training knows nothing after its last evening."""

    def parts(self, cohort: Cohort) -> tuple[Cohort, Cohort]:
        train, test = super().parts(cohort)
        return censored_at(train, pd.Series(train.date).max()), test


def cuts_in_time(stays: Stays) -> list[pd.Timestamp]:
    """Dates that divide the later patients into four to eight even blocks, and the last admission's.

    There are none without dates, or with too few patients before the first cut or in a block.
    """
    if stays.date is None:
        return []
    is_open = np.asarray(stays.ending == NOT_YET)
    ends, overnight = stays.date + _as_days(stays.y), (stays.y > 0).to_numpy()
    first = stays.date.groupby(stays.patient.to_numpy()).transform("min") == stays.date
    scorable = stays.date <= _last_scorable(ends, is_open, plan_landmarks(stays).limit)
    came = stays.date[overnight & first & scorable]
    most = min(_MOST_CUTS, int(len(came) * (1 - _SHARE_BEFORE_FIRST_CUT) / _FEWEST_NEW_PATIENTS))
    for n_blocks in range(most, _FEWEST_CUTS - 1, -1):
        shares = np.linspace(_SHARE_BEFORE_FIRST_CUT, 1, n_blocks + 1)
        cuts = came.quantile(shares, interpolation="lower").tolist()
        learned = stays.patient[overnight & ~is_open & (ends <= cuts[0]).to_numpy()].nunique()
        fewest = min(((came > cut) & (came <= end)).sum() for cut, end in pairwise(cuts))
        if learned >= _FEWEST_ENDINGS and fewest >= _FEWEST_NEW_PATIENTS / 2:
            return [*cuts[:-1], stays.date.max()]
    return []


def forward_folds(stays: Stays, rows: Cohort, limit: int) -> list[Split]:
    """For each cut: all that was known that evening, and the patients who first came before the next.

    `rows` are the stays' days in the unit. Without cuts there are no folds.
    """
    if not (cuts := cuts_in_time(stays)):
        return []
    date = pd.Series(rows.date)
    came = rows.patient.map(pd.Series(stays.date).groupby(stays.patient.to_numpy()).min())
    scorable = date <= _last_scorable(date + _as_days(rows.y), rows.ending == NOT_YET, limit)
    folds = [
        ForwardSplit.where(rows, date <= cut, (came > cut) & (came <= end) & scorable)
        for cut, end in pairwise(cuts)
    ]
    # R² needs days left that differ.
    varied = all(rows.y[rows.position.isin(f.test)].clip(upper=limit).nunique() > 1 for f in folds)
    return list(folds) if varied else []


def _last_scorable(ends: pd.Series, is_open: ArrayLike, limit: int) -> pd.Timestamp:
    """Where stays were open on the day of export, later days are not known up to the limit."""
    return ends.max() - _as_days(limit * bool(np.any(is_open)))


def folds_of_days(folds: Sequence[Split], stays: Stays, rows: Cohort) -> list[Split]:
    """From folds of the stays to folds of `rows`, which are some of their days."""
    stay = rows.extras["stay"]
    return [
        Split.where(rows, *(stay.isin(stays.at(side).X.index) for side in fold)) for fold in folds
    ]


def score_by_day(predictions: pd.DataFrame, metrics: list[str], last_day: int) -> pd.DataFrame:
    """The rows of `score` for each `landmark` up to `last_day`. A prediction's fold is its day."""
    days = predictions[predictions["fold"] <= last_day].groupby("fold")
    return pd.concat([score(part, metrics).assign(landmark=day) for day, part in days])


def _as_days(count: pd.Series | int) -> pd.Series:
    return pd.to_timedelta(count, unit="D")
