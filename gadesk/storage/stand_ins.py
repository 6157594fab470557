"""What stands in for a problem or algorithm that this gadesk cannot rebuild, so that its run can be seen."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gadesk.core.arrays import Array, Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.spec import Hidden, Settings, table
from gadesk.encodings.values import Values
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve
from gadesk.engine.stopping import Stop
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.fronts import MOST_OBJECTIVES
from gadesk.evaluation.scores import OBJECTIVE, Population
from gadesk.evaluation.task import Constraints, Evaluation, Goal, Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep
from gadesk.methods.state import State
from gadesk.problems.base import Problem
from gadesk.storage.layout import Member, StoredExperiment, StoredRun, StoredVariant


class Original(NamedTuple):
    """A run or an experiment as it was stored. It is saved unchanged, for a gadesk that can rebuild it."""

    stored: StoredRun | StoredExperiment
    arrays: dict[Member, Array]


class UnknownProblem(Problem):
    """This gadesk does not have the problem of this run, so its genes are shown as plain numbers."""

    kind = "unknown"
    title = "Unknown problem"

    def task_for(self, data: Data) -> Task:
        return _UnknownTask(self, data)


class _UnknownTask(Task):
    @cached_property
    def encoding(self) -> Values:
        low, high = map(tuple, self.data["bounds"].tolist())
        return Values(len(low), low, high, (False,) * len(low))

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        names = self.data.get("names", ["Objective"])
        return tuple(
            Goal(str(name), bool(way)) for name, way in zip(names, self.data["maximises"], strict=True)
        )

    @property
    def optimum(self) -> float | None:
        return float(self.data["optimum"][0]) if "optimum" in self.data else None

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(int(self.data["constraints"][0]))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        raise TypeError("its fitness is unknown")


def unknown_task(genomes: list[Genomes], scores: list[Floats]) -> Task:
    """All that the stored individuals tell: their genes' ranges, and which way the first objective goes."""
    genes = np.concatenate(genomes or [np.zeros((1, 1))]).astype(float)
    fitness, _, objective = np.concatenate(
        [each[:, : OBJECTIVE + 1] for each in scores] or [np.zeros((1, 3))]
    ).T
    if not (genes.size and np.isfinite(genes).all()):
        raise InputError("the genomes are not numbers")
    data = {
        "bounds": np.array([genes.min(axis=0), genes.max(axis=0)]),
        "maximises": np.array([not (fitness * objective < 0).any()]),
        "constraints": np.array([max((each.shape[1] for each in scores), default=3) - OBJECTIVE - 1]),
    }
    return UnknownProblem().load(data)


def unknown_task_of(variant: StoredVariant) -> Task:
    """An experiment stores no individuals, but it does store their goals."""
    if not 1 <= len(variant.goals) <= MOST_OBJECTIVES:
        raise InputError("an experiment's goals are missing")
    names, maximises = map(np.array, zip(*variant.goals, strict=True))
    data = {
        "bounds": np.array([[0.0], [1.0]]),
        "names": names,
        "maximises": maximises,
        "constraints": np.zeros(1),
    }
    return UnknownProblem().load(
        data if variant.optimum is None else data | {"optimum": np.array([variant.optimum])}
    )


class UnknownMethod(ListedMethod):
    """The run can be seen as it was stored, but it cannot go on."""

    kind = "unknown"
    title = "Unknown method"

    reason: Hidden[str]

    def _refuse(self) -> NoReturn:
        raise InputError(self.reason)

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        self._refuse()

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        self._refuse()

    def outline(self) -> list[OutlineStep]:
        return [OutlineStep(0, "The algorithm of this run is unknown")]

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "The algorithm of this run is unknown, so there is no wheel."


def read_only_recipe(task: Task, seed: Any, fault: InputError, what: str = "run") -> Recipe:
    cause = re.sub(r"; choose from [\w, ]+", "; it may need a plugin", str(fault))
    reason = f"this {what} is read-only, since this gadesk cannot rebuild it ({cause})"
    method = UnknownMethod.build({}).model_copy(update={"reason": reason})
    recipe = resolve(
        {"seed": seed, "problem": task, "algorithm": {"preset": "textbook"}, "stop": {"generations": 0}}
    )
    algorithm = recipe.algorithm.model_copy(update={"method": method})
    return recipe.model_copy(update={"algorithm": algorithm, "method": method, "read_only": reason})


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def read_only_variant(task: Task, stored: Settings, fault: InputError) -> Recipe:
    """It keeps what the tables and plots of an experiment go by: its stop rules and its population."""
    recipe = read_only_recipe(task, stored.get("seed"), fault, "experiment")
    population = table(stored.get("algorithm"), "algorithm").get("population")
    if type(population) is not int or population < 1:
        raise InputError("must be a whole number", "algorithm.population")
    algorithm = recipe.algorithm.model_copy(update={"population": population})
    stop = Stop.build(table(stored.get("stop"), "stop"), "stop")
    return recipe.model_copy(update={"algorithm": algorithm, "stop": stop})
