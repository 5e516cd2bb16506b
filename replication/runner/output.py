"""The output folder. A run appears whole or not at all, and only our own folders are replaced."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from replication.errors import Refusal

MARKER = ".replication"
FORMAT = 2
PARTS = ("report", "private")


@contextmanager
def staged(out: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A folder in which to make `report` and `private`. On success they replace those of `out`."""
    out = out.resolve()
    refuse_inside_report(out)
    _refuse_unless_ours(out, inputs)
    own, is_new = out / MARKER, not out.exists()
    # Only `private` is made owner-only: on Windows a report would keep that restriction when moved.
    own.mkdir(parents=True, exist_ok=True)
    (own / "format").write_text(f"{FORMAT}\n")
    (own / ".gitignore").write_text("*\n")
    try:
        lock = FileLock(own / "lock").acquire(timeout=0)
    except Timeout:
        raise Refusal(f"Another run is writing to {out}. Wait, or choose another --out.") from None

    stage, previous = own / "staging", own / "previous"
    try:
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
    finally:
        # A first run that fails leaves no folder behind.
        if is_new and not stage.exists() and list(out.iterdir()) == [own]:
            shutil.rmtree(out)


def refuse_inside_report(folder: Path) -> None:
    """A run's `report` is handed to others, so no command may add patients' rows to it."""
    folder = folder.resolve()
    for above in [folder, *folder.parents]:
        if above.name.lower() == "report" and (above.parent / MARKER).is_dir():
            raise Refusal(
                f"{above} is a run's report, which is for sharing and must hold no patient's row. "
                "Choose an --out that is not inside it."
            )


def _settle(out: Path, stage: Path, previous: Path) -> None:
    """Puts a finished stage in place, and discards an unfinished one.

    The folder `previous` is made when the stage is finished and removed after the swap, so the next
    run can tell that a swap was cut short, and complete it.
    """
    if previous.exists():
        _swap(out, stage, previous)
        shutil.rmtree(previous)
    if stage.exists():
        shutil.rmtree(stage)


def _swap(out: Path, stage: Path, previous: Path) -> None:
    waiting = [part for part in PARTS if (stage / part).exists()]
    moves = [(out / part, previous / part) for part in waiting if (out / part).exists()]
    moves += [(stage / part, out / part) for part in reversed(waiting)]
    for done, (origin, target) in enumerate(moves):
        try:
            origin.rename(target)
        except PermissionError:  # Windows cannot rename a folder while a file in it is open.
            for was, now in reversed(moves[:done]):
                now.rename(was)
            raise Refusal(
                f"Cannot move {origin}: a file in it may be open in another program, such as Excel. "
                f"Nothing is lost: the earlier results are unchanged, and the new ones are in {stage}. "
                "Read them there, or close the file and run again."
            ) from None


def _refuse_unless_ours(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and not (out / MARKER).is_dir() and (out.is_file() or any(out.iterdir())):
        raise Refusal(
            f"{out} already holds something that replication did not make. "
            "Choose a new or empty folder for --out."
        )
    if (mark := out / MARKER / "format").is_file() and int(mark.read_text() or 0) > FORMAT:
        raise Refusal(f"{out} was made by a newer release. Upgrade, or choose another --out.")
    for path in inputs:
        if path.resolve() == out:
            raise Refusal(f"This run reads {path}, and would replace it. Choose another --out.")
        if any(path.resolve().is_relative_to(out / part) for part in PARTS):
            raise Refusal(f"{path} is in a folder that this run would replace. Move it first.")
