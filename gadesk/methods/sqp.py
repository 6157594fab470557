"""Sequential quadratic programming with damped BFGS updates (Han and Powell), from one start after another.

Steps are in shares of each variable's range, and the first curvature is taken from the first slope, so
nothing depends on units.
"""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.cholesky import cholesky
from gadesk.core.maths.exponential import powers
from gadesk.core.maths.matrices import is_finite, matmul
from gadesk.core.maths.quadratic import Linear, Solved, solve_quadratic
from gadesk.core.random import uniforms
from gadesk.encodings.values import Bounds, Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import FITNESS, VIOLATION, Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.differences import free_genes, measure_slopes
from gadesk.methods.search import NumericSearch, Trials
from gadesk.methods.state import State

MOST_VARIABLES, MOST_CONSTRAINTS = 1000, 2000
POINT = "point"
PINNED = "pinned"
"""An array of a state, with 1 for each gene that the present descent leaves as it is."""
_CURVATURE, _LAST, _PRICES, _COUNTERS = "curvature", "last step", "multipliers", "descent's counters"
_AGE, _UPDATES, _CENTRAL, _ENDED, _SLOW, _COUNT = range(6)
_FIRST_STEP, _MOST_TRIES, _SUFFICIENT = 0.2, 10, 1e-4
_VERY_WIDE = 1e5
_FLATTEST = 1e-5
"""The curvature that is assumed in directions not yet taken, as a share of the first one measured. BFGS mends
too small a guess in one step, but too large a one only in many."""


def _dot(one: Floats, other: Floats) -> float:
    return float(np.add.reduce(one * other))


@kernel
def _move(
    genome: Floats, free: Integers, step: Floats, below: Floats, above: Floats, low: Floats, high: Floats
) -> None:
    """`below` and `above` are the steps that lead to the bounds, which rounding must not miss."""
    for place in range(len(free)):
        gene = free[place]
        genome[gene] += step[place] * (high[gene] - low[gene])
        if abs(step[place] - below[place]) <= 1e-10 * abs(below[place]):
            genome[gene] = low[gene]
        if abs(step[place] - above[place]) <= 1e-10 * abs(above[place]):
            genome[gene] = high[gene]
    for gene in range(len(genome)):
        if genome[gene] <= low[gene] or genome[gene] >= high[gene]:
            genome[gene] = low[gene] if genome[gene] <= low[gene] else high[gene]


@dataclass
class _Memory:
    curvature: Floats
    """The estimate of the Lagrangian's Hessian."""
    last: Floats
    """The last step, and the Lagrangian's gradient before it."""
    prices: Floats
    """For each constraint, its multiplier and its penalty in the merit function."""
    counters: Floats

    @staticmethod
    def recalled(state: State | None, length: int, constraints: int) -> "_Memory":
        shapes = {
            _CURVATURE: (length, length),
            _LAST: (2, length),
            _PRICES: (2, constraints),
            _COUNTERS: (_COUNT,),
        }
        arrays = [None if state is None else state.recall(name, *shape) for name, shape in shapes.items()]
        if any(array is None or not is_finite(array) for array in arrays):
            return _Memory(*(np.zeros(shape) for shape in shapes.values()))
        return _Memory(*(cast(Floats, array).copy() for array in arrays))

    def learn(self, gradient: Floats) -> None:
        """The BFGS update, from the Lagrangian's gradient after the last step."""
        step, change = self.last[0], gradient - self.last[1]
        rise = _dot(step, change)
        square = _dot(step, step)  # It is 0 if the step is tiny.
        if self.counters[_UPDATES] == 0 and rise > 0 and square > 0:
            self.curvature = np.eye(len(step)) * (_FLATTEST * rise / square)
        expected = matmul(step[None], self.curvature)[0]
        expected_rise = _dot(step, expected)
        if not expected_rise > 0:
            return
        if rise <= 0 or (rise < 0.2 * expected_rise and self.prices[0].any()):
            # Powell's damping keeps the estimate positive definite.
            share = 0.8 * expected_rise / (expected_rise - rise)
            change, rise = share * change + (1 - share) * expected, 0.2 * expected_rise
        self.curvature += (change / rise)[:, None] * change - (expected / expected_rise)[:, None] * expected
        self.counters[_UPDATES] += 1

    def factor(self, gradient: Floats, sizes: Floats) -> Floats:
        """Without a usable estimate, the one that gives a first step to suit the `sizes` of the genes."""
        factor = cholesky(self.curvature)
        if factor is None:
            first_step = min(_FIRST_STEP, 100 * sizes.max() or math.inf)
            scale = math.sqrt(_dot(gradient, gradient)) / first_step
            scale = scale if 0 < scale < math.inf else 1.0
            self.curvature, self.counters[_UPDATES] = np.eye(len(gradient)) * scale, 0
            return np.eye(len(gradient)) * math.sqrt(scale)
        return factor


