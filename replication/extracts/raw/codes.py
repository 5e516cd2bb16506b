"""Code lists: the files under data/codes, and what it means for a code to be on one."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

import pandas as pd
import yaml
from pydantic import BeforeValidator, Field, RootModel, ValidationError

from replication.errors import Refusal
from replication.extracts.delimited import decode
from replication.extracts.mapping import Section, TextLoader
from replication.paths import DATA

# No ICD code has five digits before its point, so 61510.0 is a CPT code that was held as a float.
_CPT = r"\d{5}"


def _without_dots(entries: Any) -> list[str]:
    words = " ".join(map(str, entries)) if isinstance(entries, list) else str(entries)
    codes = words.upper().replace(",", " ").split()
    if odd := [code for code in codes if not re.fullmatch(r"[A-Z0-9][A-Z0-9.]*\*?", code)]:
        raise ValueError(f"{odd[0]!r} is not a code. Write one such as 191.1, or 191* for a group.")
    return [code.replace(".", "") for code in codes]


class Codes(RootModel[Annotated[list[str], BeforeValidator(_without_dots), Field(min_length=1)]]):
    """Whole codes, and prefixes that end in `*`. Dots and case are ignored; zeros are not."""

    def __or__(self, other: Self) -> Self:
        return type(self)(self.root + other.root)

    def holds(self, codes: pd.Series) -> pd.Series:
        """Which of `codes`, in capitals and without dots, are on the list."""
        whole = set(self.root)
        prefixes = tuple(code[:-1] for code in self.root if code.endswith("*"))
        distinct = codes.dropna().unique().tolist()
        return codes.isin([code for code in distinct if code in whole or code.startswith(prefixes)])

    def pattern_in_text(self) -> str:
        """The same rule as a regular expression, for codes as a file has them, between spaces."""
        return rf"(?i)(?:^|\s)(?:{'|'.join(map(_spellings, self.root))})\.?(?:\s|$)"


def _spellings(code: str) -> str:
    """A regular expression for the code with or without dots, and for a CPT code as a float."""
    pattern = r"\.?".join(code).replace("*", r"\S*")
    return rf"{pattern}(?:\.0)?" if re.fullmatch(_CPT, code) else pattern


def listed_codes(cells: pd.DataFrame) -> pd.Series:
    """The codes in columns such as DX1 to DX25, in one series indexed by row and column."""
    slots = {name: slot[slot.notna() & (slot != "")] for name, slot in cells.items()}
    codes = pd.concat(slots).astype("str").swaplevel()
    whole = codes.str.replace(rf"^({_CPT})\.0$", r"\1", regex=True)
    return whole.str.upper().str.replace(".", "", regex=False)


def has_code(listed: pd.Series, codes: Codes, rows: pd.Index) -> pd.Series:
    return pd.Series(rows.isin(listed.index[codes.holds(listed)].get_level_values(0)), rows)


def tumour_kind(diagnoses: pd.Series, kinds: dict[str, Codes], rows: pd.Index) -> pd.Series:
    """The kind of each row's first diagnosis that is on a list, so a principal one comes first."""
    kind = pd.Series(None, diagnoses.index, dtype="str")
    for name, codes in kinds.items():
        kind = kind.mask(kind.isna() & codes.holds(diagnoses), name)
    return kind.groupby(level=0).first().reindex(rows)


def load_lists[Lists: Section](model: type[Lists], names: list[str], own: Path | None) -> Lists:
    """The bundled files, with each top-level key that the user's own file has replaced."""
    content: dict[str, Any] = {}
    for path in [*(DATA / "codes" / f"{name}.yml" for name in names), *filter(None, [own])]:
        try:
            keys = yaml.load(decode(path.read_bytes()), TextLoader)
        except (OSError, yaml.YAMLError) as error:
            cause = getattr(error, "strerror", error)
            raise Refusal(f"Cannot read the code lists in {path}: {cause}.") from None
        if not isinstance(keys, dict):
            raise Refusal(f"{path} must hold keys like those in {DATA / 'codes' / names[0]}.yml.")
        content |= keys
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise Refusal(
            *(
                f"In the code lists, at `{'.'.join(map(str, fault['loc'])) or 'the top'}`: "
                + fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            )
        ) from None
