"""Selection that cools."""

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import exp, powers
from gadesk.core.text import number
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection, fill_merits
from gadesk.operators.selection.running_wheel import FEW, RunningWeights, wheel_origin

_HEAVIEST = 1e30
"""Beyond this, a running wheel measures its weights from the new best."""


@helper
def _weight(merit: float, best: float, temperature: float) -> float:
    return 1.0 if merit == best else exp((merit - best) / temperature)


@kernel
def _weigh(scores: Floats, temperature: float, weights: Floats) -> None:
    # Drawing until a candidate is accepted equals a wheel with these weights, and a wheel cannot hang.
    _, best, _ = fill_merits(scores, weights)
    for individual in range(len(scores)):
        weights[individual] = _weight(weights[individual], best, temperature)


@kernel
def _weigh_newcomers(
    scores: Floats, rows: Integers, feasible: bool, origin: float, temperature: float, weights: Floats
) -> None:
    """Beside an earlier best. The first feasible individual outweighs everything."""
    for place in range(len(rows)):
        fitness, violation = scores[rows[place], FITNESS], scores[rows[place], VIOLATION]
        if violation == 0:
            weights[place] = _weight(fitness, origin, temperature) if feasible else np.inf
        else:
            weights[place] = 0.0 if feasible else _weight(-violation, origin, temperature)


class Boltzmann(WheelSelection):
    """An individual's chance is exp(-(best fitness - its fitness) / T), and the temperature T falls.

    While it is hot almost anyone is chosen, so the run explores. As it cools, only the best are.
    """

    kind = "boltzmann"
    title = "Boltzmann"
    order = 4

    temperature: float = Field(10, gt=0, title="First temperature")
    """The temperature at the start, T0, in the units of the fitness. 5 to 100 is usual."""

    cooling: float = Field(0.05, ge=0, le=1)
    """Alpha. In generation g the temperature is T0 (1 - alpha)^k, where k = 1 + 100 g / G."""

    generations: int = Field(100, ge=1, le=10**12)
    """G, the generations over which the cooling is spread. It does not stop the run."""

    def temperature_at(self, generation: int) -> float:
        return self.temperature * float(powers(1 - self.cooling, 1 + 100 * generation / self.generations))

    def weights(self, scores: Floats, task: Task, generation: int) -> Floats:
        weights = np.empty(len(scores))
        _weigh(scores, self.temperature_at(generation), weights)
        return weights

    def following(self, scores: Floats, rows: Integers) -> Selector:
        return self if len(scores) <= FEW else _RunningBoltzmann(self)

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        temperature = number(self.temperature_at(generation), 3)
        return f"Each share is exp(−distance from the best / T), with T = {temperature}."


class _RunningBoltzmann:
    """A new best changes every weight by the same factor, so the old weights can stay."""

    def __init__(self, selection: Boltzmann) -> None:
        self._selection = selection
        self._wheel: RunningWeights | None = None

    def following(self, scores: Floats, rows: Integers) -> Selector:
        if self._wheel is not None:
            weights = np.empty(len(rows))
            _weigh_newcomers(scores, rows, *self._origin, self._temperature, weights)
            self._wheel.change(rows, weights)
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        if self._wheel is None or not 1 <= self._wheel.largest < _HEAVIEST:
            self._origin: tuple[bool, float] = wheel_origin(scores)
            self._temperature: float = self._selection.temperature_at(generation)
            self._wheel = RunningWeights(self._selection.weights(scores, task, generation))
        marbles, parents = self._selection.throw(count, key), np.empty(count, np.int64)
        if self._wheel.land(marbles, parents):
            return Selected(parents, marbles)
        return self._selection.select(scores, task, generation, count, key)
