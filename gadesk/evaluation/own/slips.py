"""Finds a slip that raises no error: swapping slices of arrays as if they were lists.

A slice of an array is a view. So `a[k:], b[k:] = b[k:], a[k:]` writes b's genes over a's, and then copies
those same genes back. One child would stay its parent, and a comparison of crossovers would be worthless.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from gadesk.core.errors import InputError
from gadesk.evaluation.python.calling import fault_at
from gadesk.evaluation.python.script import Script

_KEEPING_ARRAYS = ("copy", "deepcopy", "array", "asarray")


def swap_of_views(function: Callable[..., Any], script: Script | None, arrays: int) -> InputError | None:
    """The fault, if there surely is one in a function whose first parameters are so many `arrays`."""
    found = _definition(function, script)
    if found is None:
        return None
    names = _arrays_in(found, arrays)
    for node in ast.walk(found):
        written: set[str | None] = set()
        for target, value in _pairs(node):
            if (name := _sliced(value)) in names and name in written:
                text = ast.unparse(value)
                cause = (
                    f"a slice of an array is no copy, so {text} is overwritten before it is used; "
                    f"write {text}.copy()"
                )
                return fault_at(cause, function.__code__.co_filename, value.lineno, ast.unparse(node))
            # Other slices of one array may lie apart, but not those that are swapped.
            if any(ast.unparse(target) == ast.unparse(other) for _, other in _pairs(node)):
                written.add(_sliced(target))
    return None


def _definition(function: Callable[..., Any], script: Script | None) -> ast.FunctionDef | None:
    if not inspect.isfunction(function):
        return None
    code = function.__code__
    sources = {} if script is None else {str(path): text for path, text in script.sources.items()}
    try:
        if code.co_filename in sources:
            tree = ast.parse(sources[code.co_filename])
        else:
            lines, first = inspect.getsourcelines(code)
            tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1)
    except (OSError, SyntaxError, ValueError):
        return None
    definitions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    return next((each for each in definitions if each.lineno == code.co_firstlineno), None)


def _pairs(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """Each target of an assignment with its value."""
    if not isinstance(node, ast.Assign):
        return []
    target, value = node.targets[0], node.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(target.elts, value.elts, strict=False))
    return [(target, value)]


def _sliced(node: ast.expr) -> str | None:
    match node:
        case ast.Subscript(ast.Name(name), ast.Slice()):
            return name
    return None


def _origin(value: ast.expr | None) -> str | None:
    """The name of which a value is a copy or a view."""
    match value:
        case ast.Name(name):
            return name
        case ast.Call(ast.Attribute(ast.Name(name), "copy"), []):
            return name
        case ast.Call(ast.Attribute(attr=call) | ast.Name(call), [ast.Name(name)]) if call in _KEEPING_ARRAYS:
            return name
    return None if value is None else _sliced(value)


def _arrays_in(function: ast.FunctionDef, count: int) -> set[str]:
    """The names that never hold anything but those parameters, or copies of them."""
    values = {target: value for node in ast.walk(function) for target, value in _pairs(node)}
    origins = [
        (node.id, _origin(values.get(node)))
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    parameters = [each.arg for each in function.args.args]
    names = ({name for name, _ in origins} - set(parameters)) | set(parameters[:count])
    while doubtful := {name for name, origin in origins if name in names and origin not in names}:
        names -= doubtful
    return names
