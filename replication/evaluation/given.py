"""Someone else's model on these patients, as it is: overall, by group and over time."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from replication.errors import Refusal
from replication.evaluation.calibration import clustered_fit
from replication.evaluation.calls import at_thresholds
from replication.evaluation.hospitals import pool_hospitals
from replication.evaluation.influence import INFLUENCES, estimate, influence
from replication.evaluation.intervals import Estimate, score_rows
from replication.evaluation.metrics import support
from replication.evaluation.resampling import beside
from replication.evaluation.scoring import as_gain, calibration_of, complete_predictions, score
from replication.evaluation.subgroups import score_levels
from replication.evaluation.verdicts import verdict_on
from replication.extracts.cohort import Cohort
from replication.extracts.mapping import RiskScale, keyword_mapping
from replication.extracts.outcomes import infer_target, read_outcome
from replication.extracts.risks import GIVEN, as_predictions, refuse_if_reversed, scale_of
from replication.extracts.table import Table, numbered
from replication.extracts.values import is_flag, name_key
from replication.models.logistic import log_odds, with_intercept

OF_RISKS = [
    "auroc", "brier", "mean_observed", "mean_predicted", "observed_to_expected",
    "calibration_intercept", "calibration_slope", "intercept_at_that_slope", "ici",
]  # fmt: skip
OF_DAYS = [
    "rmsle", "mae", "r2", "mean_observed", "mean_predicted", "observed_to_expected",
    "mean_log_error", "calibration_slope",
]  # fmt: skip
# These are fitted to the log odds, which a risk of 0 or 1 does not have.
_ON_LOG_ODDS = ("calibration_intercept", "calibration_slope", "intercept_at_that_slope")
# The widest 95% intervals that will do: for risks those of Riley et al. (2021), and for days ours.
_WIDEST = {"auroc": 0.1, "observed_to_expected": 0.2, "calibration_slope": 0.2, "r2": 0.1}
_MOST_PERIODS, _FEWEST_IN_A_PERIOD, _SMALLEST_GROUP = 8, 25, 50


def validate_risks(
    outcome: ArrayLike,
    risk: ArrayLike,
    patient: ArrayLike | None = None,
    scale: RiskScale | None = None,
    thresholds: Iterable[float] = (),
) -> pd.DataFrame:
    """How well someone else's predictions hold, with 95% intervals. Nothing is refitted.

    Series are matched by their index, and anything else by position. Rows that lack the outcome or
    a prediction are left out. As in R's `rms::val.prob`, a risk of exactly 0 or 1 plays no part in
    the calibration intercept and slope. It counts in every other measure. `val.prob`'s intercept is
    intercept_at_that_slope: calibration_intercept holds the slope at 1.

    Args:
        outcome: An event, as 1 and 0 or yes and no, or a number of days.
        risk: Risks, or predicted days. With a DataFrame, each further column is also compared
            with the first, on the same rows.
        patient: Each row's patient, if some have several.
        scale: "probability", "percent", "log odds" or "days". Without it, values that are not
            plainly probabilities or days are refused. So is a risk that points the wrong way.
        thresholds: Risks at which one would act, for the net benefit and the measures of a call.

    Returns:
        Rows as from `score`, with the number of `rows` that each rests on. The first prediction's
        model is "given", and a further one's "given:" and its column. A metric such as
        auroc_difference is that one's score minus the first one's.

    Example:
        >>> import replication as rp
        >>> patients = rp.example_patients()
        >>> scores = rp.validate_risks(patients["died"], patients["age"] / 150, patients["id"])
        >>> scores.set_index("metric")["value"].round(1)[["auroc", "observed_to_expected"]].to_dict()
        {'auroc': 0.7, 'observed_to_expected': 0.5}
    """
    frame, y_name, names = _side_by_side(outcome, risk, patient)
    keys = {"outcome": y_name, "risk": [{"column": name, "scale": scale} for name in names]}
    mapping = keyword_mapping(keys | {"ranges": dict.fromkeys(names, (None, None))})
    with numbered(frame) as cells:
        table, (what,) = Table(cells, mapping), mapping.outcome
        y = read_outcome(table[y_name], what, infer_target(what, table[y_name]))
        given = table.frame(names).astype(float)
        kept = y.notna() & given.notna().all(axis="columns")
        y, given = y[kept].rename(y_name), given[kept]
        if y.nunique() < 2 or y.min() < 0:
            raise Refusal(
                "Among rows with a prediction, the outcome must vary, and not be negative."
            )
        for name in names:
            unit = table.reader.formats[name_key(name)].unit
            given[name] = as_predictions(given[name], scale_of(given[name], y, scale, unit))
            refuse_if_reversed(given[name], y)
    # A row without a patient is one of its own.
    who = pd.factorize(frame.iloc[:, -1])[0]
    who = np.where(who < 0, -1 - np.arange(len(who)), who)[kept]
    predictions = given_predictions(
        Cohort(given, y.to_frame(), pd.Series(who, y.index), extras=given)
    )
    found = score_given(predictions, metrics_for(y)).drop(columns="cells", errors="ignore")
    others = [compare_given(predictions)[list(found)]] if names[1:] else []
    if calls := at_thresholds(thresholds):
        others.append(score(predictions, calls).assign(rows=len(y)))
    return pd.concat([found, *others], ignore_index=True)


def _side_by_side(
    outcome: ArrayLike, risk: ArrayLike, patient: ArrayLike | None
) -> tuple[pd.DataFrame, str, list[str]]:
    """One frame that ends with the patient, and the names of its outcome and its predictions."""
    risks = pd.DataFrame(risk).rename(columns=lambda n: n if isinstance(n, str) else f"risk {n}")
    who = np.arange(len(risks)) if patient is None else patient
    parts = [(outcome, pd.DataFrame(outcome)), (risk, risks), (who, pd.DataFrame(who))]
    if len({len(part) for _, part in parts}) > 1 or parts[0][1].shape[1] != 1:
        raise Refusal("Give one outcome, and a prediction and any patient for each of its rows.")
    indexes = [own.index for own, _ in parts if isinstance(own, pd.Series | pd.DataFrame)]
    index, aligned = indexes[0] if indexes else risks.index, []
    for own, part in parts:
        if isinstance(own, pd.Series | pd.DataFrame) and not own.index.equals(index):
            if not (index.is_unique and index.isin(own.index).all()):
                raise Refusal("The Series have different indexes. To go by position, give arrays.")
            part = part.loc[index]
        aligned.append(part.set_axis(index))
    if {"the outcome", "the patient"} & set(risks) or risks.columns.has_duplicates:
        raise Refusal("Give each column of predictions a name of its own.")
    frame = pd.concat(aligned, axis="columns")
    names = list(risks)
    return frame.set_axis(["the outcome", *names, "the patient"], axis=1), "the outcome", names


def metrics_for(y: pd.Series) -> list[str]:
    return OF_RISKS if is_flag(y) else OF_DAYS


def given_predictions(cohort: Cohort) -> pd.DataFrame:
    """As from `validate`, for the predictions that a `given_cohort` holds."""
    about = {"position": cohort.position, "patient": cohort.patient, "y": cohort.y}
    rows = pd.DataFrame(
        {"fold": 0, "row": cohort.X.index.to_flat_index()}
        | {name: column.to_numpy() for name, column in about.items()}
    )
    parts = [
        rows.assign(model=f"{GIVEN}:{name}" if place else GIVEN, prediction=column.to_numpy())
        for place, (name, column) in enumerate(cohort.extras.items())
    ]
    return pd.concat(parts, ignore_index=True)


def is_certain(predictions: pd.DataFrame) -> pd.Series:
    """The rows whose risk is exactly 0 or 1."""
    return predictions["prediction"].isin([0, 1]) & is_flag(predictions["y"])


def score_given(predictions: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """`score` for predictions that are taken as fixed, which needs no resampling."""
    scores = []
    for model, part in complete_predictions(predictions).groupby("model", sort=False):
        counted = support(part["y"].to_numpy(), part["patient"].to_numpy())
        fitted = part[~is_certain(part)]
        for metric in metrics:
            rows = fitted if metric in _ON_LOG_ODDS else part
            found = _estimate(metric, rows) if len(rows) else Estimate(np.nan)
            scores.append((model, metric, found, counted, len(rows)))
    table = score_rows(row[:-1] for row in scores).assign(rows=[row[-1] for row in scores])
    if "mean_observed" in metrics and is_flag(predictions["y"]):
        # A share of patients carries its counts, so that the disclosure gate can round them.
        shares = score(predictions, "mean_observed", "folds")
        table = table.merge(shares[["model", "metric", "cells"]], "left")
    return table


def _estimate(metric: str, rows: pd.DataFrame) -> Estimate:
    if metric in INFLUENCES:
        return estimate(metric, rows)
    if metric == "intercept_at_that_slope":
        line = with_intercept(log_odds(rows["prediction"]))
        coef, covariance = clustered_fit(line, rows["y"].to_numpy(), rows["patient"].to_numpy())
        return Estimate.wald(coef[0], np.sqrt(covariance[0, 0]))
    if metric == "ici" and (certain := is_certain(rows)).any():
        # Risks of 0 and 1 would bend the curve, so each is set against its own observed share.
        gaps = (rows["y"] - rows["prediction"])[certain].abs().sum()
        others = _estimate(metric, rows[~certain]).value * (~certain).sum()
        return Estimate((gaps + others) / len(rows))
    return calibration_of(
        metric, *(rows[name].to_numpy() for name in ("y", "prediction", "patient"))
    )


def compare_given(predictions: pd.DataFrame, margin: float = 0.01) -> pd.DataFrame:
    """As from `compare`: each further prediction's paired differences from the first.

    The `margin` and the verdict are for the first metric, the AUROC or the RMSLE.
    """
    (baseline, first), *others = predictions.groupby("model", sort=False)
    y, patient = first["y"].to_numpy(), first["patient"].to_numpy()
    rows = []
    for metric in ["auroc", "brier"] if is_flag(first["y"]) else ["rmsle", "mae"]:
        theirs = influence(metric, first)
        for model, part in others:
            paired = influence(metric, part).minus(theirs)
            difference = Estimate.wald(paired.value, paired.error(patient))
            gain = as_gain(difference, metric)
            row = {"model": model, "baseline": baseline, "metric": f"{metric}_difference"}
            row |= difference._asdict() | {"support": support(y, patient), "rows": len(y)}
            row |= {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high}
            if metric in ("auroc", "rmsle"):
                row |= {"margin": margin, "verdict": verdict_on(gain, margin)}
            rows.append(row)
    return pd.DataFrame(rows)


def score_given_subgroups(
    predictions: pd.DataFrame, cohort: Cohort, metrics: Sequence[str]
) -> pd.DataFrame:
    """As from `score_subgroups`."""
    columns = [(name, beside(predictions, cohort, own)) for name, own in cohort.subgroups.items()]
    return score_levels(predictions, columns, lambda part: score_given(part, metrics))


def score_given_by(
    predictions: pd.DataFrame, cohort: Cohort, column: pd.Series, metrics: Sequence[str]
) -> pd.DataFrame:
    """Scores at every level of one of the cohort's columns, which is the row's `subgroup`."""
    parts = predictions.groupby(beside(predictions, cohort, column), observed=True)
    frames = [score_given(part, metrics).assign(subgroup=level) for level, part in parts]
    return pd.concat(frames, ignore_index=True)


def calibration_groups(predictions: pd.DataFrame) -> pd.DataFrame:
    """As from `bed_days.lift`: the mean prediction and outcome in up to ten groups, for one model."""
    count = np.clip(predictions["patient"].nunique() // _SMALLEST_GROUP, 1, 10)
    # Ties stay together: in a file that is sorted by the stay, its order would pass for skill.
    share = predictions["prediction"].rank(method="max", pct=True)
    groups = predictions.groupby(np.ceil(share * count - 1e-9))
    return pd.concat(
        score_given(part, ["mean_predicted", "mean_observed"]).assign(
            subgroup=f"group {number} of {groups.ngroups}"
        )
        for number, (_, part) in enumerate(groups, start=1)
    )


def pool_given_hospitals(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """As from `pool_hospitals`, with risks of 0 and 1 counted as `score_given` counts them."""
    pooled = pool_hospitals(predictions, cohort)
    if (certain := is_certain(predictions)).any():
        fitted = pooled["metric"].isin(_ON_LOG_ODDS)
        pooled[fitted] = pool_hospitals(predictions[~certain], cohort)[fitted]
    return pooled


def periods(cohort: Cohort) -> pd.Series | None:
    """Each row's period, of up to eight with equal numbers of rows. None if there are not two."""
    if cohort.date is None:
        return None
    dated = cohort.y[cohort.date.notna()]
    count = min(dated.sum(), (1 - dated).sum()) if is_flag(cohort.y) else len(dated) / 2
    n = min(_MOST_PERIODS, int(count // _FEWEST_IN_A_PERIOD))
    place = np.ceil(n * cohort.date.dt.normalize().rank(method="max", pct=True) - 1e-9)
    codes, used = pd.factorize(place, sort=True)
    names = [f"Period {number + 1}" for number in range(len(used))]
    return pd.Series(pd.Categorical.from_codes(codes, names), place.index) if names[1:] else None


def drift(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """The change in a year of one model's calibration intercept or, for days, its mean log error."""
    assert cohort.date is not None
    years = (cohort.date - cohort.date.min()) / pd.Timedelta(days=365.25)
    rows = predictions.assign(years=beside(predictions, cohort, years))
    rows = rows[rows["years"].notna() & ~is_certain(rows)]
    y, predicted, patient, time = (
        rows[name].to_numpy() for name in ("y", "prediction", "patient", "years")
    )
    time = time - time.mean()
    if is_flag(cohort.y):
        coef, covariance = clustered_fit(with_intercept(time), y, patient, log_odds(predicted))
        trend = Estimate.wald(coef[1], np.sqrt(covariance[1, 1]))
    else:
        errors = np.log1p(y) - np.log1p(predicted)
        slope = time @ errors / (time @ time)
        pulls = np.bincount(
            pd.factorize(patient)[0], time * (errors - errors.mean() - slope * time)
        )
        trend = Estimate.wald(slope, np.linalg.norm(pulls) / (time @ time))
    return score_rows([(rows["model"].iloc[0], "drift_per_year", trend, support(y, patient))])


def patients_needed(scores: pd.DataFrame, patients: int) -> pd.DataFrame:
    """How many such patients would make each of one model's intervals narrow enough.

    An interval narrows with the root of their number. That of a ratio is judged on its log.
    """
    rows = scores[scores["metric"].isin(_WIDEST)]
    width, is_ratio = rows["high"] - rows["low"], rows["metric"] == "observed_to_expected"
    width[is_ratio] = np.log(rows["high"][is_ratio] / rows["low"][is_ratio])
    widest = rows["metric"].map(_WIDEST)
    needed = np.ceil(patients * (width / widest) ** 2)
    return rows[["model", "support"]].assign(
        metric="patients_needed:" + rows["metric"],
        value=needed,
        measure=rows["metric"],
        width=width,
        widest=widest,
    )
