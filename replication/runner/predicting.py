"""`predict`: a stored model, a file of new patients, and the same rows back with predictions."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from replication.errors import Refusal
from replication.extracts.reading import as_text, read_cells
from replication.extracts.values import name_key
from replication.report.stored_models import load_models
from replication.runner.files import write_new
from replication.runner.forecasting import score_stays
from replication.wording import listing

_USE_NONE = (
    "Warning: the run found no useful model of “{}”, and advises using none. These predictions "
    "are only for examining it, and each row's flags say so."
)


def predict_file(folder: Path, data: Path, mapping: Path | None, out: Path) -> str:
    """Of `mapping`, only how values are written counts: the rest is the stored model's."""
    models = load_models(folder)
    if mapping is not None:
        rules = models[0].rules.respelt_by(mapping)
        models = [replace(model, rules=rules) for model in models]
    first = models[0]
    cells = read_cells(data, first.rules.mapping.sheet, expected=first.rules.formats)

    others = {}
    # A model that gives survival curves follows stays day by day, and so forecasts the census too.
    if hasattr(first.estimator, "predict_curves"):
        scored, census = score_stays(first, cells, data.parent)
        others[out.with_name(f"{out.name.partition('.csv')[0]}-census.csv")] = census.round(4)
    else:
        scored = first.score(cells)
    if len(models) > 1:
        for place, model in enumerate(models, start=1):
            scored.insert(place, f"prediction: {model.outcome}", model.predict(cells).array)
    if taken := set(scored) & set(map(name_key, cells.columns)):
        raise Refusal(
            f"The file already has a column {min(taken)!r}. Rename it, so that it is not mistaken for ours."
        )
    odd = scored["flags"].str.split("; ").explode().value_counts().drop("", errors="ignore")
    useless = [model.outcome for model in models if not model.is_useful]
    if useless:
        flag = f"not for use: no useful model of {listing(useless)}"
        scored["flags"] = (f"{flag}; " + scored["flags"]).str.removesuffix("; ")
    rows = as_text(cells).set_axis(cells.index)
    write_new({out: pd.concat([rows, scored.round(6)], axis="columns")} | others)

    lines = [
        f"Scored {len(cells):,} rows into {out}",
        *(f"  {text}: {count:,}" for text, count in odd.items()),
        *(f"The census forecast is in {path}" for path in others),
        *(_USE_NONE.format(outcome) for outcome in useless),
    ]
    return "\n".join(lines)
