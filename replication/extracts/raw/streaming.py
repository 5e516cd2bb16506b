"""One pass over a file, keeping the few rows that matter. Memory follows them, not the file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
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
    joined = f"concat_ws(' ', {', '.join(source.cells(slots))})"
    condition = f"regexp_matches({joined}, $wanted)"
    return _screen(source, [*names, *slots], condition, codes.pattern_in_text(), watch)


def with_keys(source: Source, names: Sequence[str], column: str, keys: Iterable[str]) -> Screened:
    """The columns `names` of the rows whose `column` holds one of the keys."""
    condition = f"trim({source.cell(column)}) IN (SELECT unnest($wanted::VARCHAR[]))"
    return _screen(source, [*names, column], condition, list(keys), "")


def _screen(
    source: Source, names: Sequence[str], condition: str, wanted: object, watch: str
) -> Screened:
    names = list(dict.fromkeys(names))
    rows, kept, numbers = 0, [], []
    seen: dict[str, int] = {}
    progress = tqdm(desc=source.path.name, unit=" rows", unit_scale=True, delay=1)
    with reading(source.path), progress:
        source.require(names)
        for batch in _batches(source, names, condition, wanted, watch):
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
    cells = pc.split_pattern(pa.chunked_array(kept), _BETWEEN_CELLS)
    frame = pa.table(
        {name: pc.utf8_trim_whitespace(pc.list_element(cells, i)) for i, name in enumerate(names)}
    ).to_pandas()
    watched = pd.Series(list(seen), list(seen.values()), dtype="str").str.strip()
    return Screened(rows, frame.set_axis(np.concatenate(numbers)), watched)


def _batches(
    source: Source, names: list[str], condition: str, wanted: object, watch: str
) -> Iterator[pa.RecordBatch]:
    # Every row comes back, nearly all as NULL, so that one pass also counts and numbers them.
    cells = ", ".join(f"replace(coalesce({source.cell(n)}, ''), chr(31), ' ')" for n in names)
    watched = source.cell(watch) if watch else "NULL"
    select = (
        f"SELECT CASE WHEN {condition} THEN concat_ws(chr(31), {cells}) END AS kept, "
        f"{source.fault()[0]} AS damaged, coalesce({watched}, '') AS watched"
    )
    with duckdb.connect(config=_SETTINGS | {"threads": joblib.cpu_count()}) as connection:
        connection.execute("SET enable_progress_bar = false; SET streaming_buffer_size = '64MB'")
        for table, parameters in source.scans(names, connection):
            # Variables, because a query with parameters is run to its end before any row returns.
            for name, value in (parameters | {"wanted": wanted}).items():
                connection.execute(f"SET VARIABLE {name} = ?", [value])
            query = re.sub(r"\$(\w+)", r"getvariable('\1')", f"{select} FROM {table}")
            yield from connection.sql(query).to_arrow_reader(100_000)
