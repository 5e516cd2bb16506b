"""Repeating the panel's analysis, and comparing what comes out with what is stored."""

import hashlib
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

import pandas as pd

from replication.paths import NOTEBOOKS
from replication.runner.execution import execute
from replication.runner.stored import changes
from replication.studies.evidence import EVIDENCE, Evidence, planned_claims


def rerun(open_data: Path, out: Path, cohorts: list[str], seed: int) -> Evidence:
    """It resumes only what the same code began, so old results can never pass for new ones."""
    folder = out.resolve() / digest_of_code()
    folder.mkdir(parents=True, exist_ok=True)
    parameters = {"open_data": str(open_data.resolve()), "out": str(folder), "seed": seed}
    execute("panel", parameters | {"cohorts": ",".join(cohorts)}, folder, f"seed {seed}")
    return Evidence(folder, seed)


def digest_of_code() -> str:
    """Ours and the libraries', since a new XGBoost grows other trees."""
    ours = [NOTEBOOKS / "panel.ipynb", *sorted(Path(__file__).parents[1].rglob("*.py"))]
    libraries = sorted(f"{library.name} {library.version}" for library in distributions())
    content = b"".join(map(Path.read_bytes, ours)) + " ".join(libraries).encode()
    return hashlib.sha256(content).hexdigest()[:8]


def store(fresh: Evidence) -> None:
    own = f"seed-{fresh.seed}"
    shutil.copytree(fresh.folder / own, EVIDENCE / own, dirs_exist_ok=True)


def departures(fresh: Evidence) -> Iterator[str]:
    """Each stored score or gain that the rerun does not bear out, where both have the cohort."""
    stored = Evidence(seed=fresh.seed)
    for name, reason in fresh.refused.items():
        if name not in stored.unanalysed:
            yield f"{name} can no longer be analysed: {reason}"
    was, now = _figures(stored), _figures(fresh)
    yield from changes(
        was[was["cohort"].isin(now["cohort"])], now[now["cohort"].isin(was["cohort"])]
    )


def _figures(evidence: Evidence) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    for own in evidence.results:
        claims = [claim for claim in planned_claims().values() if claim.kind == own.kind]
        found = {model: own.score(model) for model in own.found["by_fold"]}
        found |= {" against ".join(p): own.gain(p) for c in claims for p in (c.published, c.fair)}
        rows += [(own.question.name, name, *estimate) for name, estimate in found.items()]
    for cohort, curve in evidence.curves.items():
        points = curve[["value", "low", "high"]].itertuples()
        rows += [(f"{cohort}'s learning curve", f"{size} rows", *rest) for size, *rest in points]
    table = pd.DataFrame(rows, columns=["cohort", "figure", "value", "low", "high"])
    return table.round(5).astype("str")
