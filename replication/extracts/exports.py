"""The end of a dated file of stays, where those that were still open on export may be missing."""

import numpy as np
import pandas as pd

from replication.errors import Refusal
from replication.extracts.flow import Note

NEAR_THE_EXPORT = "Admitted so near the export that longer stays are missing"
# Leaving out more of the file's dates than this share is not done on a guess.
_MOST_ON_A_GUESS = 0.1
_WHAT_TO_GIVE = (
    "Give `exported` in the mapping: the day of the export or, if stays were chosen by their "
    "discharge, the last day of that period."
)


def near_the_export(
    admitted: pd.Series, days: pd.Series, still_open: pd.Series, exported: pd.Timestamp | None
) -> tuple[pd.Series, list[Note]]:
    """Marks the stays to leave out, and says why.

    A file of finished stays holds only the short ones of its last admissions. They would make
    every stay look shorter, and the unit look emptier.
    """
    ended, none = admitted + pd.to_timedelta(days, unit="D"), pd.Series(False, admitted.index)
    if exported is not None and (late := ended > exported).any():
        raise Refusal(
            f"The stay in row {late.idxmax()} lasts until {ended[late].iloc[0]:%d %b %Y}, which is "
            "after `exported`. Correct one of them."
        )
    if still_open.any() or admitted.empty:
        return none, []
    if exported is None and not _ends_abruptly(admitted, ended):
        return none, [
            Note("The mapping has no `exported`, and every stay is taken to be in the file")
        ]

    long_stay = int(np.ceil(days[admitted <= admitted.median()].quantile(0.975)))
    cut = (exported or ended.max()) - pd.Timedelta(days=long_stay)
    near = admitted > cut
    if not near.any():
        return none, []
    if exported is None and long_stay > _MOST_ON_A_GUESS * (ended.max() - admitted.min()).days:
        raise Refusal(
            "No stay is open, and the last patients all leave unusually soon. If the file lacks "
            f"those who were still there, the {near.sum():,} stays admitted after {cut:%d %b %Y} "
            f"must be left out. {_WHAT_TO_GIVE} Or add the open stays, with `ending.not_yet`."
        )
    said = f"No stay is open, so admissions within {long_stay} days of the export are left out"
    if exported is None:
        said += ". This is a guess, since the last patients all leave unusually soon. If the "
        said += "export was made after the file's last day, give `exported`"
    return near, [Note(said)]


def _ends_abruptly(admitted: pd.Series, ended: pd.Series) -> bool:
    """Whether a file of all admissions would end so soon after its last one under once in 100 times.

    In such a file, the stays that outlast any later day are a Poisson count.
    """
    tail, span = (ended.max() - admitted.max()).days, (admitted.max() - admitted.min()).days + 1
    expected = ((ended - admitted).dt.days - tail).clip(lower=0).sum() / span
    return bool(np.exp(-expected) < 0.01)
