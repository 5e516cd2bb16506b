"""The tables, figures and sentences that every study shows in the same way."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from replication.evaluation.contest import Contest
from replication.evaluation.final import FinalModel
from replication.evaluation.stability import Stability
from replication.evaluation.updating import Updating
from replication.extracts.cohort import Cohort
from replication.paths import study_names
from replication.report import page, patients, sentences, tables
from replication.report.answers import Answer, equation_files
from replication.report.audit import audit
from replication.report.checklist import checklist
from replication.report.gate import Whole
from replication.report.ledger import ledger_table, tally
from replication.report.methods import contest_methods
from replication.report.record import Record
from replication.wording import capital, model_name, quoted
lazy from replication.plots import forest

_WHERE_THE_REST_IS = (
    "Whatever could give a small count back is in the whole report, which its author holds."
)


class Report(Record):
    """A `Record` that also lays out its page."""

    def name_outcome(self) -> None:
        """Heads what follows with the outcome's name, if it is one of several."""
        if self.one_of_several:
            self.say(self.outcome, style="outcome")

    def provenance(self) -> None:
        outcomes = quoted(map(self.label, self.cohort.outcomes))
        predicted = outcomes if self.cohort.ending is None else "the days left of a stay"
        made = (
            f"Made from {self.origin.title} with the {self.settings.profile} profile and seed "
            f"{self.settings.seed}. It predicts {predicted}."
        )
        if self.gate is None:
            self.footnote(
                made, "No patient in it is real." if self.synthetic else self.origin.about
            )
            return
        whole = "This is the whole report, with exact counts and rare levels: do not share it."
        shared = "This is the report for sharing.", *self.gate.notes, _WHERE_THE_REST_IS
        why = self.gate.why_so_little
        self.show(
            page.prose(made, style="footnote") + page.prose(whole, why, style="notice"),
            page.prose(why, style="notice") + page.prose(made, *shared, style="footnote"),
        )

    def flow(self, part: Cohort | None = None) -> None:
        """From the file to the cohort. `part` is the share that the published analysis keeps."""
        caption, external = "From the file to the cohort", self.external
        mark = self._mark("flow")
        self.show_each(lambda view: mark + patients.flow_table(self.cohort, part, view, caption))
        if external is not None:
            self.show_each(
                lambda view: patients.flow_table(
                    external, None, view.of(external), "The external file"
                )
            )

    def table_one(
        self,
        caption: str,
        columns: pd.DataFrame | None = None,
        beside: str | None = None,
        part: Cohort | None = None,
    ) -> None:
        """The predictors by outcome, or other `columns`, of the cohort or a `part` of it."""
        printed = self.paper[beside] if beside else None
        cohort = self.cohort if part is None else part
        mark = self._mark("patients")
        self.show_each(
            lambda view: (
                mark + patients.table_one(cohort, columns, printed, caption, self.label, view)
            )
        )

    def table_one_as(
        self,
        layout: Callable[..., dict[str, tables.Lines]],
        *cohorts: Cohort,
        caption: str,
        note: str,
    ) -> None:
        """A Table 1 in a paper's own `layout`, which makes its columns from each cohort's `describe`."""

        def build(view: Whole) -> page.Html:
            described = [view.of(own).describe(own, own.X.join(own.outcomes)) for own in cohorts]
            frame = tables.side_by_side(layout(*described), self.label)
            return page.table(frame, caption, " ".join([note, *view.notes]))

        mark = self._mark("patients")
        self.show_each(lambda view: mark + build(view))

    def beside_the_paper(
        self,
        rows: pd.DataFrame,
        printed: dict[str, dict[str, Any]],
        caption: str,
        note: str = "",
        digits: int = 3,
        by: str = "model",
    ) -> None:
        """As `scores`, with what the paper `printed` for each value of `by` and each metric."""
        whose = "Ours, synthetic" if self.synthetic else "These patients"

        def build(view: Whole) -> page.Html:
            shown = view.scores(rows)
            frame = tables.beside_the_paper(shown, printed, whose, digits, by)
            return page.table(frame, caption, " ".join([note, *view.remarks(shown)]))

        self.show_each(build)

    def sample_size(self, needed: pd.DataFrame) -> None:
        self.record(needed, "recommended", None)
        self.cite("sample size")
        self.say(sentences.sample_size(needed))

    def subgroups(self, scores: pd.DataFrame, split: str = "cv", **keys: Any) -> None:
        """Records and shows the rows of `score_subgroups`."""
        if scores.empty:
            self.say("No subgroups are mapped.")
            return
        names = scores["variable"].map(self.label) + ": " + scores["level"]
        rows = scores.assign(subgroup=names)
        rows.loc[~rows["varies"], ["value", "low", "high"]] = float("nan")
        self.cite("subgroups")
        with self.folded("Performance and calibration by subgroup"):
            self.scores(
                self.record(rows, "recommended", split, **keys),
                f"Performance by subgroup: {model_name(scores['model'].iloc[0])}",
                "With 95% intervals. Among many subgroups, one in twenty misses by chance. A dash "
                "marks a score that a group's outcomes differ too little to give.",
                digits=2,
                by="subgroup",
            )
            # Like Table 1's quartiles, these tell nothing of any one patient.
            self.show_each(lambda _: patients.cuts_of_thirds(self.cohort, self.label))

    def effects(self, ratios: pd.DataFrame, model: str) -> None:
        """Records and draws the rows of `effect_ratios`."""
        self.record(ratios.assign(model=model), "recommended", "train")
        if ratios.empty:
            return
        safe = self.gate.scores(ratios).query("not hidden") if self.gate else ratios
        self.figure(
            forest(ratios, self.names),
            "Each predictor's effect in the final model, with its 95% interval.",
            "The penalty shrinks an estimate towards 1, so its interval reaches further the",
            "other way. With interactions, an effect is the average over these patients.",
            "An effect that rests on very few patients is not drawn.",
            shared=forest(safe, self.names) if 0 < len(safe) < len(ratios) else None,
        )

    def equation(self, final: FinalModel) -> None:
        """Says where the final model's equation is. `save` writes it."""
        if not final.is_regression:
            self.say("Trees have no equation. The command predict applies them.")
            return
        self.cite("equation")
        files = (
            f"The model's whole equation, missing values included, is equation{self._file_suffix}.sql, and "
            f"calculator{self._file_suffix}.html works it out offline."
        )
        whole = page.prose(files, "A run puts both beside its report.")
        is_shared = self.gate and equation_files(final, self.outcome, self.names, self.gate)
        reason = (
            "Both are with the whole report only: they could give a small count or a name away."
        )
        self.show(whole, whole if is_shared else page.prose(files, reason))

    def optimism(self, stability: Stability, contest: Contest) -> None:
        """Records and shows the final model's bootstrap, beside its held-out scores."""
        self._refits[self.outcome] = stability.predictions.shape[1] - 1
        rows = self.record(stability.rows(contest.model.name), "recommended", "train")
        own = contest.scores[contest.scores["model"] == contest.model.name]
        own = own[own["metric"].isin(stability.scores.index)].drop(columns=["low", "high"])
        parts = rows["metric"].str.extract("(?P<measure>.*)_(?P<column>.*)")
        self.scores(
            pd.concat([rows.assign(**parts), own.assign(measure=own["metric"], column="held out")]),
            "The final model's optimism",
            "Apparent is its score on its own patients. Corrected is that, less the optimism.",
            by="measure",
        )

    def methods(self, contest: Contest) -> None:
        """A paper's methods. Call it after the checks, since it reads what they recorded."""
        recorded, refits = self.results.select(), self._refits.get(self.outcome)
        self.paragraphs(
            contest_methods(contest, self.cohort, recorded, self.outcome, refits, self.drawn)
        )

    def paragraphs(self, texts: dict[str, str]) -> None:
        """The methods, with each paragraph under its heading."""
        self.cite("methods")
        self.show_each(
            lambda view: (
                page.paragraphs(
                    (" ".join(view.sentences(heading)), " ".join(view.sentences(text)))
                    for heading, text in texts.items()
                )
                + page.paragraphs([("Disclosure control", " ".join(view.notes))] * bool(view.notes))
            )
        )

    def checklist(self, developed: bool = True) -> None:
        """TRIPOD+AI. A model that was not `developed` here was given."""
        self.show_each(lambda _: checklist(self._evidence, developed))

    def answer(self, contest: Contest | Updating, *cautions: str) -> None:
        """The contest's answer, which opens the page and goes into answer.json."""
        first, *evidence = contest.sentences
        about = f" for “{self.outcome}”" if self.one_of_several else ""
        where = f"in {self.origin.title}" if self.study in study_names() else ""
        setting = f"{where}{about}".strip()
        opening = capital(f"{setting}, {first[0].lower()}{first[1:]}") if setting else first
        evidence += filter(None, cautions)
        if self.synthetic:
            evidence.append(
                "How we built the simulator decides this, so it is no test of the paper."
                if where
                else "These patients are made up."
            )
        answer = Answer(contest, self.outcome, [opening, *evidence], self._file_suffix)
        self.answers[self.outcome] = answer
        self.show_each(lambda view: answer.as_seen(view).html)

    def audit(self, **computed: Any) -> None:
        """The findings of `data/audits/STUDY.yml`, with their fields filled in.

        The paper's own arithmetic goes into the ledger.
        """
        self.ledger.recompute()
        self.show(audit(self.study, computed))

    def show_ledger(self) -> None:
        frame = self.ledger.frame
        if frame.empty:
            return
        caption = "The paper's results beside ours"
        if self.synthetic:
            self.say(tally(frame))
            title = f"All {len(frame)} rows of the ledger"
            self.show(page.folded(title, ledger_table(frame, caption)))
        else:
            self.show_each(lambda view: ledger_table(view.ledger(frame), caption))
