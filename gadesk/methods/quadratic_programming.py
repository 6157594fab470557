"""A convex quadratic with switches needs no search either: branch and bound solves it exactly."""

import math
from typing import NamedTuple, cast

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import clock
from gadesk.core.maths.cholesky import cholesky
from gadesk.core.maths.quadratic import Linear, solve_quadratic
from gadesk.encodings.values import Values
from gadesk.evaluation.quadratic import MaybeQuadratic, QuadraticProgram
from gadesk.evaluation.scores import VIOLATION, tabulate
from gadesk.evaluation.task import Task
from gadesk.methods.base import OutlineStep
from gadesk.methods.highs import FAILED, OPTIMAL, UNFINISHED, Effort
from gadesk.methods.linear_programming import LinearProgramming
from gadesk.methods.state import State

_NEARLY = 1e-11
_BRANCHES_A_NODE = 3
"""A branch here takes about a third as long as one of the linear solver's."""
_MOST_NODES = 8000
"""If this much effort gives no proof, a search takes over from the best answer so far."""


class _Box(NamedTuple):
    low: Floats
    high: Floats


class _Tree:
    def __init__(self, program: QuadraticProgram) -> None:
        linear, self._curvature = program
        self._costs, self._whole = linear.costs, linear.whole
        self._rows = np.zeros((len(linear.most), len(linear.costs)))
        self._rows[linear.rows, linear.columns] = linear.entries
        equal = linear.least == linear.most
        two_sided = np.isfinite(linear.least)
        self._equal = np.append(equal, np.zeros(two_sided.sum(), bool))
        self._repeats = np.append(np.zeros(len(equal), bool), equal[two_sided])
        """The second half of an equality, which only narrows the bounds."""
        self._rows = np.vstack([self._rows, -self._rows[two_sided]])
        self._most = np.append(linear.most, -linear.least[two_sided])
        self._root = _Box(linear.low, linear.high)
        reach = np.maximum(np.abs(linear.low), np.abs(linear.high))
        self._sizes = (np.abs(self._rows) * reach).sum(axis=1) + np.abs(self._most)
        self._links = np.abs(self._rows[np.count_nonzero(self._rows, axis=1) == 2])

    def _narrowed(self, box: _Box) -> _Box | None:
        """A row with one open column is a bound, and one with no room fixes all of its columns."""
        rows, (low, high) = self._rows, box
        while True:
            is_open = (rows != 0) & (low < high)
            room = self._most - (rows * np.where(rows > 0, low, high)).sum(axis=1)
            if (room < -_NEARLY * self._sizes).any():
                return None
            room = np.where(room <= _NEARLY * self._sizes, 0, room)
            binding, columns = np.nonzero(is_open & ((is_open.sum(axis=1) == 1) | (room == 0))[:, None])
            reach = room[binding] / rows[binding, columns]
            reach = np.where(self._whole[columns], np.trunc(reach * (1 + 1e-9)), reach)
            rises = rows[binding, columns] > 0
            lower, upper = low.copy(), high.copy()
            np.minimum.at(upper, columns[rises], low[columns[rises]] + reach[rises])
            np.maximum.at(lower, columns[~rises], high[columns[~rises]] + reach[~rises])
            if (lower - upper > 1e-9 * (high - low)).any():
                return None
            lower = np.minimum(lower, upper)
            if np.array_equal(lower < upper, low < high):
                return _Box(lower, upper)
            low, high = lower, upper

    def relaxed(self, box: _Box, margin: float = 0) -> Floats | None:
        """The best point if switches may be partly on. It keeps a `margin` inside the inequalities."""
        point, free = box.low.copy(), box.low < box.high
        if not free.any():
            return point
        used = (np.count_nonzero(self._rows[:, free], axis=1) > 1) & ~self._repeats
        rows, equal = self._rows[used], self._equal[used]
        values = (rows * point).sum(axis=1) - self._most[used] + ~equal * margin * self._sizes[used]
        gradient = self._costs + (self._curvature * point).sum(axis=1)
        factor = cast(Floats, cholesky(np.ascontiguousarray(self._curvature[free][:, free])))
        linear = Linear(values, np.ascontiguousarray(rows[:, free]), equal)
        solved = solve_quadratic(factor, gradient[free], linear, 0 * point[free], (box.high - point)[free])
        point[free] += solved.step
        span = box.high - box.low
        point = np.where(point - box.low < 1e-13 * span, box.low, np.minimum(point, box.high))
        return point if solved.consistent else None

    def search(self, branches: int, deadline: float) -> tuple[_Box | None, bool]:
        """The best setting of the switches, and whether no other can be better."""
        best, record, waiting = None, math.inf, [(self._root, -math.inf)]
        while waiting and branches and clock() < deadline:
            wide, bound = waiting.pop()
            box = self._narrowed(wide) if bound < record else None
            point = self.relaxed(box) if box else None
            branches -= 1
            if box is None or point is None:
                continue
            cost = float((point * (self._costs + (self._curvature * point).sum(axis=1) / 2)).sum())
            undecided = self._whole & (box.low < box.high)
            if cost < record and not undecided.any():
                best, record = box, cost
            elif cost < record:
                # The switch with the most behind it comes first, and is tried on before off.
                behind = (self._links * np.abs(point) * ~self._whole).sum(axis=1, keepdims=True)
                weights = ((self._links > 0) * behind).sum(axis=0) + 1e-3 * point
                chosen = np.arange(len(point)) == np.argmax(np.where(undecided, weights, -1))
                waiting.append((_Box(box.low, np.where(chosen, 0, box.high)), cost))
                waiting.append((_Box(np.where(chosen, 1, box.low), box.high), cost))
        return best, not waiting


