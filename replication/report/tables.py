"""Tables of scores, and the one Table 1."""

from collections.abc import Callable, Collection
from typing import Any

import pandas as pd

from replication.evaluation.description import MISSING
from replication.report import page
from replication.report.page import HIDDEN
from replication.wording import (
    capital,
    interval,
    metric_name,
    model_name,
    number,
    p_value,
    split_name,
    threshold_name,
)

# One column of a Table 1: the text at each variable and level. The level "" is the variable's own line.
Lines = dict[tuple[str, str], str]

_ROW_NAMES: dict[str, Callable[[str], str]] = {
    "model": model_name,
    "measure": metric_name,
    "split": split_name,
    "threshold": threshold_name,
}


def scores_table(
    rows: pd.DataFrame, caption: str, note: str = "", digits: int = 3, by: str = "model"
) -> page.Html:
    """A line for each value of `by`, and a column for each metric.

    By "threshold", one model's metrics such as "ppv:0.2" get a line for each threshold. By
    "metric", each gets a line of its own. By "measure", the rows say in which `column` they go.
    """
    lines = _score_lines(rows, digits, by)
    return page.table(pd.DataFrame(lines.values()), caption, note) if lines else page.Html()


def beside_the_paper(
    rows: pd.DataFrame, printed: dict[str, dict[str, Any]], whose: str, digits: int, by: str
) -> pd.DataFrame:
    """As `scores_table`, with the paper's `printed` figures over each line. `whose` labels ours."""
    lines = []
    for key, ours in _score_lines(rows, digits, by).items():
        heading = next(iter(ours))
        theirs = {capital(metric_name(m)): str(text) for m, text in printed.get(key, {}).items()}
        lines.append(dict.fromkeys(ours, "") | {heading: ours[heading]})
        lines += [{heading: "  The paper"} | theirs] if theirs else []
        lines.append(ours | {heading: f"  {whose}"})
    return pd.DataFrame(lines)


def _score_lines(rows: pd.DataFrame, digits: int, by: str) -> dict[str, dict[str, str]]:
    # A measure that runs into the tens, such as an error in days, needs a decimal fewer.
    is_large = (
        rows["value"].astype(float).abs().groupby(rows["metric"].array).transform("max") >= 10
    )
    rows = rows.assign(digits=(digits - is_large.astype(int)).clip(lower=min(digits, 1)))
    if by == "metric":
        rows, by = rows.assign(measure=rows["metric"], column="value"), "measure"
    if by == "measure":
        rows = rows.assign(metric=rows["column"])
    if by == "threshold":
        parts = rows["metric"].str.extract("(?P<metric>.*):(?P<threshold>.*)")
        rows = rows.assign(**parts).dropna(subset="threshold")
    name, heading = _ROW_NAMES.get(by, str), "Patients" if by == "split" else capital(by)
    lines: dict[str, dict[str, str]] = {}
    for row in rows.itertuples():
        text = interval(row, row.digits, signed=row.metric.endswith("_difference"))
        key = getattr(row, by)
        line = lines.setdefault(key, {heading: capital(name(key))})
        line[capital(metric_name(row.metric))] = HIDDEN if getattr(row, "hidden", False) else text
    return lines


def side_by_side(columns: dict[str, Lines], label: Callable[[str], str]) -> pd.DataFrame:
    """A Table 1, from its columns under their headings."""
    levels: dict[str, dict[str, None]] = {}
    for lines in columns.values():
        for variable, level in lines:
            levels.setdefault(variable, {"": None})[level] = None
    rows = [
        [f"  {level}" if level else label(variable)]
        + [lines.get((variable, level), "") for lines in columns.values()]
        for variable, own in levels.items()
        for level in own
    ]
    return pd.DataFrame(rows, columns=["Variable", *columns])


def count_text(count: float | None) -> str:
    return HIDDEN if count is None or pd.isna(count) else f"{count:,.0f}"


def described_lines(
    described: pd.DataFrame, medians: Collection[str] = (), with_no: bool = False
) -> Lines:
    """Counts and means from one group of `describe`. A yes/no variable takes one line, unless `with_no`."""
    lines = {}
    for row in described.to_dict("records"):
        variable, level = row["variable"], row["level"]
        if row["kind"] == "site":
            lines[variable, ""] = f"{row['count']:,.0f} hospitals"
        elif level == "":
            lines[variable, ""] = _summary(row, variable in medians)
        elif row["kind"] != "yes/no" or with_no or level == MISSING:
            lines[variable, level] = _share(row["count"], row["share"])
        elif level == "Yes":
            lines[variable, ""] = _share(row["count"], row["share"])
    return lines


def outcome_lines(described: pd.DataFrame) -> Lines:
    """The outcome's mean and SD at each level of `describe`."""
    rows = described[described["kind"].isin(["label", "yes/no"]) & (described["count"] != 0)]
    return {
        (row.variable, row.level): HIDDEN
        if pd.isna(row.outcome_mean)
        else f"{number(row.outcome_mean, 1)} ({number(row.outcome_sd, 1)})"
        for row in rows.itertuples()
    }


def p_lines(p_values: pd.Series, *columns: Lines) -> Lines:
    """The P of each variable that `columns` have."""
    listed = {name for lines in columns for name, _ in lines}
    return {(name, ""): p_value(p) for name, p in p_values.items() if name in listed}


def printed_lines(table: dict[str, Any]) -> Lines:
    """A descriptive table of a paper, as its file under `data/published/` gives it."""

    def share(count: int) -> str:
        return _share(count, count / table["rows"])

    lines: Lines = {}
    for name, facts in table["variables"].items():
        lines |= {(name, level): share(n) for level, n in facts.get("levels", {}).items()}
        if "median" in facts:
            lines[name, ""] = "{} [{}–{}]".format(facts["median"], *facts["quartiles"])
        elif "sd" in facts:
            lines[name, ""] = f"{facts['mean']} ({facts['sd']})"
        elif "mean" in facts:
            lines[name, ""] = str(facts["mean"])
        elif "count" in facts:
            lines[name, ""] = share(facts["count"])
        elif "percent" in facts:
            lines[name, ""] = f"{facts['percent']}%"
        if "missing" in facts:
            lines[name, MISSING] = share(facts["missing"])
    return lines


def _summary(row: dict[str, Any], median: bool) -> str:
    if pd.isna(row["mean"]):
        return "–" if row["count"] == 0 else HIDDEN
    spread = row.get("spread", row["sd"])
    digits = 0 if spread >= 50 else 1 if spread >= 2 else 2
    if not median:
        return f"{number(row['mean'], digits)} ({number(row['sd'], digits)})"
    middle, low, high = (
        number(row[q], 0 if row["whole"] else digits) for q in ("median", "q1", "q3")
    )
    return f"{middle} [{low}–{high}]"


def _share(count: float, share: float) -> str:
    return HIDDEN if pd.isna(count) else f"{count:,.0f} ({share:.1%})"
