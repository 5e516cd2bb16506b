"""Who is in a cohort: the numbers of its Table 1."""

import numpy as np
import pandas as pd
from scipy import stats

from replication.extracts.cohort import Cohort
from replication.extracts.stays import HOME
from replication.extracts.values import is_flag, is_label, patients_by_level
from replication.wording import days

MOST_LEVELS = 12
OTHER, MISSING = "All other levels", "Missing"
_COLUMNS = [
    "variable", "kind", "level", "group", "count", "of", "share", "patients", "mean", "sd", "q1",
    "median", "q3", "whole", "skewed", "outcome_mean", "outcome_sd", "support",
]  # fmt: skip


def describe(
    cohort: Cohort,
    columns: pd.DataFrame | None = None,
    min_count: int = 1,
    by: pd.Series | None = None,
) -> pd.DataFrame:
    """The numbers of a Table 1.

    Args:
        cohort: The patients.
        columns: What to describe, with a row for each of the cohort's. By default it is the
            predictors and the outcome.
        min_count: Levels of fewer patients are pooled, as are any past the twelve commonest.
        by: Each row's group. The groups are then described too, after everyone.

    Returns:
        A row for each level of a label or a yes/no variable, one for a number, and one for any
        missing values, for everyone (the group "") and for each group. Each has its count `of` the
        group's rows, its share, its patients, and the outcome's mean and SD in those rows. A number
        also has its mean, SD and quartiles, whether it is whole and skewed, and as support the
        patients who lack its commonest value. The site is one row, which counts hospitals.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(
        ...     patients, outcome="died", predictors=["age", "sex"], patient="id"
        ... )
        >>> rp.describe(cohort)[["variable", "kind", "level"]].head(3)
          variable    kind   level
        0      age  number
        1      sex   label  Female
        2      sex   label    Male
    """
    if columns is None:
        columns = pd.concat([cohort.X, cohort.outcomes], axis="columns")
    groups = {"": np.ones(len(cohort), bool)}
    if by is not None:
        groups |= {str(g): (by == g).to_numpy() for g in by.astype("category").cat.categories}
    y, patient = cohort.y.to_numpy(float), pd.factorize(cohort.patient)[0]
    rows = []
    for name, column in columns.items():
        if cohort.site is not None and name == cohort.site.name:
            site = {"variable": name, "kind": "site", "level": "", "group": "", "of": len(cohort)}
            rows.append(site | {"count": column.nunique(), "patients": cohort.patient.nunique()})
            continue
        kind = "label" if is_label(column) else "yes/no" if is_flag(column) else "number"
        shape = {}
        if kind == "number":
            levels = pd.Categorical.from_codes(column.isna().astype(int), ["", MISSING])
            shape = {"whole": column.equals(column.round())}
            shape |= {"skewed": bool(abs(column.skew()) > 1)}
        elif kind == "yes/no":
            levels = _yes_or_no(column).cat.add_categories(MISSING).fillna(MISSING).array
        else:
            levels = pooled_levels(column, cohort.patient, min_count).array
        if MISSING in levels.categories and column.notna().all():
            levels = levels.remove_categories(MISSING)
        for group, own in groups.items():
            for code, level in enumerate(levels.categories):
                at = np.flatnonzero(own & (levels.codes == code))
                outcome = pd.Series(y[at])
                row: dict[str, object] = {"count": len(at), "patients": _distinct(patient[at])}
                row |= {"outcome_mean": outcome.mean(), "outcome_sd": outcome.std()}
                row |= {"variable": name, "kind": kind, "level": level, "group": group}
                row |= {"of": own.sum(), "share": len(at) / max(own.sum(), 1)}
                if level == "":
                    row |= shape | _of_numbers(column.to_numpy()[at], patient[at])
                rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"count": int})


