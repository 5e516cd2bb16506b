"""A file too large for memory, as something that DuckDB can scan.

SQL names a column by its position, and takes the path as a parameter: no text of a file's is SQL.
"""

import csv
import glob
import gzip
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow.parquet

from replication.errors import Refusal, suggestion
from replication.extracts.delimited import (
    OPENING_ROWS,
    find_separator,
    header_position,
    lines_before,
    split_lines,
)
from replication.extracts.raw.layout import Layout, find_layout
from replication.extracts.reading import DAMAGE, STATISTICAL, as_text
from replication.extracts.values import name_key

CHUNK_ROWS = 200_000

# A table expression, and the values of its parameters.
Scan = tuple[str, dict[str, Any]]


@dataclass
class Source(ABC):
    """Formats differ in how SQL names a column, and in how rows arrive."""

    path: Path
    columns: list[str]
    first_row: int = 2

    def slots(self, pattern: str) -> list[str]:
        """Numbered columns such as DX1 to DX25, in the order of their numbers."""
        found = [name for name in self.columns if re.fullmatch(pattern, name)]
        return sorted(found, key=lambda name: (len(name), name))

    def require(self, names: Sequence[str]) -> None:
        if absent := [name for name in names if name not in self.columns]:
            raise Refusal(
                f"There is no column {', '.join(map(repr, absent))}. "
                f"{suggestion(absent[0], self.columns)}"
            )
        if twice := [name for name in names if self.columns.count(name) > 1]:
            raise Refusal(f"Several columns are named {twice[0]!r}. Rename all but one.")

    def cell(self, name: str) -> str:
        return f"c{self.columns.index(name)}"

    def cells(self, names: Sequence[str]) -> list[str]:
        return [self.cell(name) for name in names]

    @property
    def lines(self) -> int | None:
        """How many rows there must be, in a format that can lose some unnoticed."""
        return None

    def fault(self) -> tuple[str, str]:
        """SQL that is true of a damaged row, and what is wrong with it."""
        return "false", ""

    @abstractmethod
    def scans(self, names: Sequence[str], connection: duckdb.DuckDBPyConnection) -> Iterator[Scan]:
        """The file in order, in one part or several, with at least the columns `names`."""

    def _literal_path(self) -> str:
        return glob.escape(str(self.path.absolute()))


@dataclass
class Delimited(Source):
    separator: str = ","
    encoding: str = "utf-8"

    @cached_property
    def lines(self) -> int:
        """Counted apart from DuckDB: two stray quotation marks make one row of all between them."""
        with io.TextIOWrapper(_opened(self.path), self.encoding, errors="replace") as text:
            return sum(line != "\n" for line in islice(text, self.first_row - 1, None))

    def scans(self, names: Sequence[str], connection: duckdb.DuckDBPyConnection) -> Iterator[Scan]:
        yield (
            "read_csv($file, columns=$types, delim=$separator, skip=$above, encoding=$charset, "
            "quote='\"', escape='\"', header=false, auto_detect=false)",
            {
                "file": self._literal_path(),
                "types": {f"c{position}": "VARCHAR" for position in range(len(self.columns))},
                "separator": self.separator,
                "above": self.first_row - 1,
                "charset": self.encoding,
            },
        )


class FixedWidth(Source):
    def __init__(self, path: Path, layout: Layout) -> None:
        super().__init__(path, list(layout.fields), first_row=1)
        self.layout = layout

    def cell(self, name: str) -> str:
        return self.cells([name])[0]

    def cells(self, names: Sequence[str]) -> list[str]:
        # Finding a position walks the text, so the long record is cut once for all the columns.
        fields = [self.layout.fields[name] for name in names]
        first, end = min(start for start, _ in fields), max(map(sum, fields))
        block = f"substr(line, {first}, {end - first})"
        return [f"substr({block}, {start - first + 1}, {width})" for start, width in fields]

    def fault(self) -> tuple[str, str]:
        return (
            f"coalesce(strlen(line), 0) <> {self.layout.width}",
            f"is not {self.layout.width} characters long, as {self.layout.path.name} says it is. "
            "The layout is for another year, or the file was cut short.",
        )

    def scans(self, names: Sequence[str], connection: duckdb.DuckDBPyConnection) -> Iterator[Scan]:
        yield (
            "(FROM read_csv($file, columns={'line': 'VARCHAR'}, delim=chr(31), quote='', "
            "escape='', header=false, auto_detect=false) WHERE strlen(line) > 1)",
            {"file": self._literal_path()},
        )


