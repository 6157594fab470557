"""The engine's workloads: generational, one elite, crossover rate 0.9."""

from dataclasses import dataclass, field

GENERATIONS = 200
CROSSOVER_RATE = 0.9


@dataclass(frozen=True)
class Workload:
    problem: dict
    length: int
    population: int
    crossover: str
    targets: dict
    """How many times faster than each peer gadesk is meant to be."""
    selection: dict = field(default_factory=lambda: {"kind": "tournament", "size": 3})

    @property
    def mutation(self):
        return {"kind": "bit_flip", "rate": 1 / self.length}

    def recipe(self, seed, generations=GENERATIONS):
        return {
            "seed": seed,
            "problem": self.problem,
            "algorithm": {
                "preset": "textbook",
                "population": self.population,
                "elites": 1,
                "selection": self.selection,
                "crossover": {"kind": self.crossover, "rate": CROSSOVER_RATE},
                "mutation": self.mutation,
            },
            "stop": {"generations": generations},
        }


WORKLOADS = {
    "B1": Workload(
        {"kind": "onemax", "length": 100},
        100,
        100,
        "one_point",
        {"evosax": 4, "jax": 1},
        {"kind": "roulette"},
    ),
    "B2": Workload({"kind": "onemax", "length": 1000}, 1000, 1000, "uniform", {"jax": 4}),
    "B3": Workload({"kind": "knapsack", "items": 500, "room": 0.5}, 500, 200, "two_point", {"jax": 2}),
}
