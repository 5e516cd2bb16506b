"""Synthetic NIS and NSQIP cohorts. A patient's groups multiply the mean stay."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from replication.report.published import published
from replication.studies import simulation
from replication.studies.craniotomy.variables import (
    COMORBIDITIES,
    MAYBE_COMPLICATIONS,
    PREDICTORS,
    comorbidity_summaries,
)

PAPER = published("craniotomy")
GROUPS = PAPER["table1"]["groups"]


def simulate(seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """The truth is the typical stay: the prediction with the least expected RMSLE."""
    rng, fitted = np.random.default_rng(seed), simulation.fitted("craniotomy")
    patients, mean = _cohort(fitted, rng)
    extract = patients.assign(stay_days=_stays(mean, fitted, rng))
    # One admission has no recorded stay.
    extract.loc[len(extract)] = extract.iloc[0].mask(extract.columns == "stay_days")
    return extract.convert_dtypes(), pd.Series(
        _typical(np.r_[mean, mean[0]], fitted), name="true_days"
    )


def simulate_external(seed: int) -> pd.DataFrame:
    return _external(np.random.default_rng([seed, 1]), simulation.fitted("craniotomy"))[0]


def _external(rng: np.random.Generator, fitted: dict[str, Any]) -> tuple[pd.DataFrame, np.ndarray]:
    """More elective and less acutely ill, with shorter, noisier stays and several flags uncollected."""
    shift, n = simulation.assumed("craniotomy")["external"], PAPER["admissions"]["external"]
    patients, mean = _cohort(fitted, rng)
    odds = np.where(patients["elective"] == 1, shift["elective"] / patients["elective"].mean(), 1.0)
    odds /= np.where(
        patients["elective"] == 1, (1 - shift["elective"]) / (1 - patients["elective"].mean()), 1.0
    )
    odds *= shift["acute_share"] ** patients[MAYBE_COMPLICATIONS].sum(axis="columns").to_numpy()
    chosen = rng.choice(len(patients), n, replace=False, p=odds / odds.sum())
    patients, mean = (
        patients.iloc[chosen].drop(columns="hospital").reset_index(drop=True),
        mean[chosen],
    )
    patients.loc[rng.random(n) > shift["collected_share"], shift["not_collected"]] = np.nan
    summaries = comorbidity_summaries(patients[list(COMORBIDITIES)].sum(axis="columns"))
    shorter = mean * PAPER["stay"]["external_mean"] / mean.mean()
    days = _stays(shorter, fitted | {"noise": fitted["external_noise"]}, rng)
    return patients.assign(**summaries, stay_days=days).convert_dtypes(), mean


def _cohort(fitted: dict[str, Any], rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    patients, offset = _patients(fitted["clustering"], rng)
    return patients, np.exp(
        offset + _indicators(patients) @ pd.Series(fitted["effects"])
    ).to_numpy()


def _patients(clustering: float, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Table 1's counts, and the part of the log stay that its groups do not settle."""
    assumed, n = simulation.assumed("craniotomy"), PAPER["table1"]["rows"]
    age, acute, chronic = simulation.standardised(rng.beta(3.3, 3, n)), *rng.normal(size=(2, n))
    printed = PAPER["table1"]["age"]
    columns: dict[str, Any] = {"age": (printed["mean"] + printed["sd"] * age).round().clip(18)}
    # The five flags that lack 418 values all lack the same ones.
    unlinked = rng.permutation(n)
    for name in ["female", "elective", *COMORBIDITIES]:
        counts = {level: facts[0] for level, facts in GROUPS[name].items()}
        known = (unlinked if counts.get("Missing") == 418 else rng.permutation(n)) >= counts.get(
            "Missing", 0
        )
        by_age, by_illness = assumed["loadings"].get(
            name, [0.1, 0.2] if name in COMORBIDITIES else [0, 0]
        )
        tendency = (
            by_age * age + by_illness * acute + (name in COMORBIDITIES) * clustering * chronic
        )
        columns[name] = np.where(
            known, simulation.highest(tendency + rng.normal(size=n), counts["Yes"], known), np.nan
        )
    for name in ("race", "admission_quarter"):
        counts = {
            None if level == "Missing" else level: facts[0] for level, facts in GROUPS[name].items()
        }
        columns[name] = simulation.levels_in_order(rng.random(n), counts)
    shares, effects = np.array(list(assumed["diagnoses"].values())).T
    diagnosis = rng.choice(len(shares), n, p=shares)
    sizes = rng.lognormal(size=assumed["hospitals"])
    hospital = rng.choice(len(sizes), n, p=sizes / sizes.sum())

    patients = pd.DataFrame(columns).assign(
        diagnosis=np.array(list(assumed["diagnoses"]))[diagnosis], hospital=hospital + 1
    )
    # A guess that explains the short stays of "5+": the paper counted a missing flag as present.
    patients = patients.assign(
        **comorbidity_summaries(patients[list(COMORBIDITIES)].fillna(1).sum(axis="columns"))
    )
    offset = assumed["age_per_decade"] * age * printed["sd"] / 10 + effects[diagnosis]
    return patients[["hospital", *PREDICTORS]], offset + rng.normal(
        0, assumed["hospital_sd"], len(sizes)
    )[hospital]


