"""A descriptive table's counts, against its total, its percentages and its mean."""

import re
from collections.abc import Iterator

import numpy as np

from replication.auditing.figures import Row, Table
from replication.auditing.printed import Figure
from replication.auditing.rows import Check, compared, counted
from replication.evaluation.intervals import Estimate

_UNKNOWN = re.compile(
    "missing|unknown|unspecified|declined|no data|^n/?a$"
    "|not (known|recorded|reported|stated|available|specified)",
    re.IGNORECASE,
)
_LEAST_KNOWN = 1 / 3


def check_table(source: str, table: Table, patients: int) -> Iterator[Check]:
    for name, row in table.rows.items():
        totals = [patients, patients - row.missing]
        for check in _check_row(name.replace("_", " "), source, row, totals):
            if check.verdict == "differs" and _may_be_of_fewer(row, patients):
                note = "It fits if some values are missing, or if it is of only some patients."
                yield check._replace(verdict="cannot tell", note=note, problem="")
            else:
                yield check
    for name, levels in table.groups.items():
        name = name.replace("_", " ")
        counts = {level: row.count or 0 for level, row in levels.items()}
        total = sum(counts.values())
        known = sum(count for level, count in counts.items() if not _UNKNOWN.search(level))
        claim, problem = f"Patients, from the levels of {name}", f"{source}: {name}"
        lists_unknown = any(map(_UNKNOWN.search, levels))
        yield counted(claim, source, patients, total, problem, 0 if lists_unknown else patients)
        shares = [row.percent for row in levels.values() if row.percent]
        is_hundred = abs(sum(share.number for share in shares) - 1) < 1e-9
        # Whatever it is called, a level that is left out of the percentages has none of its own.
        shared_out = sum(row.count or 0 for row in levels.values() if row.percent)
        totals = [patients, total, known, *[shared_out] * (len(shares) > 1)]
        for level, row in levels.items():
            for check in _check_row(f"{name}, {level}", source, row, totals):
                if check.verdict == "agrees":
                    yield check
                elif is_hundred and row.percent and _is_next(row.percent, check.ours.value):
                    note = "It fits only if it was rounded to make the levels add up to 100."
                    yield check._replace(verdict="agrees", note=note, problem="")
                else:
                    yield check._replace(problem=problem)
        means = [(row.count, row.mean) for row in levels.values() if row.count]
        if table.mean and means and total == patients and all(mean for _, mean in means):
            values = [(mean.number, *mean.range(cut=True)) for _, mean in means if mean]
            ours = Estimate(*np.average(values, axis=0, weights=[count for count, _ in means]))
            yield compared(
                f"Overall mean, from the levels of {name}", source, table.mean, ours, problem
            )


def _may_be_of_fewer(row: Row, patients: int) -> bool:
    """Many tables give percentages of the known values, and do not say how many those are."""
    if "missing" in row.model_fields_set or not row.percent or not row.count:
        return False
    share = row.count / patients
    return share < row.percent.number <= min(share / _LEAST_KNOWN, 1)


def _is_next(printed: Figure, share: float) -> bool:
    return abs(printed.number - share) < 10**-printed.number.digits


def _check_row(name: str, source: str, row: Row, totals: list[int]) -> Iterator[Check]:
    """A percentage may be of everyone, or of those whose value is known."""
    problem = f"{source}: {name}"
    if row.count is None:
        return
    if row.count + row.missing > totals[0]:
        claim, least = f"Patients, at least those counted under {name}", row.count + row.missing
        yield counted(claim, source, totals[0], least, problem)
    elif row.percent:
        checks = [
            compared(
                f"Percentage of {total:,}: {name}",
                source,
                row.percent,
                Estimate(row.count / total),
                problem,
            )
            for total in totals
            if total > 0
        ]
        yield min(checks, key=lambda check: (check.verdict, check.note))
