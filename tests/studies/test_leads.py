"""Each audit's figures, against values worked out apart from the code."""

import nbformat
import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier

import replication as rp
from replication.paths import NOTEBOOKS
from replication.report import audit
from replication.report.exhibits import Report
from replication.report.ledger import arithmetic, problems
from replication.report.record import SYNTHETIC
from replication.report.settings import Settings

EXPECTED = {
    "arthroplasty": [
        "about 0.39, 0.41, 0.37 and 0.37", "and 0.62, 0.62, 0.55 and 0.62 as a macro",
        "between −0.01 and +0.03", "sensitivity of 0.54", "18% have a long stay in place of 12%",
        "specificity is 0.93", "right for 82%", "odds by 4.7", "take 41%", "are 8%, not 28%",
        "up to 0.05", "shows 4 problems",
    ],
    "lumbar": [
        "0.012 of AUROC", "−0.002 to +0.026", "above 0.28", "0.73 a patient", "under 4.05%",
        "scores 0.102", "AdaBoost (0.248) and random forest (0.112) are worse", "4 of the 10",
        "rank of 34", "75% of the 4,470", "none against its case",
    ],
    "craniotomy": [
        "in our words: “An ensemble predicts the stay well", "factor of 1.7", "3 of the 5",
        "29% more", "within 11%", "average 7.8 days", "would average 6.5",
        "other 223 would then stay 12.2", "2 against its case", "shows no problem",
    ],
    "nicu": [
        "at most 92 babies", "about 42 on day 98", "about 566 stays", "make 41 on an average day",
        "0.0008 of R²",
    ],
    "tripod": ["draws no conclusion", "keeps 16%", "32% of those", "1.8 times as wide"],
}  # fmt: skip


@pytest.mark.parametrize("study", EXPECTED)
def test_the_findings(study, patients, capsys):
    frame = patients.assign(comorbidities=patients["age"] // 30)
    cohort = rp.Cohort.from_frame(frame, outcome="stay", predictors=["comorbidities"], patient="id")
    report = Report(study, SYNTHETIC, cohort, Settings())
    names = {"report": report, "cohort": cohort}
    for cell in nbformat.read(NOTEBOOKS / f"{study}.ipynb", as_version=4).cells:
        if "imports" in cell.metadata.get("tags", []) or "report.audit(" in cell.source:
            exec(cell.source, names)
    text = capsys.readouterr().out
    assert [figure for figure in EXPECTED[study] if figure not in text] == []
    assert len(report.ledger.frame) == len(arithmetic(study))


def differing(study):
    return arithmetic(study).query("verdict == 'differs'")


def test_the_arthroplasty_papers_twelve_rows_are_four_problems():
    rows = differing("arthroplasty")
    assert rows.groupby("problem", sort=False).size().to_dict() == {
        "Table 1: anticoagulants": 1,
        "F1 may be macro F1": 3,
        "Logistic regression: its figures fit no one table": 2,
        "the text departs from Table 2": 6,
    }
    # That sentence is about all who were operated on.
    assert "17" in set(arithmetic("arthroplasty")["published"]) - set(rows["published"])


def test_the_lumbar_papers_comorbidities_and_one_half_width_differ():
    assert differing("lumbar")["value"].round(2).tolist() == [0.73, 0.01]


@pytest.mark.parametrize(
    ("study", "found"), [("craniotomy", "no problem"), ("nicu", "no problem"), ("tripod", "")]
)
def test_the_other_papers_are_charged_with_nothing(study, found):
    assert problems(study) == found


def test_adaboost_at_its_defaults_has_no_interactions():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(2000, 2))
    model = AdaBoostClassifier().fit(X, rng.random(2000) < 0.2 + 0.6 * X.prod(axis=1))
    neither, first, second, both = model.decision_function([[0, 0], [1, 0], [0, 1], [1, 1]])
    assert both - second == pytest.approx(first - neither)


@pytest.mark.parametrize(
    ("weakening", "summary"),
    [(2, "2 against its case"), (0, "none against its case")],
)
def test_the_summary_counts_what_weakens_the_conclusion(weakening, summary, monkeypatch):
    bearings = ["weakens it"] * weakening + ["leaves it standing"] * (3 - weakening)
    findings = [audit.Finding(title="", text="", bearing=bearing, why="") for bearing in bearings]
    monkeypatch.setattr(audit, "findings_of", lambda study: findings)
    assert audit.audit_summary("any") == f"3 findings, {summary}"
