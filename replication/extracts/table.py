"""Applies a mapping to a table of text: missing values, types, then `derive`."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from replication.errors import Problems, Refusal, suggestion
from replication.extracts.expressions import Expression, parse_expression
from replication.extracts.mapping import Mapping
from replication.extracts.numbers import decimal_marks
from replication.extracts.values import ColumnReader, Habit, Kind, as_labels, name_key


@dataclass
class Table:
    """The columns of one file, each typed or derived when it is first asked for.

    `kinds` overrules what a column looks like. `known` holds the habits of the training file, and
    `typed` columns that need no reading.
    """

    cells: pd.DataFrame
    mapping: Mapping
    kinds: dict[str, Kind] = field(default_factory=dict)
    known: dict[str, Habit] = field(default_factory=dict)
    typed: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        mapping = self.mapping
        forced: list[tuple[Iterable[str | None], Kind]] = [
            (mapping.ranges, "number"),
            ([*mapping.categorical, mapping.site], "label"),
            ([mapping.patient], "identifier"),
            ([mapping.date], "date"),
            ([o.column for o in mapping.outcome if o.above is not None], "number"),
        ]
        given = {name: kind for names, kind in forced for name in names if name} | self.kinds
        self.kinds = {name_key(name): kind for name, kind in given.items()}
        self._derived = {name_key(name): name for name in mapping.derive}
        self._columns = {name_key(name): column for name, column in self.typed.items()}
        self.reader = ColumnReader(
            mapping.missing,
            mapping.date_format or self.cells.attrs.get("date_format"),
            {mapping.decimal} if mapping.decimal else self._decimal_marks(),
            {name_key(o.column): o.above for o in mapping.outcome if o.above is not None},
            self.known,
        )

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._derived or bool(self._positions(name))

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
        self._columns[name_key(name)] = self[name].mask(rows)

    def passes_where(self) -> pd.Series:
        """False also where the filter is NULL."""
        if self.mapping.where is None:
            return pd.Series(True, self.cells.index)
        passes = self.evaluate(parse_expression(self.mapping.where, "where"))
        if passes.dtype != "boolean":
            raise Refusal("In the mapping, at `where`: the expression must be true or false.")
        return passes.fillna(False).astype(bool)

    def evaluate(self, expression: Expression) -> pd.Series:
        inputs = self.frame(expression.columns)
        return expression.evaluate(inputs.apply(_comparable))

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

    def _expression(self, key: str) -> Expression:
        name = self._derived[key]
        return parse_expression(self.mapping.derive[name], f"derive.{name}")

    def _derive(self, name: str) -> pd.Series:
        if self._positions(name):
            raise Refusal(f"{name!r} is both derived and in the file. Derive it under a new name.")
        self.sources(name)
        column = self.evaluate(self._expression(name_key(name)))
        kind = self.kinds.get(name_key(name))
        if kind == "label" or (column.dtype == "str" and kind is None):
            return as_labels(column)
        if column.dtype == "str":
            return self.reader.read(column.fillna(""), name, kind)
        return column

    def _read(self, name: str) -> pd.Series:
        positions = self._positions(name)
        if not positions:
            known = [*map(str.strip, self.cells.columns), *self.mapping.derive]
            raise Refusal(f"The file has no column {name!r}. {suggestion(name, known)}")
        if len(positions) > 1:
            raise Refusal(
                f"The file has {len(positions)} columns named {name!r}. Rename all but one."
            )
        cells = self.cells.iloc[:, positions[0]]
        return self.reader.read(cells, name, self.kinds.get(name_key(name)))

    def _positions(self, name: str) -> list[int]:
        key = name_key(name)
        return [i for i, header in enumerate(self.cells.columns) if name_key(header) == key]

    def _decimal_marks(self) -> set[str]:
        opening = self.cells.head(200).to_numpy().ravel()
        proven = decimal_marks(pd.Series(pd.unique(opening), dtype="str").str.strip())
        # Where semicolons separate, 3.250 may well be thousands.
        return proven or ({".", ","} if self.cells.attrs.get("separator") == ";" else set())


def _comparable(column: pd.Series) -> pd.Series:
    """Labels that are plain whole numbers compare as numbers, as in `type_id IN (11, 13)`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = column.cat.categories.astype("str")
        if levels.str.fullmatch(r"-?(?:0|[1-9]\d{0,14})").all():
            return column.astype("str").astype("Int64")
    return column
