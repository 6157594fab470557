"""What stands for "the best" when there are several objectives: the front, measured by its hypervolume."""

import math

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings
from gadesk.engine.generation import Best, Generation
from gadesk.engine.history import COLUMN
from gadesk.evaluation.fronts import hypervolume, on_front
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, objectives_of
from gadesk.evaluation.task import Task
from gadesk.problems.answers import described

_MEASURES = [COLUMN[name] for name in ("best", "mean", "worst", "best_ever", "deviation")]


def front_as_best(
    task: Task, genomes: Genomes, scores: Floats, earlier: Best | None, number: int, summary: Floats
) -> Best:
    """Its genome is the front's compromise, and its `generation` the last to set a record of hypervolume."""
    front = on_front(scores, task.signs)
    objectives = objectives_of(scores[front], task)
    if len(front):
        costs = objectives * task.signs
        costs -= costs.min(axis=0)
        chosen = front[(costs / (costs.max(axis=0) + 1e-300)).max(axis=1).argmin()]
    else:
        chosen = scores[:, VIOLATION].argmin()
    assert task.reference is not None
    volume, violation = (
        hypervolume(objectives * task.signs, task.reference * task.signs),
        scores[chosen, VIOLATION],
    )
    row = [volume, violation, volume] if violation < math.inf else [-math.inf, math.inf, math.nan]
    record, since = volume, number
    if earlier is not None and (-violation, volume) <= (-earlier.violation, earlier.standing):
        record, since = earlier.standing, earlier.generation
    summary[_MEASURES] = volume, volume, volume, record, 0
    return Best(genomes[chosen].copy(), np.array([row]), since, 1, record)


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
    return {"front": front, "reference": np.asarray(task.reference).tolist()}


def front_sheet(task: Task, generation: Generation) -> Sheet:
    """A row a member: its variables, then its objectives."""
    count = len(described(task).solution(generation.best.genome))
    names = [str(row[0]) for row in described(task).answer(generation.best.genome).rows[:count]]
    members = front_details(task, generation)["front"]
    return Sheet(
        [*names, *(goal.name for goal in task.goals)],
        [each["solution"] + each["objectives"] for each in members],
    )