class _Iteration:
    """One measurement of the slopes, and one search along the step that they suggest."""

    def __init__(
        self, point: Population, memory: _Memory, bounds: Bounds, task: Task, trials: Trials
    ) -> None:
        self.point, self._memory, self._trials = point, memory, trials
        self._bounds = bounds
        self._free = free = free_genes(bounds)
        genes, low, high = point.genomes[0][free], bounds.low[free], bounds.high[free]
        self._ranges = high - low
        self._room = (low - genes) / self._ranges, (high - genes) / self._ranges
        self._values = trials.values(point)[0]
        self._reach: Floats | float = 1.0
        if point.scores[0, VIOLATION] > 0:
            # In a very wide box, a full step from outside the constraints often lands where all slopes are 0.
            self._reach = np.where((self._ranges > _VERY_WIDE) & (np.abs(low) <= 1), 0.6, 1)

        central, age = bool(memory.counters[_CENTRAL]), abs(memory.counters[_AGE])
        slopes, bias = measure_slopes(point, bounds, trials, central=central, age=age)
        self._gradient, jacobian = slopes[0], slopes[1:]
        if not len(jacobian) and memory.counters[_UPDATES] > len(free):
            self._gradient -= bias * memory.curvature.diagonal() / 2
        equal, sizes = np.arange(len(jacobian)) >= task.constraints.inequalities, np.abs(genes / self._ranges)
        self._margins = np.zeros(0)
        if len(jacobian):
            # It aims a hair inside each inequality, or rounding would leave it outside half of the time.
            self._margins = ~equal * 1e-14 * np.add.reduce(np.abs(jacobian) * sizes, 1)
        self._linear = Linear(self._values[1:] + self._margins, jacobian, equal)
        if np.count_nonzero(memory.last[0]):
            memory.learn(self._lagrangian_gradient())
        self._factor = memory.factor(self._gradient, sizes)
        self._solved = self._solve(self._gradient, self._linear.values)
        if len(jacobian) and self._solved.consistent:
            multipliers, penalties = memory.prices[0], memory.prices[1]
            multipliers[:] = self._solved.multipliers
            penalties[:] = np.maximum(1.1 * np.abs(multipliers), (penalties + np.abs(multipliers)) / 2)

    def _lagrangian_gradient(self) -> Floats:
        return np.asarray(self._gradient + matmul(self._memory.prices[:1], self._linear.slopes)[0])

    def _solve(self, gradient: Floats, values: Floats) -> Solved:
        low, high = self._room
        return solve_quadratic(
            self._factor, gradient, self._linear._replace(values=values), self._reach * low, high
        )

    def _merit(self, values: Floats) -> float:
        """The cost with penalties or, where the constraints seem to contradict each other, their excess."""
        merit = values[0]
        if len(values) > 1 or not self._solved.consistent:
            excess = self._linear.excess(values[1:] + self._margins)
            if self._solved.consistent:
                merit += _dot(self._memory.prices[1], excess)
            else:
                merit = math.sqrt(np.square(self._solved.weights * excess).sum())
        return math.inf if math.isnan(merit) else float(merit)

    def _linearised(self, step: Floats) -> Floats:
        changes = matmul(self._linear.slopes, step[:, None])[:, 0]
        return np.asarray(self._values + np.concatenate([[_dot(self._gradient, step)], changes]))

    def _try(self, step: Floats) -> tuple[Population, Floats]:
        genomes, (low, high, _) = self.point.genomes.copy(), self._bounds
        _move(genomes[0], self._free, step, *self._room, low, high)
        tried = self._trials.score(genomes)
        return tried, self._trials.values(tried)[0]

    def descend(self) -> float:
        """Moves the point if it can. Returns by how much the merit fell."""
        step, merit = self._solved.step, self._merit(self._values)
        slope = self._merit(self._linearised(step)) - merit
        self._memory.last[:] = 0
        if not slope < -1e-15 * abs(merit):
            return 0
        bend, length = np.zeros(len(step)), 1.0
        is_held = np.count_nonzero(self._solved.multipliers) > 0
        for attempt in range(_MOST_TRIES):
            tried, values = self._try(length * step + length * length * bend)
            reached = self._merit(values)
            if reached <= merit + _SUFFICIENT * length * slope:
                break
            if attempt == 0 and is_held and reached < math.inf:
                # A second-order correction bends the step along curved constraints.
                missed = values[1:] - self._linearised(step)[1:]
                corrected = self._solve(self._gradient, self._linear.values + missed)
                bend = corrected.step - step
                if corrected.consistent and 0 < _dot(bend, bend) < _dot(step, step):
                    continue
                bend[:] = 0
            length = min(max(_parabolas_lowest(merit, slope, length, reached), length / 100), length / 2)
            if -slope * length < 1e-15 * abs(merit):
                return 0
        else:
            return 0

        # A slope costs a call for each variable, so a few more calls to find the lowest place are well spent.
        for _ in range(0 if is_held else 3):
            other = min(_parabolas_lowest(merit, slope, length, reached), 20 * length)
            if abs(other - length) < 0.3 / math.sqrt(len(step)) * length:
                break
            rival, values = self._try(other * step)
            if not self._merit(values) < reached:
                break
            tried, reached, length = rival, self._merit(values), other
        if self._solved.consistent:
            self._memory.last[0] = (tried.genomes - self.point.genomes)[0][self._free] / self._ranges
            self._memory.last[1] = self._lagrangian_gradient()
        self.point = tried
        return merit - reached

    def step_inside(self) -> None:
        """The steps come to a curved limit from outside. This crosses it, by as little as it can."""
        origin, step = self.point, np.zeros(len(self._free))
        taken = (origin.genomes[0, self._free] - self._bounds.low[self._free]) / self._ranges + self._room[0]
        self._room = self._room[0] - taken, self._room[1] - taken
        values, tried = self._trials.values(origin)[0], origin
        slopes = self._linear.slopes
        for margin in (1, 1, 10, 1e2, 1e3, 1e4, 1e5, 1e6):
            if tried.scores[0, VIOLATION] in (0, np.inf):
                return
            expected = matmul(slopes, step[:, None])[:, 0]
            linear = Linear(values[1:] - expected + margin * self._margins, slopes, self._linear.equal)
            solved = solve_quadratic(self._factor, np.zeros(len(step)), linear, *self._room)
            moved, before = solved.step - step, values
            if not (solved.consistent and moved.any()):
                return
            step = solved.step
            tried, values = self._try(step)
            # Broyden's update mends the slopes, so that a curved equality is met to its last digits.
            missed = values[1:] - before[1:] - matmul(slopes, moved[:, None])[:, 0]
            if _dot(moved, moved) > 1e-20:
                slopes = slopes + np.outer(missed / _dot(moved, moved), moved)


