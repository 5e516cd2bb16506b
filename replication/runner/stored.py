"""What the repository keeps from a `paper` build, and whether a later build still bears it out."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from replication.errors import Refusal
from replication.evaluation.intervals import Estimate
from replication.paths import STORED
from replication.runner.aggregates import FILES, Aggregates
from replication.runner.claim_pages import claims_markdown
from replication.runner.rendering import listed_studies
from replication.studies.evidence import Evidence

_HEADLINE = re.compile(r"(?<=<!-- headline -->\n).*?(?=<!-- /headline -->)", re.DOTALL)
_MEASURED = [*Estimate._fields, "verdict"]


def store(built: Path) -> None:
    for folder in _paper_runs(built):
        for name in FILES:
            if (folder / name).exists():
                (STORED / folder.name).mkdir(exist_ok=True)
                shutil.copyfile(folder / name, STORED / folder.name / name)


def with_headline(readme: str) -> str:
    """The README, with its table made from what is stored."""
    table = claims_markdown(Evidence(), listed_studies())
    return _HEADLINE.sub(lambda _: table, readme)


def departures(built: Path) -> Iterator[str]:
    """Each stored row that the build does not bear out."""
    for folder in _paper_runs(built):
        if not (STORED / folder.name).is_dir():
            yield f"{folder.name}: nothing is stored"
        for path in sorted((STORED / folder.name).glob("*.csv")):
            stored, fresh = (pd.read_csv(p, dtype=str) for p in (path, folder / path.name))
            yield from (f"{folder.name}/{path.name}: {line}" for line in changes(stored, fresh))


def not_rerun(built: Path) -> list[str]:
    return sorted({f.name for f in STORED.iterdir()} - {f.name for f in _paper_runs(built)})


def changes(stored: pd.DataFrame, fresh: pd.DataFrame) -> Iterator[str]:
    """Other processors round otherwise, so a value or a limit may move by a fifth of its interval's width.

    That is under one standard error. Without an interval it may move by 2%, or by 0.005.
    """
    keys = [name for name in stored if name not in _MEASURED]
    both = stored.merge(fresh, "outer", keys, suffixes=("", "_now"), indicator="found")
    value, low, high = (both[name].astype(float) for name in Estimate._fields)
    allowed = ((high - low) / 5).fillna((0.02 * value.abs()).clip(lower=0.005))
    for name in Estimate._fields:
        was, now = both[name].astype(float), both[f"{name}_now"].astype(float)
        both[f"{name}_moved"] = ((now - was).abs() > allowed) | (now.isna() != was.isna())
    for row in both.fillna(dict.fromkeys(both.select_dtypes("str"), "")).to_dict("records"):
        name = ", ".join(filter(None, (row[key] for key in keys)))
        if row["found"] != "both":
            yield f"{name} is {'gone' if row['found'] == 'left_only' else 'new'}"
        elif row.get("verdict") != row.get("verdict_now"):
            yield f"{name} was “{row['verdict']}”, and is now “{row['verdict_now']}”"
        elif row["value_moved"]:
            yield f"{name} was {row['value']}, and is now {row['value_now']}"
        elif row["low_moved"] or row["high_moved"]:
            yield "{} had the interval {low} to {high}, and now has {low_now} to {high_now}".format(
                name, **row
            )


def _paper_runs(built: Path) -> list[Path]:
    folders = sorted(path.parent for path in (built / "private").glob("*/results.csv"))
    runs = [Aggregates.read(f) for f in folders if (f / "summary.json").exists()]
    if {run.summary["parameters"]["profile"] for run in runs} != {"paper"}:
        raise Refusal(f"{built} is not a build with --profile paper.")
    if any(run.summary["cohort"] == "your data" for run in runs):
        raise Refusal(f"{built} is a report on your own data, which the repository must not keep.")
    return folders
