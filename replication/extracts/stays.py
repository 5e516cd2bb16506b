"""A cohort of stays, each with a row for every day from admission to its last."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from replication.errors import Problems, Refusal
from replication.extracts.cohort import Cohort, apply_exclusions, as_predictors, assemble
from replication.extracts.columns import ColumnFormat, ColumnType
from replication.extracts.events import FILL_DOWN, formats_of, roll_up
from replication.extracts.exports import NEAR_THE_EXPORT, near_the_export
from replication.extracts.flow import Note
from replication.extracts.layout import MAX_ROWS
from replication.extracts.mapping import EACH_ROW, Ending, Mapping
from replication.extracts.oddities import OUT_OF_RANGE, Oddities, blank_invalid, outside
from replication.extracts.outcomes import is_among
from replication.extracts.screening import impossible_values, screen_stays
from replication.extracts.table import Table
from replication.extracts.values import is_label, name_key

NOT_YET, HOME, OTHERWISE = 0, 1, 2
LENGTH = "length of stay"
LONGEST_STAY = 3_650


@dataclass(frozen=True)
class Stays(Cohort):
    """A row is a stay: X is its day 0, and y the number of its last day. `days` has all its days."""

    days: pd.DataFrame = field(default_factory=pd.DataFrame)

    def _relabelled(self, index: pd.Index) -> Self:
        """Days find their stay by its label, so labels that cannot serve are not taken."""
        if isinstance(index, pd.MultiIndex) or not index.is_unique or index.hasnans:
            return self
        labels = index[self.X.index.get_indexer(self.days.index.levels[0])]
        days = self.days.set_axis(self.days.index.set_levels(labels, level="stay"))
        return replace(super()._relabelled(index.rename("stay")), days=days)


def build_stays(cells: pd.DataFrame, mapping: Mapping, folder: Path) -> Stays:
    """`folder` is where the mapping's event files are."""
    if mapping.stay is None:
        if mapping.day or mapping.events:
            needs = "day" if mapping.day else "events"
            raise Refusal(
                f"With `{needs}`, the mapping must give the column that names the `stay`."
            )
        mapping = mapping.model_copy(update={"stay": EACH_ROW})
    stays = read_stays(cells, mapping, folder)
    ending = np.asarray(stays.ending)
    try:
        screen_stays(Table(cells, mapping), stays, ending == HOME, ending != NOT_YET)
    except Refusal as refusal:
        if near := stays.excluded.get(NEAR_THE_EXPORT):
            cut = f"{near:,} stays admitted after {pd.Series(stays.date).max():%d %b %Y}"
            cause = f"{cut} were left out, since the file has no open stays. Export those too."
            raise Refusal(*refusal.args, cause) from None
        raise
    return stays


def read_stays(cells: pd.DataFrame, mapping: Mapping, folder: Path) -> Stays:
    kinds: dict[str, ColumnType] = {o.column: "number" for o in mapping.outcome}
    table = Table(cells, mapping, kinds | {str(mapping.stay): "identifier"})
    rows = _rows(table, str(mapping.stay))
    stays, excluded, about_export = _eligible(table, _stay_facts(table, rows), rows)
    if stays.empty:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in excluded.items())
        raise Refusal(f"Every stay is excluded. {reasons}.")
    days, notes, _ = _days(table, rows, stays, folder)

    roles = [name for name in (mapping.site, *mapping.subgroups) if name and name not in days]
    at_admission = days.xs(0, level="day").join(table.frame(roles))
    if mapping.date:
        at_admission[mapping.date] = stays["admitted"]
    cohort = assemble(table, at_admission, stays[[LENGTH]], excluded, varying=days)
    for name in days:
        if mapping.site and name_key(name) == name_key(mapping.site):
            days[name] = pd.Series(cohort.site).reindex(days.index, level="stay")
    if mapping.ending and (others := stays.index[stays["ending"] == OTHERWISE]).size:
        values = (
            table[mapping.ending.column][rows["stay"].isin(others).reindex(cells.index)]
            .dropna()
            .unique()
        )
        notes.append(
            Note(f"Endings other than home: {', '.join(map(str, values[:20]))}", private=True)
        )
    notes = cohort.notes + about_export + notes
    parts = {"ending": stays["ending"].astype(int), "notes": notes, "unit": "Stays"}
    return Stays(**vars(cohort) | parts, days=as_predictors(days[list(cohort.X)]))


