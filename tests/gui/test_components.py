"""The window treats all problems, methods and operators alike."""

import ast
import importlib
from pathlib import Path

import pytest

import gadesk.gui
from gadesk.core.spec import Component
from gadesk.encodings.base import Encoding
from gadesk.engine.catalogue import STAGES, operators, problems
from gadesk.evaluation.task import Task
from gadesk.methods.base import Method
from gadesk.problems.answers import Described, Predicting
from gadesk.problems.drawing import Drawn

ROOT = Path(gadesk.gui.__file__).parent
COMPONENTS = (Component, Task, Method, Encoding, Described, Predicting, Drawn)
KINDS = {each.kind for family in (problems(), *map(operators, STAGES)) for each in family}


def type_tests(source, namespace):
    """The lines that ask for a component's class, or compare its kind with a name."""
    lines = []
    for node in ast.walk(ast.parse(source)):
        asked = None
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("isinstance", "issubclass"):
            asked = node.args[1]
        elif isinstance(node, ast.MatchClass):
            asked = node.cls
        elif isinstance(node, ast.Compare) and getattr(node.left, "attr", "") == "kind":
            names = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
            if names & KINDS:
                lines.append(node.lineno)
        if asked is not None:
            classes = [namespace.get(each.id) for each in ast.walk(asked) if isinstance(each, ast.Name)]
            if any(isinstance(each, type) and issubclass(each, COMPONENTS) for each in classes):
                lines.append(node.lineno)
    return lines


@pytest.mark.parametrize("source", ["isinstance(task, int | Drawn)", "problem.kind in ('tsp', 'x')"])
def test_the_check_notices_a_type_test(source):
    assert type_tests(source, globals()) == [1]


def test_no_code_in_the_window_asks_what_a_component_is():
    found = {}
    for path in ROOT.rglob("*.py"):
        module = importlib.import_module(
            ".".join(["gadesk.gui", *path.relative_to(ROOT).with_suffix("").parts])
        )
        found[path] = type_tests(path.read_text("utf-8"), vars(module))
    assert {path: lines for path, lines in found.items() if lines} == {}
