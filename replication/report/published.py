"""The papers' figures, each of which remembers how it was rounded."""

from functools import cache
from typing import Any, Self

import yaml

from replication.paths import DATA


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
        return len(self.text.partition(".")[2])

    @property
    def bounds(self) -> tuple[float, float]:
        half = 0.5 * 10**-self.digits
        return self - half, self + half


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: Printed(node.value))


@cache
def published(study: str) -> dict[str, Any]:
    return yaml.load((DATA / "published" / f"{study}.yml").read_text("utf-8"), _Loader)
