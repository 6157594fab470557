"""The multiplexer and parity, against an interpreter that takes one case at a time."""

from itertools import product

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.encodings.tree.nodes import CONSTANT
from gadesk.pictures.colours import Colour
from gadesk.pictures.scene import Scene
from tests.problems.programs import genome_of, nested
from tests.support import recipe, settings

GATES = {
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "not": lambda a: not a,
    "if": lambda a, b, c: b if a else c,
    "nand": lambda a, b: not (a and b),
    "nor": lambda a, b: not (a or b),
    "xor": lambda a, b: bool(a) != bool(b),
}


def value(program, inputs):
    if isinstance(program, str):
        return inputs[program]
    return GATES[program[0]](*(value(argument, inputs) for argument in program[1:]))


def right_answer(inputs):
    if "a0" not in inputs:
        return sum(inputs.values()) % 2 == 0
    return inputs[f"d{sum(inputs.get(f'a{bit}', 0) << bit for bit in range(4))}"]


def wrong_cases(lisp, names):
    program = nested(lisp)
    cases = (dict(zip(names, bits, strict=True)) for bits in product((0, 1), repeat=len(names)))
    return [bool(value(program, case)) != bool(right_answer(case)) for case in cases]


def switch(bits, address=0):
    if bits == 0:
        return f"d{address}"
    return f"(if a{bits - 1} {switch(bits - 1, 2 * address + 1)} {switch(bits - 1, 2 * address)})"


@pytest.mark.parametrize(
    ("kind", "size", "count"),
    [
        ("multiplexer", {"address_bits": 1}, 40),
        ("multiplexer", {"address_bits": 2}, 40),
        ("multiplexer", {"address_bits": 3}, 4),
        ("parity", {"inputs": 2}, 40),
        ("parity", {"inputs": 7}, 20),
        ("parity", {"inputs": 13}, 2),
    ],
)
def test_random_trees_score_as_they_do_case_by_case(kind, size, count):
    task = recipe(kind, problem=size | {"functions": list(GATES)[::-1]}).task
    trees = task.encoding.random(count, 5)
    for tree, share in zip(trees, task.evaluate(trees).objectives, strict=True):
        assert share == 1 - np.mean(wrong_cases(task.solution(tree), task.input_names))


@pytest.mark.parametrize("bits", [1, 2, 3, 4])
def test_the_textbook_switch_answers_every_case(bits):
    task = recipe("multiplexer", problem={"address_bits": bits}).task
    tree = genome_of(switch(bits), task.encoding)
    assert task.details(tree)["hits"] == 2 ** (bits + 2**bits)
    spoilt = genome_of(switch(bits).replace("d0)", "d1)"), task.encoding)
    assert task.evaluate(spoilt[None]).objectives == 1 - 0.5 / 2**bits


def test_a_run_solves_all_2048_cases_of_the_11_bit_multiplexer():
    made = settings("multiplexer", preset="recommended", problem={"address_bits": 3})
    result = gadesk.run(made)
    assert result.best == 1
    assert wrong_cases(result.solution, ["a2", "a1", "a0", *(f"d{bit}" for bit in range(8))]) == [0] * 2048


def test_a_run_solves_parity():
    result = gadesk.run(settings("parity", preset="recommended"))
    assert not any(wrong_cases(result.solution, ["d0", "d1", "d2", "d3"]))


def test_the_picture_marks_exactly_the_wrong_cases():
    task = recipe("multiplexer").task
    tree = genome_of("(if a1 d3 (if a0 d1 d0))", task.encoding)
    (panel,) = task.picture(Scene(tree, tree[None], np.zeros((1, 3)), Colour.BEST)).panels
    wrong = wrong_cases(task.solution(tree), task.input_names)
    assert (panel.marks[0].colours == Colour.FAULT).ravel().tolist() == wrong
    assert panel.read(1.5, 2.5).text == (
        "a1 = 1, a0 = 0, d0 = 0, d1 = 0, d2 = 0, d3 = 1\nThe right answer is 0. The tree says 1."
    )


def test_a_tree_with_a_foreign_node_is_refused():
    encoding = recipe("parity").task.encoding
    tree = genome_of("(not d0)", encoding)
    tree[0] = CONSTANT
    with pytest.raises(InputError):
        encoding.check(tree[None])
