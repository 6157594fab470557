"""Finds problems, operators and views, so that adding one takes one file."""

import importlib
import pkgutil
from functools import cache
from typing import Any


@cache
def discover(package_name: str, base: type) -> tuple[Any, ...]:
    """The subclasses of `base` with a `kind` that are defined anywhere in a package, in menu order."""
    package = importlib.import_module(package_name)
    found: list[Any] = []
    for entry in pkgutil.walk_packages(package.__path__, f"{package_name}."):
        for value in vars(importlib.import_module(entry.name)).values():
            defined_here = isinstance(value, type) and value.__module__ == entry.name
            if defined_here and issubclass(value, base) and "kind" in vars(value):
                found.append(value)
    return tuple(sorted(found, key=lambda component: (component.order, component.kind)))
