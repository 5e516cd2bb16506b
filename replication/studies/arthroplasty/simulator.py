"""A synthetic registry with Table 1's counts, in which risk is additive on the log-odds scale."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from replication.models import Design, Groups
from replication.report.published import published
from replication.studies import simulation
from replication.studies.arthroplasty.variables import GROUP_EDGES, PREDICTORS

# Each pair is two answers to one question: never both, and missing together.
SAME_QUESTION = {"institution": "living_alone", "diabetes_insulin": "diabetes_no_insulin"}


def simulate(seed: int, signal: float | None = None) -> tuple[pd.DataFrame, pd.Series]:
    rng = np.random.default_rng(seed)
    paper, assumed = published("arthroplasty"), simulation.assumed("arthroplasty")
    n, facts = paper["table1"]["rows"], paper["table1"]["variables"]
    signal = simulation.fitted("arthroplasty")["signal"] if signal is None else signal

    missing = _missing_answers(facts, n, paper["flow"]["incomplete"], rng)
    patients = _patients(facts, assumed, ~missing, rng)
    risk = simulation.risks_averaging(
        facts["stay_days > 2"]["count"] / n, signal * _score(patients, assumed)
    )
    long_stay = rng.random(n) < risk
    extract = patients.mask(missing.reindex(columns=patients.columns, fill_value=False)).assign(
        surgery_date=simulation.dates_between("2016-01-01", "2017-08-31", n, rng),
        stay_days=np.where(
            long_stay, 2 + rng.geometric(0.45, n), rng.choice(3, n, p=[0.05, 0.55, 0.4])
        ),
    )
    extract.insert(0, "patient_id", np.arange(1, n + 1))
    return extract.convert_dtypes(), pd.Series(risk, name="true_risk")


def _missing_answers(
    facts: dict[str, Any], n: int, incomplete: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Table 1's missing values, spread so that exactly `incomplete` patients have any."""
    turns = np.concatenate([rng.permutation(incomplete)] * 2)
    rows = rng.choice(n, incomplete, replace=False)
    missing, used = {}, 0
    for name in PREDICTORS:
        count = facts.get(name, {}).get("missing", 0)
        missing[name] = np.isin(np.arange(n), rows[turns[used : used + count]])
        used += count
    return pd.DataFrame(missing | {name: missing[other] for name, other in SAME_QUESTION.items()})


def _patients(
    facts: dict[str, Any], assumed: dict[str, Any], answered: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    n = len(answered)
    drivers = {
        "age": -rng.gamma(25, size=n),
        "bmi": rng.gamma(10, size=n),
        "frailty": rng.normal(size=n),
    }
    drivers = {name: simulation.standardised(values) for name, values in drivers.items()}
    columns = {
        name: np.round(facts[name]["mean"] + facts[name]["sd"] * drivers[name], digits).clip(lowest)
        for name, digits, lowest in [("age", 0, 18), ("bmi", 1, 14)]
    }
    for name, about in assumed["flags"].items():
        tendency = rng.normal(size=n) + sum(
            about.get(key, 0) * value for key, value in drivers.items()
        )
        if name in SAME_QUESTION:
            tendency[columns[SAME_QUESTION[name]] == 1] = -np.inf
        columns[name] = simulation.highest(
            tendency, facts[name]["count"], answered[name].to_numpy()
        )
        drivers[name] = columns[name]
    shares = [hospital["share"] for hospital in assumed["hospitals"].values()]
    return pd.DataFrame(columns | {"hospital": rng.choice(list(assumed["hospitals"]), n, p=shares)})


def _score(patients: pd.DataFrame, assumed: dict[str, Any]) -> np.ndarray:
    effects = assumed["effects"]
    return np.asarray(
        sum(about["effect"] * patients[name] for name, about in assumed["flags"].items())
        + patients["hospital"].map({name: h["effect"] for name, h in assumed["hospitals"].items()})
        + effects["age_per_decade"] * patients["age"] / 10
        + effects["age_per_decade_over_70"] * (patients["age"] - 70).clip(lower=0) / 10
        + effects["bmi_per_5_from_26"] * (patients["bmi"] - 26).abs() / 5,
        float,
    )


def fit_parameters() -> dict[str, float]:
    """The signal at which logistic regression reaches the paper's AUROC."""
    target = published("arthroplasty")["table2"]["logistic"]["auroc"]
    return simulation.solve(_logistic_auroc, [target], {"signal": 1.0})


def _logistic_auroc(seed: int, dials: dict[str, float]) -> list[float]:
    extract, risk = simulate(seed, **dials)
    complete = extract.dropna()
    X = complete[list(PREDICTORS)].astype(
        dict.fromkeys(PREDICTORS, float) | {"hospital": "category"}
    )
    model = make_pipeline(
        Groups(GROUP_EDGES), Design(), LogisticRegression(solver="newton-cholesky")
    )
    return [
        simulation.expected_auroc(
            model, X, (complete["stay_days"] > 2).astype(int), risk[X.index], 10
        )
    ]
