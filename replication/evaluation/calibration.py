"""Are the risks right, and not only in the right order?"""

import numpy as np
import pandas as pd
from scipy.special import expit

from replication.evaluation.intervals import Estimate, Z
from replication.models.logistic import fit_logistic, log_odds, with_intercept
from replication.models.terms import place_knots, spline_basis
from replication.models.tuning import deal_folds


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


def calibration_slope_of_days(
    days: np.ndarray, typical: np.ndarray, patient: np.ndarray
) -> Estimate:
    """The slope of log(1 + stay) on log(1 + prediction). Below 1 the predictions are too extreme."""
    if np.ptp(typical) == 0:
        return Estimate(np.nan)
    x, y = (logs - logs.mean() for logs in (np.log1p(typical), np.log1p(days)))
    slope = float(x @ y / (x @ x))
    scores = np.bincount(pd.factorize(patient)[0], x * (y - slope * x))
    return Estimate.wald(slope, float(np.linalg.norm(scores) / (x @ x)))


def clustered_fit(
    X: np.ndarray, y: np.ndarray, patient: np.ndarray, offset: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients, with the sandwich covariance that allows for repeated patients."""
    fit = fit_logistic(X, y, offset)
    scores = _by_patient(X, y - expit(X @ fit.coef + offset), patient)
    return fit.coef, fit.covariance @ scores.T @ scores @ fit.covariance


def _by_patient(X: np.ndarray, residual: np.ndarray, patient: np.ndarray) -> np.ndarray:
    """The filling of a sandwich: each patient's sum of each column times the residual."""
    cluster = pd.factorize(patient)[0]
    return np.column_stack([np.bincount(cluster, column * residual) for column in X.T])


def smooth_calibration(
    y: np.ndarray, risk: np.ndarray, patient: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """The observed share at the risks `at`, and its 95% limits, by a natural spline of the log odds."""
    knots = place_knots(log_odds(risk), 4)
    coef, covariance = clustered_fit(
        with_intercept(spline_basis(log_odds(risk), knots)), y, patient
    )
    basis = with_intercept(spline_basis(log_odds(at), knots))
    error = np.sqrt(np.maximum(((basis @ covariance) * basis).sum(axis=1), 0))
    return expit(basis @ coef + np.outer([0, -Z, Z], error))


def smooth_calibration_of_days(
    days: np.ndarray, typical: np.ndarray, patient: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """The typical days observed at the predictions `at`, and their 95% limits, by a spline of logs."""
    knots = place_knots(np.log1p(typical), 4)
    X, basis = (with_intercept(spline_basis(np.log1p(own), knots)) for own in (typical, at))
    weights = basis @ np.linalg.pinv(X.T @ X)
    residual = np.log1p(days) - X @ np.linalg.lstsq(X, np.log1p(days))[0]
    error = np.linalg.norm(_by_patient(X, residual, patient) @ weights.T, axis=0)
    return np.expm1(weights @ (X.T @ np.log1p(days)) + np.outer([0, -Z, Z], error))


def ici(y: np.ndarray, risk: np.ndarray, patient: np.ndarray) -> Estimate:
    """The integrated calibration index: the risks' mean distance from the smooth curve."""
    return Estimate(float(np.abs(smooth_calibration(y, risk, patient, risk)[0] - risk).mean()))


CALIBRATION = {
    "calibration_intercept": calibration_intercept,
    "calibration_slope": calibration_slope,
    "ici": ici,
}


def recalibration_line(predictions: pd.DataFrame) -> tuple[float, float]:
    """The intercept and slope that turn the predicted log odds into those that fit the outcomes."""
    line = with_intercept(log_odds(predictions["prediction"]))
    intercept, slope = fit_logistic(line, predictions["y"].to_numpy(float)).coef
    return float(intercept), float(slope)


def recalibrate(predictions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """One model's risks as they are, with a new intercept, and with a new slope too.

    Each correction is learned on four fifths of the patients and applied to the rest, so the three
    versions can be scored fairly.

    Args:
        predictions: One model's rows, as from `validate`.
        seed: Seeds the five folds.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> risks = patients.assign(model="age", patient=patients["id"], y=patients["died"])
        >>> versions = rp.recalibrate(risks.assign(prediction=patients["age"] / 100))
        >>> versions.groupby("model")["prediction"].mean().round(1).to_dict()
        {'age': 0.7, 'age_with_new_intercept': 0.2, 'age_with_new_intercept_and_slope': 0.2}
    """
    y, linear = predictions["y"].to_numpy(float), log_odds(predictions["prediction"].to_numpy())
    fold, versions = deal_folds(5, predictions["patient"], y, seed), [predictions]
    line = with_intercept(linear)
    for name, X, offset in [
        ("new_intercept", line[:, :1], linear),
        ("new_intercept_and_slope", line, np.zeros(len(y))),
    ]:
        coefs = np.array(
            [fit_logistic(X[fold != f], y[fold != f], offset[fold != f]).coef for f in range(5)]
        )
        risk = expit((X * coefs[fold]).sum(axis=1) + offset)
        versions.append(
            predictions.assign(model=predictions["model"] + f"_with_{name}", prediction=risk)
        )
    return pd.concat(versions, ignore_index=True)
