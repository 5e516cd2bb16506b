"""The cohort flow: every record read is kept, or counted under one reason."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from replication.extracts.cohort import apply_exclusions
from replication.extracts.screening import OLDEST

ADULT = 18


@dataclass
class Flow:
    files: dict[str, int] = field(default_factory=dict)
    excluded: Counter[str] = field(default_factory=Counter)
    notes: dict[str, int | str] = field(default_factory=dict)

    def read(self, file: str, rows: int, kept: int, reason: str) -> None:
        self.files[file] = rows
        self.excluded[reason] += rows - kept

    def exclude(self, exclusions: dict[str, pd.Series]) -> pd.Series:
        """The rows that stay."""
        kept, counts = apply_exclusions(exclusions)
        self.excluded.update(counts)
        return kept

    def note(self, text: str, count: int) -> None:
        self.notes[text] = int(self.notes.get(text, 0)) + int(count)

    def __str__(self) -> str:
        read = sum(self.files.values())
        lines = [f"Records read: {read:,}"]
        lines += [f"  {file}: {rows:,}" for file, rows in self.files.items()]
        lines.append(f"Left out: {self.excluded.total():,}")
        lines += [f"  {reason}: {count:,}" for reason, count in self.excluded.items() if count]
        lines += [f"In the cohort: {read - self.excluded.total():,}", ""]
        for text, value in self.notes.items():
            lines.append(f"{text}: {value}" if isinstance(value, str) else f"{text}: {value:,}")
        return "\n".join(lines).rstrip()


def not_adult(age: pd.Series) -> dict[str, pd.Series]:
    return {"Age missing or impossible": ~(age <= OLDEST), f"Under {ADULT}": age < ADULT}
