"""Dates, with no guess between day-first and month-first."""

import pandas as pd

from replication.errors import Refusal

YEAR_LAST = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})\b"
YEAR_FIRST = r"^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})"
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NAMED_MONTH = rf"(?i)^(?:\d\d?[- ]?{MONTH}[- ,]*|{MONTH}\.? \d\d?,? )\d{{2,4}}\b"
ZONE = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[+-]\d\d:?\d\d)$"
EPOCHS = {"sas": "1960-01-01", "excel": "1899-12-30"}
DAY_FIRST = {"day-first": True, "dmy": True, "month-first": False, "mdy": False}


def looks_like_dates(text: pd.Series) -> bool:
    opening = text.head(200)
    matches = [opening.str.match(pattern) for pattern in (YEAR_LAST, YEAR_FIRST, _NAMED_MONTH)]
    return bool((matches[0] | matches[1] | matches[2]).mean() > 0.5)


def parse_dates(text: pd.Series, name: str, date_format: str | None) -> pd.Series:
    # Clock time at the hospital decides which day it is, so a zone is dropped, not applied.
    local = text.str.replace(ZONE, r"\1", regex=True)
    if date_format and "%" in date_format:
        dates = _by_pattern(local, date_format)
    elif len(local) and local.str.fullmatch(r"(?:19|20)\d\d(?:\.0)?").all():
        # As counts of days these would all fall in one half of 1905, or of 1965.
        dates = _by_pattern(local.str[:4], "%Y")
    elif len(local) and local.str.fullmatch(r"-?\d{1,5}(?:\.\d+)?").all():
        if date_format not in EPOCHS:
            raise Refusal(
                f"Column {name!r} holds numbers, not dates. If they count days, set "
                "`date_format: sas` or `date_format: excel` in the mapping."
            )
        dates = pd.Timestamp(EPOCHS[date_format]) + pd.to_timedelta(local.astype(float), unit="D")
    else:
        dates = _by_shape(local, name, date_format)
    if (unread := text[dates.isna()]).size:
        raise Refusal(
            f"Column {name!r}, row {unread.index[0]}: {unread.iloc[0]!r} is not a date like the "
            "others. Correct it, list it under `missing`, or set `date_format`."
        )
    dates = dates.astype("datetime64[us]")
    # A year of two digits is the latest that is not ahead of us.
    ahead = ~text.str.contains(r"\d{4}") & (dates > pd.Timestamp.now() + pd.DateOffset(years=1))
    return dates.mask(ahead, dates - pd.DateOffset(years=100))


def _by_pattern(text: pd.Series, pattern: str) -> pd.Series:
    try:
        dates = pd.to_datetime(text, format=pattern, errors="coerce")
    except ValueError as error:
        raise Refusal(f"In the mapping, at `date_format`: {error}.") from None
    # A spreadsheet's own dates arrive in ISO form, whatever they looked like on screen.
    iso = text[dates.isna() & text.str.match(YEAR_FIRST)]
    return dates.fillna(pd.to_datetime(iso, format="ISO8601", errors="coerce"))


def _by_shape(text: pd.Series, name: str, date_format: str | None) -> pd.Series:
    text = text.str.replace(r"^(\d\d[A-Za-z]{3}\d{2,4}):", r"\1 ", regex=True)
    year_last = text.str.match(YEAR_LAST)
    if year_last.any():
        day_first = _is_day_first(text[year_last], name, date_format)
        # Rewritten year-first, because pandas swaps day and month where a date is impossible.
        full_year = text.str.replace(r"^(\d+[-/.]\d+[-/.])(\d\d)\b", r"\g<1>20\2", regex=True)
        order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
        text = text.mask(year_last, full_year.str.replace(YEAR_LAST, order, regex=True))
    text = text.str.replace(YEAR_FIRST, r"\1-\2-\3", regex=True)
    whole = text.str.match(rf"{YEAR_FIRST}|\d{{8}}$")
    dates = pd.to_datetime(text.where(whole), format="ISO8601", errors="coerce")
    worded = text.str.match(_NAMED_MONTH) | text.str.match(r"(?i)\d{4}-(?:0?\d|1[0-2])-.*[ap]m$")
    return dates.fillna(pd.to_datetime(text[worded], format="mixed", errors="coerce"))


def date_order(text: pd.Series) -> str | None:
    """Whether the day or the month comes first, if the values settle it."""
    parts = text.str.extract(YEAR_LAST).astype(float)
    if _may_start_with_year(text):
        return None
    first, second = (parts[0] > 12).any(), (parts[1] > 12).any()
    return None if first == second else "day-first" if first else "month-first"


def _may_start_with_year(text: pd.Series) -> bool:
    """In 21-03-25, 21-04-02 and 22-03-17, it is the last part that varies as days do."""
    parts = text.str.extract(YEAR_LAST).dropna().astype(int)
    could_be = parts[1].between(1, 12).all() and parts[2].between(1, 31).all()
    return bool(could_be and parts[2].nunique() > parts[0].nunique())


def _is_day_first(text: pd.Series, name: str, date_format: str | None) -> bool:
    order = (
        date_format.lower()
        if date_format and date_format.lower() in DAY_FIRST
        else date_order(text)
    )
    if order is None and _may_start_with_year(text):
        raise Refusal(
            f"Column {name!r} does not settle whether {text.iloc[0]!r} (row {text.index[0]}) has "
            'the year first. Set `date_format` in the mapping: a pattern such as "%y-%m-%d", or '
            "`day-first` or `month-first`."
        )
    if order is None:
        raise Refusal(
            f"Column {name!r} does not settle whether {text.iloc[0]!r} (row {text.index[0]}) has "
            "the day or the month first. Set `date_format: day-first` or "
            "`date_format: month-first` in the mapping."
        )
    return DAY_FIRST[order]
