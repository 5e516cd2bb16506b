"""What a reader calls each column and level: from the mapping's `labels`, or the file's own."""

from collections import Counter
from typing import Any

import pandas as pd

from replication.errors import Problems, suggestion
from replication.extracts.columns import ColumnFormat
from replication.extracts.mapping import Label, Mapping, Outcome
from replication.extracts.values import as_labels, is_label, name_key, respelt, tidy
from replication.wording import column_name

# The one key of `labels` that is no column: it says who the mapping's filter leaves out.
WHERE = "where"
FILTERED = "Outside the mapping's filter"
Formats = dict[str, ColumnFormat]


def column_labels(mapping: Mapping, about: dict[str, Any], formats: Formats) -> dict[str, str]:
    """The name and unit of each mapped column and outcome that has any. `about` is the file's."""
    in_file = {name_key(n): tidy(t) for n, t in about.get("variable_labels", {}).items()}

    def label(column: str) -> Label:
        given = mapping.label(column)
        own = in_file.get(name_key(column), "")
        return given.model_copy(update={"name": given.name or (own if own != column else "")})

    titles = {name: _title(name, label(name)) for name in [*mapping.roles, *mapping.ranges]}
    # Two rows of a table must not look the same.
    uses = Counter(titles.values())
    titles = {
        n: f"{title} [{n}]" if uses[title] > 1 else title for n, title in titles.items() if title
    }
    for outcome in mapping.outcome:
        if outcome.name == outcome.column:
            continue
        if own := mapping.label(outcome.name).name:
            titles[outcome.name] = own
        elif outcome.column in titles or mapping.label(outcome.column).levels:
            levels = level_names(mapping, formats, outcome.column)
            titles[outcome.name] = _event_title(outcome, label(outcome.column), levels)
    return titles


def level_names(mapping: Mapping, formats: Formats, column: str) -> dict[str, str]:
    """The name of each level that has one, by the level as training read it."""
    names = mapping.label(column).levels
    if not names or name_key(column) == name_key(mapping.site or ""):
        return {}
    form = formats.get(name_key(column), ColumnFormat("label"))
    by_code = {f"{code:.15g}": level for level, code in form.codes.items()}
    given = [code if code in form.levels else by_code.get(code, code) for code in names]
    levels = respelt(pd.Series(given, dtype="str"), form.levels)
    return dict(zip(levels, names.values(), strict=True))


def with_level_names(columns: pd.DataFrame, mapping: Mapping, formats: Formats) -> pd.DataFrame:
    """Named levels come first, in the mapping's order. The others stay as they are."""
    columns = columns.copy(deep=False)
    for name, column in columns.items():
        if is_label(column) and (names := level_names(mapping, formats, name)):
            labels = as_labels(column)
            order = [*names.values(), *(v for v in labels.cat.categories if v not in names)]
            renamed = labels.astype("str").replace(names)
            columns[name] = as_labels(renamed.astype(pd.CategoricalDtype([*dict.fromkeys(order)])))
    return columns


def labelled_reasons(
    excluded: dict[str, int], mapping: Mapping, titles: dict[str, str]
) -> dict[str, int]:
    """The reasons for leaving rows out, in a reader's words."""
    words = {f"{n} out of range": f"{titles.get(n, n)} out of range" for n in mapping.ranges}
    words[FILTERED] = mapping.label(WHERE).name or FILTERED
    reasons: Counter[str] = Counter()
    for reason, count in excluded.items():
        reasons[words.get(reason, reason)] += count
    return dict(reasons)


def refuse_stray_labels(mapping: Mapping, cells: pd.DataFrame, formats: Formats) -> None:
    """A misspelt key would leave a column's own name in the report, with no word of why."""
    known = [*cells.columns, *mapping.derive, *(outcome.name for outcome in mapping.outcome)]
    known += [name for events in mapping.events for name in events.columns]
    keys, problems = {WHERE, *map(name_key, known)}, Problems()
    for name in mapping.labels:
        place = f"In the mapping, `labels` names {name!r}"
        levels = formats.get(name_key(name), ColumnFormat("label")).levels
        named = level_names(mapping, formats, name)
        if name_key(name) not in keys:
            problems.append(f"{place}, which is no column or outcome. {suggestion(name, known)}")
        elif named and levels and not named.keys() & levels:
            problems.append(
                f"{place}, but none of its levels. Write each as `value in the file: name`. "
                f"The file has: {', '.join(levels[:12])}."
            )
    problems.refuse_if_any()


def _title(column: str, label: Label) -> str:
    return f"{label.name or column_name(column)} ({label.unit})" if label.unit else label.name


def _event_title(outcome: Outcome, label: Label, levels: dict[str, str]) -> str:
    name = label.name or column_name(outcome.column)
    if outcome.above is not None:
        return f"{name} over {outcome.above:g} {label.unit}".strip()
    named = label.levels | levels
    return f"{name}: {' or '.join(named.get(value, value) for value in outcome.positive)}"
