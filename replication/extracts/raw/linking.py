"""Linking any table of admissions by patient: transfers, readmissions, complications, history.

`stays` has a row for each admission, with `patient` (missing where there is no link), `admitted`
and `discharged`. `diagnoses` has a row for each code, with `stay` (a label of `stays`), `code`,
`principal` and `acquired` (it arose during the stay). Days are calendar days, and a window
includes its last day.
"""

from typing import Literal

import pandas as pd
from pydantic import NonNegativeInt

from replication.extracts.mapping import Section
from replication.extracts.raw.codes import Codes


class Complication(Section):
    days: NonNegativeInt
    diagnoses: Codes
    later: Literal["principal", "any"] = "any"
    procedures: Codes | None = None


def in_order(stays: pd.DataFrame) -> pd.DataFrame:
    """The stays that can be linked, each patient's from first to last."""
    order = ["patient", "admitted", "discharged"]
    return stays.dropna(subset=order).sort_values(order, kind="stable")


def link(stays: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """A row for each `index` stay and each `other` stay of its patient."""
    ordered = in_order(stays)[["patient", "admitted", "discharged"]]
    ordered = ordered.assign(turn=range(len(ordered))).rename_axis("other").reset_index()
    own = ordered[ordered["other"].isin(index)].rename(columns={"other": "index"})
    pairs = own.merge(ordered, on="patient", suffixes=("_index", ""))
    pairs["later"] = pairs["turn"] > pairs["turn_index"]
    # A stay that ends after the index stay begins may record what followed the operation.
    ended = pairs["discharged"].dt.normalize() <= pairs["admitted_index"].dt.normalize()
    pairs["earlier"] = ~pairs["later"] & ended
    return pairs.loc[
        pairs["index"] != pairs["other"], ["index", "other", "admitted", "later", "earlier"]
    ]


def episodes(stays: pd.DataFrame, transfer_gap: pd.Series) -> pd.Series:
    """A number that stays share if transfers join them.

    A stay continues an episode if it begins at most `transfer_gap` days after one of its stays ends.
    """
    ordered = in_order(stays)
    reach = ordered["discharged"].dt.normalize() + pd.to_timedelta(transfer_gap, unit="D")
    reach = reach.loc[ordered.index].groupby(ordered["patient"]).cummax()
    continues = ordered["admitted"].dt.normalize() <= reach.groupby(ordered["patient"]).shift()
    return (~continues).cumsum()


def later_within(pairs: pd.DataFrame, start: pd.Series, days: int) -> pd.DataFrame:
    """The later stays that begin at most `days` after their index stay's `start`."""
    since = start.dt.normalize().reindex(pairs["index"]).set_axis(pairs.index)
    return pairs[pairs["later"] & ((pairs["admitted"].dt.normalize() - since).dt.days <= days)]


def readmitted(
    pairs: pd.DataFrame, start: pd.Series, days: int, episode: pd.Series | None = None
) -> pd.Series:
    """With `episode`, a stay counts only if it is in one, and not in the index stay's."""
    returns = later_within(pairs, start, days)
    if episode is not None:
        other = returns["other"].map(episode)
        returns = returns[other.notna() & (other != returns["index"].map(episode))]
    return pd.Series(start.index.isin(returns["index"]), start.index)


def complicated(
    pairs: pd.DataFrame,
    start: pd.Series,
    rule: Complication,
    diagnoses: pd.DataFrame,
    procedures: pd.DataFrame | None = None,
) -> pd.Series:
    """It arose in the index stay, or is coded in a later stay that begins in its window."""
    found = diagnoses[rule.diagnoses.holds(diagnoses["code"])]
    if rule.procedures is not None and procedures is not None:
        treated = procedures.loc[rule.procedures.holds(procedures["code"]), "stay"]
        found = found[found["stay"].isin(treated)]
    during = found.loc[found["acquired"] & ~found["principal"], "stay"]
    after = found.loc[found["principal"] | (rule.later == "any"), "stay"]
    returns = later_within(pairs, start, rule.days)
    struck = returns.loc[returns["other"].isin(after), "index"]
    return pd.Series(start.index.isin(during) | start.index.isin(struck), start.index)


def known_beforehand(
    pairs: pd.DataFrame, diagnoses: pd.DataFrame, on_admission: pd.Series
) -> pd.Series:
    """Codes by stay: all those of its earlier stays, and its own that were there on admission."""
    history = pairs[pairs["earlier"]].merge(diagnoses, left_on="other", right_on="stay")
    own = diagnoses[on_admission]
    return pd.concat([history.set_index("index")["code"], own.set_index("stay")["code"]])
