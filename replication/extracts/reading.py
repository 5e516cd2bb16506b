"""The one reader: a file of any supported format becomes a table of text."""

import bz2
import csv
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import python_calamine

from replication.errors import Refusal
from replication.extracts.delimited import OPENING_ROWS, header_position, read_delimited
from replication.extracts.limits import MAX_BYTES, check_shape, check_size

STATISTICAL: dict[str, Callable[..., Any]] = {
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
    ".dta": pyreadstat.read_dta,
    ".sav": pyreadstat.read_sav,
}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
DAMAGE = (
    EOFError, csv.Error, lzma.LZMAError, zlib.error, zipfile.BadZipFile, pa.ArrowException,
    pyreadstat.ReadstatError, pyreadstat.PyreadstatError, python_calamine.CalamineError,
)  # fmt: skip


def read_table(path: Path | str, may_be_empty: bool = False) -> pd.DataFrame:
    """Cells as text, so that one set of rules types every format. The index holds row numbers."""
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        check_size(path.stat().st_size)
        if suffix in _WORKBOOKS:
            cells = _read_workbook(path)
        elif suffix in STATISTICAL:
            cells = _read_statistical(path, STATISTICAL[suffix])
        elif suffix == ".parquet":
            cells = _read_parquet(path)
        else:
            cells = read_delimited(_unpacked(path))
    except (OSError, *DAMAGE) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal(f"Cannot read {path}: {cause}.") from None
    cells = _without_blank_rows(cells)
    if cells.empty and not may_be_empty:
        raise Refusal(f"{path.name} has a header but no rows.")
    suspects = cells[cells.iloc[:, -1] == cells.columns[-1]]
    if (repeats := suspects.index[(suspects == cells.columns).all(axis="columns")]).size:
        raise Refusal(
            f"Row {repeats[0]} repeats the header, as where files were joined. Remove it."
        )
    return cells


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A typed table as `read_table` would give it back from a file."""

    def text(column: pd.Series) -> pd.Series:
        if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
            return column.astype("str").fillna("")
        if pd.api.types.is_timedelta64_dtype(column):
            column = column / pd.Timedelta(days=1)
        if (
            column.dtype == float
            and ((column % 1 == 0) & (column.abs() < 2**53) | column.isna()).all()
        ):
            # Or a long record number would be written with an exponent.
            column = column.astype("Int64")
        return pa.array(column).cast(pa.string()).fill_null("").to_pandas().set_axis(column.index)

    cells = pd.concat([text(column) for _, column in frame.items()], axis="columns")
    cells.index = pd.RangeIndex(2, len(cells) + 2)
    return cells.set_axis([str(name) for name in frame.columns], axis="columns")


def _unpacked(path: Path) -> bytes:
    openers: dict[str, Callable[[Path], Any]] = {
        ".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member,
    }  # fmt: skip
    if path.suffix.lower() not in openers:
        return path.read_bytes()
    content = bytearray()
    with openers[path.suffix.lower()](path) as stream:
        while len(content) <= MAX_BYTES and (block := stream.read(1 << 24)):
            content += block
    check_size(len(content))
    return bytes(content)


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    members = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
    if len(members) != 1:
        raise Refusal(f"The archive holds {len(members)} files. Unpack the one with the patients.")
    return archive.open(members[0])


def _read_workbook(path: Path) -> pd.DataFrame:
    workbook = python_calamine.CalamineWorkbook.from_path(path)
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names
    ]
    sheet = max(sheets, key=lambda sheet: sheet.height * (sheet.width > 1))
    # A short sheet as wide as the largest is no page of notes, but another table.
    tables = [
        s for s in sheets if s.width > 1 and (s.height > OPENING_ROWS or s.width == sheet.width)
    ]
    if len(tables) > 1:
        names = " and ".join(repr(sheet.name) for sheet in tables)
        raise Refusal(f"The sheets {names} each hold a table. Save the one to use on its own.")
    check_shape(sheet.height - 1, sheet.width)
    rows = [[_cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    position = header_position(rows[:OPENING_ROWS])
    cells = pd.DataFrame(rows[position + 1 :], columns=rows[position], dtype="str")
    cells.index += position + 2
    return cells


def _cell_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _read_parquet(path: Path) -> pd.DataFrame:
    file = pa.parquet.ParquetFile(path)
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    return as_text(file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True))


def _read_statistical(path: Path, read: Callable[..., Any]) -> pd.DataFrame:
    _, about = read(path, metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(path)
    numbers = frame.select_dtypes("float")
    # SAS transport files store zero as 5.4e-79.
    frame[numbers.columns] = numbers.mask(numbers.abs() < 1e-70, 0.0)
    cells = as_text(pyreadstat.set_value_labels(frame, about, formats_as_category=False))
    if path.suffix.lower() in (".sas7bdat", ".xpt"):
        cells.attrs["date_format"] = "sas"
    return cells


def _without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    blank = cells.index
    for _, column in cells.items():
        blank = blank[column.loc[blank].str.strip() == ""]
    return cells.drop(index=blank) if len(blank) else cells
