"""Every check of a paper against itself."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from replication.auditing.calls import check_calls, measure_name
from replication.auditing.figures import Paper, read_paper
from replication.auditing.formulas import check_formula
from replication.auditing.risks import check_risks
from replication.auditing.rows import Check, compared
from replication.auditing.totals import check_table
from replication.errors import Refusal
from replication.evaluation.intervals import Estimate


def audit(figures: dict[str, Any] | Path | str) -> pd.DataFrame:
    """Whether a paper's printed figures can all be true, given rounding and means over folds.

    Args:
        figures: A YAML file, as the manual's page on auditing describes it, or the same keys in a
            dict. There, give figures as text: 0.70 becomes 0.7, which stands for 0.65 to 0.75.

    Returns:
        A row for each check, with the ledger's columns. `low` and `high` are the least and most
        that the other figures allow. `note` has a reading that would fit, or a caution. Rows that
        differ for one cause have the same `problem`.

    Example:
        >>> import replication as rp
        >>> forest = {"accuracy": "0.75", "sensitivity": "0.44", "specificity": "0.82", "f1": "0.61"}
        >>> rows = rp.audit({"patients": 9512, "events": 1675, "models": {"forest": forest}})
        >>> rows[["published", "verdict", "note"]]
          published  verdict                       note
        0      0.75   agrees
        1      0.61  differs  It would fit as macro F1.
    """
    paper = read_paper(figures)
    rows = [
        {"study": paper.study, "claim": check.claim, "source": check.source}
        | {"published": check.published, **check.ours._asdict(), "basis": "arithmetic"}
        | {"verdict": check.verdict, "note": check.note, "problem": check.problem}
        for check in _checks(paper)
    ]
    if not rows:
        raise Refusal(
            "There is nothing to check. A model needs a measure such as `sensitivity`, or `events` "
            "with its `brier` or its AUROC's interval. A table needs counts with percentages."
        )
    return pd.DataFrame(rows).astype(dict.fromkeys(Estimate._fields, float))


def _checks(paper: Paper) -> Iterator[Check]:
    for source, table in paper.tables.items():
        yield from check_table(source, table, table.patients or paper.patients or 0)
    for name in paper.models:
        yield from check_calls(name, paper.model(name))
        yield from check_risks(name, paper.model(name))
    yield from _check_text(paper)
    for name, formula in paper.formulas.items():
        yield from check_formula(name, formula)


def _check_text(paper: Paper) -> Iterator[Check]:
    for name, scores in paper.text.items():
        model = paper.model(name)
        table = model.source or "the table"
        for measure, said in scores.printed.items():
            shown = model.printed[measure]
            claim = f"{name}: {measure_name(measure)} in the text, against {table}"
            problem = f"the text departs from {table}"
            ours = Estimate(float(shown.number), *shown.range())
            row = compared(claim, "Text", said, ours, problem)
            # One number, printed twice to the same digits, is printed alike.
            is_alike = said.number.digits == shown.number.digits and not (said.side or shown.side)
            if is_alike and said.number != shown.number:
                row = row._replace(verdict="differs", note="", problem=problem)
            yield row._replace(ours=Estimate(ours.value))
