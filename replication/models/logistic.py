"""Maximum-likelihood logistic regression by Newton's method, for fits repeated many times."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

# Too small to move an estimate that exists, but it keeps one finite under separation.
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
    linear = X @ coef + offset
    loss = deviance(y, linear) + RIDGE * coef @ coef
    for _ in range(100):
        risk = expit(linear)
        weighted = X * np.sqrt(risk * (1 - risk))[:, None]
        information = weighted.T @ weighted + RIDGE * np.eye(len(coef))
        score = X.T @ (y - risk) - RIDGE * coef
        step = np.linalg.solve(information, score)
        if score @ step < 1e-9:
            break
        for _ in range(40):
            linear = X @ (coef + step) + offset
            if (
                trial := deviance(y, linear) + RIDGE * (coef + step) @ (coef + step)
            ) <= loss + 1e-9:
                break
            step /= 2
        coef, loss = coef + step, trial
    return LogisticFit(coef, information, float(loss - RIDGE * coef @ coef))


def deviance(y: np.ndarray, linear: np.ndarray) -> float:
    softplus = np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear)))
    return float(2 * (softplus.sum() - y @ linear))


def log_odds(risk: np.ndarray) -> np.ndarray:
    """Risks of exactly 0 or 1 are kept, as one in a million."""
    return logit(np.clip(np.asarray(risk, float), 1e-6, 1 - 1e-6))


def with_intercept(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])
