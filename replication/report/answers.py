"""A contest's answer as a report gives it, and the files that hold it and its equation."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from replication.evaluation.contest import Contest
from replication.evaluation.final import FinalModel
from replication.evaluation.updating import Updating
from replication.report import page
from replication.report.calculator import calculator_html
from replication.report.formula import formula_of
from replication.report.gate import Whole
from replication.report.sql import equation_sql


@dataclass(frozen=True)
class Answer:
    """The answer for one outcome.

    Attributes:
        outcome: Its name for a reader.
        sentences: The verdict, and then its evidence.
        file_suffix: Tells its equation's files from those of another outcome.
    """

    contest: Contest | Updating
    outcome: str
    sentences: list[str]
    file_suffix: str

    def __str__(self) -> str:
        return " ".join(self.sentences)

    def as_seen(self, view: Whole) -> Answer:
        return replace(self, sentences=view.sentences(*self.sentences))

    @property
    def html(self) -> page.Html:
        verdict, *evidence = self.sentences
        content = page.prose(verdict, style="verdict") + page.prose(*evidence, style="evidence")
        return page.Html(f'<div class="answer">{content.markup}</div>')

    def entry(self, view: Whole) -> dict[str, Any]:
        """As in answer.json."""
        contest = self.contest
        gain = view.gain(contest.gain)
        return {
            "outcome": contest.model.outcome,
            "verdict": contest.verdict,
            "gain": gain.value,
            "low": gain.low,
            "high": gain.high,
            "metric": contest.metric,
            "margin": contest.margin,
            "model": contest.model.name,
            "sentence": str(self.as_seen(view)),
        }

    @property
    def held_out(self) -> pd.DataFrame:
        """Every model's prediction for each row."""
        models = self.contest.scores["model"].unique()
        return self.contest.once(*models).assign(outcome=self.contest.model.outcome)


def write_equations(
    answers: list[Answer], labels: dict[str, str], folder: Path, view: Whole
) -> None:
    """Each regression's equation and calculator, if they may be shown."""
    for answer in answers:
        for name, text in equation_files(
            answer.contest.model, answer.outcome, labels, view
        ).items():
            (folder / name.format(answer.file_suffix)).write_text(text, "utf-8")


def equation_files(
    final: FinalModel, outcome: str, labels: dict[str, str], view: Whole
) -> dict[str, str]:
    """Their texts, by names with a place for the outcome's suffix."""
    if not final.has_equation:
        return {}
    formula = formula_of(final.estimator.equation_, final.rules, outcome, labels)
    if not view.passes_equation(formula):
        return {}
    return {"equation{}.sql": equation_sql(formula), "calculator{}.html": calculator_html(formula)}
