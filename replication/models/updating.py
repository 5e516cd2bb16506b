"""Someone else's model, updated by as little or as much as the new patients call for."""

from typing import Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.linalg import lstsq
from numpy.typing import ArrayLike

from replication.extracts.risks import FURTHEST, LINEAR
from replication.models.base import TableEstimator
from replication.models.equation import CurveTerm, Equation, widened
from replication.models.logistic import fit_logistic, with_intercept
from replication.models.penalised import PenalisedDaysRegression, PenalisedRegression

Step = Literal["given", "intercept", "slope", "refitted"]
STEPS: tuple[Step, ...] = get_args(Step)


class Updated(TableEstimator):
    """Takes the given model's log odds, or its log(1 + days), in the column `LINEAR`.

    To be updated, a risk of 0 or 1 counts as the lowest or the highest of the others.

    Args:
        step: "given" changes nothing. "intercept" shifts every prediction, and "slope" also
            stretches them. "refitted" is a penalised regression with splines, on the given
            prediction and any other columns.

    Attributes:
        rung_: The step, as a regression names its rung.
        equation_: The model as plain data.
    """

    def __init__(self, step: Step = "intercept") -> None:
        self.step = step

    def fit(self, X: pd.DataFrame, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        X, outcome = self._training_table(X), np.asarray(y, float)
        self.rung_ = self.step
        is_event = bool(np.isin(outcome, (0, 1)).all())
        low, high = (-FURTHEST, FURTHEST) if self.step == "given" else _limits(X[LINEAR])
        linear = X[LINEAR].clip(low, high)
        if self.step == "refitted":
            regression = PenalisedRegression if is_event else PenalisedDaysRegression
            fitted = regression("splines").fit(X.assign(**{LINEAR: linear}), outcome, groups)
            self.equation_: Equation = fitted.equation_
            return self
        self.equation_ = Equation(
            [CurveTerm(LINEAR, low, high, 0.0, False, [], [0.0, 0.0], [[1.0], [0.0]])],
            products=[[0, 0], [1, 0]],
            coef=self._line(linear.to_numpy(), outcome, is_event),
            long_label=None,
            scale="log odds" if is_event else "log days",
            limits=[-FURTHEST if is_event else 0.0, FURTHEST],
        )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Risks, or days."""
        table = self._new_table(X)
        return self.equation_.predict(table)

    def _line(self, linear: np.ndarray, y: np.ndarray, is_event: bool) -> list[float]:
        if self.step == "given":
            return [0.0, 1.0]
        X, offset = with_intercept(linear), np.zeros(len(y))
        if self.step == "intercept":
            X, offset = X[:, :1], linear
        coef = fit_logistic(X, y, offset).coef if is_event else lstsq(X, np.log1p(y) - offset)[0]
        return [*coef.tolist(), 1.0][:2]


def _limits(linear: pd.Series) -> tuple[float, float]:
    """None in effect, except on a side where some risks are certain."""
    others = linear[linear.abs() < FURTHEST]
    low, high = widened(others.min(), others.max())
    return (
        low if linear.min() <= -FURTHEST else -FURTHEST,
        high if linear.max() >= FURTHEST else FURTHEST,
    )
