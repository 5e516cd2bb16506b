"""The contest: does machine learning beat the best regression, and which model should be used?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from replication.errors import Refusal, suggestion
from replication.evaluation import advice
from replication.evaluation.curves import default_threshold
from replication.evaluation.entrants import Entrants, entrants_for
from replication.evaluation.final import FinalModel
from replication.evaluation.intervals import Estimate
from replication.evaluation.parallel import spread
from replication.evaluation.resampling import Validation, fit, predict, validate
from replication.evaluation.scoring import compare, gain_of, score
from replication.evaluation.splits import Split
from replication.evaluation.verdicts import Verdict
from replication.extracts.cohort import Cohort
from replication.extracts.values import is_flag
from replication.models.penalised import RUNGS
from replication.models.storing import can_store
from replication.wording import metric_name

CONSTANT, REGRESSION, MACHINE_LEARNING = "constant", "regression", "machine_learning"
_OWN_NAMES = {"auto", CONSTANT, REGRESSION, MACHINE_LEARNING, *RUNGS}
_NEED_OUTCOMES_THAT_DIFFER = {"auroc", "auprc", "r2"}


@dataclass(frozen=True)
class Contest:
    """What `compare_models` found.

    Attributes:
        cohort: The rows that were predicted. For stays, they are the days in the unit.
        answer: The verdict and the advice in plain words, with their evidence.
        verdict: One of the five.
        gain: Machine learning's over the best regression, with its 95% interval.
        scores: Every model's, as from `score`.
        gains: Every model's over the best regression, as from `compare`.
        thresholds: The risks at which net benefit was compared.
        choices: The rung and the learner that each training part chose.
        predictions: Every model's, in every fold.
        model: The final model, fitted on everyone.
        held_out: A held-out prediction for each row, made as the final model was.
        folds: How the rows were divided.
        learners: The side of machine learning, as each model was before it was fitted.
        keep: What was asked for as the final model.
    """

    cohort: Cohort
    metric: str
    margin: float
    thresholds: list[float]
    verdict: Verdict
    scores: pd.DataFrame
    gains: pd.DataFrame
    choices: pd.DataFrame
    predictions: pd.DataFrame
    model: FinalModel
    held_out: pd.DataFrame
    sentences: list[str]
    folds: Sequence[Split]
    learners: dict[str, Any]
    keep: str

    def __repr__(self) -> str:
        return self.answer

    @property
    def answer(self) -> str:
        return " ".join(self.sentences)

    @cached_property
    def gain(self) -> Estimate:
        return gain_of(self.gains, MACHINE_LEARNING)

    @property
    def rival(self) -> str:
        """The side that the final model is not on."""
        return MACHINE_LEARNING if self.model.is_regression else REGRESSION

    def once(self, *models: str) -> pd.DataFrame:
        """These models' predictions from the first deal into folds, so one for each row."""
        return pd.concat([_once(self.predictions, name) for name in models], ignore_index=True)


