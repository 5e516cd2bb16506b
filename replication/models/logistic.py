"""Logistic regression for fits that are repeated many times: plain, stepwise and by the LASSO."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from replication.compiling import compiled

# A ridge penalty that keeps estimates finite under separation or collinearity, and is too small to
# move any other. It is multiplied by each column's mean square, so that units do not matter.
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
    """Maximum likelihood by Newton's method. `X` must include the intercept's column of ones."""
    # With few columns, weighting them is several times quicker if each is in one piece.
    X = np.asfortranarray(X)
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
    """Risks are first kept one in a million away from 0 and 1, so the result is finite."""
    return logit(np.clip(np.asarray(risk, float), 1e-6, 1 - 1e-6))


def with_intercept(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


@dataclass(frozen=True)
class StepwiseFit:
    terms: list[str]
    aic: float


def stepwise(
    sets: Sequence[np.ndarray], y: np.ndarray, terms: Sequence[str], start_full: bool = True
) -> StepwiseFit:
    """Adds or drops the term that lowers the AIC most, until none does, as R's stepAIC does.

    Each matrix has the intercept first, and `terms` names the term of every other column, so a
    factor or a spline moves as one. With several imputed sets, the AIC is their mean.

    Wald and score statistics from the current fit say what each move might gain, and only moves
    that could be the best are fitted. The further a move takes any patient's log odds, the more
    we allow those statistics to be out, up to a factor of two.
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
        statistic, reach, starts = map(np.array, zip(*outlooks, strict=True))
        size = member.sum(axis=1)
        dropping = statistic / np.minimum(1 + reach / 3, 2) - 2 * size
        adding = 2 * size - (statistic + 0.25) * np.minimum(1 + reach, 2)
        # The lowest AIC that each move could plausibly reach.
        best_case = aic(fits) + np.where(inside, dropping, adding).mean(axis=0)
        best, move = fits, None
        for term in np.argsort(best_case):
            if best_case[term] >= aic(best):
                break
            after = used ^ member[term]
            trial = [
                fit_logistic(X[:, after], y, start=start[after])
                for X, start in zip(sets, starts[:, term], strict=True)
            ]
            if aic(trial) < aic(best) - 1e-7:
                best, move = trial, term
        if move is None:
            break
        fits, inside[move] = best, not inside[move]
    return StepwiseFit([name for name, kept in zip(names, inside, strict=True) if kept], aic(fits))


