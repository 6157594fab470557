"""The primitives that a fitness file lists for its trees. They are read from its text, and nothing is run."""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.encodings.tree.encoding import Primitive, Tree
from gadesk.encodings.tree.nesting import Nesting
from gadesk.evaluation.own.code import parse
from gadesk.evaluation.python.programs import Program
from gadesk.evaluation.python.script import Script

_FIRST_DEPTH, _DEEPEST, _MOST_LEAVES = 4, 17, 1000


@dataclass(frozen=True)
class Primitives:
    encoding: Tree
    terminals: tuple[str, ...]

    @cached_property
    def _nesting(self) -> Nesting:
        return Nesting(self.encoding)

    def program(self, genome: Genomes) -> Program:
        return Program(self._nesting.nested(genome), self.encoding.text(genome), self.terminals)


def primitives_of(script: Script, most_nodes: int) -> Primitives | None:
    """None if the file has no list called `primitives`."""
    if "primitives" not in script.source:
        return None
    body = parse(script).body
    assigned: dict[str, ast.expr] = {}
    for node in body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            assigned |= {each.id: node.value for each in targets if isinstance(each, ast.Name)}
    if "primitives" not in assigned:
        return None

    def fault(name: str, cause: str) -> InputError:
        return InputError(f"{name} {cause}", f"{script.path}, line {assigned.get(name, listed).lineno}")

    def literal(name: str, usual: Any) -> Any:
        try:
            return ast.literal_eval(assigned[name]) if name in assigned else usual
        except (ValueError, TypeError):
            raise fault(name, "must be written out, since gadesk reads it without running the file") from None

    listed, defined = (
        assigned["primitives"],
        {each.name: each for each in body if isinstance(each, ast.FunctionDef)},
    )
    arities = {}
    for item in listed.elts if isinstance(listed, ast.List | ast.Tuple) else [None]:
        if not (isinstance(item, ast.Name) and item.id in defined):
            raise fault("primitives", "must be a list of functions that this file defines with def")
        parameters = defined[item.id].args
        if parameters.vararg is not None:
            raise fault("primitives", f"lists {item.id}, whose number of arguments is not fixed")
        arities[item.id] = len(parameters.posonlyargs) + len(parameters.args) - len(parameters.defaults)
    functions = tuple(Primitive(name, arity) for name, arity in arities.items() if arity)
    if not functions:
        raise fault("primitives", "must list a function that takes arguments")

    actions = [name for name, arity in arities.items() if not arity]
    terminals, constants = literal("terminals", [] if actions else ["x"]), literal("constants", 0)
    if not (isinstance(terminals, list | tuple) and all(isinstance(each, str) for each in terminals)):
        raise fault("terminals", 'must be a list of names, such as ["x", "y"]')
    leaves = (*terminals, *actions)
    if not 1 <= len(leaves) <= _MOST_LEAVES or len({*terminals, *arities}) < len(terminals) + len(arities):
        raise fault(
            "terminals", f"must list from 1 to {_MOST_LEAVES:,} names, each once and none a primitive's"
        )
    if type(constants) not in (int, float) or not 0 <= constants <= 1e100:
        raise fault("constants", "must be a number, such as 5 for constants from -5 to 5")
    length = max(most_nodes, 1 + max(each.arity for each in functions))
    encoding = Tree(length, functions, leaves, constants, _FIRST_DEPTH, _DEEPEST, "terminal")
    return Primitives(encoding, tuple(terminals))
