"""A forest, or any regressor, for the days left up to a limit, pooled over all days of a stay.

They take `event` and `groups` as `StayForest` does. With one seed, all that are tuned are scored
on the same days of the same held-out patients, so that their losses can be compared.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from replication.models.base import DaysModel, as_endings
from replication.models.censoring import censoring_weights
from replication.models.days_left import StayForest
from replication.models.design import Design, fresh_design, held_out_fold, matrix_for
from replication.models.survival_forest import SurvivalForest
from replication.models.tuning import (
    Grid,
    HeldOut,
    as_groups,
    deal_folds,
    patients_of,
    seeded,
    tune,
    with_choice,
)

# Neighbouring days of a stay say nearly the same, so more of them than this only cost time.
_MOST_DAYS, _MOST_DAYS_IN_A_TREE = 40_000, 5_000
# No further inner fold is used once this many patients have been held out.
_ENOUGH_PATIENTS = 1200


class PooledLearner(DaysModel):
    """Any scikit-learn regressor as a model of the days left. The arguments are as for `LogDays`.

    It gives no curves, so it can enter the contest but cannot be the final model.

    Attributes:
        held_out_loss_: The chosen setting's mean squared error on held-out patients.
    """

    def __init__(
        self,
        design: Design | None,
        model: Any,
        grid: Grid | None = None,
        limit: int = 30,
        random_state: int | None = 0,
        inner_folds: int = 3,
    ) -> None:
        self.design = design
        self.model = model
        self.grid = grid
        self.limit = limit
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
        known = known_rows(days, endings, self.limit, self.random_state)
        table, target = table.iloc[known], np.minimum(days[known], self.limit)
        patients, self.limits_ = patients[known], (float(target.min()), float(target.max()))
        parts = (
            held_out_fold(self.design, table, target, patients, test, self._days_by)
            for test in inner_tests(patients, self.inner_folds, self.random_state)
        )

        def squared_error(rows: np.ndarray, predicted: np.ndarray) -> float:
            return np.mean((predicted - target[rows]) ** 2)

        model = seeded(self.model, self.random_state)
        # A regressor that has not converged is judged by its error, like any other.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            choice = tune(model, self.grid, parts, squared_error, need_predictions=True)
            self.best_params_, self.held_out_loss_ = choice.params, choice.loss
            self.design_, self.model_ = fresh_design(self.design), with_choice(model, choice)
            matrix = self.design_.fit_transform(table, target, patients)
            self.model_.fit(
                matrix_for(self.model_, matrix), target, **as_groups(self.model_, patients)
            )
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The expected days left, up to the limit."""
        table = self._new_table(X)
        return self._days_by(self.model_, matrix_for(self.model_, self.design_.transform(table)))

    def _days_by(self, model: Any, matrix: Any) -> np.ndarray:
        return model.predict(matrix).astype(float).clip(*self.limits_)


class PooledForest(StayForest):
    """A survival forest that follows each stay up to the limit. Its curves are its leaves' own.

    Attributes:
        held_out_loss_: The chosen leaf size's mean squared error on held-out patients.
    """

    def __init__(
        self,
        forest: SurvivalForest,
        leaves: tuple[int, ...] = (10, 40),
        limit: int = 30,
        random_state: int | None = 0,
        inner_folds: int = 3,
    ) -> None:
        self.forest = forest
        self.leaves = leaves
        self.limit = limit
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
        known = known_rows(days, endings, self.limit, self.random_state)
        days, endings = np.minimum(days, self.limit), np.where(days > self.limit, 0, endings)
        self.design_ = Design("listed", scale=False, impute=False, sparse_above=np.inf).fit(table)
        matrix = self.design_.transform(table)

        def grown(forest: SurvivalForest, rows: np.ndarray) -> SurvivalForest:
            share = min(forest.max_samples or 1.0, _MOST_DAYS_IN_A_TREE / rows.sum())
            return forest.set_params(max_samples=share).fit(matrix[rows], days[rows], endings[rows])

        def held_out(rows: np.ndarray) -> HeldOut:
            train = ~np.isin(patients, patients[rows])
            return HeldOut(rows, lambda forest: grown(forest, train).predict(matrix[rows]))

        tests = inner_tests(patients[known], self.inner_folds, self.random_state)
        # A forest cannot be grown unless some stay has ended.
        parts = (held_out(known[test]) for test in tests if endings[known[~test]].any())

        def squared_error(rows: np.ndarray, predicted: np.ndarray) -> float:
            return np.mean((predicted - days[rows]) ** 2)

        forest, grid = seeded(self.forest, self.random_state), {"min_samples_leaf": self.leaves}
        choice = tune(forest, grid, parts, squared_error, need_predictions=True)
        self.held_out_loss_ = choice.loss
        self.forest_ = grown(clone(forest).set_params(**choice.params), np.ones(len(days), bool))
        return self


def pooled_forest(leaves: Sequence[int] = (10, 40), trees: int = 60) -> PooledForest:
    """One survival forest (Ishwaran et al., 2008) for all days of a stay, for `compare_models`.

    Args:
        leaves: The values to try for the fewest rows in a leaf.
        trees: The number of trees. Each draws half of the stay-days, up to 5,000.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X, days_left = pd.DataFrame({"ventilated": [0, 1] * 60}), [2, 45] * 60
        >>> rp.models.pooled_forest([5], 10).fit(X, days_left).predict(X[:2]).tolist()
        [2.0, 30.0]
    """
    return PooledForest(
        SurvivalForest(trees, max_features=0.3, n_cuts=10, max_samples=0.5, criterion="poisson"),
        tuple(leaves),
    )


def known_rows(days: np.ndarray, endings: np.ndarray, limit: int, seed: int | None) -> np.ndarray:
    """Positions of rows whose days are known up to the limit, which together stand for all rows.

    Each is drawn about as often as its censoring weight says, so no model has to take weights.
    A large cohort's rows are drawn less often, which thins all of its stays alike.
    """
    weight = censoring_weights(days, endings > 0, limit)
    expected = weight * min(1, _MOST_DAYS / weight.sum())
    # A stream of its own, since simulated predictors may have come from this very seed.
    (rng,) = np.random.default_rng(seed).spawn(1)
    drawn = np.floor(expected + rng.random(len(days)))
    return np.arange(len(days)).repeat(drawn.astype(int))


def inner_tests(patients: np.ndarray, n_folds: int, seed: int | None) -> Iterator[np.ndarray]:
    fold = deal_folds(n_folds, patients, seed=seed)
    for number in np.unique(fold):
        yield fold == number
        if len(np.unique(patients[fold <= number])) >= _ENOUGH_PATIENTS:
            return
