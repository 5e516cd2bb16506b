"""The stored model of a run: how to read a file, what to predict, and rows that prove it still does."""

import json
import shutil
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from replication.errors import Refusal
from replication.evaluation.final import FinalModel
from replication.evaluation.resampling import predict
from replication.extracts.rules import ReadingRules
from replication.models import storing
from replication.models.equation import CurveTerm
from replication.models.terms import NumberTerm

FORMAT = 3
FILE = Path("model", "model.json")
# The folder with a copy of the model that this one updates, and the key that names its outcome.
_GIVEN = "given"


def store_models(folder: Path, models: list[tuple[FinalModel, pd.DataFrame]]) -> None:
    """Stores a final model for each outcome of one cohort, each given with its training rows."""
    path, (first, _) = folder / FILE, models[0]
    path.parent.mkdir(mode=0o700, exist_ok=True)
    stored = []
    for number, (final, X) in enumerate(models, start=1):
        fitted = final.estimator
        terms = fitted.equation_.all_terms if final.is_regression else fitted.design_.terms_
        made_up = _made_up_rows([term for term in terms if term.name in X], X)
        check = {"rows": made_up.to_dict("list"), "predictions": predict(fitted, made_up).tolist()}
        about = storing.store(fitted, path.parent, f"trees-{number}")
        named = {"outcome": final.outcome, "name": final.name, "useful": final.is_useful}
        stored.append({**named, **about, "check": check})
    rules = first.rules.model_dump(exclude_defaults=True)
    content = {"format": FORMAT, "layout": rules, "models": stored, **first.extras}
    if first.given and first.given.folder:
        shutil.copytree(first.given.folder, path.parent / _GIVEN / FILE.parent, dirs_exist_ok=True)
        content[_GIVEN] = first.given.outcome
    path.write_text(json.dumps(content), "utf-8")


def _made_up_rows(terms: list[Any], X: pd.DataFrame, n: int = 20) -> pd.DataFrame:
    """Each value is drawn on its own, so no row is a patient's."""
    rng, columns = np.random.default_rng(0), {}
    for term in terms:
        if isinstance(term, NumberTerm | CurveTerm):
            values = rng.uniform(X[term.name].quantile(0.01), X[term.name].quantile(0.99), n)
            columns[term.name] = np.where(rng.random(n) < 0.1, np.nan, values)
        else:
            columns[term.name] = rng.choice(np.array([*term.levels, "unseen"], object), n)
    return pd.DataFrame(columns)


def load_models(folder: Path) -> list[FinalModel]:
    """`folder` is a run's output folder, or the folder of one study under its `private`."""
    path = _find(folder)
    try:
        content = json.loads(path.read_text("utf-8"))
        if content.pop("format") > FORMAT:
            raise Refusal("This model was stored by a newer release. Upgrade replication.")
        rules, models = ReadingRules.model_validate(content.pop("layout")), []
        given = None
        if outcome := content.pop(_GIVEN, None):
            given = {model.outcome: model for model in load_models(path.parent / _GIVEN)}[outcome]
        for stored in content.pop("models"):
            fitted, check = storing.load(stored, path.parent), stored["check"]
            predicted = fitted.predict(pd.DataFrame(check["rows"]))
            if not np.allclose(predicted, check["predictions"], 1e-4, 1e-6):
                raise ValueError("it no longer gives the predictions that were stored with it")
            # Format 1 has no name, and older models do not say whether they are useful.
            name, is_useful = stored.get("name", "model"), stored.get("useful", True)
            models.append(
                FinalModel(
                    name, stored["outcome"], fitted, rules, content, given, path.parent, is_useful
                )
            )
        return models
    except (ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise Refusal(
            f"The model in {path.parent} cannot be used: {cause}. Restore it, install the "
            "versions in its report's manifest.json, or run the study again."
        ) from None


def _find(folder: Path) -> Path:
    found = [
        path
        for pattern in (FILE, "private" / Path("*") / FILE)
        for path in sorted(folder.glob(str(pattern)))
    ]
    if not found:
        raise Refusal(f"{folder} holds no model. Give the --out folder of `replication run`.")
    if len(found) > 1:
        choices = ", ".join(str(path.parents[1]) for path in found)
        raise Refusal(f"{folder} holds several models. Give one of: {choices}.")
    return found[0]
