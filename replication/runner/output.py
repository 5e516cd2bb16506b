"""The output folder. A run appears whole or not at all, and only our own folders are replaced."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from replication.errors import Refusal

MARKER = ".replication"
FORMAT = 1
PARTS = ("report", "private")


@contextmanager
def staged(out: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A folder in which to make `report` and `private`. On success they replace those of `out`."""
    out = out.resolve()
    _refuse_unless_ours(out, inputs)
    own = out / MARKER
    own.mkdir(mode=0o700, parents=True, exist_ok=True)
    (own / "format").write_text(f"{FORMAT}\n")
    (own / ".gitignore").write_text("*\n")
    try:
        lock = FileLock(own / "lock").acquire(timeout=0)
    except Timeout:
        raise Refusal(f"Another run is writing to {out}. Wait, or choose another --out.") from None

    stage, previous = own / "staging", own / "previous"
    with lock:
        _settle(out, stage, previous)
        try:
            stage.mkdir()
            (stage / "private").mkdir(mode=0o700)
            (stage / "private" / ".gitignore").write_text("*\n")
            yield stage
            previous.mkdir()
        finally:
            _settle(out, stage, previous)


def _settle(out: Path, stage: Path, previous: Path) -> None:
    """`previous` exists once the stage is complete, so even a swap that was cut short can end."""
    if previous.exists():
        waiting = [part for part in PARTS if (stage / part).exists()]
        for part in waiting:
            if (out / part).exists():
                (out / part).rename(previous / part)
        for part in reversed(waiting):
            (stage / part).rename(out / part)
        shutil.rmtree(previous)
    if stage.exists():
        shutil.rmtree(stage)


def _refuse_unless_ours(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and not (out / MARKER).is_dir() and (out.is_file() or any(out.iterdir())):
        raise Refusal(
            f"{out} already holds something that replication did not make. "
            "Choose a new or empty folder for --out."
        )
    for path in inputs:
        if any(path.resolve().is_relative_to(out / part) for part in PARTS):
            raise Refusal(f"{path} is in a folder that this run would replace. Move it first.")
