"""The sweep of `experiments.py` in DEAP, a run a task: `python deap_sweep.py LENGTH POPULATION
GENERATIONS`."""

import multiprocessing
import random
import sys

from deap import algorithms, base, creator, tools

RATES, REPEATS = [step / 500 for step in range(1, 11)], 100

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def clone(individual):
    """DEAP's default, deepcopy, would take most of its time."""
    copy = creator.Individual(individual)
    copy.fitness.values = individual.fitness.values
    return copy


def run(length, size, generations, rate, seed):
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("clone", clone)
    toolbox.register("evaluate", lambda bits: (sum(bits),))
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=rate)
    toolbox.register("select", tools.selRoulette)
    population = [creator.Individual(random.getrandbits(1) for _ in range(length)) for _ in range(size)]
    population, _ = algorithms.eaSimple(population, toolbox, 0.7, 1, generations, verbose=False)
    return max(each.fitness.values[0] for each in population)


if __name__ == "__main__":
    shape = list(map(int, sys.argv[1:]))
    with multiprocessing.Pool() as pool:
        pool.starmap(run, [(*shape, rate, seed) for rate in RATES for seed in range(REPEATS)])
