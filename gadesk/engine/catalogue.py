"""The problems, methods and operators that gadesk has, and those that installed packages add."""

from collections.abc import Iterable
from functools import cache
from typing import Any, cast

from gadesk.core.discovery import discover, plugins
from gadesk.core.errors import InputError, unknown
from gadesk.core.spec import Component, plain_name
from gadesk.engine.own_code import OWN_OPERATORS
from gadesk.engine.recipe import Algorithm
from gadesk.evaluation.task import Task
from gadesk.methods.base import ListedMethod
from gadesk.methods.contests import contest_of
from gadesk.methods.genetic import Genetic
from gadesk.operators.base import Operator
from gadesk.operators.own.base import KIND
from gadesk.problems.base import Problem

Stage = Operator | ListedMethod
STAGES: dict[str, type[Stage]] = {
    name: parameter.type
    for name, parameter in Algorithm.parameters().items()
    if issubclass(parameter.type, Component)
}


_FAMILIES: dict[str, Any] = {"problem": Problem, **STAGES}
_faults: dict[tuple[str, str], None] = {}


def _built_in(stage: str) -> list[Any]:
    """The generic operators, and the specialists that lie beside their problems."""
    if stage == "problem":
        return list(discover("gadesk.problems", Problem))
    packages = ("gadesk.methods" if stage == "method" else f"gadesk.operators.{stage}", "gadesk.problems")
    return [operator for package in packages for operator in discover(package, STAGES[stage])]


@cache
def _added() -> dict[Any, str]:
    """What plugins add, each with its package. None may take a kind that recipes already use."""
    added: dict[Any, str] = {}
    for plugin in plugins():
        if plugin.fault:
            _faults[plugin.package, plugin.fault] = None
        for component in (each for each in plugin.components if each not in added):
            family = next((name for name, base in _FAMILIES.items() if issubclass(component, base)), None)
            if family is None:
                _faults[plugin.package, f"{component.__name__} is no problem, operator or method"] = None
                continue
            rivals = [*_built_in(family), *(each for each in added if issubclass(each, _FAMILIES[family]))]
            if component.kind in (KIND, "unknown", *(each.kind for each in rivals)):
                _faults[plugin.package, f"there is a {family} of the kind {component.kind} already"] = None
            else:
                added[component] = plugin.package
    return added


def plugin_faults() -> list[tuple[str, str]]:
    """Each package of which something had to be left out, and why."""
    _added()
    return list(_faults)


def plugin_warnings() -> list[str]:
    return [
        f"The plugin {package} is left out, wholly or in part ({fault})" for package, fault in plugin_faults()
    ]


@cache
def _all_of(family: str) -> tuple[Any, ...]:
    """Plugins come last, so that what stands first in a list stays gadesk's own."""
    added = [each for each in _added() if issubclass(each, _FAMILIES[family])]
    return tuple(
        each
        for part in (_built_in(family), added)
        for each in sorted(part, key=lambda each: (each.order, each.kind))
    )


@cache
def _by_kind(family: str) -> dict[str, list[Any]]:
    """Operators for different encodings may share a kind."""
    by_kind: dict[str, list[Any]] = {}
    for component in _all_of(family):
        by_kind.setdefault(component.kind, []).append(component)
    return by_kind


def problems() -> tuple[type[Problem], ...]:
    return _all_of("problem")


def _all_operators(stage: str) -> tuple[type[Stage], ...]:
    return _all_of(stage)


def _unknown(what: str, kind: object, known: Iterable[str], place: str) -> InputError:
    """The kind may be one of a plugin that is broken."""
    error = unknown(what, kind, known, place)
    return InputError(" ".join([error.cause, *(f"[{each}]" for each in plugin_warnings())]), place)


def _keeps_stale_scores(operator: type[Stage], task: Task) -> bool:
    """The other methods remember scores, which in a contest are out of date after one generation."""
    return issubclass(operator, ListedMethod) and operator is not Genetic and contest_of(task) is not None


def _suits(operator: type[Stage], task: Task) -> bool:
    try:
        return not _keeps_stale_scores(operator, task) and operator.suits(task.usual_form)
    except Exception as error:  # Every recipe asks this of every method, so a plugin could stop them all.
        if operator not in _added():
            raise
        _faults[_added()[operator], f"{operator.__name__}.suits raised {type(error).__name__}: {error}"] = (
            None
        )
        return False


def operators(stage: str, task: Task | None = None) -> list[type[Stage]]:
    """The operators of a stage, or only those that suit a task."""
    return [operator for operator in _all_operators(stage) if task is None or _suits(operator, task)]


def find_problem(kind: object) -> type[Problem]:
    known = _by_kind("problem")
    name = plain_name(kind)
    if name not in known:
        raise _unknown("problem", kind, known, "problem.kind")
    return cast(type[Problem], known[name][0])


def find_operator(stage: str, kind: object, task: Task) -> type[Stage]:
    name, place = plain_name(kind), f"algorithm.{stage}.kind"
    if stage in OWN_OPERATORS and name == OWN_OPERATORS[stage].kind:  # It is in no list without a file.
        return cast(type[Stage], OWN_OPERATORS[stage])
    named: list[type[Stage]] = _by_kind(stage).get(name, [])
    for operator in named:
        if _suits(operator, task):
            return operator
    suitable = [operator.kind for operator in operators(stage, task)]
    if named:
        subject = f"{task.problem.kind} with its {task.usual_form.encoding.name} encoding"
        reason = f"needs {named[0].needs}" if named[0].needs else f"does not suit {subject}"
        if _keeps_stale_scores(named[0], task):
            reason = "does not suit scores that depend on the others"
        raise InputError(f"{name} {reason}; choose from {', '.join(suitable)}", place)
    raise _unknown(stage, kind, suitable, place)
