"""The contract of a search method. A state is a pure function of the one before, the keys and the scores."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.random import derive_key
from gadesk.core.spec import Component, Hidden, Settings
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.state import State
from gadesk.methods.tally import Tally
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene


@dataclass(slots=True)
class Keys:
    """Hands out the keys of one generation's random streams, a block of 256 at a time."""

    seed: int
    generation: int
    rounds: int = 0

    def next(self) -> int:
        self.rounds += 1
        return derive_key(self.seed, self.generation, self.rounds - 1)

    @property
    def last(self) -> int:
        return derive_key(self.seed, self.generation, self.rounds - 1)


class OutlineStep(NamedTuple):
    depth: int
    text: str
    stage: int | None = None
    """The stage of a mating during which it is lit."""


class Method(ABC):
    picture_title: ClassVar[str] = ""

    @abstractmethod
    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State: ...

    @abstractmethod
    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        """The next state. If it finds none of its own arrays, it goes on from the population."""

    @abstractmethod
    def outline(self) -> list[OutlineStep]:
        """Its steps in words, for the Inside page."""

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        """A state for individuals that it has not made, or whose scores have changed."""
        return State(population)

    def is_at_dead_end(self, state: State) -> bool:
        """Whether it has no way to go on from a population in which everyone is invalid."""
        return False

    def proof(self, state: State, task: Task) -> str | None:
        """A sentence, once it has shown that there is no better answer. The run then stops."""
        return None

    def centre(self, state: State, task: Task) -> Genomes | None:
        """A mean of good points, if it keeps one. Under noise that is a better guess than any one of them."""
        return None

    def tally(self, state: State) -> Tally | None:
        """How its independent starts agree, if the history's restarts do not show that."""
        return None

    def remarks(self, state: State) -> list[str]:
        """Sentences on how its work is going, for the Inside page."""
        return []

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        """What is recorded of each state. A state may lack its arrays, as after a restart."""
        return ()

    def picture(self, state: State, task: Task, scene: Scene) -> Picture | None:
        """Its own live picture, which takes the wheel's place."""
        return None

    def population_picture(self, state: State, task: Task) -> Picture | None:
        """For a method whose individuals are parts of a solution, and so are not the genomes on show."""
        return None

    def fitness_of_parts(self, state: State, task: Task) -> Floats | None:
        """For such a method, the fitness of each of those individuals."""
        return None

    def groups(self, state: State) -> list[slice]:
        """The rows of each part of the population that evolves apart."""
        return [slice(0, len(state.population.genomes))]

    def chances(self, population: Population, task: Task, generation: int) -> Floats | None:
        """For one group, each individual's true chance of being any one parent, if parents are drawn."""
        return None

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        """What those chances stand for, or why there are none."""
        return "This method draws no parents, so there is no wheel."


class ListedMethod(Method, Component):
    """A method that a recipe picks by its `kind`.

    Its own settings are ordinary fields. It gets those of the algorithm for which it has a hidden field.
    """

    ignored: ClassVar[tuple[str, ...]] = ()
    """Parameters of its operators that make no difference to it."""
    sequential: ClassVar[bool] = False
    """Whether its population is the candidates in the order in which they were tried."""
    first_samples: ClassVar[int] = 16
    """Under noise, how many fresh scores confirm its first answers."""
    has_islands: ClassVar[bool] = True
    """Whether its population can be divided."""

    population: Hidden[int]

    @classmethod
    def suits(cls, task: Task) -> bool:
        return not task.has_front

    @classmethod
    def form(cls, task: Task) -> Task:
        """The form of a task that it works on, which may have another encoding than the usual one."""
        return task

    @classmethod
    def is_recommended(cls, task: Task, calls: int | None) -> bool:
        """Whether it does better than breeding on a model that it suits, within any budget of calls."""
        return False

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        """Where it departs from the presets, which are made for breeding. `stop` may be among them."""
        return {"restart": None}

    @classmethod
    def uses(cls, name: str) -> bool:
        """Whether it gets this setting of the algorithm."""
        return name in _hidden_fields(cls)

    def generation_size(self, population: int) -> int:
        """The evaluations that a generation usually takes."""
        return population

    def configured(self, settings: Mapping[str, Any]) -> Self:
        return self.model_copy(update={name: value for name, value in settings.items() if self.uses(name)})


@dataclass(frozen=True)
class Wrapper(Method):
    """Adds something to any method. What a subclass does not override is the inner method's."""

    inner: Method

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self.inner.start(task, evaluate, keys)

    def outline(self) -> list[OutlineStep]:
        return self.inner.outline()

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self.inner.take_over(population, task, evaluate, keys)

    def is_at_dead_end(self, state: State) -> bool:
        return self.inner.is_at_dead_end(state)

    def proof(self, state: State, task: Task) -> str | None:
        return self.inner.proof(state, task)

    def centre(self, state: State, task: Task) -> Genomes | None:
        return self.inner.centre(state, task)

    def tally(self, state: State) -> Tally | None:
        return self.inner.tally(state)

    def remarks(self, state: State) -> list[str]:
        return self.inner.remarks(state)

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        return self.inner.measures(task)

    def picture(self, state: State, task: Task, scene: Scene) -> Picture | None:
        return self.inner.picture(state, task, scene)

    def population_picture(self, state: State, task: Task) -> Picture | None:
        return self.inner.population_picture(state, task)

    def fitness_of_parts(self, state: State, task: Task) -> Floats | None:
        return self.inner.fitness_of_parts(state, task)

    def groups(self, state: State) -> list[slice]:
        return self.inner.groups(state)

    def chances(self, population: Population, task: Task, generation: int) -> Floats | None:
        return self.inner.chances(population, task, generation)

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return self.inner.chances_caption(population, task, generation)


@cache
def _hidden_fields(method: type[ListedMethod]) -> frozenset[str]:
    return frozenset(method.model_fields.keys() - method.parameters().keys())


def first_genomes(task: Task, count: int, key: int) -> Genomes:
    """Random genomes, led by any solutions that the user has already."""
    genomes, given = task.encoding.random(count, key), task.starting_genomes()
    if given is not None:
        genomes[: len(given)] = given[:count]
    return genomes
