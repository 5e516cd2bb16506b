"""Guesses at the part that each column of an extract plays, from its name and its values."""

import re

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from replication.extracts import leaks
from replication.extracts.dates import MONTH
from replication.extracts.identifiers import (
    PATIENT_NAME,
    is_identifier,
    is_named,
    repeated_identifiers,
    words,
)
from replication.extracts.values import is_flag, is_label
from replication.studies.study import Study

# Names, as `is_named` sees them: words in lower case, joined by underscores.
STAY = (
    r"(hosp(ital)?_?|total_|icu_)?(s?los|(length_of_)?stay)(_days)?"
    r"|(time|days)_(in|on)_(hospital|ward|unit|n?icu)|(care|hospital)_days"
)
_ANY_STAY = r"(.*_)?los(_.*)?"
_EVENT = (
    r".*(readmi|adverse|outcome|death|dead(?!_?space)|(^|_)died|mortal|expire).*"
    r"|(?!.*(diab|dm_|htn|hypertens))(.*_)?complication.*"
)
_OUTCOME = r"(primary_)?(outcome|endpoint)|target"
_ENDINGS = [
    r"ending|.*(disposition|destination|discharge_?status)",
    r"status|outcome",
    r".*(dea(d|th)|died).*",
]
_DEMOGRAPHIC = r"sex|gender|male|female|race|ethnicity|age(_group|_years)?"
_SITE = r"(hosp(ital)?|facility|site|cent(re|er)|clinic|inst(itution)?)_?(id|name|code|no|nbr|num(ber)?)?"
_START = r".*(admi|surg|operat|proc).*|date"
_STAY_ID = r".*(stay|encounter|admission|visit|hadm)_?id|id"
_DAY = r"day|day_of_stay|hospital_day"
_DATE = (
    r"(.*_)?(date\w*|dt|dob|dod|born)(_.*)?|.*(dte|dttm|datum|timestamp)(_.*)?|birth"
    r"|.*(?<!up|di|li|se|xu)date(_.*)?"
)
_YEAR = r"(.*_)?(year|yr)(?!s|ly).*|.*yr"
# A month, quarter or week of some year: Mar-21, 2021-03, 03/2021, 2021Q1.
_PERIOD = (
    rf"(?i){MONTH}[- /]?(19|20)?\d\d|(19|20)\d\d([-/]\d\d?|[- /]?({MONTH}|[mqw]\d\d?))"
    r"|(\d\d?[-/]|q[1-4][- /]?)(19|20)\d\d"
)
_IDENTIFYING = (
    r"(.*_)?((sur|first_?|last_?|fore|patient_)name|^name|attending|account|provider|certificate"
    r"|address|phone|email|ssn|zip|postcode|surgeon|redcap)(_.*)?"
)
_AFTERWARDS = "|".join(
    [
        STAY,
        _ANY_STAY,
        _EVENT,
        r".*(disch|disposition|bed_days|icu_days|drg|intra_?op|post_?(op|surg)|follow|surviv).*",
        r"(.*_)?((total|tot)?(charge|cost)s?|totm?cst|totchg|recur(rence)?|relapse)(_.*)?",
        r"(reop|ending|dc_|apr_|surv\d).*|dis|exit|.*(_|op|case|ane)end",
        # How a follow-up ended, and when, as survival analysis names them.
        r"(fu|d|r|rfs|p|os|pfs|dfs)?_?(time|stat(us)?)|(os|pfs|dfs|rfs|fu)_.*|event|cens(or(ed)?)?",
    ]
)
_BEFOREHAND = r"(.*_)?(prior|previous|prev|past|history|hx|pre_?op|baseline)(_.*)?"
_LATER_LEVEL = r"(?i)\b(?:follow.?up|died|dead|deceased|expired|after(?!.hours))\b"
_CODED = (
    r".*(_id|_code|_type|_class|_group|_category)|(ward|unit)id|race|ethnicity|region|asa|marital"
    r"|(dx|pc|diag|proc|icd|cpt)_?\d*"
)
MANY_LEVELS = 100

# Where counts fall for dates from about 1980 to 2040, by the origins of SAS, Stata, Unix and Excel,
# and the longest span that we take for one cohort's.
_YEARS_30 = 11_000
_DATE_COUNTS = [
    (7_000, 51_000, _YEARS_30),  # Days
    (3e8, 2.6e9, _YEARS_30 * 86_400),  # Seconds
    (1.2e10, 1.45e10, _YEARS_30 * 86_400),  # SPSS's seconds, from 1582
    *((3e8 * k, 2.6e9 * k, _YEARS_30 * 86_400 * k) for k in (1e3, 1e6, 1e9)),
]


