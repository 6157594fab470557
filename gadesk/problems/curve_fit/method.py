"""A population of Levenberg-Marquardt descents, which start again when they have arrived."""

import math
from dataclasses import dataclass, fields
from typing import cast

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.maths import exps
from gadesk.core.random import uniforms
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import OBJECTIVE, Population, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep
from gadesk.methods.state import Best, State
from gadesk.methods.tally import Tally
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.curve_fit.descent import AGREEING, are_alike, descend, finished, is_plainer
from gadesk.problems.curve_fit.pictures import descents_picture
from gadesk.problems.curve_fit.residuals import Residuals
from gadesk.problems.curve_fit.starts import Draw
from gadesk.problems.curve_fit.task import FitTask
from gadesk.problems.parts.features import feature_columns

_STEPS = 5
"""In one generation."""
_OLDEST = 60
_DRAWS = (8, 48, 2, 24)
"""A descent starts from the best of so many draws. Many find narrow valleys, and few give variety."""
_REMEMBERED = 32
_MOST_SCORED_ROWS = 400_000
_STARTS, _AGREED, _RECORD, _BEST_SUM, _FUTILE, _COUNTERS = range(6)
_MOST_FUTILE = 8


@dataclass
class _Search:
    """What is carried between generations. The sums of squares are on the sample of the rows."""

    values: Floats
    sums: Floats
    damping: Floats
    ages: Floats
    homes: Floats
    """For each line of descents, the best place that it has arrived at."""
    home_sums: Floats
    failures: Floats
    """How many descents in a row have not bettered that. It is -1 for a line that began at the best fit."""
    best: Floats
    counters: Floats
    """Independent starts; those that agree; the best fit's sum on the sample and on all rows; and how many
    of its equals have looked plainer, but were not."""
    seen: Floats
    """The sums of the valleys that were followed on all rows."""

    @staticmethod
    def empty(count: int, length: int) -> "_Search":
        return _Search(
            values=np.zeros((count, length)),
            sums=np.full(count, np.inf),
            damping=np.ones(count),
            ages=np.zeros(count),
            homes=np.zeros((count, length)),
            home_sums=np.full(count, np.inf),
            failures=np.zeros(count),
            best=np.zeros(length),
            counters=np.array([0, 0, np.inf, np.inf, 0]),
            seen=np.full(_REMEMBERED, -1.0),
        )

    @staticmethod
    def recalled(state: State, count: int, length: int) -> "_Search | None":
        empty = _Search.empty(count, length)
        arrays = [state.recall(each.name, *getattr(empty, each.name).shape) for each in fields(empty)]
        found = [each.copy() for each in arrays if each is not None]
        return _Search(*found) if len(found) == len(arrays) else None


