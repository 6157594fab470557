"""What counts as the best: the simplest of equals or, with several goals, the front's hypervolume."""

from typing import Any

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.evaluation.evaluator import Evaluator, LimitReached, NotLogged
from gadesk.evaluation.fronts import corner_beyond, hypervolume, on_front
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population, objectives_of
from gadesk.evaluation.task import Task
from gadesk.methods.state import Best
from gadesk.problems.answers import described

_MEASURES = [COLUMN[name] for name in ("best", "mean", "worst", "best_ever", "deviation")]
_SAMPLED = 20


def simplest_equal(population: Population, leader: int, task: Task) -> int:
    if task.encoding.linear:
        return leader
    standings = population.scores[:, :OBJECTIVE]
    equals = np.flatnonzero((standings == standings[leader]).all(axis=1))
    return int(equals[task.encoding.simplest(population.genomes[equals])])


def _reference(population: Population, evaluate: Evaluator) -> Floats:
    """The same random solutions set the corner in every run, so that hypervolumes can be compared."""
    task = evaluate.task
    if task.reference is not None:
        return task.reference
    try:
        scores = evaluate(task.encoding.random(_SAMPLED, 0), 0)
    except (LimitReached, NotLogged):
        scores = population.scores
    return corner_beyond(objectives_of(scores, task), task.signs)


def best_of_front(
    population: Population, earlier: Best | None, number: int, evaluate: Evaluator, summary: Floats
) -> Best:
    """Its genome is the front's compromise, and its `generation` the last to set a record of hypervolume."""
    task, scores = evaluate.task, population.scores
    reference = None if earlier is None else earlier.reference
    if reference is None:
        reference, earlier = _reference(population, evaluate), None
    front = on_front(scores, task.signs)
    costs = objectives_of(scores, task)[front] * task.signs
    volume = hypervolume(costs, reference * task.signs)
    if len(front):
        costs -= costs.min(axis=0)
        chosen = front[(costs / (costs.max(axis=0) + 1e-300)).max(axis=1).argmin()]
    else:
        chosen = scores[:, VIOLATION].argmin()

    violation = scores[chosen, VIOLATION]
    record, since = volume, number
    if earlier is not None and (-violation, volume) <= (-earlier.violation, earlier.standing):
        record, since = earlier.standing, earlier.generation
    summary[_MEASURES] = volume, volume, volume, record, 0
    objective = volume if violation < np.inf else np.nan
    genome, own_scores = population.genomes[chosen].copy(), scores[chosen : chosen + 1].copy()
    return Best(genome, own_scores, objective, since, standing=record, reference=reference)


def _members(task: Task, generation: Generation) -> Integers:
    """The front without repeats, in the order of the first objective."""
    front = on_front(generation.scores, task.signs)
    front = front[np.unique(generation.genomes[front], axis=0, return_index=True)[1]]
    return front[np.argsort(generation.scores[front, OBJECTIVE], kind="stable")]


def front_details(task: Task, generation: Generation) -> Settings:
    if not task.has_front:
        alternatives = described(task).alternatives(generation.genomes, generation.scores)
        return {"front": alternatives} if alternatives else {}
    front = [
        {
            "objectives": objectives_of(generation.scores[who], task).tolist(),
            "solution": described(task).solution(generation.genomes[who]),
        }
        for who in _members(task, generation)
    ]
    return {"front": front, "reference": np.asarray(generation.best.reference).tolist()}


def front_sheet(task: Task, generation: Generation) -> Sheet:
    """A row a member: its variables, then its objectives."""

    def cells(solution: Any) -> list[Cell]:
        return solution if isinstance(solution, list) else [solution]

    count = len(cells(described(task).solution(generation.best.genome)))
    names = [str(row[0]) for row in described(task).answer(generation.best.genome).rows[:count]]
    rows = [cells(each["solution"]) + each["objectives"] for each in front_details(task, generation)["front"]]
    return Sheet([*names, *(goal.name for goal in task.goals)], rows)
