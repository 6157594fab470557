"""Models whose results have names, and may have limits: an outside program's and a laboratory's."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import IN_EDITOR, Settings, dotted
from gadesk.core.text import counted
from gadesk.encodings.values import Values
from gadesk.evaluation.task import Goal
from gadesk.problems.parts.declared import Declared, DeclaredTask
from gadesk.problems.parts.variables import Variable
from gadesk.readers.numbers import parse_number

_LIMIT = re.compile(r"(?P<name>.*?\S)\s*(?P<sign><=|>=|=<|=>|==|[<>=≤≥])\s*(?P<limit>[-+−.\d][^<>=]*)")
_MOST_STEPS_COUNTED = 1000
_USUAL_CALLS = 200
_IN_EDITOR = ("goal", "constraints", "equalities")


class Named(NamedTuple):
    """A result as the user has written it, such as `stress <= 250`."""

    name: str
    sign: int = 1
    """-1 where the limit is a least value."""
    limit: float | None = None
    is_equality: bool = False

    @staticmethod
    def of(text: str) -> "Named":
        found = _LIMIT.fullmatch(text.strip())
        name = (found["name"] if found else text).strip().rstrip("=: ")
        if not name:
            raise InputError("needs a name")
        if re.search("[<>≤≥]", name[1:-1]):
            raise InputError(f"{excerpt(text)} must be a name with at most one limit, as in stress <= 250")
        if found is None:
            return Named(name)
        sign = -1 if set(found["sign"]) & set(">≥") else 1
        return Named(name, sign, parse_number(found["limit"]), set(found["sign"]) == {"="})


class Measured(Declared):
    """A subclass says how the results are come by."""

    example: ClassVar[Settings]
    """What stands in until the user has named the variables."""

    results: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=1000)
    """The name of each objective, and then each constraint as a name with its limit, such as
    "stress <= 250". A constraint without a limit is met where it is at most 0."""
    noisy: bool | None = False
    """Whether the same values can give different results, so that the best are scored many times and judged
    by their mean. If not, nothing is scored twice."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        if "variables" not in given and given.get("file") is None and not given.get("command"):
            given = cls.example | given
        texts, goal = given.get("results", ()), given.get("goal", "minimise")
        texts = [texts] if isinstance(texts, str) else texts
        if isinstance(texts, list | tuple) and texts and all(isinstance(each, str) for each in texts):
            goals = len(re.split(r"[\s,;]+", goal.strip()) if isinstance(goal, str) else np.atleast_1d(goal))
            given |= _counts(texts, goals, given, dotted(place, "results"))
        return super().build(given, place)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not self.variables:
            raise InputError("must list at least one, with its name and range", "variables")
        return self

    def applies(self, name: str) -> bool:
        return super().applies(name) and not (self.results and name in _IN_EDITOR)

    @cached_property
    def named(self) -> list[Named]:
        """Objectives, inequalities and equalities, in that order."""
        named, goals = list(map(Named.of, self.results)), len(self.goal)
        return named[:goals] + sorted(named[goals:], key=lambda each: each.is_equality)


def _counts(texts: Sequence[str], goals: int, given: Settings, place: str) -> Settings:
    """The numbers of constraints, which follow from the results."""
    named = []
    for index, text in enumerate(texts, 1):
        try:
            named.append(Named.of(text))
        except InputError as error:
            raise InputError(error.cause, f"{place}.{index}") from None
    if len(named) < goals or any(each.limit is not None for each in named[:goals]):
        raise InputError(f"must begin with the names of {counted(goals, 'objective')}, without limits", place)
    bare = [each.name for each in named[goals:] if each.limit is None]
    if bare and not (given.get("constraints") or given.get("equalities")):
        cause = f"{excerpt(bare[0])} needs a goal of its own or a limit, as in {bare[0]} <= 0"
        raise InputError(cause, place)
    if bare:
        if len(named) - goals != (given.get("constraints") or 0) + (given.get("equalities") or 0):
            raise InputError("must have a name for each objective, constraint and equality", place)
        return {}
    equalities = sum(each.is_equality for each in named)
    return {"constraints": len(named) - goals - equalities, "equalities": equalities}


class MeasuredTask(DeclaredTask):
    problem: Measured
    is_by_hand = False

    @property
    def usual_calls(self) -> int:
        """The budget, if the user gives no stop rule."""
        return _USUAL_CALLS

    @property
    def measured_already(self) -> int:
        """How many of the starting genomes need no trial. They come first."""
        return 0

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        usual = super().goals
        named = zip(usual, self.problem.named, strict=False)
        return tuple(Goal(result.name, goal.maximises) for goal, result in named) or usual

    @cached_property
    def result_names(self) -> tuple[str, ...]:
        """One that has two limits is measured once."""
        return tuple(dict.fromkeys(each.name for each in self.problem.named)) or super().result_names

    @cached_property
    def constraint_names(self) -> list[str]:
        texts = {Named.of(text): text.strip() for text in self.problem.results}
        return [texts[each] for each in self.problem.named[len(self.goals) :]]

    @cached_property
    def _conversion(self) -> tuple[Integers, Floats, Floats]:
        named = self.problem.named
        return (
            np.array([self.result_names.index(each.name) for each in named]),
            np.array([each.limit or 0 for each in named], float),
            np.array([each.sign for each in named], float),
        )

    @cached_property
    def fraction_limits(self) -> dict[str, float]:
        return {
            each.name: each.limit
            for each in self.problem.named
            if each.limit is not None and 0 < each.limit <= 1 and "%" not in each.name
        }

    def values_of(self, results: Floats) -> Floats:
        if not self.problem.results:
            return results
        columns, limits, signs = self._conversion
        return (results[:, columns] - limits) * signs

    @cached_property
    def categories(self) -> Integers:
        """The genes whose values have no order."""
        spans = self.problem.layout.spans
        return np.array(
            [gene for each, span in spans if each.words for gene in range(span.start, span.stop)], int
        )

    def rounded(self, genomes: Genomes) -> Genomes:
        """The nearest ones that are worth proposing. One genome stands for all that mean the same trial."""
        genomes = genomes.copy()
        for variable, span in self.problem.layout.spans:
            if _is_many_to_one(variable) and isinstance(self.encoding, Values):
                values = variable.values(np.array(genomes[:, span].T, float, order="C"))
                genomes[:, span] = [variable.genes_near(each) for each in values.T]
        return genomes

    @cached_property
    def combinations(self) -> float:
        """How many different trials there are, at most."""
        return math.prod(_combinations(variable) for variable, _ in self.problem.layout.spans)


def _is_many_to_one(variable: Variable) -> bool:
    return variable.type in ("order", "pick") or (variable.type == "shares" and bool(variable.step))


def _combinations(variable: Variable) -> float:
    if variable.type == "order":
        return math.prod(map(float, range(1, variable.size + 1)))
    if variable.type == "pick":
        return float(min(math.comb(variable.size, int(variable.choose or 0)), 10**300))
    bounds = variable.bounds_of_genes
    shares = variable.shares
    is_plain = shares is not None and shares.step and not shares.held and shares.low.min() >= 0
    if shares is not None and is_plain and (steps := round(shares.total)) <= _MOST_STEPS_COUNTED:
        ways = [1] + [0] * steps  # For each sum of the parts so far.
        for low, high in zip(map(int, shares.low), map(int, shares.high), strict=True):
            ways = [sum(ways[max(0, total - high) : max(0, total - low + 1)]) for total in range(steps + 1)]
        return float(min(ways[steps], 10**300))
    return math.prod(high - low + 1 if whole or low == high else math.inf for low, high, whole in bounds)
