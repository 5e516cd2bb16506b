import pytest

from replication.errors import Refusal
from replication.extracts.raw.codes import Codes
from replication.extracts.raw.sources import open_source
from replication.extracts.raw.streaming import with_codes, with_keys


def source_of(path, lines):
    path.write_text("\n".join(["key,code,note", *lines]))
    return open_source(path)


def test_rows_keep_their_numbers_in_a_file_that_several_threads_read(tmp_path):
    lines = (
        f"{row},{'0159' if row % 997 == 0 else '159'},{'x' * 100}" for row in range(2, 900_002)
    )
    source, wanted = source_of(tmp_path / "large.csv", lines), range(997, 900_002, 997)
    by_code = with_codes(source, ["key"], ["code"], Codes("01.59"))
    by_key = with_keys(source, ["code"], "key", map(str, wanted))
    source.path.unlink()
    for screened in (by_code, by_key):
        assert screened.rows == 900_000
        assert list(screened.kept.index) == list(screened.kept["key"].astype(int)) == list(wanted)


def test_names_and_keys_are_only_text(tmp_path):
    key = "O'Neil $file"
    (path := tmp_path / "$wanted.csv").write_text(f"Export\n\nkey,it's $x\n{key},1\n\nB,2\n")
    screened = with_keys(open_source(path), ["it's_$x"], "key", [key])
    assert (screened.rows, screened.kept.to_numpy().tolist()) == (2, [["1", key]])


@pytest.mark.parametrize(
    ("last", "complaint"), [('9,1,end"', "100 lines of data make 91 rows"), ("9,1,", "line 62")]
)
def test_a_stray_quotation_mark_swallows_no_row_and_shows_none(tmp_path, last, complaint):
    lines = ["1,1,secret"] * 60 + ['1,1,"open', *["1,1,secret"] * 8, last] + ["1,1,secret"] * 30
    with pytest.raises(Refusal, match=complaint) as refusal:
        with_keys(source_of(tmp_path / "rows.csv", lines), [], "key", [])
    assert "secret" not in str(refusal.value)
