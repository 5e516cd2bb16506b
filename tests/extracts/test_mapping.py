import pytest

from replication.errors import Refusal
from replication.extracts.expressions import parse_expression
from replication.extracts.mapping import load_mapping


def load(text, tmp_path):
    (tmp_path / "m.yml").write_text(text)
    return load_mapping(tmp_path / "m.yml")


def test_yaml_does_not_reinterpret_values(tmp_path):
    text = (
        "outcome: {column: y, positive: [No, 0123, 1.10]}\npredictors: [on]\nranges: {a: [0, null]}"
    )
    mapping = load(text, tmp_path)
    assert mapping.outcome[0].positive == ["No", "0123", "1.10"]
    assert mapping.predictors == ["on"]
    assert mapping.ranges == {"a": (0, None)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("outcome: {column: y}\npredictor: [a]", "Did you mean 'predictors'"),
        ("outcome: {colum: y}\npredictors: [a]", "Did you mean 'column'"),
        ("outcome: {column: y}", "give the `predictors` or"),
        ("predictors: [a]", "as in {column: name}"),
        ("outcome: {column: y}\npredictors: [a]\npredictors: [b]", "comes twice"),
        ("outcome: {column: y, above: 2, positive: 1}\npredictors: [a]", "not both"),
        ("outcome: [", "not valid YAML"),
        ("", "must hold keys"),
    ],
)
def test_a_faulty_mapping_is_refused_with_its_fix(text, cause, tmp_path):
    with pytest.raises(Refusal, match=cause):
        load(text, tmp_path)


@pytest.mark.parametrize(
    "sql",
    [
        "age - avg(age)",
        "age - geomean(age)",
        "lag(age) OVER ()",
        "age + (SELECT 1)",
        "age FROM other",
        "age; SELECT 2",
        "age, weight",
        "age UNION SELECT 2",
        "unnest([age, 1])",
        "COLUMNS('a')",
        "age * random()",
        "age || current_setting('home_directory')",
    ],
)
def test_an_expression_sees_one_row_and_nothing_else(sql):
    with pytest.raises(Refusal, match="at `where`"):
        parse_expression(sql, "where")
