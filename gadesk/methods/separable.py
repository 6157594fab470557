"""A search along each variable by itself: parabolic interpolation where it promises a gain, and otherwise the
STEP rule of Swarzberg, Seront and Bersini, which halves the interval that could most easily hide one."""

import math
from typing import cast

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import helper, kernel
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.search import NumericSearch, Trials
from gadesk.methods.state import State

MOST_VARIABLES = 1000
_BASE, _TRIED, _COUNTERS = "base", "values tried", "sweeps' counters"
_IDLE, _ENDED, _COUNT = range(3)
_MOST_SWEEPS, _PATIENCE, _GOLDEN = 300, 60, 0.381966


@helper
def _usable(place: float, left: float, right: float, whole: bool) -> float:
    place = np.rint(place) if whole else place
    return place if left < place < right else math.nan


@helper
def _in_a_dip(places: Floats, costs: Floats, wanted: float, whole: bool) -> float:
    """The place that a parabola through three neighbours expects to be lowest, if that is below `wanted`."""
    chosen = math.nan
    for index in range(1, len(places) - 1):
        left, middle, right = places[index - 1], places[index], places[index + 1]
        fall = (costs[index] - costs[index - 1]) / (middle - left)
        rise = (costs[index + 1] - costs[index]) / (right - middle)
        if not (fall <= 0 <= rise and fall < rise):
            continue
        bend = (rise - fall) / (right - left)
        offset = -(fall / bend + middle - left) / 2
        expected = costs[index] - bend * offset * offset
        wider = right - middle if right - middle > middle - left else left - middle
        if abs(wider) > 30 * (right - left - abs(wider)):  # A lopsided parabola creeps up on the minimum.
            offset = math.copysign(
                max(math.sqrt(abs(wider) * (right - left - abs(wider))), abs(offset)), wider
            )
        place = _usable(middle + offset, left, right, whole)
        if place == middle or math.isnan(place):
            place = _usable(middle + _GOLDEN * wider, left, right, whole)
        if expected < wanted and place != middle and not math.isnan(place):
            chosen, wanted = place, expected
    return chosen


@helper
def _in_the_easiest_gap(places: Floats, costs: Floats, wanted: float, whole: bool) -> float:
    chosen, least, span = math.nan, math.inf, places[-1] - places[0]
    for index in range(len(places) - 1):
        left, right = places[index], places[index + 1]
        depths = math.sqrt(min(costs[index] - wanted, 1e300)) + math.sqrt(
            min(costs[index + 1] - wanted, 1e300)
        )
        place = _usable((left + right) / 2, left, right, whole)
        if (
            depths / (right - left) < least
            and not math.isnan(place)
            and (whole or right - left > 1e-10 * span)
        ):
            chosen, least = place, depths / (right - left)
    return chosen


@kernel
def _choose(places: Floats, costs: Floats, whole: Array, exploring: bool, chosen: Floats) -> None:
    """For each variable, the next value to try, or NaN. Its row of `places` rises, with NaN at the end."""
    for gene in range(len(places)):
        count, least, most = 0, math.inf, -math.inf
        while count < places.shape[1] and not math.isnan(places[gene, count]):
            cost = costs[gene, count]
            least, most = min(least, cost), max(most, cost if cost < math.inf else -math.inf)
            count += 1
        own_places, own_costs = places[gene][:count], costs[gene][:count]
        chosen[gene] = math.nan
        if count and not exploring:
            chosen[gene] = _in_a_dip(own_places, own_costs, least - 1e-14 * abs(least), whole[gene])
        if count and math.isnan(chosen[gene]):
            wanted = least - 1e-5 * (most - least) - 1e-300
            chosen[gene] = _in_the_easiest_gap(own_places, own_costs, wanted, whole[gene])


