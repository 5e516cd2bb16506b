"""TRIPOD+AI, item by item. An item links to this run's evidence or stays open: none is ticked."""

import pandas as pd
import yaml

from replication.paths import DATA
from replication.report import page


def checklist(evidence: dict[str, str]) -> page.Html:
    """`evidence` has the anchor on the page for each kind of evidence that the run gave."""
    items = yaml.safe_load((DATA / "checklist.yml").read_text("utf-8"))
    rows = []
    for item, (ask, *kinds) in items.items():
        found = [evidence[kind] for kind in kinds if kind in evidence]
        rows.append([f"{item}. {ask}", page.link(f"#{found[0]}", "Evidence") if found else "Open"])
    linked = sum(row[1] != "Open" for row in rows)
    note = (
        "The numbers are those of TRIPOD+AI (Collins et al., BMJ 2024), and the words are ours. "
        "Evidence is material for an item, not a tick: the authors must still write it up."
    )
    table = page.table(pd.DataFrame(rows, columns=["Item", "In this run"]), "TRIPOD+AI", note)
    table = page.Html(f'<div class="checklist">{table.markup}</div>')
    return page.folded(
        f"TRIPOD+AI checklist: {linked} items with evidence, {len(rows) - linked} open", table
    )
