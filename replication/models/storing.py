"""Fitted models as plain data (JSON, arrays, XGBoost's own format), so that loading runs no code."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
lazy from xgboost import Booster

from replication.models.classifiers import Tuned
from replication.models.days_left import StayForest
from replication.models.design import Design
from replication.models.equation import CurveTerm, Equation, LevelsTerm
from replication.models.grouped_curves import GroupedCurves
from replication.models.hazards import BoostedHazard, HazardRegression
from replication.models.log_days import LogDays
from replication.models.logistic import log_odds
from replication.models.penalised import Regression
from replication.models.pooled import PooledLearner
from replication.models.stay_curves import BoostedLogOdds, Hazards
from replication.models.survival_forest import SurvivalForest
from replication.models.survival_trees import LEAF, Trees
from replication.models.terms import CodeTerm, IndicatorTerm, NumberTerm
from replication.models.updating import Updated

Storable = Regression | Tuned | LogDays | StayForest | HazardRegression | BoostedHazard | Updated
_TERMS = {"number": NumberTerm, "indicator": IndicatorTerm, "code": CodeTerm}


@dataclass(frozen=True)
class PlainModel:
    """XGBoost's trees or, from format 1, a regression's `line`.

    With a `calibration` it gives risks, and otherwise days.
    """

    design: Design
    line: list[float] | None
    booster: Any
    calibration: list[float] | None
    limits: list[float] | None
    learned_logs: bool = True

    @property
    def is_forest_of_risks(self) -> bool:
        """Trees that were grown by squared error give the risk itself, and not its log odds."""
        return self.booster is not None and "reg:squarederror" in self.booster.save_config()

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        matrix = self.design.transform(X)
        if self.line is not None:
            linear = self.line[0] + matrix @ np.array(self.line[1:])
        else:
            linear = self.booster.inplace_predict(matrix, predict_type="margin").astype(float)
        if self.calibration is not None:
            risk = linear if self.is_forest_of_risks else expit(linear)
            return expit(self.calibration[0] + self.calibration[1] * log_odds(risk))
        within = np.clip(linear, *self.limits or ())
        return np.expm1(within) if self.learned_logs else within


def can_store(learner: Any) -> bool:
    """Whether a tuned learner is a survival forest, or XGBoost's trees in a form that we read."""
    return isinstance(learner, StayForest) or (
        not isinstance(learner, PooledLearner)
        and hasattr(getattr(learner, "model", None), "get_booster")
        and learner.model.objective in ("binary:logistic", "reg:squarederror")
        and getattr(learner.design, "sparse_above", 0) == np.inf
    )


def store(model: Storable, folder: Path, stem: str) -> dict[str, Any]:
    """The model's description. Trees go beside it, in a file whose name starts with `stem`."""
    stored = _store_predictor(model, folder, stem)
    if isinstance(model, HazardRegression | BoostedHazard):
        own = model.hazards_
        home = asdict(own.home) if isinstance(own.home, Equation) else own.home
        stored["hazards"] = {"shift": own.shift, "limit": own.limit, "home": home}
    return stored


def _store_predictor(model: Storable, folder: Path, stem: str) -> dict[str, Any]:
    if isinstance(model, Regression | HazardRegression | Updated):
        return {"equation": asdict(model.equation_)}
    names = {kind: name for name, kind in _TERMS.items()}
    stored: dict[str, Any] = {
        "terms": [{"type": names[type(t)], **asdict(t)} for t in model.design_.terms_]
    }
    if isinstance(model, StayForest):
        forest = model.forest_
        arrays = {"times": forest.times_, "slots": forest.slot_, **forest.trees_._asdict()}
        np.savez_compressed(folder / f"{stem}.npz", **arrays)
        return stored | {"forest": f"{stem}.npz", "cuts": [cuts.tolist() for cuts in forest.cuts_]}
    model.model_.get_booster().save_model(folder / f"{stem}.json")
    stored["booster"] = f"{stem}.json"
    if isinstance(model, BoostedHazard):
        return stored
    return stored | (
        {"calibration": model.calibration_}
        if isinstance(model, Tuned)
        else {"limits": model.limits_}
    )


