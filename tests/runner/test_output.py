import shutil
from pathlib import Path

import pandas as pd
import pytest

from replication.errors import Refusal
from replication.report.stored_models import load_models
from replication.runner.files import refuse_unless_writable, write_new
from replication.runner.output import FORMAT, MARKER, staged

TESTS = Path(__file__).parents[1]


def fill(stage, text):
    (stage / "report").mkdir()
    for part in ("report", "private"):
        (stage / part / "file").write_text(text)


def contents(out):
    return [(out / part / "file").read_text() for part in ("report", "private")]


@pytest.fixture
def out(tmp_path):
    with staged(tmp_path / "out") as stage:
        fill(stage, "first")
    return tmp_path / "out"


def test_a_second_run_replaces_the_first_and_nothing_else(out):
    (out / "notes.txt").write_text("mine")
    with staged(out) as stage:
        fill(stage, "second")
    assert contents(out) == ["second", "second"]
    assert (out / "notes.txt").read_text() == "mine"
    assert (out / "private").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("failure", [Refusal, KeyboardInterrupt, OSError])
def test_a_failed_run_leaves_the_earlier_one_whole(failure, out):
    def fail():
        with staged(out) as stage:
            fill(stage, "second")
            raise failure

    with pytest.raises(failure):
        fail()
    assert contents(out) == ["first", "first"]
    assert not list((out / MARKER).rglob("file"))


@pytest.mark.parametrize("moved", range(5))
def test_a_swap_of_format_1_that_was_cut_short_is_finished(moved, out):
    stage, previous = out / ".replication" / "staging", out / ".replication" / "previous"
    (stage / "private").mkdir(parents=True)
    fill(stage, "second")
    previous.mkdir()
    moves = [(out, previous, "report"), (out, previous, "private")]
    moves += [(stage, out, "private"), (stage, out, "report")]
    for origin, target, part in moves[:moved]:
        (origin / part).rename(target / part)
    with pytest.raises(Refusal), staged(out):
        raise Refusal
    assert contents(out) == ["second", "second"]
    assert not list((out / MARKER).rglob("file"))


@pytest.mark.parametrize("held", ["report", "private", f"{MARKER}/staging/report"])
def test_a_file_that_another_program_holds_open_loses_neither_run(held, out, monkeypatch):
    rename = Path.rename

    def as_on_windows(path, target):
        if path == out / held:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", as_on_windows)
        with pytest.raises(Refusal, match="open in another program"), staged(out) as stage:
            fill(stage, "second")
        with pytest.raises(Refusal, match="open in another program"), staged(out):
            pytest.fail("A new run began over the results that were kept.")
    assert (contents(out), contents(stage)) == (["first"] * 2, ["second"] * 2)
    with pytest.raises(KeyboardInterrupt), staged(out):
        raise KeyboardInterrupt
    assert contents(out) == ["second", "second"]


def test_a_report_is_not_built_inside_an_owner_only_folder(out):
    with staged(out) as stage:
        fill(stage, "second")
        assert {path.stat().st_mode for path in (stage, stage.parent)} == {out.stat().st_mode}
        assert (stage / "private").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("place", ["out/report", "out/report/new", "out/private/../report", "link"])
def test_no_command_writes_into_a_report(place, out, tmp_path):
    (tmp_path / "link").symlink_to(out / "report")
    path = tmp_path / place / "rows.csv"
    with pytest.raises(Refusal, match="is a run's report"):
        write_new({path: pd.DataFrame({"age": [71]})})
    with pytest.raises(Refusal, match="is a run's report"):
        refuse_unless_writable(path)
    with pytest.raises(Refusal, match="is a run's report"), staged(path.parent):
        pass
    assert [file.name for file in (out / "report").iterdir()] == ["file"]


def test_rows_can_go_beside_a_report_or_into_any_other_folder_of_that_name(out, tmp_path):
    paths = [out / "rows.csv", out / "private" / "rows.csv", tmp_path / "report" / "rows.csv"]
    write_new(dict.fromkeys(paths, pd.DataFrame({"age": [71]})))
    assert [path.read_text() for path in paths] == ["age\n71\n"] * 3


def test_a_rerun_leaves_the_same_table_untouched_since_it_may_be_open(tmp_path):
    tables = {tmp_path / "rows.csv": pd.DataFrame({"age": [71]})}
    write_new(tables)
    first = (tmp_path / "rows.csv").stat().st_ino
    write_new(tables)
    assert (tmp_path / "rows.csv").stat().st_ino == first


def test_someone_elses_folder_is_never_touched(tmp_path):
    (tmp_path / "report").mkdir()
    with pytest.raises(Refusal, match="did not make"), staged(tmp_path):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["report"]


def test_an_input_is_never_replaced(out):
    with pytest.raises(Refusal, match="would replace"), staged(out, [out / "private" / "file"]):
        pass


def test_two_runs_cannot_share_a_folder(out):
    with staged(out) as stage:
        with pytest.raises(Refusal, match="Another run"), staged(out):
            pass
        fill(stage, "second")
    assert contents(out) == ["second", "second"]


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_folder_of_each_format_gives_its_model_and_can_be_run_into(number, tmp_path):
    for name in (TESTS / "stored_folders" / f"format-{number}.txt").read_text().split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{number}\n")
    stored = TESTS / "stored_models" / f"format-{number}" / "logistic"
    shutil.copytree(stored, tmp_path / "private" / "lumbar", dirs_exist_ok=True)
    (model,) = load_models(tmp_path)
    assert model.outcome == load_models(stored)[0].outcome
    with staged(tmp_path) as stage:
        fill(stage, "second")
    assert contents(tmp_path) == ["second", "second"]


def test_a_folder_of_a_later_format_is_left_alone(out):
    (out / MARKER / "format").write_text(f"{FORMAT + 1}\n")
    with pytest.raises(Refusal, match="newer release"), staged(out):
        pass
    assert contents(out) == ["first", "first"]
