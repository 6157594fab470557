"""The fitness file that a user starts from."""

from collections.abc import Callable
from typing import Any, cast

from gadesk.core.resources import RESOURCES


def fitness_template(individual: str, many: str) -> str:
    """`individual` is an encoding or "named". `many` is "batch", "relative" or nothing."""
    fitness = _part(individual)
    if many:
        fitness = fitness.replace("def fitness", "def score") + _part(
            f"named_{many}" if individual == "named" else many
        )
    return _part("head") + fitness + (_part("primitives") if individual == "tree" else "") + _part("picture")


def _part(name: str) -> str:
    return (RESOURCES / "templates" / f"{name}.txt").read_text(encoding="utf-8")


def template_function(source: str) -> Callable[..., Any]:
    names: dict[str, Any] = {}
    exec(source, names)
    return cast(Callable[..., Any], names["fitness"])
