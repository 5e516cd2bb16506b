"""Discrete-time hazard models of the days left (Tutz and Schmid, 2016), pooled over all days of a stay.

Each stay-day is followed for up to `limit` days, and each of those is a period in which the patient
leaves or does not. An open stay gives the periods that were seen, so it needs no weight. `event`
and `groups` are as for `StayForest`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.models.base import DaysModel, as_endings
from replication.models.design import Design, fresh_design
from replication.models.equation import Equation
from replication.models.penalised import PenalisedRegression, Rung
from replication.models.pooled import inner_tests, known_rows
from replication.models.stay_curves import BoostedLogOdds, Hazards, looking_ahead, tree_matrix
from replication.models.trees import boosted_trees
from replication.models.tuning import Grid, HeldOut, patients_of, seeded, tune, with_choice

# A stay has one ending, however many days look ahead to it. So more periods only cost time.
_PERIODS_PER_PATIENT, _FEWEST_PERIODS, _MOST_PERIODS = 25, 10_000, 50_000
_SHARE_OF_DEPARTURES = 1 / 3
# With fewer patients who went home, or fewer who did not, everyone gets the same chance of it.
_FEWEST_OF_AN_ENDING = 10


class Periods(NamedTuple):
    """A sample of periods: each one's stay-day, its days ahead, and how the stay ended in it, or 0."""

    row: np.ndarray
    ahead: np.ndarray
    ending: np.ndarray
    shift: float


def sample_periods(
    days: np.ndarray, endings: np.ndarray, limit: int, n_patients: int, seed: int | None
) -> Periods:
    """A case-control sample, which changes the log odds by `shift` alone (Prentice and Pyke, 1979)."""
    size = np.clip(_PERIODS_PER_PATIENT * n_patients, _FEWEST_PERIODS, _MOST_PERIODS)
    leaves = (endings > 0) & (days >= 1) & (days <= limit)
    quiet = np.r_[0, (np.minimum(days, limit).astype(int) - leaves).cumsum()]
    if not leaves.any() or not quiet[-1]:
        raise ValueError(f"Within {limit} days, some patients must leave and some must stay.")
    # A stream of its own, since simulated predictors may have come from this very seed.
    (rng,) = np.random.default_rng(seed).spawn(1)
    n_left = min(int(leaves.sum()), int(max(size * _SHARE_OF_DEPARTURES, size - quiet[-1])))
    left = rng.choice(np.flatnonzero(leaves), n_left, replace=False)
    drawn = rng.choice(quiet[-1], min(quiet[-1], size - n_left), replace=False)
    stayed = np.searchsorted(quiet, drawn, side="right") - 1
    return Periods(
        row=np.r_[left, stayed],
        ahead=np.r_[days[left], drawn - quiet[stayed] + 1],
        ending=np.r_[endings[left], np.zeros(len(stayed), int)],
        shift=float(np.log(len(drawn) / quiet[-1] * leaves.sum() / n_left)),
    )


