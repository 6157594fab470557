"""What students write out of habit either works, or is named. It never gives a wrong run."""

import random

import numpy as np
import pytest

import gadesk


def run(**algorithm):
    return gadesk.run({"seed": 1, "problem": "onemax", "algorithm": algorithm, "stop": {"generations": 3}})


def swaps_views(a, b, rng):
    one, other = a.copy(), np.copy(b)
    one[9:], other[9:] = other[9:], one[9:]
    return one, other


def swaps_lists(a, b, rng):
    a, b = list(a), b.tolist()
    a[9:], b[9:] = b[9:], a[9:]
    return a, b


def swaps_copies(a, b, rng):
    a[9:], b[9:] = b[9:], a[9:].copy()
    return a, b


def takes_from_the_parents(a, b, rng):
    one, other = a.copy(), b.copy()
    one[9:], other[9:] = b[9:], a[9:]
    return one, other


def test_slices_of_arrays_are_not_swapped_as_if_they_were_lists(tmp_path):
    with pytest.raises(gadesk.InputError, match=r"slips.py, line \d+: .*write one\[9:\].copy\(\)"):
        run(crossover=swaps_views)
    (tmp_path / "mine.py").write_text(
        "def mutate(g, rng):\n    g[:2], g[2:4] = g[2:4], g[:2]\n    return g\n"
    )
    with pytest.raises(gadesk.InputError, match=r"mine.py, line 2: a slice"):
        run(mutation=str(tmp_path / "mine.py"))
    first, *others = (
        run(crossover=each).population for each in (swaps_lists, swaps_copies, takes_from_the_parents)
    )
    assert others == [first, first]


def test_adding_arrays_to_join_them_is_explained():
    with pytest.raises(gadesk.InputError, match=r"np\.concatenate"):
        run(crossover=lambda a, b, rng: (a[:3] + b[3:], b[:3] + a[3:]))


def test_whole_scores_do_not_pass_for_indices():
    with pytest.raises(gadesk.InputError, match="returned values of fitness"):
        run(selection=lambda fitness, count, rng: sorted(fitness)[-count:])
    assert run(selection=lambda fitness, count, rng: np.arange(float(count))).generations == 3


def test_a_passed_function_that_uses_random_repeats_and_leaves_the_callers_draws_alone():
    def mutate(genome, rng):
        genome[[random.randrange(30), np.random.randint(30)]] ^= 1
        return genome

    before = random.getstate()
    first = run(mutation=mutate).population
    assert random.getstate() == before
    random.random(), np.random.random()
    assert run(mutation=mutate).population == first
