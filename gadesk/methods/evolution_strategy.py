"""The classical evolution strategies of Rechenberg and Schwefel. Steps are shares of the ranges."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import exp, exps, logs
from gadesk.core.memory import copy
from gadesk.core.random import first_state, next_below, normals, stream_from_state
from gadesk.core.spec import ADVANCED, Settings, Unset
from gadesk.encodings.values import Values, settle
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import OBJECTIVE, Population, beats, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.plane import DISTRIBUTION, NOT_YET, Plane, step_size
from gadesk.methods.search import NumericSearch, random_sample
from gadesk.methods.state import State
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

PARENTS, STEPS, _COUNTERS = "parents", "parents' steps", "evolution strategy's counters"
_IDLE, _ENDED, _SUCCESS, _COUNT = range(4, 8)
"""Before these come the fitness and violation of this start's best child, and of its best median child."""
_RECOMBINATIONS = ("intermediate", "discrete", "none")
_INTERMEDIATE, _DISCRETE, _NONE = range(3)
_FINEST_STEP, _WIDEST_STEP, _DAMPING = 1e-14, 0.5, 3


@helper
def _moved(value: float, step: float, draw: float, low: float, high: float, least: float) -> float:
    """A value that leaves its range is mirrored in. `least` is the least step of a whole number, or 0."""
    value += max(step * (high - low), least) * draw
    value = 2 * high - value if value > high else value
    return settle(2 * low - value if value < low else value, low, high, least > 0)


@kernel
def _recombine(parents: Floats, steps: Floats, how: int, key: int, children: Floats, own: Floats) -> None:
    """The last parent and its steps are the means of the others."""
    stream = stream_from_state(first_state(key))
    count = len(parents) - 1
    for child in range(len(children)):
        parent = next_below(stream, count) if how == _NONE else count
        for gene in range(own.shape[1]):
            own[child, gene] = steps[parent, gene]
        for gene in range(children.shape[1]):
            children[child, gene] = parents[next_below(stream, count) if how == _DISCRETE else parent, gene]


def _learning_rates(length: int, steps: int) -> tuple[float, float]:
    """The deviations of the logarithm of a factor that all steps share, and of each one's own."""
    return 1 / math.sqrt(2 * length), 1 / math.sqrt(2 * math.sqrt(length)) if steps > 1 else 0.0


@kernel
def _mutate_steps(steps: Floats, draws: Floats, shared_rate: float, own_rate: float) -> None:
    """Schwefel's log-normal rule. Each row of draws has one for each step, and one that they share."""
    for child in range(len(steps)):
        for gene in range(steps.shape[1]):
            factor = exp(shared_rate * draws[child, -1] + own_rate * draws[child, gene])
            steps[child, gene] = min(max(steps[child, gene] * factor, _FINEST_STEP / 1000), _WIDEST_STEP)


@kernel
def _mutate(children: Floats, steps: Floats, draws: Floats, limits: Floats) -> None:
    low, high, least = limits[0], limits[1], limits[2]
    for child in range(len(children)):
        for gene in range(len(low)):
            step = steps[child, min(gene, steps.shape[1] - 1)]
            children[child, gene] = _moved(
                children[child, gene], step, draws[child, gene], low[gene], high[gene], least[gene]
            )


@kernel
def _judge_child(child: Floats, parent: Floats, wanted: float, steps: Floats) -> bool:
    """The one-fifth rule, applied a little after each child: the step stays put if `wanted` succeed."""
    succeeds = not beats(parent, 0, child, 0)
    steps[0, 0] = min(max(steps[0, 0] * exp((succeeds - wanted) / _DAMPING), _FINEST_STEP / 2), _WIDEST_STEP)
    return succeeds


