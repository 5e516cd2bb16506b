"""One pass over a file, keeping the few rows that matter. Memory follows them, not the file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb.func import PythonUDFType
from duckdb.sqltypes import BOOLEAN, VARCHAR
from tqdm import tqdm

from replication.errors import Refusal
from replication.extracts.raw.codes import Codes
from replication.extracts.raw.sources import Source, reading

_SETTINGS: dict[str, Any] = {
    "memory_limit": "1GB",
    "temp_directory": "",  # Patients' rows are never spilled to disk.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_BETWEEN_CELLS = "\x1f"

# Prepares a connection, and gives the SQL that is true of a row to keep.
Condition = Callable[[duckdb.DuckDBPyConnection], str]


@dataclass(frozen=True)
class Screened:
    """`kept` holds text, indexed by row number. `seen` has each value of the watched column once."""

    rows: int
    kept: pd.DataFrame
    seen: pd.Series


def with_codes(
    source: Source, names: Sequence[str], slots: Sequence[str], codes: Codes, watch: str = ""
) -> Screened:
    """The columns `names` of the rows that have one of the codes in one of the `slots`."""

    def condition(connection: duckdb.DuckDBPyConnection) -> str:
        connection.execute("SET VARIABLE codes = ?", [codes.pattern_in_text()])
        return f"regexp_matches(concat_ws(' ', {', '.join(source.cells(slots))}), $codes)"

    return _screen(source, [*names, *slots], condition, watch)


def with_keys(source: Source, names: Sequence[str], column: str, keys: Iterable[str]) -> Screened:
    """The columns `names` of the rows whose `column` holds one of the keys."""
    wanted = set(keys)

    def is_wanted(cells: pa.ChunkedArray) -> pa.Array:
        return pa.array([cell in wanted for cell in cells.to_numpy()], pa.bool_())

    def condition(connection: duckdb.DuckDBPyConnection) -> str:
        # SQL's IN would become a join, which returns rows in any order and so misnumbers them.
        connection.create_function(
            "is_wanted", is_wanted, [VARCHAR], BOOLEAN, type=PythonUDFType.ARROW
        )
        return f"is_wanted(trim({source.cell(column)}))"

    return _screen(source, [*names, column], condition, "")


def _screen(source: Source, names: Sequence[str], condition: Condition, watch: str) -> Screened:
    names = list(dict.fromkeys(names))
    rows, kept, numbers = 0, [], []
    seen: dict[str, int] = {}
    with reading(source.path):
        source.require(names)
        lines = source.lines
    progress = tqdm(desc=source.path.name, total=lines, unit=" rows", unit_scale=True, delay=1)
    with reading(source.path), progress:
        for batch in _batches(source, names, condition, watch):
            first = source.first_row + rows
            if (damaged := pc.index(batch["damaged"], True).as_py()) >= 0:
                raise Refusal(f"Row {first + damaged:,} {source.fault()[1]}")
            numbers.append(first + np.flatnonzero(batch["kept"].is_valid()))
            kept.append(batch["kept"].drop_null())
            if watch:
                for row, value in batch["watched"].to_pandas().drop_duplicates().items():
                    seen.setdefault(value, first + row)
            rows += len(batch)
            progress.update(len(batch))
        if not rows:
            raise Refusal("The file has no rows.")
        if lines not in (None, rows):
            raise Refusal(
                f"{lines:,} lines of data make {rows:,} rows. Look for a stray quotation mark, "
                "or a line break in a cell."
            )
    cells = pc.split_pattern(pa.chunked_array(kept), _BETWEEN_CELLS)
    frame = pa.table(
        {name: pc.utf8_trim_whitespace(pc.list_element(cells, i)) for i, name in enumerate(names)}
    ).to_pandas()
    watched = pd.Series(list(seen), list(seen.values()), dtype="str").str.strip()
    return Screened(rows, frame.set_axis(np.concatenate(numbers)), watched)


def _batches(
    source: Source, names: list[str], condition: Condition, watch: str
) -> Iterator[pa.RecordBatch]:
    cells = ", ".join(f"replace(coalesce({source.cell(n)}, ''), chr(31), ' ')" for n in names)
    watched = source.cell(watch) if watch else "NULL"
    with duckdb.connect(config=_SETTINGS | {"threads": joblib.cpu_count()}) as connection:
        connection.execute("SET enable_progress_bar = false; SET streaming_buffer_size = '64MB'")
        # Every row comes back, nearly all as NULL, so that the same pass counts and numbers them.
        select = (
            f"SELECT CASE WHEN {condition(connection)} THEN concat_ws(chr(31), {cells}) END AS kept, "
            f"{source.fault()[0]} AS damaged, coalesce({watched}, '') AS watched"
        )
        for table, parameters in source.scans(names, connection):
            # Variables, because a query with parameters is run to its end before any row returns.
            for name, value in parameters.items():
                connection.execute(f"SET VARIABLE {name} = ?", [value])
            query = re.sub(r"\$(\w+)", r"getvariable('\1')", f"{select} FROM {table}")
            yield from connection.sql(query).to_arrow_reader(100_000)
