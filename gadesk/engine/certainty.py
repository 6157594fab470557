"""How sure an answer is: proven, reached by several independent starts, or still improving."""

import math
from bisect import bisect_right
from functools import lru_cache

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.text import counted, number
from gadesk.encodings.permutation import Permutation
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, best_of, tabulate
from gadesk.evaluation.task import Task
from gadesk.methods.archive import ARCHIVE
from gadesk.methods.base import Method
from gadesk.methods.contests import contest_of, has_passing_answer
from gadesk.methods.tally import Tally
from gadesk.methods.tracking import ChangingTask
from gadesk.problems.answers import described

_EVALUATIONS, _BEST_EVER, _DEVIATION = COLUMN["evaluations"], COLUMN["best_ever"], COLUMN["deviation"]
_MOST_ORDERED = 8
_PLAIN_MISS = 1e-4


def has_settled(generation: Generation, history: Floats, evaluations: float) -> bool:
    """Whether the best is much the same as it was so many evaluations before this generation."""
    earlier = bisect_right(history[:, _EVALUATIONS], generation.evaluations - evaluations) - 1
    if earlier < 0:
        return False
    if ARCHIVE in generation.state.others:  # A far corner can hide a front's gains from its hypervolume.
        return generation.best.generation <= earlier
    then, now = history[earlier, _BEST_EVER], generation.best.objective
    if math.isnan(then) or math.isnan(now):
        return math.isnan(now)
    gain = abs(now - history[0, _BEST_EVER])  # A large constant in the objective must not hide progress.
    unnoticeable = 1e-6 * (gain if gain < abs(now) else abs(now)) + 1e-13 * (gain if gain < 1 else 1)
    if generation.best.samples > 1:  # A mean of noisy scores never stands still.
        unnoticeable = (
            history[max(earlier, generation.number - 9) : generation.number + 1, _DEVIATION].min() / 4
        )
    return bool(abs(now - then) <= unnoticeable)


def certainty(
    generation: Generation, history: Floats, task: Task, method: Method, stopped_by: str | None
) -> str:
    """One line on the answer that this generation holds."""
    caveat = described(task).caveat(generation.best.genome) if generation.best.feasible else ""
    return f"{_sureness(generation, history, task, method, stopped_by)} {caveat}".rstrip()


def _sureness(
    generation: Generation, history: Floats, task: Task, method: Method, stopped_by: str | None
) -> str:
    best, history = generation.best, history[: generation.number + 1]
    proof = method.proof(generation.state, task)
    if proof is not None:
        return proof
    if not best.feasible:
        return "Nothing feasible has been found, which does not prove that nothing is."
    doubt = described(task).doubt(best.genome)
    if doubt:
        return doubt
    if has_passing_answer(task):
        return "Scores depend on the others, so this is the latest leader and not a best of all time."
    exact = not task.has_front and best.samples == 1 and not task.noisy
    if exact and task.bound is not None and math.isclose(best.objective, task.bound, rel_tol=1e-12):
        return "Proven: this is the best value that the problem allows."
    if isinstance(task, ChangingTask) and task.at(generation.number).attained(best.scores) >= 1:
        return "Proven: this is the best value that the problem allows since it last changed."

    exact &= contest_of(task) is None  # What follows reads the scores in the history.
    fittest = _fittest_order(task) if exact else None
    if fittest is not None and best.scores[0, FITNESS] >= fittest - 1e-12 * abs(fittest):
        return "Proven: no answer is better. The problem is so small that every order was checked."
    if (
        exact
        and generation.number
        and (history[:, [COLUMN["best"], COLUMN["worst"]]] == best.objective).all()
    ):
        # The history holds only what was kept, which may be alike because it is so good.
        if isinstance(task, OutsideTask) or _seems_flat(task):
            return "Not proven: every point had the same score, so the search had nothing to go by."
        if generation.trials:
            return "Not proven, but every start was improved to this same score."

    improving = stopped_by != "stall" and not has_settled(
        generation, history, max(1, generation.evaluations / 5)
    )
    tally = method.tally(generation.state) or _tally_of_restarts(history, task)
    agreeing = int(tally.agreeing) if exact and tally.is_alike(best.scores[0, FITNESS]) else 1
    shortfall = _shortfall(best.objective, task) if exact and stopped_by != "target" else math.nan
    if shortfall > _PLAIN_MISS:
        advice = "A longer run may well come closer." if improving else "The search has stalled short of it."
        return f"Not the best: this problem's optimum is known to be {number(task.optimum or 0)}. {advice}"
    if agreeing > 1:
        return (
            f"Not proven, but {agreeing:,} of {int(tally.starts):,} independent starts reached this answer."
        )
    if stopped_by == "target":
        return "It meets the target, and no better answer was looked for."
    if improving:
        return "Still improving: a longer run may well find a better answer."
    if abs(shortfall) <= _PLAIN_MISS:
        return f"It is very close to this problem's known optimum, {number(task.optimum or 0)}."
    if exact and tally.starts > 1:
        return f"Not proven: of {int(tally.starts):,} independent starts, no second one reached this answer."
    idle = generation.number - best.generation
    standing = f"has not changed for {counted(idle, 'generation')}" if idle else "has stopped improving"
    return f"Not proven: the best {standing}, but no second start has confirmed it."


def _shortfall(objective: float, task: Task) -> float:
    """How far it is from a known optimum, relative to that. The scale is capped so that 1 always counts."""
    if task.optimum is None or task.is_model or isinstance(task, ChangingTask):
        return math.nan  # A model's optimum is a wish, such as that a cell reaches a value.
    sign = 1 if task.maximises else -1
    return sign * (task.optimum - objective) / max(1, min(abs(task.optimum), 1000))


def _own_scores(task: Task, genomes: Genomes) -> Floats:
    """These are no part of the run, and are not counted in it."""
    return tabulate(task.evaluate(genomes), task.maximises, task.constraints)


@lru_cache(2)
def _fittest_order(task: Task) -> float | None:
    """The best feasible fitness of a permutation of a few things. A model has a method for this."""
    encoding = task.encoding
    if task.is_model or isinstance(task, OutsideTask) or not isinstance(encoding, Permutation):
        return None
    if encoding.length > _MOST_ORDERED:
        return None
    scores = _own_scores(task, encoding.numbered(np.arange(int(encoding.space))))
    return float(scores[best_of(scores), FITNESS])


@lru_cache(2)
def _seems_flat(task: Task) -> bool:
    scores = _own_scores(task, task.encoding.random(16, 0))[:, :OBJECTIVE]
    return bool((scores == scores[0]).all())


def _tally_of_restarts(history: Floats, task: Task) -> Tally:
    if task.starting_genomes() is not None:  # Every start has the user's own design in it.
        return Tally()
    sign = 1 if task.maximises else -1
    fitness = np.where(history[:, COLUMN["violation"]] == 0, sign * history[:, COLUMN["best"]], -np.inf)
    firsts = np.flatnonzero(np.diff(history[:, COLUMN["restarts"]], prepend=-1))
    tally = Tally(spread=float(np.nan_to_num(history[0, _DEVIATION])))
    bests, lengths = np.maximum.reduceat(fitness, firsts), np.diff(firsts, append=len(history))
    if len(bests) > 1 and lengths[-1] < lengths[:-1].min() and bests[-1] < bests.max():
        bests = bests[:-1]  # It was cut short, so it speaks neither for the answer nor against it.
    for reached in bests.tolist():
        tally = tally.with_start(reached)
    return tally
