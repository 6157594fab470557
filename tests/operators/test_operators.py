"""Crossovers, mutations and replacements against worked examples and literal versions."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gadesk.encodings.values import Values
from gadesk.engine.catalogue import operators
from gadesk.engine.resolve import revise
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.methods.records import trace
from gadesk.operators.crossover.arithmetic import Arithmetic
from gadesk.operators.crossover.ordering import Cycle, OnePointOrder, Order, PartiallyMapped
from gadesk.operators.crossover.spreading import Blend, SimulatedBinary
from gadesk.operators.mutation.nudging import Creep, Gaussian, Polynomial, nudge
from gadesk.operators.mutation.random_reset import RandomReset
from gadesk.operators.mutation.reordering import Insertion, Inversion, Swap
from tests.support import bits, recipe, run_to


def orders(*strings):
    return np.array([[int(digit) - 1 for digit in string] for string in strings], np.int32)


def crossed(operator, parents, *cuts):
    children = np.array(parents, np.int32)
    operator.apply(children, np.array([0]), np.array([cuts]), None)
    return children.tolist()


@pytest.mark.parametrize(
    ("operator", "parents", "cuts", "children"),
    [
        (OnePointOrder(), ("123456789", "453689721"), (5, 9), ("123456897", "453681279")),
        # Michalewicz 1996, chapter 10.
        (Order(), ("123456789", "452187693"), (3, 7), ("218456793", "345187692")),
        (PartiallyMapped(), ("123456789", "452187693"), (3, 7), ("423187659", "182456793")),
        (Cycle(), ("123456789", "412876935"), (), ("123476985", "412856739")),
    ],
)
def test_worked_permutation_crossovers(operator, parents, cuts, children):
    assert crossed(operator, orders(*parents), *cuts) == orders(*children).tolist()


@given(
    st.permutations(range(8)), st.permutations(range(8)), st.sets(st.integers(1, 8), min_size=2, max_size=2)
)
def test_permutation_crossovers_match_their_definitions(first, second, cuts):
    start, end = sorted(cuts)
    rest = [gene for gene in second[end:] + second[:end] if gene not in first[start:end]]
    assert (
        crossed(Order(), [first, second], start, end)[0]
        == rest[8 - end :] + first[start:end] + rest[: 8 - end]
    )

    def mapped(gene):
        return mapped(first[second.index(gene)]) if gene in second[start:end] else gene

    expected = [second[place] if start <= place < end else mapped(first[place]) for place in range(8)]
    assert crossed(PartiallyMapped(), [first, second], start, end)[0] == expected
    children = crossed(Cycle(), [first, second])
    assert sorted(children[0]) == list(range(8))
    assert np.array_equal(np.sort(children, axis=0), np.sort([first, second], axis=0))


@pytest.mark.parametrize(
    ("operator", "sites", "expected"),
    [
        (Swap(), (1, 6), "183456297"),
        (Inversion(), (1, 6), "186543297"),
        (Inversion(), (5, 1), "165432897"),
        (Insertion(), (1, 6), "134568297"),
        (Insertion(), (6, 1), "182345697"),
    ],
)
def test_worked_permutation_mutations(operator, sites, expected):
    child = orders("123456897")
    operator.apply(child, np.array([sites]), None, 0)
    assert child.tolist() == orders(expected).tolist()


def test_a_permutations_mutation_rate_is_per_child():
    children = np.tile(np.arange(9, dtype=np.int32), (5000, 1))
    Swap(rate=0.3).mutate(children, None, 0)
    changes = (children != np.arange(9)).sum(axis=1)
    assert set(changes) == {0, 2} and changes.mean() == pytest.approx(0.6, abs=0.05)


def test_arithmetic_crossover_is_and_and_or():
    pair = bits("1100", "1010")
    Arithmetic(rate=1).cross(pair, None, 0)
    assert pair.tolist() == bits("1000", "1110").tolist()


MIXED = SimpleNamespace(tradeoff=None, encoding=Values(3, (0, -2, 5), (1, 3, 5), (False, True, False)))
MIXED.usual_form = MIXED
WIDE = SimpleNamespace(encoding=Values.alike(1, -500, 500))


def test_a_creep_past_the_bound_stays_inside_and_a_whole_gene_stays_whole():
    genes = np.array([0.99, 1, 5])
    nudge(genes, np.arange(3), np.array([0.5, -0.01, 0.5]), *MIXED.encoding.bounds)
    assert genes.tolist() == [1, 0, 5]


@pytest.mark.parametrize("stage", ["crossover", "mutation"])
def test_bounds_always_hold(stage):
    for operator in operators(stage, MIXED):
        genomes = MIXED.encoding.random(200, 1)
        for key in range(0, 5120, 256):
            getattr(operator(rate=1), "cross" if stage == "crossover" else "mutate")(genomes, MIXED, key)
            MIXED.encoding.check(genomes)


@pytest.mark.parametrize(
    ("operator", "cumulative"),
    [
        (Blend(rate=1, reach=0.5), stats.uniform(0, 2).cdf),
        (
            SimulatedBinary(rate=1, closeness=2),
            lambda spread: np.where(spread < 1, spread**3 / 2, 1 - spread**-3 / 2),
        ),
    ],
)
def test_children_spread_about_their_parents_mean_as_published(operator, cumulative):
    children = np.tile([[2.0], [4.0]], (10_000, 1))
    operator.cross(children, WIDE, 0)
    assert children[::2] + children[1::2] == pytest.approx(6)
    assert stats.kstest(np.abs(children[::2, 0] - 3), cumulative).pvalue > 0.001


@pytest.mark.parametrize(
    ("operator", "cumulative"),
    [
        (Creep(rate=1, step=0.01), stats.uniform(-0.01, 0.02).cdf),
        (Gaussian(rate=1, deviation=0.01), stats.norm(0, 0.01).cdf),
        (Polynomial(rate=1), lambda step: np.where(step < 0, (1 + step) ** 21 / 2, 1 - (1 - step) ** 21 / 2)),
        (RandomReset(rate=1), stats.uniform(-0.5, 1).cdf),
    ],
)
def test_mutation_steps_have_their_distributions(operator, cumulative):
    children = np.zeros((10_000, 1))
    operator.mutate(children, WIDE, 0)
    assert stats.kstest(children[:, 0] / 1000, cumulative).pvalue > 0.001


def test_whole_genes_are_drawn_evenly_including_the_ends():
    assert stats.chisquare(np.bincount(MIXED.encoding.random(6000, 1)[:, 1].astype(int) + 2)).pvalue > 0.001


def test_best_of_both_keeps_the_best_of_parents_and_children():
    run = run_to(2, recipe(replacement="best_of_both"))
    before, after = run.current, run.advance()
    everyone = [*before.scores[:, OBJECTIVE], *after.broods[0].scores[:, 0]]
    assert sorted(after.scores[:, OBJECTIVE]) == sorted(everyone)[30:]


@pytest.mark.parametrize("size", [2, 3, 9])
def test_steady_state_replaces_the_worst_a_pair_at_a_time(size):
    run = run_to(2, recipe(replacement="steady_state", population=size))
    before, after = run.current, run.advance()
    alive, everyone = sorted(before.scores[:, OBJECTIVE]), list(before.scores[:, OBJECTIVE])
    for brood in after.broods:
        alive = sorted([*alive[len(brood.scores) :], *brood.scores[:, 0]])
        everyone += list(brood.scores[:, 0])
    assert sorted(after.scores[:, OBJECTIVE]) == alive and len(everyone) == 2 * size
    assert after.scores[:, OBJECTIVE].tolist() == [everyone[who] for who in trace(after.broods, size)[0]]


@pytest.mark.parametrize("replacement", operators("replacement", recipe().task))
def test_the_population_can_grow_and_shrink_mid_run(replacement):
    run = run_to(1, recipe(replacement=replacement.kind, population=4))
    for size, elites in ((40, 20), (3, 1)):
        run.change(revise(run.recipe, {"algorithm.population": size, "algorithm.elites": elites}))
        assert len(run.advance().genomes) == size
