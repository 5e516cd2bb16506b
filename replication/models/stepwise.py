"""Stepwise selection by AIC, in both directions, for logistic regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from replication.models.logistic import RIDGE, LogisticFit, fit_logistic


@dataclass(frozen=True)
class Selection:
    terms: list[str]
    aic: float


def stepwise(
    sets: Sequence[np.ndarray], y: np.ndarray, terms: Sequence[str], start_full: bool = True
) -> Selection:
    """Adds or drops the term that lowers the AIC most, until none does, as R's stepAIC does.

    Each matrix has the intercept first, and `terms` names the term of every other column, so a
    factor or a spline moves as one. With several imputed sets, the AIC is their mean.

    Wald and score statistics from the current fit say what each move might gain. Only moves that
    could be the best, were those out by a factor of two, are fitted.
    """
    names = list(dict.fromkeys(terms))
    member = np.array([[False, *(term == name for term in terms)] for name in names], bool)
    sets = [np.asfortranarray(X) for X in sets]
    inside = np.full(len(names), start_full)

    def columns(chosen: np.ndarray) -> np.ndarray:
        return np.r_[True, member[chosen].any(axis=0)[1:]] if len(names) else np.ones(1, bool)

    def aic(fits: list[LogisticFit]) -> float:
        return float(np.mean([fit.deviance for fit in fits]) + 2 * len(fits[0].coef))

    fits = [fit_logistic(X[:, columns(inside)], y) for X in sets]
    while names:
        used = columns(inside)
        outlooks = [_outlook(X, y, used, fit, member) for X, fit in zip(sets, fits, strict=True)]
        statistic, size = (
            np.mean([statistics for statistics, _ in outlooks], axis=0),
            member.sum(axis=1),
        )
        hope = aic(fits) + np.where(
            inside, statistic / 2 - 2 * size, 2 * size - 2 * statistic - 0.5
        )
        best, move = fits, None
        for term in np.argsort(hope):
            if hope[term] >= aic(best):
                break
            after = used ^ member[term]
            trial = [
                fit_logistic(X[:, after], y, start=starts[term][after])
                for X, (_, starts) in zip(sets, outlooks, strict=True)
            ]
            if aic(trial) < aic(best) - 1e-7:
                best, move = trial, term
        if move is None:
            break
        fits, inside[move] = best, not inside[move]
    return Selection([name for name, kept in zip(names, inside, strict=True) if kept], aic(fits))


def _outlook(
    X: np.ndarray, y: np.ndarray, used: np.ndarray, fit: LogisticFit, member: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's Wald or score statistic, and the coefficients from which to start its move."""
    coef, covariance = np.zeros(len(used)), fit.covariance
    coef[used] = fit.coef
    risk = expit(X @ coef)
    weighted = X[:, ~used] * (risk * (1 - risk))[:, None]
    cross, score = weighted.T @ X, (y - risk) @ X[:, ~used]
    unexplained = cross[:, ~used] - cross[:, used] @ covariance @ cross[:, used].T

    statistics, starts = np.zeros(len(member)), np.tile(coef, (len(member), 1))
    for term, own in enumerate(member):
        if used[own].all():
            place = own[used]
            pull = np.linalg.solve(covariance[np.ix_(place, place)], fit.coef[place])
            statistics[term] = fit.coef[place] @ pull
            starts[term, used] -= covariance[:, place] @ pull
        else:
            place = own[~used]
            information = unexplained[np.ix_(place, place)] + np.diag(
                RIDGE * (np.diag(cross[:, ~used])[place] + 1)
            )
            statistics[term] = score[place] @ np.linalg.solve(information, score[place])
    return statistics, starts
