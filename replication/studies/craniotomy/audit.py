"""The paper's results, checked against its own figures and against ours."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from replication.evaluation.comparison import Comparison
from replication.evaluation.intervals import Estimate, Z, fold_interval
from replication.evaluation.resampling import keep_model, validate
from replication.evaluation.splits import Split
from replication.models import Blend, StayScales
from replication.report.chapter import Chapter
from replication.report.ledger import Entry, recomputed, simulated, tested
from replication.report.names import split_name
from replication.report.published import Printed, published
from replication.report.results import estimate, select
from replication.studies.craniotomy.analysis import dependence
from replication.studies.craniotomy.variables import LABELS

PAPER = published("craniotomy")


class BedDays(NamedTuple):
    """A fitted ensemble that predicts on the scale of the paper's figures."""

    ensemble: Blend
    scales: StayScales

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.scales.expected(self.ensemble.predict(X))


def audit(
    chapter: Chapter,
    comparison: Comparison,
    families: list[str],
    importance: pd.Series,
    ensemble: Blend,
    folds: list[Split],
    scales: StayScales,
) -> list[Entry]:
    """`families` are those of the ensemble's members."""
    if not chapter.synthetic:
        claim = f"{PAPER['conclusion']}, in {chapter.source.title} (difference in RMSLE)"
        return [tested(claim, "Discussion", comparison, {"better"}, chapter.source.basis)]
    results = select(chapter.results.frame, method="published", model="ensemble")
    boosted = Estimate(families.count("boosted trees"))
    members = simulated(
        "Boosted trees among the best three", "Results", PAPER["boosted_members"], boosted
    )
    # Lift, importance and partial dependence follow from the group means that we fitted.
    refits = validate(
        {"ensemble": ensemble}, chapter.cohort, folds, {"ensemble": keep_model}
    ).findings["ensemble"]
    means = [BedDays(refit, scales) for refit in refits]
    return [
        *arithmetic(),
        *_errors(results),
        members,
        *_lift(chapter, results, means),
        *_explanations(chapter, importance, means),
    ]


def arithmetic() -> Iterator[Entry]:
    table1, admissions = PAPER["table1"], PAPER["admissions"]
    yield recomputed(
        "Admissions with a stay",
        "Table 1",
        table1["rows"],
        admissions["training"] - admissions["without_a_stay"],
    )
    for name in ("race", "elective", "admission_quarter", "comorbidities"):
        total = sum(facts[0] for facts in table1["groups"][name].values())
        yield recomputed(
            f"Admissions, from the levels of {LABELS[name].lower()}",
            "Table 1",
            table1["rows"],
            total,
        )
    for split, key in [("cv", "mean"), ("external", "external_mean")]:
        mean = np.mean(PAPER["table2"][split]["observed"])
        claim = f"Mean stay, from the ten observed means: {split_name(split)}"
        yield recomputed(
            claim, "Table 2", PAPER["stay"][key], Estimate(mean, mean - 0.05, mean + 0.05)
        )

    # For normal errors the standard error of an RMSLE is RMSLE / √(2n). Heavier tails widen it.
    half = Z * PAPER["rmsle"]["cv"] / np.sqrt(2 * 0.8 * table1["rows"])
    low, high = PAPER["rmsle_interval"]
    printed = Printed(f"{(high - low) / 2:.3f}")
    yield recomputed(
        "Half-width of the RMSLE's interval, from the sample size", "Results", printed, half
    )


def _errors(results: pd.DataFrame) -> Iterator[Entry]:
    for split, printed in PAPER["rmsle"].items():
        ours = estimate(results, split=split, metric="rmsle")
        yield simulated(
            f"Ensemble's RMSLE: {split_name(split)}", "Results", printed, ours, tuned=True
        )


def _lift(chapter: Chapter, results: pd.DataFrame, means: list[BedDays]) -> Iterator[Entry]:
    cohorts = {"cv": chapter.cohort, "external": chapter.external or chapter.cohort}
    for split, lines in PAPER["table2"].items():
        tenths = [np.array_split(np.sort(model.predict(cohorts[split].X)), 10) for model in means]
        for place in range(10):
            ours = {
                "predicted": fold_interval([own[place].mean() for own in tenths]),
                "observed": estimate(
                    results,
                    split=split,
                    metric="mean_observed",
                    subgroup=f"group {place + 1} of 10",
                ),
            }
            for line, printed in lines.items():
                yield simulated(
                    f"Mean {line} stay in tenth {place + 1}: {split_name(split)}",
                    "Table 2",
                    printed[place],
                    ours[line],
                    tuned=True,
                )


def _explanations(chapter: Chapter, importance: pd.Series, means: list[BedDays]) -> Iterator[Entry]:
    ranks = importance.rank(ascending=False)
    for name in PAPER["importance"]:
        top_five = f"<{len(PAPER['importance']) + 1}"
        yield simulated(
            f"Rank of importance: {LABELS[name]}",
            "Figure 3",
            top_five,
            Estimate(ranks[name]),
            tuned=True,
        )
    for name, levels in PAPER["partial_dependence"].items():
        by_fold = [
            dependence(model, chapter.cohort, name, chapter.min_cell)["value"] for model in means
        ]
        for level, printed in levels.items():
            ours = fold_interval([fold[level] for fold in by_fold])
            yield simulated(
                f"Partial dependence: {LABELS[name]}, {level}",
                "Figure 4",
                printed,
                ours,
                tuned=True,
            )