class HazardModel(DaysModel):
    """With `curves`, it also learns which departures are for home.

    Attributes:
        hazards_: The fitted model, as plain data.
    """

    limit: int
    curves: bool
    hazards_: Hazards

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The expected days left, up to the limit."""
        table = self._new_table(X)
        return self.hazards_.predict(table)

    def predict_curves(self, X: ArrayLike, times: ArrayLike) -> np.ndarray:
        """The chance of still staying after each of `times`, and of being home: 2 × rows × times."""
        table = self._new_table(X)
        return self.hazards_.predict_curves(table, times)

    def _going_home(
        self, X: pd.DataFrame, periods: Periods, patients: np.ndarray
    ) -> Equation | float | None:
        if not self.curves:
            return None
        left = periods.ending > 0
        row, home = periods.row[left], periods.ending[left] == 1
        if min(len(np.unique(patients[row[own]])) for own in (home, ~home)) < _FEWEST_OF_AN_ENDING:
            return float(home.mean())
        table = looking_ahead(X.iloc[row], periods.ahead[left])
        return PenalisedRegression("splines").fit(table, home, patients[row]).equation_


class HazardRegression(HazardModel):
    """`PenalisedRegression` of leaving in each period. Time enters as in `looking_ahead`.

    Attributes:
        model_: The regression, whose columns are those of `looking_ahead`.
        rung_: The rung that predicts.
        rungs_: Each rung's `Hazards`.
    """

    def __init__(
        self, rung: Rung | Literal["best"] = "best", limit: int = 30, curves: bool = True
    ) -> None:
        self.rung = rung
        self.limit = limit
        self.curves = curves

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        event: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        table, days = self._training_data(X, y)
        endings, patients = as_endings(event, days), patients_of(table, groups)
        periods = sample_periods(days, endings, self.limit, len(np.unique(patients)), seed=0)
        sampled = looking_ahead(table.iloc[periods.row], periods.ahead)
        self.model_ = PenalisedRegression(self.rung)
        self.model_.fit(sampled, periods.ending > 0, patients[periods.row])
        self.rung_, self.equation_ = self.model_.rung_, self.model_.equation_
        self.rungs_ = {
            rung: Hazards(fitted.equation_, periods.shift, self.limit)
            for rung, fitted in self.model_.rungs_.items()
        }
        home = self._going_home(table, periods, patients)
        self.hazards_ = replace(self.rungs_[self.rung_], home=home)
        return self


class DayAlone(HazardRegression):
    """The same for everyone who has stayed equally long: what one knows without opening a chart."""

    def _training_table(self, X: ArrayLike) -> pd.DataFrame:
        return super()._training_table(pd.DataFrame(X)[["day"]])


class BoostedHazard(HazardModel):
    """XGBoost's trees for leaving in each period.

    Attributes:
        held_out_loss_: The chosen setting's mean squared error in days, on held-out patients.
    """

    def __init__(
        self,
        design: Design | None,
        model: Any,
        grid: Grid | None = None,
        limit: int = 30,
        curves: bool = True,
        random_state: int | None = 0,
        inner_folds: int = 3,
    ) -> None:
        self.design = design
        self.model = model
        self.grid = grid
        self.limit = limit
        self.curves = curves
        self.random_state = random_state
        self.inner_folds = inner_folds

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        event: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        table, days = self._training_data(X, y)
        endings, patients = as_endings(event, days), patients_of(table, groups)
        seed, limit = self.random_state, self.limit
        periods = sample_periods(days, endings, limit, len(np.unique(patients)), seed)
        sampled, whose = table.iloc[periods.row], patients[periods.row]
        leaves, known = (periods.ending > 0).astype(float), known_rows(days, endings, limit, seed)

        def encoded(train: np.ndarray) -> tuple[Design, np.ndarray]:
            design = fresh_design(self.design)
            matrix = design.fit_transform(sampled[train], leaves[train], whose[train])
            return design, tree_matrix(matrix, sampled[train], periods.ahead[train])

        def held_out(rows: np.ndarray) -> HeldOut:
            test = np.isin(whose, patients[rows])
            design, matrix = encoded(~test)
            watched = tree_matrix(design.transform(sampled), sampled, periods.ahead)[test]

            def predict(trees: Any) -> np.ndarray:
                trees.fit(matrix, leaves[~test], eval_set=[(watched, leaves[test])])
                best = BoostedLogOdds(design, trees.get_booster()[: trees.best_iteration + 1])
                return Hazards(best, periods.shift, limit).predict(table.iloc[rows])

            return HeldOut(rows, predict)

        def squared_error(rows: np.ndarray, predicted: np.ndarray) -> float:
            return np.mean((predicted - np.minimum(days[rows], limit)) ** 2)

        tests = inner_tests(patients[known], self.inner_folds, seed)
        model = seeded(self.model, seed)
        choice = tune(model, self.grid, (held_out(known[test]) for test in tests), squared_error)
        self.best_params_, self.held_out_loss_ = choice.params, choice.loss
        self.design_, matrix = encoded(np.ones(len(leaves), bool))
        self.model_ = with_choice(model, choice).fit(matrix, leaves)
        trees = BoostedLogOdds(self.design_, self.model_.get_booster())
        home = self._going_home(table, periods, patients)
        self.hazards_ = Hazards(trees, periods.shift, limit, home)
        return self


def pooled_boosting(depths: Sequence[int] = (2, 4), learning_rate: float = 0.1) -> BoostedHazard:
    """XGBoost (Chen and Guestrin, 2016) for the daily hazard of leaving, for `compare_models`.

    Args:
        depths: The depths to try. The number of trees is tuned too.
        learning_rate: Each tree's weight. Smaller is slower, and often slightly better.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X, days_left = pd.DataFrame({"ventilated": [0, 1] * 300}), [2, 45] * 300
        >>> rp.models.pooled_boosting([2]).fit(X, days_left).predict(X[:2]).round().tolist()
        [2.0, 30.0]
    """
    trees = boosted_trees(depths, learning_rate)
    return BoostedHazard(trees.design, trees.model, trees.grid)
