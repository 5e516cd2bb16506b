"""The census forecast, replayed on the weeks after the cut."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from replication.evaluation.census import Arrivals, quantile
from replication.evaluation.intervals import Estimate, fold_interval, result_rows
from replication.evaluation.survival import kaplan_meier
from replication.extracts.stays import NOT_YET, Stays
from replication.studies.nicu.landmarks import Prospective
from replication.studies.nicu.scoring import Curves

FEWEST_DATES = 12
_BLOCKS = 6


@dataclass(frozen=True)
class Backtest:
    """`forecasts` has a row for each date and each day ahead of it."""

    forecasts: pd.DataFrame
    beds: int

    def rows(self, model: str, horizons: tuple[int, ...]) -> pd.DataFrame:
        """Forecasts a week apart overlap, so intervals come from six blocks of dates."""
        found = []
        for horizon in horizons:
            part = self.forecasts[self.forecasts["ahead"] == horizon]
            measures = {
                "coverage_90": part["census"].between(part["low"], part["high"]),
                "census_mae": (part["census"] - part["mean"]).abs(),
                "chance_over_beds": part["chance"],
                "share_over_beds": part["census"] > self.beds,
            }
            for metric, values in measures.items():
                blocks = [block.mean() for block in np.array_split(values.to_numpy(float), _BLOCKS)]
                interval = np.clip(
                    fold_interval(blocks, overlap=False)[1:], 0, None if "mae" in metric else 1
                )
                row = model, metric, Estimate(values.mean(), *interval), 0
                found.append(result_rows([row]).assign(horizon=horizon))
        return pd.concat(found)


def learn_arrivals(stays: Stays, until: pd.Timestamp, horizon: int) -> Arrivals:
    """From what was known at the end of `until`."""
    assert stays.date is not None
    known = stays.rows(stays.date <= until)
    follow_up = (until - known.date).dt.days
    ended = (known.ending != NOT_YET) & (known.y <= follow_up)
    survival = kaplan_meier(np.minimum(known.y, follow_up).to_numpy(), ended.to_numpy(), horizon)
    return Arrivals.fit(known.date, until, survival)


def backtest(
    stays: Stays, future: Prospective, curves: Curves, horizon: int, beds: int | None
) -> Backtest | None:
    """None without dates, or with too few weeks after the cut."""
    if future.cut is None or future.end is None or future.rows.date is None:
        return None
    # Every eighth day, so that forecasts start on every weekday.
    last = future.end - pd.Timedelta(days=horizon)
    dates = pd.date_range(future.cut + pd.Timedelta(days=1), last, freq="8D")
    if len(dates) < FEWEST_DATES:
        return None
    census = future.rows.date.value_counts().sort_index().asfreq("D", fill_value=0)
    beds = beds or int(census[: future.cut].tail(365).quantile(0.9))
    arrivals = learn_arrivals(stays, future.cut, horizon)
    row_dates = future.rows.date[curves.survival.index]
    frames = []
    for today in dates:
        chances = arrivals.census(
            today, curves.survival.loc[row_dates == today, :horizon].to_numpy(float)
        )
        ahead = pd.date_range(today, periods=horizon + 1)
        frames.append(
            pd.DataFrame(
                {
                    "since_cut": (today - future.cut).days,
                    "ahead": range(horizon + 1),
                    "mean": chances @ np.arange(chances.shape[1]),
                    "low": quantile(chances, 0.05),
                    "high": quantile(chances, 0.95),
                    "chance": chances[:, beds + 1 :].sum(axis=1),
                    "census": census.reindex(ahead, fill_value=0).to_numpy(),
                }
            )
        )
    return Backtest(pd.concat(frames, ignore_index=True), beds)
