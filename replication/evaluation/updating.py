"""The ladder of updating: someone else's model as given, recalibrated or refitted, and which to use."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from joblib import parallel_config

from replication.errors import Refusal, suggestion
from replication.evaluation import given_advice
from replication.evaluation.final import FinalModel
from replication.evaluation.given import given_predictions, metrics_for, score_given
from replication.evaluation.influence import Influence, influence
from replication.evaluation.intervals import Estimate, Z
from replication.evaluation.resampling import fit, validate
from replication.evaluation.splits import k_folds
from replication.extracts.cohort import Cohort
from replication.extracts.risks import GIVEN, LINEAR
from replication.extracts.values import is_flag
from replication.models.updating import STEPS, Step, Updated

NAMES: dict[Step, str] = {
    "given": GIVEN,
    "intercept": f"{GIVEN}_with_new_intercept",
    "slope": f"{GIVEN}_with_new_intercept_and_slope",
    "refitted": "refitted",
}
# As a share of the loss with no model. At a risk of one in ten, odds that are out by 13% cost this.
TOLERANCE = 0.002
LOSS_SAVED = "loss_saved"
_FOLDS = 5

UpdateVerdict = Literal["no useful model", "use as given", "update"]


@dataclass(frozen=True)
class Updating:
    """What came of the ladder.

    Attributes:
        predictions: Each step's, as from `validate`. Every update was learned without the patient.
        scores: Their scores. loss_saved is the gain over the model as given, as a share of the loss
            with no model. The loss is the log loss or, for days, the squared error of the log.
        advised: The simplest step that does nearly as well as the best.
        model: That step, or the one asked for, fitted on everyone.
        as_given: The fuller scores of every given prediction.
    """

    cohort: Cohort
    predictions: pd.DataFrame
    scores: pd.DataFrame
    advised: Step
    verdict: UpdateVerdict
    model: FinalModel
    as_given: pd.DataFrame
    metric: str = LOSS_SAVED
    margin: float = TOLERANCE

    @property
    def step(self) -> Step:
        """That of the final model."""
        return self.model.estimator.step

    @property
    def gain(self) -> Estimate:
        """What the advised step saves."""
        row = self.scores.set_index(["model", "metric"]).loc[NAMES[self.advised], LOSS_SAVED]
        return Estimate(*(float(row[part]) for part in Estimate._fields))

    @property
    def sentences(self) -> list[str]:
        """The advice, and then its evidence."""
        before = self.as_given[self.as_given["model"] == GIVEN]
        after = self.scores[self.scores["model"] == NAMES[self.advised]]
        found = [given_advice.advice(self.advised, self.verdict != "no useful model")]
        found += given_advice.as_given(before)
        if self.verdict == "update":
            found.append(given_advice.what_updating_gains(before, after, self.advised))
        return found + [given_advice.as_chosen(self.step)] * (self.step != self.advised)

    @property
    def held_out(self) -> pd.DataFrame:
        """The final model's predictions."""
        return self.once(self.model.name)

    def once(self, *models: str) -> pd.DataFrame:
        """These steps' predictions."""
        return self.predictions[self.predictions["model"].isin(models)]


def update_model(
    cohort: Cohort, seed: int = 0, step: str = "auto", given: FinalModel | None = None
) -> Updating:
    """Cross-validates each step of updating a `given_cohort`'s first prediction, and fits one.

    `given` is the stored model that made that prediction, if one did.
    """
    choices: dict[str, Step | None] = {"auto": None} | {own: own for own in STEPS}
    if step not in choices:
        raise Refusal(f"There is no update {step!r}. {suggestion(step, choices)}")
    folds, lines = k_folds(cohort, _FOLDS, seed=seed), cohort.using([LINEAR])
    # These fits take less time than a worker takes to start.
    with parallel_config(backend="threading"):
        run = validate({NAMES[own]: Updated(own) for own in STEPS[1:-1]}, lines, folds)
        run += validate({NAMES["refitted"]: Updated("refitted")}, cohort, folds)
    as_given = given_predictions(cohort)
    rows = {"given": as_given[as_given["model"] == GIVEN]}
    rows |= {own: run.only(NAMES[own]).sort_values("position") for own in STEPS[1:]}
    predictions = pd.concat(rows.values(), ignore_index=True)

    losses = {own: _share_of_loss(rows[own]) for own in STEPS}
    patient = cohort.patient.to_numpy()
    advised = _advised(losses, patient)

    is_event = is_flag(cohort.y)
    ranking = "auroc" if is_event else "calibration_slope"
    metrics = ["auroc", "brier", "ici"] if is_event else ["rmsle", "mae", "mean_log_error"]
    scores = score_given(predictions, [*metrics, "calibration_slope"])
    saved = [losses["given"].minus(losses[own]) for own in STEPS]
    gains = pd.DataFrame([Estimate.wald(gain.value, gain.error(patient)) for gain in saved])
    gains = gains.assign(model=NAMES.values(), metric=LOSS_SAVED, support=scores["support"].max())
    scores = pd.concat([scores, gains], ignore_index=True)

    # Each fold has its own update, which blurs the ranks. So the model as given also has a say.
    lows = scores[scores["metric"] == ranking].set_index("model")["low"]
    lowest = lows[[GIVEN, NAMES[advised]]].max()
    verdict: UpdateVerdict = "use as given" if advised == "given" else "update"
    if not lowest > (0.5 if is_event else 0):
        verdict = "no useful model"
    kept = choices[step] or advised
    used = cohort if kept == "refitted" else lines
    final = FinalModel.of(NAMES[kept], fit(Updated(kept), used), used, rows[kept])
    final = replace(final, given=given, is_useful=verdict != "no useful model")
    fuller = score_given(as_given, metrics_for(cohort.y))
    return Updating(cohort, predictions, scores, advised, verdict, final, fuller)


def _advised(losses: dict[Step, Influence], patient: np.ndarray) -> Step:
    def is_worse(loss: Influence, than: Influence, errors: float) -> bool:
        excess = loss.minus(than)
        return excess.value > max(TOLERANCE, errors * excess.error(patient))

    best = min((losses[step] for step in STEPS[:-1]), key=lambda loss: loss.value)
    # A refit is a new model, which nobody else has validated, so it must be clearly better.
    if is_worse(best, losses["refitted"], Z):
        return "refitted"
    # A shift that is two standard errors from zero saves about one standard error of the loss.
    return next(step for step in STEPS if not is_worse(losses[step], best, 1))


def _share_of_loss(rows: pd.DataFrame) -> Influence:
    if is_flag(rows["y"]):
        loss = influence("log_loss", rows)
        whole = influence("log_loss", rows.assign(prediction=rows["y"].mean())).value
    else:
        root, whole = influence("rmsle", rows), np.log1p(rows["y"]).var(ddof=0)
        loss = Influence(root.value**2, 2 * root.value * np.nan_to_num(root.rows))
    return Influence(loss.value / whole, loss.rows / whole)