def _parabolas_lowest(start: float, slope: float, length: float, reached: float) -> float:
    bend = reached - start - slope * length
    return -slope * length * length / (2 * bend) if bend > 0 else math.inf


class Sqp(NumericSearch):
    """Measures the slopes at one point and steps downhill, along any constraints that are in the way.

    Where the model is smooth, nothing is quicker or more exact, but it only finds the bottom of the valley
    that it starts in. It then starts again at a random place. It does not change whole numbers.
    """

    kind = "sqp"
    title = "Gradient (SQP)"
    order = 12
    ended_flag = (_COUNTERS, _COUNT, _ENDED)
    needs = "one objective, and from 1 to 1,000 real numbers that are free to change"

    @classmethod
    def suits(cls, task: Task) -> bool:
        if not super().suits(task) or task.constraints.count > MOST_CONSTRAINTS:
            return False
        return 0 < len(free_genes(cast(Values, task.encoding).bounds)) <= MOST_VARIABLES

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        encoding, trials = cast(Values, task.encoding), Trials(task, evaluate, keys)
        restarting, bounds = self.has_ended(state), encoding.bounds
        goes_on = POINT in state.others and not restarting
        pinned = state.recall(PINNED, encoding.length) if goes_on else None
        if pinned is not None:
            here = state.others[POINT].genomes[0]
            low, high = (np.where(pinned, here, each) for each in bounds[:2])
            bounds = bounds._replace(low=low, high=high)
        length = len(free_genes(bounds))
        memory = _Memory.recalled(state if goes_on else None, length, task.constraints.count)
        if restarting:
            point, known = trials.score(_random_start(encoding, keys.next())), []
        else:
            point = state.others[POINT].take(slice(1)) if goes_on else state.leader()
            known = [point]

        if point.scores[0, VIOLATION] == np.inf:
            memory.counters[_ENDED] = True
        else:
            with np.errstate(all="ignore"):  # Whatever overflows fails a comparison, and the start ends.
                iteration = _Iteration(point, memory, bounds, task, trials)
                gain = iteration.descend()
                point = iteration.point
                _judge(memory, gain, point, state.leader())
                # A budget may end at any time, so the first feasible point does not wait for the optimum.
                is_due = state.leader().scores[0, VIOLATION] > 0 and memory.counters[_AGE] % 3 == 0
                if memory.counters[_ENDED] or memory.counters[_SLOW] or is_due:
                    iteration.step_inside()
        following = trials.state(*known)
        following.arrays = {
            _CURVATURE: memory.curvature,
            _LAST: memory.last,
            _PRICES: memory.prices,
            _COUNTERS: memory.counters,
        } | ({} if pinned is None else {PINNED: pinned})
        following.others, following.restarts = {POINT: point}, int(restarting)
        return following

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Begin at the best of some random points"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Measure the slopes, by nudging each variable"),
            OutlineStep(1, "Learn the curvature from how the slopes have changed"),
            OutlineStep(1, "Aim for the bottom of that bowl, within the constraints"),
            OutlineStep(1, "Shorten or lengthen the step until it is an improvement"),
            OutlineStep(1, "If there is no way down, start again at a random place"),
        ]


