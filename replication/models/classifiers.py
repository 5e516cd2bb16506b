"""Models of an event: any classifier tuned and calibrated, a regression, and a cubic SVM."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, is_regressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from replication.models.base import RiskModel, two_classes
from replication.models.design import Design, fresh_design, held_out_fold, matrix_for
from replication.models.logistic import deviance, fit_logistic, log_odds, with_intercept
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

type Matrix = np.ndarray | sparse.csr_matrix

# No further inner fold is used once this many rows of each outcome have been held out. A small
# cohort uses them all, and a large one does not pay for precision that it has already.
ENOUGH_EVENTS = 500


class Tuned(RiskModel):
    """Any scikit-learn classifier as a risk model, tuned and calibrated inside the training rows.

    Settings are compared on inner folds of patients, by the log loss of the held-out risks
    (lower is better), and the best is refitted on all rows. A booster with `early_stopping_rounds`
    learns its number of rounds there too. Calibration is that of Platt (1999).

    Args:
        design: Turns the table into a matrix. It is learned afresh in each fold. None hands
            the classifier the table itself.
        model: The classifier. One without `predict_proba`, such as an SVM, needs `calibrate`
            for its margins to become true risks. A regressor's estimate of 0 or 1 is read as a risk.
        grid: The values to try for each of the classifier's parameters. None keeps its own.
        calibrate: Pass the log odds through a line that is fitted to the held-out predictions.
        random_state: Seeds the folds and the classifier.
        inner_folds: How many inner folds.

    Attributes:
        best_params_: The chosen setting.
        held_out_loss_: Its loss on the inner folds, if any was needed.
        calibration_: The line's intercept and slope.
        design_: The design, fitted on all rows.
        model_: The classifier, fitted on all rows.

    Example:
        >>> import replication as rp
        >>> import numpy as np
        >>> import pandas as pd
        >>> from sklearn.svm import LinearSVC
        >>> age = np.arange(30, 90)
        >>> X, y = pd.DataFrame({"age": age}), age + 5 * (age % 5) > 70
        >>> model = rp.models.Tuned(rp.models.Design(), LinearSVC(), {"C": [0.1, 1]}).fit(X, y)
        >>> model.predict(pd.DataFrame({"age": [35, 85]})).tolist()
        [False, True]
    """

    def __init__(
        self,
        design: Design | None,
        model: Any,
        grid: Grid | None = None,
        calibrate: bool = True,
        random_state: int | None = 0,
        inner_folds: int = 5,
    ) -> None:
        self.design = design
        self.model = model
        self.grid = grid
        self.calibrate = calibrate
        self.random_state = random_state
        self.inner_folds = inner_folds

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`y` has any two labels, and `groups` names each row's patient."""
        table, events = self._training_data(X, y)
        patients, model = patients_of(table, groups), seeded(self.model, self.random_state)

        def log_loss(rows: np.ndarray, linear: np.ndarray) -> float:
            intercept, slope = self._calibration(linear, events[rows])
            return deviance(events[rows], intercept + slope * linear)

        folds = self._inner_folds(table, events, patients)
        choice = tune(model, self.grid, folds, log_loss, need_predictions=self.calibrate)
        self.best_params_, self.held_out_loss_ = choice.params, choice.loss
        self.calibration_ = self._calibration(choice.predictions, events[choice.rows])
        self.design_, self.model_ = fresh_design(self.design), with_choice(model, choice)
        matrix = self.design_.fit_transform(table, events, patients)
        self.model_.fit(matrix_for(self.model_, matrix), events, **as_groups(model, patients))
        return self

    def _risk(self, X: pd.DataFrame) -> np.ndarray:
        intercept, slope = self.calibration_
        matrix = matrix_for(self.model_, self.design_.transform(X))
        return expit(intercept + slope * _log_odds_by(self.model_, matrix))

    def _inner_folds(
        self, X: pd.DataFrame, y: np.ndarray, patients: np.ndarray
    ) -> Iterator[HeldOut]:
        fold = deal_folds(self.inner_folds, patients, y, self.random_state)
        for number in np.unique(fold):
            # If one patient has all the events, nothing can be learned without them.
            if _has_both_outcomes(y[fold != number]):
                yield held_out_fold(self.design, X, y, patients, fold == number, _log_odds_by)
            seen = y[fold <= number]
            if min(seen.sum(), len(seen) - seen.sum()) >= ENOUGH_EVENTS:
                return

    def _calibration(self, linear: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        """Platt's intercept and slope. The slope is kept positive, so that no ranking is reversed."""
        if not self.calibrate or not _has_both_outcomes(y):
            return 0.0, 1.0
        # Platt's targets lie just inside 0 and 1, which keeps the line finite under separation.
        events = y.sum()
        target = np.where(y == 1, (events + 1) / (events + 2), 1 / (len(y) - events + 2))
        slope = max(fit_logistic(with_intercept(linear), target).coef[1], 0.01)
        intercept = fit_logistic(np.ones((len(y), 1)), target, offset=slope * linear).coef[0]
        return float(intercept), float(slope)


def _has_both_outcomes(y: np.ndarray) -> bool:
    return 0 < y.sum() < len(y)


def _log_odds_by(model: Any, matrix: Matrix) -> np.ndarray:
    """A classifier that gives no risks has its margin, or else its label, read as log odds."""
    if hasattr(model, "predict_proba"):
        return log_odds(model.predict_proba(matrix)[:, 1])
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(matrix), float)
    if is_regressor(model):
        return log_odds(model.predict(matrix))
    return 2.0 * model.predict(matrix) - 1