def compare_models(
    cohort: Cohort,
    models: Mapping[str, Any] | None = None,
    *,
    folds: Sequence[Split] | None = None,
    metric: str | None = None,
    margin: float | None = None,
    thresholds: Sequence[float] = (),
    limit: int | None = None,
    keep: str = "auto",
    seed: int = 0,
) -> Contest:
    """Sets machine learning against the best regression, and fits the model to use.

    The ladder runs from a constant, through penalised regression with lines, splines and two-way
    interactions, to boosted trees and a forest. All meet in the same folds of patients. Each
    training part makes its own choice of rung and of learner, so neither side is picked in hindsight.

    Args:
        cohort: The patients, with an event or a number of days as the outcome. For stays day by
            day, the outcome is the days left on each day at whose end the patient is still there.
        models: More scikit-learn models for the side of machine learning, by name. Each is given a
            scaled matrix without gaps, unless it starts with a ColumnTransformer or a `Design`.
            A classifier is calibrated, and a regressor learns log(1 + days), or the days left as they
            are. The names "xgboost" and "forest" replace the built-in ones, and None drops one.
        folds: By default five folds, dealt five times. Past 12,000 rows there are fewer deals.
            Stays with dates go forward in time instead, if there are enough for four cuts.
        metric: What the verdict rests on: by default "auroc" for an event, "rmsle" for days, and
            "r2" for the days left.
        margin: The smallest gain that would be worth having. Fix it beforehand. By default it is
            0.01, or 0.02 for the days left.
        thresholds: The risks at which one would act, for comparing net benefit. By default it is
            the event rate.
        limit: The days left are counted up to this, since an open stay has no known mean. By
            default it is from 3 to 60, by the length of the stays.
        keep: The final model. "auto" follows the verdict. Or name "regression", one of its rungs
            ("lines", "splines", "interactions"), "machine_learning", "xgboost" or "forest".
        seed: Seeds the folds and the learners. The regression has no randomness.

    Returns:
        The `answer` in words, the `verdict`, the `gain`, all `scores`, and the final `model`, whose
        `predict` takes a DataFrame of new patients. The verdict is "no useful model", "worthwhile
        gain", "small gain", "no worthwhile gain" or "cannot tell".

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> cohort = rp.Cohort.from_frame(patients, outcome="died", predictors=["age"], patient="id")
        >>> result = rp.compare_models(cohort, {"forest": None}, folds=rp.k_folds(cohort, 3))
        >>> result.model.name
        'regression'
        >>> result.model.predict(patients.tail(2)).index.tolist()
        [598, 599]
    """
    entrants = entrants_for(cohort, limit)
    rows, margin = entrants.rows, entrants.margin if margin is None else margin
    learners = entrants.machine_learning(models or {}, seed)
    metric = metric or entrants.metrics[0]
    thresholds = np.array(thresholds, float, ndmin=1).tolist()
    _refuse_bad_settings(cohort, learners, metric, margin, thresholds, keep)
    if folds is None:
        folds = entrants.own_folds(seed)
    else:
        folds = entrants.folds_of_rows([folds] if isinstance(folds, Split) else folds)
    _refuse_bad_folds(rows, folds, metric)

    if is_flag(cohort.y):
        thresholds = thresholds or [default_threshold(cohort.y.to_frame("y"))]

    predictions, rungs, losses = _validate_ladder(entrants, learners, rows, folds)
    gains = compare(predictions, REGRESSION, metric, margin)
    sides = predictions[predictions["model"].isin([CONSTANT, REGRESSION, MACHINE_LEARNING])]
    is_useful = (compare(sides, CONSTANT, metric)["gain_low"] > 0).any()
    verdict: Verdict = (
        _row_of(gains, MACHINE_LEARNING)["verdict"] if is_useful else "no useful model"
    )

    storable = [name for name, model in learners.items() if can_store(model)]
    if keep == "auto":
        worthwhile = verdict == "worthwhile gain" and _storable_learners_gain_too(
            predictions, losses[storable], metric, margin
        )
        kept = MACHINE_LEARNING if worthwhile else REGRESSION
    else:
        kept = keep
    name, fitted = _fit_final(kept, entrants, {n: learners[n] for n in storable}, rows)
    held_out = _once(predictions, name)
    final = replace(FinalModel.of(name, fitted, cohort, held_out), is_useful=bool(is_useful))

    scores = score(predictions, list(dict.fromkeys([metric, *entrants.metrics])))
    # A constant varies only by fold, so it has no slope to speak of.
    scores = scores.query("model != @CONSTANT or metric != 'calibration_slope'").reset_index(
        drop=True
    )
    choices = pd.DataFrame({REGRESSION: rungs, MACHINE_LEARNING: losses.idxmin(axis="columns")})
    pair = sides[sides["model"] != CONSTANT]
    of_decisions = [f"net_benefit:{threshold}" for threshold in thresholds] or ["mae"]
    others = pd.concat([compare(pair, REGRESSION, other) for other in of_decisions])
    sentences = [
        *advice.verdict(
            verdict, _row_of(gains, MACHINE_LEARNING), scores, cohort.patient.nunique()
        ),
        *entrants.remarks(folds),
        advice.final_model(final, verdict, gains, chosen_by_user=keep != "auto"),
        *advice.disagreements(verdict, scores, others),
    ]
    return Contest(
        rows, metric, margin, thresholds, verdict, scores, gains, choices, predictions, final,
        held_out, sentences, folds, learners, keep,
    )  # fmt: skip


def _refuse_bad_settings(
    cohort: Cohort,
    learners: dict[str, Any],
    metric: str,
    margin: float,
    thresholds: Sequence[float],
    keep: str,
) -> None:
    """Before the long work, and not after it."""
    if taken := _OWN_NAMES & learners.keys():
        raise Refusal(f"The contest has its own {min(taken)!r}. Give your model another name.")
    metrics = ["auroc", "auprc", "brier"] if is_flag(cohort.y) else ["rmsle", "rmse", "mae", "r2"]
    if metric not in metrics:
        raise Refusal(f"This outcome has no metric {metric!r}. {suggestion(metric, metrics)}")
    if not 0 < margin < np.inf:
        raise Refusal(f"The margin must be above 0, and not {margin:g}.")
    if thresholds and not is_flag(cohort.y):
        raise Refusal("Thresholds are risks, and this outcome is a number of days.")
    if not all(0 < threshold < 1 for threshold in thresholds):
        raise Refusal("Thresholds are risks, so each must lie between 0 and 1, as 0.2 does.")
    storable = [name for name, model in learners.items() if can_store(model)]
    choices = ["auto", REGRESSION, *RUNGS, *([MACHINE_LEARNING, *storable] if storable else [])]
    if keep not in choices:
        cause = "cannot be stored as plain data" if keep in learners else "is no model to keep"
        raise Refusal(f"{keep!r} {cause}. Choose from: {', '.join(choices)}.")


