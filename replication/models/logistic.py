"""Maximum-likelihood logistic regression by Newton's method, for fits repeated many times."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

# Too small to move an estimate that exists, but it keeps one finite under separation or
# collinearity. It grows with a column's units.
RIDGE = 1e-6


@dataclass(frozen=True)
class LogisticFit:
    coef: np.ndarray
    information: np.ndarray
    deviance: float

    @property
    def covariance(self) -> np.ndarray:
        return np.linalg.inv(self.information)


def fit_logistic(
    X: np.ndarray, y: np.ndarray, offset: np.ndarray | float = 0.0, start: np.ndarray | None = None
) -> LogisticFit:
    """`X` brings its own column of ones."""
    coef = np.zeros(X.shape[1]) if start is None else start
    ridge = RIDGE * np.maximum(np.einsum("ij,ij->j", X, X) / len(X), 1)
    linear = X @ coef + offset
    loss = deviance(y, linear) + ridge @ coef**2
    for _ in range(100):
        risk = expit(linear)
        weighted = X * np.sqrt(risk * (1 - risk))[:, None]
        information = weighted.T @ weighted + np.diag(ridge)
        score = X.T @ (y - risk) - ridge * coef
        step = np.linalg.solve(information, score)
        if score @ step < 1e-9:
            break
        for _ in range(40):
            linear = X @ (coef + step) + offset
            if (trial := deviance(y, linear) + ridge @ (coef + step) ** 2) <= loss + 1e-9:
                break
            step /= 2
        coef, loss = coef + step, trial
    return LogisticFit(coef, information, float(loss - ridge @ coef**2))


def deviance(y: np.ndarray, linear: np.ndarray) -> float:
    softplus = np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear)))
    return float(2 * (softplus.sum() - y @ linear))


def log_odds(risk: np.ndarray) -> np.ndarray:
    """Risks of exactly 0 or 1 are kept, as one in a million."""
    return logit(np.clip(np.asarray(risk, float), 1e-6, 1 - 1e-6))


def with_intercept(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])
