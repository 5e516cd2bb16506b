"""Commands that write one file."""

from pathlib import Path

from replication.errors import Refusal
from replication.report.privacy import write_csv
from replication.studies.study import find_study


def write_sample(study: str, out: Path) -> int:
    simulate = find_study(study).simulate
    refuse_to_overwrite(out)
    extract, _ = simulate(0)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(extract, out, float_format=None)
    return len(extract)


def refuse_to_overwrite(out: Path) -> None:
    if not out.name.lower().removesuffix(".gz").endswith(".csv"):
        raise Refusal(f"The output is CSV, so give {out} a name that ends in .csv or .csv.gz.")
    if out.exists() and out.stat().st_size:
        raise Refusal(f"{out} exists already. Remove it, or choose another name.")
