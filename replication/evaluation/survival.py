"""Kaplan-Meier curves, and the weights that let censored stays be scored."""

import numpy as np


def kaplan_meier(days: np.ndarray, ended: np.ndarray, horizon: int) -> np.ndarray:
    """P(more than d days), for d from 0 to `horizon`. A censored stay outlasts its day."""
    days = np.minimum(days, horizon + 1).astype(int)
    at_risk = np.bincount(days, minlength=horizon + 2)[::-1].cumsum()[::-1]
    endings = np.bincount(days, np.asarray(ended, float), minlength=horizon + 2)
    return np.cumprod(1 - endings / np.maximum(at_risk, 1))[:-1]


def censoring_weights(days: np.ndarray, ended: np.ndarray, horizon: int) -> np.ndarray:
    """One over the chance of being followed to the stay's end or `horizon`; 0 for those who were not."""
    # A stay that ends on day d was no longer at risk of being censored on that day.
    followed = np.r_[1, kaplan_meier(np.maximum(days - ended, 0), ~ended, horizon)]
    known = ended | (days >= horizon)
    chance = followed[np.minimum(days, horizon).astype(int)]
    return np.divide(1, chance, out=np.zeros(len(days)), where=known)
