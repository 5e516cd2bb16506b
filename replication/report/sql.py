"""equation.sql: a regression as one DuckDB expression on the file's own columns."""

import re

import duckdb

from replication.extracts.columns import ColumnFormat
from replication.extracts.expressions import identifier, let, literal
from replication.extracts.risks import LINEAR
from replication.extracts.table import WHOLE
from replication.extracts.values import level_key, name_key, tidy
from replication.report import sql_reading as reading
from replication.report.formula import Formula, Part, Predictor, Source
from replication.report.sql_reading import listed, lookup, struct

_OPENING = """\
-- What `replication predict` gives as `prediction`: {what}.
-- Use it as: SELECT <all of this file> AS prediction FROM read_csv('patients.csv')
-- DuckDB may itself misread dates that do not start with the year or that have a time zone,
-- thousands written as 1.250, and codes such as 250.10. For those, give it all_varchar = true.
-- For research. This is not a medical device.
"""
_OUTCOMES = {
    "log odds": ("the risk", "1 / (1 + exp(-total))"),
    "log days": ("the typical stay in days", "exp(total) - 1"),
    "plain": ("days", "total"),
}
_TYPES = {"number": "DOUBLE", "flag": "BOOLEAN", "date": "TIMESTAMP"}


def equation_sql(formula: Formula) -> str:
    """The text of equation.sql: a chain of steps, each of which takes the row from the one before."""
    what, outcome = _OUTCOMES[formula.scale]
    read = [source for source in formula.sources if source.derive is None]
    texts = [_text(source) for source in read]
    cells = "[\n    " + ",\n    ".join(texts) + "\n  ]"
    for step in reading.cell_steps(formula.rules.mapping.missing):
        cells += f"\n  .list_transform({step})"
    typed = {s.name: _typed(f"cells[{n}]", s, formula) for n, s in enumerate(read, start=1)}
    steps = [("Numbers, yes and no, labels and dates", f"cells: {struct(typed)}")]
    steps += _derivations(formula)
    vetted = {p.name: _vetted(p, formula) for p in formula.predictors}
    bounded = {p.name: _bounded(p) for p in formula.predictors}
    summands = ",\n".join(
        "  " + " * ".join([literal(coef), *map(_part, parts)]) for coef, parts in formula.summands
    )
    low, high = map(literal, formula.limits)
    total, limited = f"list_sum([\n{summands}\n])", f"least(greatest(total, {low}), {high})"
    if LINEAR in vetted:
        # Without the given model's prediction there is nothing to update.
        total = f"if({_field(LINEAR)}.missing = 1, NULL, {total})"
        limited = f"if(total IS NULL, NULL, {limited})"
    steps += [
        ("Levels as training spelt them. An impossible number is missing", f"x: {struct(vetted)}"),
        ("A missing number is filled in, and an extreme one is its limit", f"x: {struct(bounded)}"),
        ("The regression", f"x: {total}"),
        ("Kept within its limits", f"total: {limited}"),
        (what.capitalize(), f"total: {outcome}"),
    ]
    chain = "".join(f"\n-- {remark}.\n.list_transform(lambda {step})" for remark, step in steps)
    opening = _OPENING.format(what=what)
    titles = {"prediction": formula.outcome} | {p.name: p.title for p in formula.predictors}
    # Tidy text has no line break, which would end the comment.
    legend = "".join(f"--   {tidy(name)}: {tidy(title)}\n" for name, title in titles.items())
    opening += f"--\n{legend}"
    return f"{opening}\n-- Each cell as tidy text, or NULL if it is missing.\n[\n  {cells}\n]{chain}[1]\n"


def _field(name: str) -> str:
    return f"x[{literal(name)}]"


def _text(source: Source) -> str:
    form = source.form or ColumnFormat("number")
    return reading.column_text(form.header or source.name, form.levels)


def _typed(cell: str, source: Source, formula: Formula) -> str:
    form, mapping = source.form or ColumnFormat("number"), formula.rules.mapping
    if form.kind == "date":
        order = mapping.date_format or form.date_order
        value = reading.date(cell, source.name, order, mapping.missing)
        days = reading.fenced("floor(epoch(v) / 86400)", source.fences)
        return let("v", value, f"if({days} IS NULL, NULL, v)")
    if form.kind in ("number", "flag"):
        value = reading.number(cell, source.name, form, mapping.decimal)
        value = reading.unless_missing(value, cell, mapping.missing)
        return let("v", value, reading.fenced("v", source.fences)) if source.fences else value
    # A predictor is respelt later, by levels that leave out those of excluded rows.
    return (
        reading.label(f"{cell}.text", form.levels, form.codes) if source.feeds else f"{cell}.text"
    )