class Separable(NumericSearch):
    """Finds the best value of each variable while the others stand still, and puts those values together.

    That is very quick if the objective is a sum with a term for each variable, however bumpy the terms are.
    If the variables interact, it has to begin again from the best point so far.
    """

    kind = "separable"
    title = "One at a time"
    order = 13
    ended_flag = (_COUNTERS, _COUNT, _ENDED)
    needs = "up to 1,000 numbers, one objective and no constraints"

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and task.encoding.length <= MOST_VARIABLES and not task.constraints.count

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        encoding, trials = cast(Values, task.encoding), Trials(task, evaluate, keys)
        low, high, whole = encoding.bounds
        sweeps = np.shape(state.arrays.get(_TRIED, ()))[-1]
        tried, counters = state.recall(_TRIED, 2, len(low), sweeps), state.recall(_COUNTERS, _COUNT)
        if tried is None or counters is None or counters[_ENDED] or _BASE not in state.others or not sweeps:
            base, counters = state.leader(), np.zeros(_COUNT)
            tried = np.stack([base.genomes.T, np.full((len(low), 1), _costs(base, trials)[0])])
            for bound in (low, high):
                tried = _swept(base, np.where(bound == base.genomes[0], np.nan, bound), tried, trials)
            before = np.full(len(low), np.inf)
        else:
            base, chosen, before = (
                state.others[_BASE].take(slice(1)),
                np.empty(len(low)),
                tried[1].min(axis=1),
            )
            _choose(tried[0], tried[1], whole, sweeps % 8 == 0, chosen)
            tried = _swept(base, np.where(whole, chosen.round(), chosen).clip(low, high), tried, trials)

        gains, expected = tried[1].min(axis=1), True
        improved = bool((gains < before).any())
        if improved:
            best = tried[0, np.arange(len(low)), tried[1].argmin(axis=1)]
            together = trials.score(np.where(np.isnan(best), base.genomes, best.clip(low, high)))
            own = _costs(base, trials)[0]
            with np.errstate(all="ignore"):
                gain = (gains - own).sum()
                expected = abs(_costs(together, trials)[0] - own - gain) <= 1e-6 * abs(gain) + 1e-12 * abs(
                    own
                ) * len(low)
        idle = 0 if improved else counters[_IDLE] + 1
        following = trials.state(base)
        ended = not expected or idle > _PATIENCE or tried.shape[2] > _MOST_SWEEPS or not following.evaluations
        following.arrays = {_TRIED: tried, _COUNTERS: np.array([idle, ended], float)}
        following.others = {_BASE: base}
        return following

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Begin at the best of some random points"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "For each variable, with the others held still:"),
            OutlineStep(2, "Try the bottom of a dip, or else the middle of a gap"),
            OutlineStep(1, "Put each variable's best value together, and score that"),
            OutlineStep(1, "If the gains did not add up, begin again from the best point"),
        ]


def _costs(points: Population, trials: Trials) -> Floats:
    costs = trials.values(points)[:, 0]
    return np.where(np.isnan(costs), np.inf, costs)


def _swept(base: Population, chosen: Floats, tried: Floats, trials: Trials) -> Floats:
    """The values tried and their costs, with one more for each variable that has one chosen."""
    genes, costs = np.flatnonzero(~np.isnan(chosen)), np.full(len(chosen), np.inf)
    if len(genes):
        genomes = np.repeat(base.genomes, len(genes), axis=0)
        genomes[np.arange(len(genes)), genes] = chosen[genes]
        costs[genes] = _costs(trials.score(genomes), trials)
    tried = np.concatenate([tried, np.stack([chosen, costs])[:, :, None]], axis=2)
    return np.take_along_axis(tried, np.argsort(tried[:1], axis=2, kind="stable"), axis=2)


def acts_apart(points: Population, trials: Trials) -> bool:
    """Whether two points keep the sum of their costs when they swap every second variable."""
    pair = points.take(slice(2))
    swapped = np.where(np.arange(pair.genomes.shape[1]) % 2, pair.genomes[::-1], pair.genomes)
    before, after = _costs(pair, trials) / 2, _costs(trials.score(swapped), trials) / 2
    if not np.isfinite([before, after]).all():
        return False
    return bool(abs(before.sum() - after.sum()) <= 1e-12 * np.abs(before).sum())
