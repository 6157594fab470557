"""Making and changing trees within their limits."""

from typing import NamedTuple

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import helper
from gadesk.core.memory import copy
from gadesk.core.random import Stream, next_below, next_uniform
from gadesk.encodings.tree.nodes import EMPTY, FIRST_VARIABLE, arity, constant_node, depth_of, size_of


class Kit(NamedTuple):
    """What trees are built from."""

    functions: Integers
    variables: int
    constants: float
    """Constants are drawn between this and its negative. 0 means that there are none."""
    deepest: int


@helper
def random_leaf(stream: Stream, kit: Kit) -> int:
    choice = next_below(stream, kit.variables + (kit.constants > 0))
    if choice < kit.variables:
        return FIRST_VARIABLE + choice
    return constant_node(kit.constants * (next_below(stream, 2001) - 1000) / 1000)


@helper
def grow(stream: Stream, kit: Kit, depth: int, full: bool, tree: Genomes, waiting: Integers) -> int:
    """Writes a random tree at the start of `tree` and returns its size. `waiting` is scratch space.

    In a full tree every branch reaches the depth, if there is room. Otherwise any node below the root
    is drawn from the functions and leaves alike.
    """
    leaves = kit.variables + (kit.constants > 0)
    functions = len(kit.functions)
    size = 0
    open_places = 1
    waiting[0] = 0
    while open_places:
        open_places -= 1
        level = waiting[open_places]
        node = kit.functions[next_below(stream, functions)]
        branches = full or level == 0 or next_uniform(stream) * (leaves + functions) < functions
        if not (branches and level < depth and size + 1 + open_places + arity(node) <= len(tree)):
            node = random_leaf(stream, kit)
        tree[size] = node
        size += 1
        for _ in range(arity(node)):
            waiting[open_places] = level + 1
            open_places += 1
    for place in range(size // 2):  # It grew from the root, which belongs last.
        tree[place], tree[size - 1 - place] = tree[size - 1 - place], tree[place]
    return size


@helper
def graft(tree: Genomes, start: int, end: int, branch: Genomes, deepest: int, scratch: Genomes) -> bool:
    """Puts a branch in the place of a subtree, unless the tree would get too large or deep."""
    old_size = size_of(tree)
    size = old_size - (end - start) + len(branch)
    if size > len(tree):
        return False
    draft = scratch[0]
    copy(tree[:start], draft)
    copy(branch, draft[start:])
    copy(tree[end:old_size], draft[start + len(branch) :])
    if size > deepest + 1 and depth_of(draft, size, scratch[1]) > deepest:
        return False
    copy(draft[:size], tree)
    for place in range(size, old_size):
        tree[place] = EMPTY
    return True
