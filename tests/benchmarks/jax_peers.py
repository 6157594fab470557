"""The fastest peers on linear genomes. Each compiles a whole run into one program, in 32-bit floats.

`jax` is the workload written by hand. It is spared work that gadesk does: it keeps no history, breeds one
child from each pair, and mutates a fixed number of sites. Its knapsack uses a penalty.
`evosax` is that library's stock SimpleGA, which has its own operators and thresholds floats into bits.
"""

import jax
import jax.numpy as jnp
import optax
from evosax.algorithms import SimpleGA
from jax import random

from gadesk.engine.resolve import build_problem
from tests.benchmarks.workloads import CROSSOVER_RATE, GENERATIONS


def cost_function(workload):
    data = build_problem(workload.problem).data
    if workload.problem["kind"] == "onemax":
        return lambda genomes: -jnp.sum(genomes, axis=1, dtype=jnp.float32)
    items = jnp.array([data["values"], data["weights"]], jnp.float32).T

    def cost(genomes):
        totals = genomes.astype(jnp.float32) @ items
        return 10 * jnp.maximum(totals[:, 1] - float(data["capacity"][0]), 0) - totals[:, 0]

    return cost


def choose_parents(workload, key, costs):
    size = workload.population
    if workload.selection["kind"] == "roulette":
        return random.choice(key, size, (2, size), p=costs / costs.sum())
    contestants = random.randint(key, (2, size, 3), 0, size)
    return jnp.take_along_axis(contestants, costs[contestants].argmin(2, keepdims=True), 2)[..., 0]


def coin_mask(key, size, length):
    words = random.bits(key, (size, (length + 31) // 32))
    word, bit = jnp.divmod(jnp.arange(length), 32)
    return (words[:, word] >> bit.astype(jnp.uint32)) & 1 > 0


def stretch(key, size, length):
    ends = random.randint(key, (2, size, 1), 0, length + 1)
    start, end, genes = ends.min(0), ends.max(0), jnp.arange(length)
    return start, end, (start <= genes) & (genes < end)


def cross(workload, key, mothers, fathers):
    size, length = mothers.shape
    if workload.crossover == "one_point":
        mask = jnp.arange(length) < random.randint(key, (size, 1), 1, length)
    elif workload.crossover == "two_point":
        mask = stretch(key, size, length)[2]
    else:
        mask = coin_mask(key, size, length)
    return jnp.where(mask, mothers, fathers)


def mutate(workload, key, children):
    size, length = children.shape
    row_key, gene_key = random.split(key)
    sites = random.randint(row_key, (size,), 0, size), random.randint(gene_key, (size,), 0, length)
    return children.at[sites].set(1 - children[sites])


def first_population(workload, key):
    return random.bernoulli(key, shape=(workload.population, workload.length)).astype(jnp.int8)


def timed_program(start, step):
    """A function of the seed that prepares a run, and returns the part to be timed."""

    @jax.jit
    def evolve(state, key):
        return jax.lax.scan(
            lambda state, key: (step(state, key), None), state, random.split(key, GENERATIONS)
        )[0]

    def prepare(seed):
        start_key, key = random.split(random.key(seed))
        state = jax.block_until_ready(start(start_key))
        return lambda: jax.block_until_ready(evolve(state, key))

    return prepare


def by_hand(workload):
    cost = cost_function(workload)

    def start(key):
        genomes = first_population(workload, key)
        return genomes, cost(genomes)

    def step(state, key):
        genomes, costs = state
        keys = random.split(key, 4)
        mothers, fathers = (genomes[rows] for rows in choose_parents(workload, keys[0], costs))
        crossed = random.uniform(keys[1], (workload.population, 1)) < CROSSOVER_RATE
        children = jnp.where(crossed, cross(workload, keys[2], mothers, fathers), mothers)
        children = mutate(workload, keys[3], children).at[0].set(genomes[costs.argmin()])
        return children, cost(children)

    return timed_program(start, step)


def stock_evosax(workload):
    cost = cost_function(workload)
    algorithm = SimpleGA(workload.population, jnp.zeros(workload.length), optax.constant_schedule(0.05))
    parameters = algorithm.default_params.replace(crossover_rate=0.5)

    def start(key):
        genomes = first_population(workload, key) - jnp.float32(0.5)
        return algorithm.init(key, genomes, cost(genomes > 0), parameters)

    def step(state, key):
        genomes, state = algorithm.ask(key, state, parameters)
        return algorithm.tell(key, genomes, cost(genomes > 0), state, parameters)[0]

    return timed_program(start, step)
