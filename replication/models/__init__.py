"""Estimators, in scikit-learn's conventions, that no library gives us or not fast enough."""

from replication.models.adapters import OnBins, RuleFit
from replication.models.aft import LogNormalAFT
from replication.models.design import Design
from replication.models.grouping import Groups
from replication.models.imputation import ChainedImputer
from replication.models.log_days import Blend, LogDays
from replication.models.lstm import StayLSTM
from replication.models.protocol import ProtocolLogistic
from replication.models.stay_forest import StayForest
from replication.models.stay_scales import StayScales
from replication.models.survival_forest import SurvivalForest
from replication.models.svm import CubicSVM
from replication.models.tuning import Tuned

__all__ = [
    "Blend",
    "ChainedImputer",
    "CubicSVM",
    "Design",
    "Groups",
    "LogDays",
    "LogNormalAFT",
    "OnBins",
    "ProtocolLogistic",
    "RuleFit",
    "StayForest",
    "StayLSTM",
    "StayScales",
    "SurvivalForest",
    "Tuned",
]
