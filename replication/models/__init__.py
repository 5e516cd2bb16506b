"""Estimators, in scikit-learn's conventions, that no library gives us or not fast enough."""

from replication.models.design import Design
from replication.models.grouping import Groups
from replication.models.survival_forest import SurvivalForest
from replication.models.svm import CubicSVM
from replication.models.tuning import Tuned

__all__ = ["CubicSVM", "Design", "Groups", "SurvivalForest", "Tuned"]
