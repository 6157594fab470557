"""The searches that are no genetic algorithms, against literal implementations and known figures."""

import itertools
import math
import random

import numpy as np
import pytest

import gadesk
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.values import Values
from gadesk.evaluation.scores import OBJECTIVE
from tests.support import recipe, run_to, settings


def tried(kind, method, generations, **more):
    """Every candidate in turn, with its objective."""
    run = run_to(generations, recipe(kind, method=method, population=7, **more))
    past = [run.at(number) for number in range(generations + 1)]
    return np.concatenate([each.genomes for each in past]), np.concatenate(
        [each.scores[:, OBJECTIVE] for each in past]
    )


@pytest.mark.parametrize(
    ("encoding", "everything"),
    [
        (Binary(5), itertools.product([0, 1], repeat=5)),
        (Symbols(3, tuple("abc")), itertools.product(range(3), repeat=3)),
        (Permutation(5), itertools.permutations(range(5))),
        (Values(2, (-1, 4), (1, 5), (True, True)), itertools.product([-1, 0, 1], [4, 5])),
    ],
)
def test_genomes_are_numbered_in_order(encoding, everything):
    genomes = encoding.numbered(np.arange(int(encoding.space)))
    encoding.check(genomes)
    assert genomes.tolist() == list(map(list, everything))


def test_exhaustive_search_finds_the_shortest_tour_and_refuses_a_large_space():
    result = gadesk.run(
        settings("tsp", problem={"cities": 6}, stop={"evaluations": 720}, method="exhaustive")
    )
    task = recipe("tsp", problem={"cities": 6}).task
    assert (
        result.best
        == task.evaluate(np.array(list(itertools.permutations(range(6))), np.int32)).objectives.min()
    )
    with pytest.raises(gadesk.InputError, match="does not suit"):
        recipe(method="exhaustive")


@pytest.mark.parametrize("method", ["next_ascent", "steepest_ascent"])
def test_the_systematic_climbers_follow_mitchells_rules(method):
    genomes, values = tried("trap", method, 60, problem={"blocks": 3, "block_size": 3})
    place, starts = 0, 0
    with pytest.raises(IndexError):
        while True:
            top, height, bit, starts = genomes[place], values[place], 0, starts + 1
            place += 1
            while True:
                better = None
                for _ in range(9):
                    assert np.flatnonzero(genomes[place] != top).tolist() == [bit]
                    bit, place = (bit + 1) % 9, place + 1
                    if values[place - 1] > height:
                        better, height = genomes[place - 1], values[place - 1]
                        if method == "next_ascent":
                            break
                if better is None:
                    break
                top = better
    assert place == len(values) and starts > 5


def test_the_random_climber_keeps_every_change_that_is_no_worse():
    genomes, values = tried("royal_road", "random_climber", 100)
    top, height = genomes[0], values[0]
    for genome, value in zip(genomes[1:], values[1:], strict=True):
        assert np.count_nonzero(genome != top) == 1
        top, height = (genome, value) if value >= height else (top, height)


@pytest.mark.parametrize(("mutation", "count"), [("swap", 15), ("inversion", 15), ("insertion", 30)])
def test_a_permutations_neighbourhood_names_each_pair_of_places_once(mutation, count):
    operator = recipe("tsp", mutation=mutation).algorithm.mutation
    sites = operator.sites_of(np.zeros((count, 6)), np.arange(operator.moves(6))) % 6
    pairs = {tuple(pair if mutation == "insertion" else sorted(pair)) for pair in sites.tolist()}
    assert len(pairs) == count and all(one != other for one, other in pairs)


def literal_annealing(chance, length, evaluations, span):
    """On OneMax every loss is 1, so that is the first temperature."""
    ones = best = sum(chance.random() < 0.5 for _ in range(length))
    for step in range(1, evaluations):
        if chance.random() >= ones / length:
            ones += 1
        elif chance.random() < math.exp(-1 / 0.001 ** (step / span)):
            ones -= 1
        best = max(best, ones)
    return best


def test_annealing_matches_a_literal_one():
    chance, method = random.Random(1), {"kind": "annealing", "evaluations": 3000}
    expected = [literal_annealing(chance, 60, 300, 3000) for _ in range(2000)]
    shape = {"problem": {"length": 60}, "stop": {"evaluations": 300}, "method": method}
    found = [gadesk.run(settings(seed=seed, **shape)).best for seed in range(200)]
    assert np.mean(found) == pytest.approx(np.mean(expected), abs=4 * np.std(expected) / 200**0.5)


@pytest.mark.parametrize(
    "method", ["random_search", "random_climber", "steepest_ascent", "next_ascent", "annealing"]
)
def test_a_users_function_is_called_no_more_often_than_is_counted(method):
    calls = []
    given = settings("python", problem={"workers": 1}, stop={"evaluations": 500}, method=method)
    result = gadesk.run(given, lambda x: calls.append(1) or float((x * x).sum()))
    assert result.evaluations == 500 and 400 < len(calls) == result.calls <= 503  # A few look for noise.
