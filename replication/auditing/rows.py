"""What one check finds."""

from typing import NamedTuple

from replication.auditing.printed import Figure, overlap
from replication.evaluation.intervals import Estimate

CUT = "It fits only if figures were cut off, or rounded twice."


class Check(NamedTuple):
    """`problem` names what differs. Checks that differ for one cause share it."""

    claim: str
    source: str
    published: str
    ours: Estimate
    verdict: str
    note: str = ""
    problem: str = ""


def compared(claim: str, source: str, printed: Figure, ours: Estimate, problem: str) -> Check:
    """A figure against the range that other figures leave open."""
    open_range = (ours.low, ours.high) if ours.low <= ours.high else (ours.value, ours.value)
    for cut in (False, True):
        if overlap(printed.range(cut), open_range):
            return Check(claim, source, printed.text, ours, "agrees", CUT if cut else "")
    return Check(claim, source, printed.text, ours, "differs", problem=problem)


def counted(
    claim: str, source: str, printed: int, ours: int, problem: str, may_lack: int = 0
) -> Check:
    """A total against a sum, from which a paper may have silently dropped `may_lack` patients."""
    row = Check(claim, source, str(printed), Estimate(ours), "agrees")
    if printed == ours:
        return row
    if 0 < printed - ours <= may_lack:
        note = f"It fits if {printed - ours:,} were left out, as for missing values."
        return row._replace(verdict="cannot tell", note=note)
    return row._replace(verdict="differs", problem=problem)
