"""A model's residuals on some rows, for many sets of parameters at once, and steps that make them smaller."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.random import derive_key, uniforms
from gadesk.core.threads import split
from gadesk.encodings.tree import nodes
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.terms import Number, Term, variable
from gadesk.problems.curve_fit.calculus import derivative
from gadesk.problems.curve_fit.equation import Equation
from gadesk.problems.curve_fit.precise import precise_values
from gadesk.problems.curve_fit.solving import solved, solved_within, triangularised

LARGEST = 1e300
"""The bound of a parameter that has none."""
_BLOCK = 16_384
_SAMPLE = 400
_FASTEST = 1000
"""The angle that a wave may turn through for each row, on average."""
_MOST_PRECISE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Residuals:
    """Sets of parameters come as the rows of an array, called `values`."""

    equation: Equation
    columns: Floats
    factors: Floats
    """What each row's residual is multiplied by: the root of its weight."""
    low: Floats
    high: Floats
    drawn_from: int = 0
    """For a sample, the number of rows that it stands for."""

    @cached_property
    def targets(self) -> Floats:
        return self.equation.work_out(self.equation.left, self.columns)

    @cached_property
    def total(self) -> float:
        """The sum of squares of the targets, against which rounding is judged."""
        return float(np.square(self.targets * self.factors).sum())

    @cached_property
    def nonlinear(self) -> list[int]:
        return [place for place in range(len(self.low)) if place not in self.equation.linear]

    @cached_property
    def _is_bounded(self) -> bool:
        return bool((self.low > -LARGEST).any() or (self.high < LARGEST).any())

    @cached_property
    def extreme_rows(self) -> Integers:
        """Those in which an input is least or greatest."""
        inputs = self.columns[self.equation.columns_in(self.equation.right) or [0]]
        return np.unique([inputs.argmin(axis=1), inputs.argmax(axis=1)])

    @cached_property
    def sample(self) -> "Residuals":
        """Few enough rows for a quick search, weighted to stand for all. Unusual targets are likelier to be
        among them, so that a narrow peak is not missed, and their spacing is uneven, which avoids aliases."""
        size = max(_SAMPLE, 40 * len(self.low))
        if len(self.factors) <= 1.5 * size:
            return self
        inputs = self.equation.columns_in(self.equation.right) or [0]
        order = np.argsort(self.columns[inputs[0]], kind="stable")
        distances = np.square((self.targets - np.median(self.targets)) * self.factors)[order]
        chances = 2 + distances / (distances.mean() or 1)
        ends = np.cumsum(chances)
        marks = (np.arange(size) + uniforms(derive_key(1, -1), size)) * (ends[-1] / size)
        places = np.searchsorted(ends[:-1], marks)
        factors = self.factors[order[places]] * np.sqrt(ends[-1] / size / chances[places])
        # The extreme rows limit a parameter such as c in ln(x - c).
        rows = np.append(order[places], self.extreme_rows)
        factors = np.append(factors, self.factors[self.extreme_rows])
        return replace(self, columns=self.columns.take(rows, axis=1), factors=factors, drawn_from=len(order))

    def _program(self, places: list[int]) -> SharedProgram:
        """Gives the weighted slopes by these parameters, and then the weighted residual."""
        first = len(self.low) + len(self.columns)
        factor: Number = 1.0 if (self.factors == 1).all() else variable(first + 1)
        slopes = [derivative(self.equation.right, place) for place in places]
        return SharedProgram([each * factor for each in (*slopes, variable(first) - self.equation.right)])

    @cached_property
    def _plain(self) -> SharedProgram:
        return self._program([])

    @cached_property
    def _by_linear(self) -> SharedProgram:
        return self._program(self.equation.linear)

    @cached_property
    def order(self) -> list[int]:
        """The parameters, with the linear ones first."""
        return [*self.equation.linear, *self.nonlinear]

    @cached_property
    def _by_all(self) -> SharedProgram:
        return self._program(self.order)

    @cached_property
    def _rows(self) -> Floats:
        return np.vstack([self.columns, self.targets, self.factors])

    def _run(self, program: SharedProgram, values: Floats) -> Floats:
        count, rows = len(self.low), len(self.factors)
        inputs = np.empty((count + len(self._rows), len(values), rows))
        inputs[:count] = values.T[:, :, None]
        inputs[count:] = self._rows[:, None]
        return program(inputs.reshape(len(inputs), -1)).reshape(-1, len(values), rows)

    def _triangles(self, program: SharedProgram, values: Floats) -> Floats:
        size = max(1, _BLOCK // len(self.factors))

        def work_out(sets: slice) -> list[Floats]:
            blocks, own = [], values[sets]
            for first in range(0, len(own), size):
                interruption.check()
                blocks.append(triangularised(self._run(program, own[first : first + size])))
            return blocks

        seconds = 5e-10 * len(program.codes) * len(self.factors) * len(values)
        parts = split(work_out, len(values), seconds)
        return np.concatenate([block for blocks in parts for block in blocks], axis=1)

    def of(self, values: Floats) -> Floats:
        """The weighted residuals of one set."""
        return np.asarray(self._run(self._plain, values[None])[0, 0])

    def is_near_rounding(self, sums: Floats) -> Floats:
        return np.asarray(sums <= 1e-20 * self.total)

    def _precisely(self, values: Floats) -> Floats | None:
        if len(self.factors) > _MOST_PRECISE_ROWS:
            return None
        misses = precise_values(
            Term(nodes.SUBTRACT, (self.equation.left, self.equation.right)), values, self.columns
        )
        return None if misses is None else misses * self.factors

    def sums(self, values: Floats) -> Floats:
        """The sum of squares of each set, or NaN where the model is undefined in some row."""
        if not len(values):
            return np.empty(0)
        with np.errstate(all="ignore"):
            sums = solved(self._triangles(self._plain, values))[1]
        return np.where(sums < 1e150, sums, np.nan)  # Statistics of scores need room for their squares.

    def precise_sums(self, values: Floats) -> Floats:
        sums = self.sums(values)
        for row in np.flatnonzero(self.is_near_rounding(sums)):
            sums[row] = self._precise_sum(values[row], sums[row])
        return sums

    def _precise_sum(self, values: Floats, otherwise: float) -> float:
        misses = self._precisely(values)
        return otherwise if misses is None else float(np.square(misses).sum())

    def slopes(self, values: Floats) -> Floats:
        """The triangular factor of the Jacobian, in the `order` of the parameters, with the residuals."""
        return self._triangles(self._by_all, values)

    def projected(self, values: Floats) -> tuple[Floats, Floats]:
        """Variable projection: the sets with their best linear parameters, and their sums of squares."""
        linear = self.equation.linear
        values = values.copy()
        values[:, linear] = 0
        triangles = self._triangles(self._by_linear, values)
        if self._is_bounded and linear:
            low, high = (np.tile(bound[linear], (len(values), 1)) for bound in (self.low, self.high))
            weights, sums = solved_within(triangles, low, high)
        else:
            weights, sums = solved(triangles)
        values[:, linear] = weights
        is_valid = (np.abs(values) <= LARGEST).all(axis=1) & (sums < np.inf) & self._have_sound_angles(values)
        return np.clip(np.nan_to_num(values), self.low, self.high), np.where(is_valid, sums, np.inf)

    @cached_property
    def _angles(self) -> tuple[SharedProgram, Floats, float]:
        """The waves' arguments, the rows with the inputs' extremes, and the largest angle that is of use."""
        inputs = self.columns[self.equation.columns_in(self.equation.right)]
        spans = np.ptp(inputs, axis=1)
        offsets = np.abs(inputs).max(axis=1)[spans > 0] / spans[spans > 0]
        return (
            SharedProgram(self.equation.angles),
            self.columns[:, self.extreme_rows],
            1e6 * offsets.max(initial=1),
        )

    def _have_sound_angles(self, values: Floats) -> Array | bool:
        """The sine of a vast angle is mostly rounding error, with which a search would fit the noise."""
        if not self.equation.angles:
            return True
        program, ends, largest = self._angles
        inputs = np.vstack([np.repeat(values.T, ends.shape[1], axis=1), np.tile(ends, len(values))])
        angles = program(inputs).reshape(-1, len(values), ends.shape[1])
        is_too_fast = np.ptp(angles, axis=2) > _FASTEST * max(self.drawn_from, len(self.factors))
        return np.asarray(~((np.abs(angles) > largest).any(axis=2) | is_too_fast).any(axis=0))

    def moved(self, values: Floats, triangles: Floats, penalties: Floats) -> Floats:
        """After a Levenberg-Marquardt step. `penalties` damp the nonlinear parameters."""
        count, first = len(self.low), len(self.equation.linear)
        damped = np.zeros((count + 1, len(values), 2 * count + 1 - first))
        damped[:, :, : count + 1] = triangles
        own = np.arange(count - first)
        damped[first + own, :, count + 1 + own] = penalties.T
        here, low, high = values[:, self.order], self.low[self.order], self.high[self.order]
        if self._is_bounded:
            steps = solved_within(damped, low - here, high - here)[0]
            there = np.select([steps <= low - here, steps >= high - here], [low, high], here + steps)
        else:
            there = here + solved(triangularised(damped))[0]
        moved = np.empty_like(values)
        moved[:, self.order] = np.clip(np.where(np.isnan(there), here, there), low, high)
        return moved

    def refined(self, values: Floats) -> Floats:
        """One set after Gauss-Newton steps on all parameters, which win back the digits lost to rounding."""
        sums = self.precise_sums(values[None])
        for _ in range(3):
            columns = self._run(self._by_all, values[None])
            misses = self._precisely(values) if self.is_near_rounding(sums)[0] else None
            if misses is not None:
                columns[-1, 0] = misses
            trial = self.moved(values[None], triangularised(columns), np.zeros((1, len(self.nonlinear))))
            trial_sums = self.precise_sums(trial)
            if not trial_sums[0] < sums[0]:
                break
            values, sums = trial[0], trial_sums
        return values
