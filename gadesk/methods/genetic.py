"""The genetic algorithm."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.memory import COPYING_SECONDS
from gadesk.core.random import KEYS_PER_STAGE
from gadesk.core.spec import Hidden, Settings
from gadesk.core.text import counted, in_a_sentence
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.fronts import rank_fronts
from gadesk.evaluation.scores import FITNESS, Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep, first_genomes
from gadesk.methods.records import ACCEPT, CROSS, EVALUATE, MUTATE, SELECT, Brood
from gadesk.methods.state import State
from gadesk.operators.crossover.base import Crossed, Crossover
from gadesk.operators.improvement.base import Improvement
from gadesk.operators.mutation.base import Mutation
from gadesk.operators.niches import Sharing, shared
from gadesk.operators.replacement.base import Births, Replacement, Replacer
from gadesk.operators.replacement.steady_state import SteadyState
from gadesk.operators.selection.base import Selection, Selector

CREATE_KEYS, SELECT_KEYS, CROSS_KEYS, MUTATE_KEYS, IMPROVE_KEYS, SCORE_KEYS = range(
    0, 6 * KEYS_PER_STAGE, KEYS_PER_STAGE
)
"""Where each stage's keys start within the block of one round of births."""


class _Stages(NamedTuple):
    """What each step needs of the settings. Reading those anew would slow a small generation by 3%."""

    size: int
    elites: int
    selector: Selector
    cross: Callable[[Genomes, Task, int], Crossed]
    mutate: Callable[[Genomes, Task, int], Integers]
    improves: bool
    rounds: Callable[[int, int], Sequence[int]]
    replacer: Callable[[], Replacer]
    radius: float | None