class Parquet(Source):
    def __init__(self, path: Path) -> None:
        self._schema = pyarrow.parquet.read_schema(path)
        super().__init__(path, [name_key(name) for name in self._schema.names])

    def cell(self, name: str) -> str:
        position = self.columns.index(name)
        text = f"#{position + 1}::VARCHAR"
        # A file converted from SAS holds keys and CPT codes as floats.
        floating = pyarrow.types.is_floating(self._schema.types[position])
        return f"regexp_replace({text}, '[.]0$', '')" if floating else text

    def scans(self, names: Sequence[str], connection: duckdb.DuckDBPyConnection) -> Iterator[Scan]:
        yield "read_parquet($file)", {"file": self._literal_path()}


class Statistical(Source):
    """SAS, Stata and SPSS. Values stay as codes, whatever labels the file gives them."""

    def __init__(self, path: Path) -> None:
        self._read = STATISTICAL[path.suffix.lower()]
        self._spellings = self._read(path, metadataonly=True)[1].column_names
        super().__init__(path, [name_key(name) for name in self._spellings])

    def scans(self, names: Sequence[str], connection: duckdb.DuckDBPyConnection) -> Iterator[Scan]:
        used = {self._spellings[self.columns.index(name)]: self.cell(name) for name in names}
        offset, rows = 0, CHUNK_ROWS
        while rows == CHUNK_ROWS:
            frame, _ = self._read(
                self.path, usecols=list(used), row_offset=offset, row_limit=CHUNK_ROWS
            )
            offset, rows = offset + len(frame), len(frame)
            if rows:
                whole = pd.DataFrame({used[name]: _whole(column) for name, column in frame.items()})
                connection.register("chunk", as_text(whole))
                yield "chunk", {}


def _whole(column: pd.Series) -> pd.Series:
    """These formats hold a 14-digit key as a float, and SAS transport holds 0 as 5.4e-79."""
    if column.dtype == float and ((column - column.round()).abs().fillna(0) < 1e-70).all():
        return column.round().astype("Int64")
    return column


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong with a file becomes a refusal that names it."""
    try:
        yield
    except Refusal as refusal:
        raise refusal.within(path.name) from None
    except (OSError, UnicodeError, duckdb.Error, *DAMAGE) as error:
        # After its first line, DuckDB's message quotes patients' rows.
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0]
        if line := re.search(r"CSV Error on Line: (\d+)", cause):
            cause = (
                f"line {line[1]} does not fit the others. Look for a stray separator or quotation "
                "mark, a character that is not UTF-8, or a file cut short"
            )
        elif "state machine" in cause:
            cause = "it has a stray quotation mark, or lines that end in different ways"
        raise Refusal(f"Cannot read {path}: {cause.rstrip('. ')}.") from None


def open_source(path: Path, layouts: Sequence[Path] = ()) -> Source:
    suffix = path.suffix.lower()
    with reading(path):
        path.stat()
        if suffix in STATISTICAL:
            return Statistical(path)
        if suffix == ".parquet":
            return Parquet(path)
        if path.name.lower().removesuffix(".gz").endswith(".asc"):
            return FixedWidth(path, find_layout(path, list(layouts)))
        return _delimited(path)


def _opened(path: Path) -> Any:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _delimited(path: Path) -> Source:
    with _opened(path) as stream:
        opening = stream.read(1 << 20)
    wide = opening.startswith(b"\xff\xfe")
    text = opening.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    if "\0" in text:
        raise Refusal("This is not text. Unpack it if it is an archive, or save it as CSV.")
    lines = io.StringIO(text, newline="").readlines()[:OPENING_ROWS]
    try:
        separator = find_separator(lines)
    except csv.Error:
        raise Refusal("The file has a quotation mark that is never closed.") from None
    rows = split_lines(lines, separator)
    position = header_position(rows)
    return Delimited(
        path,
        [name_key(name) for name in rows[position]],
        lines_before(lines, separator, position) + 2,
        separator,
        "utf-16" if wide else "utf-8",
    )