def _eligible(
    table: Table, stays: pd.DataFrame, rows: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, int], list[Note]]:
    """The stays to analyse, the others by reason, and notes."""
    mapping, notes = table.mapping, list[Note]()
    reasons = {
        # Judged at admission: a filter on later days would choose stays by their future.
        "Outside the mapping's filter": ~table.passes_where().loc[stays.index],
        "Length or ending missing": stays[[LENGTH, "ending"]].isna().any(axis="columns"),
        "Negative stay": stays[LENGTH] < 0,
        "Admission date missing": stays["admitted"].isna() & bool(mapping.date),
    }
    of_length = {name_key(name) for o in mapping.outcome for name in table.with_sources([o.column])}
    for name, limits in mapping.ranges.items():
        if name_key(name) in of_length:
            reasons[f"{name} out of range"] = (
                outside(table[name], limits).groupby(rows["stay"]).any()
            )
    kept, excluded = apply_exclusions(reasons)
    stays = stays[kept]
    analysed = rows["stay"].where(rows["stay"].isin(stays.index))
    _refuse_impossible(table, [outcome.column for outcome in mapping.outcome], analysed)
    _refuse_too_long(stays[LENGTH], "or leave it out with `where`, or `ranges` for the outcome")
    if mapping.date:
        _refuse_impossible(table, [mapping.date], analysed)
        exported = pd.Timestamp(mapping.exported) if mapping.exported else None
        still_open = stays["ending"] == NOT_YET
        near, notes = near_the_export(stays["admitted"], stays[LENGTH], still_open, exported)
        stays, excluded = stays[~near], excluded | apply_exclusions({NEAR_THE_EXPORT: near})[1]
    return stays, excluded, notes


def _refuse_too_long(days: pd.Series, otherwise: str) -> None:
    if days.max() > LONGEST_STAY:
        raise Refusal(
            f"The stay in row {days.idxmax()} lasts {days.max():,.0f} days, and the limit is "
            f"{LONGEST_STAY:,}. Check that lengths are in days. Then correct it, {otherwise}."
        )
    if days.sum() > MAX_ROWS:
        raise Refusal(
            f"The stays add up to {days.sum():,.0f} days, and the limit is {MAX_ROWS:,}. "
            "Check that lengths are in days, or export fewer."
        )


def days_to_score(
    cells: pd.DataFrame, mapping: Mapping, formats: dict[str, ColumnFormat], folder: Path
) -> tuple[pd.MultiIndex, pd.DataFrame, pd.DataFrame, Oddities]:
    """See `ReadingRules.read_days`.

    Without a column of endings, every stay is still going on. Without lengths, it has just begun.
    """
    table = Table(cells, mapping, known=formats)

    def has(name: str | None) -> bool:
        return bool(name) and all(part in table for part in table.with_sources([str(name)]))

    ending = mapping.ending if mapping.ending and has(mapping.ending.column) else None
    # A table of stays has no other way to say how long each has lasted so far.
    outcome = [o for o in mapping.outcome if not mapping.day and has(o.column)]
    outcome = [o for o in outcome if table[o.column].notna().any()]
    present = {
        "ending": ending,
        "outcome": outcome,
        "date": mapping.date if mapping.events or has(mapping.date) else None,
        "stay": mapping.stay if mapping.day or mapping.events or has(mapping.stay) else EACH_ROW,
        "exported": None,
    }
    table = Table(cells, mapping.model_copy(update=present), known=formats)
    rows = _rows(table, str(table.mapping.stay))
    stays = _stay_facts(table, rows)
    stays["ending"] = stays["ending"].fillna(NOT_YET) if ending else NOT_YET
    rows["day"] = rows["day"] if mapping.day else stays[LENGTH]
    places = pd.MultiIndex.from_frame(rows.loc[cells.index, ["stay", "day"]])
    stays["new_ending"], stays["no_length"] = False, not (mapping.day or outcome)
    stays["first_day"] = rows.groupby("stay")["day"].min() if mapping.day else 0
    if ending:
        last = table[ending.column].loc[rows.index].groupby(rows["stay"]).last()
        listed = [*formats[name_key(ending.column)].levels, *ending.home, *ending.not_yet]
        stays["new_ending"] = (
            last.notna()
            & (stays["ending"] == OTHERWISE)
            & is_label(last)
            & ~is_among(last, listed, must_occur=False)
        )
    stays = stays[stays[LENGTH] >= 0]
    if stays.empty:
        raise Refusal("No stay has a length of 0 days or more, so there is nothing to score.")
    _refuse_too_long(stays[LENGTH], "or remove it")
    days, _, odd = _days(table, rows if mapping.day else rows.assign(day=0), stays, folder)
    return places, stays, days, odd