class Genetic(ListedMethod):
    """A population evolves by selection, crossover and mutation."""

    kind = "genetic"
    title = "Genetic algorithm"
    order = 0

    elites: Hidden[int]
    selection: Hidden[Selection]
    crossover: Hidden[Crossover]
    mutation: Hidden[Mutation]
    improvement: Hidden[Improvement]
    replacement: Hidden[Replacement]
    sharing: Hidden[float | None]

    @classmethod
    def suits(cls, task: Task) -> bool:
        return True

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        return {}

    def configured(self, settings: Mapping[str, Any]) -> Self:
        method = super().configured(settings)
        vars(method).pop("_stages", None)
        return method

    @cached_property
    def _stages(self) -> _Stages:
        return _Stages(
            self.population,
            self.elites,
            self.selection,
            self.crossover.cross,
            self.mutation.mutate,
            not self.improvement.idle,
            self.replacement.rounds,
            self.replacement.replacer,
            self.sharing,
        )

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        key = keys.next()
        genomes = first_genomes(task, self.population, key + CREATE_KEYS)
        trials = self.improvement.found(genomes, task, key + IMPROVE_KEYS)
        scores = evaluate(genomes, key + SCORE_KEYS)
        trials += self.improvement.mend(genomes, scores, task, evaluate, key + IMPROVE_KEYS)
        state = self.take_over(Population(genomes, scores), task, evaluate, keys)
        state.trials = trials
        return state

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        if not task.has_front:
            return State(population)
        ranked = population.scores.copy()
        rank_fronts(ranked, task.signs)
        return State(population._replace(ranks=ranked[:, FITNESS].copy()))

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        size, elites, selector, cross, mutate, improves, rounds, replacer, radius = self._stages
        genomes, scores, ranks = state.population
        if ranks is not None:
            scores = state.population.ranked_scores
        if elites >= size or elites > len(genomes):
            elites = min(len(genomes), size - 1)
        copying_seconds = COPYING_SECONDS * genomes.strides[0]
        trials = 0
        broods: list[Brood] = []
        replace = replacer()
        sharing = None if radius is None else Sharing(task, radius)
        changed: Integers | None = None
        for births in rounds(size, elites):
            key, pool = keys.next(), slice(0, len(genomes))
            merits = scores
            if sharing is not None:
                merits, changed = sharing.following(genomes, scores, changed)
            if changed is not None:
                selector = selector.following(merits, changed)
            elif broods:
                selector = self.selection
            selected = selector.select(
                merits, task, keys.generation - 1, births + births % 2, key + SELECT_KEYS
            )
            if births * copying_seconds < threads.LEAST_SECONDS:
                offspring = genomes.take(selected.parents, 0)
            else:
                offspring = _copies(genomes, selected.parents)
            crossed = cross(offspring, task, key + CROSS_KEYS)
            if births % 2:  # With an odd number of places the last child is dropped.
                offspring = offspring[:births]
            mutated = mutate(offspring, task, key + MUTATE_KEYS)
            trials += crossed.trials
            if improves:
                trials += self.improvement.improve(offspring, task, key + IMPROVE_KEYS)
            children = Births(offspring, evaluate(offspring, key + SCORE_KEYS), selected.parents)
            if improves and self.improvement.uses_scores:
                trials += self.improvement.mend(
                    offspring, children.scores, task, evaluate, key + IMPROVE_KEYS
                )
            # After the first round the arrays are this generation's own, and may be overwritten.
            genomes, scores, placed = replace(genomes, scores, children, task, size, bool(broods))
            changed = placed.rows
            broods.append(Brood(key, selected, crossed, mutated, offspring, children.scores, placed, pool))
        made = State(_with_ranks_apart(genomes, scores) if task.has_front else Population(genomes, scores))
        made.trials, made.broods = trials, broods
        return made

    def is_at_dead_end(self, state: State) -> bool:
        return True

    def chances(self, population: Population, task: Task, generation: int) -> Floats | None:
        merits = population.ranked_scores
        if self.sharing is not None:
            merits = shared(task.encoding.traits(population.genomes), merits, self.sharing, task.maximises)
        return self.selection.probabilities(merits, task, generation)

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        caption = self.selection.caption(population.ranked_scores, task, generation)
        return caption if self.sharing is None else f"{caption} Fitness is first shared among neighbours."

    def outline(self) -> list[OutlineStep]:
        crossover, mutation = self.crossover, self.mutation
        unit = mutation.parameters()["rate"].label.lower().removeprefix("rate ")
        accepting = "Accept the children"
        if not self.improvement.idle:
            accepting = f"Improve them: {in_a_sentence(self.improvement.title)}; accept them"
        replacing = f"Replacement: {in_a_sentence(self.replacement.title)}"
        if self.replacement.uses_elites and self.elites:
            replacing += f", with {counted(self.elites, 'elite')}"

        loop, ending = "Until there are enough children:", OutlineStep(1, replacing)
        if isinstance(self.replacement, SteadyState):
            loop = "Two at a time, as many births as individuals:"
            admitting = "Each replaces the worst, if it is better"
            ending = OutlineStep(
                2, admitting if self.replacement.only_better else "They replace the worst two at once"
            )
        return [
            OutlineStep(0, "Make a random population"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Score every individual", EVALUATE),
            OutlineStep(1, loop),
            OutlineStep(2, f"Select two parents: {in_a_sentence(self.selection.title)}", SELECT),
            OutlineStep(
                2, f"Cross them: {in_a_sentence(crossover.title)}, {crossover.rate:g} per pair", CROSS
            ),
            OutlineStep(2, f"Mutate: {in_a_sentence(mutation.title)}, {mutation.rate:g} {unit}", MUTATE),
            OutlineStep(2, accepting, ACCEPT),
            ending,
        ]


def _copies(genomes: Genomes, parents: Integers) -> Genomes:
    copies = np.empty((len(parents), genomes.shape[1]), genomes.dtype)
    parents = np.arange(len(genomes))[parents]  # It checks them. If `take` did, it would fill a buffer first.
    threads.split_arrays(
        lambda some, rows: genomes.take(some, 0, rows, "clip"),
        (parents, copies),
        COPYING_SECONDS * copies.nbytes,
    )
    return copies


def _with_ranks_apart(genomes: Genomes, ranked: Floats) -> Population:
    """Replacement has ranked the survivors among parents and children. Their scores stay raw."""
    ranks = ranked[:, FITNESS].copy()
    ranked[ranks > -np.inf, FITNESS] = 0
    return Population(genomes, ranked, ranks)
