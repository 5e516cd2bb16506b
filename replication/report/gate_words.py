"""The disclosure gate's rule for text: a sentence passes only if it can account for every number."""

import re
from collections.abc import Callable, Iterable

import yaml

from replication.paths import DATA
from replication.wording import capital

KNOWN = yaml.safe_load((DATA / "disclosure.yml").read_text("utf-8"))
# Names what passed the gate: a folder of a run, and a key in an output's metadata. That key holds
# the markup to show, or True for all of it.
SHARED = "shared"
WITHHELD = "More is in the whole report."

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\b\d{{4}}[-/.]\d\d?[-/.]\d\d?\b|\b\d\d?[-/.]\d\d?[-/.]\d{{4}}\b|\b\d\d?/\d\d?/\d\d\b"
    r"|\b\d\d\.\d\d\.\d\d\b"
    rf"|\b\d\d?[-\s]?{_MONTH}[-\s]?\d\d|\b{_MONTH} \d\d?, \d{{4}}",
    re.IGNORECASE,
)
_WHOLE = r"\d+(?:,\d{3})*"


def _any_of(*kinds: str) -> str:
    words = "|".join(word.removesuffix("s") for kind in kinds for word in KNOWN[kind])
    return rf"(?:{words})s?\b"


def _before(kind: str) -> str:
    """Such as the "3" of "3 of the 20 training parts". The "28" of "28-day deaths" is of days."""
    unit = "" if kind == "units" else rf"(?!-{_any_of('units')})"
    return rf"{unit}(?:\s(?:of|to|and|or)\s(?:the\s)?{_WHOLE})?[-\s](?:[a-z-]+\s)?{_any_of(kind)}"


_COUNTED, _ORDINAL = _any_of("people", "rows"), rf"\b(?i:{'|'.join(KNOWN['ordinals'])})\s{_WHOLE}"
_ONE = "(?<!than )one(?! row| record| stay)"
_SPELT = rf"\b(?i:{_ONE}|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b"
# Perhaps a small count: "three deaths", "0.3% of the patients", "in this group 3 patients died".
_SMALL_SHARE = r"(?<![\d.])\d(?:\.\d+)?% of(?: the| these| all)?"
_IN_DISGUISE = rf"(?:{_SPELT}(?: of the)?|{_SMALL_SHARE}|{_ORDINAL})\s{_COUNTED}"

# Tried in order at each number. Any that is `unknown` or `disguised` withholds its sentence.
_NUMBER = re.compile(
    rf"(?P<disguised>{_IN_DISGUISE})|(?P<people>{_WHOLE})(?={_before('people')})"
    rf"|(?P<rows>{_WHOLE}(?={_before('rows')})|(?<=\bn = ){_WHOLE})"
    r"|(?:\d\d|\d\.\d|0\.\d\d?|\d|100)%|(?<=risk of )[\d.]+%|\bF1\b|\d+(?:\.\d+){2,}\w*"
    r"|(?P<decimal>\d+\.\d{1,4}(?![\d%]))"
    rf"|{_WHOLE}(?={_before('units')})|(?<=[a-z] \()(?:19|20)\d\d\)|(?<=, )(?:19|20)\d\d\)"
    rf"|{_ORDINAL}(?:\s(?:of|to|and)\s{_WHOLE})?(?![\d.]\d)"
    r"|\b(?:of|is|towards|from|to|at|above|below|excludes) [01]\b(?![,.]\d|%)"
    rf"(?!{_before('people')}|{_before('rows')})|\b1 [+−] "
    r"|(?P<unknown>\d)"
)
# Shorter levels, such as "A" or "No", are also ordinary words. They count only within quotes.
_SHORTEST_SECRET = 4


class Words:
    """`secrets` are rare levels and hospitals' names. The digits of `names` are no counts."""

    def __init__(self, secrets: Iterable[str] = (), names: Iterable[str] = ()) -> None:
        self._secrets = [
            own if len(own) >= _SHORTEST_SECRET and re.search(r"[^\W\d]", own) else f"“{own}”"
            for secret in secrets
            # A sentence or a figure may start it with a capital.
            for own in {secret, capital(secret)}
        ]
        longest_first = sorted({n for n in names if re.search(r"[^\W\d]", n)}, key=len)[::-1]
        known = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._names = re.compile(rf"(?<!\w)((?:{known}))(?!\w)", re.IGNORECASE)

    def names_nothing(self, text: str) -> bool:
        """Whether it holds no secret and no date."""
        # A figure may break a long name over two lines.
        text = " ".join(text.split())
        return not _DATE.search(text) and not any(
            secret in text and re.search(rf"(?<!\w){re.escape(secret)}(?!\w)", text)
            for secret in self._secrets
        )

    def shared(
        self, parts: Iterable[str], count: Callable[..., int | None], decimals: bool = True
    ) -> list[str]:
        """Its sentences, with each `count` as it may be shown. One remark stands for all withheld."""
        text = " ".join(filter(None, parts))
        sentences = re.split(r"(?<=[.?!])\s+(?=[A-Z“])", text) if text else []
        found = [self._sentence(sentence, count, decimals) for sentence in sentences]
        return [*filter(None, found), *([WITHHELD] if None in found else [])]

    def _sentence(self, text: str, count: Callable[..., int | None], decimals: bool) -> str | None:
        if not self.names_nothing(text):
            return None
        # The digits of a name, such as "Dth30", are blanked for the search.
        bare = self._names.sub(lambda name: re.sub(rf"\d|{_SPELT}", _blank, name[0]), text)
        for found in reversed(list(_NUMBER.finditer(bare))):
            if found["unknown"] or found["disguised"] or (found["decimal"] and not decimals):
                return None
            if counted := found["people"] or found["rows"]:
                exact = int(counted.replace(",", ""))
                if (shown := count(exact, exact if found["people"] else None)) is None:
                    return None
                text = f"{text[: found.start()]}{shown:,}{text[found.end() :]}"
        return text


def _blank(found: re.Match[str]) -> str:
    return "x" * len(found[0])
