"""How a training file was read, kept so that new patients are read by the same rules."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from replication.extracts.cohort import Cohort, as_predictors
from replication.extracts.columns import ColumnFormat
from replication.extracts.labels import with_level_names
from replication.extracts.mapping import Mapping, load_mapping
from replication.extracts.oddities import Oddities, Seen, blank_invalid
from replication.extracts.plausibility import Spread
from replication.extracts.stays import Stays, days_to_score
from replication.extracts.table import Table, numbered
from replication.extracts.values import is_label, name_key, respelt

# The key under which stored models hold `formats`.
_STORED_FORMATS = "habits"


class ReadingRules(BaseModel):
    """Turns a DataFrame of new patients into the predictors that a model was fitted on.

    Attributes:
        formats: The format of each column that training read.
        seen: The values that each predictor had.
        site_key: Each hospital's neutral label.
    """

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    mapping: Mapping
    formats: dict[str, ColumnFormat] = Field(
        validation_alias=_STORED_FORMATS, serialization_alias=_STORED_FORMATS
    )
    seen: dict[str, Seen]
    site_key: dict[str, str]

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        assert cohort.mapping is not None
        predictors = cohort.days if isinstance(cohort, Stays) else cohort.X
        seen = {name: _seen(column) for name, column in predictors.items()}
        return cls(
            mapping=cohort.mapping, formats=cohort.formats, seen=seen, site_key=cohort.site_key
        )

    def respelt_by(self, path: Path) -> Self:
        """The rules for a file that is written in another way, as the mapping in `path` says."""
        plain = self.mapping.model_copy(update={"decimal": None, "missing": []})
        return self.respelt_as(load_mapping(path, plain))

    def respelt_as(self, given: Mapping) -> Self:
        keys = given.model_dump(include={"date_format", "decimal", "sheet"}, exclude_none=True)
        missing = list(dict.fromkeys(self.mapping.missing + given.missing))
        formats = self.formats
        if given.decimal:
            formats = {
                n: replace(f, decimal=given.decimal, thousands=True) for n, f in formats.items()
            }
        mapping = self.mapping.model_copy(update=keys | {"missing": missing})
        return self.model_copy(update={"mapping": mapping, "formats": formats})

    def read(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
        """The predictors and each row's flags, both on the frame's own index.

        An invalid value is missing, as is whatever is derived from it.
        """
        with numbered(frame) as cells:
            table = Table(cells, self.mapping, known=self._known())
            odd = blank_invalid(table, self.seen)
            X, flags = self.conform(table.frame(self.seen), odd)
        return X.set_axis(frame.index), flags.set_axis(frame.index)

    def read_days(
        self, frame: pd.DataFrame, folder: str | PathLike[str]
    ) -> tuple[pd.MultiIndex, pd.DataFrame, pd.DataFrame, Oddities]:
        """For stays: each row's stay and day, the stays, their days, and what is odd about those.

        The days still have to `conform`. `folder` holds the files of events.
        """
        with numbered(frame) as cells:
            return days_to_score(cells, self.mapping, self._known(), Path(folder))

    def conform(
        self, columns: pd.DataFrame, odd: dict[str, pd.Series]
    ) -> tuple[pd.DataFrame, pd.Series]:
        """The predictors as the model knows them, and each row's flags, from `odd` and their own."""
        X = with_level_names(as_predictors(columns), self.mapping, self.formats)
        odd = Oddities(odd)
        ranged = set(map(name_key, self.mapping.ranges))
        for name, seen in self.seen.items():
            if name_key(name) == name_key(self.mapping.site or ""):
                named = respelt(X[name], self.site_key).astype("str")
                X[name] = named.map(self.site_key).fillna("Another hospital").where(named.notna())
            if seen.levels is not None:
                X[name] = respelt(X[name], seen.levels)
            X[name] = X[name].mask(seen.vet(X[name], name_key(name) in ranged, odd))
        return X, odd.by_row(X.index)

    def _known(self) -> dict[str, ColumnFormat]:
        """In format 1, only `seen` has a column's limits."""
        limits = {name_key(name): seen.limits for name, seen in self.seen.items()}
        return {n: replace(f, limits=f.limits or limits.get(n)) for n, f in self.formats.items()}


def _seen(column: pd.Series) -> Seen:
    if is_label(column):
        return Seen(levels=list(column.cat.categories), missing=column.hasnans)
    spread = Spread.of(column)
    return Seen(limits=(spread.low, spread.high), spread=spread.rounded(), missing=column.hasnans)
