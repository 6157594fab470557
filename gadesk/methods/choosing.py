"""An answer that is not simply the individual with the best score."""

from dataclasses import dataclass
from typing import Protocol

from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, Method, OutlineStep, Wrapper
from gadesk.methods.contests import contest_of
from gadesk.methods.state import Best, State


class Chooser(Protocol):
    """What a task offers as its `chooser`, if it has a rule of its own for the answer."""

    @property
    def rule(self) -> str:
        """The rule in words, for the Inside page."""

    def choose(self, population: Population, earlier: Best | None, generation: int) -> Best: ...


@dataclass(frozen=True)
class Choosing(Wrapper):
    """Names the answer after each step, and leaves the population and its scores as they are."""

    chooser: Chooser

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._named(self.inner.start(task, evaluate, keys), None, keys)

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._named(self.inner.take_over(population, task, evaluate, keys), None, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._named(self.inner.step(state, task, evaluate, keys), state.best, keys)

    def _named(self, state: State, earlier: Best | None, keys: Keys) -> State:
        state.best = self.chooser.choose(state.population, earlier, keys.generation)
        return state

    def outline(self) -> list[OutlineStep]:
        return [*self.inner.outline(), OutlineStep(1, self.chooser.rule)]


def with_choice(method: Method, task: Task) -> Method:
    chooser = getattr(task, "chooser", None) or contest_of(task)
    return method if chooser is None else Choosing(method, chooser)
