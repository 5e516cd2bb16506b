"""Who was studied: the flow from file to cohort, and Table 1 beside the paper's."""

from typing import Any

import pandas as pd

from replication.extracts.cohort import Cohort
from replication.extracts.notes import Note
from replication.extracts.values import is_flag, is_label, patients_by_level
from replication.report import page
from replication.report.chapter import Chapter
from replication.report.page import HIDDEN
from replication.report.privacy import cells_to_hide, is_small

MOST_LEVELS = 12
OTHER, MISSING = "All other levels", "Missing"

# The text of each line of a variable. The key "" is the variable's own line.
Lines = dict[str, str]


def provenance(chapter: Chapter) -> page.Html:
    settings = chapter.settings
    return page.prose(
        f"Made from {chapter.source.title} with the {settings.profile} profile and seed {settings.seed}.",
        f"It predicts {page.listing([f'“{chapter.label(name)}”' for name in chapter.cohort.outcomes])}.",
        "No patient in it is real."
        if chapter.synthetic
        else f"Counts from 1 to {chapter.min_cell - 1} are hidden, with whatever would reveal them.",
        style="footnote",
    )


def flow(chapter: Chapter, part: Cohort | None = None) -> page.Html:
    """Every row of the file accounted for. `part` is the share that the published analysis keeps."""
    tables = _flow(chapter.cohort, part, chapter.min_cell, "From the file to the cohort")
    if chapter.external is None:
        return tables
    return tables + _flow(chapter.external, None, chapter.min_cell, "The external file")


def _flow(cohort: Cohort, part: Cohort | None, min_cell: int, caption: str) -> page.Html:
    excluded = cohort.excluded
    # Hiding the total stops any subtraction, and leaves the larger exclusions on show.
    any_small = any(is_small(count, min_cell) for count in excluded.values())
    rows = [
        (
            f"{cohort.unit} in the file",
            HIDDEN if any_small else f"{len(cohort) + sum(excluded.values()):,}",
        )
    ]
    rows += [(f"  {reason}", _count(count, min_cell)) for reason, count in excluded.items()]
    rows.append(("Analysed", f"{len(cohort):,}"))
    if part is not None and len(part) < len(cohort):
        # This count would give away a number of missing values that Table 1 hides.
        telling = any(_lines(c, min_cell).get(MISSING) == HIDDEN for _, c in cohort.X.items())
        dropped = HIDDEN if telling else _count(len(cohort) - len(part), min_cell)
        rows.append((f"  {list(part.excluded)[-1]}", dropped))
        rows.append(("Analysed as published", HIDDEN if dropped == HIDDEN else f"{len(part):,}"))
    notes = " ".join(_note(note, min_cell) for note in cohort.notes if not note.private)
    return page.table(pd.DataFrame(rows, columns=["Step", cohort.unit]), caption, notes)


def describe(
    chapter: Chapter, columns: pd.DataFrame, paper_table: str | None, caption: str
) -> page.Html:
    """These patients beside the paper's, or above them if the variables are not the paper's."""
    printed: dict[str, Any] = (
        chapter.paper[paper_table] if paper_table else {"rows": 0, "variables": {}}
    )
    theirs = {
        name: _printed_lines(facts, printed["rows"]) for name, facts in printed["variables"].items()
    }
    medians = {name for name, facts in printed["variables"].items() if "median" in facts}
    ours = {name: lines_of(chapter, column, name in medians) for name, column in columns.items()}
    for name in ours.keys() & set(chapter.cohort.extras):
        # These are parts of the outcome, whose count is on show.
        if is_flag(columns[name]) and is_small(
            chapter.cohort.y.sum() - columns[name].sum(), chapter.min_cell
        ):
            ours[name] = {"": HIDDEN}
    here, there = f"These patients (n = {len(columns):,})", f"The paper (n = {printed['rows']:,})"
    note = "Values are a count (%), a mean (SD) or a median [quartiles]."
    if 2 * len(ours.keys() & theirs.keys()) > len(theirs):
        note += " We work out the paper's percentages from its counts."
        return page.table(_side_by_side(chapter, {here: ours, there: theirs}), caption, note)
    original = page.table(_side_by_side(chapter, {there: theirs}), "The paper's patients")
    own = page.table(_side_by_side(chapter, {here: ours}), caption, note)
    return own + page.folded("The paper's own table", original) if theirs else own


