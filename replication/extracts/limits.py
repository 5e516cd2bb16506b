"""The largest extract that a study accepts."""

from replication.errors import Refusal

MAX_BYTES = 4_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_LEVELS = 5_000


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in [(rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")]:
        if count > limit:
            raise Refusal(
                f"The file has {count:,} {what} and the limit is {limit:,}. "
                f"Export only the {what} that the study needs."
            )


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(
            f"The file is over the limit of {MAX_BYTES / 1e9:g} GB unpacked. "
            "Export only the rows and columns that the study needs."
        )
