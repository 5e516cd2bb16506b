"""How a training file was read, kept so that new patients are read by the same rules."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from replication.extracts.cohort import Cohort, as_predictors, outside
from replication.extracts.mapping import Mapping
from replication.extracts.values import Kind, is_label, name_key, respelt


class Seen(BaseModel):
    """What training saw of one predictor."""

    levels: list[str] | None = None
    limits: tuple[float, float] | None = None
    missing: bool


class Layout(BaseModel):
    mapping: Mapping
    kinds: dict[str, Kind]
    seen: dict[str, Seen]
    site_key: dict[str, str]

    @classmethod
    def of(cls, cohort: Cohort, predictors: pd.DataFrame) -> Self:
        def seen(column: pd.Series) -> Seen:
            if is_label(column):
                return Seen(levels=list(column.cat.categories), missing=column.hasnans)
            return Seen(limits=(column.min(), column.max()), missing=column.hasnans)

        assert cohort.mapping is not None
        described = {name: seen(column) for name, column in predictors.items()}
        return cls(
            mapping=cohort.mapping, kinds=cohort.kinds, seen=described, site_key=cohort.site_key
        )

    def conform(self, columns: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
        """The predictors as the model knows them, and what is odd about each row."""
        X, odd = as_predictors(columns), {}
        ranges = {name_key(name): limits for name, limits in self.mapping.ranges.items()}
        for name, seen in self.seen.items():
            if not seen.missing:
                odd[f"{name} missing"] = X[name].isna()
            if name_key(name) == name_key(self.mapping.site or ""):
                named = respelt(X[name], self.site_key).astype("str")
                X[name] = named.map(self.site_key).fillna("Another hospital").where(named.notna())
            if seen.levels is not None:
                X[name] = respelt(X[name], seen.levels)
                odd[f"{name} has a level unseen in training"] = X[name].notna() & ~X[name].isin(
                    seen.levels
                )
            elif seen.limits is not None:
                odd[f"{name} out of range, read as missing"] = invalid = outside(
                    X[name], ranges.get(name_key(name), (None, None))
                )
                X[name] = X[name].mask(invalid)
                odd[f"{name} outside the range of training"] = outside(X[name], seen.limits)
        flags = np.full(len(X), "", object)
        for text, rows in odd.items():
            flags[rows.to_numpy()] += f"{text}; "
        return X, pd.Series(flags, X.index, dtype="str").str.removesuffix("; ")
