"""Selection that cools."""

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import exp, powers
from gadesk.core.text import number
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import WheelSelection, fill_merits


@kernel
def _weigh(scores: Floats, temperature: float, weights: Floats) -> None:
    # Drawing until a candidate is accepted equals a wheel with these weights, and a wheel cannot hang.
    _, best, _ = fill_merits(scores, weights)
    for individual in range(len(scores)):
        merit = weights[individual]
        weights[individual] = 1.0 if merit == best else exp((merit - best) / temperature)


class Boltzmann(WheelSelection):
    """An individual's chance is exp(-(best fitness - its fitness) / T), and the temperature T falls.

    While it is hot almost anyone is chosen, so the run explores. As it cools, only the best are.
    """

    kind = "boltzmann"
    title = "Boltzmann"
    order = 4

    temperature: float = Field(10, gt=0, title="First temperature")
    """T0, in the units of the fitness. The slides suggest 5 to 100."""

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

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        temperature = number(self.temperature_at(generation), 3)
        return f"Each share is exp(−distance from the best / T), with T = {temperature}."
