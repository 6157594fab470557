"""Microseconds a call of a cheap Python function of 30 reals, beside pygmo and scipy, on one core.

    python -m tests.benchmarks.python_fitness

Each figure is a whole run's processor time, setting up included, over its true calls. Contenders take turns.
"""

import statistics
import time

from tests.benchmarks.measuring import use_one_core

LENGTH, POPULATION, CALLS, TURNS = 30, 100, 50_000, 9


def one(x):
    return x.dot(x)


def many(rows):
    return (rows * rows).sum(axis=1)


def own(algorithm, *, batch=False, limited=True):
    import gadesk

    def run(seed):
        problem = {"length": LENGTH, "batch": batch}
        stop = {"calls": CALLS} if limited else {}
        recipe = {"seed": seed, "problem": problem, "algorithm": algorithm, "stop": stop}
        result = gadesk.run(recipe, many if batch else one)
        return result.calls, result.best

    return run


def pygmo(name, size):
    import pygmo

    class Problem:
        def fitness(self, x):
            return (x.dot(x),)

        def get_bounds(self):
            return [-5] * LENGTH, [5] * LENGTH

    def run(seed):
        endless = {} if name == "sga" else {"ftol": 0, "xtol": 0}
        algorithm = pygmo.algorithm(getattr(pygmo, name)(gen=CALLS // size - 1, seed=seed, **endless))
        population = algorithm.evolve(pygmo.population(Problem(), size, seed=seed))
        return population.problem.get_fevals(), population.champion_f[0]

    return run


def scipy(seed):
    import numpy as np
    from scipy.optimize import differential_evolution

    result = differential_evolution(
        lambda columns: many(columns.T),
        [(-5, 5)] * LENGTH,
        init=np.random.default_rng(seed).uniform(-5, 5, (POPULATION, LENGTH)),
        maxiter=CALLS // POPULATION - 1,
        tol=0,
        polish=False,
        vectorized=True,
        updating="deferred",
        seed=seed,
    )
    return (result.nit + 1) * POPULATION, result.fun


def alone(seed):
    import numpy as np

    rows = np.random.default_rng(seed).uniform(-5, 5, (POPULATION, LENGTH))
    return CALLS, min(min(map(one, rows)) for _ in range(CALLS // POPULATION))


def main():
    use_one_core()
    genetic = {"method": "genetic", "population": POPULATION}
    contenders = {
        "the function alone": alone,
        "gadesk, genetic": own(genetic),
        "pygmo, sga": pygmo("sga", POPULATION),
        "pygmo, de": pygmo("de", POPULATION),
        "gadesk in batches, genetic": own(genetic, batch=True),
        "scipy, vectorised de": scipy,
        "gadesk, cma_es": own({"method": "cma_es"}),
        "pygmo, cmaes": pygmo("cmaes", 14),
        "gadesk, default": own({}),
        "gadesk, default, no limit": own({}, limited=False),
        "gadesk in batches, default": own({}, batch=True),
    }
    samples = {name: [] for name in contenders}
    for seed in range(TURNS + 1):
        for name, run in contenders.items():
            began = time.process_time()
            calls, best = run(seed)
            samples[name].append((1e6 * (time.process_time() - began) / calls, best))
    for name, rows in samples.items():
        micros, best = map(statistics.median, zip(*rows[1:], strict=True))
        print(f"{name:28} {micros:5.2f} µs a call   best {best:.2g}")


if __name__ == "__main__":
    main()
