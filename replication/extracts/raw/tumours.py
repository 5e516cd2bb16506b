"""The craniotomy paper's diagnoses, which NIS and NSQIP both give in ICD-9."""

import pandas as pd

from replication.extracts.raw.codes import Codes


def tumour_kind(diagnoses: pd.Series, kinds: dict[str, Codes], rows: pd.Index) -> pd.Series:
    """The kind of each row's first diagnosis that is on a list, so a principal one comes first."""
    kind = pd.Series(None, diagnoses.index, dtype="str")
    for name, codes in kinds.items():
        kind = kind.mask(kind.isna() & codes.holds(diagnoses), name)
    return kind.groupby(level=0).first().reindex(rows)
