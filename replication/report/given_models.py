"""What `validate` is given: a column of predictions, an equation, or the model that a run stored."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from replication.errors import Problems, Refusal
from replication.evaluation.final import FinalModel
from replication.examples import example_patients
from replication.extracts.cohort import Cohort
from replication.extracts.flow import Note
from replication.extracts.mapping import Mapping, Risk, keyword_mapping, load_mapping
from replication.extracts.plausibility import day_numbers
from replication.extracts.reading import read_cells
from replication.extracts.risks import LINEAR, given_cohort
from replication.extracts.screening import too_few
from replication.extracts.values import is_flag, name_key
from replication.report.stored_models import load_models
from replication.wording import quoted

# The column that a stored model's prediction goes into.
STORED = "given_prediction"
_IN_TRAINING = "Dated within the model's training period"


def stored_model(folder: Path | str | None, mapping: Path | str | None) -> FinalModel | None:
    """The model of a run, if there is a `folder`. Of several, the mapping's outcome picks one."""
    if folder is None:
        return None
    models = load_models(Path(folder))
    if models[0].rules.mapping.stay:
        raise Refusal(
            "This model gives the days left on each day of a stay, and `validate` takes one "
            "prediction a row. Run `predict`, and validate one day's rows with the mapping's `risk`."
        )
    if len(models) == 1:
        return models[0]
    named = [outcome.name for outcome in _mapping_for(models[0], mapping).outcome]
    if not (chosen := [model for model in models if [model.outcome] == named]):
        raise Refusal(
            f"The run has a model for each of {quoted(model.outcome for model in models)}. Give a "
            "--mapping whose `outcome` is one of them. It needs no other key."
        )
    return chosen[0]


def read_given(
    data: Path | str, mapping: Path | str | None, stored: FinalModel | None = None
) -> Cohort:
    """A `given_cohort`. A `stored` model brings its run's mapping, whose keys `mapping` replaces."""
    if stored is None:
        own = None if mapping is None else load_mapping(mapping)
        if own is None or not own.risk:
            raise Refusal(
                "Say which model to validate: give a --mapping with the `outcome` and with `risk`, "
                "the column of its predictions, or give a run's folder as --model."
            )
        return given_cohort(read_cells(data, own.sheet), own)

    _refuse_training_file(Path(data), stored)
    own = _mapping_for(stored, mapping)
    cells = read_cells(data, own.sheet, expected=stored.rules.formats)
    scored = replace(stored, rules=stored.rules.respelt_as(own)).score(cells)
    first = Risk(column=STORED, scale="days" if stored.scales else "probability")
    own = own.model_copy(update={"risk": [first, *own.risk], "allow": [*own.allow, STORED]})
    cohort = given_cohort(cells.assign(**{STORED: scored["prediction"]}), own)
    cohort = _later_patients(cohort, stored)

    flags = scored["flags"].loc[cohort.X.index]
    odd = flags[flags != ""].str.split("; ").explode().value_counts()
    exempt = [*own.allow, own.site or STORED]
    Problems(
        f"For the model, {text} in {count:,} of {len(cohort):,} rows. Write that column as the "
        "training file did or, if it is right, list it under the mapping's `allow`."
        for text, count in odd[odd > len(cohort) / 2].items()
        if not any(text.lower().startswith(f"{name.lower()} ") for name in exempt)
    ).refuse_if_any()
    notes = [Note(f"Rows in which {text}", int(count)) for text, count in odd.items()]
    return replace(cohort, notes=cohort.notes + notes)


def example_cohort(seed: int) -> Cohort:
    """Made-up patients, with a score from elsewhere that is too high and too sure, and a doctor's."""
    patients = example_patients(4000, seed)
    illness = (patients["age"] - 68) / 20 + 0.9 * (patients["urgency"] == "Emergency")
    noise = np.random.default_rng(seed).normal(0, 0.8, len(patients))
    doctor = expit(0.6 * (illness + 1.2 * patients["frail"] + noise) - 1.7)
    keys = {
        "outcome": "died",
        "risk": ["score", "doctor"],
        "predictors": ["age", "urgency"],
        "subgroups": ["sex", "frail"],
    }
    return given_cohort(
        patients.assign(score=expit(1.8 * illness - 1), doctor=doctor.round(2)),
        keyword_mapping(keys | {"patient": "id", "site": "hospital", "date": "admitted"}),
    )


def _mapping_for(stored: FinalModel, path: Path | str | None) -> Mapping:
    trained = stored.rules.mapping
    # If it is an updated model, what it was updated from is its own affair.
    inner = {LINEAR, STORED}
    trained = trained.model_copy(
        update={
            "risk": [],
            "predictors": [name for name in trained.predictors if name not in inner],
            "derive": {name: sql for name, sql in trained.derive.items() if name not in inner},
            "ranges": {name: ends for name, ends in trained.ranges.items() if name not in inner},
        }
    )
    if path is None:
        return trained
    # A stand-in, since a mapping with no predictor must have a risk.
    own = load_mapping(path, trained.model_copy(update={"risk": [Risk(column=STORED)]}))
    merged = {
        "risk": [risk for risk in own.risk if risk.column != STORED],
        "derive": trained.derive | own.derive,
        "missing": list(dict.fromkeys(trained.missing + own.missing)),
    }
    return own.model_copy(update=merged)


def _refuse_training_file(data: Path, stored: FinalModel) -> None:
    summary = Path(stored.folder or "").with_name("summary.json")
    if not (summary.is_file() and data.is_file()):
        return
    with data.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest == json.loads(summary.read_text("utf-8")).get("sha256", {}).get("data"):
        raise Refusal(
            "The model was fitted on this very file, so it would look better than it is. Give later "
            "or other patients. The run's own report has its cross-validated scores."
        )


def _later_patients(cohort: Cohort, stored: FinalModel) -> Cohort:
    """An export that has grown since training still holds the rows that the model learned from."""
    trained, mapping = stored.rules, cohort.mapping
    form = trained.formats.get(name_key(trained.mapping.date or ""))
    if cohort.date is None or mapping is None or not (form and form.period):
        return cohort
    if name_key(str(cohort.date.name)) in map(name_key, mapping.allow):
        return cohort
    seen = day_numbers(cohort.date).between(*form.period)
    if cohort.site is not None and trained.site_key:
        known = set(map(name_key, trained.site_key))
        seen &= cohort.site.isin(
            [cohort.site_key[n] for n in cohort.site_key if name_key(n) in known]
        )
    if not seen.any():
        return cohort
    later = cohort.keep(pd.Series(~seen), _IN_TRAINING)
    if too_few(later.outcomes, later.patient, "event" if is_flag(cohort.y) else "days"):
        raise Refusal(
            f"{seen.sum():,} of {len(cohort):,} rows date from the model's training period, so it "
            "may have learned from them, and too few others are left. If they are other patients, "
            f"give a --mapping with `allow: [{cohort.date.name}]`."
        )
    return later
