"""Steepest ascent along a gradient that is measured by finite differences."""

import math
from typing import cast

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import kernel
from gadesk.encodings.values import Values, settle
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import FITNESS, VIOLATION, Population, beats
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.plane import NOT_YET, Plane, step_size
from gadesk.methods.search import NumericSearch, random_sample
from gadesk.methods.state import State
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

PATH, _COUNTERS = "path", "gradient's counters"
_STEP, _ENDED, _COUNT = range(3)
_MOST_VARIABLES, _REMEMBERED = 1000, 30
_NUDGE, _FIRST_STEP, _FINEST_STEP = 1e-8, 0.02, 1e-10
_LENGTHS = np.array([2, 1, 1 / 2, 1 / 8])
"""The multiples of the last step that are tried."""


@kernel
def _nudge(point: Floats, low: Floats, high: Floats, whole: Array, sign: int, probes: Floats) -> None:
    """A probe for each gene. A whole number moves by 1, in the direction of `sign` if there is room."""
    for gene in range(len(point)):
        for other in range(len(point)):
            probes[gene, other] = point[other]
        nudge = sign if whole[gene] else max(_NUDGE * (high[gene] - low[gene]), 1e-14 * abs(point[gene]))
        moved = point[gene] + (nudge if low[gene] <= point[gene] + nudge <= high[gene] else -nudge)
        probes[gene, gene] = settle(moved, low[gene], high[gene], whole[gene])


@kernel
def _line_up(
    here: Floats, points: Floats, scores: Floats, low: Floats, high: Floats, whole: Array, step: float
) -> None:
    """`points` has the point, its probes, and then room for a point at each length along the gradient."""
    point, slopes, steepest = points[0], points[-1], 0.0
    for gene in range(len(point)):
        gain = scores[gene, FITNESS] - here[FITNESS]
        if here[VIOLATION] > 0:
            gain = here[VIOLATION] - scores[gene, VIOLATION]
        slope = gain / (points[1 + gene, gene] - point[gene]) * (high[gene] - low[gene])
        blocked = point[gene] == (high[gene] if slope > 0 else low[gene])
        slopes[gene] = slope if math.isfinite(slope) and not blocked else 0.0
        steepest = max(steepest, abs(slopes[gene]))
    for trial in range(len(_LENGTHS)):
        for gene in range(len(point)):
            share = step * _LENGTHS[trial] * (slopes[gene] / steepest) if steepest > 0 else 0.0
            points[1 + len(point) + trial, gene] = settle(
                point[gene] + share * (high[gene] - low[gene]), low[gene], high[gene], whole[gene]
            )


@kernel
def _choose(scores: Floats, whole: Array, counters: Floats) -> int:
    """The row to move to, with the step adapted. The probe of a real number is too near to be a move."""
    best, first = 0, 1 + len(whole)
    for row in range(first, len(scores)):
        best = row if beats(scores, row, scores, best) else best
    step = min(counters[_STEP] * (_LENGTHS[best - first] if best else _LENGTHS[-1] / 4), 0.5)
    for row in range(1, first):
        if whole[row - 1] and beats(scores, row, scores, best):
            best, step = row, max(step, counters[_STEP])
    counters[_STEP], counters[_ENDED] = step, step < _FINEST_STEP
    return best


def _try_around(
    here: Population, step: float, upwards: int, task: Task, evaluate: Evaluator, keys: Keys
) -> Population:
    """The point, its probes, and the points along its gradient."""
    bounds, length = cast(Values, task.encoding).bounds, task.encoding.length
    points = np.empty((1 + length + len(_LENGTHS), length))
    points[0], probes, line = here.genomes[0], points[1 : 1 + length], points[1 + length :]
    # Under noise, a lucky score would never be beaten.
    own = evaluate(points[:1], keys.next()) if evaluate.fresh else here.scores
    _nudge(points[0], *bounds, 1 if upwards else -1, probes)
    probed = evaluate(probes, keys.next())
    _line_up(own[0], points, probed, *bounds, step)
    return Population(points, np.concatenate([own, probed, evaluate(line, keys.next())]))


class GradientAscent(NumericSearch):
    """Measures the slope along each variable, and steps in the steepest direction: up, or down to minimise.

    It is quick on one smooth hill, zigzags in a narrow valley and stays on the first peak that it finds. It
    then starts again elsewhere. A generation is as many steps as the population has room for, or one.
    """

    kind = "gradient_ascent"
    title = "Gradient ascent"
    picture_title = "Path of the ascent"
    order = 8
    ended_flag = (_COUNTERS, _COUNT, _ENDED)
    needs = f"up to {_MOST_VARIABLES:,} real or whole numbers and one objective"

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and task.encoding.length <= _MOST_VARIABLES

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return random_sample(self.population, task, evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        counters, path = state.recall(_COUNTERS, _COUNT), state.others.get(PATH)
        if counters is not None and counters[_ENDED]:
            restarted = random_sample(1, task, evaluate, keys)
            restarted.restarts = 1
            return restarted
        if counters is None or path is None or not 0 < counters[_STEP] < 1:
            counters, path = np.array([_FIRST_STEP, 0]), State(state.population).leader()
        counters, here = counters.copy(), path.take(slice(-1, None))
        scored, walked = [here], [path]
        for number in range(max(1, self.population // (task.encoding.length + len(_LENGTHS)))):
            tried = _try_around(here, counters[_STEP], (keys.generation + number) % 2, task, evaluate, keys)
            scored.append(tried.take(slice(1, None)))
            best = _choose(tried.scores, cast(Values, task.encoding).bounds.whole, counters)
            if best:
                here = tried.take(slice(best, best + 1))
                walked.append(here)
            if counters[_ENDED]:
                break
        population, path = (
            Population.joined(scored),
            Population.joined(walked).take(slice(-_REMEMBERED, None)),
        )
        return State(population, {_COUNTERS: counters}, {PATH: path}, evaluations=len(population.genomes) - 1)

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def step(state: State) -> float:
            counters = state.recall(_COUNTERS, _COUNT)
            return math.nan if counters is None else float(counters[_STEP])

        return step_size(step)

    def picture(self, state: State, task: Task, scene: Scene) -> Picture:
        if PATH not in state.others:
            return NOT_YET
        points = cast(Values, task.encoding).shares(state.others[PATH].genomes)
        return Plane(task, scene, points[-1]).path(points)

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Start from the best of some random points"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Nudge each variable in turn, to measure its slope"),
            OutlineStep(1, "Try four lengths of step in the steepest direction"),
            OutlineStep(1, "Take the best, or try shorter ones if none is a gain"),
            OutlineStep(1, "If no step gains, start again at a random point"),
        ]
