"""Running one step of the panel's analysis on every cohort, and keeping each result as a file."""

import json
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from replication.errors import Refusal
from replication.evaluation.description import describe
from replication.evaluation.parallel import as_finished
from replication.extracts.cohort import Cohort
from replication.extracts.flow import left_out
from replication.report.tables import described_lines, side_by_side
from replication.studies.open_data import Question, named_cohorts
from replication.studies.question import target_of
from replication.wording import column_name

Step = Callable[[Cohort], dict[str, Any]]


class Work:
    """The cohorts of a folder from `fetch`. `names` has commas between them, or is empty for all."""

    def __init__(self, folder: Path | str, out: Path | str | None, names: str, seed: int) -> None:
        if out is None:
            raise Refusal("Give `out`, a folder for the results.")
        self.folder, self.out = Path(folder), Path(out) / f"seed-{seed}"
        wanted = named_cohorts(names.replace(",", " ").split())
        found = [data for data in wanted if (self.folder / data.file).is_file()]
        if not found:
            raise Refusal(f"{folder} holds none of these cohorts. Run `replication fetch` first.")
        self.questions = [question for data in found for question in data.questions]

    def do(self, name: str, step: Step, only: Collection[str] | None = None) -> None:
        """Skips a cohort whose result is newer than its data and its mapping."""
        (self.out / name).mkdir(parents=True, exist_ok=True)

        def tasks() -> Iterator[tuple[Step, Cohort, Path]]:
            for question in self.questions:
                path = self.out / name / f"{question.name}.json"
                if (only is None or question.name in only) and not self._is_done(question, path):
                    try:
                        yield step, question.read(self.folder), path
                    except Refusal as refusal:
                        _save({"refused": str(refusal)}, path)

        for found, path in as_finished(_attempt, tasks()):
            _save(found, path)

    def _is_done(self, question: Question, result: Path) -> bool:
        data = question.data
        inputs = [data.mapping, *(self.folder / data.name).iterdir()]
        return result.exists() and all(p.stat().st_mtime <= result.stat().st_mtime for p in inputs)


def patients(cohort: Cohort) -> dict[str, Any]:
    """Who is in the whole cohort, in a reader's words."""

    def label(column: str) -> str:
        return cohort.labels.get(column) or column_name(column)

    kind, described = target_of(cohort), describe(cohort, min_count=11)
    skewed = set(described.loc[described["skewed"].eq(True), "variable"])
    return {
        "kind": kind,
        "outcome": "Days left" if kind == "stays" else label(str(cohort.y.name)),
        "rows": len(cohort),
        "events": int(cohort.y.sum()) if kind == "event" else None,
        "predictors": cohort.X.shape[1],
        "left_out": {reason: int(rows) for reason, rows in left_out(cohort.flow).items()},
        "table": side_by_side({"All": described_lines(described, skewed)}, label),
    }


def _attempt(step: Step, cohort: Cohort, path: Path) -> tuple[dict[str, Any], Path]:
    """A cohort that cannot be analysed is reported with the reason, and does not stop the rest."""
    try:
        return step(cohort), path
    except Refusal as refusal:
        return {"refused": str(refusal)}, path


def _save(found: dict[str, Any], path: Path) -> None:
    """A line for each key, and a table as its columns. The file appears whole, or not at all."""

    def text(value: Any) -> str:
        plain = value.to_dict("list") if isinstance(value, pd.DataFrame) else value
        return pd.Series([plain]).to_json(orient="values", double_precision=6)[1:-1]

    lines = ",\n".join(f"{json.dumps(key)}: {text(value)}" for key, value in found.items())
    draft = path.with_suffix(".part")
    draft.write_text(f"{{\n{lines}\n}}\n", "utf-8")
    draft.replace(path)
