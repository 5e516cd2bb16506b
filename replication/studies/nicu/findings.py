"""Sentences made from the results."""

from functools import reduce
from typing import Any

import pandas as pd

from replication.evaluation.bootstrap import compare_test, summarise_test
from replication.evaluation.comparison import difference_rows
from replication.extracts.stays import HOME, NOT_YET, OTHERWISE, Stays
from replication.report import page, tables
from replication.report.chapter import Chapter
from replication.report.cohort_tables import describe
from replication.report.privacy import cells_to_hide
from replication.report.results import estimate, select
from replication.studies.nicu.backtest import FEWEST_DATES, Backtest
from replication.studies.nicu.landmarks import Plan
from replication.studies.nicu.trajectories import kinds_of

_ENDINGS = {HOME: "Went home", OTHERWISE: "Died or left otherwise", NOT_YET: "Still in the unit"}


def endings(chapter: Chapter) -> page.Html:
    counts = pd.Series(chapter.cohort.ending).value_counts().reindex(list(_ENDINGS), fill_value=0)
    shown = counts.map("{:,}".format).mask(cells_to_hide(counts, chapter.min_cell), page.HIDDEN)
    return page.table(
        pd.DataFrame({"Ending": _ENDINGS.values(), "Stays": shown}), "How the stays ended"
    )


def flattery(chapter: Chapter, steps: dict[str, pd.DataFrame], plan: Plan) -> page.Html:
    """`steps` holds restricted days: as published, cut in time, and learning from all endings."""
    by_row = {name: frame.set_index("row", drop=False) for name, frame in steps.items()}
    shared = reduce(pd.Index.intersection, (frame.index for frame in by_row.values()))
    paired = pd.concat(
        frame.loc[shared].assign(model=name, weight=1.0) for name, frame in by_row.items()
    )
    if not plan.dated or paired["patient"].nunique() < max(20, chapter.min_cell):
        return page.prose("With no cut in time to set against it, the paper's split is not judged.")
    keys: dict[str, Any] = {"split": "time", "horizon": plan.restriction, "subgroup": "went home"}
    rows = chapter.record(summarise_test(paired, ["r2"]), "recommended", **keys)
    found = compare_test(paired, next(iter(steps)), "r2", chapter.settings.margin)
    gaps = chapter.record(difference_rows(found), "recommended", **keys)
    cut, endings = (
        page.interval(estimate(gaps, model=m, **keys), signed=True) for m in list(steps)[1:]
    )
    note = "On the same days of the same patients, all of whom went home."
    return tables.scores(
        pd.concat([rows, gaps]), "The daily forests, one flaw at a time", note
    ) + page.prose(
        f"The cut in time changes R² by {cut}, and with it learning from every ending by {endings}.",
        "Scoring everyone in the unit, as the table above does, is a further step.",
    )


def late_days(rows: pd.DataFrame, plan: Plan) -> page.Html:
    late = rows[(rows["landmark"] > plan.last_day / 2) & (rows["metric"] == "mae")].dropna(
        subset="value"
    )
    errors = late.groupby("model")["value"].mean()
    if not {"pooled_forest", "daily_forests"} <= set(errors.index):
        return page.Html()
    return page.prose(
        f"After day {plan.last_day // 2}, the pooled forest's mean absolute error averages "
        f"{errors['pooled_forest']:.1f} days, and the daily forests' {errors['daily_forests']:.1f}."
    )


def by_horizon(rows: pd.DataFrame, caption: str, note: str, digits: int = 3) -> page.Html:
    return tables.scores(rows, caption, note, digits, by="horizon", name=page.days, heading="Ahead")


def census(chapter: Chapter, replay: Backtest | None, plan: Plan) -> page.Html:
    if replay is None:
        return page.prose(
            f"The census is left out: it needs {FEWEST_DATES} dated forecasts after the cut."
        )
    rows = chapter.record(replay.rows("pooled_forest", plan.horizons), "recommended", "time")
    note = (
        f"Over {replay.forecasts['since_cut'].nunique()} forecasts, 8 days apart, for {replay.beds} beds. "
        "Coverage should be about 0.90, and the forecast chance close to the share of days over."
    )
    return by_horizon(rows, "The census forecast, backtested", note, digits=2)


def first_day(chapter: Chapter, plan: Plan) -> page.Html:
    keys = {"method": "published", "metric": "auroc", "landmark": 0, "horizon": plan.horizons[1:]}
    rows = select(chapter.results.frame, **keys)
    rows = rows.assign(metric="within " + rows["horizon"].map(page.days))
    return tables.scores(rows, "The c-statistic on day 0", "With 95% intervals.")


def table_one(chapter: Chapter) -> page.Html:
    """The paper describes those who went home. For real patients their number may be hidden."""
    stays = chapter.cohort
    shown = stays.rows(stays.ending == HOME) if chapter.synthetic else stays
    caption = "Stays that ended at home" if chapter.synthetic else "All stays, ended or not"
    return describe(chapter, shown.X.join(shown.outcomes), "table1", f"{caption}, on day 0")


def summaries(chapter: Chapter, stays: Stays) -> page.Html:
    readings = {
        "fixed": "Its value alone",
        "support": "The level of respiratory support from 0 to 7, its history, and intubation",
        "flag": "A flag: its change, and its weekly and monthly maximum",
        "count": "A count: its change, mean, maxima and sums",
        "measure": "A measurement: its daily and weekly change, and its means",
    }
    rows = [[chapter.label(name), readings[kind]] for name, kind in kinds_of(stays.days).items()]
    note = (
        "Labels have no history, unless all are kinds of respiratory support that the manual lists."
    )
    table = page.table(
        pd.DataFrame(rows, columns=["Column", "Becomes"]), "Trajectory variables", note
    )
    return page.folded("What each column becomes", table)
