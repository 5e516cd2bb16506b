"""Applies a mapping to a DataFrame: missing values, types, then `derive`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from replication.errors import Problems, Refusal, suggestion
from replication.extracts.columns import ColumnFormat, ColumnReader, ColumnType
from replication.extracts.expressions import Expression, parse_expression
from replication.extracts.mapping import Mapping
from replication.extracts.plausibility import Spread
from replication.extracts.values import as_labels, level_key, name_key, normalised, respelt

WHOLE = r"-?(?:0|[1-9]\d{0,14})"


@contextmanager
def numbered(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The frame as a `Table` needs it: text for names, and a rising number for each row.

    A file's row numbers stay. Any other index gives way to positions, and its named levels become
    columns.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Expected a DataFrame, and got {type(frame).__name__}: see read_table.")
    cells, index = (
        frame.set_axis([str(name) for name in frame.columns], axis="columns"),
        frame.index,
    )
    rising = pd.api.types.is_integer_dtype(index) and index.is_monotonic_increasing
    own_numbers = rising and index.is_unique
    cells.index = (
        pd.Index(index, "int64").rename(None) if own_numbers else pd.RangeIndex(len(index))
    )
    for level, name in enumerate(index.names):
        if name is not None and name_key(str(name)) not in map(name_key, cells.columns):
            cells[str(name)] = index.get_level_values(level).array
    try:
        yield cells
    except Refusal as refusal:
        remark = "" if own_numbers else " Rows are counted by position, from 0."
        raise Refusal(
            *(text + remark if re.search(r"\b[Rr]ow \d", text) else text for text in refusal.args)
        ) from None


@dataclass
class Table:
    """The columns of a `numbered` frame, each typed or derived when it is first asked for.

    `kinds` overrules what a column looks like. `known` holds the formats of the training file, and
    `typed` columns that need no reading.
    """

    cells: pd.DataFrame
    mapping: Mapping
    kinds: dict[str, ColumnType] = field(default_factory=dict)
    known: dict[str, ColumnFormat] = field(default_factory=dict)
    typed: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        mapping = self.mapping
        forced: list[tuple[Iterable[str | None], ColumnType]] = [
            (mapping.ranges, "number"),
            ([*mapping.coded, mapping.site], "label"),
            ([mapping.patient], "identifier"),
            ([mapping.date], "date"),
            ([o.column for o in mapping.outcome if o.above is not None], "number"),
        ]
        given = {name: kind for names, kind in forced for name in names if name} | self.kinds
        self.kinds = {name_key(name): kind for name, kind in given.items()}
        self._derived = {name_key(name): name for name in mapping.derive}
        self._columns = {name_key(name): column for name, column in self.typed.items()}
        self._headers = [name_key(header) for header in self.cells.columns]
        self.reader = ColumnReader(
            mapping.missing,
            mapping.date_format,
            mapping.decimal,
            {name_key(o.column): o.above for o in mapping.outcome if o.above is not None},
            self.known,
            self.cells.attrs,
        )
        # pandas would copy the file's attrs into every column, and so into the cohort.
        self.cells = pd.DataFrame(self.cells)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._derived or name_key(name) in self._headers

    def __getitem__(self, name: str) -> pd.Series:
        key = name_key(name)
        if key not in self._columns:
            self._columns[key] = self._derive(name) if key in self._derived else self._read(name)
        return self._columns[key].rename(name)

    def frame(self, names: Iterable[str]) -> pd.DataFrame:
        problems, columns = Problems(), {}
        for name in names:
            with problems.gathered():
                columns[name] = self[name]
        problems.refuse_if_any()
        return pd.DataFrame(columns, self.cells.index)

    def blank(self, name: str, rows: pd.Series) -> None:
        """Makes these values missing, also for whatever is derived from them afterwards."""
        if rows.any():
            key = name_key(name)
            self._columns[key] = self[name].mask(rows)
            self._columns = {k: c for k, c in self._columns.items() if key not in self.sources(k)}

    def passes_where(self) -> pd.Series:
        """False also where the filter is NULL."""
        if self.mapping.where is None:
            return pd.Series(True, self.cells.index)
        passes = self.evaluate(parse_expression(self.mapping.where, "where"))
        if passes.dtype != "boolean":
            raise Refusal("In the mapping, at `where`: the expression must be true or false.")
        return passes.fillna(False).astype(bool)

    def evaluate(self, expression: Expression) -> pd.Series:
        inputs = {}
        for name, column in self.frame(expression.columns).items():
            inputs[name] = self._comparable(column, numeric=name.lower() in expression.numeric)
            form = None if self.known else self._format(name)
            if form and form.limits and not form.spread:
                form.spread = Spread.of(column).rounded()
        return expression.in_levels_of(self.known | self.reader.formats).evaluate(
            pd.DataFrame(inputs)
        )

    def sources(self, name: str, trail: tuple[str, ...] = ()) -> set[str]:
        """The keys of every column that this one is derived from, however indirectly."""
        key = name_key(name)
        if key in trail:
            raise Refusal(f"In the mapping, {name!r} is derived from itself. Give it a new name.")
        if key not in self._derived:
            return set()
        direct = self._expression(key).columns
        return {name_key(c) for c in direct}.union(
            *(self.sources(c, (*trail, key)) for c in direct)
        )

    def with_sources(self, names: Iterable[str]) -> list[str]:
        """These columns and all that they are derived from, each after its own sources."""
        named = {name_key(name): name for name in names}
        headers = {name_key(h): h.strip() for h in self.cells.columns} | self._derived
        for key in sorted(set().union(*map(self.sources, named.values()))):
            named.setdefault(key, headers.get(key, key))
        return sorted(named.values(), key=lambda name: len(self.sources(name)))

    def as_read(self, name: str, values: list[str]) -> list[str]:
        """Values of a labelled column, given as codes or as labels, as the column was read."""
        form = self._format(name)
        if form is None:
            return values
        pairs = [(label, f"{code:.15g}") for label, code in form.codes.items()]
        if form.kind == "number":
            other = {level_key(label): code for label, code in pairs}
            return [other.get(level_key(value), value) for value in values]
        other = {code: label for label, code in pairs if code not in form.codes}
        return [other.get(value, value) for value in values]

    def _format(self, name: str) -> ColumnFormat | None:
        return self.reader.formats.get(name_key(name)) or self.known.get(name_key(name))

    def _comparable(self, column: pd.Series, numeric: bool) -> pd.Series:
        """A column as an expression sees it. Training's levels decide, and not this file's."""
        form = self._format(str(column.name)) or ColumnFormat("label")
        if form.kind == "flag" and numeric and form.codes:
            code = {level_key(label): code for label, code in form.codes.items()}
            return column.map({True: code.get("1", 1), False: code.get("0", 0)}).astype(float)
        if not isinstance(column.dtype, pd.CategoricalDtype):
            return column
        text, levels = (
            column.astype("str"),
            pd.Index(form.levels or column.cat.categories, dtype="str"),
        )
        # Labels that are plain whole numbers compare as numbers, as in `type_id IN (11, 13)`.
        if levels.str.fullmatch(WHOLE).all():
            return text.where(text.str.fullmatch(WHOLE)).astype("Int64")
        if numeric and (form.codes or levels.str.fullmatch(r"\d+(?:\.\d+)?").all()):
            by_label = {label.lower(): code for label, code in form.codes.items()}
            codes = text.str.lower().map(by_label).fillna(pd.to_numeric(text, errors="coerce"))
            if (uncoded := text[text.isin(levels) & codes.isna()]).size:
                raise Refusal(
                    f"In column {column.name!r}, {uncoded.iloc[0]!r} has no single code. "
                    "Compare the labels, in quotes."
                )
            return codes.astype(float)
        return text if levels.str.isascii().all() else text.map(normalised, na_action="ignore")

    def _expression(self, key: str) -> Expression:
        name = self._derived[key]
        return parse_expression(self.mapping.derive[name], f"derive.{name}")

    def _derive(self, name: str) -> pd.Series:
        key = name_key(name)
        if key in self._headers:
            raise Refusal(
                f"{name!r} is both derived and in the file. Derive it under a new name. An equation "
                f"can then take that in its place: {{equation: FILE.sql, columns: {{{name}: NEW}}}}."
            )
        self.sources(name)
        column, kind = self.evaluate(self._expression(key)), self.kinds.get(key)
        if column.dtype == "str":  # Blank text is missing, as it is in a file.
            column = column.mask(column.str.strip() == "")
        if kind == "label" or (column.dtype == "str" and kind is None):
            known = self.known.get(key)
            labels = respelt(column, known.levels) if known else as_labels(column)
            self.reader.formats[key] = known or ColumnFormat("label", list(labels.cat.categories))
            return labels
        return self.reader.read(column, name, kind) if column.dtype == "str" else column

    def _read(self, name: str) -> pd.Series:
        key = name_key(name)
        if key not in self._headers:
            known = [*map(str.strip, self.cells.columns), *self.mapping.derive]
            raise Refusal(f"The file has no column {name!r}. {suggestion(name, known)}")
        if (count := self._headers.count(key)) > 1:
            raise Refusal(f"The file has {count} columns named {name!r}. Rename all but one.")
        cells = self.cells.iloc[:, self._headers.index(key)]
        column = self.reader.read(cells, name, self.kinds.get(key))
        if self.mapping.fill_down and self.kinds.get(key) == "identifier":
            column = column.ffill()
        if key not in self.known:
            self.reader.formats[key].header = str(cells.name).strip()
        settled = key in self.kinds or key in self.known
        if not settled and key in map(name_key, self.mapping.predictors):
            _refuse_if_padded(name, self.reader.formats[key].levels)
        return column


def _refuse_if_padded(name: str, levels: list[str]) -> None:
    """05 and 12 may be months since surgery or kinds of discharge. Longer ones are codes."""
    padded = [level for level in levels if level.startswith("0")]
    if padded and all(re.fullmatch(r"\d{2,3}(?:[.,]\d)?", level) for level in levels):
        raise Refusal(
            f"Column {name!r} holds values such as {padded[-1]!r}, which may be numbers or codes. "
            f"List it under `categorical` for codes or, for numbers, under `ranges`, as in "
            f"{{{name}: [0, null]}}."
        )
