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

from gadesk.engine.resolve import load_task
from tests.benchmarks.workloads import (
    BOUND,
    CLOSENESS,
    CROSSOVER_RATE,
    DEVIATION,
    GENERATIONS,
    INVERSION_RATE,
)


def cost_function(workload):
    task = load_task(workload.problem)
    data = task.data
    if task.problem.kind == "function":
        return lambda x: 10 * workload.length + jnp.sum(x * x - 10 * jnp.cos(2 * jnp.pi * x), axis=1)
    if task.problem.kind == "tsp":
        distances = jnp.array(task.roads.table, jnp.int32)
        return lambda tours: distances[tours, jnp.roll(tours, -1, axis=1)].sum(axis=1).astype(jnp.float32)
    if workload.problem["kind"] == "onemax":
        return lambda genomes: -jnp.sum(genomes, axis=1, dtype=jnp.float32)
    items = jnp.array([data["values"], data["weights"][0]], jnp.float32).T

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
    if workload.crossover == "sbx":
        draw_key, sign_key = random.split(key)
        draws = random.uniform(draw_key, mothers.shape)
        spread = jnp.where(draws < 0.5, 2 * draws, 0.5 / (1 - draws)) ** (1 / (CLOSENESS + 1))
        spread = jnp.where(coin_mask(sign_key, size, length), spread, -spread)
        return (mothers + fathers + spread * (mothers - fathers)) / 2
    if workload.crossover == "order":
        start, end, kept = stretch(key, size, length)
        rows = jnp.arange(size)[:, None]
        used = jnp.zeros(mothers.shape, bool).at[rows, mothers].set(kept)[rows, fathers]
        turn = jnp.cumsum(~used, axis=1) - 1
        places = jnp.where(used, length, turn + (turn >= start) * (end - start))
        return mothers.at[rows, places].set(fathers, mode="drop")
    if workload.crossover == "one_point":
        mask = jnp.arange(length) < random.randint(key, (size, 1), 1, length)
    elif workload.crossover == "two_point":
        mask = stretch(key, size, length)[2]
    else:
        mask = coin_mask(key, size, length)
    return jnp.where(mask, mothers, fathers)


def mutate(workload, key, children):
    size, length = children.shape
    row_key, gene_key, step_key = random.split(key, 3)
    if workload.mutation["kind"] == "inversion":
        start, end, inside = stretch(gene_key, size, length)
        inside &= random.uniform(row_key, (size, 1)) < INVERSION_RATE
        genes = jnp.arange(length)
        return jnp.take_along_axis(children, jnp.where(inside, start + end - 1 - genes, genes), axis=1)
    sites = random.randint(row_key, (size,), 0, size), random.randint(gene_key, (size,), 0, length)
    if workload.mutation["kind"] == "gaussian":
        return children.at[sites].add(DEVIATION * random.normal(step_key, (size,))).clip(-BOUND, BOUND)
    return children.at[sites].set(1 - children[sites])


def first_population(workload, key):
    draws = random.uniform(key, (workload.population, workload.length))
    if workload.problem["kind"] == "tsp":
        return draws.argsort(axis=1)
    return (
        BOUND * (2 * draws - 1) if workload.problem["kind"] == "function" else (draws < 0.5).astype(jnp.int8)
    )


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
