"""The census forecast replayed on past dates, beside two rules that need no model."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from replication.evaluation.census import Arrivals, chance_over, crps, daily_census, mean_and_band
from replication.evaluation.intervals import Estimate, fold_interval, score_rows
from replication.evaluation.landmarks import MOST_DAYS, ForwardSplit, cuts_in_time, days_in_the_unit
from replication.evaluation.resampling import validate
from replication.evaluation.survival import curves_of, curves_up_to
from replication.extracts.stays import Stays
from replication.wording import listing

FORECAST, SAME_AS_TODAY, WEEKDAY_AVERAGE = "forecast", "same_as_today", "weekday_average"
_RULES = {SAME_AS_TODAY: "“the same as today”", WEEKDAY_AVERAGE: "the weekday average"}
_WEEKS_AVERAGED, _YEAR = 8, 365
# Everyone in the unit is predicted on each evening, so a very large unit gets fewer.
_FEWEST_EVENINGS, _MOST_EVENINGS = 60, 250
# Forecasts from nearby dates overlap, so intervals come from blocks of dates.
_BLOCKS, _SHORTEST_BLOCK = 6, 7
_POOR_COVERAGE = 0.8


def backtest(
    recipe: Mapping[str, Any], stays: Stays, furthest: int, beds: int | None = None
) -> pd.DataFrame:
    """Forecasts the census on evenings after each cut in time, from what was known at that cut.

    Args:
        recipe: The final model under its name. It is refitted at each cut, as are the arrivals.
        stays: The stays.
        furthest: The most days ahead.
        beds: How many the unit has. By default, the 90th percentile of the last year's census.

    Returns:
        A row for each `model` (the forecast and the two rules), `date` and day `ahead`, with its
        mean, low, high and `chance` of more patients than beds, the `census` that came about, and
        the `crps`. There are none without cuts, or with too few dates after them.
    """
    cuts = cuts_in_time(stays)
    dates = pd.date_range(cuts[0], cuts[-1])[1:-furthest] if cuts else pd.DatetimeIndex([])
    if len(dates) < _BLOCKS * max(furthest, _SHORTEST_BLOCK):
        return pd.DataFrame()
    census = daily_census(stays)
    most = int(np.clip(MOST_DAYS / max(census.mean(), 1), _FEWEST_EVENINGS, _MOST_EVENINGS))
    step = -(-len(dates) // most)
    # Forecasts must start on every weekday.
    dates = dates[:: step + (step % 7 == 0)]
    beds = beds or int(census.tail(_YEAR).quantile(0.9))
    evenings = {cut: dates[(dates > cut) & (dates <= end)] for cut, end in pairwise(cuts)}
    present = days_in_the_unit(stays, list(dates))
    date = pd.Series(present.date)
    splits = [ForwardSplit.where(present, date <= c, date.isin(own)) for c, own in evenings.items()]
    inspect = dict.fromkeys(recipe, curves_up_to(furthest))
    run = validate(recipe, present, [split for split in splits if len(split.test)], inspect)
    (curves,) = curves_of(run).values()
    whose = date.set_axis(present.position).loc[curves.survival.index].to_numpy()

    def rows() -> Iterator[pd.DataFrame]:
        for cut, own in evenings.items():
            arrivals = Arrivals.learn(stays, cut, furthest)
            for today in own:
                chances = arrivals.census(today, curves.survival[whose == today].to_numpy(float))
                happened = census[today:].to_numpy()[: furthest + 1]
                rules = simple_rules(census[:today].to_numpy(), furthest)
                for model, found in ({FORECAST: chances} | rules).items():
                    about = {"model": model, "date": today, "ahead": range(furthest + 1)}
                    yield mean_and_band(found).assign(
                        **about,
                        beds=beds,
                        chance=chance_over(found, beds),
                        census=happened,
                        crps=crps(found, happened),
                    )

    return pd.concat(rows(), ignore_index=True)


def simple_rules(past: np.ndarray, furthest: int) -> dict[str, np.ndarray]:
    """Each rule's P(census = k), days ahead × k, from the census up to today.

    A rule gives one number. So that it has a fair proper score, it is spread by its own errors of
    the last year, taken both ways.
    """
    past = past[-(_YEAR + furthest + 7 * _WEEKS_AVERAGED) :].astype(float)
    weeks = np.pad(past, (0, -len(past) % 7), constant_values=np.nan).reshape(-1, 7)
    by_weekday = pd.DataFrame(weeks).rolling(_WEEKS_AVERAGED, min_periods=1).mean()
    averages, size = by_weekday.to_numpy().ravel()[: len(past)], 2 * int(past.max()) + 2
    chances = {name: np.zeros((furthest + 1, size)) for name in _RULES}
    for ahead in range(furthest + 1):
        # The latest day, by today, that falls on the weekday in question.
        latest = np.maximum(np.arange(len(past)) - (-ahead % 7), 0)
        for name, guesses in {SAME_AS_TODAY: past, WEEKDAY_AVERAGE: averages[latest]}.items():
            errors = (past[ahead:] - guesses[: max(len(past) - ahead, 0)])[-_YEAR:]
            counts = np.round(guesses[-1] + np.r_[errors, 0, -errors]).clip(0, size - 1)
            chances[name][ahead] = np.bincount(counts.astype(int), minlength=size) / len(counts)
    return chances


def score_backtest(replay: pd.DataFrame, horizons: Sequence[int]) -> pd.DataFrame:
    """Rows of scores for each model and `horizon`. A rule's `crps_difference` is its less the forecast's."""
    found = []
    for horizon in horizons:
        parts, rows = (
            dict(iter(replay[replay["ahead"] == horizon].groupby("model", sort=False))),
            [],
        )
        for model, part in parts.items():
            measures = {
                "census_mae": (part["census"] - part["mean"]).abs(),
                "crps": part["crps"],
                "band_coverage": part["census"].between(part["low"], part["high"]),
            }
            if model == FORECAST:
                measures["chance_over_beds"] = part["chance"]
                measures["share_over_beds"] = part["census"] > part["beds"]
            else:
                measures["crps_difference"] = part["crps"] - parts[FORECAST]["crps"].to_numpy()
            rows += [(model, name, _in_blocks(own, name), 0) for name, own in measures.items()]
        found.append(score_rows(rows).drop(columns="support").assign(horizon=horizon))
    return pd.concat(found, ignore_index=True)


def _in_blocks(values: pd.Series, metric: str) -> Estimate:
    blocks = np.array_split(values.to_numpy(float), _BLOCKS)
    centre, *ends = fold_interval([block.mean() for block in blocks], overlap=False)
    lowest = -np.inf if metric == "crps_difference" else 0
    highest = np.inf if metric.startswith(("census", "crps")) else 1
    return Estimate(values.mean(), *np.clip(np.add(ends, values.mean() - centre), lowest, highest))


def finding(scores: pd.DataFrame, horizon: int) -> str:
    """How the forecast fared so many days ahead, by the proper score: "beat both rules" and so on."""
    own = scores[scores["horizon"] == horizon].set_index("model")
    gains = own[own["metric"] == "crps_difference"]
    if len(better := gains.index[gains["value"] < 0]):
        said = f"lost to {listing(better.map(_RULES))}"
    elif len(close := gains.index[~(gains["low"] > 0)]):
        said = f"was not clearly better than {' or '.join(close.map(_RULES))}"
    else:
        said = "beat both simple rules"
    coverage = own.loc[own["metric"] == "band_coverage", "value"][FORECAST]
    return said + (", and its band was too narrow" if coverage < _POOR_COVERAGE else "")


def evidence(replay: pd.DataFrame, beds: int | None = None) -> dict[str, Any]:
    """For a final model's `extras`: the beds, and what `predict` puts beside each day ahead."""
    if replay.empty:
        return {"beds": beds}
    aheads = range(1, replay["ahead"].max() + 1)
    scores = score_backtest(replay, aheads)
    value = scores.set_index(["horizon", "model", "metric"])["value"]
    columns = [
        {
            "days_ahead": ahead,
            "backtest": f"The forecast {finding(scores, ahead)}",
            "backtest_mae": float(value[ahead, FORECAST, "census_mae"]),
            "backtest_coverage": float(value[ahead, FORECAST, "band_coverage"]),
        }
        | {f"{rule}_mae": float(value[ahead, rule, "census_mae"]) for rule in _RULES}
        for ahead in aheads
    ]
    return {"beds": int(replay["beds"].iloc[0]), "backtest": columns}


def course(replay: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The forecasts for one `horizon` and what happened, as rows of results with no date.

    Their `landmark` is the day of the forecast, counted from the first.
    """
    own = replay[(replay["model"] == FORECAST) & (replay["ahead"] == horizon)]
    own = own.assign(landmark=(own["date"] - own["date"].min()).dt.days, horizon=horizon)
    keys = own[["model", "landmark", "horizon"]]
    forecast = keys.assign(metric="census", value=own["mean"], low=own["low"], high=own["high"])
    return pd.concat([forecast, keys.assign(metric="census_observed", value=own["census"])])
