"""The regression side of the contest: straight lines, splines, then two-way interactions."""

from copy import copy
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.extracts.plausibility import widened
from replication.extracts.values import is_label
from replication.models.base import DaysModel, RiskModel, TableEstimator
from replication.models.equation import (
    CurveTerm,
    Equation,
    EquationTerm,
    LevelsTerm,
    Scale,
    factors_of,
)
from replication.models.interactions import interaction_blocks
from replication.models.penalties import Block, Ridge, constant, extend, support
from replication.models.terms import CodeTerm, level_positions, levels_seen
from replication.models.training_rows import TrainingRows
from replication.models.tuning import patients_of

Rung = Literal["lines", "splines", "interactions"]
RUNGS: tuple[Rung, ...] = ("lines", "splines", "interactions")

# Twice the log of a Bayes factor that Kass and Raftery (1995) call strong.
_CLEAR_SUPPORT = 6.0
# The label with the most levels needs no columns, and has no interactions, if it has more than this.
_LONG_LABEL = 100
# Any other label has columns for so many of its commonest levels.
_MOST_LEVELS = 300
# A risk stays within 1e-13 of 0 and 1.
_LOG_ODDS_LIMITS = [-30.0, 30.0]


class _Ladder(TableEstimator):
    rung: Rung | Literal["best"]

    def _climb(
        self,
        X: pd.DataFrame,
        y: np.ndarray,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        scale: Scale,
    ) -> Self:
        if self.rung not in (*RUNGS, "best"):
            raise ValueError(f"rung must be one of {(*RUNGS, 'best')}, not {self.rung!r}.")
        rows, weight, patient = _by_patient(patients_of(y, groups), sample_weight)
        X, y, is_event = X.iloc[rows], y[rows], scale == "log odds"
        if is_event and not np.ptp(y):
            raise ValueError("The rows that have weight hold only one class.")
        centre, self.spread_ = (0.0, 1.0) if is_event else (y.mean(), float(y.std()) or 1.0)
        limits = _limits(y, scale)
        terms, long_label, levels = _terms(X)
        level = None if long_label is None else level_positions(X[long_label], levels)
        sample = TrainingRows(
            X, terms, level, (y - centre) / self.spread_, weight, patient, is_event
        )
        fits, self.support_, best = _fit_rungs(sample, self.rung)

        self.rungs_: dict[Rung, Self] = {}
        rungs = {rung: copy(self).set_params(rung=rung) for rung in fits}
        for rung, fit in fits.items():
            coef, effects = np.split(fit.coef * self.spread_, [len(fit.products)])
            coef[0] += centre
            coded = (
                None if long_label is None else CodeTerm(long_label, levels, effects.tolist(), 0)
            )
            equation = Equation(terms, fit.products.tolist(), coef.tolist(), coded, scale, limits)
            rungs[rung].rung_, rungs[rung].ridge_, rungs[rung].equation_ = rung, fit, equation
        self.rungs_ = rungs
        self.rung_: Rung = best if self.rung == "best" else self.rung
        self.ridge_: Ridge = fits[self.rung_]
        self.equation_: Equation = rungs[self.rung_].equation_
        return self


class PenalisedRegression(RiskModel, _Ladder):
    """Logistic regression with ridge penalties chosen by marginal likelihood. Nothing is random.

    A missing number is the median, with an effect of its own, and a missing label is a level.
    A number beyond the training range, or far out in its last hundredth, counts as that limit.
    A new level gets the average effect.

    Args:
        rung: "lines", "splines" or "interactions", each of which adds to the one before. "best"
            fits all three, and keeps the simpler unless the next has a Bayes factor above 20.

    Attributes:
        rung_: The rung that predicts.
        rungs_: A fitted model for each rung, up to the one asked for.
        support_: Twice the log of each rung's Bayes factor against straight lines.
        equation_: The model as plain data.
        ridge_: Its penalties, and its coefficients' uncertainty.

    Example:
        >>> import replication as rp
        >>> import numpy as np
        >>> import pandas as pd
        >>> X = pd.DataFrame({"sodium": np.linspace(120, 160, 400)})
        >>> died = (X["sodium"] - 140).abs() > 12
        >>> rp.models.PenalisedRegression().fit(X, died).rung_
        'splines'
    """

    def __init__(self, rung: Rung | Literal["best"] = "best") -> None:
        self.rung = rung

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """`groups` names each row's patient. Only the ratios of the weights matter."""
        return self._climb(*self._training_data(X, y), groups, sample_weight, "log odds")

    def _risk(self, X: pd.DataFrame) -> np.ndarray:
        return self.equation_.predict(X)


