"""A synthetic neonatal unit, fitted to the paper's description of its stays and to no result."""

import numpy as np
import pandas as pd

from replication.report.published import published
from replication.studies import simulation
from replication.studies.nicu import course
from replication.studies.nicu.variables import SUPPORT

TERM = 259
ENDINGS = {course.HOME: "home", course.DIED: "died", course.TRANSFERRED: "transferred"}
# The truth costs a simulation of many futures, so it is worked out on these days alone.
TRUTH_DAYS = range(0, 81, 10)


def simulate(seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """The truth is the expected days left, given the hidden state and that the baby goes home."""
    rng, dials = np.random.default_rng(seed), simulation.fitted("nicu")
    births, states, endings = _unit(dials, rng)
    stay = np.cumsum(states[:, course.AGE] == 0) - 1
    stays = births.assign(
        stay_id=births.index + 1,
        patient_id=births.index + 1,
        admission_date=_admission_dates(len(births), rng),
        ending=pd.Series(endings).map(ENDINGS),
    )
    extract = stays.iloc[stay].reset_index(drop=True).join(_charts(states, rng))
    first = ["stay_id", "patient_id", "admission_date", "day", "ending"]

    truth = np.full(len(states), np.nan)
    # The paper tests the last fifth of those who went home; a margin covers each day's split.
    wanted = (
        np.isin(extract["day"], TRUTH_DAYS)
        & (stay > 0.6 * len(births))
        & (endings[stay] == course.HOME)
    )
    truth[wanted] = course.days_left(states[wanted], 50, dials["danger"], rng)
    truth[wanted & np.append(np.diff(stay) > 0, True)] = 0
    return extract[[*first, *extract.columns.drop(first)]], pd.Series(truth, name="true_days")


def _unit(
    dials: dict[str, float], rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    n_home = published("nicu")["table1"]["rows"]
    births, babies = _births(2 * n_home, dials, rng)
    states, endings = course.whole_stays(babies, n_home, dials["danger"], rng)
    return births.head(len(endings)), states, endings


def _births(
    n: int, dials: dict[str, float], rng: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    facts = published("nicu")["shares"]
    preterm = rng.random(n) < dials["preterm"]
    early = np.minimum(dials["earliness"] * rng.exponential(size=n), 95 - 20 * rng.random(n))
    gestation = np.where(preterm, TERM - 1 - early, TERM + 34 * rng.beta(2, 2.4, n)).round()
    immaturity = np.clip((TERM - gestation) / 90, 0, 1)
    malformed = rng.random(n) < 0.11
    ill = rng.random(n) < 0.25 + 0.3 * malformed
    lung = np.clip(
        6.5 * immaturity + ill * rng.gamma(2, 1.3, n) + 0.7 * rng.normal(size=n) - 0.5, 0, 7
    )
    usual_weight = np.interp(
        gestation, [161, 196, 224, 252, 280, 294], [560, 1120, 1800, 2700, 3450, 3650]
    )

    babies = np.zeros((n, course.STATE))
    babies[:, course.GESTATION], babies[:, course.LUNG] = gestation, lung
    babies[:, course.WEIGHT] = usual_weight * rng.lognormal(-0.03, 0.15, n)
    slowness = dials["lung_delay"] * immaturity + dials["malformation_delay"] * malformed
    babies[:, course.HEALING] = dials["healing"] * np.exp(0.3 * rng.normal(size=n) - slowness)
    feeding_delay = dials["feeding_delay"] + immaturity + dials["malformation_delay"] * malformed
    babies[:, course.LEARNING] = np.exp(0.35 * rng.normal(size=n) - feeding_delay)
    babies[:, course.FEEDING] = np.clip((gestation - 235) / 45, 0, 1) * rng.random(n) * (lung < 2)
    babies[:, course.INFECTION] = (rng.random(n) < 0.5) * rng.choice([2, 7], n, p=[0.8, 0.2])
    babies[:, course.QUIET] = 5 * (gestation >= 245)
    babies[:, course.OPERATION] = malformed * rng.choice(3, n, p=[0.35, 0.5, 0.15])
    births = pd.DataFrame(
        {
            "gestation_days": gestation.astype(int),
            "birth_weight": babies[:, course.WEIGHT].round(-1).astype(int),
            "female": (rng.random(n) < facts["female"] / 100).astype(int),
            "caesarean": simulation.highest(
                0.6 * immaturity + rng.normal(size=n), round(n * facts["caesarean"] / 100)
            ),
            "apgar": np.clip(9 - 0.55 * lung + rng.normal(0, 0.9, n), 0, 10).round().astype(int),
            "malformation": malformed.astype(int),
            "maternal_age": rng.normal(28, 6, n).clip(15, 48).round().astype(int),
            "insurance": rng.choice(["Medicaid", "Private", "Other"], n, p=[0.65, 0.3, 0.05]),
        }
    )
    return births, babies


def _charts(states: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """What the staff record of the hidden state."""
    n, day, weight = len(states), states[:, course.AGE], states[:, course.WEIGHT]
    level = np.array([course.support_level(state) for state in states])
    infected = states[:, course.INFECTION] > 0
    intake = (np.minimum(80 + 15 * day, 150) * weight / 1000).round()
    by_mouth = np.clip(states[:, course.FEEDING] * (1 + 0.08 * rng.normal(size=n)), 0, 1)
    weighed = pd.Series((weight + rng.normal(0, 15, n)).round(-1), dtype="Int64")
    return pd.DataFrame(
        {
            "day": day.astype(int),
            "respiratory_support": np.array([names[0] for names in SUPPORT])[level],
            "oral_ml": (by_mouth * intake).round().astype(int),
            "intake_ml": intake.astype(int),
            "weight": weighed.mask((day > 0) & (rng.random(n) < 0.08)),
            "apnoeas": states[:, course.APNOEAS].astype(int),
            "pulse": (165 - weight / 130 + 8 * infected + rng.normal(0, 7, n)).round().astype(int),
            "incubator": (weight + rng.normal(0, 40, n) < 1700).astype(int),
            "antibiotics": infected.astype(int),
            "surgery": states[:, course.OPERATED].astype(int),
            "lab_tests": rng.poisson(0.4 + 0.7 * level + 1.5 * infected + 2 * (day == 0)),
        }
    )


def _admission_dates(n: int, rng: np.random.Generator) -> np.ndarray:
    """Fewer babies come at weekends, and more in summer."""
    days = pd.date_range("2008-08-01", "2015-10-31")
    rate = np.where(days.day_of_week >= 5, 0.78, 1) * (
        1 - 0.08 * np.cos(2 * np.pi * (days.day_of_year - 20) / 365)
    )
    return np.sort(rng.choice(days.strftime("%Y-%m-%d").to_numpy(), n, p=rate / np.sum(rate)))


def fit_parameters() -> dict[str, float]:
    """The dials at which the stays that end at home are as the paper describes them."""
    start = {
        "preterm": 0.54,
        "earliness": 29,
        "lung_delay": 2.2,
        "malformation_delay": 1.9,
        "feeding_delay": 1.7,
        "danger": 1,
        "healing": 0.35,
    }
    return simulation.solve(_relative_to_paper, [1.0] * 7, start)


def _relative_to_paper(seed: int, dials: dict[str, float]) -> list[float]:
    births, states, endings = _unit(dials, np.random.default_rng(seed))
    paper, home = published("nicu"), endings == course.HOME
    days = (np.diff(np.flatnonzero(states[:, course.AGE] == 0), append=len(states)) - 1)[home]
    gestation, stay = births["gestation_days"][home], paper["stay"]
    return [
        days.mean() / stay["mean"],
        days.std() / stay["sd"],
        # The median of whole days moves in steps, so they are smeared for the search.
        np.median(days + np.linspace(-0.5, 0.5, len(days))) / stay["median"],
        np.polyfit(gestation, days, 1)[0] / stay["per_day_of_gestation"],
        (280 - gestation.mean()) / (280 - paper["table1"]["variables"]["gestation_days"]["mean"]),
        100 * (gestation < TERM).mean() / paper["shares"]["preterm"],
        (1 - home.mean()) / (1 - paper["shares"]["home"] / 100),
    ]