def load(
    stored: dict[str, Any], folder: Path
) -> Equation | PlainModel | Hazards | GroupedCurves | StayForest:
    """The model that `store` described, ready to predict."""
    model = _load_predictor(stored, folder)
    about = stored.get("hazards") or stored.get("curves")
    if not about or isinstance(model, StayForest):
        return model
    if isinstance(about["home"], dict):
        about = about | {"home": _equation(**about["home"])}
    if "curves" in stored:
        return GroupedCurves(model, **about)
    leaving = model if isinstance(model, Equation) else BoostedLogOdds(model.design, model.booster)
    return Hazards(leaving, **about)


def _load_predictor(stored: dict[str, Any], folder: Path) -> Equation | PlainModel | StayForest:
    if "equation" in stored:
        return _equation(**stored["equation"])
    # Only a regression gets a sparse matrix: XGBoost would take its zeros for missing values.
    design = Design(sparse_above=300 if "line" in stored else np.inf)
    design.terms_ = [
        _TERMS[term["type"]](**{k: v for k, v in term.items() if k != "type"})
        for term in stored["terms"]
    ]
    columns = pd.Index([term.name for term in design.terms_])
    design._expect_columns(columns)
    if "forest" in stored:
        model = StayForest(SurvivalForest())
        model._expect_columns(columns)
        model.design_, model.forest_ = (
            design,
            _forest(folder / Path(stored["forest"]).name, stored["cuts"]),
        )
        return model
    booster = None
    if "booster" in stored:
        booster = Booster(model_file=folder / Path(stored["booster"]).name)
    line, calibration, limits = (stored.get(key) for key in ("line", "calibration", "limits"))
    return PlainModel(design, line, booster, calibration, limits, "curves" not in stored)


def _equation(
    terms: list[dict[str, Any]], long_label: dict[str, Any] | None, **rest: Any
) -> Equation:
    return Equation(
        terms=[LevelsTerm(**term) if "levels" in term else CurveTerm(**term) for term in terms],
        long_label=CodeTerm(**long_label) if long_label else None,
        **rest,
    )


def _forest(path: Path, cuts: list[list[float]]) -> SurvivalForest:
    forest = SurvivalForest()
    with np.load(path, allow_pickle=False) as arrays:
        forest.times_, forest.slot_ = arrays["times"], arrays["slots"]
        forest.trees_ = trees = Trees(*(arrays[name] for name in Trees._fields))
    forest.cuts_, forest.n_features_in_ = [np.array(own) for own in cuts], len(cuts)

    # The compiled code checks no index, so a damaged file must not reach it.
    n_nodes, n_rows = np.diff(trees.node_starts), np.diff(trees.row_starts)
    variable, first, second, child = trees.nodes.T
    place = np.arange(len(variable)) - trees.node_starts[:-1].repeat(n_nodes)
    leaves = (first >= 0) & (second <= n_rows.repeat(n_nodes))
    splits = (
        (variable >= 0)
        & (variable < len(cuts))
        & (child > place)
        & (child + 1 < n_nodes.repeat(n_nodes))
    )
    checks = [
        np.where(variable == LEAF, leaves, splits).all() and (n_nodes > 0).all(),
        trees.node_starts[0] == trees.row_starts[0] == 0 and (n_rows > 0).all(),
        trees.row_starts[-1] == len(trees.rows) == len(trees.mass),
        0 <= trees.rows.min() <= trees.rows.max() < len(forest.slot_),
        0 <= forest.slot_.min() <= forest.slot_.max() < 3 * len(forest.times_),
    ]
    if not all(checks):
        raise ValueError("the forest's arrays do not fit together")
    return forest
