import pytest

from replication.errors import Refusal
from replication.runner.output import MARKER, staged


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


def test_a_swap_that_was_cut_short_is_finished(out):
    (out / MARKER / "staging" / "private").mkdir(parents=True)
    fill(out / MARKER / "staging", "second")
    (out / MARKER / "previous").mkdir()
    (out / "report").rename(out / MARKER / "previous" / "report")
    with pytest.raises(Refusal), staged(out):
        raise Refusal
    assert contents(out) == ["second", "second"]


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
