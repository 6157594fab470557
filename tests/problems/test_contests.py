"""The prisoner's dilemma, sorting networks and auctions, against published answers and literal programs."""

from itertools import permutations, product

import numpy as np
import pytest

import gadesk
from gadesk.problems.prisoners_dilemma.game import TITLES, game, strategies, totals
from gadesk.problems.sorting_network.completion import Completion
from tests.support import recipe, settings

PAYOFF = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}
RULES = {
    "tit_for_tat": lambda own, other: other[-1:] or "C",
    "tit_for_two_tats": lambda own, other: "D" if other.endswith("DD") else "C",
    "two_tits_for_tat": lambda own, other: "D" if "D" in other[-2:] else "C",
    "suspicious": lambda own, other: other[-1:] or "D",
    "grudger": lambda own, other: "D" if "D" in other else "C",
    "pavlov": lambda own, other: "C" if own[-1:] == other[-1:] else "D",
    "always_cooperate": lambda own, other: "C",
    "always_defect": lambda own, other: "D",
}


def test_tit_for_tat_scores_as_axelrod_says():
    players = strategies("tit_for_tat", "always_defect")
    assert totals(players, players, 151).tolist() == [[453, 150], [155, 151]]
    textbook = recipe("prisoners_dilemma")
    assert (textbook.task.encoding.length, textbook.algorithm.population) == (70, 20)


@pytest.mark.parametrize("name", TITLES)
def test_a_well_known_strategy_follows_its_rule_against_anyone(name):
    genomes = recipe("prisoners_dilemma").task.encoding.random(12, 3)
    for genome, total in zip(genomes, totals(genomes, strategies(name), 40)[:, 0], strict=True):
        its, known = ("".join("DC"[move] for move in side) for side in game(genome, strategies(name)[0], 40))
        assert known == "".join(RULES[name](known[:move], its[:move]) for move in range(40))
        assert total == sum(PAYOFF[own + other] for own, other in zip(its, known, strict=True))


def test_evolution_finds_the_best_reply():
    def best(opponents):
        given = settings("prisoners_dilemma", 1, "recommended", {"opponents": opponents}, {"generations": 60})
        return gadesk.run(given).best

    assert (best("always_cooperate"), best("always_defect")) == (5, 1)
    assert best("tit_for_two_tats") == pytest.approx((76 * 5 + 75 * 3) / 151)  # Defect every other move.


def test_against_each_other_the_payoff_usually_falls_and_then_often_rises():
    runs = (settings("prisoners_dilemma", seed, problem={"opponents": "each_other"}) for seed in range(10))
    means = np.array([gadesk.run(given).history["mean"] for given in runs])
    assert (means[:, 1:30].min(axis=1) < means[:, 0]).sum() >= 7
    assert (means[:, -20:].mean(axis=1) > 2.7).sum() >= 4


def through(network, values):
    values = list(values)
    for low, high in network:
        values[low - 1], values[high - 1] = sorted((values[low - 1], values[high - 1]))
    return values


def unsorted(network, inputs):
    """Literally, on every string of 0s and 1s."""
    wires = list(np.array(list(product((0, 1), repeat=inputs)), np.uint8).T)
    for low, high in network:
        wires[low - 1], wires[high - 1] = wires[low - 1] & wires[high - 1], wires[low - 1] | wires[high - 1]
    return int((np.diff(np.array(wires, np.int8), axis=0) < 0).any(axis=0).sum())


@pytest.mark.parametrize("inputs", [2, 3, 6, 7, 14])
def test_a_network_is_scored_on_every_string(inputs):
    task = recipe("sorting_network", problem={"inputs": inputs}).task
    genomes = task.encoding.random(4, inputs)
    genomes[0], genomes[1, 3:] = 0, 0
    evaluation = task.evaluate(genomes)
    for row, genome in enumerate(genomes):
        written = [list(map(int, gene.split("-"))) for gene in task.encoding.alleles(genome) if "-" in gene]
        assert unsorted(written, inputs) == evaluation.constraints[row, 0]
        assert unsorted(task.solution(genome), inputs) == evaluation.constraints[row, 0]
        assert len(task.solution(genome)) == evaluation.objectives[row]


