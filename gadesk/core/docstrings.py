"""The docstrings under a class's fields. Only the source has them, so it is read when one is wanted."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from types import ModuleType


def field_docstring(owner: type, name: str) -> str:
    """Of the nearest class that declares the field. Empty if it has none, or no source."""
    declaring = next((each for each in owner.__mro__ if name in inspect.get_annotations(each)), owner)
    return _docstrings(inspect.getmodule(declaring)).get(f"{declaring.__qualname__}.{name}", "")


@cache
def _docstrings(module: ModuleType | None) -> dict[str, str]:
    try:
        source = "" if module is None else inspect.getsource(module)
        return dict(_within(ast.parse(source), ""))
    except (OSError, TypeError, SyntaxError):
        return {}


def _within(node: ast.AST, prefix: str) -> Iterator[tuple[str, str]]:
    """Each docstring with the qualified name of its field."""
    if isinstance(node, ast.ClassDef):
        prefix = f"{prefix}{node.name}."
        for statements in pairwise(node.body):
            match statements:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield prefix + name, inspect.cleandoc(text)
    elif isinstance(node, ast.FunctionDef):
        prefix = f"{prefix}{node.name}.<locals>."
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _within(child, prefix)
