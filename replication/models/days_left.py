"""Models of the days left in a stay, on a table of predictors."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from scipy.special import log_ndtr, ndtr
from sklearn.base import clone
from sklearn.linear_model import Ridge
lazy import torch

from replication.models.base import DaysModel, as_endings
from replication.models.design import Design
from replication.models.logistic import with_intercept
from replication.models.survival_forest import SurvivalForest, concordance
from replication.models.tuning import HeldOut, fifth_of_patients, patients_of, tune

# The LSTM learns from batches of about this many days.
_BATCH_DAYS = 1024


class LogNormalAFT(DaysModel):
    """An accelerated failure time model: log(1 + days) is normal around a line.

    It is the log-normal model of R's `survreg`, with a ridge penalty. Censored stays enter by the
    EM algorithm (Dempster, Laird and Rubin, 1977). `predict` gives days, so higher is longer.

    Args:
        knots: 3, 4 or 5 gives each number a spline; 0 leaves it straight.
        penalties: The penalties to try. The best has the lowest leave-one-out squared error on
            the stays that ended.

    Attributes:
        penalty_: The chosen penalty.
        coef_: The intercept, then a slope for each standardised column of `design_`.
        scale_: The SD of log(1 + days) around the line.

    Example:
        >>> import replication as rp
        >>> import numpy as np
        >>> import pandas as pd
        >>> X = pd.DataFrame({"urgent": [0, 1] * 20})
        >>> days = 2 + 6 * X["urgent"]
        >>> ended = np.arange(40) < 36
        >>> rp.models.LogNormalAFT().fit(X, days, event=ended).predict(X[:2]).round().tolist()
        [2.0, 8.0]
    """

    def __init__(
        self, knots: int = 0, penalties: tuple[float, ...] = (0.1, 1, 10, 100, 1000)
    ) -> None:
        self.knots = knots
        self.penalties = penalties

    def fit(self, X: ArrayLike, y: ArrayLike, event: ArrayLike | None = None) -> Self:
        """`y` is in days. `event` is 0 for a stay that lasts beyond them, and 1 or 2 for an ending."""
        table, days = self._training_data(X, y)
        censored = as_endings(event, days) == 0
        self.design_ = Design(knots=self.knots, sparse_above=np.inf).fit(table)
        matrix = with_intercept(self.design_.transform(table))
        target, self.longest_ = np.log1p(days), days.max()
        # A few thousand rows settle the penalty, and keep its search quick.
        ended = np.flatnonzero(~censored)[:: 1 + len(days) // 5000]
        self.penalty_ = _best_penalty(matrix[ended, 1:], target[ended], self.penalties)
        ridge = np.diag([0] + [self.penalty_] * (matrix.shape[1] - 1))
        factor = cho_factor(matrix.T @ matrix + ridge)

        bound, unexplained, previous = target[censored], 0.0, np.inf
        for _ in range(500):
            self.coef_ = cho_solve(factor, matrix.T @ target)
            centre = matrix @ self.coef_
            self.scale_ = max(
                np.sqrt((np.sum((target - centre) ** 2) + unexplained) / len(days)), 1e-6
            )
            if not censored.any() or np.abs(centre - previous).max() < 1e-6:
                break
            # A censored stay is replaced by its mean, given that it is longer than the days seen.
            # Its variance is carried into the next estimate of the scale.
            z = (bound - centre[censored]) / self.scale_
            hazard = np.exp(-z * z / 2 - log_ndtr(-z)) / np.sqrt(2 * np.pi)
            target[censored] = centre[censored] + self.scale_ * hazard
            unexplained, previous = self.scale_**2 * np.sum(1 + z * hazard - hazard**2), centre
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The expected days, kept within the stays seen in training."""
        mean = np.minimum(self._centre(X) + self.scale_**2 / 2, np.log1p(self.longest_))
        return np.expm1(mean).clip(0)

    def predict_curves(self, X: ArrayLike, times: ArrayLike) -> np.ndarray:
        """The chance of still staying after each of `times`, and of having left: 2 × rows × times.

        Stays are counted in whole days, so one of d days is taken to end before d + 0.5.
        """
        z = (self._centre(X)[:, None] - np.log1p(np.asarray(times) + 0.5)) / self.scale_
        return np.stack([survival := ndtr(z), 1 - survival])

    def _centre(self, X: ArrayLike) -> np.ndarray:
        table = self._new_table(X)
        return with_intercept(self.design_.transform(table)) @ self.coef_


