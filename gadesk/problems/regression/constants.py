"""Fits the constants of a formula, so that evolution only has to find its terms."""

from typing import Annotated, Protocol, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.memory import copy
from gadesk.core.spec import ADVANCED
from gadesk.core.threads import split
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.nodes import (
    ADD,
    CODE_BITS,
    CONSTANT,
    COS,
    DIVIDE,
    EMPTY,
    FIRST_VARIABLE,
    LOG,
    MULTIPLY,
    SIN,
    SQRT,
    SUBTRACT,
    constant_node,
    depth_of,
    size_of,
)
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement
from gadesk.problems.regression.fitting import (
    MOST_FITTED,
    ROWS,
    Bench,
    add_products,
    descend,
    find_starts,
    forward,
    solve,
)

_MOST_RADIANS = 10 * np.pi
_WORTH_A_NODE = 3.0
"""A term stays only if each of its nodes takes as much off the squared error as this many rows add to it."""


class Fits(Protocol):
    @property
    def fitted_to(self) -> tuple[Floats, Floats] | None:
        """The inputs and targets, if the error is that of least squares after linear scaling."""

    @property
    def guesses(self) -> Genomes:
        """Trees that least squares has found, the most promising first."""


@helper
def _is_constant(tree: Genomes, bench: Bench, root: int) -> bool:
    node = root
    while node >= bench.starts[root] and tree[node] & CODE_BITS < FIRST_VARIABLE:
        node -= 1
    return bool(node < bench.starts[root])


@helper
def _find_terms(tree: Genomes, size: int, bench: Bench, terms: Integers, waiting: Integers) -> int:
    """The roots of what the tree adds up, without their constant factors."""
    count = 0
    open_roots = 1
    waiting[0] = size - 1
    while open_roots:
        open_roots -= 1
        root = waiting[open_roots]
        code = tree[root]
        if _is_constant(tree, bench, root):
            continue
        if code in (ADD, SUBTRACT, MULTIPLY, DIVIDE):
            left, right = bench.starts[root - 1] - 1, root - 1
            scaled = _is_constant(tree, bench, right) or (
                code == MULTIPLY and _is_constant(tree, bench, left)
            )
            if code in (ADD, SUBTRACT) or scaled:
                waiting[open_roots] = right
                waiting[open_roots + 1] = left
                open_roots += 2
                continue
        terms[count] = root
        count += 1
    return count


@helper
def _note_ranges(tree: Genomes, size: int, bench: Bench, rows: int, first: bool) -> None:
    """For each node, the least and greatest of its last argument, in the first two of its unused slopes."""
    for node in range(1, size):
        if tree[node] in (DIVIDE, LOG, SQRT, SIN, COS):
            values = bench.values[node - 1][:rows]
            low, high = (values[0], values[0]) if first else (bench.slopes[node, 0], bench.slopes[node, 1])
            for value in values:
                low = value if value < low else low
                high = value if value > high else high
            bench.slopes[node, 0], bench.slopes[node, 1] = low, high


@helper
def _is_rough(tree: Genomes, bench: Bench, root: int) -> bool:
    for node in range(bench.starts[root], root + 1):
        code, low, high = tree[node], bench.slopes[node, 0], bench.slopes[node, 1]
        if code in (DIVIDE, LOG) and low <= 0 <= high:
            return True
        if code == SQRT and low < 0 < high:
            return True
        if code in (SIN, COS) and high - low > _MOST_RADIANS:
            return True
    return False


@helper
def _drop_weak_terms(bench: Bench, terms: Integers, room: int) -> None:
    """Takes out the term that does least for its size, while that is too little or the sum does not fit."""
    count = len(terms)
    gram = bench.gram
    weights = bench.weights
    while True:
        error = max(solve(bench, count, 0.0), 0.0)
        size = -3
        left = 0
        weakest = -1
        least = np.inf
        inverse = bench.columns[0]
        for term in range(count):
            if bench.factor[term, term] == 0:
                gram[term, term] = 0
                continue
            # The error would rise by the weight squared, over its entry in the products' inverse.
            spread = 0.0
            for later in range(term, count):
                rest = 1.0 if later == term else 0.0
                for between in range(term, later):
                    rest -= bench.factor[later, between] * inverse[between]
                inverse[later] = rest / bench.factor[later, later] if bench.factor[later, later] > 0 else 0.0
                spread += inverse[later] ** 2
            own = terms[term] - bench.starts[terms[term]] + 4
            size += own
            left += 1
            worth = weights[term] ** 2 / spread / own
            if not worth >= least:
                weakest, least = term, worth
        if left < 2 or (
            size <= room and least > _WORTH_A_NODE * error / len(bench.targets) + 1e-16 * gram[count, count]
        ):
            return
        gram[weakest, weakest] = 0


