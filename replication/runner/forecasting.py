"""Scoring a file of stays: each row's days left, and the census from today's patients."""

from pathlib import Path

import numpy as np
import pandas as pd

from replication.evaluation.census import Arrivals, chance_over, mean_and_band, staying
from replication.evaluation.final import FinalModel
from replication.evaluation.forecasts import forecast

_UNTESTED = "Not backtested: nothing shows that this forecast beats “the same as today”"
_NO_WHOLE_CENSUS = (
    "Not backtested. It leaves out new admissions, which need dates in training, and dates and "
    "days so far in this file"
)


def score_stays(
    final: FinalModel, cells: pd.DataFrame, folder: Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """New columns for the file's rows, and the census. A row is scored as of the end of its day."""
    scored, survival, today = forecast(final.estimator, final.rules, final.extras, cells, folder)
    return scored, _census(final, survival, today)


def _census(final: FinalModel, survival: np.ndarray, today: pd.Timestamp) -> pd.DataFrame:
    distributions = {"current": staying(survival)}
    if final.extras.get("arrivals") and not pd.isna(today):
        distributions["census"] = Arrivals(**final.extras["arrivals"]).census(today, survival)
    table = pd.DataFrame({"days_ahead": range(survival.shape[1])})
    for name, chances in distributions.items():
        table = table.join(mean_and_band(chances).add_prefix(f"{name}_"))
    if (beds := final.extras.get("beds")) and "census" in distributions:
        table[f"chance_over_{beds}"] = chance_over(distributions["census"], beds)
    if "census" not in distributions:
        return table.assign(backtest=_NO_WHOLE_CENSUS)
    if not final.extras.get("backtest"):
        return table.assign(backtest=_UNTESTED)
    table = table.merge(pd.DataFrame(final.extras["backtest"]), "left", "days_ahead")
    return table.fillna({"backtest": "Today's count, and no forecast"})
