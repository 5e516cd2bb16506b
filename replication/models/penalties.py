"""Ridge regression, logistic or linear, whose penalties are chosen by marginal likelihood.

Coefficients come in blocks, such as the levels of a label or the bends of a curve. Each block is
drawn from a normal distribution with a variance of its own, and the variances of one family of
blocks are drawn towards each other. So a strong predictor is hardly shrunk, a weak one is shrunk
with its peers, and there is no grid whose ends could bind. The updates are MacKay's (1992), on the
quadratic approximation of each Newton step.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from replication.models.equation import multiply
from replication.models.training_rows import TrainingRows, sums_by

# A block's variance leans on its family's as if that came from so many coefficients. With
# more, one strong predictor among many weak ones would be shrunk with them.
_FAMILY_WEIGHT = 1.0
# A family's variance leans, as on one coefficient, on that which would leave this share of an
# effect. Without it, the variance of pure noise would fall for ever. A chosen predictor is less
# often pure noise than a bend or an interaction is.
_FAINT, _FAINT_LINES = 0.03, 0.3
# Log odds with a prior SD above 10 mean separation. This keeps them finite.
_LARGEST_VARIANCE = 100.0


@dataclass(frozen=True)
class Block:
    """Coefficients that share a penalty. Without `products`, they are the long label's."""

    family: str
    products: np.ndarray | None


@dataclass(frozen=True)
class Posterior:
    """The coefficients' uncertainty, in units of the dispersion, if rows were independent.

    Attributes:
        root: The columns' covariance is root.T @ root.
        lean: Levels × columns: how the long label's effects fall as the others rise.
        level_variance: Their variance if the others were known.
    """

    root: np.ndarray
    lean: np.ndarray
    level_variance: np.ndarray

    def variances(self) -> np.ndarray:
        through_columns = ((self.lean @ self.root.T) ** 2).sum(axis=1)
        of_columns = np.einsum("ij,ij->j", self.root, self.root)
        return np.r_[of_columns, self.level_variance + through_columns]

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """A vector, or each row of a matrix, times the whole covariance."""
        of_columns, of_levels = np.split(vectors, [len(self.root)], axis=-1)
        solved = (of_columns - of_levels @ self.lean) @ self.root.T @ self.root
        return np.concatenate([solved, of_levels * self.level_variance - solved @ self.lean.T], -1)

    def log_determinant(self) -> float:
        return float(2 * np.log(np.diag(self.root)).sum() + np.log(self.level_variance).sum())


