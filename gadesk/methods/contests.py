"""The contract of a task whose scores depend on the others: on its own population, or on a second one."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.evaluation.evaluator import Evaluator, TooFewCalls
from gadesk.evaluation.scores import Population, best_of, ranking, tabulate
from gadesk.evaluation.task import Evaluation, Task
from gadesk.methods.state import Best
from gadesk.pictures.picture import Picture


class SecondPopulation(ABC):
    """Rivals of another species, a row each. They live in the state, so they are saved and rewound."""

    title: ClassVar[str]
    step: ClassVar[str]
    """What `next` does, for the Inside page."""

    @abstractmethod
    def first(self, key: int) -> Array: ...

    @abstractmethod
    def holds(self, rivals: Array) -> bool:
        """Whether kernels can safely use these, which may come from any file or from other settings."""

    @abstractmethod
    def next(self, rivals: Array, genomes: Genomes, key: int) -> Array:
        """Their next generation, after they have met these genomes. It may use 256 keys."""

    @abstractmethod
    def picture(self, rivals: Array, genomes: Genomes) -> Picture: ...


@dataclass(frozen=True)
class Contest(ABC):
    """What a task with one goal offers as its `contest`. The genetic method is then run by `Coevolution`.

    Scores of different generations cannot be compared, so the answer is the leader of the latest.
    """

    scoring: ClassVar[str] = "Score everyone afresh, among the others"
    rule: ClassVar[str] = "The answer is the leader of the latest generation"
    has_fixed_score: ClassVar[bool] = False
    """Whether the answer is reported with the task's own `evaluate`, which depends on nobody else."""
    keeps_record: ClassVar[bool] = False
    """Whether the answer is the best so far by that score."""

    task: Task

    @property
    def second(self) -> SecondPopulation | None:
        """Without one, the rivals are the population itself."""
        return None

    @abstractmethod
    def scores(self, genomes: Genomes, rivals: Array, evaluate: Evaluator, key: int) -> Floats:
        """The table of scores against these rivals. It adds its calls to the evaluator's.

        When a single population is scored whole, `rivals` is `genomes`. Otherwise the genomes are newborn,
        and are to be compared with parents who have met the same rivals.
        """

    def choose(self, population: Population, earlier: Best | None, generation: int) -> Best:
        order = ranking(population.scores)
        leaders = population.take(order[: 1 + len(order) // 10 if self.keeps_record else 1])
        if self.has_fixed_score:
            leaders = Population(leaders.genomes, _table(self.task.evaluate(leaders.genomes), self.task))
        best = Best.of(leaders, best_of(leaders.scores), generation)
        if earlier is None:
            return best
        if self.keeps_record:
            return earlier if best_of(np.vstack([earlier.scores, best.scores])) == 0 else best
        unchanged = np.array_equal(best.genome, earlier.genome)
        return best._replace(generation=earlier.generation) if unchanged else best


class KernelContest(Contest):
    """For games that are gadesk's own, and are simply played again in a replay."""

    @abstractmethod
    def play(self, genomes: Genomes, rivals: Array) -> Evaluation: ...

    def scores(self, genomes: Genomes, rivals: Array, evaluate: Evaluator, key: int) -> Floats:
        _afford(len(genomes), evaluate)
        evaluation = self.play(genomes, rivals)
        evaluate.calls += len(genomes)
        return _table(evaluation, self.task)


class LoggedContest(Contest):
    """For an outside fitness that sees a whole population. Its evaluator is never asked for a part of one,
    and must hand each request to the fitness in one piece. Newborns come after the population that they meet.
    """

    def scores(self, genomes: Genomes, rivals: Array, evaluate: Evaluator, key: int) -> Floats:
        everyone = genomes if rivals is genomes else np.concatenate([rivals, genomes])
        _afford(len(everyone), evaluate)
        # A fork can have the same genome in the same row of the same generation, but in other company.
        company = hashlib.blake2b(everyone.tobytes(), digest_size=7).digest()
        earlier = len(evaluate.scored)
        try:
            with evaluate.afresh():
                return evaluate(everyone, key ^ int.from_bytes(company, "little"))[-len(genomes) :]
        finally:
            del evaluate.scored[earlier:]  # Or a score from an unfinished generation could become the answer.


def contest_of(task: Task) -> Contest | None:
    return getattr(task, "contest", None)


def has_passing_answer(task: Task) -> bool:
    """Whether its answer is only the latest leader."""
    contest = contest_of(task)
    return contest is not None and not contest.keeps_record


def sample_of(genomes: Genomes, most: int) -> Genomes:
    """Evenly spaced rows, where meeting them all would cost the square of a large population."""
    count = min(len(genomes), most)
    return np.asarray(genomes[np.arange(count) * len(genomes) // count])


def _table(evaluation: Evaluation, task: Task) -> Floats:
    return tabulate(evaluation, task.maximises, task.constraints)


def _afford(calls: int, evaluate: Evaluator) -> None:
    if evaluate.calls + calls > evaluate.most_calls:
        raise TooFewCalls