def _side_by_side(chapter: Chapter, cohorts: dict[str, dict[str, Lines]]) -> pd.DataFrame:
    rows = []
    for name in dict.fromkeys(name for described in cohorts.values() for name in described):
        lines = [described.get(name, {}) for described in cohorts.values()]
        for level in dict.fromkeys(["", *(level for own in lines for level in own)]):
            heading = f"  {level}" if level else chapter.label(name)
            rows.append([heading, *(own.get(level, "") for own in lines)])
    return pd.DataFrame(rows, columns=["Variable", *cohorts])


def lines_of(
    chapter: Chapter, column: pd.Series, median: bool = False, cohort: Cohort | None = None
) -> Lines:
    site = chapter.cohort.site
    if site is not None and column.name == site.name:
        return {"": f"{column.nunique():,} hospitals"}
    return _lines(column, chapter.min_cell, median, (cohort or chapter.cohort).patient)


def shown_levels(column: pd.Series, min_cell: int, patient: pd.Series | None) -> pd.Series:
    """Each row's level as a page may name it. Rare levels are pooled: a name can identify too."""
    if is_flag(column):
        column = column.map({1: "Yes", 0: "No"}).astype(pd.CategoricalDtype(["Yes", "No"]))
    counts = patients_by_level(column, patient)
    common = counts[counts >= min_cell]
    named = common.index[common.rank(ascending=False, method="first") <= MOST_LEVELS]
    names = {level: f"“{level}”" if level in (OTHER, MISSING) else level for level in named}
    levels = column.astype("str").map(names).fillna(OTHER).mask(column.isna(), MISSING)
    return levels.astype(
        pd.CategoricalDtype([*names.values(), OTHER, MISSING])
    ).cat.remove_unused_categories()


def _lines(
    column: pd.Series, min_cell: int, median: bool = False, patient: pd.Series | None = None
) -> Lines:
    total, missing = len(column), int(column.isna().sum())
    if is_label(column):
        return _shares(shown_levels(column, min_cell, patient).value_counts(sort=False), min_cell)
    if is_flag(column):
        counts = {"": (column == 1).sum(), "No": (column == 0).sum(), MISSING: missing}
    else:
        counts = {"": total - missing, MISSING: missing}
    lines = _shares(pd.Series(counts), min_cell)
    if not is_flag(column):
        lines[""] = _summary(column, min_cell, median)
    return {"": lines[""]} | ({MISSING: lines[MISSING]} if missing else {})


def _summary(column: pd.Series, min_cell: int, median: bool) -> str:
    # The mean of a nearly constant column gives away its few other values.
    unusual = column.count() - column.value_counts().max()
    if column.count() < min_cell or is_small(unusual, min_cell):
        return HIDDEN
    digits = 0 if column.std() >= 50 else 1 if column.std() >= 2 else 2
    if median:
        digits *= not (column.dropna() % 1 == 0).all()
        middle, low, high = (page.number(q, digits) for q in column.quantile([0.5, 0.25, 0.75]))
        return f"{middle} [{low}–{high}]"
    return f"{page.number(column.mean(), digits)} ({page.number(column.std(), digits)})"


def _shares(counts: pd.Series, min_cell: int) -> Lines:
    hidden = cells_to_hide(counts, min_cell)
    return {
        level: HIDDEN if hidden[level] else _share(n, counts.sum()) for level, n in counts.items()
    }


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})"


def _printed_lines(facts: dict[str, Any], total: int) -> Lines:
    lines = {level: _share(count, total) for level, count in facts.get("levels", {}).items()}
    if "count" in facts:
        lines[""] = _share(facts["count"], total)
    elif "percent" in facts:
        lines[""] = f"{facts['percent']}%"
    if "mean" in facts:
        lines[""] = f"{facts['mean']} ({facts['sd']})" if "sd" in facts else str(facts["mean"])
    if "median" in facts:
        lines[""] = "{} [{}–{}]".format(facts["median"], *facts["quartiles"])
    if "missing" in facts:
        lines[MISSING] = _share(facts["missing"], total)
    return lines


def _count(count: int, min_cell: int) -> str:
    return HIDDEN if is_small(count, min_cell) else f"{count:,}"


def _note(note: Note, min_cell: int) -> str:
    count = "" if note.rows is None else f": {_count(note.rows, min_cell)}"
    return f"{page.capital(note.text)}{count}."
