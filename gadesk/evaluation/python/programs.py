"""A tree of a user's own primitives, as their fitness gets it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Program:
    """Call it with a value for each terminal, in order or by name. As text, it is the tree in Lisp."""

    tree: Any
    """As nested lists."""
    text: str
    terminals: Sequence[str]
    names: Mapping[str, Callable[..., Any]] = field(default_factory=dict, repr=False)
    """Those of the user's file, which only the process that runs it has."""

    def __str__(self) -> str:
        return self.text

    def __call__(self, *values: Any, **named: Any) -> Any:
        given = dict(zip(self.terminals, values, strict=False)) | named
        if len(values) + len(named) != len(self.terminals) or given.keys() != set(self.terminals):
            raise TypeError(f"the program takes its terminals: program({', '.join(self.terminals)})")
        return self._value(self.tree, given)

    def _value(self, node: Any, given: Mapping[str, Any]) -> Any:
        if type(node) is list:
            return self.names[node[0]](*[self._value(each, given) for each in node[1:]])
        if type(node) is str:
            return given[node] if node in given else self.names[node]()
        return node


def bound(individual: Any, names: Mapping[str, Any]) -> Any:
    """Gives a program, or each of a batch, its primitives. Lists are copied, and the rest is left."""
    if isinstance(individual, Program):
        return replace(individual, names=names)
    return [bound(each, names) for each in individual] if type(individual) is list else individual
