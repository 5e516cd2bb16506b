"""Coded columns as numbers, labels and dates. A value with no known meaning is refused."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pandas as pd

from replication.errors import Refusal
from replication.extracts.dates import parse_dates
from replication.extracts.values import ColumnReader, Kind, level_key


class Fields:
    """The kept rows of one file. A column that it lacks is missing in every row."""

    def __init__(self, cells: pd.DataFrame, missing: list[str]) -> None:
        self.cells = cells
        self.reader = ColumnReader(missing, None, {"."})

    def number(self, name: str) -> pd.Series:
        """Each of these databases writes its reasons for a missing number as negative ones."""
        values = self._read(name, "number").astype(float)
        return values.where(values >= 0)

    def text(self, name: str) -> pd.Series:
        text = self._read(name, "identifier").astype("str")
        return text.mask(text.str.fullmatch(r"-\d+(?:\.0+)?"))

    def label(self, name: str, meanings: Mapping[str, object]) -> pd.Series:
        text = self.text(name)
        known = {_key(code): meaning for code, meaning in meanings.items()}
        keys = text.map({value: _key(value) for value in text.dropna().unique()})
        if (stray := text[text.notna() & ~keys.isin(list(known))]).size:
            raise Refusal(
                f"Column {name!r}, row {stray.index[0]}: {stray.iloc[0]!r} is none of "
                f"{', '.join(meanings)}. Correct the file, or add the value to the code lists."
            )
        return keys.map(known)

    def any_yes(self, names: list[str], meanings: Mapping[str, object] | None = None) -> pd.Series:
        """1 if any column says yes, 0 if all say no, and otherwise missing."""
        answers = [self.label(name, meanings or {"yes": 1, "no": 0}) for name in names]
        frame = pd.concat(answers, axis="columns").astype(float)
        return frame.min(axis="columns", skipna=False).mask((frame == 1).any(axis="columns"), 1)

    def date(self, name: str) -> pd.Series:
        """American dates, also as mmddyyyy with or without its first zero, or SAS's day numbers."""
        text = self.text(name).dropna()
        text = text.str.replace(r"^(0?[1-9]|1[0-2])(\d\d)((?:19|20)\d\d)$", r"\1/\2/\3", regex=True)
        counts_days = text.str.fullmatch(r"\d{1,5}").all()
        with _own_advice():
            dates = parse_dates(text, name, "sas" if counts_days else "month-first")
        return dates.dt.normalize().reindex(self.cells.index)

    def _read(self, name: str, kind: Kind) -> pd.Series:
        if name not in self.cells or self.cells.empty:
            return pd.Series(None, self.cells.index, dtype="str")
        with _own_advice():
            return self.reader.read(self.cells[name], name, kind)


def _key(value: str) -> str:
    """Exports drop the zero of `01`."""
    return level_key(value.lstrip("0") or "0")


@contextmanager
def _own_advice() -> Iterator[None]:
    """The shared readers point to a mapping, and there is none here."""
    try:
        yield
    except Refusal as refusal:
        cause = str(refusal).partition(" Correct ")[0]
        raise Refusal(
            f"{cause} Correct the file, or list the value under `missing` in the code lists."
        ) from None
