"""The problems in groups, as the start page and the Problem list offer them."""

import tomllib
from functools import cache
from pathlib import Path

from gadesk.core.resources import RESOURCES
from gadesk.engine.catalogue import problems
from gadesk.problems.base import Problem

OWN = "Your own problem"
_OTHERS = "More problems"


@cache
def _listed() -> dict[str, list[str]]:
    return tomllib.loads((RESOURCES / "groups.toml").read_text(encoding="utf-8"))


def groups() -> dict[str, list[type[Problem]]]:
    """Every problem, under the title of its group. Those of plugins have a group to themselves."""
    left = {problem.kind: problem for problem in problems()}
    grouped = {title: [left.pop(kind) for kind in kinds] for title, kinds in _listed().items()}
    own = grouped.pop(OWN)
    return grouped | ({_OTHERS: list(left.values())} if left else {}) | {OWN: own}


def demonstrations() -> dict[str, list[type[Problem]]]:
    """The groups whose problems need nothing from the user."""
    return {title: members for title, members in groups().items() if title != OWN}


def thumbnail_file(kind: str, *, dark: bool) -> Path:
    return RESOURCES / "thumbnails" / f"{kind}-{'dark' if dark else 'light'}.png"