def _refuse_bad_folds(rows: Cohort, folds: Sequence[Split], metric: str) -> None:
    """One fold without a score leaves the gain without one, which would read as "no useful model"."""
    if not folds:
        raise Refusal("`folds` is empty. Give some, or leave it out to get five folds of patients.")
    if metric in _NEED_OUTCOMES_THAT_DIFFER and any(rows.at(f.test).y.nunique() < 2 for f in folds):
        raise Refusal(
            f"In one of the folds everyone has the same outcome, so it has no {metric_name(metric)}. "
            "Use fewer folds."
        )


def _validate_ladder(
    entrants: Entrants, learners: dict[str, Any], cohort: Cohort, folds: Sequence[Split]
) -> tuple[pd.DataFrame, list[str], pd.DataFrame]:
    """All predictions, and for each fold the rung that it chose and its learners' inner losses."""
    everyone = {CONSTANT: entrants.constant, REGRESSION: entrants.regression} | learners
    inspect = {REGRESSION: _every_rung} | dict.fromkeys(learners, _held_out_loss)
    run = validate(everyone, cohort, folds, inspect)
    losses = pd.DataFrame({name: run.inspected[name] for name in learners})
    rungs = [rung for rung, _ in run.inspected[REGRESSION]]
    return entrants.for_scoring(_with_rungs_and_sides(run, losses)), rungs, losses


def _every_rung(fitted: Any, _: object, test: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The rung that was chosen, and the predictions of all. They come from one fit."""
    return fitted.rung_, pd.DataFrame({rung: predict(fitted.rungs_[rung], test) for rung in RUNGS})


def _held_out_loss(fitted: Any, *_: object) -> float:
    """On the inner folds. A learner that could not be scored there loses."""
    return float(np.nan_to_num(fitted.held_out_loss_, nan=np.inf))


def _with_rungs_and_sides(run: Validation, losses: pd.DataFrame) -> pd.DataFrame:
    """All predictions, in the order of the ladder."""
    regression, learners = run.only(REGRESSION), run.only(*losses)
    by_rung = pd.concat([predicted for _, predicted in run.inspected[REGRESSION]])
    rungs = [regression.assign(model=rung, prediction=by_rung[rung].to_numpy()) for rung in RUNGS]
    parts = [run.only(CONSTANT), *rungs, regression, learners, _best_in_each_fold(learners, losses)]
    return pd.concat(parts, ignore_index=True)


def _best_in_each_fold(predictions: pd.DataFrame, losses: pd.DataFrame) -> pd.DataFrame:
    """The predictions of whichever learner did best inside each fold's training part."""
    chosen = predictions["model"] == predictions["fold"].map(losses.idxmin(axis="columns"))
    return predictions[chosen].sort_values("fold", kind="stable").assign(model=MACHINE_LEARNING)


def _storable_learners_gain_too(
    predictions: pd.DataFrame, losses: pd.DataFrame, metric: str, margin: float
) -> bool:
    """A user's model may have made the whole gain, and it cannot be kept."""
    if losses.columns.empty:
        return False
    regression = predictions[predictions["model"] == REGRESSION]
    pair = pd.concat([regression, _best_in_each_fold(predictions, losses)])
    return compare(pair, REGRESSION, metric, margin)["verdict"].item() == "worthwhile gain"


def _fit_final(
    kept: str, entrants: Entrants, storable: dict[str, Any], cohort: Cohort
) -> tuple[str, Any]:
    """The final model's name among the predictions, and its fit on everyone."""
    if kept in (REGRESSION, *RUNGS):
        rung = "best" if kept == REGRESSION else kept
        candidates = {kept: clone(entrants.regression).set_params(rung=rung)}
    else:
        candidates = storable if kept == MACHINE_LEARNING else {kept: storable[kept]}
    tasks = [(entrants.for_use(model), cohort) for model in candidates.values()]
    fits = list(zip(candidates, spread(fit, tasks), strict=True))
    return fits[0] if len(fits) == 1 else min(fits, key=lambda named: _held_out_loss(named[1]))


def _once(predictions: pd.DataFrame, model: str) -> pd.DataFrame:
    names = predictions["model"].unique()
    if model not in names:
        raise Refusal(f"The contest had no model {model!r}. {suggestion(model, names)}")
    own = predictions[predictions["model"] == model]
    return own.drop_duplicates("position", ignore_index=True)


def _row_of(gains: pd.DataFrame, model: str) -> pd.Series:
    return gains[gains["model"] == model].iloc[0]
