"""The methods for a manuscript. This file finds what was run, and data/methods.yml has the words."""

import platform
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import yaml
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from replication.evaluation.contest import Contest
from replication.evaluation.landmarks import ForwardSplit
from replication.evaluation.splits import Split
from replication.extracts.cohort import Cohort
from replication.extracts.stays import Stays
from replication.extracts.values import is_flag
from replication.models.pooled import PooledForest
from replication.models.trees import XGBoostTrees
from replication.paths import DATA
from replication.versions import version_of
from replication.wording import capital, listing, metric_name, quoted, threshold_name

_WORDS = yaml.safe_load((DATA / "methods.yml").read_text("utf-8"))


def contest_methods(
    contest: Contest,
    cohort: Cohort,
    recorded: pd.DataFrame,
    outcome: str,
    refits: int | None = None,
    drawn: Collection[str] = (),
) -> dict[str, str]:
    """Each paragraph under its heading.

    Args:
        contest: The comparison of models.
        cohort: The patients as they were given to it.
        recorded: This outcome's results, which show the checks that were made.
        outcome: Its name for a reader.
        refits: Of the bootstrap for optimism.
        drawn: The names of the plots that were shown.
    """
    final = contest.model
    return paragraphs(
        "contest",
        cohort,
        recorded[recorded["method"] != "published"],
        outcome=outcome,
        contest=contest,
        predictors=cohort.X.shape[1],
        limit=getattr(final.estimator, "limit", None),
        folds=_folds(contest.folds, contest.cohort),
        learners=[_learner(name, model) for name, model in contest.learners.items()],
        inner_folds=max(model.inner_folds for model in contest.learners.values()),
        final=None if final.is_regression else _learner(final.name, contest.learners[final.name]),
        scored=contest.scores["metric"].unique().tolist(),
        refits=refits,
        sampled=isinstance(cohort, Stays) and len(contest.cohort) < cohort.y.sum(),
        drawn=drawn,
    )


def paragraphs(
    analysis: str, cohort: Cohort, recorded: pd.DataFrame, **facts: Any
) -> dict[str, str]:
    """One analysis of data/methods.yml, filled from `facts`, the cohort and the `recorded` results."""
    templates = jinja2.Environment(
        loader=jinja2.DictLoader(_WORDS["shared"]), undefined=jinja2.StrictUndefined
    )
    templates.filters |= {
        "capital": capital,
        "either": _either,
        "listing": listing,
        "measure": lambda metric: _WORDS["measures"].get(metric) or metric_name(metric),
        "metric": metric_name,
        "percent": threshold_name,
        "quoted": quoted,
        "spelt": _spelt,
    }
    versions = {"python": platform.python_version(), "of": version_of}
    facts = _of_cohort(cohort) | _of_results(recorded) | {"versions": versions} | facts
    texts = {
        heading: " ".join(templates.from_string(text).render(facts).split())
        for heading, text in _WORDS[analysis].items()
    }
    return {heading: text for heading, text in texts.items() if text}


def _of_cohort(cohort: Cohort) -> dict[str, Any]:
    """Nothing here may depend on a few rows: even that some value is missing could be a small count."""
    is_named = cohort.mapping.patient if cohort.mapping else cohort.patient.duplicated().any()
    return {
        "kind": "stays" if isinstance(cohort, Stays) else "event" if is_flag(cohort.y) else "days",
        "patients": f"{cohort.patient.nunique():,}",
        "may_repeat": bool(is_named),
        "has_site": cohort.site is not None,
        "has_date": cohort.date is not None,
    }


def _of_results(recorded: pd.DataFrame) -> dict[str, Any]:
    rows = recorded.dropna(subset="value")
    names = rows["metric"].astype("str")
    sizes = rows[names == "minimum_sample_size"].dropna(axis="columns").to_dict("records")
    by_level = rows.reindex(columns=["subgroup", "level"]).dropna()
    return {
        "measures": {name.partition(":")[0] for name in names},
        "splits": set(rows["split"].dropna()),
        "thresholds": [name[4:] for name in names.unique() if name.startswith("ppv:")],
        "subgroups": list(
            dict.fromkeys(name.removesuffix(f": {level}") for name, level in by_level.to_numpy())
        ),
        "recalibrated": any("_with_new" in str(model) for model in rows["model"]),
        "sample_size": sizes[0] if sizes else None,
    }


def _folds(folds: Sequence[Split], rows: Cohort) -> dict[str, Any]:
    """Read off the folds themselves, since a user may bring any."""
    tests = [rows.at(fold.test) for fold in folds]
    _, times = np.unique(np.concatenate([test.position for test in tests]), return_counts=True)
    is_partition = len(times) == len(rows) and not np.ptp(times) and not len(folds) % times[0]
    repeats = int(times[0]) if is_partition else None
    with_event = [test.patient[test.y.to_numpy() > 0].nunique() for test in tests]
    return {
        "count": len(folds),
        "repeats": repeats,
        "forward": isinstance(folds[0], ForwardSplit),
        "stratified": is_flag(rows.y) and np.ptp(with_event) <= 1,
        "by_patient": not any(
            test.patient.isin(rows.at(fold.train).patient).any()
            for fold, test in zip(folds, tests, strict=True)
        ),
    }


def _learner(name: str, tuned: Any) -> dict[str, Any]:
    """By what it is and not by its name, which a user may give to any model."""
    if isinstance(tuned, PooledForest):
        kind, trees, grid = "survival forest", tuned.forest.n_estimators, {"leaves": tuned.leaves}
        return {"kind": kind, "trees": trees, "grid": grid, "imputes": False, "balances": False}
    model = tuned.model
    while isinstance(model, Pipeline | TransformedTargetRegressor):
        model = model[-1] if isinstance(model, Pipeline) else model.regressor
    found = {
        "kind": "other",
        "name": name,
        "type": type(model).__name__,
        "grid": tuned.grid or {},
        "imputes": tuned.design is not None and tuned.design.impute,
        "balances": any(
            hasattr(value, "fit_resample")
            or (key.endswith(("class_weight", "scale_pos_weight")) and value is not None)
            for key, value in (tuned.get_params() | dict(tuned.grid or {})).items()
        ),
    }
    if isinstance(model, XGBoostTrees):
        found["kind"] = "forest" if model.num_parallel_tree > 1 else "boosting"
        found |= {"trees": model.num_parallel_tree, "rate": float(model.learning_rate)}
    return found


def _either(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def _spelt(value: Any) -> str:
    """A whole number in words, so that no reader and no gate can take it for a count of patients."""
    small, tens = _WORDS["numbers"]["small"], _WORDS["numbers"]["tens"]
    if not isinstance(value, int | np.integer) or not 0 <= value < 1000:
        return str(value)
    if value >= 100:
        return f"{small[value // 100]} hundred" + (
            f" and {_spelt(value % 100)}" * bool(value % 100)
        )
    if value < len(small):
        return small[value]
    return tens[value // 10 - 2] + (f"-{small[value % 10]}" if value % 10 else "")
