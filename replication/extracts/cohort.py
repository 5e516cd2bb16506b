"""The cohort: the rows that a study analyses, and an account of all the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from replication.errors import Problems, Refusal
from replication.extracts import labels
from replication.extracts.columns import ColumnFormat
from replication.extracts.flow import Note, count_flow
from replication.extracts.mapping import Mapping, keyword_mapping
from replication.extracts.oddities import outside
from replication.extracts.outcomes import Target, counted_as_no, infer_target, read_outcome
from replication.extracts.patients import also_in_training, find_patients
from replication.extracts.screening import screen
from replication.extracts.table import Table, numbered
from replication.extracts.values import as_labels, is_label, name_key, respelt
lazy from replication.extracts.stays import build_stays  # Stays is a Cohort.


@dataclass(frozen=True)
class Cohort:
    """Checked rows, ready to model. Make one with `Cohort.from_frame`.

    Attributes:
        X: The predictors, as floats or categories, on the index of the frame that they came from.
        outcomes: A column for each outcome. `y` is the first.
        patient: A number for each row's patient, in place of any identifier.
        site: Each row's hospital, under a neutral label.
        date: Each row's date.
        ending: How each stay ended, for stays day by day.
        subgroups: The labels by which `score_subgroups` divides the rows.
        extras: Columns that are described, and never modelled.
        excluded: How many rows were left out, by reason.
        patients_excluded: How many patients those rows belong to, where that is known.
        notes: What was noticed in reading the rows.
        site_key: Each hospital's neutral label, by its name.
        identifiers: Each row's patient, as the frame names them.
        mapping: The mapping by which the rows were read.
        formats: The format of each column that was read, by which new patients are read too.
        unit: What a row is, in the plural.
        position: Each row's place in the whole cohort, by which splits and predictions name it.
        labels: A reader's name for each column and outcome that has one, with its unit: from the
            mapping's `labels`, or from a SAS, Stata or SPSS file.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age", "sex"], patient="id"
        ... )
        >>> len(cohort), list(cohort.X), cohort.y.name
        (600, ['age', 'sex'], 'died')
    """

    X: pd.DataFrame
    outcomes: pd.DataFrame
    patient: pd.Series
    site: pd.Series | None = None
    date: pd.Series | None = None
    ending: pd.Series | None = None
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    extras: pd.DataFrame = field(default_factory=pd.DataFrame)
    excluded: dict[str, int] = field(default_factory=dict)
    patients_excluded: dict[str, int] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    site_key: dict[str, str] = field(default_factory=dict)
    identifiers: pd.Series | None = None
    mapping: Mapping | None = None
    formats: dict[str, ColumnFormat] = field(default_factory=dict)
    unit: str = "Rows"
    position: pd.Series = field(default_factory=pd.Series)
    labels: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Splits and predictions name a row by its position in the whole cohort, which it keeps in
        # any part of it. Its label will not do, since labels can repeat.
        if len(self.position) != len(self.X):
            object.__setattr__(self, "position", pd.Series(np.arange(len(self.X)), self.X.index))

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        mapping: Mapping | None = None,
        *,
        target: Target | None = None,
        extras: Sequence[str] = (),
        like: Cohort | None = None,
        folder: Path | str = ".",
        **keys: Any,
    ) -> Cohort:
        """Reads and checks a DataFrame as the commands do a file. The frame is not changed.

        Args:
            frame: A row for each patient or stay, with any index.
            mapping: A whole mapping, in place of `keys`.
            target: "event", "days" or "stays". By default the outcome decides, and `stay` or `ending`
                means stays.
            extras: Columns to keep for description, if the frame has them, and never to model.
            like: The training cohort, if this one is to validate its models. It is read by the
                same rules, and loses the patients that are in both.
            folder: Where the files of `events` are.
            **keys: The keys of a mapping: `outcome`, `predictors`, `categorical`, `patient`,
                `site`, `date`, `where` and so on. An outcome is a column's name, or a dict such as
                `{"column": "stay", "above": 2}` or `{"column": "status", "positive": ["dead"]}`.

        Returns:
            The rows to analyse, in their order and with their index. With `stay` they are
            `Stays`, each under its first row's label or, if those labels repeat or have several
            levels, its first row's position.

        Raises:
            Refusal: With every problem that was found, and its fix.

        Example:
            >>> import replication as rp
            >>> import numpy as np
            >>> import pandas as pd
            >>> rng = np.random.default_rng(0)
            >>> frame = pd.DataFrame(
            ...     {"age": rng.integers(20, 90, 300), "sex": ["F", "M", "f "] * 100},
            ...     index=[f"p{number}" for number in range(300)],
            ... ).assign(died=[None, "Yes", "No", "No", "No"] * 60)
            >>> cohort = rp.Cohort.from_frame(frame, outcome="died", predictors=["age", "sex"])
            >>> cohort.excluded
            {'Outcome missing': 60}
            >>> cohort.y.head(2).to_dict(), list(cohort.X["sex"].cat.categories)
            ({'p1': 1.0, 'p2': 0.0}, ['F', 'M'])
        """
        if mapping is not None and (keys or not isinstance(mapping, Mapping)):
            raise TypeError('Give either a Mapping or keywords, as in outcome="died".')
        if target not in (None, *get_args(Target)):
            raise Refusal(f"There is no target {target!r}. Choose from: event, days, stays.")
        mapping = mapping or keyword_mapping(keys)
        with numbered(frame) as cells:
            if target == "stays" or (target is None and (mapping.stay or mapping.ending)):
                if like is not None:
                    raise Refusal("Stays day by day cannot be an external cohort.")
                stays = build_stays(cells, mapping, Path(folder))
                days = labels.with_level_names(stays.days, mapping, stays.formats)
                cohort: Cohort = replace(stays, days=days)
            else:
                cohort = build_cohort(cells, mapping, target, extras, like)
        if like is None:
            labels.refuse_stray_labels(mapping, cells, cohort.formats)
        return cohort._relabelled(frame.index[cells.index.get_indexer(cohort.X.index)])

    def __len__(self) -> int:
        return len(self.X)

    @property
    def y(self) -> pd.Series:
        return self.outcomes.iloc[:, 0]

    @property
    def flow(self) -> pd.Series:
        """How many rows were read, left out for each reason, and kept."""
        return count_flow(len(self), self.excluded)

    def using(self, predictors: Sequence[str]) -> Self:
        return replace(self, X=self.X[list(predictors)])

    def predicting(self, outcome: str) -> Self:
        """The cohort with one of its outcomes alone."""
        return replace(self, outcomes=self.outcomes[[outcome]])

    def keep(self, rows: pd.Series, reason: str) -> Self:
        """The cohort without the other rows, which are counted under `reason`."""
        gone = self.patient[~np.asarray(rows)]
        return replace(
            self.rows(rows),
            excluded=self.excluded | {reason: len(gone)},
            patients_excluded=self.patients_excluded | {reason: gone.nunique()},
        )

    def at(self, positions: np.ndarray) -> Self:
        """One side of a split."""
        return self.rows(np.flatnonzero(np.isin(self.position, positions)))

    def rows(self, chosen: pd.Series | np.ndarray | Sequence[int]) -> Self:
        """The rows that a mask or a list of positions picks. A mask's own index plays no part."""
        picked = np.asarray(chosen, bool if pd.api.types.is_bool_dtype(chosen) else None)
        return replace(self, **{name: part.iloc[picked] for name, part in self._by_row().items()})

    def _relabelled(self, index: pd.Index) -> Self:
        return replace(
            self, **{name: part.set_axis(index) for name, part in self._by_row().items()}
        )

    def _by_row(self) -> dict[str, Any]:
        """The fields that have a value for each row."""
        return {
            name: part
            for name, part in vars(self).items()
            if isinstance(part, pd.Series | pd.DataFrame) and part.index.equals(self.X.index)
        }


