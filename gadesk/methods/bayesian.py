"""Bayesian optimisation in batches, for trials that are so dear that each is worth much thought."""

from typing import Protocol, cast, runtime_checkable

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.maths import exps
from gadesk.core.random import integers, normals, uniforms
from gadesk.core.spec import Settings
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep
from gadesk.methods.expected_improvement import Models
from gadesk.methods.state import State

_TRIED, _PARAMETERS = "tried", "model parameters"
_MOST_VARIABLES, _MOST_RECOMMENDED, _MOST_CALLS = 100, 12, 400
_MOST_MODELLED, _CANDIDATES, _LEADERS = 200, 300, 6

_REFINEMENTS, _GUIDES = 16, 20
_CROWDING = 0.25
_DARING = (0.03, 1.0, 0.3)
"""How much the model's doubt counts, for the trials of a batch in turn. The first is its best guess."""


@runtime_checkable
class Batched(Protocol):
    """A task whose trials are made some at a time."""

    @property
    def batch(self) -> int: ...

    @property
    def usual_calls(self) -> int: ...

    @property
    def measured_already(self) -> int: ...

    @property
    def categories(self) -> Integers: ...

    @property
    def is_by_hand(self) -> bool: ...

    @property
    def combinations(self) -> float: ...

    def rounded(self, genomes: Genomes) -> Genomes: ...


class Bayesian(ListedMethod):
    """Bayesian optimisation fits a model to all trials so far, and proposes those with the greatest expected
    improvement. It needs the fewest trials, but thinks longest about each.

    The model is a Gaussian process, which allows for scatter in the results and knows where it is unsure.
    A generation is one batch of trials.
    """

    kind = "bayesian"
    title = "Bayesian optimisation"
    order = 12
    first_samples = 2
    needs = f"an outside program or a laboratory, with up to {_MOST_VARIABLES} numbers or choices"

    @classmethod
    def suits(cls, task: Task) -> bool:
        encoding = task.encoding
        fits = isinstance(encoding, Values | Binary | Permutation) and encoding.length <= _MOST_VARIABLES
        return fits and isinstance(task, Batched)

    @classmethod
    def is_recommended(cls, task: Task, calls: int | None) -> bool:
        if isinstance(task.encoding, Permutation):  # Its model knows places, but not who neighbours whom.
            return False
        budget = calls or cast(Batched, task).usual_calls
        is_small = task.encoding.length <= _MOST_RECOMMENDED and budget <= _MOST_CALLS
        return is_small and task.encoding.space > budget and not (task.constraints.equalities or task.noisy)

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        batched = cast(Batched, task)
        return {"restart": None, "population": max(2, batched.batch), "stop": {"calls": batched.usual_calls}}

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        given, batched = task.starting_genomes(), cast(Batched, task)
        given = task.encoding.random(0, 0) if given is None else given
        if batched.measured_already:  # The first batch should already learn from them.
            genomes = given[: batched.measured_already]
        else:
            own = given[: self._size(task)]
            genomes = np.concatenate([own, _Space(task).spread(own, self._size(task) - len(own), keys)])
        population = Population(genomes, evaluate(genomes, keys.next()))
        return State(population, others={_TRIED: population})

    def _size(self, task: Task) -> int:
        """A population is at least 2, but a batch may be 1."""
        return 1 if self.population == 2 and cast(Batched, task).batch == 1 else self.population

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        tried, space = state.others.get(_TRIED, state.population), _Space(task)
        given, size, arrays = task.starting_genomes(), self._size(task), {}
        own = tried.genomes[:0] if given is None else _untried(given, tried.genomes)[:size]
        if len(own) == size:
            genomes = own
        elif (tried.scores[:, VIOLATION] < np.inf).sum() < min(task.encoding.length + 2, 10):
            genomes = np.concatenate(
                [own, space.spread(np.concatenate([tried.genomes, own]), size - len(own), keys)]
            )
        else:
            earlier = state.recall(
                _PARAMETERS, len(state.arrays.get(_PARAMETERS, ())), task.encoding.length + 2
            )
            if earlier is None or not np.isfinite(earlier).all():
                earlier = np.empty((0, 0))
            modelled = _worth_modelling(tried, task)
            failed = (modelled.scores[:, VIOLATION] == np.inf) & ~evaluate.log.calls.were_skipped(
                modelled.genomes
            )
            models = Models(
                space.points(modelled.genomes), modelled.scores, failed, task, space.unordered, earlier
            )
            genomes = np.concatenate([own, space.promising(models, tried, own, size - len(own), keys)])
            arrays = {_PARAMETERS: models.parameters}
        if not len(genomes):  # All that could be found has been tried.
            return State(state.leader(), state.arrays, {_TRIED: tried}, evaluations=0)
        population = Population(genomes, evaluate(genomes, keys.next()))
        return State(population, arrays, {_TRIED: Population.joined([tried, population])})

    def proof(self, state: State, task: Task) -> str | None:
        tried, combinations = state.others.get(_TRIED), cast(Batched, task).combinations
        if tried is None or len(tried.genomes) < combinations:
            return None
        if len(np.unique(tried.genomes, axis=0)) < combinations:
            return None
        return "Every possible combination has been proposed, and this is the best of those that were scored."

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "This method draws no parents. It proposes the trials that its model finds most promising."

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Spread the first trials evenly, or take the earlier measurements"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Fit a Gaussian process to all trials so far"),
            OutlineStep(1, "Choose the point with the greatest expected improvement"),
            OutlineStep(1, "Assume that it scores as expected, and choose the next, until the batch is full"),
            OutlineStep(1, "Score the batch"),
        ]


