"""Finds problems, operators and views, so that adding one takes one file or one installed package."""

import importlib
import inspect
import pkgutil
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from types import ModuleType
from typing import Any, NamedTuple

from gadesk.core.spec import Component, plain_name

GROUP = "gadesk.plugins"


class Plugin(NamedTuple):
    """What one entry point leads to: a component, or a module of them."""

    package: str
    components: tuple[type[Component], ...] = ()
    fault: str = ""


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


@cache
def plugins() -> tuple[Plugin, ...]:
    """Those of the installed packages. One that is broken adds nothing, and gadesk goes on without it."""
    try:
        points = list(entry_points(group=GROUP))
    except Exception as error:  # Any package's damaged metadata spoils the whole list.
        return (Plugin("unknown", fault=f"the installed packages cannot be listed ({error})"),)
    return tuple(sorted(map(_load, points), key=lambda plugin: plugin.package))


def _load(point: EntryPoint) -> Plugin:
    package = str(getattr(point.dist, "name", None) or point.name)
    try:
        components = _components_in(point.load())
        for component in components:
            _check(component)
    except (Exception, SystemExit) as error:
        return Plugin(package, fault=f"{type(error).__name__}: {error}")
    return Plugin(package, components)


def _components_in(loaded: object) -> tuple[type[Component], ...]:
    found = {
        value: None
        for value in (vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded])
        if isinstance(value, type) and issubclass(value, Component) and "kind" in vars(value)
        if value.__module__.partition(".")[0] != "gadesk"
    }
    if not found:
        raise TypeError("its entry point leads to no problem, operator or method with a `kind`")
    return tuple(found)


def _check(component: type[Component]) -> None:
    name = component.__name__
    if inspect.isabstract(component):
        raise TypeError(f"{name} lacks {', '.join(sorted(component.__abstractmethods__))}")
    if not (
        isinstance(component.kind, str)
        and component.kind.isidentifier()
        and component.kind == plain_name(component.kind)
    ):
        raise TypeError(f"the kind of {name} must be a name in lower case, such as my_problem")
    if not (isinstance(getattr(component, "title", None), str) and isinstance(component.order, int | float)):
        raise TypeError(f"{name} needs a `title`, and any `order` must be a number")
    component.model_rebuild()
    component.parameters()