def build_cohort(
    cells: pd.DataFrame,
    mapping: Mapping,
    target: Target | None,
    extras: Sequence[str] = (),
    like: Cohort | None = None,
) -> Cohort:
    """`Cohort.from_frame` for a `numbered` frame with a row for each prediction."""
    of_stays = ("stay", "day", "ending", "events", "exported")
    if daily := [key for key in of_stays if getattr(mapping, key)]:
        raise Refusal(f"Only a study of stays day by day takes `{daily[0]}` in its mapping.")
    # Another hospital's file is large enough to settle its own decimal marks and order of dates.
    known = {
        key: replace(form, decimal=None, thousands=True, date_order=None)
        for key, form in (like.formats if like else {}).items()
    }
    table = Table(cells, mapping, known=known)
    extras = [name for name in extras if name in table]
    problems = Problems()
    with problems.gathered():
        columns = table.frame([*mapping.roles, *mapping.ranges, *mapping.categorical, *extras])
    with problems.gathered():
        exclusions = {labels.FILTERED: ~table.passes_where()}
    outcomes, picked = pd.DataFrame(index=cells.index), []
    for outcome in mapping.outcome:
        with problems.gathered():
            column = table[outcome.column]
            target = target or infer_target(outcome, column)
            positive = table.as_read(outcome.column, outcome.positive)
            read = outcome.model_copy(update={"positive": positive})
            outcomes[outcome.name] = read_outcome(column, read, target)
            if positive:
                picked.append(read)
    problems.refuse_if_any()
    assert target is not None

    stays = [o.column for o in mapping.outcome if target == "days" or o.above is not None]
    exclusions["Outcome missing"] = outcomes.isna().any(axis="columns")
    exclusions["Negative stay"] = (columns[stays] < 0).any(axis="columns")
    exclusions |= {f"{n} out of range": outside(table[n], r) for n, r in mapping.ranges.items()}
    if like is not None and like.identifiers is not None and mapping.patient:
        compared = [name for name in like.X if name_key(name) != name_key(mapping.site or "")]
        named = labels.with_level_names(columns[compared], mapping, table.reader.formats)
        exclusions["Identifier also in the training file"] = also_in_training(
            table[mapping.patient], as_predictors(named), like.identifiers, like.X
        )
    kept, excluded = apply_exclusions(exclusions)
    _, patients = apply_exclusions(exclusions, columns.get(mapping.patient))
    columns, outcomes = columns[kept], outcomes[kept]

    cohort = assemble(table, columns, outcomes, excluded, like=like)
    cohort = replace(cohort, extras=as_predictors(columns[extras]))
    screen(table, kept.to_numpy(), cohort, target, external=like is not None)
    others = [counted_as_no(columns[o.column], o) for o in picked]
    patients = labels.labelled_reasons(patients, mapping, cohort.labels)
    return replace(cohort, notes=cohort.notes + others, patients_excluded=patients)


