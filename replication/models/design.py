"""From a table of predictors to what a model takes, with everything learned from training rows."""

from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from replication.extracts.values import is_flag, is_label
from replication.models.base import TableEstimator
from replication.models.terms import (
    CodeTerm,
    IndicatorTerm,
    NumberTerm,
    Term,
    level_positions,
    levels_seen,
    numbers_of,
    place_knots,
    spline_basis,
)
from replication.models.tuning import HeldOut, as_groups, deal_folds, patients_of, stops_early

# A level's mean outcome is shrunk as if it had this many more rows at the overall mean.
_PRIOR_ROWS = 20
# With up to this many levels, a level's mean gives away next to nothing of one row's outcome.
_FEW_LEVELS = 8
# One ordering of a label's levels hides their interactions from trees, so a short label gets a column
# for each. Long ones would spread the rows too thin.
_MOST_INDICATORS = 30


class Design(TransformerMixin, TableEstimator):
    """Turns a table of numbers and labels into the numeric matrix that a model takes.

    A missing number becomes the training median, and is marked in a column of its own. A missing
    label is one more level. Splines are the restricted cubic ones of Harrell (2015, section 2.4),
    with his knots.

    Args:
        labels: "one-hot" gives each level a column, and "reference" each level but the commonest.
            The others give one column, for trees: the level's place as "listed", a "random"
            integer, or its mean "outcome", shrunk towards the overall mean. "trees" is "one-hot"
            up to 30 levels, and "outcome" past that.
        knots: 3, 4 or 5 gives each number a spline with that many knots; 0 leaves it straight.
        scale: Standardise numbers. Yes/no columns always stay 0 or 1.
        impute: False leaves missing numbers as they are, for a model that takes them.
        sparse_above: The number of indicator columns past which the matrix is sparse.
        random_state: Seeds the "random" codes, and the folds of the "outcome" codes.

    Attributes:
        terms_: How each variable is encoded.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X = pd.DataFrame({"age": [50, 70, None], "aid": ["cane", "none", "none"]})
        >>> design = rp.models.Design(scale=False).fit(X)
        >>> design.get_feature_names_out().tolist()
        ['age', 'age missing', 'aid = cane', 'aid = none']
        >>> design.transform(X)[2].tolist()
        [60.0, 1.0, 0.0, 1.0]
    """

    def __init__(
        self,
        labels: Literal["one-hot", "reference", "listed", "random", "outcome", "trees"] = "one-hot",
        knots: int = 0,
        scale: bool = True,
        impute: bool = True,
        sparse_above: float = 300,
        random_state: int | None = 0,
    ) -> None:
        self.labels = labels
        self.knots = knots
        self.scale = scale
        self.impute = impute
        self.sparse_above = sparse_above
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Only the "outcome" codes need `y`, as numbers."""
        if self.knots not in (0, 3, 4, 5):
            raise ValueError(f"knots must be 0, 3, 4 or 5, not {self.knots!r}.")
        rng = np.random.default_rng(self.random_state)
        self.terms_: list[Term] = [
            self._label_term(column, y, rng) if is_label(column) else self._number_term(column)
            for _, column in self._training_table(X).items()
        ]
        return self

    def fit_transform(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> np.ndarray | sparse.csr_matrix:
        """The training rows' matrix. `groups` names each row's patient.

        Where a label has many levels, a row's "outcome" code is learned from other patients.
        Otherwise trees would read the row's own outcome from it.
        """
        table = self.fit(X, y)._new_table(X)
        blocks = [term.encode(table[term.name]) for term in self.terms_]
        for term, block in zip(self.terms_, blocks, strict=True):
            many_levels = isinstance(term, CodeTerm) and len(term.levels) > _FEW_LEVELS
            if self.labels in ("outcome", "trees") and many_levels:
                fold = deal_folds(10, patients_of(table, groups), seed=self.random_state)
                column, outcome = table[term.name], np.asarray(y, float)
                for own in (fold == number for number in np.unique(fold)):
                    block[own] = _outcome_term(column[~own], outcome[~own]).encode(column[own])
        return self._joined(blocks)

    def transform(self, X: ArrayLike) -> np.ndarray | sparse.csr_matrix:
        table = self._new_table(X)
        return self._joined([term.encode(table[term.name]) for term in self.terms_])

    def _joined(self, blocks: list[Any]) -> np.ndarray | sparse.csr_matrix:
        # Only indicator columns count: a wide matrix of numbers has few zeros, and is quicker dense.
        if sum(block.shape[1] for block in blocks if sparse.issparse(block)) > self.sparse_above:
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr")
        return np.hstack([b if isinstance(b, np.ndarray) else b.toarray() for b in blocks])

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([name for term in self.terms_ for name in term.columns], object)

    @property
    def variables_(self) -> list[str]:
        """The variable behind each column."""
        return [term.name for term in self.terms_ for _ in term.columns]

    def _number_term(self, column: pd.Series) -> NumberTerm:
        values = numbers_of(column)
        known = values[~np.isnan(values)]
        fill = float(np.median(known)) if len(known) else 0.0
        knots = place_knots(known, self.knots) if self.knots else []
        width = max(1, len(knots) - 1)
        centre, scale = np.zeros(width), np.ones(width)
        if self.scale and not ((known == 0) | (known == 1)).all():
            basis = spline_basis(np.nan_to_num(values, nan=fill), knots)
            centre, spread = basis.mean(axis=0), basis.std(axis=0)
            scale = np.where(np.ptp(basis, axis=0) > 0, spread, 1.0)
        fill, marks = (fill, len(known) < len(values)) if self.impute else (np.nan, False)
        return NumberTerm(str(column.name), fill, marks, knots, centre.tolist(), scale.tolist())

    def _label_term(self, column: pd.Series, y: ArrayLike | None, rng: np.random.Generator) -> Term:
        name, levels = str(column.name), levels_seen(column)
        counts = np.bincount(level_positions(column, levels))
        commonest = int(counts.argmax())
        for_trees = "one-hot" if len(levels) <= _MOST_INDICATORS else "outcome"
        match for_trees if self.labels == "trees" else self.labels:
            case "one-hot":
                # A new level gets the effect of the average patient's, not of the average level.
                return IndicatorTerm(name, levels, (counts / counts.sum()).tolist())
            case "reference":
                return IndicatorTerm(
                    name, levels[:commonest] + levels[commonest + 1 :], [0.0] * (len(levels) - 1)
                )
            case "outcome":
                if y is None:
                    raise ValueError('labels="outcome" needs the outcome: pass y to fit.')
                return _outcome_term(column, np.asarray(y, float))
            case "listed" | "random":
                order = rng.permutation if self.labels == "random" else np.arange
                codes = order(len(levels)).astype(float).tolist()
                return CodeTerm(name, levels, codes, codes[commonest])
        raise ValueError(f"Unknown coding of labels: {self.labels!r}")


def _outcome_term(column: pd.Series, outcome: np.ndarray) -> CodeTerm:
    levels = levels_seen(column)
    position = level_positions(column, levels)
    totals = np.bincount(position, outcome) + _PRIOR_ROWS * outcome.mean()
    means = totals / (np.bincount(position) + _PRIOR_ROWS)
    return CodeTerm(str(column.name), levels, means.tolist(), float(outcome.mean()))


class Groups(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Cuts each number into groups, for models that take only categories.

    A value on an edge belongs to the group above. Labels and yes/no columns pass unchanged.
    Grouping loses information (Harrell, 2015, section 2.4.1): it is here because Johannesdottir
    et al. (2022) did it.

    Args:
        edges: The cut points of each column, by name. A column that has none, or whose training
            values all fall in one of its groups, is cut at its training quintiles.

    Attributes:
        edges_: The cut points used.

    Example:
        >>> import replication as rp
        >>> import pandas as pd
        >>> X = pd.DataFrame({"age": [40, 65, 80]})
        >>> rp.models.Groups({"age": [65, 75]}).fit_transform(X)["age"].tolist()
        [0, 1, 2]
    """

    def __init__(self, edges: dict[str, list[float]] | None = None) -> None:
        self.edges = edges

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.edges_ = {
            name: self._edges(column.dropna().to_numpy(), (self.edges or {}).get(name, []))
            for name, column in self._training_table(X).items()
            if not is_label(column) and not is_flag(column)
        }
        return self

    def transform(self, X: ArrayLike) -> pd.DataFrame | np.ndarray:
        """Groups are numbered from 0. In a DataFrame they are categories, and an array stays one."""
        grouped = self._new_table(X).copy()
        for name, edges in self.edges_.items():
            values = numbers_of(grouped[name])
            group = np.where(np.isnan(values), -1, np.searchsorted(edges, values, side="right"))
            grouped[name] = pd.Categorical.from_codes(group, range(len(edges) + 1))
        return grouped if isinstance(X, pd.DataFrame) else grouped.astype(float).to_numpy()

    def _edges(self, values: np.ndarray, given: list[float]) -> list[float]:
        # Edges that leave all values in one group were probably meant for other units.
        if len(np.unique(np.searchsorted(given, values, side="right"))) > 1:
            return given
        # Cutting just above each quantile keeps "none" apart from "some" in a count of mostly zeros.
        distinct = np.unique(values)
        quantiles = np.quantile(values, np.arange(1, 5) / 5)
        above = np.searchsorted(distinct, quantiles, side="right")
        return np.unique(distinct[np.minimum(above, len(distinct) - 1)]).tolist()


