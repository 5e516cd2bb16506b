"""Tables of results."""

from collections.abc import Callable

import pandas as pd

from replication.evaluation.intervals import Estimate
from replication.report import page
from replication.report.chapter import Chapter
from replication.report.ledger import ledger_table, tally
from replication.report.names import metric_name, model_name


def scores(
    rows: pd.DataFrame,
    caption: str,
    note: str = "Each value is the mean over folds, with its 95% interval.",
    digits: int = 3,
    by: str = "model",
    name: Callable[[str], str] = model_name,
    heading: str = "Model",
) -> page.Html:
    """Rows of the results table, with a line for each value of `by` and a column for each metric."""
    lines: dict[str, dict[str, str]] = {}
    for row in rows.to_dict("records"):
        estimate = Estimate(row["value"], row["low"], row["high"])
        text = page.interval(estimate, digits, signed=row["metric"].endswith("_difference"))
        line = lines.setdefault(row[by], {heading: page.capital(name(row[by]))})
        line[page.capital(metric_name(row["metric"]))] = page.HIDDEN if row.get("hidden") else text
    return page.table(pd.DataFrame(lines.values()), caption, note)


def headline(chapter: Chapter, metric: str, models: list[str], **keys: object) -> None:
    """Prints the numbers that nbval checks, rounded so that they hold on any processor."""
    keys = {"split": "cv", "subgroup": None} | keys
    rows = chapter.results.select(metric=metric, model=models, **keys)
    for row in rows.itertuples():
        print(f"{metric_name(metric)} {row.value:.2f}  {model_name(row.model)}, as {row.method}")


def ledger(chapter: Chapter) -> page.Html:
    frame = chapter.ledger
    table = ledger_table(frame, "The paper's results beside ours")
    if not chapter.synthetic:
        return table
    return page.prose(tally(frame)) + page.folded(f"All {len(frame)} rows of the ledger", table)


def ranked_changes(
    chapter: Chapter, changes: dict[str, pd.DataFrame], caption: str, top: int = 10
) -> page.Html:
    """The first model's largest changes in risk, with their ranks under every model."""
    lead = next(iter(changes))
    sizes = pd.DataFrame({model: frame["value"].abs() for model, frame in changes.items()})
    sections = [
        f"{chapter.label(variable)}, against {chapter.cohort.X[variable].value_counts().index[0]}"
        if kind == "categorical"
        else f"{kind.title()} variables"
        for kind, variable, _ in sizes.index
    ]
    ranks = sizes.groupby(sections).rank(ascending=False, method="min").astype(int)
    rows = []
    for section, ranked in ranks.groupby(sections, sort=False):
        rows.append([section, *[""] * (len(changes) + 1)])
        for key, own in ranked.sort_values(lead, kind="stable").head(top).iterrows():
            _, variable, level = key
            change = page.interval(Estimate(*changes[lead].loc[key]), signed=True)
            rows.append([f"  {level or chapter.label(variable)}", *map(str, own), change])
    columns = ["Variable", *(f"Rank: {model_name(m)}" for m in changes), "Change in risk"]
    note = (
        f"The change is {model_name(lead)}'s: from no to yes, from the lowest value to the "
        "highest, or from the commonest level. Ranks go by its size, within each section."
    )
    return page.table(pd.DataFrame(rows, columns=columns), caption, note)


def importance_rows(importance: pd.DataFrame, model: str, metric: str) -> pd.DataFrame:
    """Rows for the results table, where a metric names its variable: `importance:age`."""
    keys = [key[1:] if isinstance(key, tuple) else [key] for key in importance.index]
    metrics = [f"{metric}:{'='.join(filter(None, key))}".lower() for key in keys]
    return importance.reset_index(drop=True).assign(model=model, metric=metrics)
