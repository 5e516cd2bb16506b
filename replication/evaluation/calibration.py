"""Are the risks right, and not only in the right order?"""

import numpy as np
import pandas as pd
from scipy.special import expit

from replication.evaluation.intervals import Estimate, result_rows
from replication.evaluation.metrics import support
from replication.models.logistic import fit_logistic, log_odds, with_intercept


def calibration_intercept(y: np.ndarray, risk: np.ndarray, patient: np.ndarray) -> Estimate:
    """The shift in log odds that fits the outcomes, with the slope fixed at 1.

    0 is right, and below 0 the risks are too high. R's `rms` fits it with a free slope instead.
    """
    coef, covariance = clustered_fit(np.ones((len(y), 1)), y, patient, log_odds(risk))
    return Estimate.wald(coef[0], np.sqrt(covariance[0, 0]))


def calibration_slope(y: np.ndarray, risk: np.ndarray, patient: np.ndarray) -> Estimate:
    """The outcome's slope on the log odds. 1 is right, and below 1 the risks are too extreme."""
    if np.ptp(risk) == 0:
        return Estimate(np.nan)
    coef, covariance = clustered_fit(with_intercept(log_odds(risk)), y, patient)
    return Estimate.wald(coef[1], np.sqrt(covariance[1, 1]))


def clustered_fit(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, offset: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients, with the sandwich covariance that allows for repeated patients."""
    fit = fit_logistic(X, y, offset)
    residual = y - expit(X @ fit.coef + offset)
    cluster = pd.factorize(patient)[0]
    scores = np.column_stack([np.bincount(cluster, column * residual) for column in X.T])
    return fit.coef, fit.covariance @ scores.T @ scores @ fit.covariance


def calibration_rows(predictions: pd.DataFrame) -> pd.DataFrame:
    """Rows for the results table, from all folds' predictions pooled."""
    rows = []
    for model, part in predictions.groupby("model", sort=False):
        y, risk, patient = (part[name].to_numpy() for name in ("y", "prediction", "patient"))
        for measure in (calibration_intercept, calibration_slope):
            metric = measure.__name__
            rows.append(
                (model, metric, measure(y, risk, patient), support(metric, y, risk, patient))
            )
    return result_rows(rows)