def _best_first(scores: Floats, task: Task) -> Integers:
    if not task.has_front:
        return ranking(scores)
    costs = scores[:, OBJECTIVE : OBJECTIVE + len(task.goals)] * task.signs
    beaten_by = [(costs < row).all(axis=1).sum() for row in costs]
    return np.lexsort((beaten_by, scores[:, VIOLATION]))


def _worth_modelling(tried: Population, task: Task) -> Population:
    """Past a limit, the best points and an even sample of the rest."""
    if len(tried.genomes) <= _MOST_MODELLED:
        return tried
    best, rest = np.split(_best_first(tried.scores, task), [_MOST_MODELLED // 2])
    sample = np.linspace(0, len(rest) - 1, _MOST_MODELLED // 2).astype(int)
    return tried.take(np.sort(np.append(best, rest[sample])))


def _untried(genomes: Genomes, tried: Genomes) -> Genomes:
    known = {genome.tobytes() for genome in tried}
    places = {genome.tobytes(): place for place, genome in enumerate(genomes)}
    return np.asarray(genomes[[place for genome, place in places.items() if genome not in known]])


class _Space:
    """A task's genomes as points of the unit cube. An order is the place of each item."""

    def __init__(self, task: Task) -> None:
        encoding, self._task, self._batched = task.encoding, task, cast(Batched, task)
        self._is_order = isinstance(encoding, Permutation)
        highest = encoding.length - 1 if self._is_order else 1
        self._values = (
            encoding
            if isinstance(encoding, Values)
            else Values.alike(encoding.length, 0, highest, whole=True)
        )
        self.unordered = np.isin(np.arange(encoding.length), self._batched.categories)

    def points(self, genomes: Genomes) -> Floats:
        genes = np.argsort(genomes, kind="stable") if self._is_order else genomes
        return self._values.shares(genes.astype(float))

    def _genomes(self, points: Floats) -> Genomes:
        if self._is_order:
            return np.argsort(points, kind="stable").astype(self._task.encoding.dtype)
        genomes = self._values.at_shares(points.clip(0, 1)) + 0.0  # No negative zero, whose bytes differ.
        return self._batched.rounded(genomes).astype(self._task.encoding.dtype)

    def _anywhere(self, count: int, keys: Keys) -> Genomes:
        encoding = self._task.encoding
        if encoding.space <= 10 * count:
            return self._batched.rounded(encoding.numbered(np.arange(int(encoding.space))))
        return self._genomes(uniforms(keys.next(), count * encoding.length).reshape(count, -1))

    def _around(self, genomes: Genomes, count: int, keys: Keys) -> Genomes:
        """At distances from a third of the range to a thousandth, in all variables or in some."""
        points = self.points(genomes)[integers(keys.next(), count, len(genomes))]
        sizes = exps(-1 - 6 * uniforms(keys.next(), count))[:, None]
        draws = uniforms(keys.next(), 2 * points.size).reshape(2, *points.shape)
        moves = normals(keys.next(), points.size).reshape(points.shape)
        steps = np.where(draws[0] < 0.8, sizes * moves, 0)
        # A whole number would otherwise hardly ever move.
        jumps = (draws[1] < 0.5 / points.shape[1]) & self._values.bounds.whole
        return self._genomes(points + np.where(jumps, moves / self._values.choices.clip(1), steps))

    def _along(self, genomes: Genomes, keys: Keys) -> Genomes:
        """Steps from the first few by differences between the others, which follow a slanting valley."""
        points, count = self.points(genomes), 2 * _GUIDES
        starts, ones, others = integers(keys.next(), 3 * count, len(points)).reshape(3, count)
        return self._genomes(
            points[starts // 5] + 0.7 * (points[np.minimum(ones, others)] - points[np.maximum(ones, others)])
        )

    def spread(self, tried: Genomes, count: int, keys: Keys) -> Genomes:
        """Each is the furthest of some random points from those before it, away from the edges."""
        candidates = _untried(self._anywhere(max(_CANDIDATES, 10 * count), keys), tried)
        points, chosen = self.points(candidates), []
        edges = np.where(self._values.bounds.whole, 0.5, np.minimum(points, 1 - points)).min(
            axis=1, initial=0.5
        )
        room = np.square(4 * edges) * points.shape[1] + 1e-9
        for point in self.points(tried):
            room = np.minimum(room, np.square(points - point).sum(axis=1))
        for _ in range(min(count, len(candidates))):
            chosen.append(int(room.argmax()))
            room = np.minimum(room, np.square(points - points[chosen[-1]]).sum(axis=1))
            room[chosen] = -1
        return np.asarray(candidates[chosen])

    def promising(
        self, models: Models, tried: Population, pending: Genomes, count: int, keys: Keys
    ) -> Genomes:
        leaders = tried.genomes[_best_first(tried.scores, self._task)[: _LEADERS * len(self._task.goals)]]
        candidates = newest = np.concatenate(
            [self._anywhere(max(_CANDIDATES, 3 * count), keys), self._around(leaders, _CANDIDATES, keys)]
        )
        promises = np.empty((len(_DARING), 0))
        for _ in range(_REFINEMENTS):
            acquisition = models.acquisition(self.points(newest))
            promises = np.hstack([promises, [acquisition.promise(daring) for daring in _DARING]])
            orders = np.argsort(-promises, kind="stable")
            nearby = self._around(candidates[orders[:, :2].ravel()], _CANDIDATES // 8, keys)
            newest = np.concatenate([nearby, self._along(candidates[orders[0, :_GUIDES]], keys)])
            candidates = np.concatenate([candidates, newest])
        candidates = _untried(candidates, np.concatenate([tried.genomes, pending]))
        # What has given no score is not asked about again, and nor is anything just beside it.
        settled = np.concatenate(
            [tried.genomes[tried.scores[:, VIOLATION] == np.inf][-_MOST_MODELLED:], pending]
        )
        acquisition, chosen = (
            models.acquisition(self.points(np.concatenate([candidates, settled]))),
            list[int](),
        )
        for place in range(len(settled)):
            acquisition.believe(len(candidates) + place, as_score=False)
        points, known = self.points(candidates), self.points(tried.genomes)
        crowded = np.zeros(len(candidates), bool)
        for turn in range(min(count, len(candidates))):
            daring = _DARING[(turn + keys.generation * (count < len(_DARING))) % len(_DARING)]
            promise = acquisition.promise(daring)[: len(candidates)]
            promise[chosen] = -np.inf
            if not crowded.all():
                promise[crowded] = -np.inf
            chosen.append(int(promise.argmax()))
            acquisition.believe(chosen[-1])
            # Two trials that are far nearer to each other than to any known one would tell the same.
            gap = np.square(known - points[chosen[-1]]).sum(axis=1).min()
            crowded |= np.square(points - points[chosen[-1]]).sum(axis=1) <= _CROWDING * gap
        return np.asarray(candidates[chosen])
