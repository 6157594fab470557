"""Random start values that suit the model and the data.

A parameter's size follows from where it stands. The argument of exp should be near 1 on the data, what is
subtracted from x should lie among the values of x, and the terms of a sum should be comparable. So a wanted
size is handed down from each function to the parameters below it. Some draws ignore that, and have any size.
"""

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.maths import exps, logs
from gadesk.core.random import derive_key, uniforms
from gadesk.encodings.tree import nodes
from gadesk.formulas.functions import SPECIAL
from gadesk.formulas.machine import run_step
from gadesk.formulas.terms import Number, Term, in_order
from gadesk.problems.curve_fit.calculus import place_of
from gadesk.problems.curve_fit.equation import WAVES
from gadesk.problems.curve_fit.residuals import LARGEST, Residuals
from gadesk.problems.curve_fit.waves import likely_angles

_PROBES = 4
_TESTED = 300
_LN_10 = 2.302585092994046
_SCALE_FREE = {nodes.EXP, nodes.ATAN, nodes.SINH, nodes.COSH, nodes.TANH, nodes.ASIN, nodes.ACOS}
_SCALE_FREE |= set(SPECIAL.values())
_COMPARING = (nodes.SUBTRACT, nodes.MINIMUM, nodes.MAXIMUM, nodes.LESS, nodes.AT_MOST, nodes.EQUAL)


