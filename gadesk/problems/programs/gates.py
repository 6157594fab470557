"""Boolean trees, worked out for 64 cases in each machine word."""

import numpy as np

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.bits import ones_in
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.memory import copy
from gadesk.encodings.tree.encoding import Primitive, Tree
from gadesk.encodings.tree.nodes import CODE_BITS, EMPTY, FIRST_VARIABLE, PRIMITIVE, arity, primitive_index

ARITIES = {"and": 2, "or": 2, "not": 1, "if": 3, "nand": 2, "nor": 2, "xor": 2}
_AND, _OR, _NOT, _IF, _NAND, _NOR, _XOR = range(len(ARITIES))
_WORD = 64
_BLOCK = 64
"""So many words of every input and of the stack fit the fastest cache."""


def gates(names: tuple[str, ...]) -> tuple[Primitive, ...]:
    """In one order, however they were listed."""
    return tuple(Primitive(name, count) for name, count in ARITIES.items() if name in names)


def packed(bits: Array) -> Array:
    """Rows of bits as rows of words. A row shorter than a word, a power of 2, is repeated to fill it."""
    filled = np.tile(bits, max(1, _WORD // bits.shape[-1]))
    return np.packbits(filled, axis=-1, bitorder="little").view("<u8")


@helper
def _apply(gate: int, first: Array, middle: Array, last: Array, result: Array) -> None:
    if gate == _IF:
        for word in range(len(result)):
            result[word] = first[word] & middle[word] | ~first[word] & last[word]
        return
    if gate == _XOR:
        for word in range(len(result)):
            result[word] = first[word] ^ last[word]
        return
    # By De Morgan's laws the rest are an AND with its inputs or output inverted. NOT is x NAND x.
    nothing = np.uint64(0)
    before = ~nothing if gate in (_OR, _NOR) else nothing
    after = nothing if gate in (_AND, _NOR) else ~nothing
    for word in range(len(result)):
        result[word] = (first[word] ^ before) & (last[word] ^ before) ^ after


@helper
def _run(tree: Genomes, meanings: Integers, inputs: int, words: int, bench: Array, stack: Integers) -> int:
    """Returns the row of `bench` that holds the result.

    The first rows hold the inputs. Each level of the stack has two more, so that a result never overwrites
    its own argument, which would keep the loops from vectorising.
    """
    top = 0
    for node in tree:
        if node == EMPTY:
            break
        if node & CODE_BITS == PRIMITIVE:
            last = top - 1
            top -= arity(node)
            target = inputs + 2 * top
            target += stack[top] == target
            gate = meanings[primitive_index(node)]
            middle = min(top + 1, last)
            _apply(gate, bench[stack[top]], bench[stack[middle]], bench[stack[last]], bench[target][:words])
            stack[top] = target
        else:
            stack[top] = node - FIRST_VARIABLE
        top += 1
    return int(stack[0])


@kernel
def _compare(
    trees: Genomes,
    meanings: Integers,
    inputs: Array,
    wanted: Array,
    bench: Array,
    stack: Integers,
    flag: bytearray,
    misses: Array,
    counts: Integers,
) -> None:
    """Counts each tree's wrong cases. `misses` is left with a bit for each of the last tree's."""
    for start in range(0, len(wanted), _BLOCK):
        if flag[0]:
            return
        answers, wrong = wanted[start : start + _BLOCK], misses[start : start + _BLOCK]
        for row in range(len(inputs)):
            copy(inputs[row][start:], bench[row])
        for index in range(len(trees)):
            outputs = bench[_run(trees[index], meanings, len(inputs), len(answers), bench, stack)]
            count = 0
            for word in range(len(answers)):
                wrong[word] = outputs[word] ^ answers[word]
                count += ones_in(wrong[word])
            counts[index] += count


class TruthTable:
    """Every case of some inputs, with its right answer. A case's number in binary spells its inputs."""

    def __init__(self, encoding: Tree, cases: Array, answers: Array) -> None:
        self._meanings = np.array([list(ARITIES).index(name) for name in encoding.function_names], np.int64)
        self._inputs = packed(np.ascontiguousarray(cases.T))
        self._wanted = packed(answers)
        self._count = len(answers)

    def _check(self, trees: Genomes) -> tuple[Array, Integers]:
        height = trees.shape[1]
        bench = np.empty((len(self._inputs) + 2 * height, _BLOCK), np.uint64)
        stack = np.empty(height, np.int64)
        misses, counts = np.empty_like(self._wanted), np.zeros(len(trees), np.int64)
        with polled() as flag:
            _compare(trees, self._meanings, self._inputs, self._wanted, bench, stack, flag, misses, counts)
        return misses, counts

    def mistakes(self, trees: Genomes) -> Integers:
        """How many cases each tree answers wrongly."""
        return self._check(trees)[1] // max(1, _WORD // self._count)

    def wrong_cases(self, tree: Genomes) -> Array:
        """For each case, whether one tree answers it wrongly."""
        misses = self._check(tree[None])[0]
        return np.unpackbits(misses.view(np.uint8), count=self._count, bitorder="little").astype(bool)