def _indicators(patients: pd.DataFrame) -> pd.DataFrame:
    """Membership of each group of Table 1 that has a mean stay, and of the whole."""
    columns = {"all": np.ones(len(patients))}
    for name, levels in GROUPS.items():
        column = patients[name].map({1: "Yes", 0: "No"}) if "Yes" in levels else patients[name]
        codes, found = pd.factorize(column.astype(object).fillna("Missing"))
        for level, facts in levels.items():
            if len(facts) > 1 and level != "No":
                columns[f"{name} = {level}"] = 1.0 * (codes == found.get_loc(level))
    return pd.DataFrame(columns)


def _noise(n: int, fitted: dict[str, Any], rng: np.random.Generator) -> np.ndarray:
    """Log-normal, with a setback for some, and a mean of 1."""
    share, noise, tail = (
        simulation.assumed("craniotomy")["tail_share"],
        fitted["noise"],
        fitted["tail"],
    )
    factor = np.exp(noise * rng.normal(size=n) - noise**2 / 2) * (
        1 + tail * (rng.random(n) < share)
    )
    return factor / (1 + tail * share)


def _stays(mean: np.ndarray, fitted: dict[str, Any], rng: np.random.Generator) -> np.ndarray:
    return np.round(mean * _noise(len(mean), fitted, rng))


def _typical(mean: np.ndarray, fitted: dict[str, Any]) -> np.ndarray:
    grid, noise = (
        np.geomspace(mean.min(), mean.max(), 40),
        _noise(100_000, fitted, np.random.default_rng(0)),
    )
    return np.interp(mean, grid, [np.expm1(np.log1p(np.round(m * noise)).mean()) for m in grid])


def fit_parameters() -> dict[str, Any]:
    """Clustering to the share with any comorbidity, effects to the mean stays, noise to the errors."""
    any_share = GROUPS["any_comorbidity"]["Yes"][0] / PAPER["table1"]["rows"]
    fitted: dict[str, Any] = simulation.solve(_any_comorbidity, [any_share], {"clustering": 0.3})
    fitted["effects"] = _fit_effects(fitted["clustering"])
    targets = [PAPER["rmsle"]["cv"], PAPER["rmsle"]["external"], PAPER["stay"]["sd"] / 10]
    start = {"noise": 0.5, "tail": 2.0, "external_noise": 0.7}
    return fitted | simulation.solve(
        lambda seed, dials: _errors(seed, fitted | dials), targets, start
    )


def _any_comorbidity(seed: int, dials: dict[str, float]) -> list[float]:
    return [
        _patients(dials["clustering"], np.random.default_rng(seed))[0]["any_comorbidity"].mean()
    ]


def _fit_effects(clustering: float) -> dict[str, float]:
    drawn = [
        _patients(clustering, np.random.default_rng(seed)) for seed in simulation.FITTING_SEEDS[:4]
    ]
    groups = pd.concat([_indicators(patients) for patients, _ in drawn])
    member, offset = groups.to_numpy(), np.concatenate([offset for _, offset in drawn])
    facts = [[PAPER["table1"]["rows"], PAPER["stay"]["mean"], PAPER["stay"]["sd"]]]
    facts += [
        GROUPS[name][level]
        for name, level in (column.split(" = ") for column in groups.columns[1:])
    ]
    count, mean, sd = np.array(facts, float).T
    # Each mean counts by its precision, and a weak prior settles effects that overlap.
    weight, prior = 1 / (sd / np.sqrt(count) + 0.03), np.r_[0, np.ones(len(mean) - 1)]

    def misses(effects: np.ndarray) -> np.ndarray:
        means = np.exp(offset + member @ effects) @ member / member.sum(axis=0)
        return np.r_[(means - mean) * weight, 0.5 * prior * effects]

    effects = least_squares(misses, 2 * (1 - prior), xtol=1e-4).x
    return dict(zip(groups.columns, effects.round(3).tolist(), strict=True))


def _errors(seed: int, fitted: dict[str, Any]) -> list[float]:
    """The best possible RMSLE in each cohort, and the SD of the stay on a like scale."""
    rng = np.random.default_rng(seed)
    mean = _cohort(fitted, rng)[1]
    days, (external, its_mean) = _stays(mean, fitted, rng), _external(rng, fitted)
    pairs = [(days, mean), (external["stay_days"].to_numpy(float), its_mean)]
    errors = [
        np.sqrt(np.mean((np.log1p(y) - np.log1p(_typical(m, fitted))) ** 2)) for y, m in pairs
    ]
    return [*errors, days.std() / 10]
