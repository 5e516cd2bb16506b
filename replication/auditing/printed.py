"""Numbers as papers print them, each of which remembers how it was rounded."""

import re
from decimal import Decimal
from typing import Self

Range = tuple[float, float]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_THOUSANDS = r"[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?"
_SYMBOLS = str.maketrans("−–—·≥≤\u00a0\u2009\u202f", "---.><   ")


class Printed(float):
    """A number as printed: 0.70 stands for anything from 0.695 to 0.705."""

    text: str

    def __new__(cls, text: object) -> Self:
        printed = super().__new__(cls, str(text))
        printed.text = str(text)
        return printed

    def __str__(self) -> str:
        return self.text

    @property
    def digits(self) -> int:
        return -int(Decimal(self.text).as_tuple().exponent)

    @property
    def bounds(self) -> Range:
        half = 0.5 * 10**-self.digits
        return self - half, self + half


class Figure:
    """What a reviewer types: 0.70, .70, 70%, 9,512, >0.99, 0.71 (0.70–0.73) or 0.69 ± 0.01.

    Attributes:
        text: As it was typed, without its interval.
        number: As a plain number, so that 70% is 0.70.
        is_bare: Whether it was typed without %, so that its scale is a guess.
        interval: Its limits, if it has them. A ± may be an SD, and so is no interval.
    """

    def __init__(self, typed: object) -> None:
        text = str(typed).translate(_SYMBOLS).strip().lower()
        text = re.split(r"\s*(?:±|\+/-)", text)[0]
        limits = re.fullmatch(
            r"(.+?)\s*[(\[](?:(?:95\s*% )?ci[:, ]*)?(.+?)\s*(?:-|to|,\s|;)\s*(.+?)[)\]]", text
        )
        self.text = limits[1] if limits else text
        found = re.fullmatch(r"([<>]?)=?\s*(.+?)\s*(%?)", self.text)
        self.side, digits, percent = found.groups() if found else ("", "", "")
        if re.fullmatch(_THOUSANDS, digits):
            digits = re.sub("[, ']", "", digits)
        digits = digits.replace(",", ".")
        if not re.fullmatch(_NUMBER, digits) or len(digits) > 30:
            raise ValueError(f"{str(typed)[:40]!r} is not a figure such as 0.70, 70% or 9,512.")
        self.number, self.is_percent = Printed(digits), False
        self.is_bare = not percent
        self.interval = (Figure(limits[2]), Figure(limits[3])) if limits else None
        if percent:
            self.as_percent()

    def as_percent(self) -> Self:
        if not self.is_percent:
            self.number, self.is_percent = Printed(Decimal(self.number.text).scaleb(-2)), True
            self.text = self.text.removesuffix("%").strip() + "%"
            for limit in self.interval or ():
                limit.as_percent()
        return self

    def range(self, cut: bool = False) -> Range:
        """What it may stand for. With `cut` it may also have been cut off, or rounded twice."""
        unit = 10**-self.number.digits
        inward, outward = (0.55, 1) if cut else (0.5, 0.5)
        below, above = (outward, inward) if self.number < 0 else (inward, outward)
        # The hair's breadth keeps a true value of exactly 0.705 inside, in floating point.
        low, high = self.number - (below + 1e-6) * unit, self.number + (above + 1e-6) * unit
        return -float("inf") if self.side == "<" else low, (
            float("inf") if self.side == ">" else high
        )


def overlap(one: Range, other: Range) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]