def _random_start(encoding: Values, key: int) -> Genomes:
    """Some are drawn towards 0 by many powers of ten, since bounds are often far too generous."""
    genomes, draws = encoding.random(1, key), uniforms(key + 1, encoding.length + 2)
    low, high, whole = encoding.bounds
    if draws[0] < (0.8 if (high - low).max() > _VERY_WIDE else 0.25):
        least, deepest = np.zeros(encoding.length).clip(low, high), 1 / np.maximum(1e6, 10 * (high - low))
        shrunk = least + (genomes - least) * powers(deepest, (3 * draws[1] + draws[2:]) / 4)
        genomes = np.where(whole, genomes, shrunk.clip(low, high))
    return genomes


def learned_curvature(state: State | None) -> Floats | None:
    """The Hessian of a descent that has taken enough steps to know it."""
    counters = None if state is None else state.recall(_COUNTERS, _COUNT)
    if state is None or counters is None or PINNED in state.arrays:
        return None
    length = len(state.arrays.get(_CURVATURE, ()))
    return state.recall(_CURVATURE, length, length) if counters[_UPDATES] >= 2 * length else None


def _judge(memory: _Memory, gain: float, point: Population, leader: Population) -> None:
    """Decides what follows a step that gained little: finer slopes, or the end."""
    counters, fitness = memory.counters, point.scores[0, FITNESS]
    behind = leader.scores[0, FITNESS] - fitness if leader.scores[0, VIOLATION] == 0 else 0
    counters[_AGE] += 1
    counters[_SLOW] = counters[_SLOW] + 1 if gain <= max(1e-12 * abs(fitness), 1e-4 * behind) else 0
    is_leading = behind <= 0 and point.scores[0, VIOLATION] == 0 and gain > 1e-7 * abs(fitness)
    if counters[_AGE] > 200 + 20 * len(memory.curvature) and not is_leading:
        counters[_ENDED] = True
    elif gain == 0 or counters[_SLOW] >= 3:
        if behind > 1e-6 * abs(fitness) and counters[_SLOW] >= 2:
            counters[_ENDED] = True
        elif not counters[_CENTRAL]:
            counters[_CENTRAL], counters[_SLOW] = True, 1
            memory.last[:] = 0
        else:
            counters[_ENDED] = True