def _derivations(formula: Formula) -> list[tuple[str, str]]:
    """A step for each derived column. The user's expression stands in it as it was written."""
    sources = {name_key(source.name): source for source in formula.sources}
    types = {
        key: _TYPES.get(source.form.kind, "VARCHAR")
        for key, source in sources.items()
        if source.form and not source.derive
    }
    steps = []
    for key, source in sources.items():
        if source.derive is None:
            continue
        inputs = {
            name: _comparable(
                sources[name_key(name)],
                types[name_key(name)],
                name.lower() in source.derive.numeric,
            )
            for name in source.derive.columns
        }
        value = f"(\n    {source.derive.sql}\n  )"
        with duckdb.connect() as connection:
            nulls = ", ".join(f"NULL::{kind} AS {identifier(n)}" for n, (_, kind) in inputs.items())
            kind = str(connection.sql(f"SELECT {value} FROM (SELECT {nulls})").types[0])
        value, types[key] = _as_column(value, kind, source)
        for name in inputs:
            value = let(identifier(name), f'"the inputs"[{literal(name)}]', value)
        given = ", ".join(f"{identifier(name)}: {sql}" for name, (sql, _) in inputs.items())
        value = let('"the inputs"', f"{{{given}}}", value)
        if source.fences:
            value = let("v", value, reading.fenced("v", source.fences))
        steps.append(
            ("From `derive`", f"x: struct_insert(x, {identifier(source.name)} := {value})")
        )
    return steps


def _comparable(source: Source, kind: str, numeric: bool) -> tuple[str, str]:
    """A column, and its type, as `Table` hands it to an expression."""
    value, form = _field(source.name), source.form or ColumnFormat("label")
    if kind == "BOOLEAN" and numeric and form.codes:
        code = {level_key(label): code for label, code in form.codes.items()}
        yes, no = literal(code.get("1", 1)), literal(code.get("0", 0))
        return f"CASE {value} WHEN 1 THEN {yes} WHEN 0 THEN {no} END", "DOUBLE"
    if kind != "VARCHAR":
        return f"{value}::{kind}", kind
    if all(re.fullmatch(WHOLE, level) for level in form.levels):
        return f"if(regexp_full_match({value}, {literal(WHOLE)}), {value}::BIGINT, NULL)", "BIGINT"
    if numeric and (form.codes or all(re.fullmatch(r"\d+(\.\d+)?", v) for v in form.levels)):
        codes = lookup(
            {label.lower(): code for label, code in form.codes.items()}, f"lower({value})"
        )
        return f"coalesce({codes}, TRY_CAST({value} AS DOUBLE))", "DOUBLE"
    return f"{value} COLLATE nocase", "VARCHAR"


def _as_column(value: str, kind: str, source: Source) -> tuple[str, str]:
    """An expression's result, and its type, as `Table` keeps it."""
    if kind == "INTERVAL":
        value, kind = f"epoch({value}) / 86400", "DOUBLE"
    elif kind.startswith(("DATE", "TIMESTAMP")):
        value, kind = f"{value}::TIMESTAMP", "TIMESTAMP"
    elif kind != "BOOLEAN" and not (
        kind == "VARCHAR" and source.form and source.form.kind == "label"
    ):
        value, kind = let("v", f"{value}::DOUBLE", "if(isfinite(v), v, NULL)"), "DOUBLE"
    if not (source.form and source.form.kind == "label"):
        return value, kind
    if kind == "BOOLEAN":
        value = f"CASE {value} WHEN true THEN 'Yes' WHEN false THEN 'No' END"
    elif kind != "VARCHAR":
        value = rf"regexp_replace({value}::VARCHAR, '\.0$', '')"
    # The cast through bytes drops the collation, under which a and A would be one key.
    text = f"decode(encode({value}))"
    return reading.label(text, source.form.levels, {}) if source.feeds else text, "VARCHAR"


def _vetted(predictor: Predictor, formula: Formula) -> str:
    value = _field(predictor.name)
    if predictor.seen.levels is None:
        return reading.fenced(f"{value}::DOUBLE", predictor.fences)
    form = formula.rules.formats.get(name_key(predictor.name))
    codes = form.codes if form else {}
    if predictor.renamed:
        level = reading.label(value, form.levels if form else list(predictor.renamed), codes)
        value = f"coalesce({lookup(predictor.renamed, level)}, {value})"
    if not predictor.hospitals:
        return reading.label(value, predictor.seen.levels, codes)
    named = lookup(predictor.hospitals, reading.label(value, list(predictor.hospitals), codes))
    return f"CASE WHEN {value} IS NOT NULL THEN coalesce({named}, 'Another hospital') END"


def _bounded(predictor: Predictor) -> str:
    value = _field(predictor.name)
    if predictor.bounds is None:
        other = f"(list_position({listed(predictor.levels)}, {value}) IS NULL)::INT"
        return f"{{'level': {value}, 'other': {other}}}"
    (low, high), fill = map(literal, predictor.bounds), literal(predictor.fill)
    bounded = f"least(greatest(coalesce({value}, {fill}), {low}), {high})"
    return f"{{'value': {bounded}, 'missing': ({value} IS NULL)::INT}}"


def _part(part: Part) -> str:
    value = _field(part.name)
    match part.kind:
        case "cube":
            return f"pow(greatest({value}.value - {literal(part.at)}, 0), 3)"
        case "level":
            return f"({value}.level IS NOT DISTINCT FROM {literal(part.at)})::INT"
    return f"{value}.{part.kind}"
