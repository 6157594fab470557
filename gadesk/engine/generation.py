"""One generation of a run. Nothing here changes once it is built."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gadesk.core.arrays import Floats, Genomes
from gadesk.evaluation.scores import VIOLATION, Population
from gadesk.methods.records import Brood
from gadesk.methods.state import Best, State


@dataclass(slots=True)
class Generation:
    number: int
    state: State
    best: Best
    evaluations: int
    trials: int
    restarts: int
    all_invalid: bool
    summary: Floats
    """Its row of the history."""

    @property
    def population(self) -> Population:
        return self.state.population

    @property
    def genomes(self) -> Genomes:
        return self.state.population.genomes

    @property
    def scores(self) -> Floats:
        return self.state.population.scores

    @property
    def violation(self) -> Floats:
        return self.scores[:, VIOLATION]

    @property
    def broods(self) -> Sequence[Brood]:
        return self.state.broods

    def without_records(self) -> "Generation":
        return replace(self, state=replace(self.state, broods=())) if self.broods else self

    def showing(self, population: Population) -> "Generation":
        """A stand-in for other individuals of the same moment, such as one island's."""
        return replace(self, state=State(population, best=self.best))
