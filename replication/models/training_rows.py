"""The rows that a penalised regression is fitted to, passed over in batches."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from replication.compiling import compiled
from replication.models.equation import EquationTerm, batches, encode_terms, multiply

# Batches beyond this are encoded again at each pass.
_CACHE_BYTES = 2**28


class TrainingRows:
    """Each patient's rows must be together, and a number as outcome must be standardised.

    Attributes:
        level: Each row's level of the long label, whose effects are solved for without columns.
        patient: Each row's patient, numbered from 0.
    """

    def __init__(
        self,
        X: pd.DataFrame,
        terms: list[EquationTerm],
        level: np.ndarray | None,
        y: np.ndarray,
        weight: np.ndarray,
        patient: np.ndarray,
        is_event: bool,
    ) -> None:
        self.X, self.terms, self.level, self.y = X, terms, level, y
        self.weight, self.patient, self.is_event = weight, patient, is_event
        self.n_levels = 0 if level is None else int(level.max()) + 1
        self.independent = patient[-1] + 1 == len(y) and not np.ptp(weight)
        self._cached: dict[int, np.ndarray] = {}

    def factors(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Single precision halves the time, and its error is far below that of sampling."""
        for rows in batches(len(self.y)):
            factors = self._cached.get(rows.start)
            if factors is None:
                factors = encode_terms(self.terms, self.X.iloc[rows], np.float32)
                if factors.nbytes * len(self._cached) < _CACHE_BYTES:
                    self._cached[rows.start] = factors
            yield rows, factors

    def linear(self, products: np.ndarray, coef: np.ndarray) -> np.ndarray:
        total = np.zeros(len(self.y)) if self.level is None else coef[len(products) :][self.level]
        of_columns = coef[: len(products)].astype(np.float32)
        for rows, factors in self.factors():
            total[rows] += of_columns @ multiply(factors, products)
        return total

    def residual(self, linear: np.ndarray) -> np.ndarray:
        return self.y - (expit(linear) if self.is_event else linear)

    def curvature(self, linear: np.ndarray) -> np.ndarray:
        if not self.is_event:
            return self.weight
        return self.weight * np.maximum(expit(linear) * expit(-linear), 1e-8)

    def deviance(self, linear: np.ndarray) -> float:
        if self.is_event:
            return float(2 * self.weight @ (np.logaddexp(0, linear) - self.y * linear))
        return float(self.weight @ (self.y - linear) ** 2)

    def score_variances(self, products: np.ndarray, residual: np.ndarray) -> np.ndarray:
        """For each coefficient, its score's variance between patients, and if rows were independent."""
        score, variances = self.weight * residual, np.zeros((2, len(products)))
        for rows, factors in self.factors():
            variances += _squared_scores(
                np.ascontiguousarray(factors.T),
                *np.ascontiguousarray(products.T, np.uint32),
                self.patient[rows],
                score[rows],
                residual[rows],
            )
        if self.level is None:
            return variances
        by_patient = sparse.csr_array((score, (self.patient, self.level)))
        of_levels = [by_patient.power(2).sum(axis=0), np.bincount(self.level, score * residual)]
        return np.hstack([variances, of_levels])


@compiled(nogil=True)
def _squared_scores(
    factors: np.ndarray, first: np.ndarray, second: np.ndarray,
    patient: np.ndarray, score: np.ndarray, residual: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Each product's squares, by patient and by row, without a matrix of all rows' products."""
    squares, of_patient = np.zeros((2, len(first))), np.zeros(len(first))
    columns = np.empty(len(first), factors.dtype)
    for i, row in enumerate(factors):
        for j in range(len(first)):
            columns[j] = row[first[j]] * row[second[j]]
        own, weight = score[i], score[i] * residual[i]
        for j in range(len(first)):
            of_patient[j] += columns[j] * own
            squares[1, j] += columns[j] * columns[j] * weight
        if i + 1 == len(factors) or patient[i + 1] != patient[i]:
            for j in range(len(first)):
                squares[0, j] += of_patient[j] * of_patient[j]
                of_patient[j] = 0
    return squares


def sums_by(group: np.ndarray, size: int, weight: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Groups × columns."""
    members = (weight.astype(np.float32), group, np.arange(len(group) + 1))
    return sparse.csc_matrix(members, (size, len(group))) @ columns.T
