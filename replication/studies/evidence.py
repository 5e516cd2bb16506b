"""What the panel's analysis found: each cohort's gains, and their pooling by the plan."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from replication.evaluation.intervals import Estimate, Z, fold_error, fold_interval
from replication.evaluation.pooling import Pooled, pool_sources
from replication.evaluation.scoring import as_gain
from replication.evaluation.verdicts import verdict_on_claim
from replication.paths import DATA
from replication.studies.open_data import Entry, Question, open_cohorts

EVIDENCE = DATA / "evidence"
METRICS = {"event": "auroc", "days": "rmsle", "stays": "r2"}
MARGINS = {"event": 0.01, "days": 0.01, "stays": 0.02}
LARGE_ROWS, CAUGHT_UP = 5_000, -0.005

# Two models' names. The gain is that of the first over the second.
Pair = tuple[str, str]


class PlannedClaim(Entry):
    """An entry of data/evidence/plan.yml."""

    study: str
    kind: str
    claims_gain: bool
    published: Pair
    fair: Pair
    further: tuple[Pair, ...] = ()

    def verdict(self, gain: Estimate) -> str:
        return verdict_on_claim(gain, MARGINS[self.kind], self.claims_gain)


@cache
def planned_claims() -> dict[str, PlannedClaim]:
    listed = yaml.safe_load((EVIDENCE / "plan.yml").read_text("utf-8"))
    return {study: PlannedClaim(study=study, **plan) for study, plan in listed.items()}


@dataclass(frozen=True)
class Result:
    """One question's files: who the `patients` are, and what the analysis `found`."""

    question: Question
    patients: dict[str, Any]
    found: dict[str, Any]

    @property
    def kind(self) -> str:
        return self.patients["kind"]

    def score(self, model: str) -> Estimate:
        return fold_interval(self.found["by_fold"][model], repeats=self.found["deals"])

    def gain(self, pair: Pair) -> Estimate:
        difference = fold_interval(self.differences(pair), repeats=self.found["deals"])
        return as_gain(difference, METRICS[self.kind])

    def differences(self, pair: Pair) -> np.ndarray:
        return np.subtract(*(self.found["by_fold"][model] for model in pair))


@dataclass(frozen=True)
class Evidence:
    """One seed's results, in a folder that the panel's notebook has filled."""

    folder: Path = EVIDENCE
    seed: int = 0

    @cached_property
    def results(self) -> list[Result]:
        # Who the patients are does not depend on the seed, so only the first has it.
        patients = Evidence()._files("patients", 0) | self._files("patients", 0)
        found = self._files("analysis", self.seed)
        return [
            Result(question, patients[question.name], found[question.name])
            for question in _questions()
            if "by_fold" in found.get(question.name, {})
        ]

    @cached_property
    def refused(self) -> dict[str, str]:
        """The reason, by the question's name."""
        found = self._files("analysis", self.seed)
        return {name: own["refused"] for name, own in found.items() if "refused" in own}

    @property
    def unanalysed(self) -> dict[str, str]:
        """As `refused`, with the questions that were never put."""
        done = {own.question.name for own in self.results}
        others = [question.name for question in _questions() if question.name not in done]
        return dict.fromkeys(others, "It was not run.") | self.refused

    def gains(self, kind: str, pair: Pair) -> pd.DataFrame:
        """A row for each cohort with this kind of outcome."""
        rows = [
            _about(own)
            | own.gain(pair)._asdict()
            | {"error": fold_error(own.differences(pair), repeats=own.found["deals"])}
            for own in self.results
            if own.kind == kind
        ]
        return pd.DataFrame(rows, columns=_COLUMNS)

    def calibration(self, model: str, metric: str) -> pd.DataFrame:
        """As `gains`, for a model's calibration intercept or slope."""
        rows = []
        for own in self.results:
            if own.kind == "event" and not own.question.data.sampled_by_outcome:
                scores = pd.DataFrame(own.found["calibration"]).set_index(["model", "metric"])
                found = Estimate(*scores.loc[(model, metric), list(Estimate._fields)].astype(float))
                rows.append(_about(own) | found._asdict() | {"error": _error(found)})
        return pd.DataFrame(rows, columns=_COLUMNS)

    @cached_property
    def curves(self) -> dict[str, pd.DataFrame]:
        """The trees' gain at each size, by cohort. Its interval allows for the draw and the test."""
        curves = {}
        for name, found in self._files("curve", self.seed).items():
            if "refused" in found:
                continue
            draws = pd.DataFrame(found["draws"])
            sizes = draws.assign(variance=_error(draws) ** 2).groupby("rows")
            curve = sizes[["value", "events", "variance"]].mean()
            half = Z * np.sqrt(curve.pop("variance") + sizes["value"].sem().fillna(0) ** 2)
            curves[name] = curve.assign(low=curve["value"] - half, high=curve["value"] + half)
        return curves

    def _files(self, step: str, seed: int) -> dict[str, dict[str, Any]]:
        paths = sorted((self.folder / f"seed-{seed}" / step).glob("*.json"))
        return {path.stem: json.loads(path.read_text("utf-8")) for path in paths}


def pooled(rows: pd.DataFrame, equal: bool = False) -> Pooled:
    """Of rows from `gains` or `calibration`."""
    return pool_sources(rows["value"], rows["error"], rows["source"], equal)


def closest(rows: pd.DataFrame, study: str) -> pd.DataFrame:
    near = [name for name, data in open_cohorts().items() if study in data.closest_to]
    return rows[rows["cohort"].isin(near)]


def caught_up(curve: pd.DataFrame) -> int | None:
    """The size from which trees are never behind by more than the plan allows."""
    level = (curve["value"] > CAUGHT_UP)[::-1].cummin()[::-1]
    return int(level.idxmax()) if level.any() else None


_COLUMNS = ["cohort", "source", "rows", "events", *Estimate._fields, "error"]


def _about(result: Result) -> dict[str, Any]:
    data = result.question.data
    sizes = {key: result.found[key] for key in ("rows", "events")}
    return {"cohort": data.name, "source": data.shares or data.name} | sizes


def _error(estimate: Any) -> Any:
    return (estimate.high - estimate.low) / (2 * Z)


def _questions() -> list[Question]:
    return [question for data in open_cohorts().values() for question in data.questions]
