import pytest

from replication.evaluation.comparison import Comparison
from replication.evaluation.intervals import Estimate
from replication.report import ledger
from replication.report.published import Printed, published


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
    entry = ledger.simulated("", "", Printed("0.70"), Estimate(0.7, 0.69, 0.71), tuned=True)
    assert (entry.basis, entry.verdict) == ("tuned", "")


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.01, 0.03, "holds"), (-0.005, 0.005, "fails"), (-0.01, 0.03, "cannot tell")],
)
def test_a_conclusion_on_real_patients(low, high, verdict):
    comparison = Comparison("a", "b", "auroc", Estimate(0, low, high), 0.01)
    assert ledger.tested("", "", comparison, {"better"}, "open data").verdict == verdict
