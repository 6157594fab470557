"""What counts as the best: the simplest of equals or, with several goals, the front's hypervolume."""

import math

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.jit import kernel
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.engine.progress import LANDMARK, has_passed, landmark_at
from gadesk.evaluation.evaluator import Evaluator, LimitReached, NotLogged
from gadesk.evaluation.fronts import corner_beyond, on_front
from gadesk.evaluation.hypervolume import MOST_MEASURED_EXACTLY, hypervolume
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population, objectives_of
from gadesk.evaluation.task import Task
from gadesk.methods.archive import ARCHIVE, EARLIER
from gadesk.methods.bayesian import Batched
from gadesk.methods.state import Best, State
from gadesk.problems.answers import described

_MEASURES = np.array([COLUMN[name] for name in ("best", "mean", "worst", "best_ever", "deviation")])
_SAMPLED = 20
_ROUNDING = 1e-12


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
    if isinstance(task, Batched):  # Its trials are too dear for that.
        return corner_beyond(objectives_of(population.scores, task), task.signs)
    try:
        scores = evaluate(task.encoding.random(_SAMPLED, 0), 0)
    except (LimitReached, NotLogged):
        scores = population.scores
    return corner_beyond(objectives_of(scores, task), task.signs)


def _widened(corner: Floats, worst: Floats) -> Floats:
    """A corner, in costs, beyond a front that lies outside it, as when no random solution is feasible.

    It moves to 0 or to a power of ten, so that other runs on the problem are likely to end with the same one.
    """
    widened = corner.copy()
    for objective in np.flatnonzero(worst >= corner):
        exponent = int(f"{worst[objective]:e}".partition("e")[2])
        widened[objective] = 0 if worst[objective] < 0 else float(f"1e{min(exponent + 1, 308)}")
    return widened


@kernel
def _survey_front(
    scores: Floats, signs: Floats, corner: Floats, costs: Floats, ends: Floats
) -> tuple[int, int]:
    """Fills in the costs, and a row each of the least and the greatest.

    Returns the compromise, whose worst cost is the least share of its range, and how many beat the corner.
    """
    for objective in range(len(signs)):
        least, greatest = math.inf, -math.inf
        for who in range(len(scores)):
            cost = costs[who, objective] = signs[objective] * scores[who, OBJECTIVE + objective]
            least = min(least, cost)
            greatest = max(greatest, cost)
        ends[0, objective] = least
        ends[1, objective] = greatest
    compromise, least, inside = 0, math.inf, 0
    for who in range(len(scores)):
        worst, within = 0.0, True
        for objective in range(len(signs)):
            span = ends[1, objective] - ends[0, objective] + 1e-300
            worst = max(worst, (costs[who, objective] - ends[0, objective]) / span)
            within &= costs[who, objective] < corner[objective]
        inside += within
        if worst < least:
            compromise, least = who, worst
    return compromise, inside


def _newest_front(state: State, task: Task) -> Population:
    if ARCHIVE in state.others:
        return state.others[ARCHIVE]
    return state.population.take(on_front(state.population.scores, task.signs))


def _measured(state: State, reference: Floats, number: int, task: Task) -> tuple[Best, Floats, Floats]:
    """The newest front as an answer, with its costs and the least of each."""
    front, volume = _newest_front(state, task), 0.0
    costs = np.empty((len(front.genomes), len(reference)))
    ends = np.empty((2, len(reference)))
    if len(costs):
        corner = reference * task.signs
        chosen, inside = _survey_front(front.scores, task.signs, corner, costs, ends)
        # A built-in problem's corner is the published one, and stays.
        if 4 * inside < len(costs) and (task.is_model or task.reference is None):
            corner = _widened(corner, ends[1])
            reference = corner * task.signs + 0.0  # Adding 0 turns -0 into 0.
        volume = hypervolume(costs, corner)
    else:
        front = state.population
        chosen = int(front.scores[:, VIOLATION].argmin())
    genome = front.genomes[chosen].copy()
    scores = front.scores[chosen : chosen + 1].copy()
    objective = volume if scores[0, VIOLATION] < np.inf else np.nan
    return Best(genome, scores, objective, number, standing=volume, reference=reference), costs, ends[0]