class LevenbergMarquardt(ListedMethod):
    """Fits a model by many descents at once, from start values that suit the model and the data.

    Each is a Levenberg-Marquardt descent, in which the parameters that enter linearly are solved for exactly
    (variable projection). One that has arrived starts again with some of its parameters drawn anew.
    """

    kind = "levenberg_marquardt"
    title = "Levenberg-Marquardt from many starts"
    picture_title = "The descents"
    order = 9
    needs = "a model that is fitted to a table"
    has_islands = False

    @classmethod
    def suits(cls, task: Task) -> bool:
        return isinstance(task, FitTask)

    @classmethod
    def form(cls, task: Task) -> Task:
        return cast(FitTask, task).direct_form

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        population = 32
        residuals = cast(FitTask, task).residuals
        generations = 60 + 25 * min(len(residuals.nonlinear), 10) if residuals.nonlinear else 1
        settled = min(population, _most_shown(residuals)) * generations
        return {"restart": None, "population": population, "stop": {"settled": settled}}

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        given = cast(FitTask, task).given_start
        return self._begin(given[None], cast(FitTask, task), evaluate, keys)

    def _begin(self, given: Floats, task: FitTask, evaluate: Evaluator, keys: Keys) -> State:
        """The first descents keep whatever numbers are `given`."""
        search = _Search.empty(self.population, given.shape[1])
        kept = np.full(search.values.shape, np.nan)
        kept[: len(given)] = given[: self.population]
        with np.errstate(all="ignore"):
            trials = _start_anew(search, np.arange(self.population), kept, task.residuals, keys)
            if not task.residuals.nonlinear:
                search.values[:] = task.residuals.refined(task.residuals.projected(search.values[:1])[0][0])
        genomes = search.values[_shown(search, task.residuals)]
        population = Population(genomes, evaluate(genomes, keys.next()))
        return State(population, vars(search), trials=trials)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        residuals = cast(FitTask, task).residuals
        search = _Search.recalled(state, self.population, task.encoding.length)
        if search is None or not residuals.nonlinear:
            return self._begin(state.leader().genomes, cast(FitTask, task), evaluate, keys)
        with np.errstate(all="ignore"):
            ended, trials = _advance(search, residuals.sample)
            if len(ended):
                _consider(search, ended[search.sums[ended].argmin()], residuals)
                kept = _next_starts(search, ended, residuals.sample, keys)
                trials += _start_anew(search, ended, kept, residuals, keys)
        rows = _shown(search, residuals)
        genomes = search.values[rows]
        has_best = search.counters[_BEST_SUM] < np.inf
        if has_best:
            genomes[search.sums[rows].argmax()] = search.best
        population = Population(genomes, evaluate(genomes, keys.next()))
        best = _answer(population, search.best if has_best else None, state.best, residuals, keys.generation)
        return State(population, vars(search), best=best, trials=trials)

    def proof(self, state: State, task: Task) -> str | None:
        residuals = cast(FitTask, task).residuals
        if residuals.nonlinear or np.isnan(state.population.scores[0, OBJECTIVE]):
            return None
        pivots = residuals.slopes(state.population.genomes[:1])[:-1, 0].diagonal()
        if not pivots.all():  # A term was dropped, and rounding may have been the only reason.
            return None
        return "Proven: the model is linear in its parameters, so least squares gives the best fit at once."

    def tally(self, state: State) -> Tally | None:
        counters = state.recall("counters", _COUNTERS)
        if counters is None:
            return Tally()
        return Tally(counters[_STARTS], counters[_AGREED], -counters[_BEST_SUM], counters[_BEST_SUM])

    def picture(self, state: State, task: Task, scene: Scene) -> Picture:
        genomes, best = state.population.genomes, state.leader().genomes[0]
        return descents_picture(cast(FitTask, task).residuals, genomes, best, feature_columns(task.data))

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Draw start values of sizes that suit the model and the data"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, f"Let each individual take {counted(_STEPS, 'damped Gauss-Newton step')}"),
            OutlineStep(1, "After each, solve for the linear parameters exactly"),
            OutlineStep(1, "If one has arrived, draw some of its parameters anew"),
            OutlineStep(1, "If that has often failed, draw them all anew"),
        ]


