"""SAS, Stata and SPSS files, with their dates, durations, single-precision numbers and labels."""

import io
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from replication.extracts.delimited import decode
from replication.extracts.dtypes import as_doubles, written
from replication.extracts.layout import check_shape
from replication.extracts.numbers import looks_numeric, parse_numbers, without_units

STATISTICAL: dict[str, Callable[..., Any]] = {
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
    ".dta": pyreadstat.read_dta,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
}
_SECOND, _DAY = 1, 86_400
_Calendar = tuple[str, list[tuple[str, str, float]]]
# For each program: its day 0, then its display formats with the seconds that 1 stands for.
# The first pattern that matches decides, and a "duration" counts from no day.
_SAS: _Calendar = "1960-01-01", [
    (r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|([BE]|IS)8601D[NTXZ]|[A-Z]{3}DFDT", "date", _SECOND),
    (r"TIME(AMPM)?|TOD|HHMM|HOUR|MMSS|NLTIM[A-Z]*|([BE]|IS)8601(T[MXZ]|LZ)", "duration", _SECOND),
    (r"([BE]|IS)8601DA|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)", "date", _DAY),
    (r"(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|WEEK(DATE|DATX|DAY|[UVW])", "date", _DAY),
    (r"DATE|DAY|DOWNAME|P?D?JUL(DAY|IAN|G|I)|MON(NAME|TH|YY)|QTRR?|WORDDAT[EX]|YEAR", "date", _DAY),
    (r"YYMON|YYWEEK[UVW]|H(EB)?DATE|MINGUO|NENGO", "date", _DAY),
]  # fmt: skip
_SPSS: _Calendar = "1582-10-14", [
    (r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR", "date", _SECOND),
    (r"[DM]?TIME", "duration", _SECOND),
]  # fmt: skip
# %tC also counts leap seconds, which come to under half a minute.
_STATA: _Calendar = (
    "1960-01-01",
    [(r"%-?T?D.*", "date", _DAY), (r"%-?TC.*", "date", _SECOND / 1000)],
)
_CALENDARS = {".sas7bdat": _SAS, ".xpt": _SAS, ".dta": _STATA, ".sav": _SPSS, ".zsav": _SPSS}
_STATA_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2, "y": 1}


def read_statistical(content: bytes, suffix: str) -> pd.DataFrame:
    """A labelled value is its label, and `attrs["label_codes"]` holds the code behind each label."""
    try:
        frame, about = _read(content, suffix, encoding=None)
        text: Callable[[str], str] = str
    except UnicodeDecodeError, pyreadstat.ReadstatError:
        # These files often hold text in another encoding than they say. Latin-1 keeps the bytes.
        frame, about = _read(content, suffix, encoding="latin1")
        text = _redecoded

    columns, codes = {}, {}
    for name, column in frame.items():
        if pd.api.types.is_string_dtype(column.dropna()):
            column = column.map(text, na_action="ignore")
        else:
            single = about.readstat_variable_types[name] == "float"
            column = as_doubles(column.astype("float32" if single else float))
            # SAS transport files store zero as 5.4e-79.
            column = column.mask(column.abs() < 1e-70, 0.0)
            column = _in_time(column, about.original_variable_types.get(name) or "", suffix)
        if labels := about.variable_value_labels.get(name):
            labels = {code: text(label) for code, label in labels.items() if label.strip()}
            column, codes[text(name)] = _labelled(column, labels), _codes(labels)
        columns[text(name)] = column
    cells = pd.DataFrame(columns)
    titles = about.column_names_to_labels
    cells.attrs = {
        "label_codes": codes,
        "variable_labels": {text(name): text(title) for name, title in titles.items() if title},
    }
    if _CALENDARS[suffix] is _SAS:
        cells.attrs["date_format"] = "sas"
    return cells


def _read(content: bytes, suffix: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    read = STATISTICAL[suffix]
    _, about = read(io.BytesIO(content), encoding=encoding, metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    return read(io.BytesIO(content), encoding=encoding, disable_datetime_conversion=True)


def _redecoded(text: str) -> str:
    return text if text.isascii() else decode(text.encode("latin1"))


def _labelled(column: pd.Series, labels: dict[Any, str]) -> pd.Series:
    named = column.isin(list(labels))
    return column.astype(object).mask(named, column.map(labels)) if named.any() else column


def _codes(labels: dict[Any, str]) -> dict[str, float]:
    """A label that several codes share has none.

    Nor has any, if labels are themselves other numbers, as where R's factor of 0, 1 and 2 was saved
    under the codes 1, 2 and 3.
    """
    uses = Counter(labels.values())
    codes = {
        label: float(code)
        for code, label in labels.items()
        if uses[label] == 1 and not isinstance(code, str)
    }
    bare = without_units(pd.Series(list(codes), list(codes.values()), "str").str.strip())
    shown = parse_numbers(bare[looks_numeric(bare)], ".")
    return codes if (shown == shown.index).all() else {}


def _in_time(numbers: pd.Series, display: str, suffix: str) -> pd.Series:
    """Numbers as the dates or durations that their display format says they are."""
    epoch, formats = _CALENDARS[suffix]
    if period := re.match(r"%-?t([wmqhy])", display):
        return _dates(_period_starts(numbers, period[1]), numbers, epoch)
    for pattern, meaning, seconds in formats:
        if re.fullmatch(rf"(?:{pattern})[\d.]*", display.upper()):
            if meaning == "duration":
                return pd.Series(_microseconds(numbers * seconds), numbers.index)
            return _dates(numbers * seconds, numbers, epoch)
    return numbers


def _period_starts(numbers: pd.Series, period: str) -> pd.Series:
    """Stata's weeks, months, quarters, half years and years, as seconds since 1960."""
    per_year = _STATA_PERIODS_A_YEAR[period]
    years, part = divmod(numbers - 1960 if period == "y" else numbers, per_year)
    months, days = (0, 7 * part) if period == "w" else (part * 12 // per_year, 0)
    elapsed = (12 * years + months).clip(-1e6, 1e6).to_numpy().astype("timedelta64[M]")
    starts = (np.datetime64("1960-01") + elapsed).astype("datetime64[s]")
    seconds = (starts - np.datetime64("1960-01-01")) / np.timedelta64(1, "s")
    return pd.Series(seconds, numbers.index) + days * _DAY


def _dates(seconds: pd.Series, numbers: pd.Series, epoch: str) -> pd.Series:
    """A number that is no date stays one, so that only a mapping that uses it is refused."""
    moments = np.datetime64(epoch, "us") + _microseconds(seconds)
    wrong = (moments < np.datetime64("0001")) | (moments >= np.datetime64("10000"))
    dates = pd.Series(np.where(wrong, np.datetime64("NaT", "us"), moments), numbers.index)
    return written(dates).mask(wrong, written(numbers)) if wrong.any() else dates


def _microseconds(seconds: pd.Series) -> np.ndarray:
    return (seconds.clip(-1e12, 1e12) * 1e6).round().to_numpy().astype("timedelta64[us]")
