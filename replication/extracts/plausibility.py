"""Values that nobody measured: codes for "missing", and slips, known by their distance from the rest.

Distance is a ratio: how many times wider a column's range becomes if it takes the value in. A long
tail, as of costs or enzymes, earns a column a longer reach on that side.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from replication.extracts.values import name_key

OLDEST = 125
_FAR, _FAR_FOR_NINES = 3, 2.5
# A column's last value says little about the next if it has few, as a dose has, or if it is
# skewed to that side, as most laboratory values are.
_VERY_FAR = 8
_FEW_VALUES = 10
_SKEWED = 0.75
_SHORT_SCALE = 5
# Doses go up in steps such as 0.5, 5 and 45. No slip is shared by so many patients.
_STEP_OF_DOSES, _PATIENTS_ON_A_DOSE = 25, 10
# The log of the ratio of a tail's last two values is exponential, with the tail's weight as its
# mean (Hill, 1975). It passes seven times that mean in about one column of a thousand.
_TAIL_WEIGHTS = 7
_TAIL_ROWS = 20
_DECADE = 3_653


@dataclass(frozen=True)
class Fences:
    """Which numbers are read as missing, in terms that another language can apply.

    Attributes:
        low, high: Any beyond these.
        nines: Beyond these, 99, 999 and so on, whatever their sign and decimals.
        codes_below: Below this, whole numbers of one repeated digit, such as -1 and -88.
    """

    low: float | None
    high: float | None
    nines: tuple[float, float] | None = None
    codes_below: float | None = None


def widened(low: float, high: float) -> tuple[float, float]:
    """Limits rounded outwards, so that a printed equation does not hold one patient's value."""
    if low == high:
        return low, high
    digits = 1 - math.floor(math.log10(high - low))
    step = 10.0**-digits
    return (
        round(math.floor(low / step + 1e-9) * step, digits),
        round(math.ceil(high / step - 1e-9) * step, digits),
    )


class Spread(BaseModel):
    """What a column's ordinary values say about any other value.

    The defaults are for a column of which only `low` and `high` are known.

    Attributes:
        far: The least ratio at which a value is suspect, below and above.
        tails: Hill's estimate of the weight of the lower and the upper tail.
        slack: How far below `low` the next value could fall.
    """

    low: float
    high: float
    far: tuple[float, float] = (_VERY_FAR, _VERY_FAR)
    tails: tuple[float, float] = (0.4, 0.4)
    slack: float = 0

    @classmethod
    def of(cls, column: pd.Series | np.ndarray) -> Self:
        """`column` holds at least one number, and all are taken as ordinary."""
        values = np.asarray(column, float)
        values = np.sort(values[np.isfinite(values)])
        low, high, distinct = values[0], values[-1], np.unique(values)
        skewed = np.diff([low, np.median(values), high]) > _SKEWED * (high - low)
        if len(distinct) <= _SHORT_SCALE or skewed[1] or np.mean(values == low) > 0.02:
            # Counts and concentrations crowd against their lower limit.
            slack = 0
        else:
            slack = 3 * np.diff(distinct).min()
        return cls(
            low=low,
            high=high,
            far=tuple(np.where(skewed | (len(distinct) < _FEW_VALUES), _VERY_FAR, _FAR)),
            tails=(_tail_weight(high - values[::-1]), _tail_weight(values - low)),
            slack=slack,
        )

    def rounded(self) -> Self:
        """For a final model, whose printed fences would give back the least and the greatest value."""
        low, high = widened(self.low, self.high)
        return self.model_copy(update={"low": low, "high": high})

    def fences(self, name: str) -> Fences:
        """What `impossible_beside` rejects in the column of this name."""
        width = (self.high - self.low) or max(abs(self.high), 1)
        below, above = width * np.maximum(self.far, np.exp(_TAIL_WEIGHTS * np.array(self.tails)))
        low, high = np.nextafter([self.high - below, self.low + above], self.low).tolist()
        if self.low >= 0 and self.high <= OLDEST and _is_no_age(name, np.array(-1)):
            low, high = max(low, 0), min(high, OLDEST)
        nines = (self.high - _FAR_FOR_NINES * width, self.low + _FAR_FOR_NINES * width)
        return Fences(low, high, nines, min(self.low - self.slack, 0) if self.low >= 0 else None)

    def rejects(self, values: np.ndarray, patients: np.ndarray | int = 1) -> np.ndarray:
        """`patients` share each value. The more do, the less it can be the end of a tail."""
        width = (self.high - self.low) or max(abs(self.high), 1)
        ratio = np.maximum(np.maximum(values - self.low, self.high - values) / width, 1)
        far, tail = (np.where(values < self.low, *sides) for sides in (self.far, self.tails))
        beyond_the_tail = (ratio >= far) & (patients * np.log(ratio) > _TAIL_WEIGHTS * tail)
        # Just under zero is no distance, but a quantity that stops at zero never gets there.
        below_zero = (self.low >= 0) & _is_negative_whole(values) & (values < self.low - self.slack)
        digit = _repeated_digit(values)
        nines = (digit == 9) & (np.abs(values) >= 99)
        return (
            beyond_the_tail
            | (below_zero & ((digit > 0) | (patients > 1)))
            | (nines & (ratio > _FAR_FOR_NINES))
        )


