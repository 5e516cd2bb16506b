"""A random survival forest with Kaplan-Meier leaves, and Harrell's concordance."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from replication.compiling import compiled
from replication.models.base import as_days, as_endings
from replication.models.survival_trees import MISSING, Trees, grow, leaf_mass, product_limit

MOST_TIMES = 512
# The size of the array in which one block of rows gathers its leaves.
_BLOCK_CELLS = 1_000_000
_NO_SKIPS = np.zeros((0, 0), bool)


class SurvivalForest(RegressorMixin, BaseEstimator):
    """A random survival forest: the days until a stay ends, learned from stays of which some have not.

    The method is that of Ishwaran et al. (2008). Splits maximise a log-rank statistic for any
    ending. A variable is cut at up to 254 quantiles, and missing values go to
    whichever side scores better. The forest's curve is the mean of its leaves' Kaplan-Meier curves;
    where a leaf ends in a censored stay, the other leaves continue it. Past 512 distinct times,
    neighbouring times are merged.

    It takes numbers only: `StayForest` takes labels too. `predict` gives days, so higher means a
    longer stay, which is the reverse of a risk score. `score` is R², which ignores censoring.

    Args:
        n_estimators: The number of trees.
        max_features: Candidate variables at each node: a number, a share, "sqrt" or None for all.
        min_samples_leaf: The fewest rows in a leaf. A row that was drawn twice counts twice.
        n_jobs: Threads. The forest does not depend on them.
        random_state: Seeds the rows, variables and cuts that each tree draws.
        max_depth: The most splits above a leaf. None sets no limit.
        n_cuts: The most cuts tried for each candidate, evenly spaced from a random start.
        max_samples: The share of rows that each tree draws, with replacement. None takes every
            row once.
        criterion: What divides a split's (O − E)². "poisson" is the product of the two sides'
            expected events. "balanced" is its geometric mean with the product of their sizes,
            which sets long stays apart sooner, and so predicts skewed days better. Nodes of under
            100 rows use the first in any case.

    Attributes:
        times_: The times at which the curves can step.

    Example:
        >>> import replication as rp
        >>> X, days = [[0], [1]] * 20, [2, 8] * 20
        >>> forest = rp.models.SurvivalForest(10, random_state=0).fit(X, y=days)
        >>> forest.predict([[0], [1]]).tolist()
        [2.0, 8.0]
        >>> forest.predict_survival([[1]], times=[5, 10]).round(2).tolist()
        [[1.0, 0.0]]
    """

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | float | str | None = "sqrt",
        min_samples_leaf: int = 7,
        n_jobs: int | None = None,
        random_state: int | None = None,
        max_depth: int | None = None,
        n_cuts: int = 32,
        max_samples: float | None = 1.0,
        criterion: Literal["balanced", "poisson"] = "balanced",
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.max_depth = max_depth
        self.n_cuts = n_cuts
        self.max_samples = max_samples
        self.criterion = criterion

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.positive_only = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, event: ArrayLike | None = None) -> Self:
        """`y` is in days. `event` is 0 for a stay that lasts beyond them, 1 for one that ended then,
        and 2 for a competing ending such as death. Without it, every stay has ended.
        """
        values, y = validate_data(
            self, X, y, dtype=float, ensure_all_finite="allow-nan", y_numeric=True
        )
        days = as_days(y)
        cause = as_endings(event, days)
        if min(self.n_estimators, self.min_samples_leaf, self.n_cuts) < 1:
            raise ValueError("n_estimators, min_samples_leaf and n_cuts must be at least 1.")
        if self.criterion not in ("balanced", "poisson"):
            raise ValueError(f'criterion must be "balanced" or "poisson", not {self.criterion!r}.')
        self.times_, time = _time_grid(days)
        self.cuts_ = [_cuts(column) for column in values.T]
        self.order_ = np.argsort(time, kind="stable")
        time, cause = time[self.order_], cause[self.order_]
        # One number holds a row's time and its ending, of which there are three.
        self.slot_ = (3 * time + cause).astype(np.int32)
        bins = np.ascontiguousarray(self._bins(values)[self.order_].T)
        ended = (cause > 0).astype(np.uint8)
        limits = (
            self._n_candidates(),
            self.n_cuts,
            self.min_samples_leaf,
            self.max_depth or len(days),
            self.criterion == "balanced",
        )

        def one_tree(seed: int) -> tuple[np.ndarray, ...]:
            return grow(bins, time, ended, self._sample(len(days), seed), *limits, seed)

        seeds = check_random_state(self.random_state).randint(2**31, size=self.n_estimators)
        nodes, rows, mass = zip(*self._map(one_tree, seeds.tolist()), strict=True)
        starts = [np.cumsum([0, *map(len, part)]) for part in (nodes, rows)]
        self.trees_ = Trees(*map(np.concatenate, (nodes, rows, mass)), *starts)
        return self

    def predict(self, X: ArrayLike, horizon: float = np.inf) -> np.ndarray:
        """The expected days, restricted to `horizon` and to the longest stay in training."""
        return self._summaries(self._checked_bins(X), lambda curves: self._mean(curves, horizon))

    def predict_survival(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """P(the stay lasts more than t), with a column for each of `times`, or of `times_`."""
        return self.predict_curves(X, times)[0]

    def predict_curves(self, X: ArrayLike, times: ArrayLike | None = None) -> np.ndarray:
        """Survival, and the cumulative incidence of ending 1 by each time (Aalen-Johansen)."""
        bins = self._checked_bins(X)
        step = np.searchsorted(self.times_, self.times_ if times is None else times, "right") - 1
        at_first = np.array([1.0, 0.0])[:, None, None]
        by_row = self._summaries(
            bins, lambda c: np.where(step < 0, at_first, c[..., step]).swapaxes(0, 1)
        )
        return by_row.swapaxes(0, 1)

    def predict_out_of_bag(self, X: ArrayLike) -> np.ndarray:
        """Each training row's expected days by the trees that never saw it, or NaN if all did."""
        return self._summaries(self._checked_bins(X), self._mean, self._in_bag(X))

    def permutation_importance(self, X: ArrayLike) -> np.ndarray:
        """The fall in out-of-bag concordance when each variable of the training rows is shuffled."""
        bins = self._checked_bins(X)
        in_bag = self._in_bag(bins)
        time, cause = np.divmod(self.slot_[self.order_.argsort()], 3)
        scored = ~in_bag.all(axis=0)

        def score() -> float:
            predicted = self._summaries(bins, self._mean, in_bag)
            return concordance(time[scored], cause[scored], predicted[scored])

        intact, falls = score(), []
        rng = check_random_state(self.random_state)
        for column in bins.T:
            original = column.copy()
            rng.shuffle(column)
            falls.append(intact - score())
            column[:] = original
        return np.array(falls)

    def _mean(self, curves: np.ndarray, horizon: float = np.inf) -> np.ndarray:
        times = np.minimum(self.times_, horizon)
        return times[0] + (curves[0, :, :-1] * np.diff(times)).sum(axis=1)

    def _summaries(
        self,
        bins: np.ndarray,
        summarise: Callable[[np.ndarray], np.ndarray],
        skip: np.ndarray = _NO_SKIPS,
    ) -> np.ndarray:
        """Curves are summarised a block of rows at a time, so that memory stays flat."""
        n_slots = 3 * len(self.times_)
        size = min(_BLOCK_CELLS // n_slots, -(-len(bins) // effective_n_jobs(self.n_jobs)))

        def block(start: int) -> np.ndarray:
            rows = slice(start, start + size)
            mass = leaf_mass(self.trees_, bins[rows], self.slot_, n_slots, skip[:, rows].copy())
            return summarise(product_limit(mass.reshape(len(mass), -1, 3)))

        return np.concatenate(self._map(block, range(0, len(bins), size)))

    def _map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        if (threads := effective_n_jobs(self.n_jobs)) == 1:
            return list(map(function, items))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(function, items))

    def _sample(self, n: int, seed: int) -> np.ndarray:
        if self.max_samples is None:
            return np.ones(n, np.int32)
        drawn = np.random.default_rng(seed).integers(n, size=max(1, round(self.max_samples * n)))
        return np.bincount(drawn, minlength=n).astype(np.int32)

    def _in_bag(self, X: Any) -> np.ndarray:
        if len(X) != len(self.order_):
            raise ValueError("Out-of-bag results need the training rows, in their order.")
        in_bag = np.zeros((self.n_estimators, len(X)), bool)
        for tree, rows in zip(
            in_bag, np.split(self.trees_.rows, self.trees_.row_starts[1:-1]), strict=True
        ):
            tree[self.order_[rows]] = True
        return in_bag

    def _checked_bins(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._bins(
            validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        )

    def _bins(self, values: np.ndarray) -> np.ndarray:
        bins = np.empty(values.shape, np.uint8)
        for position, cuts in enumerate(self.cuts_):
            bins[:, position] = np.searchsorted(cuts, values[:, position])
        bins[np.isnan(values)] = MISSING
        return bins

    def _n_candidates(self) -> int:
        n = self.n_features_in_
        match self.max_features:
            case None:
                return n
            case "sqrt":
                return int(np.ceil(np.sqrt(n)))
            case int() | np.integer() as count if count >= 1:
                return min(int(count), n)
            case float(share) if 0 < share <= 1:
                return max(1, round(share * n))
        raise ValueError(
            f'max_features must be a count, a share, "sqrt" or None, not {self.max_features!r}.'
        )


def _time_grid(days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times, and each row's place among them. A merged time is its rows' mean."""
    times, place = np.unique(days, return_inverse=True)
    if len(times) > MOST_TIMES:
        place = place * MOST_TIMES // len(times)
        times = np.bincount(place, days) / np.bincount(place)
    return times, place.astype(np.int32)


def _cuts(column: np.ndarray) -> np.ndarray:
    """Midpoints between values: all of them if they fit in a byte, else those at quantiles."""
    ordered = np.sort(column[~np.isnan(column)])
    steps = np.flatnonzero(np.diff(ordered))
    if len(steps) >= MISSING:
        quantiles = np.arange(1, MISSING) * len(ordered) // MISSING
        steps = steps[np.unique(np.minimum(np.searchsorted(steps, quantiles), len(steps) - 1))]
    return (ordered[steps] + ordered[steps + 1]) / 2


def concordance(days: ArrayLike, ended: ArrayLike, predicted: ArrayLike) -> float:
    """Harrell's C: of the pairs in which one stay is known to be shorter, the share predicted shorter.

    Higher is better, and 0.5 is chance. Ties in prediction count half. Two stays that end on one
    day are no pair, and with no pairs the result is NaN.
    """
    days, ended = np.asarray(days, float), np.asarray(ended) > 0
    if not ended.any():
        return np.nan
    latest_first = np.lexsort((ended, -days))
    rank = np.unique(np.asarray(predicted), return_inverse=True)[1] + 1
    return _concordance(days[latest_first], ended[latest_first], rank[latest_first])


@compiled(nogil=True)
def _concordance(days: np.ndarray, ended: np.ndarray, rank: np.ndarray) -> float:
    # Stays come longest first. A Fenwick tree counts those already passed by the rank of their
    # prediction, which makes the whole n log n.
    longer = np.zeros(rank.max() + 1, np.int64)
    entered, pairs, wrong = 0, 0, 0.0
    for i in range(len(days)):
        if not ended[i]:
            continue
        while days[entered] > days[i] or not ended[entered]:
            place = rank[entered]
            while place < len(longer):
                longer[place] += 1
                place += place & -place
            entered += 1
        # Longer stays predicted shorter are counted in both passes, and ties in one.
        for place in (rank[i] - 1, rank[i]):
            while place:
                wrong += longer[place] / 2
                place -= place & -place
        pairs += entered
    return 1 - wrong / pairs if pairs else np.nan
