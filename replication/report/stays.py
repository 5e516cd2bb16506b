"""The days left and the census on a page, for every notebook that follows stays day by day."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from replication import plots
from replication.evaluation import backtests
from replication.report.display import Display
from replication.report.exhibits import Report
from replication.report.findings import RESULTS
from replication.wording import days, listing, model_name

_BELOW_ZERO = "An R² below zero is worse than the test patients' own mean, which no model can know."


def draw_scores(
    report: Display, plot: Callable[[pd.DataFrame], Any], rows: pd.DataFrame, *caption: str
) -> None:
    """A `plot` of rows of scores. The shared report draws those that pass the gate."""
    rows = rows.dropna(subset="value")
    if rows.empty:
        report.say(f"Too few patients were tested for the figure “{caption[0].removesuffix('.')}”.")
        return
    passed = report.gate.scores(rows).query("not hidden") if report.gate else rows[:0]
    report.figure(plot(rows), *caption, shared=plot(passed) if len(passed) else None)


def negative_r2(scores: pd.DataFrame) -> str:
    """What to say if any of these rows of scores, by day or not, has an R² below zero."""
    r2 = scores[scores["metric"] == "r2"].dropna(subset="value")
    named = [
        f"“{model_name(name)}”"
        + (f" on {below.sum()} of {days(len(below))}" if len(below) > 1 else "")
        for name, below in (r2["value"] < 0).groupby(r2["model"], sort=False)
        if below.any()
    ]
    return f"R² is below zero for {listing(named)}. {_BELOW_ZERO}" if named else ""


def show_census(report: Report, replay: pd.DataFrame, horizons: Sequence[int]) -> str:
    """Records and shows the rows of `backtest`, and returns a sentence for the answer."""
    if replay.empty:
        cause = "no date is mapped" if report.cohort.date is None else "the dates are too few"
        said = f"The census forecast was not backtested: {cause}."
        report.say(said, "The census file of the command predict says so too.")
        return said
    scores = report.record(backtests.score_backtest(replay, horizons), "recommended", "time")
    course = report.record(backtests.course(replay, horizons[0]), "recommended", "time")
    return show_backtest(report, scores, course, int(replay["beds"].iloc[0]))


def show_backtest(
    report: Display, scores: pd.DataFrame, course: pd.DataFrame, beds: int | None = None
) -> str:
    """From rows of results, this run's or stored: those of `score_backtest`, and those of `course`."""
    ahead: dict[str, list[int]] = {}
    for horizon in scores["horizon"].unique():
        ahead.setdefault(backtests.finding(scores, horizon), []).append(horizon)
    parts = [f"{listing(map(days, own))} ahead it {how}" for how, own in ahead.items()]
    report.say(said := f"The census forecast was backtested: {'; '.join(parts)}.", style=RESULTS)
    report.figure(
        plots.census(course, beds),
        f"The whole census, forecast {days(course['horizon'].iloc[0])} ahead, over what happened.",
    )
    compared = scores[scores["metric"].str.match("census_mae|crps|band_coverage")]
    line = compared["horizon"].map(days) + ": " + compared["model"].map(model_name)
    report.scores(
        compared.assign(ahead=line),
        "The census forecast beside two simple rules, backtested",
        "With 95% intervals from blocks of dates. MAE is the mean absolute error. CRPS, the "
        "continuous ranked probability score, judges the whole distribution. Lower is better for "
        "both, so a difference above zero favours the forecast. Coverage should be near 0.90.",
        digits=2,
        by="ahead",
    )
    if beds is not None:
        over = scores[scores["metric"].str.endswith("over_beds")]
        report.scores(
            over.assign(ahead=over["horizon"].map(days)),
            "Running out of beds, as forecast and as it happened",
            "With 95% intervals. The two should be close. Unless the parameter beds gives their "
            "number, it is the census that was passed on one day in ten of the last year.",
            digits=2,
            by="ahead",
        )
    return said
