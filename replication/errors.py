"""The one error that users see without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class Refusal(Exception):
    """Input that cannot be used. Each problem names its cause and its fix.

    Args:
        *problems: A sentence or two on each.

    Example:
        >>> import replication as rp
        >>> try:
        ...     rp.Cohort.from_frame(rp.example_patients(), outcome="died", predictors=["agee"])
        ... except rp.Refusal as refusal:
        ...     print("Did you mean 'age'?" in str(refusal))
        True
    """

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)

    def __str__(self) -> str:
        if len(self.args) == 1:
            return str(self.args[0])
        return "\n".join([f"{len(self.args)} problems:", *(f"- {p}" for p in self.args)])

    def within(self, place: str) -> Refusal:
        return Refusal(*(f"In {place}: {problem}" for problem in self.args))


class Problems(list[str]):
    """Gathers refusals, so that a user hears of all of them at once."""

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.extend(refusal.args)

    def refuse_if_any(self) -> None:
        if self:
            raise Refusal(*dict.fromkeys(self))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The sentence that follows a complaint about an unknown word."""
    by_spelling = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), by_spelling, n=1):
        return f"Did you mean {by_spelling[close[0]]!r}?"
    names = list(by_spelling.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else '.'}"
