"""The disclosure gate: the one rule for what may go from a user's data into the shared report.

It denies by default. data/disclosure.yml lists the scores, plots and words that it knows.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from replication.evaluation.calls import Cells
from replication.evaluation.curves import STEP
from replication.evaluation.description import MISSING, OTHER, describe, outcome_groups
from replication.evaluation.intervals import Estimate
from replication.evaluation.metrics import support
from replication.extracts.cohort import Cohort
from replication.extracts.expressions import is_equation_file
from replication.extracts.identifiers import is_named
from replication.extracts.risks import LINEAR
from replication.extracts.values import is_flag, is_label, name_key, patients_by_level
from replication.report.formula import Formula
from replication.report.gate_words import KNOWN, Words
from replication.wording import column_name
lazy from replication.plots.style import drawings_of, texts_of

_MOST_DIGITS = 4
# A model of so few kinds of patient is a table of counts, and its scores could be solved for them.
_KINDS_IN_A_TABLE = 8
# A column names hospitals if it removes this share of the errors in guessing a row's site.
_TELLS_THE_SITE = 0.8
_OF_A_NAME = (
    r"(.*_)?(hosp(ital)?|facility|trust|cent(re|er)|surgeon|physician|consultant|doctor|provider)"
    r"(_name|_id)?|(.*_)?(sur)?name"
)
# The parts of a mapping that an equation quotes.
_QUOTED = {"derive", "missing"}
_ESTIMATE, _LINE = ["value", "low", "high"], ["variable", "level"]


class Whole:
    """The author's view of a run, in which all is shown. `Gate` is everyone else's."""

    min_cell = 1
    notes: tuple[str, ...] = ()

    def of(self, cohort: Cohort) -> Whole:
        """The same view of other patients."""
        return self

    def ledger(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows

    def count(self, rows: int, patients: int | None = None) -> int | None:
        """A count as it may be shown, or None."""
        return rows

    def sentences(self, *sentences: str) -> list[str]:
        return [sentence for sentence in sentences if sentence]

    def describe(self, cohort: Cohort, columns: pd.DataFrame, by: Any = None) -> pd.DataFrame:
        return describe(cohort, columns, self.min_cell, by)

    def scores(self, rows: pd.DataFrame, digits: int = _MOST_DIGITS) -> pd.DataFrame:
        return rows

    def gain(self, gain: Estimate) -> Estimate:
        return gain

    def passes_equation(self, formula: Formula) -> bool:
        return True

    def remarks(self, shown: pd.DataFrame) -> list[str]:
        """What a table of these rows of `scores` should say of them."""
        return []


class Gate(Whole):
    """Each method takes something of the whole report, and returns what may be shared of it."""

    def __init__(self, cohort: Cohort, min_cell: int, labels: Iterable[str] = ()) -> None:
        self.cohort, self.min_cell, self._labels = cohort, min_cell, list(labels)
        # If a model learns from a sample, an effect needs enough patients there too.
        self.of_sample = self
        self.notes = (
            f"Counts are rounded to the nearest {STEP}, and percentages and totals come from the "
            "rounded counts.",
            f"A count is hidden if it rests on under {min_cell} patients or rounds to under that. "
            "Rarer levels, gaps and exclusions, and the names of hospitals, are not listed.",
        )

    def of(self, cohort: Cohort) -> Gate:
        return self if cohort is self.cohort else Gate(cohort, self.min_cell, self._labels)

    def ledger(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Only the trials of a paper's claim, which have no published figure, and whose value is a gain."""
        rows = rows[(rows["published"] == "") & rows["claim"].map(self.words.names_nothing)]
        gains = [self.gain(Estimate(*own)) for own in rows[_ESTIMATE].to_numpy(float)]
        return rows.assign(**pd.DataFrame(gains, rows.index, _ESTIMATE))

    def count(self, rows: int, patients: int | None = None) -> int | None:
        """Where the `patients` behind some rows are not known, they are as few as could be."""
        if rows == len(self.cohort) and self._total:
            return self._total
        return self._rounded(rows, patients)

    def _rounded(self, rows: float, patients: int | None) -> int | None:
        if patients is None:
            patients = int(np.searchsorted(self._most_rows, rows)) + 1
        rounded = STEP * round(rows / STEP)
        # Otherwise the lowest figure would stand for only one or two counts.
        return rounded if min(patients, rounded) >= self.min_cell else None

    @cached_property
    def _most_rows(self) -> np.ndarray:
        """The most rows that one, two, three... patients have."""
        return self.cohort.patient.value_counts().head(self.min_cell).cumsum().to_numpy()

    @cached_property
    def _total(self) -> int | None:
        """That of Table 1's columns, so that the cohort has one size throughout."""
        by = self.cohort.patient.groupby(outcome_groups(self.cohort).array, observed=True)
        parts = [self._rounded(len(own), own.nunique()) for _, own in by]
        return sum(filter(None, parts)) if all(parts) else None

    def sentences(self, *sentences: str) -> list[str]:
        return self.words.shared(sentences, self.count, decimals=self.shares_models)

    def describe(self, cohort: Cohort, columns: pd.DataFrame, by: Any = None) -> pd.DataFrame:
        """A rare level, or a rare gap, is not listed: even that it exists would narrow a count."""
        rows = super().describe(cohort, columns, by)
        rare = rows["level"].isin([OTHER, MISSING]) & (rows["patients"] < self.min_cell)
        unlisted = pd.MultiIndex.from_frame(rows.loc[rare & (rows["group"] == ""), _LINE])
        named = ~rows["variable"].isin(self._unnamed) | (rows["kind"] == "site")
        rows = rows[named & ~rows.set_index(_LINE).index.isin(unlisted)]
        is_count = rows["kind"] != "site"
        counts = pd.Series(
            map(self._rounded, rows["count"], rows["patients"], strict=True), rows.index, float
        )
        # Where every group's count is shown, their total is the sum of what is shown.
        parts = counts[rows["group"] != ""].groupby([rows[key] for key in _LINE])
        sums = parts.sum(skipna=False).reindex(pd.MultiIndex.from_frame(rows[_LINE]))
        counts = counts.mask((rows["group"] == "") & sums.notna().to_numpy(), sums.to_numpy())
        sizes = rows["of"].map({n: self.count(n) for n in rows["of"].unique()}).astype(float)
        counts = counts.clip(upper=sizes).where(sizes.notna())
        rows = rows.assign(count=counts.where(is_count, rows["count"]), of=sizes)
        too_few = counts.isna() | rows["support"].between(1, self.min_cell - 1)
        rows.loc[too_few, ["mean", "sd", "q1", "median", "q3", "outcome_mean", "outcome_sd"]] = (
            np.nan
        )
        return rows.assign(share=rows["count"] / sizes, patients=np.nan, support=np.nan)

    def scores(self, rows: pd.DataFrame, digits: int = _MOST_DIGITS) -> pd.DataFrame:
        """A row that may not be named is left out. One that may not be told is blank, and `hidden`.

        Give the `digits` that will be printed: rounding twice could change the last of them.
        """
        kept = [self._score(row, digits) for row in rows.to_dict("records") if self._can_name(row)]
        return pd.DataFrame(kept, columns=[*rows.columns.drop("hidden", errors="ignore"), "hidden"])

    def gain(self, gain: Estimate) -> Estimate:
        return Estimate(*(round(part, 3 if self.shares_models else 2) for part in gain))

    def remarks(self, shown: pd.DataFrame) -> list[str]:
        # None says whether a row was left out, which would tell that a rare level exists.
        remarks = {
            "Shares come from rounded counts.": "cells" in shown and shown["cells"].notna().any(),
            "A value is hidden if it could give a small count away.": shown["hidden"].any(),
            "Any group too small to name is in the whole report only.": "level" in shown,
        }
        return [remark for remark, applies in remarks.items() if applies]

    def _can_name(self, row: dict[Any, Any]) -> bool:
        measure, _, about = row["metric"].partition(":")
        if measure in KNOWN["effects"]:
            return all(about.casefold() in gate._effects for gate in (self, self.of_sample))
        subgroup = row.get("subgroup")
        if isinstance(row.get("level"), str):
            names = self._levels.get(row["variable"])
            named = names is None or row["level"] in {*names, OTHER, MISSING}
            plain = row["variable"] not in self._unnamed and self.words.names_nothing(row["level"])
            return named and plain and row["patients"] >= self.min_cell
        # The widths of hospitals' intervals give their sizes, and so the size of a hidden one.
        if isinstance(subgroup, str) and self.sentences(subgroup) != [subgroup]:
            return False
        return self.words.names_nothing(f"{row['metric']} {row.get('model', '')}")

    def _score(self, row: dict[Any, Any], digits: int) -> dict[Any, Any]:
        measure = row["metric"].partition(":")[0]
        plain = re.sub("_(difference|apparent|optimism|corrected)$", "", measure)
        in_part = isinstance(row.get("level"), str) or isinstance(row.get("subgroup"), str)
        # A score of the whole cohort need not state its support.
        counted = row.get("support", np.nan)
        enough = counted >= self.min_cell or (pd.isna(counted) and not in_part)
        found = np.array([row.get(part, np.nan) for part in _ESTIMATE], float)
        shown, cells = None, row.get("cells")
        if not self.shares_models:
            pass
        elif measure in KNOWN["counts"]:
            shown = STEP * np.round(found / STEP)
        elif isinstance(cells, Cells):
            shown = cells.estimate_from(self._rounded, like=found)
        elif measure in KNOWN["effects"] + KNOWN["importances"] or (
            enough and plain in KNOWN["scores"]
        ):
            shown = found
        # More digits of a small group's score could be solved for its size.
        most = 2 if isinstance(row.get("level"), str) else _MOST_DIGITS if plain != measure else 3
        if plain == "mean_observed" and not isinstance(cells, Cells):
            most = 1  # A mean of whole days is a ratio of two counts.
        values = np.full(3, np.nan) if shown is None else np.round(shown, min(most, digits))
        return row | dict(zip(_ESTIMATE, values, strict=True)) | {"hidden": shown is None}

    def passes_figure(self, axes: Any) -> bool:
        """Whether known plots drew all of it, from what may be shared, and its text names nobody."""

        def passes(plot: str | None, data: Any) -> bool:
            if plot not in KNOWN["plots"]:
                return False
            columns = set(getattr(data, "columns", ()))
            if {"y", "prediction"} <= columns:
                patient = data.get("patient", pd.Series(range(len(data))))
                return support(data["y"].to_numpy(), patient.to_numpy()) >= self.min_cell
            if {"metric", "value"} <= columns:
                return (~self.scores(data)["hidden"].astype(bool)).sum() == len(data)
            return True

        return (
            self.shares_models
            and all(passes(*drawing) for drawing in drawings_of(axes))
            and self.words.names_nothing("\n".join(texts_of(axes)))
        )

    def passes_equation(self, formula: Formula) -> bool:
        """Its coefficients could be solved for the cells behind them, so every cell must be large."""
        modelled = {name_key(name) for name in self.cohort.X}
        for source in formula.sources:
            # Another run's equation may itself be private, and its patients are not at hand.
            if source.derive and is_equation_file(source.derive.sql):
                return False
            # A date's fences give the first and last dates, and a label's levels are not counted.
            is_text = source.form is not None and source.form.kind not in ("number", "flag")
            if is_text and name_key(source.name) not in modelled:
                return False
        products = {frozenset(part.name for part in parts) for _, parts in formula.summands}
        tables = {*(frozenset([name]) for name in self.cohort.X), *products} - {frozenset()}
        return (
            self.shares_models
            and not self._unnamed & set(self.cohort.X)
            and self.words.names_nothing(formula.rules.mapping.model_dump_json(include=_QUOTED))
            and all(self._cells(*names).min() >= self.min_cell for names in tables)
        )

    @cached_property
    def shares_models(self) -> bool:
        """False if any score of a model could give a small count back."""
        X = self.cohort.X
        is_table = (X.nunique() <= _KINDS_IN_A_TABLE).all() and (
            len(X.drop_duplicates()) <= _KINDS_IN_A_TABLE
        )
        # So is a given risk with few values, whatever the predictors are.
        given = self.cohort.extras if LINEAR in X and is_flag(self.cohort.y) else []
        tables = [list(X) if is_table else [], *([name] for name in given)]
        return all(self._cells(*names).min() >= self.min_cell for names in tables)

    @property
    def why_so_little(self) -> str:
        """For the top of a report that `shares_models` has left nearly empty."""
        return (
            "Nearly every score, curve and equation is left out of the report for sharing. Under "
            f"{self.min_cell} patients have the outcome or lack it, in all or in one of the few "
            "kinds of patient that the model tells apart, and the results could be solved for that "
            "count. More patients, or merging a rare level with another, would mend this."
        ) * (not self.shares_models)

    def _cells(self, *names: str) -> pd.Series:
        """The fewest patients, with any event or without it, at each combination of these columns."""
        columns = {**self.cohort.extras, **self.cohort.X}
        keys = [_as_cells(columns[name]) for name in names] or [np.zeros(len(self.cohort))]
        patient = self.cohort.patient.reset_index(drop=True)
        count = "count" if patient.is_unique else "nunique"
        counts = [patient.groupby(keys, dropna=False).agg(count)]
        for _, y in self.cohort.outcomes.items():
            if is_flag(y) and self.cohort.ending is None:
                sides = [patient.where(y.to_numpy() == side) for side in (0, 1)]
                counts += [side.groupby(keys, dropna=False).agg(count) for side in sides]
        return pd.Series(np.min(counts, axis=0), counts[0].index)

    @cached_property
    def _effects(self) -> set[str]:
        """Such as "age" and "ward=b": those whose ends are both large, with the event and without."""
        safe = set()
        for name, column in self.cohort.X.items():
            large = self._cells(name) >= self.min_cell
            if not is_label(column):
                # The ends of a number with few values are its commonest, and a flag's its only two.
                commonest = pd.Series(_as_cells(column.dropna())).value_counts().index[:2]
                if large[commonest].all():
                    safe.add(str(name))
            elif name not in self._unnamed:
                reference = str(patients_by_level(column, self.cohort.patient).idxmax())
                if large[reference]:
                    safe |= {f"{name}={level}" for level in large.index[large]}
        return {key.casefold() for key in safe}

    @cached_property
    def _labelled(self) -> dict[str, pd.Series]:
        cohort = self.cohort
        parts = (cohort.X, cohort.subgroups, cohort.extras)
        return {name: own for part in parts for name, own in part.items() if is_label(own)}

    @cached_property
    def _levels(self) -> dict[str, set[str]]:
        """Each label's levels that enough patients have."""
        counts = {n: patients_by_level(c, self.cohort.patient) for n, c in self._labelled.items()}
        return {name: set(map(str, n.index[n >= self.min_cell])) for name, n in counts.items()}

    @cached_property
    def _unnamed(self) -> set[str]:
        """The labels whose levels are hospitals, people or dates."""
        site = self.cohort.site
        dates = {key for key, form in self.cohort.formats.items() if form.kind == "date"}
        return {
            name
            for name, column in self._labelled.items()
            if is_named(column, _OF_A_NAME)
            or (name_key(name) in dates and column.astype("str").str.contains(r"\d").any())
            or _tells_the_site(column.where(column.astype("str").isin(self._levels[name])), site)
        }

    @cached_property
    def words(self) -> Words:
        seen = {name: set(map(str, c.dropna().unique())) for name, c in self._labelled.items()}
        common = set().union(*(self._levels[name] for name in seen.keys() - self._unnamed))
        secrets = set().union(self.cohort.site_key, *seen.values()) - common
        cohort = self.cohort
        columns = [*cohort.X, *cohort.outcomes, *cohort.subgroups, *cohort.extras, *cohort.formats]
        names = [*self._labels, *cohort.labels.values(), *map(str, columns)]
        return Words(
            secrets, [*names, *map(column_name, names), *(f"“{level}”" for level in common)]
        )


def _as_cells(column: pd.Series) -> np.ndarray:
    """A number with many values has two cells, known and missing. Any other has one a value."""
    few = is_label(column) or column.nunique() <= _KINDS_IN_A_TABLE
    return np.where(column.isna(), MISSING, column.astype("str") if few else "known")


def _tells_the_site(column: pd.Series, site: pd.Series | None) -> bool:
    """By Goodman and Kruskal's lambda, which a few misspelt rows hardly move."""
    if site is None:
        return False
    table = pd.crosstab(column.array, site.array).to_numpy()
    blind = table.sum() - table.sum(axis=0).max(initial=0)
    informed = table.sum() - table.max(axis=1, initial=0).sum()
    return bool(informed < (1 - _TELLS_THE_SITE) * blind)
