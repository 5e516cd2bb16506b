"""Who was studied: the flow from file to cohort, and Table 1 beside the paper's."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from replication.evaluation.description import outcome_groups
from replication.extracts.cohort import Cohort
from replication.extracts.flow import left_out
from replication.report import page
from replication.report.gate import Whole
from replication.report.tables import count_text, described_lines, printed_lines, side_by_side
from replication.wording import capital


def flow_table(cohort: Cohort, part: Cohort | None, view: Whole, caption: str) -> page.Html:
    """Every row of the file accounted for. `part` is the share that the published analysis keeps."""

    # A line with a hidden count would say that there are some, and so is left out.
    def excluded(own: Cohort) -> dict[str, int | None]:
        return {
            f"  {reason}": count
            for reason, rows in left_out(own.flow).items()
            if (count := view.count(rows, own.patients_excluded.get(reason)))
        }

    steps = excluded(cohort) | {"Analysed": view.count(len(cohort), cohort.patient.nunique())}
    steps = {f"{cohort.unit} in the file": sum(filter(None, steps.values()))} | steps
    if part is not None:
        steps |= excluded(part)
        steps["Analysed as published"] = view.count(len(part), part.patient.nunique())
    notes = [
        capital(note.text)
        + ("." if note.rows is None else f": {count_text(view.count(note.rows))}.")
        for note in cohort.notes
        if not note.private and (note.rows is None or view.count(note.rows))
    ]
    if view.min_cell > 1:
        notes.append("An exclusion of too few patients to show is in no line and no total.")
    rows: list[tuple[str, str]] = []
    for step, count in steps.items():
        if step.startswith(" ") and not rows[-1][0].startswith(" "):
            rows.append(("Excluded", ""))
        rows.append((step, count_text(count)))
    return page.table(pd.DataFrame(rows, columns=["Step", cohort.unit]), caption, " ".join(notes))


def table_one(
    cohort: Cohort,
    columns: pd.DataFrame | None,
    printed: dict[str, Any] | None,
    caption: str,
    label: Callable[[str], str],
    view: Whole,
) -> page.Html:
    """The predictors by outcome, or some other `columns`; beside the paper's table if it has them."""
    if columns is None:
        described = view.describe(cohort, cohort.X, outcome_groups(cohort))
    else:
        described = view.describe(cohort, columns)
    theirs = printed["variables"] if printed else {}
    is_beside = 2 * len(theirs.keys() & set(described["variable"])) > len(theirs)
    skewed = described.loc[described["skewed"].eq(True), "variable"]
    medians = [name for name in theirs if "median" in theirs[name]] if is_beside else set(skewed)
    # A line has the same decimals in every column.
    spread = described.groupby(["variable", "level"], sort=False)["sd"].transform("first")
    described = described.assign(spread=spread)
    here = {
        f"{group or 'All'} (n = {count_text(own['of'].iloc[0])})": described_lines(own, medians)
        for group, own in described.groupby("group", sort=False)
    }
    note = " ".join(["Values are a count (%), a mean (SD) or a median [quartiles].", *view.notes])
    if printed is None:
        return page.table(side_by_side(here, label), caption, note)
    there = {f"The paper (n = {printed['rows']:,})": printed_lines(printed)}
    if is_beside:
        note += " We work out the paper's percentages from its counts."
        return page.table(side_by_side(here | there, label), caption, note)
    original = page.table(side_by_side(there, label), "The paper's patients")
    own = page.table(side_by_side(here, label), caption, note)
    return own + page.folded("The paper's own table", original)


def cuts_of_thirds(cohort: Cohort, label: Callable[[str], str]) -> page.Html:
    """Where each predictor that is also a subgroup was cut."""
    sentences = []
    for name in cohort.subgroups.columns.intersection(cohort.X.select_dtypes("number").columns):
        tops = cohort.X[name].groupby(cohort.subgroups[name].array, observed=True).max()
        if len(tops) == 3 < cohort.X[name].nunique():
            low, high = (f"{float(f'{top:.3g}'):,g}" for top in tops.iloc[:2])
            sentences.append(f"The thirds of “{label(name)}” are cut above {low} and above {high}.")
    return page.prose(*sentences, style="footnote")