def guess_outcome(study: Study, columns: pd.DataFrame) -> str | None:
    """The study's own outcome, a column called so, or the likeliest by its name."""
    wants_days = study.target != "event"
    own = [re.escape(words(outcome.column)) for outcome in study.mapping.outcome]
    if wants_days:
        patterns = [*own, STAY, _OUTCOME, _ANY_STAY]
    elif study.mapping.outcome[0].above is not None:
        patterns = [*own, _OUTCOME, STAY, _ANY_STAY, _EVENT]
    else:
        patterns = [*own, _OUTCOME, _EVENT]

    def fits(column: pd.Series, pattern: str) -> bool:
        if not is_named(column, pattern) or is_named(column, _BEFOREHAND):
            return False
        if wants_days or pattern in (STAY, _ANY_STAY):
            return not (is_label(column) or is_flag(column))
        return 2 <= column.nunique() <= 12 if pattern == _EVENT else not holds_dates(column)

    return next((n for p in patterns for n, column in columns.items() if fits(column, p)), None)


def possible_outcomes(columns: pd.DataFrame) -> list[str]:
    """With no study to go by: the columns called the outcome, or else every event and stay."""
    fit = {
        name: column
        for name, column in columns.items()
        if column.nunique() > 1 and not is_named(column, _BEFOREHAND) and not holds_dates(column)
    }
    return [name for name, column in fit.items() if is_named(column, _OUTCOME)] or [
        name
        for name, column in fit.items()
        if (is_named(column, _EVENT) and column.nunique() <= 12)
        or (is_named(column, f"{STAY}|{_ANY_STAY}") and not is_label(column))
    ]


def guess_ending(columns: pd.DataFrame) -> str | None:
    """The column that may say how each stay ended."""
    few = [name for name, column in columns.items() if 2 <= column.nunique() <= 30]
    return next((n for p in _ENDINGS for n in few if is_named(columns[n], p)), None)


def guess_subgroups(predictors: pd.DataFrame) -> list[str]:
    """The groups in which a reviewer expects to see a model's performance."""
    return [name for name, column in predictors.items() if is_named(column, _DEMOGRAPHIC)]


def guess_roles(columns: pd.DataFrame, daily: bool) -> dict[str, str]:
    """The patient, site and date and, if rows may be a stay's days, the stay and the day."""
    dates = [name for name, column in columns.items() if is_datetime64_any_dtype(column)]
    starts = [name for name in dates if is_named(columns[name], _START)]
    free = columns.drop(columns=dates)
    roles: dict[str, str] = {}

    def give(role: str, candidates: list[str]) -> None:
        if candidates := [name for name in candidates if name not in roles.values()]:
            roles[role] = candidates[0]

    if daily:
        give("stay", [name for name in free if is_named(free[name], _STAY_ID)])
        give("day", [name for name in free if is_named(free[name], _DAY)])
    if "stay" in roles:
        free = free.drop_duplicates(roles["stay"])
    give("patient", _patient_identifiers(free))
    give("site", [name for name in free if _is_site(free[name])])
    give("date", starts or [name for name in dates if len(dates) == 1 and _is_start(columns[name])])
    return roles


def _patient_identifiers(columns: pd.DataFrame) -> list[str]:
    """The one that joins the most rows comes first, so that no patient is in two folds."""
    many = [name for name, column in columns.items() if column.nunique() >= 30]
    named = [name for name in many if is_named(columns[name], PATIENT_NAME)]
    if not named:
        facts = columns[[n for n, column in columns.items() if not objection(column, None, None)]]
        named = repeated_identifiers((columns[name] for name in many), facts)
    if not named:
        # In Britain a hospital number is the patient's.
        repeated = columns[[name for name in many if columns[name].dropna().duplicated().any()]]
        named = [
            name
            for name, column in repeated.items()
            if is_named(column, f"(study_?|case_?)?id|{_SITE}") and not _is_site(column)
        ]
    return sorted(named, key=lambda name: columns[name].nunique() + columns[name].isna().sum())


def _is_site(column: pd.Series) -> bool:
    was_admitted = is_named(column, "hosp(ital)?") and is_flag(column)
    few = 2 <= column.nunique() <= max(20, len(column) / 4)
    return is_named(column, _SITE) and few and not was_admitted


def _is_start(column: pd.Series) -> bool:
    return not is_named(column, rf"{_AFTERWARDS}|.*(birth|born|dob|dod|last|end).*")


