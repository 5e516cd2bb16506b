import json
import shutil

import pandas as pd
import pytest

from replication.errors import Refusal
from replication.paths import ROOT
from replication.runner import stored

ROW = {"claim": "AUROC", "value": "0.70", "low": "0.65", "high": "0.75", "verdict": "agrees"}
BARE = {"low": None, "high": None}


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ({}, {"value": "0.719"}, []),
        ({}, {"value": "0.721"}, ["AUROC was 0.70, and is now 0.721"]),
        (BARE, BARE | {"value": "0.713"}, []),
        (BARE, BARE | {"value": "0.715"}, ["AUROC was 0.70, and is now 0.715"]),
        ({}, {"value": None}, ["AUROC was 0.70, and is now "]),
        ({}, {"high": "0.9"}, ["AUROC had the interval 0.65 to 0.75, and now has 0.65 to 0.9"]),
        ({}, {"verdict": "differs"}, ["AUROC was “agrees”, and is now “differs”"]),
        ({}, {"claim": "Brier"}, ["AUROC is gone", "Brier is new"]),
    ],
)
def test_what_counts_as_a_change(was, now, expected):
    before, after = (pd.DataFrame([ROW | row], dtype="str") for row in (was, now))
    assert list(stored.changes(before, after)) == expected


@pytest.fixture
def built(tmp_path):
    shutil.copytree(stored.STORED, tmp_path / "private")
    return tmp_path


def test_a_build_is_checked_against_every_stored_table(built):
    assert list(stored.departures(built)) == []
    for name in ("lumbar/ledger.csv", "when-it-holds/results.csv", "gusto/results.csv"):
        table = pd.read_csv(path := built / "private" / name, dtype=str)
        table.assign(value=table["value"].mask(table.index == 0, "1e9")).to_csv(path, index=False)
    assert len(list(stored.departures(built))) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"parameters": {"profile": "quick"}}, "--profile paper"),
        ({"cohort": "your data"}, "your own"),
    ],
)
def test_only_a_paper_build_is_stored(change, cause, built):
    path = built / "private" / "lumbar" / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(Refusal, match=cause):
        stored.store(built)


def test_the_readme_has_the_stored_headline():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert "| Cohorts |" in readme
    assert stored.with_headline(readme.replace("| Cohorts |", "| Stale |")) == readme


def test_what_was_not_rerun_or_never_stored_is_named(built):
    (built / "private" / "gusto").rename(built / "private" / "other")
    assert stored.not_rerun(built) == ["gusto"]
    assert list(stored.departures(built)) == ["other: nothing is stored"]