class _AsItIs:
    """In place of a design, for a model that takes the table itself."""

    def fit_transform(self, X: pd.DataFrame, *_: object) -> pd.DataFrame:
        return X

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X


def fresh_design(design: Design | None) -> Any:
    return _AsItIs() if design is None else clone(design)


def matrix_for(model: Any, matrix: Any) -> Any:
    """A design's matrix, made dense if it is sparse and the model takes only dense ones."""
    if sparse.issparse(matrix) and not get_tags(model).input_tags.sparse:
        return matrix.toarray()
    return matrix


def held_out_fold(
    design: Design | None,
    X: pd.DataFrame,
    y: np.ndarray,
    patients: np.ndarray,
    test: np.ndarray,
    predict: Callable[[Any, Any], np.ndarray],
) -> HeldOut:
    """The rows that `test` marks, for the tuner. Design and model learn from the other rows alone.

    `predict` takes the fitted model and the held-out rows' matrix.
    """
    own = fresh_design(design)
    matrices = own.fit_transform(X[~test], y[~test], patients[~test]), own.transform(X[test])
    binned: dict[str, Any] = {}

    def fit_and_predict(model: Any) -> np.ndarray:
        X_train, X_test = (matrix_for(model, matrix) for matrix in matrices)
        options: dict[str, Any] = {"binned": binned} if has_fit_parameter(model, "binned") else {}
        if stops_early(model):
            options |= {"eval_set": [(X_test, y[test])], "verbose": False}
        else:
            options |= as_groups(model, patients[~test])
        model.fit(X_train, y[~test], **options)
        return predict(model, X_test)

    return HeldOut(np.flatnonzero(test), fit_and_predict)
