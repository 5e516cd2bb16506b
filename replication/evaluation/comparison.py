"""Does a model beat the baseline? The paired difference, and the rule that judges it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from replication.evaluation.intervals import Estimate, fold_interval, fold_scores

Verdict = Literal["better", "equivalent", "worse", "cannot tell"]
LOWER_IS_BETTER = {"brier", "rmsle", "rmse", "mae"}


@dataclass(frozen=True)
class Comparison:
    """`difference` is the model's score minus the baseline's, on the same patients."""

    model: str
    baseline: str
    metric: str
    difference: Estimate
    margin: float

    @property
    def gain(self) -> Estimate:
        """The difference, turned so that positive favours the model."""
        value, low, high = self.difference
        return Estimate(-value, -high, -low) if self.metric in LOWER_IS_BETTER else self.difference

    @property
    def verdict(self) -> Verdict:
        """Equivalence comes first: a difference can be certain and still too small to matter."""
        _, low, high = self.gain
        if -self.margin <= low and high <= self.margin:
            return "equivalent"
        if low > 0:
            return "better"
        return "worse" if high < 0 else "cannot tell"


def compare(
    predictions: pd.DataFrame, baseline: str, metric: str, margin: float
) -> list[Comparison]:
    """Every other model against the baseline, fold by fold, the most favourable first."""
    scores = fold_scores(predictions, metric)
    comparisons = [
        Comparison(model, baseline, metric, fold_interval(scores[model] - scores[baseline]), margin)
        for model in scores.columns.drop(baseline)
    ]
    return ranked(comparisons)


def ranked(comparisons: Iterable[Comparison]) -> list[Comparison]:
    return sorted(comparisons, key=lambda comparison: -comparison.gain.value)


def difference_rows(comparisons: list[Comparison]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": c.model, "metric": f"{c.metric}_difference", **c.difference._asdict()}
        for c in comparisons
    )