@pytest.mark.parametrize(
    ("inputs", "mirror", "tries"), [(2, 1, 2), (3, 1, 2), (7, 0, 0), (7, 1, 3), (10, 1, 3)]
)
def test_completion_mends_any_network_and_never_lengthens_a_whole_one(inputs, mirror, tries):
    task = recipe("sorting_network", problem={"inputs": inputs}).task
    genomes, completion = task.encoding.random(20, 1), Completion(mirror=mirror, tries=tries)
    genomes[:10, inputs:] = 0
    completion.improve(genomes, task, 0)
    whole = task.evaluate(genomes)
    completion.improve(genomes, task, 8)
    task.encoding.check(genomes)
    assert not whole.constraints.any() and not task.evaluate(genomes).constraints.any()
    assert (task.evaluate(genomes).objectives <= whole.objectives).all()


@pytest.mark.parametrize(
    ("inputs", "size"), [(4, 5), (5, 9), (6, 12), (7, 16), (8, 19), (9, 25), (10, 29), (16, 63)]
)
def test_the_fewest_comparators_are_reached(inputs, size):
    stop = {"target": size, "generations": 400}
    result = gadesk.run(settings("sorting_network", 1, "recommended", {"inputs": inputs}, stop))
    assert result.best == len(result.solution) and unsorted(result.solution, inputs) == 0
    assert result.best == size if inputs <= 10 else 60 <= result.best <= size
    if inputs <= 6:  # What sorts all 0s and 1s sorts everything.
        assert all(through(result.solution, each) == sorted(each) for each in permutations(range(inputs)))


@pytest.mark.parametrize("tested_on", ["random", "parasites"])
def test_passing_the_test_cases_does_not_make_a_network_the_answer(tested_on):
    problem = {"inputs": 12, "tested_on": tested_on, "cases": 3}
    result = gadesk.run(settings("sorting_network", problem=problem, stop={"generations": 10}))
    assert result.history["violation"].min() == 0 and not result.feasible
    assert result.violation == result.details["inputs_unsorted"] == unsorted(result.solution, 12)
    assert result.best == len(result.solution)


@pytest.mark.parametrize("price", ["first", "second"])
def test_the_expected_profit_is_that_of_literal_auctions(price):
    task = recipe("auction", problem={"bidders": 4, "price": price, "points": 3}).task
    genomes, random = task.encoding.random(5, 2), np.random.default_rng(1)
    genomes[0], genomes[1] = 0.7, 1.5
    values, knots = random.random((4, 100_000)), np.linspace(0, 1, 4)
    bids = np.array([np.interp(values, knots, knots * np.append(0, genome)) for genome in genomes])
    rivals = np.take_along_axis(bids, random.integers(5, size=(1, *values.shape)), axis=0)[0, 1:].max(axis=0)
    profits = (bids[:, 0] > rivals) * (values[0] - (bids[:, 0] if price == "first" else rivals))
    assert task.contest.play(genomes, genomes).objectives == pytest.approx(profits.mean(axis=1), abs=0.002)


@pytest.mark.parametrize("price", ["first", "second"])
@pytest.mark.parametrize("bidders", [2, 3, 6, 10])
def test_bids_end_at_the_equilibrium(bidders, price):
    result = gadesk.run(settings("auction", 1, "recommended", {"bidders": bidders, "price": price}))
    share = (bidders - 1) / bidders if price == "first" else 1
    assert result.details["mean_share"] == pytest.approx(share, abs=0.02)
    assert result.details["mean_share"] == result.history["mean_share"][-1]
    assert result.best == pytest.approx(1 / (bidders * (bidders + 1)), rel=0.01)  # Under both rules.


@pytest.mark.parametrize("cases", [65, 10_000])
def test_any_number_of_test_cases_is_met_once_each(cases):
    task = recipe("sorting_network", problem={"inputs": 5, "tested_on": "random", "cases": cases}).task
    strings, blank = task.contest.second.first(1), np.zeros((1, task.encoding.length), np.int32)
    out_of_order = (np.sort(strings, axis=1) != strings).any(axis=1).sum()
    assert task.contest.play(blank, strings).constraints[0, 0] == out_of_order