def _best_penalty(X: np.ndarray, y: np.ndarray, penalties: tuple[float, ...]) -> float:
    """Ridge regression's leave-one-out errors need no refit: each is residual / (1 - leverage)."""

    def each_row() -> Iterator[HeldOut]:
        if len(y) < 2:
            return
        # One decomposition serves every penalty.
        directions, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
        squares, projection = directions**2, (y - y.mean()) @ directions

        def predict(ridge: Ridge) -> np.ndarray:
            shrinkage = singular**2 / (singular**2 + ridge.alpha)
            residual = y - y.mean() - directions @ (shrinkage * projection)
            return y - residual / (1 - 1 / len(y) - squares @ shrinkage)

        yield HeldOut(np.arange(len(y)), predict)

    def squared_error(rows: np.ndarray, predicted: np.ndarray) -> float:
        return np.mean((predicted - y[rows]) ** 2)

    return tune(Ridge(), {"alpha": penalties}, each_row(), squared_error).params["alpha"]


class StayForest(DaysModel):
    """A survival forest (Ishwaran et al., 2008) on a table that may hold labels, with its settings tuned.

    The two searches are separate, and each starts from the forest's own settings. `predict` gives
    days, so higher is longer.

    Args:
        forest: The forest. Its `random_state` seeds the searches too.
        n_values: How many values of `max_features` to try, evenly from 3 to half the variables.
            The best has the lowest out-of-bag squared error or, if any stay is censored, the
            highest concordance. 0 keeps the forest's own.
        leaves: The values of `min_samples_leaf` to try. The best has the highest concordance on
            a fifth of the patients: out of bag, a patient's other rows would favour small leaves.
        tuning_trees: The number of trees in each trial.

    Attributes:
        design_: The design, which gives each label one column.
        forest_: The fitted forest, with the chosen settings.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X, days = pd.DataFrame({"birth": ["term", "preterm"] * 20}), [2, 8] * 20
        >>> forest = rp.models.SurvivalForest(10, random_state=0)
        >>> model = rp.models.StayForest(forest, leaves=(30, 3), tuning_trees=5)
        >>> model.fit(X, days).forest_.min_samples_leaf, model.predict(X[:2]).tolist()
        (3, [2.0, 8.0])
    """

    def __init__(
        self,
        forest: SurvivalForest,
        n_values: int = 0,
        leaves: tuple[int, ...] = (),
        tuning_trees: int = 100,
    ) -> None:
        self.forest = forest
        self.n_values = n_values
        self.leaves = leaves
        self.tuning_trees = tuning_trees

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        event: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """`y` and `event` are as in `SurvivalForest.fit`, and `groups` names each row's patient."""
        table, days = self._training_data(X, y)
        endings, patients = as_endings(event, days), patients_of(table, groups)
        self.design_ = Design("listed", scale=False, impute=False, sparse_above=np.inf).fit(table)
        matrix = self.design_.transform(table)
        trial = clone(self.forest).set_params(n_estimators=self.tuning_trees)
        self.forest_ = clone(self.forest)
        if self.leaves:
            self.forest_.set_params(**self._best_leaf(trial, matrix, days, endings, patients))
        if self.n_values:
            self.forest_.set_params(**self._best_max_features(trial, matrix, days, endings))
        self.forest_.fit(matrix, days, endings)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The expected days, up to the longest stay in training."""
        matrix = self._matrix(X)
        return self.forest_.predict(matrix)

    def predict_curves(self, X: ArrayLike, times: ArrayLike) -> np.ndarray:
        """The chance of still staying after each of `times`, and of ending 1: 2 × rows × times."""
        matrix = self._matrix(X)
        return self.forest_.predict_curves(matrix, times)

    def permutation_importance(self, X: ArrayLike) -> pd.Series:
        """The fall in out-of-bag concordance when each variable of the training table is shuffled."""
        matrix = self._matrix(X)
        return pd.Series(self.forest_.permutation_importance(matrix), self.design_.variables_)

    def _matrix(self, X: ArrayLike) -> np.ndarray:
        table = self._new_table(X)
        return self.design_.transform(table)

    def _best_leaf(
        self,
        trial: SurvivalForest,
        X: np.ndarray,
        days: np.ndarray,
        endings: np.ndarray,
        patients: np.ndarray,
    ) -> dict[str, Any]:
        test = fifth_of_patients(patients, self.forest.random_state)

        def predict(forest: SurvivalForest) -> np.ndarray:
            return forest.fit(X[~test], days[~test], endings[~test]).predict(X[test])

        def discordance(rows: np.ndarray, predicted: np.ndarray) -> float:
            return 1 - concordance(days[rows], endings[rows], predicted)

        # A forest cannot be grown unless some stay has ended.
        parts = [HeldOut(np.flatnonzero(test), predict)] if endings[~test].any() else []
        return tune(trial, {"min_samples_leaf": self.leaves}, parts, discordance).params

    def _best_max_features(
        self, trial: SurvivalForest, X: np.ndarray, days: np.ndarray, endings: np.ndarray
    ) -> dict[str, Any]:
        def predict(forest: SurvivalForest) -> np.ndarray:
            return forest.fit(X, days, endings).predict_out_of_bag(X)

        def loss(rows: np.ndarray, predicted: np.ndarray) -> float:
            # A row that every tree drew has no out-of-bag prediction.
            rows, predicted = rows[~np.isnan(predicted)], predicted[~np.isnan(predicted)]
            if len(rows) and endings.all():
                return np.mean((predicted - days[rows]) ** 2)
            return 1 - concordance(days[rows], endings[rows], predicted)

        values = np.linspace(3, max(3, X.shape[1] // 2), self.n_values).round().astype(int)
        grid = {"max_features": np.unique(values).tolist()}
        return tune(trial, grid, [HeldOut(np.arange(len(days)), predict)], loss).params


class StayLSTM(DaysModel):
    """An LSTM (Hochreiter and Schmidhuber, 1997) that reads a stay day by day, and predicts the days left.

    Rows are whole stays that have ended, each with its days in order. A day's prediction uses that
    day and those before it. It needs PyTorch, from the optional extra `lstm`.

    Args:
        hidden: The size of its memory.
        epochs: The passes through the training stays.
        random_state: Seeds the first weights and the order of the batches.
        day: The column that is 0 on each stay's first row. None takes each row as a stay.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X, days_left = pd.DataFrame({"day": [0, 1, 2, 0, 1]}), [2, 1, 0, 1, 0]
        >>> rp.models.StayLSTM(hidden=4, epochs=1).fit(X, days_left).predict(X).shape
        (5,)
    """

    def __init__(
        self, hidden: int = 64, epochs: int = 20, random_state: int = 0, day: str | None = "day"
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state
        self.day = day

    @staticmethod
    def available() -> bool:
        """Whether PyTorch is installed."""
        return find_spec("torch") is not None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """`y` is the days left after each row."""
        table, days = self._training_data(X, y)
        batches, days = self._batches(table), days.astype(np.float32)
        self.design_ = Design(sparse_above=np.inf).fit(table)
        self.unit_ = float(days.std()) or 1.0
        with _one_thread(), torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.random_state)
            self._train(self._inputs(table), torch.tensor(days / self.unit_), batches)
        return self

    def _train(self, inputs: Any, target: Any, batches: list[np.ndarray]) -> None:
        self.lstm_ = torch.nn.LSTM(inputs.shape[1], self.hidden, batch_first=True)
        self.head_ = torch.nn.Linear(self.hidden, 1)
        weights = [*self.lstm_.parameters(), *self.head_.parameters()]
        rng = np.random.default_rng(self.random_state)
        optimiser = torch.optim.AdamW(weights, lr=3e-3, weight_decay=0.1)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.epochs * len(batches))
        for _ in range(self.epochs):
            for position in rng.permutation(len(batches)):
                rows = batches[position]
                error = self._forward(inputs, rows) - target[rows[rows >= 0]]
                optimiser.zero_grad()
                (error.square().sum() / _BATCH_DAYS).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimiser.step()
                schedule.step()

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The days left after each row."""
        table = self._new_table(X)
        inputs, predicted = self._inputs(table), np.empty(len(table))
        with _one_thread():
            for rows in self._batches(table):
                predicted[rows[rows >= 0]] = self._forward(inputs, rows).detach().numpy()
        return (predicted * self.unit_).clip(0)

    def _inputs(self, X: pd.DataFrame) -> Any:
        return torch.tensor(self.design_.transform(X), dtype=torch.float32).clamp(-6, 6)

    def _forward(self, inputs: Any, rows: np.ndarray) -> Any:
        # Padding comes after a stay's last day, so it cannot reach any prediction that is kept.
        return self.head_(self.lstm_(inputs[rows])[0])[..., 0][rows >= 0]

    def _batches(self, X: pd.DataFrame) -> list[np.ndarray]:
        """Each batch's row positions, stays × days, padded with -1. Stays of like length go together."""
        if self.day is not None and self.day not in X:
            raise ValueError(f"X needs a column {self.day!r} that is 0 on each stay's first row.")
        day = np.zeros(len(X)) if self.day is None else X[self.day].to_numpy()
        starts = np.union1d([0], np.flatnonzero(day == 0))
        lengths = np.diff(starts, append=len(day))
        order = lengths.argsort(kind="stable")
        batch = lengths[order].cumsum() // _BATCH_DAYS
        batches = []
        for stays in np.split(order, np.flatnonzero(np.diff(batch)) + 1):
            steps = np.arange(lengths[stays].max())
            batches.append(np.where(steps < lengths[stays, None], starts[stays, None] + steps, -1))
        return batches


@contextmanager
def _one_thread() -> Iterator[None]:
    """On one thread, PyTorch's results do not depend on the number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