def outcome_groups(cohort: Cohort) -> pd.Series:
    """The columns of a Table 1: by the event, by how stays ended, or on each side of the median stay."""
    if cohort.ending is not None:
        place, names = cohort.ending != HOME, ["Went home", "Other stays"]
    elif is_flag(cohort.y):
        place, names = cohort.y == 1, ["Without the event", "With the event"]
    else:
        middle = float(f"{cohort.y.median():.2g}")
        cut = int(middle) if middle.is_integer() else middle
        place, names = cohort.y > cut, [f"Up to {days(cut)}", f"Over {days(cut)}"]
    groups = pd.Categorical.from_codes(place.astype(int), names).remove_unused_categories()
    return pd.Series(groups, cohort.y.index)


def p_between_levels(cohort: Cohort) -> pd.Series:
    """For each label or yes/no predictor, the P value of its known levels having the same stays.

    It is by Mann-Whitney for two levels, and by ANOVA for more. Levels are those of `describe`.
    Both tests take the rows to be independent.
    """
    found = {}
    for name, column in cohort.X.items():
        if not (is_label(column) or is_flag(column)) or column.equals(cohort.site):
            continue
        levels = pooled_levels(column, cohort.patient).array
        stays = [y for level, y in cohort.y.groupby(levels, observed=True) if level != MISSING]
        if len(stays) > 1:
            found[name] = (stats.mannwhitneyu if len(stays) == 2 else stats.f_oneway)(*stays).pvalue
    return pd.Series(found, dtype=float)


def p_between_cohorts(cohort: Cohort, other: Cohort) -> pd.Series:
    """For each predictor and outcome, the P value of its being the same in two cohorts.

    It is by Pearson's χ² for levels, with missing as one, and by Mann-Whitney for numbers.
    """
    ours, theirs = (pd.concat([c.X, c.outcomes], axis="columns") for c in (cohort, other))
    found = {}
    for name, column in ours.items():
        both = column, theirs[name]
        if is_label(column) or is_flag(column):
            counts = [own.astype("str").value_counts(dropna=False) for own in both]
            table = pd.concat(counts, axis="columns").fillna(0)
            found[name] = stats.chi2_contingency(table, correction=False).pvalue
        elif theirs[name].notna().any():
            found[name] = stats.mannwhitneyu(*(own.dropna() for own in both)).pvalue
    return pd.Series(found, dtype=float)


def pooled_levels(column: pd.Series, patient: pd.Series | None, min_count: int = 1) -> pd.Series:
    """Each row's level, with rare ones pooled and missing as a level of its own."""
    if is_flag(column):
        column = _yes_or_no(column)
    counts = patients_by_level(column, patient)
    common = counts[counts >= min_count]
    named = common.index[common.rank(ascending=False, method="first") <= MOST_LEVELS]
    names = {level: f"“{level}”" if level in (OTHER, MISSING) else level for level in named}
    place, distinct = pd.factorize(column)
    order = pd.Index([*names.values(), OTHER, MISSING])
    # A missing value has the place -1.
    codes = order.get_indexer(
        [*(names.get(level, OTHER) for level in distinct.astype("str")), MISSING]
    )
    levels = pd.Categorical.from_codes(codes[place], order).remove_unused_categories()
    return pd.Series(levels, column.index, name=column.name)


def separating_variables(cohort: Cohort) -> list[str]:
    """The predictors with a level at which everyone has the event, or nobody does."""
    y = cohort.y.reset_index(drop=True)
    return [
        str(name)
        for name, column in cohort.X.items()
        if (is_label(column) or is_flag(column))
        and y.groupby(column.reset_index(drop=True)).mean().isin([0, 1]).any()
    ]


def _yes_or_no(column: pd.Series) -> pd.Series:
    codes = np.nan_to_num(1 - column.to_numpy(float, na_value=np.nan), nan=-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(codes, ["Yes", "No"]), column.index)


def _distinct(patient: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(patient)))


def _of_numbers(numbers: np.ndarray, patient: np.ndarray) -> dict[str, object]:
    values = pd.Series(numbers)
    q1, median, q3 = values.quantile([0.25, 0.5, 0.75])
    # The mean of a nearly constant column rests on its few other values.
    unusual = ~values.isin(values.mode()[:1]).to_numpy()
    found = {"mean": values.mean(), "sd": values.std(), "q1": q1, "median": median, "q3": q3}
    return found | {"support": _distinct(patient[unusual])}