def objection(column: pd.Series, outcome: pd.Series | None, site: pd.Series | None) -> str | None:
    """Why a column is no predictor. `outcome` is in numbers."""
    if holds_dates(column):
        return "a date"
    if column.nunique() < 2 or column.isna().mean() > 0.8:
        return "constant, or mostly missing"
    if _names_sites(column, site):
        return "it tells the hospitals apart"
    if is_named(column, _IDENTIFYING) or is_identifier(column):
        return "an identifier, or free text"
    if comes_afterwards(column):
        return "by its name, known only afterwards"
    if is_label(column) and column.nunique() <= 12 and not is_named(column, _BEFOREHAND):
        levels = column.dropna().astype("str").drop_duplicates()
        if (later := levels[levels.str.contains(_LATER_LEVEL)]).size:
            return f"by its level {later.iloc[0]!r}, known only afterwards"
    if column.nunique() > MANY_LEVELS and is_named(column, rf"{PATIENT_NAME}|(.*_)?id|.*stayid"):
        return "an identifier"
    if column.nunique() > MANY_LEVELS and (is_label(column) or holds_codes(column)):
        return f"{column.nunique():,} levels. Group them with `derive`"
    if outcome is not None:
        known = outcome.notna()
        if leaks.explained_share(column[known], outcome[known]) > leaks.NEAR_COPY:
            return "nearly a copy of the outcome"
    return None


def echoes_of_afterwards(columns: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """Of `names`, those that mostly repeat a later quantity.

    The day of a complication does so, if it holds the day of discharge for those who had none.
    """
    numbers = [name for name, c in columns.items() if not is_label(c) and c.nunique() > 12]
    later = [name for name in numbers if comes_afterwards(columns[name])]
    return {
        name: f"in most rows it equals {other!r}, which is known only afterwards"
        for name in set(names) & set(numbers)
        for other in later
        if ((columns[name] == columns[other]) & (columns[name] > 1)).mean() > 0.5
    }


def comes_afterwards(column: pd.Series) -> bool:
    return is_named(column, _AFTERWARDS) and not is_named(column, _BEFOREHAND)


def holds_codes(column: pd.Series) -> bool:
    """Whether its numbers are, by its name, labels."""
    return is_named(column, _CODED) and not (is_label(column) or is_flag(column))


def holds_dates(column: pd.Series) -> bool:
    """Also where they are stored as years or months, as yyyymmdd, or as counts from some origin."""
    if is_datetime64_any_dtype(column):
        return True
    if is_named(column, "year") or (is_named(column, _DATE) and column.nunique() > 12):
        return True
    if column.isna().all():
        return False
    if is_label(column):
        return bool(column.dropna().drop_duplicates().astype("str").str.fullmatch(_PERIOD).all())
    values = column.dropna().astype(float)
    if is_named(column, _YEAR) and not is_named(column, ".*age.*") and values.min() >= 50:
        return True
    # Codes such as 0 and 99999999 often stand for "never".
    commonest = values.value_counts(normalize=True)
    ordinary = values[~values.isin(commonest.index[commonest > 0.1])]
    if ordinary.nunique() < 30:
        return bool(values.between(1900, 2100).all())
    low, high = ordinary.quantile([0.02, 0.98], interpolation="nearest")
    if (low >= 1900 and high <= 2100) or _is_calendar_digits(ordinary):
        return True
    # Cell counts and sums of money are rounded, or have a long tail.
    rounded = high < 1e5 and (ordinary % 10 == 0).mean() > 0.5
    long_tail = high > 1.8 * low and ordinary.skew() > 0.5
    fits = any(a <= low and high <= b and high - low <= span for a, b, span in _DATE_COUNTS)
    return bool(fits and not rounded and not long_tail)


def _is_calendar_digits(values: pd.Series) -> bool:
    year, month, day = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
    digits = values.head(500).map("{:.0f}".format)
    year_first = digits.str.fullmatch(rf"{year}{month}({day}(\d{{4}}|\d{{6}})?)?")
    year_last = digits.str.zfill(8).str.fullmatch(rf"({day}{month}|{month}{day}){year}")
    return bool(max(year_first.mean(), year_last.mean()) > 0.95)


def _names_sites(column: pd.Series, site: pd.Series | None) -> bool:
    """Whether another column tells the hospitals apart, as their names would."""
    if site is None or column.name == site.name or site.nunique() < (2 if is_label(column) else 3):
        return False
    return (
        column.nunique() >= 0.8 * site.nunique()
        and column.groupby(site.set_axis(column.index), observed=True).nunique().max() == 1
    )
