import pandas as pd

from replication.report.csv_files import write_csv


def test_text_never_becomes_a_formula(tmp_path):
    write_csv(pd.DataFrame({"=a": ["=1+1", "@x", "-0.5", "-x"], "b": -1.5}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "'=a,b\n'=1+1,-1.5\n'@x,-1.5\n-0.5,-1.5\n'-x,-1.5\n"
