"""One study on one cohort: its settings, and the record of what it finds."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from replication.evaluation.contest import Contest
from replication.evaluation.resampling import Oracle
from replication.evaluation.splits import random_patients
from replication.evaluation.verdicts import verdict_on_claim
from replication.extracts.cohort import Cohort
from replication.extracts.screening import too_few, too_few_to_follow
from replication.extracts.stays import HOME, NOT_YET, Stays
from replication.extracts.values import is_flag
from replication.report import page, saving
from replication.report.answers import Answer
from replication.report.claims import Trial
from replication.report.display import Display
from replication.report.gate import Gate
from replication.report.ledger import Ledger
from replication.report.published import published
from replication.report.results import Results
from replication.report.settings import Settings
from replication.wording import column_name, metric_name, model_name, number


@dataclass(frozen=True)
class Origin:
    """Where the patients come from: `key` for tables, `title` for sentences, `basis` for the ledger.

    An open cohort's `about` has its caveats, its source and its terms.
    """

    key: str
    title: str
    basis: str
    about: str = ""


SYNTHETIC = Origin("synthetic", "the synthetic cohort", "synthetic")
YOUR_DATA = Origin("your data", "your data", "your data")


@dataclass
class Record(Display):
    """A notebook computes with the library, and hands its numbers here to be recorded and saved.

    Attributes:
        labels: What to call the columns.
        truth: Each synthetic patient's true risk or stay, with a column for each outcome if there
            are several.
        heading: The page's title, if it is not the notebook's.
        results: Every recorded number, which becomes results.csv.
        ledger: The paper's results beside ours, which becomes ledger.csv.
    """

    study: str
    origin: Origin
    cohort: Cohort
    settings: Settings
    labels: dict[str, str] = field(default_factory=dict)
    truth: pd.Series | pd.DataFrame | None = None
    external: Cohort | None = None
    heading: str | None = None

    def __post_init__(self) -> None:
        # Nobody in a synthetic cohort or in open data needs protecting.
        gate = Gate(self.cohort, self.settings.min_cell, self.labels.values())
        super().__init__(gate if self.origin == YOUR_DATA else None)
        self.results = Results(
            study=self.study, cohort=self.origin.key, outcome=str(self.cohort.y.name)
        )
        self.ledger = Ledger(self.study)
        self.one_of_several = False
        self._file_suffix = ""
        self.answers: dict[str, Answer] = {}
        self.trials: dict[str, Trial] = {}
        self._evidence: dict[str, str] = {}
        self._refits: dict[str, int] = {}

    @property
    def synthetic(self) -> bool:
        return self.origin == SYNTHETIC

    @property
    def paper(self) -> dict[str, Any]:
        """The paper's published figures."""
        return published(self.study)

    @property
    def ceiling(self) -> dict[str, Oracle]:
        """The truth as one more model, where it is known."""
        return {} if self.truth is None else {str(self.truth.name): Oracle(self.truth)}

    @property
    def outcome(self) -> str:
        return self.label(str(self.cohort.y.name))

    def label(self, column: str) -> str:
        return self.labels.get(column) or self.cohort.labels.get(column) or column_name(column)

    @property
    def names(self) -> dict[str, str]:
        """Each predictor's label."""
        return {name: self.label(name) for name in self.cohort.X}

    def by_profile[Choice](self, *, quick: Choice, paper: Choice) -> Choice:
        return quick if self.settings.profile == "quick" else paper

    def by_outcome(self) -> list[Self]:
        """A view for each outcome. All share one results table, ledger and list of answers."""
        views = []
        for place, name in enumerate(self.cohort.outcomes, start=1):
            view = copy(self)
            view._file_suffix = f"-{place}" if place > 1 else ""
            view.cohort = self.cohort.predicting(name)
            if self.external is not None:
                view.external = self.external.predicting(name)
            view.truth = None if self.truth is None else self.truth[name].rename("true_risk")
            view.results = self.results.of(name)
            view.one_of_several = self.cohort.outcomes.shape[1] > 1
            views.append(view)
        return views

    def record(
        self, rows: pd.DataFrame, method: str, split: str | None = "cv", **keys: Any
    ) -> pd.DataFrame:
        """Adds rows of scores to the results, and returns them."""
        return self.results.record(rows, method=method, split=split, **keys)

    def sample_of[Patients: Cohort](self, cohort: Patients, rows: int) -> Patients:
        """The cohort for a published analysis: of more than so many rows, a random part, and it says so.

        A rare outcome gets a larger part, with as many events as a whole cohort must have.
        """
        if len(cohort) <= rows:
            return cohort
        sample = cohort.keep(random_patients(cohort, rows, self.settings.seed), "Not drawn")
        problems = too_few(
            sample.outcomes, sample.patient, "event" if is_flag(cohort.y) else "days"
        )
        if isinstance(sample, Stays):
            ending = np.asarray(sample.ending)
            problems += too_few_to_follow(sample, ending == HOME, ending != NOT_YET)
        if problems:
            return self.sample_of(cohort, 2 * rows)
        if self.gate:
            self.gate.of_sample = self.gate.of(sample)
        has_events = is_flag(cohort.y) and cohort.outcomes.shape[1] == 1
        self.say(
            f"The published analysis takes {len(sample):,} {cohort.unit.lower()} at random.",
            f"They have {sample.y.sum():,.0f} events." * has_events,
            "The parameter published_rows sets how many. The recommended analysis takes all.",
        )
        return sample

    def cite(self, *kinds: str) -> None:
        """Marks this place on the page as the evidence for some items of the checklist."""
        mark = self._mark(*kinds)
        self.show(mark, mark)

    def _mark(self, *kinds: str) -> page.Html:
        """Each kind keeps the first place that cited it."""
        if not (new := [kind for kind in kinds if kind not in self._evidence]):
            return page.Html()
        anchor = "evidence-" + new[0].replace(" ", "-")
        self._evidence.update(dict.fromkeys(new, anchor))
        return page.anchor(anchor)

    def test_conclusion(
        self, contest: Contest, source: str, claims_gain: bool, horizon: int | None = None
    ) -> None:
        """Puts the paper's claim of a gain, or of none, to these patients if they are real."""
        if self.synthetic:
            return
        trial = self.trials[self.outcome] = Trial(
            title=self.origin.title.removeprefix("the "),
            metric=contest.metric,
            gain=contest.gain,
            margin=contest.margin,
            verdict=verdict_on_claim(contest.gain, contest.margin, claims_gain),
            horizon=horizon,
        )
        about = f"for “{self.outcome}” " if self.one_of_several else ""
        tested = self.paper.get("tested_as", self.paper["conclusion"])
        claim = f"{tested}, {about}in {self.origin.title} (gain in {metric_name(contest.metric)})"
        self.ledger.add(claim, source, "", trial.gain, self.origin.basis, trial.verdict)

    def headline(self, metric: str, models: Iterable[str], **keys: Any) -> None:
        """Prints the numbers that nbval checks, rounded so that they hold on any processor."""
        keys = {"split": "cv", "subgroup": None} | keys
        for row in self.results.select(metric=metric, model=list(models), **keys).itertuples():
            print(
                f"{metric_name(metric)} {row.value:.2f}  {model_name(row.model)}, as {row.method}"
            )

    def headline_answers(self) -> None:
        """Prints each verdict for nbval, with its gain to a tenth of the usual margin."""
        for answer in self.answers.values():
            # Rounded first, so that a gain next to zero has the same sign on any processor.
            contest, gain = answer.contest, number(round(answer.contest.gain.value, 3), signed=True)
            print(
                f"{contest.model.outcome}: {contest.verdict}, gain {gain}, keep {contest.model.name}"
            )

    def save(self, out: str | None, **predictions: pd.DataFrame) -> None:
        """Writes the aggregates, the final models, and each method's predictions by row of the file."""
        if out is not None:
            saving.save(self, Path(out), predictions)
