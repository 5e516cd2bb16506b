"""Boosted trees and forests, tuned and ready to use. All are XGBoost's, which stores as plain data."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
lazy import xgboost

from replication.models.classifiers import Tuned
from replication.models.design import Design
from replication.models.log_days import LogDays

_DEEPEST_IN_A_FOREST, _BINS, _ROUNDS_BETWEEN_CHECKS = 12, 64, 4
# A forest's trees draw no more rows than this, and then so many of them share each draw.
MOST_ROWS_IN_A_TREE, _TREES_TO_A_DRAW = 50_000, 5
_PASSED_TO_XGBOOST = {
    "objective", "learning_rate", "max_depth", "min_child_weight", "subsample", "colsample_bynode",
    "num_parallel_tree",
}  # fmt: skip


def boosted_trees(
    depths: Sequence[int] = (1, 3, 6), learning_rate: float = 0.1, seed: int = 0
) -> Tuned:
    """XGBoost (Chen and Guestrin, 2016), calibrated, with its depth and number of trees tuned.

    Args:
        depths: The depths to try. Trees of depth 1 have no interactions.
        learning_rate: Each tree's weight. Smaller is slower, and often slightly better.
        seed: Seeds the inner folds, and the rows and columns that each tree draws.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> model = rp.models.boosted_trees([1], 0.5).fit(patients[["age"]], patients["died"])
        >>> model.best_params_["max_depth"]
        1
    """
    booster = _boosting("binary:logistic", learning_rate)
    return Tuned(_design(), booster, {"max_depth": list(depths)}, random_state=seed)


def boosted_days(
    depths: Sequence[int] = (2, 4, 6), learning_rate: float = 0.1, seed: int = 0
) -> LogDays:
    """XGBoost (Chen and Guestrin, 2016) for the typical stay, with its depth and number of trees tuned.

    Args:
        depths: The depths to try.
        learning_rate: Each tree's weight. Smaller is slower, and often slightly better.
        seed: Seeds the inner folds, and the rows and columns that each tree draws.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> model = rp.models.boosted_days([2], 0.5).fit(patients[["age"]], patients["stay"])
        >>> model.predict(patients[["age"]]).shape
        (600,)
    """
    booster = _boosting("reg:squarederror", learning_rate)
    return LogDays(_design(), booster, {"max_depth": list(depths)}, seed)


def calibrated_forest(leaves: Sequence[int] = (5, 25), trees: int = 100, seed: int = 0) -> Tuned:
    """A random forest (Breiman, 2001) of risks, calibrated, with the size of its leaves tuned.

    Args:
        leaves: The values to try for the fewest rows in a leaf.
        trees: The number of trees. Each draws half of the rows, up to 50,000, and 40% of the
            columns at a cut.
        seed: Seeds the inner folds and the forest.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> model = rp.models.calibrated_forest([25], 10).fit(patients[["age"]], patients["died"])
        >>> model.predict_proba(patients[["age"]]).shape
        (600, 2)
    """
    return Tuned(_design(), _forest(trees), {"min_child_weight": list(leaves)}, random_state=seed)


def days_forest(leaves: Sequence[int] = (3, 15), trees: int = 100, seed: int = 0) -> LogDays:
    """A random forest (Breiman, 2001) for the typical stay, with the size of its leaves tuned.

    Args:
        leaves: The values to try for the fewest rows in a leaf.
        trees: The number of trees. Each draws half of the rows, up to 50,000, and 40% of the
            columns at a cut.
        seed: Seeds the inner folds and the forest.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> model = rp.models.days_forest([25], 10).fit(patients[["age"]], patients["stay"])
        >>> model.predict(patients[["age"]]).shape
        (600,)
    """
    return LogDays(_design(), _forest(trees), {"min_child_weight": list(leaves)}, seed)


def _boosting(objective: str, learning_rate: float) -> XGBoostTrees:
    return XGBoostTrees(
        objective, 2000, learning_rate, early_stopping_rounds=round(2 / learning_rate)
    )


def _forest(trees: int) -> XGBoostTrees:
    """Under squared error a leaf holds its rows' mean, which for an event is a risk.

    XGBoost's penalty adds one row at the overall mean to each leaf, so that no risk is 0 or 1.
    """
    return XGBoostTrees(
        "reg:squarederror", n_estimators=1, learning_rate=1, max_depth=_DEEPEST_IN_A_FOREST,
        subsample=0.5, colsample_bynode=0.4, num_parallel_tree=trees,
    )  # fmt: skip


def _design() -> Design:
    return Design("trees", scale=False, sparse_above=float("inf"))


class XGBoostTrees(RegressorMixin, BaseEstimator):
    """XGBoost through its own interface, with its own names for the parameters.

    A contest fits hundreds of small models, and XGBoost's scikit-learn classes spend more time on
    checking each round than on growing its tree. With "binary:logistic", `predict` gives risks.
    """

    def __init__(
        self,
        objective: str,
        n_estimators: int,
        learning_rate: float,
        max_depth: int = 3,
        min_child_weight: float = 3,
        subsample: float = 0.8,
        colsample_bynode: float = 0.6,
        num_parallel_tree: int = 1,
        early_stopping_rounds: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.objective = objective
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.colsample_bynode = colsample_bynode
        self.num_parallel_tree = num_parallel_tree
        self.early_stopping_rounds = early_stopping_rounds
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        eval_set: Sequence[tuple[np.ndarray, np.ndarray]] = (),
        verbose: bool = False,
        binned: dict[str, Any] | None = None,
    ) -> Self:
        """With an `eval_set`, it keeps the rounds up to the one that did best there.

        Fits to the same rows can share one `binned`, so that only the first has to bin them.
        """
        settings = {k: v for k, v in vars(self).items() if k in _PASSED_TO_XGBOOST}
        settings |= {"seed": self.random_state or 0, "nthread": 1, "max_bin": _BINS}
        if self.num_parallel_tree > 1 and self.subsample * len(y) > MOST_ROWS_IN_A_TREE:
            return self._fit_large_forest(X, y, settings)
        binned = {} if binned is None else binned
        if "matrices" not in binned:
            binned["matrices"] = [xgboost.DMatrix(*own, nthread=1) for own in [(X, y), *eval_set]]
        train, *watched = binned["matrices"]
        booster, lowest = xgboost.Booster(settings, [train, *watched]), np.inf
        self.best_iteration = 0 if watched else self.n_estimators - 1
        for number in range(self.n_estimators):
            booster.update(train, number)
            if not watched or number % _ROUNDS_BETWEEN_CHECKS:
                continue
            loss = float(booster.eval(watched[0]).rpartition(":")[2])
            if loss < lowest:
                self.best_iteration, lowest = number, loss
            elif number - self.best_iteration >= (self.early_stopping_rounds or np.inf):
                break
        self.booster_ = booster
        return self

    def _fit_large_forest(self, X: np.ndarray, y: np.ndarray, settings: dict[str, Any]) -> Self:
        """XGBoost's own `subsample` still passes over every row, so the draws are made here."""
        draws, mean = -(-self.num_parallel_tree // _TREES_TO_A_DRAW), float(np.mean(y))
        settings |= {"num_parallel_tree": _TREES_TO_A_DRAW, "learning_rate": 1 / draws}
        settings |= {"subsample": 1, "base_score": mean}
        self.booster_ = xgboost.Booster(settings | {"num_feature": X.shape[1]})
        rng = np.random.default_rng(self.random_state)
        for number in range(draws):
            rows = np.sort(rng.choice(len(y), MOST_ROWS_IN_A_TREE, replace=False))
            # Each round starts from the mean, and not from the rounds before, so nothing is boosted.
            drawn = xgboost.DMatrix(X[rows], y[rows], nthread=1)
            self.booster_.boost(drawn, number, grad=mean - y[rows], hess=np.ones(len(rows)))
        self.best_iteration = draws - 1
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.booster_.inplace_predict(X, iteration_range=(0, self.best_iteration + 1))

    def get_booster(self) -> Any:
        return self.booster_