class PenalisedDaysRegression(DaysModel, _Ladder):
    """`PenalisedRegression` for days. No prediction is far above training's longest stay.

    Args:
        rung: As for `PenalisedRegression`.
        log: Learn log(1 + days) and predict the typical stay. False fits the days as they are.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X = pd.DataFrame({"approach": ["open", "keyhole"] * 50})
        >>> rp.models.PenalisedDaysRegression().fit(X, [7, 2] * 50).predict(X[:2]).round(1).tolist()
        [7.0, 2.0]
    """

    def __init__(self, rung: Rung | Literal["best"] = "best", log: bool = True) -> None:
        self.rung = rung
        self.log = log

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """`groups` names each row's patient. Only the ratios of the weights matter."""
        table, days = self._training_data(X, y)
        if self.log:
            return self._climb(table, np.log1p(days), groups, sample_weight, "log days")
        return self._climb(table, days, groups, sample_weight, "plain")

    def predict(self, X: ArrayLike) -> np.ndarray:
        table = self._new_table(X)
        return self.equation_.predict(table)


Regression = PenalisedRegression | PenalisedDaysRegression


def _limits(y: np.ndarray, scale: Scale) -> list[float]:
    """Of a prediction. An equation prints them, so they are too coarse to tell anyone's stay."""
    if scale == "plain":
        return [float(y.min()), widened(y.min(), y.max())[1]]
    return _LOG_ODDS_LIMITS if scale == "log odds" else [0.0, float(np.ceil(2 * y.max()) / 2)]


def _by_patient(
    patients: np.ndarray, sample_weight: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that have weight, each patient's together; their weights; and their patients."""
    weight = np.ones(len(patients)) if sample_weight is None else np.asarray(sample_weight, float)
    if weight.shape != patients.shape:
        raise ValueError(
            f"sample_weight must hold a number for each of the {len(patients):,} rows."
        )
    if not (np.isfinite(weight).all() and (weight >= 0).all() and weight.any()):
        raise ValueError("Each weight must be finite and not negative, and not all can be zero.")
    rows = np.flatnonzero(weight)
    patient = pd.factorize(patients[rows], use_na_sentinel=False)[0]
    order = np.argsort(patient, kind="stable")
    return rows[order], weight[rows[order]] / weight[rows].mean(), patient[order]


def _terms(X: pd.DataFrame) -> tuple[list[EquationTerm], str | None, list[str | None]]:
    """The terms, and the name and levels of the long label if there is one."""
    levels = {name: levels_seen(column) for name, column in X.items() if is_label(column)}
    long_labels = [name for name in levels if len(levels[name]) > _LONG_LABEL]
    long_label = max(long_labels, key=lambda name: len(levels[name]), default=None)
    # The time of a fit grows with the cube of its columns, so many numbers get fewer knots each.
    n_numbers = sum(X[name].nunique() > 2 for name in X if name not in levels)
    n_knots = next((k for k in (7, 5, 4) if n_numbers * (k - 2) <= min(200, len(X) / 20)), 3)
    n_knots = max(n_knots, 4 if n_numbers <= 100 else 3)
    terms = [
        LevelsTerm.learn(column, _MOST_LEVELS)
        if name in levels
        else CurveTerm.learn(column, n_knots)
        for name, column in X.items()
        if name != long_label
    ]
    return terms, long_label, levels.get(long_label, [])


def _fit_rungs(
    sample: TrainingRows, last: str
) -> tuple[dict[Rung, Ridge], dict[Rung, float], Rung]:
    """Each rung starts from the one below. Returns the fits, their support, and the best."""
    lines, bends = _main_effects(sample)
    fit = constant(sample)
    fit, linear = extend(sample, fit, np.full(len(sample.y), fit.coef[0]), lines)
    fits: dict[Rung, Ridge] = {"lines": fit}
    supports: dict[Rung, float] = {"lines": 0.0}
    best: Rung = "lines"
    for below, rung in pairwise(RUNGS):
        if below == last:
            break
        blocks, chance = (
            (bends, 0.0) if rung == "splines" else interaction_blocks(sample, fit, linear)
        )
        fit, linear = extend(sample, fit, linear, blocks)
        fits[rung] = fit
        supports[rung] = supports[below] + support(sample, fit, fits[below]) - chance
        if supports[rung] > max(supports[best], supports[below]) + _CLEAR_SUPPORT:
            best = rung
    return fits, supports, best


def _main_effects(sample: TrainingRows) -> tuple[list[Block], list[Block]]:
    """The blocks of the first rung, and those that the second adds."""
    lines, bends = [], []
    for term, own in zip(sample.terms, factors_of(sample.terms), strict=True):
        products = np.column_stack([own, np.zeros_like(own)])
        if isinstance(term, LevelsTerm):
            lines.append(Block("lines", products))
            continue
        lines += [Block("lines", products[[place]]) for place in range(term.straight_width)]
        if term.width > term.straight_width:
            bends.append(Block("bends", products[term.straight_width :]))
    if sample.level is not None:
        lines.append(Block("long label", None))
    return lines, bends
