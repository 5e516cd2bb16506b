"""A final model's forecasts for new stays: the days left, and the chances of going home."""

from dataclasses import asdict
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from replication.evaluation.census import Arrivals
from replication.evaluation.landmarks import plan_landmarks
from replication.evaluation.trajectories import SUMMARY_TYPE, kinds_of, trajectories
from replication.extracts.rules import ReadingRules
from replication.extracts.stays import LENGTH, NOT_YET, Stays
from replication.models.stay_curves import median_and_interval

# An open stay that was last seen more days than this before the others has probably ended.
STALE_AFTER = 2


class Forecasts(NamedTuple):
    """New columns for a frame's rows, and the curves of those who are in the unit `today`."""

    scored: pd.DataFrame
    survival: np.ndarray
    today: pd.Timestamp


def forecast_extras(stays: Stays, limit: int) -> dict[str, Any]:
    """What `forecast` must know of the training stays, as plain data."""
    horizons = sorted({min(horizon, limit) for horizon in plan_landmarks(stays).horizons})
    extras = {
        "trajectories": kinds_of(stays.days),
        "summary_type": SUMMARY_TYPE,
        "horizons": horizons,
        "longest": int(stays.y.max()),
    }
    if stays.date is not None:
        extras["arrivals"] = asdict(Arrivals.learn(stays, stays.date.max(), horizons[-1]))
    return extras


def forecast(
    model: Any,
    rules: ReadingRules,
    extras: dict[str, Any],
    frame: pd.DataFrame,
    folder: str | PathLike[str],
) -> Forecasts:
    """Each row is scored as of the end of its day. `folder` holds the files of events."""
    horizons = extras["horizons"]
    places, stays, days, odd_values = rules.read_days(frame, folder)
    stay, day = (days.index.get_level_values(level) for level in ("stay", "day"))
    own = stays.loc[stay].set_axis(days.index)
    date = own["admitted"] + pd.to_timedelta(day, unit="D")
    current = (own["ending"] == NOT_YET) & (own[LENGTH] == day)
    # New admissions alone are not the whole unit.
    today = _tonight(date[current & ~own["no_length"]])
    stale = current & (today - date > pd.Timedelta(days=STALE_AFTER))
    odd = {
        "the stay's first days are missing": own["first_day"] > 0,
        "no length so far, so scored as on the day of admission": own["no_length"],
        "an ending unseen in training, read as having left": own["new_ending"],
        "last seen days before the others, so not in the census": stale,
        "its days so far end later than most open stays', so check them": (
            current & ~own["no_length"] & (date > today)
        ),
        "beyond the longest stay in training, and scored as its last day": pd.Series(
            day > extras["longest"], days.index
        ),
    }
    days, flags = rules.conform(days, odd | odd_values)
    current = (current & ~stale).to_numpy()
    X = trajectories(days, extras["trajectories"], extras.get("summary_type", "float64"))
    # A stored forest's curves end with its last time.
    limit = model.limit if hasattr(model, "limit") else max(model.forest_.times_[-1], horizons[-1])
    survival, home = model.predict_curves(X, np.arange(limit + 1))

    chances = {f"home_within_{horizon}": home[:, horizon] for horizon in horizons}
    scored = median_and_interval(survival).set_axis(X.index)
    scored.insert(0, "prediction", model.predict(X))
    scored = scored.assign(**chances, current=current, flags=flags)
    scored = (
        scored.reindex(places)
        .set_axis(frame.index)
        .fillna({"flags": "not scored: outside its stay"})
    )
    return Forecasts(scored, survival[current, : horizons[-1] + 1], today)


def _tonight(last_seen: pd.Series) -> pd.Timestamp:
    """The latest date on which most open stays were just seen or, with no such date, the latest.

    Otherwise one mistyped length would move the date on, and leave everyone else out of the census.
    """
    counts = last_seen.value_counts().sort_index()
    recent = counts.rolling(pd.Timedelta(days=STALE_AFTER + 1)).sum()
    agreed = recent.index[recent > counts.sum() / 2]
    return agreed[-1] if len(agreed) else last_seen.max()
