"""TRIPOD+AI, item by item. An item points to this run's evidence or stays open: none is ticked."""

from typing import Any

import pandas as pd
import yaml

from replication.paths import DATA
from replication.report import page

_OPEN, _NOT_APPLICABLE = "For the authors", "Not applicable"
_NOTE = (
    "The numbers are those of the TRIPOD+AI statement (Collins et al., BMJ 2024), and the wording "
    "is not. A place holds material for an item, which the authors must still check and complete."
)


def checklist(evidence: dict[str, str], developed: bool = True) -> page.Html:
    """`evidence` has the page's anchor for each kind. A model that was not `developed` was given.

    In a report, each link's words become the numbers of the tables and figures at its anchor.
    """
    known = yaml.safe_load((DATA / "checklist.yml").read_text("utf-8"))
    is_evaluated = not developed or "external" in evidence
    applies = {None: True, "development": developed, "evaluation": is_evaluated}

    def where(item: dict[str, Any]) -> page.Html | str:
        if not applies[item.get("only")]:
            return _NOT_APPLICABLE
        found = {evidence[k]: known["evidence"][k] for k in item.get("see", []) if k in evidence}
        links = [page.link(f"#{anchor}", name).markup for anchor, name in found.items()]
        return page.Html(", ".join(links)) if links else item.get("else", _OPEN)

    rows: list[list[page.Html | str]] = []
    for section, items in known["items"].items():
        rows.append([section, ""])
        rows += [[f"  {number}. {item['ask']}", where(item)] for number, item in items.items()]
    frame = pd.DataFrame(rows, columns=["Item", "Where"])
    table = page.table(frame, "TRIPOD+AI checklist", _NOTE, words=True)
    linked, left = sum(isinstance(row[1], page.Html) for row in rows), sum(_OPEN in r for r in rows)
    return page.folded(
        f"TRIPOD+AI checklist: {linked} items with evidence, {left} open",
        page.Html(f'<div class="checklist">{table.markup}</div>'),
    )
