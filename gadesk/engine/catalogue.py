"""The problems, methods and operators that gadesk has."""

from functools import cache
from typing import cast

from gadesk.core.discovery import discover
from gadesk.core.errors import InputError, unknown
from gadesk.core.spec import Component, plain_name
from gadesk.engine.own_code import OWN_OPERATORS
from gadesk.engine.recipe import Algorithm
from gadesk.evaluation.task import Task
from gadesk.methods.base import ListedMethod
from gadesk.methods.contests import contest_of
from gadesk.methods.genetic import Genetic
from gadesk.operators.base import Operator
from gadesk.problems.base import Problem

Stage = Operator | ListedMethod
STAGES: dict[str, type[Stage]] = {
    name: parameter.type
    for name, parameter in Algorithm.parameters().items()
    if issubclass(parameter.type, Component)
}


def problems() -> tuple[type[Problem], ...]:
    return discover("gadesk.problems", Problem)


@cache
def _all_operators(stage: str) -> list[type[Stage]]:
    """The generic operators, and the specialists that lie beside their problems."""
    packages = ("gadesk.methods" if stage == "method" else f"gadesk.operators.{stage}", "gadesk.problems")
    found = [operator for package in packages for operator in discover(package, STAGES[stage])]
    return sorted(found, key=lambda operator: (operator.order, operator.kind))


def _keeps_stale_scores(operator: type[Stage], task: Task) -> bool:
    """The other methods remember scores, which in a contest are out of date after one generation."""
    return issubclass(operator, ListedMethod) and operator is not Genetic and contest_of(task) is not None


def _suits(operator: type[Stage], task: Task) -> bool:
    return not _keeps_stale_scores(operator, task) and operator.suits(task.usual_form)


def operators(stage: str, task: Task | None = None) -> list[type[Stage]]:
    """The operators of a stage, or only those that suit a task."""
    return [operator for operator in _all_operators(stage) if task is None or _suits(operator, task)]


def find_problem(kind: object) -> type[Problem]:
    known = {problem.kind: problem for problem in problems()}
    name = plain_name(kind)
    if name not in known:
        raise unknown("problem", kind, known, "problem.kind")
    return known[name]


def find_operator(stage: str, kind: object, task: Task) -> type[Stage]:
    name, place = plain_name(kind), f"algorithm.{stage}.kind"
    if stage in OWN_OPERATORS and name == OWN_OPERATORS[stage].kind:  # It is in no list without a file.
        return cast(type[Stage], OWN_OPERATORS[stage])
    named = [operator for operator in _all_operators(stage) if operator.kind == name]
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
    raise unknown(stage, kind, suitable, place)
