"""Trees as text."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from gadesk.core.arrays import Genomes
from gadesk.encodings.tree.nodes import (
    ADD,
    CODE_BITS,
    CONSTANT,
    DIVIDE,
    EMPTY,
    FIRST_VARIABLE,
    FUNCTIONS,
    LOG,
    MULTIPLY,
    PRIMITIVE,
    SQRT,
    SQUARE,
    SUBTRACT,
    arities,
    constant_values,
    primitive_indices,
)

_SYMBOLS = {code: name for name, code in FUNCTIONS.items()} | {
    ADD: "+",
    SUBTRACT: "-",
    MULTIPLY: "*",
    DIVIDE: "/",
}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)

Value = TypeVar("Value")


def fold(tree: Genomes, combine: Callable[[int, list[Value]], Value]) -> Value:
    """Works from the leaves to the root. `combine` gets a node's place and its arguments' results."""
    stack: list[Value] = []
    for place, count in enumerate(arities(tree[tree != EMPTY]).tolist()):
        arguments = [stack.pop() for _ in range(count)][::-1]
        stack.append(combine(place, arguments))
    return stack[0]


def labels(
    tree: Genomes, variables: Sequence[str], digits: int = 10, functions: Sequence[str] = ()
) -> list[str]:
    """A text for each node. Only primitives need the names of the tree's `functions`."""
    nodes = tree[tree != EMPTY]

    def label(node: int, value: float) -> str:
        code = node & CODE_BITS
        if code == PRIMITIVE:
            return str(functions[primitive_indices(node)])
        if code >= FIRST_VARIABLE:
            return variables[code - FIRST_VARIABLE]
        return f"{value:.{digits}g}" if code == CONSTANT else _SYMBOLS[code]

    return list(map(label, nodes.tolist(), constant_values(nodes).tolist()))


def _call(label: str, arguments: list[str]) -> str:
    return f"({label} {' '.join(arguments)})" if arguments else label


def lisp(tree: Genomes, variables: Sequence[str], functions: Sequence[str] = ()) -> str:
    texts = labels(tree, variables, functions=functions)
    return fold(tree, lambda place, arguments: _call(texts[place], arguments))


def indented(tree: Genomes, variables: Sequence[str], functions: Sequence[str] = (), width: int = 60) -> str:
    """Lisp in which a call that is longer than `width` has a line for each argument."""
    texts = labels(tree, variables, functions=functions)

    def combine(place: int, arguments: list[str]) -> str:
        whole = _call(texts[place], arguments)
        if len(whole) <= width or not arguments:
            return whole
        return "\n".join([f"({texts[place]}", *arguments]).replace("\n", "\n  ") + ")"

    return fold(tree, combine)


def ordinary(tree: Genomes, variables: Sequence[str], digits: int = 10) -> str:
    """With the brackets that the order of operations needs, and `^` for a power."""
    stack: list[tuple[str, int]] = []

    def take(least: int) -> str:
        text, binding = stack.pop()
        return text if binding >= least else f"({text})"

    for label, code in zip(labels(tree, variables, digits), (tree & CODE_BITS).tolist(), strict=False):
        if arities(code) == 2:
            binding = _SUM if code in (ADD, SUBTRACT) else _PRODUCT
            right = take(binding + (code in (SUBTRACT, DIVIDE)))
            right = f"({right})" if right.startswith("-") else right
            stack.append((f"{take(binding)} {label} {right}", binding))
        elif code == SQUARE:
            stack.append((f"{take(_ATOM)}^2", _POWER))
        elif arities(code):
            argument = f"abs({take(_SUM)})" if code in (LOG, SQRT) else take(_SUM)
            stack.append((f"{label}({argument})", _ATOM))
        else:
            stack.append((label, _PRODUCT if code == CONSTANT and label.startswith("-") else _ATOM))
    return stack[0][0]