def _outlook(
    X: np.ndarray, y: np.ndarray, used: np.ndarray, fit: LogisticFit, member: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each move's Wald or score statistic, its largest change in log odds, and where it leads."""
    coef, covariance = np.zeros(len(used)), fit.covariance
    coef[used] = fit.coef
    risk = expit(X @ coef)
    weighted = X[:, ~used] * (risk * (1 - risk))[:, None]
    cross, score = weighted.T @ X, (y - risk) @ X[:, ~used]
    overlap = covariance @ cross[:, used].T
    unexplained = cross[:, ~used] - cross[:, used] @ overlap
    unexplained += np.diag(RIDGE * (np.diag(cross[:, ~used]) + 1))

    # Wald's statistic for a term in the model, and the score statistic for one outside it, are both
    # value' × inverse(variance) × value. With the blocks between terms zeroed, one solve gives all.
    value, variance, direction = coef.copy(), np.eye(len(used)), np.eye(len(used))
    value[~used] = score
    variance[np.ix_(used, used)], variance[np.ix_(~used, ~used)] = covariance, unexplained
    direction[np.ix_(used, used)], direction[np.ix_(~used, used)] = -covariance, -overlap.T
    term = np.r_[-1, member.argmax(axis=0)[1:]]
    pull = np.linalg.solve(variance * (term == term[:, None]), value)
    moves = (member * pull) @ direction
    return member @ (value * pull), np.abs(moves @ X.T).max(axis=1), coef + moves


_TOLERANCE = 1e-9


@dataclass(frozen=True)
class LassoPath:
    """The fit at each penalty, with its cross-validated deviance and that deviance's standard error.

    `coef` is penalties × (intercept, columns), in the columns' own units.
    """

    penalties: np.ndarray
    coef: np.ndarray
    deviance: np.ndarray
    error: np.ndarray

    @property
    def best(self) -> int:
        return int(self.deviance.argmin())


def lasso_path(X: np.ndarray, y: np.ndarray, fold: np.ndarray, n_penalties: int = 100) -> LassoPath:
    """Minimises mean negative log likelihood + penalty × Σ SD × |coefficient|, at falling penalties.

    All folds and the whole sample descend the path together, so that each step is two matrix
    products. A step is coordinate descent on a Hessian that is recomputed only when convergence
    slows. The path ends early, like glmnet's, once the fit stops improving.
    """
    centre, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    Z = with_intercept((X - centre) / scale)
    test = fold == np.unique(fold)[:, None]
    weight = np.vstack([~test, np.ones(len(y))])
    weight /= weight.sum(axis=1, keepdims=True)
    # glmnet standardises each fold's training rows afresh. Scaling the penalties does the same.
    spread = np.sqrt(np.maximum(weight @ Z**2 - (weight @ Z) ** 2, 0))
    spread[:, 1:][spread[:, 1:] < 1e-6] = np.inf
    spread[:, 0] = 0
    largest = np.abs((y - y.mean()) @ Z[:, 1:]).max(initial=1e-9) / len(y)
    penalties = largest * np.geomspace(1, 1e-4 if len(y) > X.shape[1] else 1e-2, n_penalties)

    coef, hessians = np.zeros_like(spread), np.empty((len(weight), Z.shape[1], Z.shape[1]))
    coef[:, 0] = logit(np.clip(weight @ y, 1e-6, 1 - 1e-6))
    target, risk = (weight * y) @ Z, np.empty_like(weight)
    path: list[np.ndarray] = []
    explained: list[float] = []
    losses, stale = [], True
    for penalty in penalties:
        if len(path) > 1:
            # Start where the last two solutions point, unless a coefficient would change sign.
            ahead = coef + (coef - path[-2]) * penalties[1] / penalties[0]
            coef = np.where(ahead * coef > 0, ahead, 0)
        for attempt in range(50):
            np.exp(np.minimum(-coef @ Z.T, 30, out=risk), out=risk)
            np.reciprocal(np.add(risk, 1, out=risk), out=risk)
            if stale or attempt > 2:
                for hessian, curvature in zip(
                    hessians, weight * np.maximum(risk * (1 - risk), 1e-5), strict=True
                ):
                    rooted = Z * np.sqrt(curvature)[:, None]
                    np.matmul(rooted.T, rooted, out=hessian)
            stale = False
            if (
                _descend(coef, target - (weight * risk) @ Z, hessians, penalty * spread)
                < 300 * _TOLERANCE
            ):
                break
        stale = attempt > 1
        # A smaller penalty can only fit better, so a worse fit means that Newton's steps ran away.
        fit = deviance(y, Z @ coef[-1])
        if explained and not fit < 1.001 * explained[-1]:
            break
        path.append(coef.copy())
        held_out = np.clip(np.einsum("fn,fn->n", test, coef[:-1] @ Z.T), -11.5, 11.5)
        loss = 2 * (np.log1p(np.exp(held_out)) - y * held_out)
        losses.append(test @ loss / test.sum(axis=1))
        explained.append(fit)
        gain = (explained[-2] - explained[-1]) / explained[0] if len(path) > 5 else 1
        if gain < 1e-5 or explained[-1] < 0.001 * explained[0]:
            break

    by_fold, sizes = np.array(losses), test.sum(axis=1)
    mean = np.average(by_fold, axis=1, weights=sizes)
    error = np.sqrt(
        np.average((by_fold - mean[:, None]) ** 2, axis=1, weights=sizes) / (len(test) - 1)
    )
    whole = np.array(path)[:, -1]
    # The largest penalty just cancels the strongest column, and rounding can leave a trace of it.
    whole[0, 1:] = 0
    slopes = whole[:, 1:] / scale
    return LassoPath(
        penalties[: len(path)],
        np.column_stack([whole[:, 0] - slopes @ centre, slopes]),
        mean,
        error,
    )


@compiled(nogil=True)
def _descend(
    coef: np.ndarray, score: np.ndarray, hessians: np.ndarray, penalty: np.ndarray
) -> float:
    """Solves each fit's quadratic approximation in place, and returns the largest squared move."""
    largest = 0.0
    for fit in range(len(coef)):
        own, slope, hessian, start = coef[fit], score[fit], hessians[fit], coef[fit].copy()
        for _ in range(20_000):
            moved = 0.0
            for j in range(len(own)):
                pull = slope[j] + hessian[j, j] * own[j]
                excess = abs(pull) - penalty[fit, j]
                change = (np.sign(pull) * excess / hessian[j, j] if excess > 0 else 0.0) - own[j]
                if change != 0:
                    for k in range(len(own)):
                        slope[k] -= hessian[j, k] * change
                    own[j] += change
                    moved = max(moved, hessian[j, j] * change * change)
            if moved < 1e-4 * _TOLERANCE:
                break
        for j in range(len(own)):
            largest = max(largest, hessian[j, j] * (own[j] - start[j]) ** 2)
    return largest
