"""Do predicted stays add up to the bed-days used: overall, by size of prediction, by hospital?"""

import numpy as np
import pandas as pd

from replication.evaluation.intervals import Estimate, score_rows
from replication.evaluation.scoring import complete_predictions, score
from replication.evaluation.subgroups import site_of
from replication.extracts.cohort import Cohort

# A small cohort gets fewer groups than ten, since the mean of a few stays is mostly noise.
_SMALLEST_GROUP = 25


def lift(predictions: pd.DataFrame) -> pd.DataFrame:
    """The mean prediction and the mean outcome in each tenth of one model's predictions.

    Args:
        predictions: As from `validate`. Only `y` and `prediction` must be there.

    Returns:
        Rows as from `score`, lowest predictions first, with a `subgroup` such as "group 1 of 10".
    """
    predictions = complete_predictions(predictions)
    n_groups = int(np.clip(predictions["patient"].nunique() // _SMALLEST_GROUP, 1, 10))
    group = np.ceil(predictions["prediction"].rank(method="first", pct=True) * n_groups - 1e-9)
    frames = [
        score(part, ["mean_predicted", "mean_observed"], "bootstrap").assign(
            subgroup=f"group {number:.0f} of {n_groups}"
        )
        for number, part in predictions.groupby(group)
    ]
    rows = pd.concat(frames, ignore_index=True)
    # The groups are made from the predictions, so their mean has no sampling error to speak of.
    rows.loc[rows["metric"] == "mean_predicted", ["low", "high"]] = np.nan
    return rows


def lift_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of `lift` as the columns predicted and observed, with the groups numbered from 1."""
    means = {
        kind: rows.loc[rows["metric"] == f"mean_{kind}", "value"].to_numpy()
        for kind in ("predicted", "observed")
    }
    return pd.DataFrame(means).rename(lambda place: place + 1)


def hospital_ratios(expected: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Each hospital's observed over expected bed-days, for a funnel plot.

    Args:
        expected: One model's predictions of the mean stay, as from `validate`. The model must not
            know the hospital.
        cohort: The cohort that they came from, with its `site`.

    Returns:
        Rows as from `score`, whose `subgroup` is the hospital, with its number of `admissions`.
        `sd` is the ratio's standard deviation for one admission, pooled over all hospitals.
    """
    errors = expected["y"] - expected["prediction"]
    sd = float(np.sqrt((errors**2).mean()) / expected["prediction"].mean())
    frames = []
    for hospital, part in expected.groupby(site_of(expected, cohort).to_numpy()):
        ratio = Estimate.wald(part["y"].sum() / part["prediction"].sum(), sd / np.sqrt(len(part)))
        row = part["model"].iloc[0], "observed_to_expected", ratio, part["patient"].nunique()
        frames.append(score_rows([row]).assign(subgroup=hospital, admissions=len(part), sd=sd))
    return pd.concat(frames, ignore_index=True)
