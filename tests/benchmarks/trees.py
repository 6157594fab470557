"""Node evaluations a second, breeding included, beside Operon: `python -m tests.benchmarks.trees`.

Both evolve 1,000 trees of at most 50 nodes for 30 generations on 1,000 rows. Nodes are counted in an
untimed run of the same seed. Operon computes in 32 bits, gadesk in 64.
"""

from functools import partial
from unittest.mock import patch

from gadesk.engine.resolve import load_task
from tests.benchmarks.measuring import median_seconds, use_one_core
from tests.benchmarks.workloads import CROSSOVER_RATE, TREES

GENERATIONS, SEEDS = 30, (1, 2, 3, 4, 5)


def own_nodes(recipe):
    from gadesk.engine.resolve import resolve
    from gadesk.engine.run import Run

    run = Run.of(resolve(recipe))
    # The elite in row 0 is not evaluated again.
    return sum(int((run.advance().genomes[min(number, 1) :] != 0).sum()) for number in range(GENERATIONS))


def operon_nodes(fit):
    """Operon keeps parents and then offspring in one list, and survival only swaps between the halves."""
    import pyoperon

    counts = {"bred": 0, "parents": 0}

    class Counting(pyoperon.GeneticProgrammingAlgorithm):
        def Run(self, generator, _, *others):
            def tally():
                sizes = [individual.Genotype.Length for individual in self.Individuals]
                counts["bred"] += sum(sizes) - counts["parents"]
                counts["parents"] = sum(sizes[: TREES.population])

            super().Run(generator, tally, *others)

    with patch("pyoperon.sklearn.op.GeneticProgrammingAlgorithm", Counting):
        fit()
    return counts["bred"]


def main():
    from pyoperon.sklearn import SymbolicRegressor

    import gadesk

    data, work, seconds = (
        load_task(TREES.problem).data,
        {"gadesk": 0, "operon": 0},
        {"gadesk": 0, "operon": 0},
    )
    for seed in SEEDS:
        recipe = TREES.recipe(seed, GENERATIONS - 1)
        peer = SymbolicRegressor(
            allowed_symbols="add,sub,mul,div,sin,constant,variable",
            population_size=TREES.population,
            max_length=TREES.length,
            generations=GENERATIONS - 1,
            tournament_size=3,
            crossover_probability=CROSSOVER_RATE,
            objectives=["mse"],
            optimizer_iterations=0,
            max_evaluations=10**9,
            n_threads=1,
            random_state=seed,
        )
        runs = {
            "gadesk": partial(gadesk.run, recipe),
            "operon": partial(peer.fit, data["inputs"].T, data["targets"]),
        }
        nodes = {"gadesk": own_nodes(recipe), "operon": operon_nodes(runs["operon"])}
        times = median_seconds({name: lambda _, run=run: run for name, run in runs.items()}, turns=3)
        for name in runs:
            work[name] += nodes[name] * len(data["targets"])
            seconds[name] += times[name]
    own, other = (work[name] / seconds[name] for name in ("gadesk", "operon"))
    sizes = [
        total / (len(SEEDS) * GENERATIONS * TREES.population * len(data["targets"]))
        for total in work.values()
    ]
    print(f"T1  gadesk {own:.2g}   operon {other:.2g}   {own / other:.1f}x, target 2x")
    print(f"    mean tree size: gadesk {sizes[0]:.1f}, operon {sizes[1]:.1f}")


if __name__ == "__main__":
    use_one_core()
    main()
