"""The sentences that every study says of its results, each made from the numbers."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from replication.evaluation.hospitals import NEW
from replication.evaluation.intervals import Estimate
from replication.wording import listing, metric_name, model_name

# With fewer, the prediction interval spans nearly all that is possible.
_FEWEST_HOSPITALS = 5
_EXAMPLE_RISK, _EXAMPLE_DAYS = 0.2, 5
# Odds, or stays, that are out by a quarter.
_TOLERABLE_SHIFT = np.log(1.25)


def choices(chosen: pd.DataFrame) -> str:
    """`chosen` has the rung and the learner that each training part of a contest chose."""

    def tally(side: str) -> str:
        counts = chosen[side].value_counts()
        if len(counts) == 1:
            return f"{model_name(counts.index[0])} every time"
        return listing(
            f"{model_name(name)} ({count} part{'s' * (count > 1)})"
            for name, count in counts.items()
        )

    return (
        f"The {len(chosen)} training parts chose {tally('regression')}. Among the learners they "
        f"chose {tally('machine_learning')}."
    )


def sample_size(needed: pd.DataFrame) -> str:
    """`needed` is as from `rp.sample_size`."""
    row = needed.iloc[0]
    enough = row["patients"] >= row["value"]
    return (
        f"By Riley's criteria, a regression with {row['parameters']:,} parameters and an "
        f"{metric_name(row['measure'])} of {row['expected']:g} needs {row['value']:,.0f} patients. "
        f"The {row['patients']:,} patients here are "
        + ("enough." if enough else "too few: expect overfitting, or use fewer predictors.")
    )


def within_hospitals(pooled: Estimate, within: Estimate) -> str:
    """A pooled AUROC can owe much to telling hospitals apart."""
    if pd.isna(within.value):
        return ""
    opening = "Among patients of one hospital, the final model has an AUROC of"
    if not within.high < pooled.low:
        return f"{opening} {within.value:.3f}."
    return (
        f"{opening} only {within.value:.3f}: the rest of its pooled {pooled.value:.3f} comes from "
        "telling hospitals apart."
    )


def new_hospital(summary: pd.DataFrame) -> str:
    """What a hospital that the model never saw can expect, from one model's `pool_hospitals`."""
    # Each metric has its own count: a small hospital has an intercept, and no AUROC.
    enough = summary[(summary["subgroup"] == NEW) & (summary["hospitals"] >= _FEWEST_HOSPITALS)]
    new = {row.metric: row for row in enough.dropna(subset="low").itertuples()}
    if not new:
        return "There are too few hospitals, or too few patients in them, to say what a new one can expect."
    sentences = []
    if row := new.get("auroc") or new.get("rmsle"):
        sentences.append(
            f"A new hospital can expect an {metric_name(row.metric)} of about {row.value:.2f}, and "
            f"between {row.low:.2f} and {row.high:.2f} (95% prediction interval)."
        )
    if row := new.get("calibration_intercept"):
        low, high = expit(logit(_EXAMPLE_RISK) + np.array([row.low, row.high]))
        sentences.append(
            f"Where the model says {_EXAMPLE_RISK:.0%}, the true risk in a new hospital could be "
            f"from {low:.0%} to {high:.0%}."
        )
    elif row := new.get("mean_log_error"):
        low, high = np.expm1(np.log1p(_EXAMPLE_DAYS) + np.array([row.low, row.high])).clip(0)
        sentences.append(
            f"Where the model says {_EXAMPLE_DAYS} days, the typical stay in a new hospital could "
            f"be from {low:.1f} to {high:.1f} days."
        )
    if row and max(-row.low, row.high) > _TOLERABLE_SHIFT:
        sentences.append(
            "Check it on that hospital's own patients, and recalibrate it, before use."
        )
    return " ".join(sentences)


def hospitals_off(scores: pd.DataFrame) -> str:
    """`scores` has a measure of calibration for each hospital, for which 0 is right."""
    shown = scores.dropna(subset="value")
    if shown.empty:
        return "Every hospital has too few patients or events."
    off = ((shown["low"] > 0) | (shown["high"] < 0)).sum()
    sentence = f"The 95% interval misses zero in {off} of the {len(shown)} hospitals"
    if len(shown) == len(scores):
        return f"{sentence}."
    return f"{sentence}; {len(scores) - len(shown)} more hospitals have too few patients or events."
