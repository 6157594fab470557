"""The engine's workloads: generational, one elite, crossover rate 0.9."""

from dataclasses import dataclass, field

GENERATIONS = 200
CROSSOVER_RATE = 0.9
INVERSION_RATE, BOUND, DEVIATION, CLOSENESS = 0.2, 5.12, 0.5, 15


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
        if self.problem["kind"] == "tsp":
            return {"kind": "inversion", "rate": INVERSION_RATE}
        if self.problem["kind"] == "function":
            return {"kind": "gaussian", "rate": 1 / self.length, "deviation": DEVIATION / (2 * BOUND)}
        if self.problem["kind"] == "symbolic_regression":
            return {"kind": "subtree", "rate": 0.25}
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
    "R1": Workload({"kind": "function", "name": "rastrigin", "dimensions": 30}, 30, 100, "sbx", {"jax": 2}),
    "R2": Workload(
        {"kind": "function", "name": "rastrigin", "dimensions": 100}, 100, 1000, "sbx", {"jax": 4}
    ),
    "P1": Workload({"kind": "tsp", "cities": 100}, 100, 200, "order", {"jax": 2}),
}
TREES = Workload({"kind": "symbolic_regression", "example": "friedman"}, 50, 1000, "subtree", {"operon": 2})