def assemble(
    table: Table,
    columns: pd.DataFrame,
    outcomes: pd.DataFrame,
    excluded: dict[str, int],
    varying: pd.DataFrame | None = None,
    like: Cohort | None = None,
) -> Cohort:
    """`varying` holds the predictors on all days, if they change."""
    mapping = table.mapping
    columns = labels.with_level_names(columns, mapping, table.reader.formats)
    titles = labels.column_labels(mapping, table.reader.about, table.reader.formats)
    site_key = (
        neutral_labels(columns[mapping.site], like.site_key if like else {}) if mapping.site else {}
    )
    for name in columns:
        if mapping.site and name_key(name) == name_key(mapping.site):
            columns[name] = as_labels(columns[name].astype("str").map(site_key))

    X = as_predictors(columns[list(dict.fromkeys(mapping.predictors))])
    notes = [
        Note(f"Values of {titles.get(n, n)} read as their bound", k)
        for n, k in table.reader.bounds.items()
    ]
    uninformative = [
        name for name in X if (X if varying is None else varying)[name].nunique(dropna=False) < 2
    ]
    if like is not None:
        X, uninformative = X[list(like.X)], []
        for name, known in like.X.select_dtypes("category").items():
            X[name] = respelt(X[name], known.cat.categories)
            if new := int((X[name].notna() & ~X[name].isin(known.cat.categories)).sum()):
                notes.append(
                    Note(f"Rows with a level of {titles.get(name, name)} that training lacks", new)
                )
    notes += [
        Note(f"{titles.get(n, n)} is constant or empty, and no model uses it")
        for n in uninformative
    ]
    patient, remarks = find_patients(table, X.index)
    return Cohort(
        X=X.drop(columns=uninformative),
        outcomes=outcomes,
        patient=patient,
        site=columns[mapping.site] if mapping.site else None,
        date=columns[mapping.date] if mapping.date else None,
        subgroups=pd.DataFrame({name: _banded(columns[name]) for name in mapping.subgroups}),
        excluded=labels.labelled_reasons(excluded, mapping, titles),
        notes=notes + remarks,
        site_key=site_key,
        mapping=mapping,
        formats=table.reader.formats,
        identifiers=columns.get(mapping.patient),
        labels=titles,
    )


def _banded(column: pd.Series) -> pd.Series:
    """A subgroup's labels. A number with many values is cut into thirds."""
    if is_label(column) or column.nunique() <= 8:
        return as_labels(column)
    thirds = np.ceil(3 * column.rank(method="max", pct=True) - 1e-9) - 1
    names = ["lowest third", "middle third", "highest third"]
    return pd.Series(pd.Categorical.from_codes(thirds.fillna(-1).astype(int), names), column.index)


def as_predictors(columns: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {n: as_labels(c) if is_label(c) else c.astype(float) for n, c in columns.items()},
        columns.index,
    )


def apply_exclusions(
    exclusions: dict[str, pd.Series], patient: pd.Series | None = None
) -> tuple[pd.Series, dict[str, int]]:
    """The rows that stay, and a count of the others, or of their `patient`s, by the first reason."""
    reasons = pd.DataFrame(exclusions)
    dropped = reasons.any(axis="columns")
    first = pd.Series(reasons[dropped].to_numpy().argmax(axis=1))
    if patient is not None:
        first = first[~pd.DataFrame({"reason": first, "of": patient[dropped].array}).duplicated()]
    counts = np.bincount(first, minlength=len(exclusions))
    return ~dropped, {reason: int(n) for reason, n in zip(exclusions, counts, strict=True) if n}


def neutral_labels(site: pd.Series, known: dict[str, str]) -> dict[str, str]:
    """Hospitals are numbered from the largest, so that no label hints at a name."""
    sizes = as_labels(site).value_counts(sort=False).sort_values(ascending=False, kind="stable")
    new = [name for name in sizes.index if name not in known]
    return known | {name: f"Hospital {rank}" for rank, name in enumerate(new, start=len(known) + 1)}
