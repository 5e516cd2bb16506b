"""Numbers as people type them: decimal commas, thousands marks and bounds such as `90+`."""

import numpy as np
import pandas as pd

from replication.errors import Refusal

_BOUND = r"^(?:[<>]=?|[≤≥])\s*|\s*\+$"
_UNIT = r"^[$€£] ?|(?<=\d) ?(?:[%€$£]|kg|g|lbs?|cm|mmHg|ml|days?|years?|yrs?)$"
_THOUSANDS = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    point, mark = f"[{decimal}]", f"[{_THOUSANDS[decimal]} \u00a0\u202f'’]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{mark}\d{{3}})+)"
    return rf"[-+−]?(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d{{1,2}})?"


def looks_numeric(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(f"{_pattern('.')}|{_pattern(',')}")


def without_bounds(text: pd.Series) -> pd.Series:
    return text.str.replace(_BOUND, "", regex=True)


def without_units(text: pd.Series) -> pd.Series:
    return text.str.replace(_UNIT, "", regex=True) if text.str.contains("[%€$£a-z]").any() else text


def only_unit(text: pd.Series) -> str | None:
    """The sign or unit, such as `%` or `kg`, that every value has. Beside 45%, 0.5 is ambiguous."""
    if text.empty or not text.str.contains("[%€$£a-z]").all():
        return None
    units = text.str.extract(f"({_UNIT})")[0].str.strip().str.rstrip("s")
    return units.iloc[0] if units.notna().all() and units.nunique() == 1 else None


def on_their_side(text: pd.Series, values: pd.Series, threshold: float, name: str) -> pd.Series:
    """For an outcome: `>2` is above 2, while `2+` may or may not be."""
    values = values.mask(text.str.match(r">\s*[^=]"), np.nextafter(values, np.inf))
    upward, downward = text.str.contains(r"^[>≥]|\+$"), text.str.match("[<≤]")
    if (unsure := text[(upward & (values <= threshold)) | (downward & (values > threshold))]).size:
        raise Refusal(
            f"Column {name!r}, row {unsure.index[0]}: {unsure.iloc[0]!r} may or may not be above "
            f"{threshold:g}. Correct it, or list it under `missing`."
        )
    return values


def decimal_marks(text: pd.Series) -> set[str]:
    """The decimal marks that these values prove: `1,5` proves a comma, `1,500` nothing."""
    point, comma = (text.str.fullmatch(_pattern(mark)) for mark in ".,")
    return {mark for mark, only in [(".", point & ~comma), (",", comma & ~point)] if only.any()}


def parse_numbers(text: pd.Series, name: str, file_marks: set[str]) -> pd.Series:
    """`text` holds numbers only. Its own values settle the decimal mark, or else the file's."""
    marks = decimal_marks(text)
    grouped = text[text.str.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")]
    if len(marks) == 2 and grouped.empty:
        by_point = text.str.fullmatch(_pattern("."))
        return _parse(text[by_point], ".").combine_first(_parse(text[~by_point], ","))
    marks = marks or file_marks
    has_comma = grouped.str.contains(",", regex=False).any()
    if not grouped.empty and (len(marks) == 2 or (not marks and has_comma)):
        raise Refusal(
            f"Column {name!r}, row {grouped.index[0]}: {grouped.iloc[0]!r} could be a decimal or "
            'thousands. Set `decimal: "."` or `decimal: ","` in the mapping, and use one '
            "decimal mark in the column."
        )
    return _parse(text, "," if marks == {","} else ".")


def _parse(text: pd.Series, decimal: str) -> pd.Series:
    digits = text.str.replace("−", "-").str.replace(f"[^-+0-9eE{decimal}]", "", regex=True)
    return digits.str.replace(decimal, ".").astype("float64[pyarrow]").astype(float)
