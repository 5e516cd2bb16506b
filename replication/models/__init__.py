"""Estimators, in scikit-learn's conventions, that no library gives us or not fast enough."""

from replication.models.classifiers import (
    CubicSVM,
    Tuned,
    spline_logistic,
)
from replication.models.days_left import LogNormalAFT, StayForest, StayLSTM
from replication.models.design import Design, Groups
from replication.models.hazards import pooled_boosting
from replication.models.imputation import ChainedImputer
from replication.models.log_days import Blend, LogDays, OnBins, RuleFit
from replication.models.penalised import PenalisedDaysRegression, PenalisedRegression
from replication.models.pooled import pooled_forest
from replication.models.protocol import ProtocolLogistic
from replication.models.stay_scales import StayScales
from replication.models.survival_forest import SurvivalForest
from replication.models.trees import boosted_days, boosted_trees, calibrated_forest, days_forest

__all__ = [
    "Blend",
    "ChainedImputer",
    "CubicSVM",
    "Design",
    "Groups",
    "LogDays",
    "LogNormalAFT",
    "OnBins",
    "PenalisedDaysRegression",
    "PenalisedRegression",
    "ProtocolLogistic",
    "RuleFit",
    "StayForest",
    "StayLSTM",
    "StayScales",
    "SurvivalForest",
    "Tuned",
    "boosted_days",
    "boosted_trees",
    "calibrated_forest",
    "days_forest",
    "pooled_boosting",
    "pooled_forest",
    "spline_logistic",
]
