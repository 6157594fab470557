"""The operators that know their problem, against brute force and literal definitions."""

import itertools
import threading
import time
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.special import entr

import gadesk
from gadesk.core import interruption
from gadesk.core.jit import kernel
from gadesk.engine.resolve import build_problem, load_task, resolve
from gadesk.engine.run import Run
from gadesk.problems.job_shop.critical_path import CriticalPath
from gadesk.problems.tsp.distances import EUC_2D, EXPLICIT, GEO, Roads, leg_lengths
from gadesk.problems.tsp.edge_assembly import EdgeAssembly
from gadesk.problems.tsp.edges.census import Census, entropy_lost
from gadesk.problems.tsp.edges.cycles import Cycles, find_cycles
from gadesk.problems.tsp.edges.draft import Draft, begin, take_cycle
from gadesk.problems.tsp.local_search import OrOpt, TwoOpt
from gadesk.problems.tsp.network import connect, links_of, road_shares
from tests.splitting import forced_threads
from tests.support import optima, recipe, run_to, settings

SEEDS = st.integers(0, 10**6)


def matrix_problem(seed, count, directed):
    table = np.random.default_rng(seed).integers(0, 30, (count, count)).astype(float)
    data = {"metric": np.array([EXPLICIT]), "table": table if directed else table + table.T}
    return build_problem("tsp").load(data | {"numbers": np.arange(count), "positions": np.empty((0, 2))})


def roads(tour, directed):
    return {
        pair if directed else tuple(sorted(pair))
        for pair in zip(tour.tolist(), np.roll(tour, -1).tolist(), strict=True)
    }


def lengths(task, tours):
    return task.evaluate(np.ascontiguousarray(tours)).objectives


@pytest.mark.parametrize("metric", [EUC_2D, GEO])
def test_neighbours_are_the_nearest(metric):
    table = np.random.default_rng(1).uniform(-80, 80, (300, 2)).round(2)
    table[:20] = table[0]
    network = connect(Roads(metric, table))
    for city in (0, 7, 150):
        spans = [
            leg_lengths(Roads(metric, table), np.array([city, other], np.int32))[0]
            for other in range(300)
            if other != city
        ]
        assert network.spans[city].tolist() == sorted(spans)[:40] and city not in network.near[city]


@given(SEEDS, st.integers(3, 40), st.booleans())
def test_the_cycles_are_exactly_the_roads_in_which_the_parents_differ(seed, count, directed):
    parents = matrix_problem(seed, count, directed).encoding.random(2, seed)
    cycles = Cycles.for_cities(count)
    found = [[], []]
    for cycle in range(find_cycles(links_of(parents, True), directed, seed, cycles)):
        own = cycles.cities[cycles.ends[cycle] : cycles.ends[cycle + 1]].tolist()
        for index, pair in enumerate(zip(own, own[1:] + own[:1], strict=True)):
            found[index % 2].append(pair[:: 1 - 2 * (index % 2)] if directed else tuple(sorted(pair)))
    first, second = (roads(each, directed) for each in parents)
    assert (sorted(found[0]), sorted(found[1])) == (sorted(first - second), sorted(second - first))


@kernel
def taking(network, census, draft, parent, cycle):
    begin(draft, network, parent)
    return take_cycle(draft, network, cycle, 0), entropy_lost(census, draft, network.directed)


@given(SEEDS, st.integers(6, 16), st.booleans())
def test_what_a_cycle_gains_in_length_and_loses_in_entropy(seed, count, directed):
    task = matrix_problem(seed, count, directed)
    tours, cycles = task.encoding.random(10, seed), Cycles.for_cities(count)
    links = links_of(tours, True)
    assume(find_cycles(links[:2], directed, seed, cycles))
    cycle = cycles.cities[: cycles.ends[1]]
    lost, taken = (
        Counter(pair if directed else tuple(sorted(pair)) for pair in zip(cycle[::2], ends, strict=True))
        for ends in (cycle[1::2], np.roll(cycle[1::2], 1))
    )
    before = Counter(road for tour in tours for road in roads(tour, directed))
    shares = [np.array(list(uses.values())) / len(tours) for uses in (before, before - lost + taken)]
    spans = [sum(task.data["table"][road] for road in each) for each in (lost, taken)]
    assert taking(task.network, Census.of(links), Draft.for_cities(count), tours[0], cycle) == pytest.approx(
        (spans[0] - spans[1], entr(shares[0]).sum() - entr(shares[1]).sum())
    )


