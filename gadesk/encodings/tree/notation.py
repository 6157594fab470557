"""Trees as text."""

from collections.abc import Sequence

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
    SQRT,
    SQUARE,
    SUBTRACT,
    arities,
    constant_values,
)

_SYMBOLS = {code: name for name, code in FUNCTIONS.items()} | {
    ADD: "+",
    SUBTRACT: "-",
    MULTIPLY: "*",
    DIVIDE: "/",
}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def labels(tree: Genomes, variables: Sequence[str], digits: int = 10) -> list[str]:
    """A text for each node."""
    nodes = tree[tree != EMPTY]

    def label(code: int, value: float) -> str:
        if code >= FIRST_VARIABLE:
            return variables[code - FIRST_VARIABLE]
        return f"{value:.{digits}g}" if code == CONSTANT else _SYMBOLS[code]

    return list(map(label, (nodes & CODE_BITS).tolist(), constant_values(nodes).tolist()))


def lisp(tree: Genomes, variables: Sequence[str]) -> str:
    stack: list[str] = []
    for label, count in zip(labels(tree, variables), arities(tree).tolist(), strict=False):
        arguments = [stack.pop() for _ in range(count)][::-1]
        stack.append(f"({label} {' '.join(arguments)})" if count else label)
    return stack[0]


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
