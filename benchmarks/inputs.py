"""Made-up extracts of any shape, unlike the synthetic cohorts on which the studies were built."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit

from replication.studies.study import find_study

# The kinds of outcome, each of which stands for a run with no study.
QUESTIONS = ("event", "days", "stays")


def write_extract(folder: Path, study: str, rows: int, predictors: int, levels: int) -> list[str]:
    """Writes a CSV file and its mapping, and returns the options that name them.

    A third of the predictors are numbers, some with gaps, and the rest yes/no, but for one factor.
    """
    rng = np.random.default_rng(7)
    numbers = rng.normal(size=(rows, predictors // 3))
    flags = rng.random((rows, predictors - predictors // 3 - 1)) < 0.2
    surgeon = rng.integers(levels, size=rows)
    score = (
        numbers[:, :3] @ [0.3, 0.2, 0.1] + 0.4 * flags[:, :4].sum(axis=1)
        + 0.4 * flags[:, 0] * numbers[:, 0] + rng.normal(0, 0.2, levels)[surgeon]
    )  # fmt: skip
    numbers[:, ::3] += np.where(rng.random(numbers[:, ::3].shape) < 0.05, np.nan, 0)
    X = pd.DataFrame((50 + 10 * numbers).round(1)).add_prefix("measure_")
    X = X.join(pd.DataFrame(np.where(flags, "Yes", "No")).add_prefix("flag_"))
    X["surgeon"] = np.strings.add("S", surgeon.astype(str))
    extract = X.assign(
        id=np.arange(rows),
        hospital=rng.choice(list("ABCDEF"), rows),
        admitted=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1461, size=rows), "D"),
        days=rng.lognormal(1.3 + score, 0.7).round().clip(0, 365).astype(int),
    )
    mapping = {"predictors": list(X), "date": "admitted", "subgroups": ["flag_0"]}
    target = study if study in QUESTIONS else find_study(study).target
    mapping["outcome"] = {"column": "days"} | ({"above": 11} if target == "event" else {})
    mapping |= {"stay": "id"} if target == "stays" else {"patient": "id", "site": "hospital"}
    extract.to_csv(folder / "extract.csv", index=False)
    (folder / "mapping.yml").write_text(yaml.safe_dump(mapping))
    return ["--data", "extract.csv", "--mapping", "mapping.yml"]


def write_risks(folder: Path, rows: int) -> list[str]:
    """As `write_extract`, with a risk from a model that knows five of the 20 predictors."""
    options = write_extract(folder, "tripod", rows, predictors=20, levels=8)
    extract = pd.read_csv(folder / "extract.csv")
    flags = extract[["flag_0", "flag_1", "flag_2"]].eq("Yes").sum(axis="columns")
    linear = 0.06 * extract["measure_1"] + 0.03 * extract["measure_2"] + flags - 6
    extract.assign(risk=expit(linear).round(4)).to_csv(folder / "extract.csv", index=False)
    with (folder / "mapping.yml").open("a") as mapping:
        mapping.write("risk: risk\n")
    return options
