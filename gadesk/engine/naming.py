"""Names for settings, and for recipes by the settings in which they differ."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gadesk.core.spec import Component, Spec
from gadesk.core.text import in_a_sentence, number
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import flatten
from gadesk.evaluation.program.command import text_without_folders
from gadesk.operators.own.base import CODE_SETTINGS, OwnFunction


def short_name(path: str) -> str:
    words = path.removesuffix(".kind").removeprefix("algorithm.")
    return words.removeprefix("problem.").replace(".", " ").replace("_", " ")


def _owner(path: str, recipe: Recipe) -> tuple[Spec | None, str]:
    """The settings that hold a dotted path's last name."""
    *above, name = path.removesuffix(".kind").split(".")
    owner: object = recipe
    for part in above:
        owner = owner.settings().get(part) if isinstance(owner, Spec) else None
    return (owner if isinstance(owner, Spec) and name in owner.parameters() else None), name


def setting_name(path: str, recipe: Recipe) -> str:
    """As the textbooks have it, such as "tournament size" and "mutation rate"."""
    owner, name = _owner(path, recipe)
    if owner is None or name == "rate" or path.startswith("stop."):
        return short_name(path)
    label = in_a_sentence(owner.parameters()[name].label)
    if isinstance(owner, OwnFunction):
        return short_name(path)
    if not isinstance(owner, Component) or owner is recipe.problem:
        return label
    operator = in_a_sentence(owner.title)
    return label if operator in label else f"{operator} {label}"


def value_text(value: object) -> str:
    if isinstance(value, Mapping):
        return " ".join(
            value_text(each) if name == "kind" else f"{name} {value_text(each)}"
            for name, each in value.items()
        )
    if isinstance(value, list | tuple):
        return " ".join(map(value_text, value))
    if isinstance(value, Path):
        return value.name
    if isinstance(value, bool | None):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return number(value, 12)
    if isinstance(value, str):  # Labels go into sessions and reports.
        value = text_without_folders(value)
    return str(getattr(value, "__name__", value)).replace("_", " ")


def chosen_text(path: str, value: object, recipe: Recipe) -> str:
    """A value of the recipe. An operator goes by its title."""
    if path == "seed":
        return str(value)
    owner, name = _owner(path, recipe)
    chosen = None if owner is None else owner.settings()[name]
    if not isinstance(chosen, Component) or chosen is recipe.problem:
        return value_text(value)
    rest = {key: each for key, each in value.items() if key != "kind"} if isinstance(value, Mapping) else {}
    if isinstance(chosen, OwnFunction):
        rest = {key: each for key, each in rest.items() if key not in CODE_SETTINGS}
        return f"{chosen.title} {value_text(rest)}".strip()
    return f"{in_a_sentence(chosen.title)} {value_text(rest)}".strip()


def label_of(texts: Mapping[str, str], recipe: Recipe) -> str:
    """Such as "Selection: rank, mutation rate 0.01"."""
    label = ", ".join(
        f"{setting_name(path, recipe)}{'' if text.lstrip('-')[:1].isdigit() else ':'} {text}"
        for path, text in texts.items()
    )
    return label[:1].upper() + label[1:]


def names_by_difference(recipes: Sequence[Recipe]) -> list[str]:
    """For each recipe, its values where they are not all alike. Seeds are named only if they have to be."""
    settings = [flatten(each.in_force()) for each in recipes]
    paths = [
        path
        for path in settings[0]
        if not path.startswith(("stop.", "seed")) and all(path in each for each in settings)
        if any(each[path] != settings[0][path] for each in settings)
    ]
    # What a preset or an operator brings with it says nothing more.
    chosen = [path for path in paths if any(path in each.chosen for each in recipes)]
    telling = [path for path in paths if path in chosen or path == "algorithm.preset"] or paths
    if len({tuple(repr(each[path]) for path in telling) for each in settings}) < len(settings):
        telling.append("seed")
    return [
        label_of({path: chosen_text(path, own[path], recipe) for path in telling}, recipe)
        for own, recipe in zip(settings, recipes, strict=True)
    ]
