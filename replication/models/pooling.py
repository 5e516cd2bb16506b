"""Rubin's rules: one inference from the fits to several imputed sets."""

from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Pooled:
    """`estimates` is sets × coefficients, and `covariances` has a matrix for each set."""

    estimates: np.ndarray
    covariances: np.ndarray

    @property
    def coef(self) -> np.ndarray:
        return self.estimates.mean(axis=0)

    @property
    def error(self) -> np.ndarray:
        return np.sqrt(np.diag(self._within + self._between))

    def limits(self) -> np.ndarray:
        """95% limits, by t on Rubin's degrees of freedom."""
        missing_share = np.maximum(np.diag(self._between) / self.error**2, 1e-6)
        half = stats.t.ppf(0.975, max(len(self.estimates) - 1, 1) / missing_share**2) * self.error
        return np.array([self.coef - half, self.coef + half])

    def joint_p(self, columns: np.ndarray) -> float:
        """Wald's test that these coefficients are all zero: D1 of Li, Raghunathan and Rubin (1991)."""
        block, k = np.ix_(columns, columns), len(columns)
        precision = np.linalg.pinv(self._within[block])
        excess = max(np.trace(self._between[block] @ precision) / k, 1e-6)
        statistic = self.coef[columns] @ precision @ self.coef[columns] / (k * (1 + excess))
        t = k * max(len(self.estimates) - 1, 1)
        freedom = (
            4 + (t - 4) * (1 + (1 - 2 / t) / excess) ** 2
            if t > 4
            else t * (1 + 1 / k) * (1 + 1 / excess) ** 2 / 2
        )
        return float(stats.f.sf(statistic, k, freedom))

    @property
    def _within(self) -> np.ndarray:
        return self.covariances.mean(axis=0)

    @property
    def _between(self) -> np.ndarray:
        """With the allowance for a finite number of sets."""
        m, spread = len(self.estimates), self.estimates - self.coef
        return (1 + 1 / m) * spread.T @ spread / max(m - 1, 1)