def best_of_front(
    state: State, previous: Generation | None, number: int, evaluate: Evaluator, summary: Floats
) -> Best:
    """Its genome is the front's compromise, and its `generation` the last in which the front got better."""
    if previous is None or previous.best.reference is None:
        reference = _reference(state.population, evaluate)
        previous = None
    else:
        reference = previous.best.reference
    best, costs, ideal = _measured(state, reference, number, evaluate.task)
    volume = best.standing

    if ARCHIVE in state.others:
        best = _best_archive(best, costs, ideal, state, previous)
        volume = best.standing
    elif previous is not None:
        earlier = previous.best
        if (-best.violation, volume) <= (-earlier.violation, earlier.standing):
            best = best._replace(generation=earlier.generation, standing=earlier.standing)
    summary[_MEASURES] = volume, volume, volume, best.standing, 0
    return best


def _best_archive(
    best: Best, costs: Floats, ideal: Floats, state: State, previous: Generation | None
) -> Best:
    """The new archive becomes the answer if it has as much hypervolume, or is noticeably better in ways that
    the hypervolume misses. Otherwise the earlier one stays."""
    landmark = None if previous is None else previous.state.recall(LANDMARK, 3, len(ideal))
    gained = landmark is None or has_passed(landmark, costs, ideal)
    if landmark is None or gained:
        landmark = landmark_at(costs, landmark)
    state.arrays = {**state.arrays, LANDMARK: landmark}
    if previous is None:
        return best

    earlier = previous.best
    if not gained:
        best = best._replace(generation=earlier.generation)
    if EARLIER not in state.others:
        return best
    smaller = best.standing < (1 - _ROUNDING) * earlier.standing
    if smaller and not gained and state.others[EARLIER] is not state.others[ARCHIVE]:
        return earlier
    state.others = {name: each for name, each in state.others.items() if name != EARLIER}
    # A better front does not get a lower figure through rounding, or through the error of an estimate.
    if best.standing < earlier.standing and (not smaller or len(ideal) > MOST_MEASURED_EXACTLY):
        return best._replace(objective=earlier.standing, standing=earlier.standing)
    return best


def front_of(task: Task, generation: Generation) -> Population:
    """The answer: the best archive or else the population's front, in the order of the first objective."""
    front = generation.state.others.get(EARLIER) or _newest_front(generation.state, task)
    front = front.take(np.unique(front.genomes, axis=0, return_index=True)[1])
    return front.take(np.argsort(front.scores[:, OBJECTIVE], kind="stable"))


def front_details(task: Task, generation: Generation) -> Settings:
    if not task.has_front:
        alternatives = described(task).alternatives(generation.genomes, generation.scores)
        return {"front": alternatives} if alternatives else {}
    genomes, scores, _ = front_of(task, generation)
    front = [
        {"objectives": objectives, "solution": described(task).solution(genome)}
        for genome, objectives in zip(genomes, objectives_of(scores, task).tolist(), strict=True)
    ]
    return {"front": front, "reference": np.asarray(generation.best.reference).tolist()}


def front_sheet(task: Task, generation: Generation) -> Sheet:
    """A row a member: its variables, then its objectives."""

    def cells(genome: Genomes) -> list[Cell]:
        solution = described(task).solution(genome)
        if isinstance(solution, dict):  # Its answer has a row for each single value.
            return [row[1] for row in described(task).answer(genome).rows]
        return solution if isinstance(solution, list) else [solution]

    count = len(cells(generation.best.genome))
    names = [str(row[0]) for row in described(task).answer(generation.best.genome).rows[:count]]
    genomes, scores, _ = front_of(task, generation)
    members = zip(genomes, objectives_of(scores, task).tolist(), strict=True)
    rows = [cells(genome) + objectives for genome, objectives in members]
    return Sheet([*names, *(goal.name for goal in task.goals)], rows)
