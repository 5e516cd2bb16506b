"""Validate and compare clinical prediction models, on DataFrames.

Each name is imported when it is first used, so that the command line starts at once.
"""

lazy from replication import models, plots
lazy from replication.auditing.checks import audit
lazy from replication.errors import Refusal
lazy from replication.evaluation.calibration import recalibrate
lazy from replication.evaluation.contest import compare_models
lazy from replication.evaluation.curves import net_benefit
lazy from replication.evaluation.description import describe
lazy from replication.evaluation.effects import effect_curves, effect_ratios
lazy from replication.evaluation.given import validate_risks
lazy from replication.evaluation.hospitals import pool_hospitals
lazy from replication.evaluation.resampling import fit, validate
lazy from replication.evaluation.sample_size import sample_size
lazy from replication.evaluation.scoring import compare, score
lazy from replication.evaluation.splits import forward_in_time, holdout, k_folds, leave_sites_out
lazy from replication.evaluation.stability import optimism
lazy from replication.evaluation.subgroups import score_hospitals, score_subgroups
lazy from replication.examples import example_patients
lazy from replication.extracts.cohort import Cohort
lazy from replication.extracts.reading import read_table

__all__ = [
    "Cohort",
    "Refusal",
    "audit",
    "compare",
    "compare_models",
    "describe",
    "effect_curves",
    "effect_ratios",
    "example_patients",
    "fit",
    "forward_in_time",
    "holdout",
    "k_folds",
    "leave_sites_out",
    "models",
    "net_benefit",
    "optimism",
    "plots",
    "pool_hospitals",
    "read_table",
    "recalibrate",
    "sample_size",
    "score",
    "score_hospitals",
    "score_subgroups",
    "validate",
    "validate_risks",
]