def _program_of(task: Task) -> QuadraticProgram | None:
    return task.quadratic_program if isinstance(task, MaybeQuadratic) else None


class QuadraticProgramming(LinearProgramming):
    """Finds the best few of many items, and their amounts, where the objective is a bowl such as a variance
    and the constraints are linear. It uses branch and bound, and proves that nothing is better.

    If the proof takes too long, a search takes over.
    """

    kind = "quadratic_programming"
    title = "Quadratic programming"
    needs = "a convex quadratic objective, linear constraints, and both switches and real numbers"

    @classmethod
    def suits(cls, task: Task) -> bool:
        return _program_of(task) is not None

    @classmethod
    def is_recommended(cls, task: Task, calls: int | None) -> bool:
        return True

    def solve(self, task: Task, effort: Effort) -> Floats:
        tree = _Tree(cast(QuadraticProgram, _program_of(task)))
        box, is_complete = tree.search(_BRANCHES_A_NODE * effort.nodes, effort.deadline)
        status = OPTIMAL if is_complete else UNFINISHED if effort.nodes < _MOST_NODES else FAILED
        if not box:
            return np.array([FAILED, -math.inf])
        answer: list[float] = []
        for margin in (0, 1e-15, 1e-13, 1e-11):
            point = tree.relaxed(box, margin)
            if point is not None:
                genomes = point[None, : task.encoding.length].clip(*cast(Values, task.encoding).bounds[:2])
                answer = genomes[0].tolist()
                if tabulate(task.evaluate(genomes), task.maximises, task.constraints)[0, VIOLATION] == 0:
                    return np.array([status, -math.inf, *answer])
        return np.array([FAILED, -math.inf, *answer])

    def proof(self, state: State, task: Task) -> str | None:
        if super().proof(state, task) is None:
            return None
        return (
            "Proven: no answer is better. The objective is a convex quadratic and the constraints are "
            "linear, so branch and bound solved it and no genetic algorithm was needed."
        )

    def remarks(self, state: State) -> list[str]:
        return [line.replace("HiGHS", "Branch and bound") for line in super().remarks(state)]

    def chances_caption(self, population: object, task: Task, generation: int) -> str:
        return "Branch and bound draws no parents, so there is no wheel."

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Find the bottom of the bowl as if switches could be partly on"),
            OutlineStep(0, "While a switch is undecided:"),
            OutlineStep(1, "Split the problem in two, with it on and with it off"),
            OutlineStep(1, "Drop any part whose bottom cannot beat the best so far"),
            OutlineStep(0, "Check the answer against the formulas as they were typed"),
        ]
