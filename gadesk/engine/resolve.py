"""From the few settings that a user gives to a whole recipe, and from one recipe to a revised one."""

import secrets
from collections.abc import Mapping
from typing import Any, get_args

from gadesk.core.errors import InputError, unknown
from gadesk.core.spec import Settings, plain_name, table
from gadesk.engine.catalogue import STAGES, find_operator, find_problem, operators
from gadesk.engine.presets import preset
from gadesk.engine.recipe import Algorithm, Recipe
from gadesk.engine.stopping import Stop
from gadesk.problems.base import PresetName, Problem


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def resolve(given: Mapping[str, Any], *, at_hand: Problem | None = None) -> Recipe:
    """A whole recipe. The problem `at_hand` lends its data, if that is the data which is asked for."""
    settings = table(given, "recipe")
    for name in settings.keys() - Recipe.parameters().keys():
        raise unknown("setting", name, Recipe.parameters(), name)
    given_problem = settings.get("problem", {})
    problem = given_problem if isinstance(given_problem, Problem) else build_problem(given_problem)
    if at_hand is not None and problem.origin == at_hand.origin:
        problem = at_hand if problem == at_hand else problem.adopt(at_hand.data)
    _ = problem.data  # A bad file is reported here, and not in the middle of validating something else.

    algorithm = table(settings.get("algorithm", {}), "algorithm")
    preset_name: Any = plain_name(algorithm.get("preset", "recommended"))
    if preset_name not in get_args(PresetName):
        raise unknown("preset", preset_name, get_args(PresetName), "algorithm.preset")
    usual, usual_stop = preset(problem, preset_name)
    for stage in STAGES:
        chosen = kind_table(algorithm.get(stage, {}), f"algorithm.{stage}")
        operator = find_operator(stage, chosen.pop("kind", usual[stage]["kind"]), problem)
        # Another kind keeps only the preset's rate; its other parameters mean something else.
        same_kind = operator.kind == usual[stage]["kind"]
        kept = {
            name: value
            for name, value in usual[stage].items()
            if name in operator.parameters() and (same_kind or name == "rate")
        }
        algorithm[stage] = {"kind": operator.kind} | kept | chosen
    if isinstance(size := algorithm.get("population"), int):
        usual["elites"] = max(0, min(usual["elites"], size // 2))
    seed = settings["seed"] if "seed" in settings else new_seed()
    stop = table(settings.get("stop", {}), "stop") or usual_stop
    return restore({"seed": seed, "algorithm": usual | algorithm, "stop": stop}, problem)


def restore(stored: Settings, problem: Problem) -> Recipe:
    """A recipe from settings that are whole. No preset is asked: a saved run must not follow a newer one."""
    algorithm = table(stored.get("algorithm"), "algorithm")
    for stage in STAGES:
        chosen = table(algorithm.get(stage), f"algorithm.{stage}")
        algorithm[stage] = find_operator(stage, chosen.pop("kind", ""), problem).build(
            chosen, f"algorithm.{stage}"
        )
    stop = Stop.build(table(stored.get("stop"), "stop"), "stop")
    return Recipe.build(
        stored | {"problem": problem, "algorithm": Algorithm.build(algorithm, "algorithm"), "stop": stop}
    )


def build_problem(given: object) -> Problem:
    settings = kind_table(given, "problem")
    if "kind" not in settings and settings:
        raise InputError("is missing; `gadesk list` names the problems", "problem.kind")
    return find_problem(settings.pop("kind", "onemax")).build(settings, "problem")


def kind_table(value: object, place: str) -> Settings:
    return {"kind": value} if isinstance(value, str) else table(value, place)


def assign(settings: Settings, path: str, value: object) -> None:
    """Set a value by its dotted path. Another kind of problem or operator drops the old one's settings."""
    *sections, name = [plain_name(part) for part in path.split(".")]
    for depth, section in enumerate(sections, 1):
        settings[section] = kind_table(settings.get(section, {}), ".".join(sections[:depth]))
        settings = settings[section]
    if name == "kind" and plain_name(settings.get(name, value)) != plain_name(value):
        for other in settings.keys() - {"rate", "file"}:
            del settings[other]
    settings[name] = value


def assign_all(settings: Settings, changes: Mapping[str, object]) -> Settings:
    # Kinds go first, so that the order of a command's options does not matter.
    for path in sorted(changes, key=lambda path: not plain_name(path).endswith(".kind")):
        assign(settings, path, changes[path])
    return settings


def revise(recipe: Recipe, changes: Mapping[str, object]) -> Recipe:
    """A recipe with some values changed by their dotted paths.

    Choosing a preset resets the algorithm and the stop rules. When the problem changes, the values that
    came from the preset follow it, and the user's own stay where they still make sense.
    """
    settings = recipe.dump()
    paths = {plain_name(path) for path in changes}
    if "algorithm.preset" in paths:
        del settings["algorithm"], settings["stop"]
    elif problem_changes := {
        path: changes[path] for path in changes if plain_name(path).startswith("problem")
    }:
        plain = {"problem": settings["problem"], "algorithm": {"preset": recipe.algorithm.preset}}
        before = resolve(plain, at_hand=recipe.problem)
        if f"problem.{recipe.problem.leading_setting}" in paths:
            for name, value in recipe.problem.usual(plain["problem"]).items():
                own_coding = (
                    name in recipe.problem.coding_settings and recipe.problem.settings()[name] != value
                )
                if not own_coding:
                    del plain["problem"][name]
        after = resolve(assign_all(plain, problem_changes), at_hand=recipe.problem)
        settings["algorithm"] = _own_choices(recipe, before, after.problem)
        settings["problem"] = after.problem.dump()
        if recipe.stop == before.stop:
            settings["stop"] = after.stop.dump()
        others = {path: value for path, value in changes.items() if path not in problem_changes}
        return resolve(assign_all(settings, others), at_hand=after.problem)
    return resolve(assign_all(settings, changes), at_hand=recipe.problem)


def _own_choices(recipe: Recipe, usual: Recipe, problem: Problem) -> Settings:
    choices: Settings = {"preset": recipe.algorithm.preset}
    for name, value in recipe.algorithm.dump().items():
        chosen = getattr(recipe.algorithm, name)
        still_suits = name not in STAGES or type(chosen) in operators(name, problem)
        if chosen != getattr(usual.algorithm, name) and still_suits:
            choices[name] = value
    return choices


def own_settings(recipe: Recipe) -> Settings:
    """The shortest way to write a recipe: without what its preset and problem would fill in."""
    problem = recipe.problem
    usual = resolve({"problem": problem, "algorithm": {"preset": recipe.algorithm.preset}})
    defaults = {name: each.default for name, each in problem.parameters().items()} | problem.usual(
        problem.settings()
    )
    chosen = {name for name, value in problem.settings().items() if value != defaults[name]}
    return {
        "seed": recipe.seed,
        "problem": {
            name: value
            for name, value in problem.dump().items()
            if name in {"kind", problem.leading_setting, *chosen}
        },
        "algorithm": _own_choices(recipe, usual, problem),
        "stop": {} if recipe.stop == usual.stop else recipe.stop.dump(),
    }


def differences(before: Recipe, after: Recipe) -> Settings:
    """The values of `after` that `before` lacks, by their dotted paths. Stop rules are left out."""
    old, new = flatten(before.dump()), flatten(after.dump())
    changed = {path: value for path, value in new.items() if old.get(path) != value}
    return {path: value for path, value in changed.items() if not path.startswith("stop.")}


def flatten(settings: Settings, prefix: str = "") -> Settings:
    flat: Settings = {}
    for name, value in settings.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat
