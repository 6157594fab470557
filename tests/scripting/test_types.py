"""The type hints keep in step with the settings."""

import typing

import pytest

import gadesk
from gadesk.core.spec import Component
from gadesk.engine.recipe import Algorithm, Recipe
from gadesk.engine.stopping import Stop
from gadesk.experiments.design import Design
from gadesk.problems.parts.variables import Variable
from gadesk.problems.python import PythonFitness

PAIRS = [
    (gadesk.Variable, Variable, set()),
    (gadesk.Problem, PythonFitness, {"kind"}),
    (gadesk.Algorithm, Algorithm, set()),
    (gadesk.Stop, Stop, set()),
    (gadesk.Experiment, Design, set()),
    (gadesk.Recipe, Recipe, {"experiment"}),
    (gadesk.BuiltInRecipe, Recipe, {"experiment"}),
]


@pytest.mark.parametrize(("hinted", "spec", "more"), PAIRS)
def test_the_hints_have_every_setting_with_its_type(hinted, spec, more):
    hints = typing.get_type_hints(hinted)
    assert hints.keys() == spec.parameters().keys() | more, "update gadesk/scripting/types.py"
    for name, parameter in spec.parameters().items():
        hint = hints[name]
        if typing.get_origin(hint) is typing.Literal:
            assert typing.get_args(hint) == parameter.choices, name
        elif parameter.type in (int, float, bool) and (spec, name) not in [
            (PythonFitness, "low"),
            (PythonFitness, "high"),
            *((Variable, each) for each in ("low", "high", "count")),
        ]:
            assert hint == (parameter.type | None if parameter.optional else parameter.type), name
        elif isinstance(parameter.type, type) and issubclass(parameter.type, Component) and spec is Algorithm:
            assert str in typing.get_args(hint), name


def test_all_that_is_exported_exists():
    assert set(gadesk.api.__all__) | {"InputError"} == set(gadesk.__all__) == set(dir(gadesk))
