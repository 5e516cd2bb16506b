"""Which predictors a regression without a penalty can estimate."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import lstsq

from replication.evaluation.splits import Split
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_label, patients_by_level
from replication.models import Design
from replication.models.logistic import with_intercept

_FEWEST_KNOWN_ROWS, _SMALLEST_KNOWN_SHARE = 50, 0.2
# Enough rows to tell an exact linear relation from a chance one.
_SAMPLE_ROWS = 10_000


def estimable(cohort: Cohort, split: Split, min_count: int = 11) -> tuple[Cohort, dict[str, str]]:
    """The cohort with only the predictors that its training part can estimate, which may be none.

    Args:
        cohort: The patients.
        split: Only its training rows are looked at.
        min_count: A level of fewer patients joins the commonest, since its own effect
            could hardly be estimated.

    Returns:
        The cohort, and why each other predictor was left out: "seldom known", "nearly constant",
        or "redundant" if it is a linear function of those before it.
    """
    training = cohort.position.isin(split.train).to_numpy()
    patient = cohort.patient[training]
    fewest_known = max(_FEWEST_KNOWN_ROWS, _SMALLEST_KNOWN_SHARE * training.sum())
    X, left_out = cohort.X.copy(), {}
    for name, column in cohort.X.items():
        counts = patients_by_level(column[training], patient)
        counts = counts.sort_values(ascending=False, kind="stable")
        if is_label(column) and len(counts):
            rare = column.isin(counts.index[counts < min_count]).to_numpy()
            X[name] = column.mask(rare, counts.index[0]).cat.remove_unused_categories()
        if X[name][training].count() < fewest_known:
            left_out[name] = "seldom known"
        elif X[name][training].nunique() < 2 or counts.iloc[1:].sum() < min_count:
            left_out[name] = "nearly constant"
    X = X.drop(columns=list(left_out))
    sample = X[training].sample(min(training.sum(), _SAMPLE_ROWS), random_state=0)
    redundant = [] if X.empty else _redundant(sample)
    left_out |= dict.fromkeys(redundant, "redundant")
    return replace(cohort, X=X.drop(columns=redundant)), left_out


def _redundant(X: pd.DataFrame) -> list[str]:
    """The variables that those before them determine, among the patients who have all of these."""
    design = Design("reference", sparse_above=np.inf).fit(X)
    matrix, variables = design.transform(X), np.array(design.variables_)
    earlier, complete, found = np.zeros(len(variables), bool), np.ones(len(X), bool), []
    for name, column in X.items():
        own, rows = variables == name, complete & column.notna().to_numpy()
        enough = rows.sum() >= max(_FEWEST_KNOWN_ROWS, 2 * (earlier | own).sum())
        if enough and column[rows].nunique() > 1:
            rest, target = with_intercept(matrix[np.ix_(rows, earlier)]), matrix[np.ix_(rows, own)]
            coef = lstsq(rest.T @ rest, rest.T @ target, 1e-10, lapack_driver="gelsy")[0]
            if np.abs(target - rest @ coef).max(initial=0) < 1e-6:
                found.append(name)
                continue
        earlier, complete = earlier | own, rows
    return found