class _Quadratic:
    """The log likelihood's score and information at one fit."""

    def __init__(self, sample: TrainingRows, products: np.ndarray, linear: np.ndarray) -> None:
        curvature, score = sample.curvature(linear), sample.weight * sample.residual(linear)
        self.gram, self.score = np.zeros((len(products),) * 2), np.zeros(len(products))
        self.cross = np.zeros((sample.n_levels, len(products)))
        self.of_levels = np.zeros(sample.n_levels)
        for rows, factors in sample.factors():
            columns = multiply(factors, products)
            self.score += columns @ score[rows].astype(np.float32)
            if sample.level is not None:
                self.cross += sums_by(sample.level[rows], len(self.cross), curvature[rows], columns)
            columns *= np.sqrt(curvature[rows], dtype=np.float32)
            self.gram += columns @ columns.T
        if sample.level is not None:
            self.of_levels += np.bincount(sample.level, curvature)
            self.score = np.r_[self.score, np.bincount(sample.level, score)]
        self.diagonal = np.r_[np.diag(self.gram), self.of_levels]

    def posterior(self, penalty: np.ndarray) -> Posterior:
        """The levels' information is diagonal, so they are eliminated first."""
        size = len(self.gram)
        level_variance = 1 / (self.of_levels + penalty[size:])
        information = self.gram.copy()
        information[np.diag_indices(size)] += penalty[:size]
        if len(self.cross):
            rooted = self.cross * np.sqrt(level_variance)[:, None]
            information -= rooted.T @ rooted
        factor, failed = lapack.dpotrf(information.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The regression's information is not positive definite.")
        root, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
        return Posterior(root, self.cross * level_variance[:, None], level_variance)


@dataclass(frozen=True)
class Ridge:
    """A fit. Its coefficients are those of `products`, then those of the long label's levels.

    Attributes:
        block: Each coefficient's block. Block 0 is the intercept, which has no penalty.
        family, variance: Each block's family, and the prior variance of its coefficients.
        design_effect: For each block, how many rows carry the evidence of one independent row.
        freedom: Each block's effective degrees of freedom.
        dispersion: The residual variance of a number, and 1 for an event.
        loss: The deviance plus the penalty.
        complexity: The log of Occam's factor, times −2.
    """

    products: np.ndarray
    coef: np.ndarray
    block: np.ndarray
    family: np.ndarray
    variance: np.ndarray
    design_effect: np.ndarray
    freedom: np.ndarray
    penalty: np.ndarray
    posterior: Posterior
    dispersion: float
    loss: float
    complexity: float

    def variance_of(self, contrasts: np.ndarray) -> np.ndarray:
        """The variance of each row of `contrasts` times the coefficients."""
        inflated = contrasts * np.sqrt(self.dispersion * self.design_effect[self.block])
        return np.einsum("ij,ij->i", self.posterior.times(inflated), inflated)

    def shrinkage_of(self, contrasts: np.ndarray) -> np.ndarray:
        """The share of each contrast's estimate that the penalties took. The intercept has no part."""
        variances = (self.dispersion * self.design_effect[self.block])[1:] / self.penalty[1:]
        prior = contrasts[:, 1:] ** 2 @ variances
        return np.minimum(self.variance_of(contrasts) / np.maximum(prior, 1e-300), 1 - 1e-6)


def constant(sample: TrainingRows) -> Ridge:
    mean = np.average(sample.y, weights=sample.weight)
    intercept = np.log(mean / (1 - mean)) if sample.is_event else mean
    first, one = np.zeros(1, int), np.ones(1)
    linear = np.full(len(sample.y), intercept)
    posterior = Posterior(
        np.array([[sample.curvature(linear).sum() ** -0.5]]), np.zeros((0, 1)), np.zeros(0)
    )
    return Ridge(
        products=np.zeros((1, 2), int),
        coef=np.array([intercept]),
        block=first,
        family=np.array(["intercept"]),
        variance=one * np.inf,
        design_effect=one,
        freedom=one,
        penalty=np.zeros(1),
        posterior=posterior,
        dispersion=1.0,
        loss=sample.deviance(linear),
        complexity=-posterior.log_determinant(),
    )


def extend(
    sample: TrainingRows, below: Ridge, linear: np.ndarray, blocks: list[Block]
) -> tuple[Ridge, np.ndarray]:
    """Refits `below`, whose fitted values are `linear`, with more blocks. Returns the same two."""
    if not blocks:
        return below, linear
    fit = _with_blocks(sample, below, blocks)
    # A fit that learns its patients by heart hides their clustering, and so does a strong signal
    # that is not yet fitted. So design effects are the larger of those before and after.
    first = len(below.family) if len(below.family) > 1 else 0
    fit = replace(fit, design_effect=_design_effects(sample, fit, linear, first))
    fit, linear = _converged(sample, fit, linear)
    after = _design_effects(sample, fit, linear, first)
    if np.mean(after[first:] / fit.design_effect[first:]) < 1.1:
        return fit, linear
    return _converged(sample, replace(fit, design_effect=after), linear)


def _converged(sample: TrainingRows, fit: Ridge, linear: np.ndarray) -> tuple[Ridge, np.ndarray]:
    for _ in range(50):
        quadratic, deviance = _Quadratic(sample, fit.products, linear), sample.deviance(linear)
        start, fit = fit.coef, _tuned(sample, fit, quadratic, deviance)
        step, before = fit.coef - start, deviance + fit.penalty @ start**2
        move = sample.linear(fit.products, fit.coef) - linear
        for share in 0.5 ** np.arange(20):
            coef = start + share * step
            loss = sample.deviance(linear + share * move) + fit.penalty @ coef**2
            if loss <= before * (1 + 1e-6):
                break
        fit, linear = replace(fit, coef=coef, loss=loss), linear + share * move
        # What Newton's method leaves is of the order of the square of its last move.
        typical = np.sqrt(np.average(move**2, weights=sample.curvature(linear)))
        if not sample.is_event or (typical < 0.03 and np.abs(move).max() < 1):
            break
    return fit, linear


def support(sample: TrainingRows, fit: Ridge, below: Ridge) -> float:
    """Twice the log of the Bayes factor for `fit` against a fit that it extends."""
    added = slice(len(below.family), None)
    if not len(fit.family[added]):
        return 0.0
    design_effect = np.average(fit.design_effect[added], weights=fit.freedom[added])
    if sample.is_event:
        gain = below.loss - fit.loss
    else:
        gain = len(sample.y) * np.log((below.loss + 1e-9) / (fit.loss + 1e-9))
    return float(gain / design_effect - (fit.complexity - below.complexity))


def _with_blocks(sample: TrainingRows, below: Ridge, blocks: list[Block]) -> Ridge:
    """New coefficients start at zero."""
    blocks = sorted(blocks, key=lambda block: block.products is None)
    sizes = [sample.n_levels if b.products is None else len(b.products) for b in blocks]
    number, old = len(below.family) + np.arange(len(blocks)).repeat(sizes), len(below.products)
    return replace(
        below,
        products=np.vstack(
            [below.products, *(b.products for b in blocks if b.products is not None)]
        ),
        coef=np.insert(below.coef, old, np.zeros(len(number))),
        block=np.insert(below.block, old, number),
        family=np.r_[below.family, [block.family for block in blocks]],
        variance=np.r_[below.variance, np.full(len(blocks), np.nan)],
        design_effect=np.r_[below.design_effect, np.ones(len(blocks))],
    )


def _design_effects(sample: TrainingRows, fit: Ridge, linear: np.ndarray, first: int) -> np.ndarray:
    """Each block's. Those from the `first` on are raised to what these residuals show."""
    if sample.independent:
        return fit.design_effect
    variances = sample.score_variances(fit.products, sample.residual(linear))
    between, within = (np.bincount(fit.block, variance) for variance in variances)
    raised = np.maximum(between / np.maximum(within, 1e-30), fit.design_effect)
    return np.r_[fit.design_effect[:first], raised[first:]]


def _tuned(sample: TrainingRows, fit: Ridge, quadratic: _Quadratic, deviance: float) -> Ridge:
    """Alternates between the coefficients and their variances, on one quadratic approximation."""
    families, family = np.unique(fit.family[1:], return_inverse=True)
    size, dispersion = np.bincount(fit.block), fit.dispersion
    information = np.bincount(fit.block, quadratic.diagonal) / fit.design_effect / dispersion
    sampling = np.bincount(family, size[1:]) / np.maximum(
        np.bincount(family, information[1:]), 1e-9
    )
    faint = sampling * np.where(families == "lines", _FAINT_LINES, _FAINT)
    variance = fit.variance.copy()
    variance[1:] = np.where(np.isnan(variance[1:]), 0.3 * sampling[family], variance[1:])
    # Above the rounding error of the information, which collinear columns would expose.
    least = np.r_[0, 1e-5 * quadratic.diagonal[1:] + 1e-9]
    freedom = np.full(len(size), np.inf)
    for remaining in reversed(range(6 if sample.is_event else 30)):
        penalty = np.maximum((dispersion * fit.design_effect / variance)[fit.block], least)
        posterior = quadratic.posterior(penalty)
        step = posterior.times(quadratic.score - penalty * fit.coef)
        coef, previous = fit.coef + step, freedom
        freedom = np.bincount(fit.block, np.maximum(1 - penalty * posterior.variances(), 1e-9))
        settled = np.abs(freedom - previous).sum() < 0.01 * freedom.sum()
        # Far from where it was made, the approximation would mislead the variances.
        if settled or not remaining or (sample.is_event and np.abs(step).max() > 2):
            break
        squares = np.bincount(fit.block, coef**2)
        variance[1:] = _variances(squares[1:], freedom[1:], variance[1:], family, faint)
        if not sample.is_event:
            left = deviance - step @ (quadratic.score + penalty * coef)
            spare = max(len(sample.y) - freedom @ fit.design_effect, 0.05 * len(sample.y))
            dispersion = max(left / spare, 1e-8)
    return replace(
        fit,
        coef=coef,
        variance=variance,
        freedom=freedom,
        penalty=penalty,
        posterior=posterior,
        dispersion=dispersion,
        complexity=-posterior.log_determinant() - np.log(penalty[1:]).sum(),
    )


def _variances(
    squares: np.ndarray,
    freedom: np.ndarray,
    variance: np.ndarray,
    family: np.ndarray,
    faint: np.ndarray,
) -> np.ndarray:
    """Each block's next variance. `faint` is the small one on which each family leans."""
    shared = np.bincount(family) / np.bincount(family, 1 / variance)
    for _ in range(5):
        # A block far above its family, or with very many coefficients, has no more say than others.
        say = 1 / (1 + squares / (_FAMILY_WEIGHT * shared[family]))
        shared = (np.bincount(family, say * squares) + faint) / (
            np.bincount(family, say * freedom) + 1
        )
    own = (squares + _FAMILY_WEIGHT * shared[family]) / (freedom + _FAMILY_WEIGHT)
    return np.minimum(own, _LARGEST_VARIANCE)
