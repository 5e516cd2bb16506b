"""Writing a command's CSV files: whole or not at all, owner-only, and never over another file."""

import gzip
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from replication.errors import Refusal
from replication.report.csv_files import write_csv
from replication.runner.output import refuse_inside_report


def write_new(tables: dict[Path, pd.DataFrame], float_format: str | None = None) -> None:
    """A file that already holds the same table is left alone, so that a rerun is harmless."""
    with ExitStack() as cleanup:
        drafts = {}
        for out, table in tables.items():
            _refuse_bad_path(out)
            out.parent.mkdir(parents=True, exist_ok=True)
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir=out.parent))
            draft = Path(folder, out.name)
            write_csv(table, draft, float_format=float_format)
            draft.chmod(0o600)
            if not _holds_something(out):
                drafts[out] = draft
            elif _content(out) != _content(draft):
                raise _exists(out)
        for out, draft in drafts.items():
            draft.replace(out)


def refuse_unless_writable(out: Path) -> None:
    """For a command that should refuse before its long work."""
    _refuse_bad_path(out)
    if _holds_something(out):
        raise _exists(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out.parent).close()


def _refuse_bad_path(out: Path) -> None:
    if not out.name.lower().removesuffix(".gz").endswith(".csv"):
        raise Refusal(f"The output is CSV, so give {out} a name that ends in .csv or .csv.gz.")
    refuse_inside_report(out.parent)


def _holds_something(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _exists(out: Path) -> Refusal:
    return Refusal(f"{out} exists already. Remove it, or choose another name.")


def _content(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
