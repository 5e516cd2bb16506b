"""`replication audit`: what a paper's figures say of each other, for a terminal."""

from pathlib import Path
from typing import Any

from replication.auditing.checks import audit
from replication.auditing.risks import BRIER
from replication.report.ledger import as_ledger, ours_beside
from replication.runner.files import write_new


def audit_file(figures: Path, out: Path | None) -> str:
    rows = audit(figures)
    if out is not None:
        write_new({out: as_ledger(rows)}, "%.10g")
    differing = rows[rows["verdict"] == "differs"]
    problems = differing["problem"].nunique()
    found = {0: "no problem", 1: "1 problem"}.get(problems, f"{problems} problems")
    lines = [f"{len(rows)} check{'s find' if len(rows) > 1 else ' finds'} {found}."]
    for place, (problem, own) in enumerate(differing.groupby("problem", sort=False), start=1):
        lines += ["", f"{place}. {problem}", *map(_line, own.itertuples())]
    others = rows.drop(differing.index)
    noted = others["note"] != ""
    for heading, own in {"Worth asking about": others[noted], "In order": others[~noted]}.items():
        if len(own):
            lines += ["", heading, *map(_line, own.itertuples())]
    if problems:
        lines += ["", "The slip may be in any figure of a check. First check what was typed."]
    return "\n".join(lines)


def _line(row: Any) -> str:
    ours = "worked out " + ours_beside(row.published, row).replace("\u00a0", " ")
    if row.claim.endswith(BRIER):
        ours = f"where the event rate alone scores {row.value:.3f} and the least is {row.low:.3f}"
    return f"   {row.claim}: printed {row.published}, {ours}. {row.note}".rstrip()