def spline_logistic(
    knots: int = 4, penalties: Sequence[float] = (0.3, 3, 30), seed: int = 0
) -> Tuned:
    """Logistic regression with a spline for each number (Harrell, 2015) and a tuned ridge penalty.

    The penalty keeps estimates finite where a rare level separates the outcome.

    Args:
        knots: 3, 4 or 5 for each spline; 0 gives straight lines.
        penalties: The penalties to try, on standardised columns. Larger shrinks more.
        seed: Seeds the inner folds.

    Example:
        >>> import replication as rp
        >>> import numpy as np
        >>> import pandas as pd
        >>> age = np.arange(30, 90)
        >>> X, y = pd.DataFrame({"age": age}), age + 5 * (age % 5) > 70
        >>> model = rp.models.spline_logistic(knots=3).fit(X, y)
        >>> model.predict(pd.DataFrame({"age": [35, 85]})).tolist()
        [False, True]
    """
    model = LogisticRegression(solver="newton-cholesky")
    grid = {"C": [1 / penalty for penalty in penalties]}
    return Tuned(Design("one-hot", knots), model, grid, calibrate=False, random_state=seed)


class CubicSVM(ClassifierMixin, BaseEstimator):
    """A support vector machine with the kernel (gamma x·z)³, that finishes on any cohort.

    It is the cubic SVM of Johannesdottir et al. (2022), with scikit-learn's default gamma, and
    takes a numeric matrix. Identical rows are fitted once, with a weight, which gives the same
    machine. The cost still grows with the square of the distinct rows, so with many of them the
    kernel is approximated by Nystroem's method, under a squared hinge loss.

    Args:
        C: The cost of a row on the wrong side of the margin. Smaller gives a smoother boundary.
        exact_up_to: The most distinct rows for which the kernel is exact.
        landmarks: The number of rows from which it is otherwise approximated.
        random_state: Seeds the choice of those rows.

    Attributes:
        exact_: Whether the kernel is exact.

    Example:
        >>> import replication as rp
        >>> svm = rp.models.CubicSVM().fit([[-2], [-1], [1], [2]], ["home", "home", "stays", "stays"])
        >>> svm.predict([[-3], [3]]).tolist()
        ['home', 'stays']
    """

    def __init__(
        self,
        C: float = 1.0,
        exact_up_to: int = 10_000,
        landmarks: int = 300,
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.exact_up_to = exact_up_to
        self.landmarks = landmarks
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.classifier_tags.multi_class = True, False
        return tags

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        y = np.asarray(y)
        self.classes_ = two_classes(y)
        squares = X * X if isinstance(X, np.ndarray) else X.multiply(X)
        gamma = 1 / (X.shape[1] * (squares.mean() - X.mean() ** 2) or 1)
        kernel = {"kernel": "poly", "degree": 3, "coef0": 0, "gamma": gamma}

        # Rows are merged only if their outcomes agree too.
        _, first, weight = np.unique(
            2 * _row_numbers(X) + (y == self.classes_[-1]), return_index=True, return_counts=True
        )
        self.exact_ = len(first) <= self.exact_up_to
        if self.exact_:
            self.machine_ = SVC(C=self.C, cache_size=500, **kernel)
            self.machine_.fit(X[first], y[first], sample_weight=weight)
        else:
            self.machine_ = make_pipeline(
                Nystroem(n_components=self.landmarks, random_state=self.random_state, **kernel),
                LinearSVC(C=self.C, dual=False),
            ).fit(X[first], y[first], linearsvc__sample_weight=weight)
        return self

    def decision_function(self, X: Matrix) -> np.ndarray:
        """The margin. Higher means that the second of `classes_` is likelier."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=float)
        _, first, row = np.unique(_row_numbers(X), return_index=True, return_inverse=True)
        return self.machine_.decision_function(X[first])[row]

    def predict(self, X: Matrix) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]


def _row_numbers(X: Matrix) -> np.ndarray:
    """The same number for identical rows."""
    if isinstance(X, np.ndarray):
        keys = [row.tobytes() for row in X]
    else:
        spans = zip(X.indptr, X.indptr[1:], strict=False)
        keys = [X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in spans]
    return pd.factorize(np.array(keys, object))[0]
