"""What a reader should know about how a file was read."""

from typing import NamedTuple


class Note(NamedTuple):
    """The count stands apart, so that a report can hide it. A private note quotes values."""

    text: str
    rows: int | None = None
    private: bool = False