@given(SEEDS, st.integers(2, 60), st.booleans(), st.sampled_from(["diversity", "shortest"]))
def test_edge_assembly_gives_shorter_tours_or_the_parents(seed, count, directed, keeps):
    task = matrix_problem(seed, count, directed)
    tours = task.encoding.random(8, seed)
    for step in range(5):
        parents = tours.copy()
        EdgeAssembly(rate=1, keeps=keeps, children=1 + seed % 5).cross(tours, task, seed + 8 * step)
        task.encoding.check(tours)
        assert ((lengths(task, tours) < lengths(task, parents)) | (tours == parents).all(axis=1)).all()


@pytest.mark.parametrize("directed", [False, True])
def test_tours_are_the_same_on_any_number_of_cores(directed):
    settings = {"seed": 1, "problem": matrix_problem(1, 300, directed), "algorithm": {"population": 14}}
    runs = []
    for count in (1, 3):
        with forced_threads(count):
            runs.append(run_to(6, resolve(settings)))
    assert np.array_equal(runs[0].current.genomes, runs[1].current.genomes)
    assert np.array_equal(runs[0].history.rows, runs[1].history.rows)


def test_a_large_tour_ends_by_itself_once_its_population_has_come_together():
    result = gadesk.run(
        {"seed": 1, "problem": {"kind": "tsp", "cities": 1500}, "algorithm": {"population": 20}}
    )
    assert result.stopped_by == "stall" and result.history["restarts"][-1] == 0
    assert sorted(result.solution) == list(range(1, 1501))
    assert result.history["mean"][-1] < 1.001 * result.best < 0.97 * result.history["best"][0]


def test_keeping_diversity_keeps_more_roads():
    def kept(keeps):
        run = run_to(8, recipe("tsp", preset="recommended", problem={"cities": 300}, crossover__keeps=keeps))
        return len(set().union(*(roads(tour, False) for tour in run.current.genomes)))

    assert kept("diversity") > 1.05 * kept("shortest")


@given(SEEDS, st.integers(2, 40), st.booleans(), st.sampled_from(["random", "nearest"]))
def test_local_search_never_lengthens_a_tour(seed, count, directed, start):
    task = matrix_problem(seed, count, directed)
    for operator in (OrOpt, TwoOpt)[: 2 - task.one_way]:
        operator(start=start).found(tours := task.encoding.random(4, seed), task, seed)
        task.encoding.check(tours)
        before = lengths(task, tours := task.encoding.random(4, seed))
        operator().improve(tours, task, seed)
        task.encoding.check(tours)
        assert (lengths(task, tours) <= before).all()


def test_two_opt_ends_where_no_reversal_helps():
    task = load_task({"kind": "tsp", "cities": 30})
    tours = task.encoding.random(5, 1)
    for _ in range(4):  # It looks again only at cities whose roads have changed, so it may miss a last move.
        TwoOpt(neighbours=40).improve(tours, task, 1)
    for tour in tours:
        turned = [
            np.concatenate([tour[:i], tour[i:j][::-1], tour[j:]])
            for i, j in itertools.combinations(range(31), 2)
        ]
        assert lengths(task, turned).min() == lengths(task, [tour])[0]


@pytest.mark.parametrize("directed", [False, True])
def test_the_preset_finds_the_tour_that_brute_force_does(directed):
    task = matrix_problem(5, 9, directed)
    everything = np.array([(8, *each) for each in itertools.permutations(range(8))], np.int32)
    assert gadesk.run({"seed": 1, "problem": task}).best == lengths(task, everything).min()


def test_the_shares_of_a_tours_roads():
    tours = np.array([[0, 1, 2, 3], [3, 2, 1, 0], [0, 2, 1, 3], [1, 2, 3, 0]], np.int32)
    assert road_shares(tours[0], tours, False).tolist() == [0.75, 1, 0.75, 1]
    assert road_shares(tours[0], tours, True).tolist() == [0.5, 0.5, 0.5, 0.75]


