from types import SimpleNamespace

from replication.report.exhibits import Report
from replication.report.record import YOUR_DATA
from replication.report.settings import Settings


def test_each_outcome_is_pointed_to_its_own_equation(patients, cohort_of, shown):
    outcomes = [{"column": "stay", "above": 2}, {"column": "smoker"}]
    cohort = cohort_of(patients, outcome=outcomes, predictors=["age"])
    for part in Report("tripod", YOUR_DATA, cohort, Settings()).by_outcome():
        part.equation(SimpleNamespace(is_regression=True, has_equation=False))
    first, second = (text for text in shown if ".sql" in text)
    assert "equation.sql" in first
    assert "equation-2.sql" in second
    assert "calculator-2.html" in second