def impossible(column: pd.Series, patient: np.ndarray | None = None) -> np.ndarray:
    """Which rows of a column of numbers or dates lie too far from the others to be believed."""
    is_date = pd.api.types.is_datetime64_any_dtype(column)
    if is_date:
        column = day_numbers(column)
    values = column.to_numpy(float, na_value=np.nan)
    counted = np.isfinite(values)
    if patient is not None and not pd.Index(patient).is_unique:
        counted &= ~pd.DataFrame({"value": values, "patient": patient}).duplicated().to_numpy()
    known = values[counted]
    if len(known) < _TAIL_ROWS:
        return np.isinf(values)
    low, high = _ordinary_range(known)
    # Admissions may span a few weeks, and one of the patients stay for years.
    margin = _DECADE if is_date else 0
    suspect = (values < low - margin) | (values > high + margin)
    # Where many ages are odd, they are centred, or in months.
    no_age = _is_no_age(column.name, values)
    return suspect | no_age if no_age.sum() < 0.2 * len(known) else suspect


def impossible_beside(column: pd.Series, training: Spread) -> np.ndarray:
    """The same judgement for new patients. Each row's depends on no other row."""
    values = column.to_numpy(float, na_value=np.nan)
    suspect = training.rejects(values)
    if training.low >= 0 and training.high <= OLDEST:
        suspect |= _is_no_age(column.name, values)
    return suspect


def day_numbers(dates: pd.Series) -> pd.Series:
    return (dates.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")).dt.days


def date_fences(period: tuple[float, float]) -> Fences:
    """The `day_numbers` that new patients can have. They come later than training's `period`."""
    first, last = period
    reach = (_FAR - 1) * (last - first)
    return Fences(first - max(reach, _DECADE), last + max(reach, 5 * _DECADE))


def _ordinary_range(values: np.ndarray) -> tuple[float, float]:
    """Starts from the values that lie closest together, and takes in all within their reach."""
    distinct, patients = np.unique(values, return_counts=True)
    low, high = _core(distinct)
    while True:
        outside = (distinct < low) | (distinct > high)
        spread = Spread.of(values[(values >= low) & (values <= high)])
        spread.slack = max(spread.slack, _step_below_zero(distinct))
        believed = ~spread.rejects(distinct, patients) | _next_doses(distinct, patients, high)
        reached = distinct[outside & believed]
        if not reached.size:
            return low, high
        # Whether a quantity can go below zero is decided last, when most is known of it.
        if low >= 0 and reached[-1] >= 0:
            reached = reached[reached >= 0]
        low, high = min(low, reached[0]), max(high, reached[-1])


def _step_below_zero(distinct: np.ndarray) -> float:
    """A short scale, such as -3 to 3, steps over zero. A lone -1 below 0, 1 and 2 is a code."""
    negative, rest = distinct[distinct < 0], distinct[distinct >= 0]
    is_code = negative.tolist() == [-1] and (rest > 1).any()
    return 0 if is_code or len(rest) > _SHORT_SCALE else np.diff(rest).max(initial=1)


def _next_doses(distinct: np.ndarray, patients: np.ndarray, high: float) -> np.ndarray:
    """In a column of few values, those above `high` that are common and look like no code."""
    within_a_step = (distinct > high) & (distinct <= _STEP_OF_DOSES * high)
    # 9, 88, and 97 to 99.
    like_a_code = (_repeated_digit(distinct) > 0) & (distinct == np.floor(distinct))
    like_a_code |= _repeated_digit(distinct // 10 * 10 + 9) == 9
    common = (patients >= _PATIENTS_ON_A_DOSE) & (len(distinct) < _FEW_VALUES)
    return within_a_step & common & ~(like_a_code & (distinct >= 7))


def _core(distinct: np.ndarray) -> tuple[float, float]:
    """The narrowest range that leaves out only a few values, however many rows have them."""
    negative = distinct[distinct < 0]
    if len(negative) <= min(4, len(distinct) - 2) and _is_negative_whole(negative).all():
        distinct = distinct[len(negative) :]
    spare = max(min(5, (len(distinct) - 1) // 2), len(distinct) // 20)
    lows, highs = distinct[: spare + 1], distinct[-spare - 1 :]
    narrowest = np.argmin(highs - lows)
    return lows[narrowest], highs[narrowest]


def _tail_weight(distances: np.ndarray) -> float:
    """`distances` rise, and are measured from the column's other end."""
    last = distances[distances > 0][-min(_TAIL_ROWS, len(distances) // 2) - 1 :]
    return float(np.log(last[1:] / last[0]).mean()) if len(last) > 1 else 0.0


def _is_negative_whole(values: np.ndarray) -> np.ndarray:
    return (values < 0) & (values == np.floor(values))


def _repeated_digit(values: np.ndarray) -> np.ndarray:
    """The 1 of -1, the 8 of 888 and the 9 of 99.9, which people type as codes. Otherwise 0."""
    whole = np.floor(np.abs(np.where(np.isfinite(values), values, 0))).clip(max=1e15)
    ones = (10 ** np.ceil(np.log10(whole + 1)) - 1) // 9
    return np.where(whole % ones.clip(min=1) == 0, whole // ones.clip(min=1), 0)


def _is_no_age(name: object, values: np.ndarray) -> np.ndarray:
    return (name_key(str(name)) in ("age", "age_years")) & ((values < 0) | (values > OLDEST))
