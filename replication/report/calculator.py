"""A regression as one web page that needs no network: a field for each predictor, and the result."""

import json
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from replication.extracts.plausibility import widened
from replication.report.formula import Formula, Predictor


def calculator_html(formula: Formula) -> str:
    """The text of the page. A derived predictor is entered as it is, beside its definition."""
    model = {
        "outcome": formula.outcome,
        "scale": formula.scale,
        "limits": formula.limits,
        "fields": [_field(predictor, formula) for predictor in formula.predictors],
        "summands": formula.summands,
    }
    # Users' words reach the page only as JSON, in which nothing can close the script's tag.
    data = json.dumps(model, allow_nan=False).replace("<", "\\u003c")
    page = files("replication.report").joinpath("calculator.html").read_text("utf-8")
    return page.replace("MODEL_JSON", data)


def _field(predictor: Predictor, formula: Formula) -> dict[str, Any]:
    source = next(source for source in formula.sources if source.name == predictor.name)
    field: dict[str, Any] = {
        "name": predictor.name,
        "title": predictor.title,
        "definition": source.derive and source.derive.sql,
        "hadGaps": predictor.seen.missing,
    }
    if predictor.seen.levels is not None:
        names = {level: name for name, level in predictor.hospitals.items()}
        choices = [[level, names.get(level, level)] for level in predictor.seen.levels]
        return field | {"choices": choices, "levels": predictor.levels}
    unit = source.form and source.form.unit
    field |= {
        "unit": None if predictor.title.endswith(f"({unit})") else unit,
        "range": predictor.seen.limits and widened(*predictor.seen.limits),
        "bounds": predictor.bounds,
        "fill": predictor.fill,
        "fences": predictor.fences and asdict(predictor.fences),
    }
    return field | {"choices": [[0, "No"], [1, "Yes"]]} if predictor.is_flag else field
