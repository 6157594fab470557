"""The HP model, against the definition applied to every pair of residues."""

from itertools import combinations, product

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.problems.protein.pull_moves import PullMoves
from tests.support import recipe, settings


def literal_energy(sequence, places):
    def distance(one, other):
        return abs(places[one][0] - places[other][0]) + abs(places[one][1] - places[other][1])

    assert len(places) == len(sequence)
    assert all(distance(residue - 1, residue) == 1 for residue in range(1, len(places)))
    pairs = combinations([residue for residue, kind in enumerate(sequence) if kind == "H"], 2)
    return -sum(other > one + 1 and distance(one, other) == 1 for one, other in pairs)


def overlaps(places):
    return len(places) - len(set(map(tuple, places)))


def task_of(sequence):
    return recipe("protein", problem={"sequence": sequence}).task


@pytest.mark.parametrize("sequence", ["HPH", "H9", "(HP2H)7P", "H2(PH)30"])
def test_random_folds_score_as_the_definition_says(sequence):
    task = task_of(sequence)
    genomes = task.encoding.random(60, 2)
    scores = task.evaluate(genomes)
    for genome, energy, (clashes,) in zip(genomes, scores.objectives, scores.constraints, strict=True):
        places = task.solution(genome)
        assert (energy, clashes) == (literal_energy(task.problem.sequence, places), overlaps(places))
        assert len(task.details(genome)["contacts"]) == -energy


def test_the_feasible_genomes_are_the_self_avoiding_walks():
    """There are 16,268 walks of nine steps, a quarter of them with each first step."""
    genomes = np.array(list(product(range(3), repeat=8)), np.int32)
    assert np.count_nonzero(task_of("H10").evaluate(genomes).constraints == 0) == 16_268 / 4


@pytest.mark.parametrize("sequence", ["HHH", "HPPH", "P12", "(HP2H)15", "H1000"])
def test_pull_moves_untangle_and_never_make_a_fold_worse(sequence):
    task = task_of(sequence)
    genomes = task.encoding.random(20, 4)
    genomes[0] = 0
    whole = task.evaluate(genomes).constraints[:, 0] == 0
    first = genomes.copy()
    PullMoves(steps=0).improve(genomes, task, 8)
    np.testing.assert_array_equal(genomes[whole], first[whole])
    for key in (16, 24, 32):
        before = task.evaluate(genomes)
        PullMoves(steps=200, temperature=key / 40).improve(genomes, task, key)
        task.encoding.check(genomes)
        after = task.evaluate(genomes)
        assert not before.constraints.any() and not after.constraints.any()
        assert (after.objectives <= before.objectives).all()


@pytest.mark.parametrize(
    ("sequence", "least"), [("HPHPPHHPHPPHPHHPPHPH", -9), ("PPPHHPPHHPPPPPHHHHHHHPPHHPPPPHHPPHPP", -14)]
)
def test_runs_reach_the_least_energy(sequence, least):
    result = gadesk.run(
        settings("protein", 1, "recommended", {"sequence": sequence}, {"target": least, "seconds": 20})
    )
    assert result.best == literal_energy(sequence, result.solution) == least
    assert overlaps(result.solution) == 0


def test_runs_find_what_trying_every_fold_does():
    every = np.array(list(product(range(3), repeat=10)), np.int32)
    for letters in np.random.default_rng(1).choice(["H", "P"], (4, 12)):
        problem = {"sequence": "".join(letters)}
        scores = task_of(problem["sequence"]).evaluate(every)
        result = gadesk.run(settings("protein", 1, "recommended", problem, {"generations": 3}))
        assert result.best == scores.objectives[scores.constraints[:, 0] == 0].min()


@pytest.mark.parametrize(
    "typed",
    [
        "hhppphphp",
        " HHP PPH\nPHP ",
        "H2P3(HP)2",
        "h2 p3 (h p)2",
        "H₂P₃(HP)₂",
        "H²P³[HP]²",
        "H^2P_3(HP)^{2}",
        "H-H-P-P-P-H-P-H-P",
        "['H', 'H', 'P', 'P', 'P', 'H', 'P', 'H', 'P']",
        "H2P2((PH)1)2P",
    ],
)
def test_a_sequence_is_read_as_people_type_it(typed):
    assert task_of(typed).is_same_as(task_of("HHPPPHPHP"))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("HPXH", "'X' at place 3, but a residue is H"),
        ("2H3P", "'2' at place 1, but a count"),
        ("H2 3P", "'3' at place 4, but a count"),
        ("HPH0", "'0' at place 4"),
        ("H(PH", r"'\(' at place 2, which is never closed"),
        ("HPH)2", "closes no bracket"),
        ("HP", "at least 3"),
        ("", "at least 3"),
        ("H1001", "at most 1,000"),
        ("((H999)999)999", "at most 1,000"),
        ("H" + "9" * 5000, "at most 1,000"),
    ],
)
def test_a_faulty_sequence_is_refused_with_its_place(typed, message):
    with pytest.raises(InputError, match=f"problem.sequence: .*{message}"):
        task_of(typed)