@kernel
def _weigh_terms(tree: Genomes, deepest: int, smooth: bool, bench: Bench, scratch: Integers) -> bool:
    """Rewrites a tree as its first useful term plus the others, each times its best weight. Returns whether
    there are constants within the terms."""
    size = size_of(tree)
    draft = scratch[2]
    written = 0
    unit = 0.0
    inner = False
    find_starts(tree, size, bench.starts)
    terms = scratch[0][: min(_find_terms(tree, size, bench, scratch[0], scratch[1]), MOST_FITTED)]
    if not len(terms):
        return False
    for first_row in range(0, len(bench.targets), ROWS):
        rows = min(ROWS, len(bench.targets) - first_row)
        forward(tree, size, bench, first_row, rows)
        for term in range(len(terms)):
            copy(bench.values[terms[term]], bench.columns[term])
        add_products(bench, len(terms), first_row, rows)
        _note_ranges(tree, size, bench, rows, first_row == 0)
    for term in range(len(terms)):
        if smooth and _is_rough(tree, bench, terms[term]):
            bench.gram[term, term] = 0
    _drop_weak_terms(bench, terms, len(tree))
    for term in range(len(terms)):
        if not 1e-100 < abs(bench.weights[term]) < 1e100:
            continue
        for node in range(bench.starts[terms[term]], terms[term] + 1):
            if _is_constant(tree, bench, node):  # A branch without a variable becomes its value.
                written -= 2 if tree[node] & CODE_BITS >= ADD else int(tree[node] & CODE_BITS != CONSTANT)
                value = bench.values[node, 0]
                draft[written] = constant_node(value if abs(value) < 1e100 else 1.0)
                inner = True
            else:
                draft[written] = tree[node]
            written += 1
        if unit:
            draft[written] = constant_node(bench.weights[term] / unit)
            draft[written + 1] = MULTIPLY
            draft[written + 2] = ADD
            written += 3
        unit = unit or bench.weights[term]
    if not 0 < written <= len(tree) or depth_of(draft, written, scratch[1]) > deepest:
        return False
    for node in range(len(tree)):
        tree[node] = draft[node] if node < written else EMPTY
    return inner


@kernel
def _fit_all(
    trees: Genomes, deepest: int, smooth: bool, steps: int, bench: Bench, scratch: Integers, flag: bytearray
) -> int:
    passes = 0
    for index in range(len(trees)):
        tree = trees[index]
        if flag[0]:
            break
        passes += 1
        if _weigh_terms(tree, deepest, smooth, bench, scratch) and steps:
            passes += 1 + descend(tree, size_of(tree), bench, steps, scratch)
            _weigh_terms(tree, deepest, smooth, bench, scratch)
    return passes


class FitConstants(Improvement):
    """A formula is read as a sum of terms. Least squares gives each its best weight, and drops those that
    hardly help. Then the constants within the terms are tuned by the Levenberg-Marquardt method."""

    kind = "fit_constants"
    title = "Fit constants"
    order = 30

    steps: int = Field(3, ge=0, le=1000)
    """The most steps of tuning for each child. Children inherit their parents' constants, so a few are
    enough."""

    smooth: bool = True
    """Drop terms that have a pole among the data, take the root of a number that changes sign, or swing
    more than five times across the data. They tend to fit noise, and predict new rows badly."""

    guesses: bool = Field(True, title="First guesses")
    """Start up to half of the population from formulas that least squares finds directly: power laws,
    products of a few simple factors, and short sums. Without this, every tree starts at random."""

    rows: Annotated[int, ADVANCED] = Field(2000, ge=2, le=10**9)
    """The most rows that are used for this. The child is still scored on all."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return getattr(task, "fitted_to", None) is not None

    def found(self, genomes: Genomes, task: Task, key: int) -> int:
        if self.guesses:
            guesses = cast(Fits, task).guesses[: len(genomes) // 2]
            genomes[: len(guesses)] = guesses
        return self.improve(genomes, task, key)

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        data = cast(Fits, task).fitted_to
        length = offspring.shape[1]
        assert data is not None
        inputs, targets = np.ascontiguousarray(data[0][:, : self.rows]), data[1][: self.rows]
        deepest = cast(Tree, task.encoding).deepest

        def fit(trees: slice) -> int:
            bench = Bench.of(inputs, targets, length)
            scratch = np.empty((3, 3 * length + 3), np.int64)
            with polled() as flag:
                return _fit_all(offspring[trees], deepest, self.smooth, self.steps, bench, scratch, flag)

        seconds = 1e-8 * len(offspring) * (100 + len(targets)) * min(1 + self.steps, 10)
        return sum(split(fit, len(offspring), seconds))