@given(SEEDS, st.integers(2, 6), st.integers(1, 5), st.sampled_from([0, 1]))
def test_critical_path_search_gives_schedules_no_longer_than_it_got(seed, jobs, machines, shortest):
    data = dict(load_task({"kind": "job_shop", "jobs": jobs, "machines": machines, "instance": seed}).data)
    data["durations"] = data["durations"] % 3 * 0.1 + shortest  # Ties, and operations that take no time.
    task = build_problem("job_shop").load(data)
    before = lengths(task, genomes := task.encoding.random(4, seed))
    CriticalPath(steps=60).improve(genomes, task, seed)
    task.encoding.check(genomes)
    assert (lengths(task, genomes) <= before + 1e-9).all()


@pytest.mark.parametrize("limits", [1, 3, 5])
def test_a_knapsack_reaches_the_optimum_of_an_integer_program(limits):
    chance = np.random.default_rng(limits)
    weights = chance.integers(1, 1000, (limits, 50)).astype(float)
    values, capacity = (
        (weights.mean(axis=0) + chance.integers(0, 300, 50)).round(),
        (weights.sum(axis=1) / 3).round(),
    )
    exact = milp(
        -values,
        constraints=LinearConstraint(weights, ub=capacity),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    task = build_problem("knapsack").load({"values": values, "weights": weights, "capacity": capacity})
    result = gadesk.run(
        {"seed": 1, "problem": task, "stop": {"generations": 100, "target": round(-exact.fun)}}
    )
    assert result.best == round(-exact.fun) and result.feasible and result.trials > result.evaluations


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("tsp", "tsplib/pcb442.tsp"),
        ("tsp", "tsplib/kro124p.atsp"),
        ("job_shop", "jobshop/ft10"),
        ("knapsack", "knapsack/knapPI_3_10000_1000_1"),
    ],
)
def test_the_presets_reach_published_optima(data, kind, name):
    optimum = float(optima(data, name)[data / name]["best_known"])
    stop = {"target": optimum, "generations": 300}
    assert (
        gadesk.run({"seed": 1, "problem": {"kind": kind, "file": data / name}, "stop": stop}).best == optimum
    )


@pytest.mark.parametrize(
    ("name", "count"), [("rastrigin", 30), ("rosenbrock", 30), ("ackley", 30), ("ellipsoid", 10)]
)
def test_shifted_and_rotated_functions_are_solved(name, count):
    task = {"name": name, "dimensions": count, "shifted": True, "rotated": name == "ellipsoid"}
    result = gadesk.run(
        settings("function", preset="recommended", problem=task, stop={"target": 1e-6, "generations": 20_000})
    )
    assert result.best < 1e-6 and np.std(result.solution) > 0.2


@pytest.mark.parametrize(
    "given",
    [
        {"problem": "job_shop", "algorithm": {"improvement": {"steps": 10**8}}},
        {"problem": {"kind": "tsp", "cities": 200_000}, "algorithm": {"improvement": {"start": "random"}}},
    ],
)
def test_a_very_long_generation_can_be_interrupted(given):
    run, timer = Run.of(resolve(given | {"seed": 1})), threading.Timer(1, interruption.ask)
    timer.start()
    began = time.monotonic()
    with interruption.listening():
        assert run.finish() == "interrupted" and run.current is None
    interruption.clear()
    assert time.monotonic() - began < 60


def test_the_order_of_clusters_is_improved_too():
    chance = np.random.default_rng(1)
    centres = chance.uniform(0, 10**6, (40, 2)).round()
    cities = (centres[:, None] + chance.normal(0, 100, (40, 100, 2))).reshape(-1, 2).round()

    def shortest(places, generations):
        given = {"problem": {"kind": "tsp", "places": places.tolist()}, "stop": {"generations": generations}}
        return gadesk.run(given | {"seed": 1, "algorithm": {"population": 30}}).best

    within = 40 * shortest(cities[:100], 20)
    assert shortest(cities, 10) < 1.02 * (shortest(centres, 20) + within)
