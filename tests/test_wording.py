import pytest

from replication.evaluation.intervals import Estimate
from replication.wording import interval, number


def test_an_interval_just_below_zero_does_not_seem_to_cross_it():
    written = interval(Estimate(-0.0008, -0.0013, -0.0003), signed=True)
    assert written.split() == ["−0.001", "(−0.001", "to", "−0.000)"]


@pytest.mark.parametrize(
    ("value", "signed", "written"),
    [(-0.0003, False, "0.000"), (0.0003, True, "+0.000"), (-0.0, True, "+0.000")],
)
def test_no_other_zero_gets_a_minus(value, signed, written):
    assert number(value, signed=signed) == written