def _most_shown(residuals: Residuals) -> int:
    return max(2, _MOST_SCORED_ROWS // len(residuals.factors))


def _shown(search: _Search, residuals: Residuals) -> Integers:
    """A score takes all rows, so of a very large table's descents only the leading ones get one."""
    return np.sort(np.argsort(search.sums, kind="stable")[: _most_shown(residuals)])


def _advance(search: _Search, sample: Residuals) -> tuple[Integers, int]:
    """Returns the descents that have ended, and the number of steps tried."""
    before = search.sums.copy()
    arrived, trials = descend(sample, search.values, search.sums, search.damping, _STEPS)
    search.ages += 1
    record = search.counters[_RECORD]
    gains = before - search.sums
    is_hopeless = (search.ages >= 3) & (20 * gains < search.sums - record * (1 + AGREEING))
    is_stuck = (search.ages >= 4) & (gains <= 1e-10 * search.sums)
    is_over = (
        arrived | is_hopeless | is_stuck | (search.ages >= _OLDEST) | sample.is_near_rounding(search.sums)
    )
    return np.flatnonzero(is_over), trials


def _consider(search: _Search, row: int, residuals: Residuals) -> None:
    """Follows a valley on all rows, if it may hold a better or a plainer fit than the best."""
    sample, counters = residuals.sample, search.counters
    values, reached = search.values[row], float(search.sums[row])
    if _agree(sample, reached, counters[_RECORD]):
        is_promising = counters[_FUTILE] < _MOST_FUTILE and is_plainer(sample, values, search.best)
    else:
        # The sample may rank two valleys wrongly.
        is_promising = reached < counters[_RECORD] * (1 if sample is residuals else 1.02)
        is_promising &= not are_alike(sample, search.seen, reached, AGREEING).any()
    if not is_promising:
        return
    search.seen = np.append(search.seen[1:], reached)
    values = finished(residuals, values)
    total = float(residuals.precise_sums(values[None])[0])
    if are_alike(residuals, total, counters[_BEST_SUM]):
        if not is_plainer(sample, values, search.best):
            counters[_FUTILE] += 1
            return
    elif not total < counters[_BEST_SUM]:
        return
    if not _agree(residuals, total, counters[_BEST_SUM]):
        counters[_AGREED] = 0
    search.best = values
    counters[_FUTILE] = 0
    counters[_RECORD] = min(reached, total) if sample is residuals else reached
    counters[_BEST_SUM] = total


def _agree(residuals: Residuals, sums: Floats | float, record: float) -> Array:
    are_exact = residuals.is_near_rounding(np.maximum(sums, record))
    return np.asarray(are_alike(residuals, sums, record, AGREEING) | are_exact)


def _next_starts(search: _Search, ended: Integers, sample: Residuals, keys: Keys) -> Floats:
    """For each descent that has ended, the values that the next one keeps, and NaN for those to draw."""
    own = np.array(sample.nonlinear)
    kept = np.full((len(ended), search.values.shape[1]), np.nan)
    chances = uniforms(keys.next(), 2 * len(ended)).reshape(-1, 2)
    for values, row, (place, count) in zip(kept, ended.tolist(), chances.tolist(), strict=True):
        is_independent = search.failures[row] >= 0
        if search.sums[row] < search.home_sums[row] * (1 - 1e-3) and is_independent:
            search.homes[row] = search.values[row]
            search.home_sums[row] = search.sums[row]
            search.failures[row] = 0
        elif is_independent:
            search.failures[row] += 1
        agrees = bool(_agree(sample, search.sums[row], search.counters[_RECORD]))
        is_lost = search.home_sums[row] == math.inf
        if not is_independent or agrees or is_lost or search.failures[row] >= len(own) - 1:
            search.counters[_STARTS] += is_independent
            search.counters[_AGREED] += is_independent and agrees
            search.home_sums[row] = math.inf
            search.failures[row] = 0
            # The last rows work on the best fit, which gets a model of many terms there sooner.
            if row < 0.7 * len(search.sums) or len(own) == 1 or search.counters[_RECORD] == math.inf:
                continue
            search.homes[row] = search.best
            search.failures[row] = -1
        values[:] = search.homes[row]
        # Neighbours in the formula usually belong to one term, as a peak's position and width do.
        values[own[(int(place * len(own)) + np.arange(1 + int(count * min(3, len(own) - 1)))) % len(own)]] = (
            np.nan
        )
        values[sample.equation.linear] = np.nan
    return kept


def _start_anew(search: _Search, rows: Integers, kept: Floats, residuals: Residuals, keys: Keys) -> int:
    """Returns the number of draws."""
    each = _DRAWS[keys.generation % len(_DRAWS)]
    draw = Draw(residuals.sample, len(residuals.factors), np.repeat(kept, each, axis=0), keys.next())
    values, sums = residuals.sample.projected(draw.values())
    chosen = each * np.arange(len(rows)) + sums.reshape(-1, each).argmin(axis=1)
    search.values[rows] = values[chosen]
    search.sums[rows] = sums[chosen]
    # Some begin with hardly any damping, which suits the narrow valleys of an input that is far from 0.
    search.damping[rows] = exps(-1 - 25 * np.square(np.square(uniforms(keys.next(), len(rows)))))
    search.ages[rows] = 0
    return len(sums)


def _answer(
    population: Population,
    finished_fit: Floats | None,
    earlier: Best | None,
    residuals: Residuals,
    generation: int,
) -> Best:
    """The best finished fit, which is the plainest of its equals, unless another is noticeably better."""
    leader = Best.of(population, int(ranking(population.scores)[0]), generation)
    if earlier is not None and not leader.objective < earlier.objective and not math.isnan(earlier.objective):
        leader = earlier
    if finished_fit is None:
        return leader
    fit = Best.of(population, int((population.genomes == finished_fit).all(axis=1).argmax()), generation)
    if fit.objective > leader.objective and not are_alike(residuals, leader.objective, fit.objective):
        return leader
    is_old = earlier is not None and are_alike(residuals, earlier.objective, fit.objective)
    return fit._replace(generation=earlier.generation) if earlier and is_old else fit
