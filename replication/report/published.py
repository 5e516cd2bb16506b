"""The papers' figures, each of which remembers how it was rounded."""

from functools import cache
from typing import Any

import yaml

from replication.auditing.printed import Printed
from replication.paths import DATA


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: Printed(node.value))


@cache
def published(study: str) -> dict[str, Any]:
    return yaml.load((DATA / "published" / f"{study}.yml").read_text("utf-8"), _Loader)