class Draw:
    """One batch of start values. Where `kept` is a number, the parameter keeps it."""

    def __init__(self, residuals: Residuals, rows: int, kept: Floats, key: int) -> None:
        self._residuals, self._rows, self._kept, self._key = residuals, rows, kept, key
        self._count, self._parameters = kept.shape
        self._draws = 0
        self._values: dict[int, Floats] = {}
        self._known: dict[Term, Floats] = {}
        # Each draw looks at a few rows: random ones, and those with the inputs' extremes.
        random = (self._uniform(_PROBES) * len(residuals.factors)).astype(int).reshape(_PROBES, self._count)
        self._probes = np.vstack([random, np.repeat(residuals.extreme_rows[:, None], self._count, axis=1)])
        self._is_wild = self._uniform() < 0.15
        self._needs: dict[Term, set[int]] = {}
        self._order = in_order([residuals.equation.right])
        for term in self._order:
            own = [self._needs[part] for part in term.parts if isinstance(part, Term)]
            self._needs[term] = set().union(*own) if term.parts else {place_of(term)}

    def values(self) -> Floats:
        for term in self._order:
            if term.code in WAVES:
                self._aim(term.parts[0], self._angles(term), by_range=True)
            elif term.code in _SCALE_FREE or (term.code == nodes.POWER and self._varies(term.parts[1])):
                size = self._signed(self._either(0.6, self._sized(-0.7, 1.5), self._sized(-2, 4.5)))
                self._aim(term.parts[-1], size)
        self._aim(self._residuals.equation.right, self._residuals.targets[self._probes[0]])
        return np.column_stack(
            [self._values.get(place, np.ones(self._count)) for place in range(self._parameters)]
        )

    def _angles(self, wave: Term) -> Floats:
        """What a wave's argument runs through: anything up to one turn for every two rows."""
        most = np.pi * self._rows
        angles = self._either(0.7, self._sized(-0.3, float(logs(most)) / _LN_10), most * self._uniform())
        columns = self._residuals.equation.columns_in(wave)
        if not columns or not self._is_open(wave):
            return angles
        peaks = likely_angles(self._residuals, columns[0], self._rows)
        chosen = peaks[(len(peaks) * np.square(np.square(self._uniform()))).astype(int)]
        return self._either(0.5, chosen + self._uniform() - 0.5, angles)

    def _uniform(self, times: int = 1) -> Floats:
        self._draws += 1
        return uniforms(derive_key(self._key >> 1, self._draws), times * self._count)

    def _sized(self, least: float, most: float) -> Floats:
        """Between two powers of ten."""
        return exps(_LN_10 * (least + (most - least) * self._uniform()))

    def _either(self, chance: float, first: Floats, second: Floats) -> Floats:
        return np.where(self._uniform() < chance, first, second)

    def _signed(self, sizes: Floats, positive: float = 0.5) -> Floats:
        return self._either(positive, sizes, -sizes)

    def _is_open(self, number: Number) -> bool:
        """Whether it has a parameter that has no value yet."""
        needs = self._needs[number] if isinstance(number, Term) else ()
        return any(place < self._parameters and place not in self._values for place in needs)

    def _varies(self, number: Number) -> bool:
        return isinstance(number, Term) and max(self._needs[number]) >= self._parameters

    def _value(self, number: Number) -> Floats:
        """A row for each probe, and a column for each draw."""
        if not isinstance(number, Term):
            return np.full(self._probes.shape, float(number))
        if number not in self._known:
            place = place_of(number)
            if place >= self._parameters:
                result = self._residuals.columns[place - self._parameters][self._probes]
            elif place >= 0:
                result = np.tile(self._values[place], (len(self._probes), 1))
            else:
                parts = [self._value(part).ravel() for part in number.parts]
                result = run_step(number.code, np.array([parts[0], parts[-1]])).reshape(self._probes.shape)
            self._known[number] = result
        return self._known[number]

    def _size(self, number: Number, by_range: bool) -> Floats:
        """Its value in some row, or else how much it varies."""
        values = self._value(number)
        if not self._varies(number):
            return np.asarray(values[0])
        spread = np.ptp(values, axis=0)
        return spread if by_range else self._either(0.5, spread, values[0])

    def _aim(self, number: Number, wanted: Floats, *, by_range: bool = False) -> None:
        """Gives values to the open parameters of a term, so that it is of about the wanted size."""
        if not isinstance(number, Term) or not self._is_open(number):
            return
        if not number.parts:
            self._settle(place_of(number), wanted)
        elif number.code == nodes.POWER:
            self._aim_power(number.parts[0], number.parts[1], wanted)
        elif len(number.parts) == 2:
            self._aim_pair(number, wanted, by_range)
        elif number.code == nodes.NEGATE:
            self._aim(number.parts[0], -wanted, by_range=by_range)
        elif number.code == nodes.SQUARE:
            self._aim(number.parts[0], np.sqrt(np.abs(wanted)))
        elif number.code == nodes.TRUE_SQRT:
            self._aim(number.parts[0], np.square(wanted))
        else:
            self._aim(number.parts[0], self._either(0.5, np.abs(wanted), self._sized(-1, 2)))

    def _aim_power(self, base: Number, exponent: Number, wanted: Floats) -> None:
        self._aim(exponent, self._signed(self._sized(-0.7, 0.9), 0.6))
        if self._is_open(base):
            size = self._size(exponent, False)
            if self._varies(exponent):
                self._aim(base, exps(self._signed(self._sized(-1, 1)) / size))
            else:
                self._aim(base, self._either(0.6, exps(logs(np.abs(wanted)) / size), self._sized(-1, 1)))

    def _aim_pair(self, term: Term, wanted: Floats, by_range: bool) -> None:
        """The part that is known, or else one that has a column, comes first, and the other suits it."""
        ranks = [(self._is_open(part), not self._varies(part)) for part in term.parts]
        side = int(ranks[1] < ranks[0])
        first, second = term.parts[side], term.parts[1 - side]
        if term.code in (nodes.MULTIPLY, nodes.TRUE_DIVIDE):
            self._aim(first, self._either(0.5, wanted, self._sized(-1, 1)))
            size = self._size(first, by_range)
            if term.code == nodes.MULTIPLY:
                self._aim(second, wanted / size, by_range=by_range)
            else:
                self._aim(second, wanted * size if side else size / wanted, by_range=by_range)
            return
        self._aim(first, wanted, by_range=by_range)
        if not self._is_open(second):
            return
        values = self._value(first)
        comparable = self._signed(self._size(first, False) * self._sized(-1.5, 1.5))
        if self._varies(first) and not self._varies(second):
            # A position among the values, or somewhat beyond them.
            low, spread = values.min(axis=0), np.ptp(values, axis=0)
            beyond = self._either(
                0.5, low - spread * self._sized(-2, 0.5), low + spread * (1 + self._sized(-2, 0.5))
            )
            position = self._either(0.8, self._either(0.5, values[1], low + spread * self._uniform()), beyond)
            if term.code in _COMPARING:
                other = self._either(0.8, position, comparable)
            else:
                other = self._either(0.4, -position, comparable)
        else:
            other = self._either(0.2 if by_range else 0.7, comparable, wanted)
        self._aim(second, other, by_range=by_range)

    def _settle(self, place: int, wanted: Floats) -> None:
        wild = self._signed(self._either(0.5, self._sized(-1, 1), self._sized(-8, 8)), 0.7)
        is_usable = (np.abs(wanted) < LARGEST) & (wanted != 0) & ~(self._is_wild & (self._uniform() < 0.5))
        values = np.where(is_usable, wanted, wild)
        low, high = self._residuals.low[place], self._residuals.high[place]
        if low > -LARGEST or high < LARGEST:
            if low > -LARGEST and high < LARGEST:
                inside = low + (high - low) * self._either(0.7, self._uniform(), self._sized(-6, 0))
            else:
                inside = low + np.abs(values) if low > -LARGEST else high - np.abs(values)
            values = np.clip(np.where((low <= values) & (values <= high), values, inside), low, high)
        self._values[place] = np.where(np.isnan(self._kept[:, place]), values, self._kept[:, place])


def hopeless_rows(residuals: Residuals) -> Integers:
    """Those in which the model is undefined for every one of many start values, as ln(x) is at 0."""
    equation, rows = residuals.equation, np.arange(len(residuals.factors))
    free = np.full((_TESTED, len(residuals.low)), np.nan)
    with np.errstate(all="ignore"):
        drawn = Draw(residuals.sample, len(rows), free, derive_key(1, -1)).values()
    for values in drawn:
        rows = rows[~np.isfinite(equation.work_out(equation.right, residuals.columns[:, rows], values))]
        if not len(rows):
            break
    return rows
