"""The settings of a recipe as a form lists them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast, get_args

from gadesk.core.spec import Component, Parameter, Settings, Spec
from gadesk.engine.catalogue import STAGES, operators, problems
from gadesk.engine.own_code import MEASURES, ROLES
from gadesk.engine.recipe import Recipe
from gadesk.experiments.design import Baseline
from gadesk.methods.base import ListedMethod
from gadesk.operators.own.base import OwnFunction, short_form
from gadesk.workbench.editing import is_edited
from gadesk.workbench.gallery import groups
from gadesk.workbench.own_code import shelf

_OF_FORECASTS = ("problem.horizon", "problem.season")
_FOR_ANY_PROBLEM = ("textbook", "recommended")
_EDITED = "edited"
_ABBREVIATIONS = re.compile(r"^(Zdt\d|Dtlz\d|Tsplib|Xor)$")


class Option(NamedTuple):
    value: str
    title: str
    help: str = ""
    group: str = ""
    """The heading under which a list shows it."""
    resets: bool = False
    """Whether picking it does something even while it is the one on show."""


class Setting(NamedTuple):
    path: str
    parameter: Parameter
    value: Any
    options: tuple[Option, ...] = ()
    help: str = ""
    folded: bool = False
    role: str = ""
    """If the user's own functions can be chosen here, the setting of the algorithm that takes them."""


def _options(components: Sequence[type[Component]]) -> tuple[Option, ...]:
    return tuple(Option(each.kind, each.title, each.summary()) for each in components)


def _own_options(role: str, recipe: Recipe) -> tuple[Option, ...]:
    offered = shelf.offered(role, recipe) if role in ROLES else []
    return tuple(
        Option(each, each.code.label, f"{ROLES[role].summary()}\n\n{each.code.place}") for each in offered
    )


def choices_of(parameter: Parameter) -> tuple[Option, ...]:
    return tuple(Option(choice, _title(choice)) for choice in parameter.choices)


def _title(choice: str) -> str:
    words = choice.replace("_", " ").capitalize()
    return _ABBREVIATIONS.sub(lambda found: found[0].upper(), words).replace("Or library", "OR-Library")


def problem_setting(recipe: Recipe) -> Setting:
    """The choice of the problem itself."""
    own = type(recipe.problem)
    options = [] if own in problems() else list(_options([own]))
    for title, members in groups().items():
        options += [option._replace(group=title) for option in _options(members)]
    return Setting("problem.kind", Recipe.parameters()["problem"], own.kind, tuple(options))


def _preset_setting(parameter: Parameter, recipe: Recipe) -> Setting:
    """An edited preset is an entry of its own, so that picking the plain one is a change."""
    name = recipe.algorithm.preset
    is_own = recipe.problem.for_users_data or recipe.problem.files
    offered = (name, *_FOR_ANY_PROBLEM) if is_own else parameter.choices
    options = [each._replace(resets=True) for each in choices_of(parameter) if each.value in offered]
    if not is_edited(recipe):
        return Setting("algorithm.preset", parameter, name, tuple(options))
    title = name.capitalize()
    edited = Option(_EDITED, f"{title} (edited)", f"Pick {title} to reset what you have changed.")
    return Setting("algorithm.preset", parameter, edited.value, (edited, *options), edited.help)


def _method_matters(recipe: Recipe) -> bool:
    """Whether choosing it is a main decision: for a user's model, or if it decides what a solution is."""
    task = recipe.task.usual_form
    methods = cast(list[type[ListedMethod]], operators("method", task))
    return task.is_model or any(each.form(task) is not task for each in methods)


def settings_of(spec: Spec, place: str, recipe: Recipe) -> Iterator[Setting]:
    if recipe.read_only:
        return
    defaults = spec.defaults()
    in_usual_form = recipe.task is recipe.task.usual_form
    for name, parameter in spec.parameters().items():
        value, path = getattr(spec, parameter.attribute), f"{place}.{name}"
        if spec is recipe.algorithm and name == MEASURES and (options := _own_options(name, recipe)):
            yield Setting(path, parameter, [short_form(each.code) for each in value], options, role=name)
        if not spec.applies(name) or parameter.in_editor:
            continue
        if spec is recipe.problem and name in recipe.problem.coding_settings and not in_usual_form:
            continue
        if path == "algorithm.preset":
            yield _preset_setting(parameter, recipe)
        elif name in STAGES and isinstance(value, Component):
            offered = operators(name, recipe.task)
            if len(offered) > 1 or value.order > 0 or name in ROLES:  # The choice of nothing comes first.
                is_usual = type(value) is operators(name)[0] and not (
                    name == "method" and _method_matters(recipe)
                )
                folded = parameter.advanced and is_usual
                kind = short_form(value.code) if isinstance(value, OwnFunction) else value.kind
                options = _options(offered) + _own_options(name, recipe)
                role = name if name in ROLES else ""
                yield Setting(f"{path}.kind", parameter, kind, options, value.summary(), folded, role)
            for setting in settings_of(value, path, recipe):
                if spec.applies(f"{name}.{setting.parameter.name}"):
                    yield setting
        else:  # What a preset or the user has switched on stays in sight.
            folded = parameter.advanced and value == defaults[name]
            if path in _OF_FORECASTS and value is None:
                folded = "series" not in recipe.task.data
            yield Setting(path, parameter, value, choices_of(parameter), folded=folded)


def baseline_options() -> list[Option]:
    return [option for option in _options(operators("method")) if option.value in get_args(Baseline)]


def other_examples(recipe: Recipe) -> list[tuple[str, Settings]]:
    """The built-in problems on which an experiment could run too, by their titles."""
    others = [each for each in problems() if not each.scored_outside and each.kind != recipe.problem.kind]
    return [(each.title, {"kind": each.kind}) for each in others]