def _rows(table: Table, stay: str) -> pd.DataFrame:
    """Each row's stay, labelled by the number of the stay's first row, and its day."""
    day_column = table.mapping.day
    named = table.frame(name for name in (stay, day_column) if name and name != EACH_ROW)
    day = pd.to_numeric(named[day_column], errors="coerce") if day_column else 0
    rows = pd.DataFrame({"id": named.get(stay, named.index.to_series()), "day": day})
    if (unnamed := rows["id"].isna()).any():
        raise Refusal(f"Row {unnamed.idxmax()} needs a stay. {FILL_DOWN}")
    if (faulty := ~(rows["day"] >= 0) | (rows["day"] % 1 != 0)).any():
        raise Refusal(f"Row {faulty.idxmax()} needs a whole day from 0.")
    if (repeated := rows.duplicated()).any():
        fix = "Keep one row for each day." if day_column else "If rows are days, map the `day`."
        raise Refusal(f"Row {repeated.idxmax()} repeats an earlier row's stay. {fix}")
    if rows["day"].min() > 0 and not table.known:
        raise Refusal(f"{day_column!r} never is 0. Count from day 0, with `derive` if need be.")
    rows = rows.sort_values("day", kind="stable").astype({"day": int})
    return rows.assign(stay=rows.index.to_series().groupby(rows["id"]).transform("first"))


