import pandas as pd
import pytest

from replication.runner.extracting import write_extract


@pytest.fixture
def extract(tmp_path_factory):
    """The written table as text, and the flow's lines."""

    def run(database, files, **options):
        out = tmp_path_factory.mktemp("out") / "cohort.csv"
        flow = write_extract(database, files, out, **options)
        table = pd.read_csv(out, dtype=str, keep_default_na=False)
        table.attrs["path"] = out
        return table, [line.strip() for line in flow.splitlines()]

    return run