@kernel
def _update_records(scores: Floats, order: Integers, records: Floats) -> bool:
    """The median counts too, since one lucky child can stand for long while the rest catch up."""
    improved = False
    for record in range(2):
        child = order[record * len(order) // 2]
        if beats(scores, child, records, record):
            copy(scores[child][:OBJECTIVE], records[record])
            improved = True
    return improved


@lru_cache(8)
def _limits(encoding: Values) -> Array:
    """The bounds, and steps with which a child often has one whole number changed, but seldom many."""
    low, high, whole = encoding.bounds
    return np.array([low, high, whole * 0.5 / math.sqrt(2 * logs(max(whole.sum(), 1) + 1))])


class EvolutionStrategy(NumericSearch):
    """Children are parents plus steps from a bell curve, and the size of those steps adapts as well.

    With one parent, the steps grow when more than a fifth of the children succeed, and otherwise shrink. With
    several, each carries its own step size, which is mutated and inherited. The population is the number of
    children in a generation (lambda).
    """

    kind = "evolution_strategy"
    title = "Evolution strategy"
    picture_title = DISTRIBUTION
    order = 9
    ended_flag = (_COUNTERS, _COUNT, _ENDED)

    scheme: Literal["comma", "plus", "one_plus_one"] = "comma"
    """Who the next parents are. Comma: the best children, so that no one lives twice. Plus: the best of
    children and parents. One plus one: a single parent, which each child replaces unless it is worse."""

    parents: Annotated[int | None, Unset("a quarter")] = Field(None, ge=1, le=1_000_000, examples=[5])
    """How many live on as parents (mu). A seventh to a quarter of the population is usual."""

    recombination: Literal["intermediate", "discrete", "none"] = "intermediate"
    """Where a child starts before it is mutated: at the mean of all parents, with each variable from a
    random parent, or as a copy of one. In the first two it inherits the mean of their steps."""

    steps: Literal["one", "each_variable"] = Field("one", title="Step sizes")
    """One step size makes a round cloud. One for each variable can stretch it along the axes, but needs more
    parents, and cannot turn it as CMA-ES does."""

    success: float = Field(0.2, gt=0, lt=1, title="Successes wanted")
    """The share of successful children at which the step size stays as it is. Rechenberg chose a fifth."""

    spread: Annotated[float, ADVANCED] = Field(0.1, gt=0, le=_WIDEST_STEP, title="First step size")
    """The standard deviation with which each start begins, as a share of each variable's range."""

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        population = max(2, min(40, task.encoding.most_individuals // 8))
        return super().preset(task, calls) | {"population": population}

    def configured(self, settings: Mapping[str, Any]) -> Self:
        children = settings["population"] // settings.get("islands", 1)
        if self.scheme == "comma" and (self.parents or 1) >= children:
            cause = f"must be fewer than the {children:,} children among whom comma selection chooses them"
            raise InputError(cause, "algorithm.method.parents")
        return super().configured(settings)

    def applies(self, name: str) -> bool:
        if name in ("parents", "recombination", "steps"):
            return not self._is_alone
        return name != "success" or self._is_alone

    @property
    def _is_alone(self) -> bool:
        return self.scheme == "one_plus_one"

    @property
    def _mu(self) -> int:
        return 1 if self._is_alone else self.parents or max(1, self.population // 4)

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return random_sample(max(self.population, self._mu), task, evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        if self.has_ended(state):
            restarted = self.start(task, evaluate, keys)
            restarted.restarts = 1
            return restarted
        encoding = cast(Values, task.encoding)
        parents, steps = self._parents(state, encoding.length)
        if evaluate.fresh and self.scheme != "comma":  # Or a parent could live on one lucky score for ever.
            parents = Population(parents.genomes, evaluate(parents.genomes, keys.next()))
        counters = state.recall(_COUNTERS, _COUNT)
        counters = np.array([-np.inf, np.inf] * 2 + [0, 0, np.nan]) if counters is None else counters.copy()

        if self._is_alone:
            children, chosen, counters[_SUCCESS] = self._one_by_one(parents, steps, encoding, evaluate, keys)
        else:
            children, own = self._children(parents, steps, encoding, evaluate, keys)
            chosen = children
            if self.scheme == "plus":  # A child wins a tie, so that the search can drift across a plateau.
                chosen, own = Population.joined([children, parents]), np.concatenate([own, steps])
            best = ranking(chosen.scores)[: self._mu]
            chosen, steps = chosen.take(best), own[best]

        order = ranking(children.scores)
        improved = _update_records(children.scores, order, counters[:_IDLE].reshape(2, 2))
        counters[_IDLE] = 0 if improved else counters[_IDLE] + 1
        patience = 50 + 100 * encoding.length / self.population
        counters[_ENDED] = counters[_IDLE] > patience or steps.max() < _FINEST_STEP
        shown = children if self.scheme == "comma" else Population.joined([parents, children])
        arrays = {STEPS: steps, _COUNTERS: counters}
        return State(shown, arrays, {PARENTS: chosen}, evaluations=self.population)

    def _parents(self, state: State, length: int) -> tuple[Population, Floats]:
        """With a new array of their steps, a row each."""
        width = length if self.steps == "each_variable" and not self._is_alone else 1
        remembered = _recalled(state, length)
        if remembered is None:
            parents = state.population.take(ranking(state.population.scores)[: self._mu])
            return parents, np.full((len(parents.genomes), width), self.spread)
        parents, steps = remembered[0].take(slice(self._mu)), remembered[1][: self._mu]
        if steps.shape[1] != width:
            steps = steps.mean(axis=1, keepdims=True).repeat(width, axis=1)
        return parents, steps.copy()

    def _children(
        self, parents: Population, steps: Floats, encoding: Values, evaluate: Evaluator, keys: Keys
    ) -> tuple[Population, Floats]:
        key, size, length = keys.next(), self.population, encoding.length
        genomes, own = np.empty((size, length)), np.empty((size, steps.shape[1]))
        how = _RECOMBINATIONS.index(self.recombination)
        _recombine(_with_mean(parents.genomes), self._inherited(steps), how, key, genomes, own)
        _mutate_steps(
            own, normals(key + 1, own.size + size).reshape(size, -1), *_learning_rates(length, own.shape[1])
        )
        _mutate(genomes, own, normals(key + 2, genomes.size).reshape(size, -1), _limits(encoding))
        return Population(genomes, evaluate(genomes, keys.next())), own

    def _inherited(self, steps: Floats) -> Floats:
        """The parents' steps, and then their mean."""
        # A plain mean favours large steps. Where children keep their parents' scatter, those would only grow.
        return exps(_with_mean(logs(steps))) if self.recombination == "discrete" else _with_mean(steps)

    def _one_by_one(
        self, parent: Population, steps: Floats, encoding: Values, evaluate: Evaluator, keys: Keys
    ) -> tuple[Population, Population, float]:
        """The children, the last parent and the share that succeeded. It adapts `steps` in place."""
        size, limits, successes = self.population, _limits(encoding), 0
        draws = normals(keys.next(), size * encoding.length).reshape(size, 1, -1)
        children = []
        for draw in draws:
            genome = parent.genomes.copy()
            _mutate(genome, steps, draw, limits)
            children.append(Population(genome, evaluate(genome, keys.next())))
            if _judge_child(children[-1].scores, parent.scores, self.success, steps):
                parent = children[-1]
                successes += 1
        return Population.joined(children), parent, successes / size

    def centre(self, state: State, task: Task) -> Genomes | None:
        if PARENTS not in state.others:
            return None
        encoding = cast(Values, task.encoding)
        shares = encoding.shares(state.others[PARENTS].genomes)
        return np.asarray(encoding.at_shares(shares.mean(axis=0, keepdims=True))[0])

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def mean_step(state: State) -> float:
            return float(state.arrays[STEPS].mean()) if STEPS in state.arrays else math.nan

        def success(state: State) -> float:
            counters = state.recall(_COUNTERS, _COUNT)
            return math.nan if counters is None else float(counters[_SUCCESS])

        rate = Measure("success_rate", "Successes", success, level=self.success)
        return (*step_size(mean_step), rate) if self._is_alone else step_size(mean_step)

    def picture(self, state: State, task: Task, scene: Scene) -> Picture:
        encoding = cast(Values, task.encoding)
        remembered = _recalled(state, encoding.length)
        if remembered is None:
            return NOT_YET
        points, steps = encoding.shares(remembered[0].genomes), remembered[1]
        plane = Plane(task, scene, points.mean(axis=0))
        variances = np.square(steps if self.recombination == "none" else self._inherited(steps)[-1:])
        if not self._is_alone:  # On average, mutating a step size widens it.
            variances *= exps(2 * np.square(_learning_rates(encoding.length, steps.shape[1])).sum())
        variances = np.broadcast_to(variances.mean(axis=0), encoding.length)[plane.genes]
        offsets = (points - plane.centre)[:, plane.genes]
        # Unless children start at the mean, the parents' own scatter adds to that of the steps.
        scatter = (offsets[:, :, None] * offsets[:, None]).mean(axis=0)
        kept = {"intermediate": 0, "discrete": np.eye(len(scatter)), "none": 1}[self.recombination]
        return plane.distribution(np.diag(variances) + scatter * kept)

    def outline(self) -> list[OutlineStep]:
        wanted = "a fifth" if self.success == 0.2 else f"{self.success:g}"
        origins = {
            "intermediate": "at the mean of the parents",
            "discrete": "with each variable from a random parent",
            "none": "as a copy of a random parent",
        }
        rivals = "children" if self.scheme == "comma" else "of children and parents"
        steps = [
            f"Start each of {self.population:,} children {origins[self.recombination]}",
            f"Multiply its step size{'' if self.steps == 'one' else 's'} by a random factor",
            "Add a step from a bell curve to each variable, and score it",
            f"Keep the best {self._mu:,} {rivals}, with their step sizes",
        ]
        if self._is_alone:
            steps = [
                "Add a step from a bell curve to each variable of the parent",
                "If the child is no worse, make it the parent and widen the steps",
                f"If not, narrow them, so that {wanted} of the children succeed",
            ]
        return [
            OutlineStep(0, "Take the best of some random points as parents"),
            OutlineStep(0, "Until a stop rule is met:"),
            *(OutlineStep(1, step) for step in steps),
            OutlineStep(1, "If it has converged, start again elsewhere"),
        ]


def _with_mean(rows: Floats) -> Floats:
    return np.concatenate([rows, rows.mean(axis=0, keepdims=True)])


def _recalled(state: State, length: int) -> tuple[Population, Floats] | None:
    parents = state.others.get(PARENTS)
    for width in (1, length):
        steps = None if parents is None else state.recall(STEPS, len(parents.genomes), width)
        if parents is not None and steps is not None and steps.size and steps.min() > 0:
            return parents, steps.clip(max=_WIDEST_STEP)
    return None
