"""`extract nis` beside a chunked pandas script, on made-up Core files of the 2011 width.

python -m benchmarks.screening [ROWS]...    Each million rows takes 0.6 GB of temporary disk.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from replication.runner.extracting import write_extract

WIDTH = 597
BLOCK = 100_000
FIELDS = {
    "AGE": (1, 3), "AMONTH": (7, 2), "ELECTIVE": (288, 2), "FEMALE": (306, 2), "HOSPID": (313, 5),
    "KEY": (320, 15), "LOS": (335, 5), "RACE": (555, 2), "YEAR": (586, 4),
    **{f"DX{slot + 1}": (68 + 5 * slot, 5) for slot in range(25)},
    **{f"PR{slot + 1}": (396 + 4 * slot, 4) for slot in range(15)},
}  # fmt: skip
TUMOURS = [*map(str, [*range(1910, 1920), *range(2250, 2255), 2258, 2259, 1991])]
CRANIOTOMIES = [f"{code:04}" for code in [*range(120, 130), 131, 132, 139, 159]]


def write_core(folder: Path, rows: int) -> Path:
    """One stay in 500 has a craniotomy and a quarter of those a tumour, near the paper's yield."""
    rng = np.random.default_rng(0)
    block = rng.integers(ord("0"), ord("9") + 1, (BLOCK, WIDTH + 1), dtype=np.uint8)
    block[:, -1] = ord("\n")

    def put(name: str, values: np.ndarray) -> None:
        start, width = FIELDS[name]
        text = np.strings.ljust(values.astype(f"S{width}"), width)
        block[:, start - 1 : start - 1 + width] = text.view(np.uint8).reshape(BLOCK, width)

    ranges = {"AGE": (0, 95), "AMONTH": (1, 13), "ELECTIVE": (0, 2), "FEMALE": (0, 2)}
    ranges |= {"LOS": (0, 30), "RACE": (1, 7), "YEAR": (2011, 2012)}
    for name, (low, high) in ranges.items():
        put(name, rng.integers(low, high, BLOCK))
    draw = rng.random(BLOCK)
    for name in [name for name in FIELDS if name[:2] in ("DX", "PR")]:
        filled = rng.random(BLOCK) < (8 if name[:2] == "DX" else 2) / (int(name[2:]) + 2)
        codes = np.where(filled, rng.integers(3000, 9999, BLOCK).astype(str), "")
        planted = {"PR2": (0.002, "0159"), "DX1": (0.0005, "1911")}.get(name, (0, ""))
        put(name, np.where(draw < planted[0], planted[1], codes))

    lines = [f"{name} {start} {start + width - 1} Char" for name, (start, width) in FIELDS.items()]
    layout = "\n".join([f"Total Record Length: {WIDTH}", *lines])
    (folder / "FileSpecifications_NIS_2011_Core.TXT").write_text(layout)
    with (core := folder / "NIS_2011_Core.ASC").open("wb") as file:
        for first in range(0, rows, BLOCK):
            put("KEY", 10**14 + first + np.arange(BLOCK))
            file.write(block[: rows - first].tobytes())
    return core


def ours(core: Path) -> list[str]:
    write_extract("nis", [core], core.with_name("cohort.csv"))
    return list(pd.read_csv(core.with_name("cohort.csv"), dtype=str)["record"])


def chunked_pandas(core: Path) -> list[str]:
    """Reads only the columns that the study needs, and only finds the stays."""
    spans = [(start - 1, start - 1 + width) for start, width in FIELDS.values()]
    keys = []
    for chunk in pd.read_fwf(core, colspecs=spans, names=list(FIELDS), dtype=str, chunksize=BLOCK):
        chunk = chunk[chunk.filter(regex=r"^PR\d").isin(CRANIOTOMIES).any(axis="columns")]
        tumour = chunk.filter(regex=r"^DX\d").isin(TUMOURS).any(axis="columns")
        keys += list(chunk.loc[tumour & (chunk["AGE"].astype(int) >= 18), "KEY"])
    return keys


def measured(job, core: Path) -> tuple[float, float, list[str]]:
    start = time.perf_counter()
    keys = job(core)
    seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3, keys


def main() -> None:
    for rows in map(int, sys.argv[1:] or [1_000_000, 10_000_000]):
        with tempfile.TemporaryDirectory() as folder:
            core, found = write_core(Path(folder), rows), []
            for job in (ours, chunked_pandas):
                # A new process each, so that the peak memory is its own.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    seconds, megabytes, keys = pool.submit(measured, job, core).result()
                found.append(keys)
                print(
                    f"{rows:>12,} rows  {job.__name__:<15}{seconds:7.1f} s{rows / seconds:>12,.0f} "
                    f"rows/s{megabytes:7,.0f} MB{len(keys):>8,} stays",
                    flush=True,
                )
            if found[0] != found[1]:
                raise SystemExit("The two found different stays.")


if __name__ == "__main__":
    main()
