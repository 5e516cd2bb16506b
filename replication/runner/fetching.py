"""`fetch`: the one command that uses the network. It turns each open cohort into a plain table."""

import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import pandas as pd
import pooch
import requests

from replication.errors import Refusal
from replication.extracts import open_tables
from replication.runner.output import refuse_inside_report
from replication.studies.open_data import OpenData, OpenTable, Source

# Under the folder, the files as they were published.
DOWNLOADS = "downloads"
PATIENCE_SECONDS = 30


def fetch(
    cohorts: list[OpenData], out: Path, mirror: str | None, say: Callable[[str], None]
) -> dict[str, str]:
    """Gets each table that `out` lacks, and returns what went wrong, by cohort."""
    if mirror and urlsplit(mirror).scheme not in ("http", "https"):
        raise Refusal(
            f"A mirror is a web address, and {mirror} is none. Copy files that you have "
            f"already into {out / DOWNLOADS}."
        )
    refuse_inside_report(out)
    (out / DOWNLOADS).mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("ERROR")

    # Cohorts of one source are neighbours, and a large R file takes a minute to read.
    @lru_cache(maxsize=1)
    def published(source: Source, item: str) -> pd.DataFrame | Refusal:
        try:
            return _published(source, item, out / DOWNLOADS, mirror)
        except Refusal as refusal:
            return refusal

    problems = {}
    for place, data in enumerate(cohorts, start=1):
        try:
            for file, table in data.tables.items():
                path = out / data.name / file
                if path.exists():
                    _check(path, table)
                elif table.source.by_hand:
                    raise Refusal(f"{table.source.by_hand} Save the table as {path}.")
                elif isinstance(frame := published(table.source, table.item), Refusal):
                    raise frame
                else:
                    _write(open_tables.RESHAPED.get(data.name, lambda f: f)(frame), path, table)
        except Refusal as refusal:
            problems[data.name] = str(refusal)
        say(f"{place}/{len(cohorts)} {data.name}: {'failed' if data.name in problems else 'ready'}")
    return problems


def _published(source: Source, item: str, downloads: Path, mirror: str | None) -> pd.DataFrame:
    try:
        if source.package:
            return open_tables.from_package(source.package.partition("==")[0], item)
        path = _downloaded(source, downloads, mirror)
        try:
            return open_tables.from_file(path, item, source.separator)
        except ImportError:
            raise
        except Exception as error:  # Each format's reader has its own for a damaged file.
            raise Refusal(
                f"Cannot read {path} ({type(error).__name__}). Remove it, and fetch again."
            ) from None
    except ImportError:
        raise Refusal(
            f"It needs {source.package or 'rdata'}: in a clone, run pip install '.[open-data]'."
        ) from None


def _downloaded(source: Source, downloads: Path, mirror: str | None) -> Path:
    """A file that is there already is only checked."""
    path = downloads / source.file
    if path.exists():
        if source.sha256 and pooch.file_hash(path) != source.sha256:
            raise Refusal(f"{path} does not have the pinned checksum. Remove it, and fetch again.")
        return path
    address = f"{mirror.rstrip('/')}/{quote(source.file)}" if mirror else source.address
    download = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=PATIENCE_SECONDS)
    try:
        pooch.retrieve(address, source.sha256, source.file, downloads, downloader=download)
    except requests.HTTPError as error:
        cause = f"answers “{str(error).partition(' for url')[0]}”"
    except requests.RequestException:
        cause = "cannot be reached, or broke off"
    except ValueError:
        cause = "sent a file that does not have the pinned checksum"
    else:
        return path
    raise Refusal(f"{address} {cause}. By hand: save {source.address} as {path}, and fetch again.")


def _write(frame: pd.DataFrame, path: Path, table: OpenTable) -> None:
    """Under another name until it is whole and checked, so that no analysis takes it before."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f"unchecked-{path.name}")
    # With this line ending, a cell that holds a bare carriage return is quoted.
    packing: Any = {"method": "gzip", "compresslevel": 1}
    frame.to_csv(draft, index=False, lineterminator="\r\n", compression=packing)
    _check(draft, table, f" To use it anyway, rename it to {path.name}.")
    draft.replace(path)


def _check(path: Path, table: OpenTable, advice: str = " Remove it to fetch it afresh.") -> None:
    if open_tables.fingerprint(path) != table.content:
        raise Refusal(f"{path} differs from the table behind the book's results.{advice}")
