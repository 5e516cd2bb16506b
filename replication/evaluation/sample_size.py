"""The fewest patients for developing a prediction model (Riley et al., BMJ 2020)."""

from itertools import count
from math import ceil, log

import numpy as np
from scipy.special import expit, logit, ndtri

from replication.errors import Refusal
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag
from replication.models.design import Design

SHRINKAGE = 0.9
# What to expect where the user does not say.
AUROC, R2 = 0.7, 0.2


def for_event(parameters: int, rate: float, cox_snell: float) -> int:
    """Enough for shrinkage of 10% at most, optimism of 0.05 in Nagelkerke's R², and the rate to ±0.05."""
    ceiling = 1 - (rate**rate * (1 - rate) ** (1 - rate)) ** 2
    shrinkage = max(SHRINKAGE, cox_snell / (cox_snell + 0.05 * ceiling))
    for_overfitting = parameters / ((shrinkage - 1) * log(1 - cox_snell / shrinkage))
    return ceil(max(for_overfitting, (1.96 / 0.05) ** 2 * rate * (1 - rate)))


def for_number(parameters: int, r2: float) -> int:
    """Enough for shrinkage of 10% at most, optimism of 0.05 in R², and the residual SD to 10%."""

    def shrinkage(n: int) -> float:
        apparent = (r2 * (n - parameters - 1) + parameters) / (n - 1)
        return 1 + (parameters - 2) / (n * log(1 - apparent))

    for_shrinkage = next(n for n in count(parameters + 234) if shrinkage(n) >= SHRINKAGE)
    return max(for_shrinkage, ceil(1 + parameters * (1 - r2) / 0.05))


def cox_snell(auroc: float, rate: float) -> float:
    """The R² of a score that is normal in both outcomes, with one variance and this AUROC."""
    gap = np.sqrt(2) * ndtri(auroc)
    noise, weight = np.polynomial.hermite_e.hermegauss(40)
    events = np.log(expit(logit(rate) + gap * noise + gap**2 / 2) / rate)
    others = np.log(expit(-logit(rate) - gap * noise + gap**2 / 2) / (1 - rate))
    return float(1 - np.exp(-2 * np.average(rate * events + (1 - rate) * others, weights=weight)))


def verdict(cohort: Cohort, expected: float | None = None) -> tuple[int, str]:
    """The minimum for a regression with splines, and a sentence. `expected` is an AUROC or an R²."""
    parameters = len(Design("reference", knots=4, scale=False).fit(cohort.X).variables_)
    lowest, patients = 0.5 if is_flag(cohort.y) else 0.001, cohort.patient.nunique()
    if expected is not None and not lowest < expected < 0.99:
        raise Refusal(
            f"The expected performance must lie between {lowest} and 0.99, not {expected:g}."
        )
    if is_flag(cohort.y):
        rate, expected = cohort.y.mean(), expected or AUROC
        needed, measure = for_event(parameters, rate, cox_snell(expected, rate)), "an AUROC"
    else:
        expected = expected or R2
        needed, measure = for_number(parameters, expected), "an R²"
    enough = (
        "enough" if patients >= needed else "too few: expect overfitting, or use fewer predictors"
    )
    return needed, (
        f"By Riley's criteria, a regression with {parameters:,} parameters and {measure} of "
        f"{expected:g} needs {needed:,} patients. The {patients:,} here are {enough}."
    )
