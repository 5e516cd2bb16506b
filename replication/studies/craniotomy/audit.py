"""The paper's results, checked against its own figures and against ours."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from replication.evaluation.comparison import Comparison
from replication.evaluation.intervals import Estimate, Z
from replication.report.chapter import Chapter
from replication.report.ledger import Entry, bounded, recomputed, simulated, tested
from replication.report.names import split_name
from replication.report.published import Printed, published
from replication.report.results import estimate, select
from replication.studies.craniotomy.variables import LABELS

PAPER = published("craniotomy")


def audit(
    chapter: Chapter,
    comparison: Comparison,
    families: list[str],
    importance: pd.Series,
    dependence: dict[str, pd.DataFrame],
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
    return [
        *arithmetic(),
        *_errors(results),
        members,
        *_lift(results),
        *_explanations(importance, dependence),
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


def _lift(results: pd.DataFrame) -> Iterator[Entry]:
    for split, lines in PAPER["table2"].items():
        for line, means in lines.items():
            for number, printed in enumerate(means, start=1):
                ours = estimate(
                    results, split=split, metric=f"mean_{line}", subgroup=f"group {number} of 10"
                )
                yield simulated(
                    f"Mean {line} stay in tenth {number}: {split_name(split)}",
                    "Table 2",
                    printed,
                    ours,
                )


def _explanations(importance: pd.Series, dependence: dict[str, pd.DataFrame]) -> Iterator[Entry]:
    ranks = importance.rank(ascending=False)
    for name in PAPER["importance"]:
        top_five = f"<{len(PAPER['importance']) + 1}"
        yield bounded(
            f"Rank of importance: {LABELS[name]}", "Figure 3", top_five, Estimate(ranks[name])
        )
    for name, levels in PAPER["partial_dependence"].items():
        for level, printed in levels.items():
            ours = Estimate(dependence[name]["value"][level])
            yield simulated(
                f"Partial dependence: {LABELS[name]}, {level}", "Figure 4", printed, ours
            )