def _stay_facts(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    mapping, by_stay = table.mapping, rows.groupby("stay")
    stays = pd.DataFrame(
        {"id": by_stay["id"].first(), "ending": float(HOME), "admitted": pd.NaT, "clock": 0.0}
    )
    if mapping.date:
        # Days turn at midnight, so the time of admission counts towards a length in fractions.
        admitted = table[mapping.date][stays.index]
        stays["clock"] = ((admitted - admitted.dt.normalize()) / pd.Timedelta(days=1)).fillna(0)
    if mapping.ending:
        name = mapping.ending.column
        last = table[name].loc[rows.index].groupby(rows["stay"]).last()
        listed = mapping.ending.model_dump(exclude={"column"})
        ending = Ending(column=name, **{key: table.as_read(name, listed[key]) for key in listed})
        stays["ending"] = _endings(last, ending)
    stays[LENGTH] = last_day = by_stay["day"].max().astype(float)
    for outcome in mapping.outcome:
        given = table[outcome.column].groupby(rows["stay"])
        if outcome.above is not None or outcome.positive or (given.nunique() > 1).any():
            raise Refusal(
                f"The outcome must be each stay's whole length in days, and {outcome.name!r} is not."
            )
        fractional = (given.first() % 1 > 0).any()
        stays[LENGTH] = np.floor(given.first() + fractional * stays["clock"]).mask(
            given.first() < 0, -1
        )
        if mapping.day:
            stays[LENGTH] = stays[LENGTH].fillna(last_day[stays["ending"] == NOT_YET])
    if mapping.date:
        stays["admitted"] = _admissions(table, mapping.date, rows)
    if mapping.exported:
        so_far = (pd.Timestamp(mapping.exported) - stays["admitted"]).dt.days
        stays[LENGTH] = stays[LENGTH].fillna(so_far[stays["ending"] == NOT_YET])
    if (unknown := stays[LENGTH].isna() & (stays["ending"] == NOT_YET)).any():
        either = "" if table.known else " Or give the `date` of admission and `exported`."
        raise Refusal(
            f"The stay in row {unknown.idxmax()} has not ended, and has no length. "
            f"Give such stays their days up to the export.{either}"
        )
    return stays


def _admissions(table: Table, name: str, rows: pd.DataFrame) -> pd.Series:
    """The column holds either the admission's date or each row's own.

    A stay's own rows show which. For a stay with only one date, training's stays decide.
    """
    dates, key = table[name].dt.normalize(), name_key(name)
    by_stay = dates.groupby(rows["stay"])
    varies = by_stay.nunique() > 1
    form = table.reader.formats.setdefault(key, table.known.get(key) or ColumnFormat("date"))
    daily = bool(varies.any()) if form.daily is None else form.daily
    if not table.known:
        form.daily = daily
    counted_back = (dates - pd.to_timedelta(rows["day"], unit="D")).groupby(rows["stay"]).min()
    return by_stay.min().mask(varies | ((by_stay.count() == 1) & daily), counted_back)


def _refuse_impossible(table: Table, names: list[str], stay: pd.Series) -> None:
    """`stay` is missing in the rows that are not analysed."""
    stay = stay.reindex(table.cells.index)
    Problems(impossible_values(table, names, stay.to_numpy())).refuse_if_any()


def _endings(column: pd.Series, ending: Ending) -> pd.Series:
    still_here = is_among(column, [value for value in ending.not_yet if value], must_occur=False)
    still_here |= column.isna() & ("" in ending.not_yet)
    home = is_among(column, ending.home, must_occur=False)
    other = (
        is_among(column, ending.otherwise, must_occur=False) if ending.otherwise else column.notna()
    )
    if (unlisted := column[column.notna() & ~(home | other | still_here)]).size:
        raise Refusal(
            f"Column {ending.column!r} holds {unlisted.iloc[0]!r}, which `ending` does not list."
        )
    return pd.Series(
        np.select([still_here, home, other], [NOT_YET, HOME, OTHERWISE], np.nan), column.index
    )


def _days(
    table: Table, rows: pd.DataFrame, stays: pd.DataFrame, folder: Path
) -> tuple[pd.DataFrame, list[Note], Oddities]:
    """The predictors on every day. A value that is missing or invalid is the last one known."""
    mapping, counts = table.mapping, stays[LENGTH].to_numpy(int) + 1
    day = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    grid = pd.MultiIndex.from_arrays([stays.index.repeat(counts), day], names=["stay", "day"])
    rolled = {name_key(name) for events in mapping.events for name in events.columns}
    derived = set(map(name_key, mapping.derive))
    late = [
        name for name in mapping.predictors if rolled & ({name_key(name)} | table.sources(name))
    ]
    inputs = {source for name in late for source in table.sources(name)} - rolled - derived

    early = [*(name for name in mapping.predictors if name not in late), *sorted(inputs)]
    odd_rows = blank_invalid(table, early, read_later=set().union(*map(table.sources, late)))
    own = table.frame(early)
    if not table.known:
        names = [*own, *mapping.subgroups]
        names = [name for name in names if name not in late and name in table]
        _refuse_impossible(table, names, rows["stay"].where(rows["stay"].isin(stays.index)))
    own = own.set_axis(pd.MultiIndex.from_frame(rows.loc[own.index, ["stay", "day"]]))
    beyond = (own.index.get_level_values("stay").isin(stays.index) & ~own.index.isin(grid)).sum()
    notes = [Note("Rows after their stay's last day, left out", int(beyond))] if beyond else []
    parts = [own.reindex(grid)]
    # A remark is NaN on a day with nothing new, so that it is carried forward with the values.
    remarks = [
        pd.DataFrame(odd_rows, table.cells.index, dtype=float).set_axis(own.index).reindex(grid)
    ]
    for events in mapping.events:
        columns, odd_events, about_events = roll_up(events, table, folder, stays, grid)
        parts.append(columns)
        remarks.append(odd_events)
        notes += about_events
    days = pd.concat(parts, axis="columns")
    remarks.append(_blank_outside(days, [name for name in days if name not in early], mapping))

    carried = days.groupby("stay").ffill().reset_index(drop=True)
    formats = table.known | table.reader.formats
    for events in mapping.events:
        formats |= formats_of(events, formats)
    rest = Table(carried[[]], mapping, known=formats, typed=carried)
    days = rest.frame(mapping.predictors).set_axis(grid)
    table.reader.formats |= rest.reader.formats
    if len((odd_late := _blank_outside(days, late, mapping)).columns):
        days = days.groupby("stay").ffill()
        remarks.append(odd_late)

    odd, remarked = Oddities(), pd.concat(remarks, axis="columns")
    for remark, column in remarked.groupby("stay").ffill().items():
        odd.add(remark, column == 1)
    for name in mapping.ranges:
        own_remarks = remarked.columns.map(name_key) == name_key(OUT_OF_RANGE.format(name))
        if count := int(remarked.loc[:, own_remarks].sum().sum()):
            notes.append(Note(f"Values of {name} out of range, read as missing", count))
    return days, notes, odd


def _blank_outside(days: pd.DataFrame, names: list[str], mapping: Mapping) -> pd.DataFrame:
    """Makes values outside their `ranges` missing, in place. The result is 1 where they were."""
    ranges = {name_key(name): limits for name, limits in mapping.ranges.items()}
    remarks = pd.DataFrame(index=days.index)
    for name in names:
        if (
            name_key(name) in ranges
            and (wrong := outside(days[name], ranges[name_key(name)])).any()
        ):
            remarks[OUT_OF_RANGE.format(name)] = wrong.astype(float).where(days[name].notna())
            days[name] = days[name].mask(wrong)
    return remarks
