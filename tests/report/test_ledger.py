from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from replication.evaluation.intervals import Estimate
from replication.report import ledger
from replication.report.exhibits import Report
from replication.report.published import Printed, published
from replication.report.record import SYNTHETIC, YOUR_DATA
from replication.report.settings import Settings


def test_a_published_figure_keeps_its_trailing_zero():
    assert published("arthroplasty")["table2"]["logistic"]["auroc"].bounds == pytest.approx(
        (0.695, 0.705)
    )


@pytest.mark.parametrize(
    ("printed", "ours", "verdict"),
    [
        ("0.70", (0.71, 0.704, 0.72), "agrees"),
        ("0.700", (0.71, 0.704, 0.72), "differs"),
        ("0.70", (0.71, 0.706, 0.72), "differs"),
        ("18", (17.6,), "agrees"),
        ("28", (7.8,), "differs"),
    ],
)
def test_agreement_allows_for_rounding_and_no_more(printed, ours, verdict):
    assert ledger.agreement(Printed(printed), Estimate(*ours)) == verdict


def test_an_input_is_not_evidence():
    rows = ledger.Ledger("falls")
    rows.simulated("AUROC", "Table 2", Printed("0.70"), Estimate(0.7, 0.69, 0.71), tuned=True)
    assert rows.frame[["published", "basis", "verdict"]].iloc[0].tolist() == ["0.70", "tuned", ""]


def test_rerunning_a_cell_enters_no_row_twice():
    rows = ledger.Ledger("falls")
    for ours in (10, 18):
        rows.simulated("Mean stay", "Table 1", 18, Estimate(ours, ours - 1, ours + 1))
    assert rows.frame["verdict"].tolist() == ["agrees"]


@pytest.mark.parametrize(
    ("printed", "ours", "verdict"),
    [(14, (10, 7, 13), "agrees"), (15, (10, 7, 13), "differs"), (9, (20, 9, 31), "cannot tell"),
     (10, (10,), "cannot tell")],
)  # fmt: skip
def test_a_synthetic_rank_allows_for_a_second_cohort(printed, ours, verdict):
    rows = ledger.Ledger("falls")
    rows.simulated("Rank", "Table 4", printed, Estimate(*ours), possible=(1, 34))
    assert rows.frame["verdict"].tolist() == [verdict]


def test_a_perfect_simulator_differs_in_one_row_of_twenty():
    rows, rng = ledger.Ledger("falls"), np.random.default_rng(0)
    for place, (theirs, ours) in enumerate(rng.normal(size=(2000, 2))):
        rows.simulated(str(place), "", f"{theirs:.3f}", Estimate.wald(ours, 1))
    assert (rows.frame["verdict"] == "differs").mean() == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize(
    ("bound", "days", "verdict", "shown"),
    [
        (">0.80", [0.9, 0.85], "agrees", 0.85),
        (">0.80", [0.9, 0.79], "cannot tell", 0.79),
        (">0.80", [0.79, 0.7], "differs", 0.7),
        ("<0.80", [0.7, 0.9], "differs", 0.9),
    ],
)
def test_a_bound_agrees_only_if_every_interval_is_past_it(bound, days, verdict, shown):
    rows = ledger.Ledger("falls")
    rows.bounded("R²", "", bound, *(Estimate(day, day - 0.02, day + 0.02) for day in days))
    assert rows.frame[["verdict", "value"]].iloc[0].tolist() == [verdict, shown]


def test_a_table_says_whose_each_figure_is(patients, cohort_of, capsys):
    report = Report("lumbar", SYNTHETIC, cohort_of(patients), Settings())
    rows = pd.DataFrame({"model": ["xgboost", "mine"], "metric": "auroc", "value": [0.7, 0.6]})
    printed = {"xgboost": {"auroc": Printed("0.690")}}
    report.beside_the_paper(rows.assign(low=np.nan, high=np.nan), printed, "Scores")
    assert [line.strip() for line in capsys.readouterr().out.splitlines()[2:]] == [
        "XGBoost", "The paper\t0.690", "Ours, synthetic\t0.700", "Mine", "Ours, synthetic\t0.600",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("gain", "claims_gain", "verdict"),
    [
        ((0.005, 0.001, 0.009), True, "holds"),
        ((0.005, 0.001, 0.009), False, "holds"),
        ((-0.02, -0.03, -0.01), True, "fails"),
        ((0.03, 0.02, 0.04), False, "fails"),
        ((0.001, -0.003, 0.005), True, "cannot tell"),
    ],
)
def test_a_conclusion_on_real_patients(gain, claims_gain, verdict, patients, cohort_of):
    report = Report("lumbar", YOUR_DATA, cohort_of(patients), Settings())
    contest = SimpleNamespace(metric="auroc", gain=Estimate(*gain), margin=0.01)
    report.test_conclusion(contest, "Abstract", claims_gain)
    assert report.ledger.frame["verdict"].tolist() == [verdict]


def test_the_ledger_names_the_models_that_met(patients, cohort_of):
    report = Report("nicu", YOUR_DATA, cohort_of(patients), Settings())
    contest = SimpleNamespace(metric="r2", gain=Estimate(0.01, 0, 0.02), margin=0.02)
    report.test_conclusion(contest, "Section 7", claims_gain=True)
    (claim,) = report.ledger.frame["claim"]
    assert claim.startswith("Machine learning beats the best hazard regression, in ")


@pytest.mark.parametrize("basis", ["your data", "open data", "synthetic"])
def test_the_ledger_says_why_its_verdict_may_not_be_the_answers(basis):
    own = ledger.Ledger("lumbar")
    own.add("A gain", "Table 2", "", Estimate(0, -0.005, 0.005), basis, "cannot tell")
    said = "judged against zero" in ledger.ledger_table(own.frame, "The ledger").markup
    assert said == (basis != "synthetic")
