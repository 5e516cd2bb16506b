"""Where HCUP's fixed-width files keep each column."""

import re
from dataclasses import dataclass
from pathlib import Path

from replication.errors import Refusal
from replication.extracts.delimited import decode
from replication.extracts.values import name_key

_SPECIFICATION = r"(?im)\b([a-z]\w*)[ \t]+(\d+)[ \t]+(\d+)[ \t]+(?:\d+[ \t]+)?(?:num|char)\b"
_SAS_INPUT = r"(?im)^\s*@(\d+)\s+(\w+)\s+\$?[a-z]*(\d+)"


@dataclass(frozen=True)
class Layout:
    """Each field is its first position, counted from 1, and its width."""

    path: Path
    fields: dict[str, tuple[int, int]]
    width: int


def is_layout(path: Path) -> bool:
    return path.suffix.lower() == ".sas" or "filespecifications" in path.name.lower()


def find_layout(data: Path, given: list[Path]) -> Layout:
    """The layout whose name ends in the data file's: among those given, or else beside it."""
    stem = data.name.lower().partition(".asc")[0]
    for path in [*given, *sorted(filter(is_layout, data.parent.iterdir()))]:
        if path.stem.lower().endswith(stem):
            return read_layout(path)
    raise Refusal(
        "Fixed-width text needs HCUP's layout for its year. Put "
        f"FileSpecifications_{data.name[: len(stem)]}.TXT beside it, or list that among the files."
    )


def read_layout(path: Path) -> Layout:
    """From HCUP's file specifications, or from its SAS load program."""
    if not path.is_file():
        raise Refusal(f"Its layout, {path}, is not there.")
    text = decode(path.read_bytes())
    fields = {
        name_key(name): (int(start), int(end) - int(start) + 1)
        for name, start, end in re.findall(_SPECIFICATION, text)
    } or {
        name_key(name): (int(start), int(width))
        for start, name, width in re.findall(_SAS_INPUT, text)
    }
    if not fields or min(map(min, fields.values())) < 1:
        raise Refusal(
            f"{path.name} is not a layout: each line needs a column's name, its first and last "
            "position, and Num or Char. Use HCUP's file unchanged."
        )
    stated = re.search(r"(?i)(?:record length:|lrecl\s*=)\s*(\d+)", text)
    last = max(start + width - 1 for start, width in fields.values())
    return Layout(path, fields, max(last, int(stated[1]) if stated else 0))
