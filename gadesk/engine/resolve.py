"""From the few settings that a user gives to a whole recipe, and from one recipe to a revised one."""

import secrets
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, cast, get_args

from gadesk.core.errors import InputError, unknown
from gadesk.core.spec import Settings, plain_name, table
from gadesk.engine.catalogue import STAGES, find_operator, find_problem, operators
from gadesk.engine.presets import preset
from gadesk.engine.recipe import Algorithm, Recipe
from gadesk.engine.stopping import Stop
from gadesk.evaluation.task import PresetName, Task
from gadesk.problems.base import Problem


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def resolve(given: Mapping[str, Any], *, at_hand: Task | None = None) -> Recipe:
    """A whole recipe. The task `at_hand` lends its data, if that is the data which is asked for."""
    settings = table(given, "recipe")
    for name in settings.keys() - Recipe.parameters().keys():
        raise unknown("setting", name, Recipe.parameters(), name)

    problem = settings.get("problem", {})
    task = problem if isinstance(problem, Task) else load_task(problem, at_hand)
    choices = {
        "problem": _chosen_settings(task, problem),
        "algorithm": _plain_algorithm(settings.get("algorithm", {})),
        "stop": table(settings.get("stop", {}), "stop"),
    }
    algorithm, preset_stop = _filled_in(choices["algorithm"], task)
    seed = settings["seed"] if "seed" in settings else new_seed()
    return restore(
        {"seed": seed, "algorithm": algorithm, "stop": choices["stop"] or preset_stop}, task, choices
    )


def load_task(given: object, at_hand: Task | None = None) -> Task:
    problem = build_problem(given)
    if at_hand is None:
        return problem.load()
    lender = cast(Problem, at_hand.problem)
    if problem == lender:
        return at_hand
    return problem.load(at_hand.data, at_hand.folder) if problem.origin == lender.origin else problem.load()


def _chosen_settings(task: Task, given: object) -> Settings:
    """The problem's settings that were given, as plain values."""
    problem, values = task.problem, task.problem.dump()
    if isinstance(given, Task):
        names = [name for name, value in problem.settings().items() if value != problem.default_of(name)]
    else:
        names = list(kind_table(given, "problem"))
    return {name: values[name] for name in ("kind", *names) if name in values}


def _plain_algorithm(given: object) -> Settings:
    algorithm = table(given, "algorithm")
    for stage in algorithm.keys() & STAGES.keys():
        algorithm[stage] = kind_table(algorithm[stage], f"algorithm.{stage}")
    return algorithm


def _filled_in(chosen: Settings, task: Task) -> tuple[Settings, Settings]:
    """All settings of the algorithm, with the preset's where none is chosen; and the preset's stop rules."""
    preset_name: Any = plain_name(chosen.get("preset", "recommended"))
    if preset_name not in get_args(PresetName):
        raise unknown("preset", preset_name, get_args(PresetName), "algorithm.preset")
    defaults, stop = preset(task, preset_name)
    if isinstance(chosen.get("population"), int):
        defaults["elites"] = max(0, min(defaults["elites"], chosen["population"] // 2))

    algorithm = defaults | chosen
    for stage in STAGES:
        own, default = chosen.get(stage, {}), defaults[stage]
        operator = find_operator(stage, own.get("kind", default["kind"]), task)
        # Another kind keeps only the preset's rate; its other parameters mean something else.
        inherited = default.keys() if operator.kind == default["kind"] else default.keys() & {"rate"}
        kept = {name: default[name] for name in inherited if name in operator.parameters()}
        algorithm[stage] = kept | own | {"kind": operator.kind}
    return algorithm, stop


def restore(stored: Settings, task: Task, choices: Settings | None = None) -> Recipe:
    """A recipe from settings that are whole. No preset is asked: a saved run must not follow a newer one.

    Without `choices`, every value counts as chosen.
    """
    algorithm = table(stored.get("algorithm"), "algorithm")
    for stage in STAGES:
        chosen = table(algorithm.get(stage), f"algorithm.{stage}")
        operator = find_operator(stage, chosen.pop("kind", ""), task)
        algorithm[stage] = operator.build(chosen, f"algorithm.{stage}")
    parts = {
        "problem": task.problem,
        "algorithm": Algorithm.build(algorithm, "algorithm"),
        "stop": Stop.build(table(stored.get("stop"), "stop"), "stop"),
    }
    recipe = Recipe.build(stored | parts)
    _check_fit(recipe.algorithm, task)
    if choices is None:
        choices = {name: part.dump() for name, part in parts.items()}
    return recipe.model_copy(update={"task": task, "choices": choices})


def _check_fit(algorithm: Algorithm, task: Task) -> None:
    encoding = task.encoding
    if algorithm.population > encoding.most_individuals:
        limit = f"the limit is {encoding.most_individuals:,} individuals"
        raise InputError(f"with genomes of {encoding.length:,} genes, {limit}", "algorithm.population")
    for name in ("sharing", "restart"):
        if task.has_front and getattr(algorithm, name):
            raise InputError("suits only problems with one objective", f"algorithm.{name}")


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

    Choosing a preset resets the algorithm and the stop rules. When the problem or the method changes, the
    values that came from the preset follow it, and the user's own stay where they still make sense. Any
    other change leaves all other values as they are.
    """
    changes = {plain_name(path): value for path, value in changes.items()}
    of_problem = {path: value for path, value in changes.items() if path.partition(".")[0] == "problem"}
    others = {path: value for path, value in changes.items() if path not in of_problem}

    choices = {"seed": recipe.seed, **recipe.choices}
    if "algorithm.preset" in others:
        choices |= {"algorithm": {}, "stop": {}}
    elif any(path.startswith("stop.") for path in others):  # If any rule is given, only those given apply.
        choices["stop"] = recipe.stop.dump()
    for stage in STAGES:
        changes_parameter = any(path.startswith(f"algorithm.{stage}.") for path in others)
        if changes_parameter and "algorithm.preset" not in others and not of_problem:
            _pin_operator(choices, recipe, stage, others)

    task = recipe.task
    if of_problem:
        choices["problem"] = assign_all({"problem": _lasting_choices(recipe, of_problem)}, of_problem)[
            "problem"
        ]
        task = load_task(choices["problem"], at_hand=task)
        choices["algorithm"] = suitable_choices(choices["algorithm"], task)
    assign_all(choices, others)

    if of_problem or others.keys() & {"algorithm.preset", "algorithm.method", "algorithm.method.kind"}:
        revised = resolve(choices | {"problem": task})
    else:
        revised = resolve(assign_all(recipe.dump(), others) | {"problem": task})
    kept = {
        "problem": _chosen_settings(task, choices["problem"]),
        "algorithm": _plain_algorithm(choices["algorithm"]),
        "stop": table(choices["stop"], "stop"),
    }
    return revised.model_copy(update={"choices": kept})


def _pin_operator(choices: Settings, recipe: Recipe, stage: str, changes: Settings) -> None:
    """Whoever sets a parameter of an operator has chosen that operator."""
    in_force = getattr(recipe.algorithm, stage).dump()
    pinned = {"kind": in_force["kind"]} | choices["algorithm"].get(stage, {})
    if "rate" in in_force and f"algorithm.{stage}.kind" in changes:  # It passes to the other kind.
        pinned["rate"] = in_force["rate"]
    choices["algorithm"] = choices["algorithm"] | {stage: pinned}


def _lasting_choices(recipe: Recipe, changes: Settings) -> Settings:
    """The problem's chosen settings. A new leading setting brings back the defaults that depend on it."""
    problem, chosen = recipe.problem, dict(recipe.choices["problem"])
    if f"problem.{problem.leading_setting}" in changes:
        for name in problem.dependent_defaults(problem.settings()).keys() - problem.coding_settings:
            chosen.pop(name, None)
    return chosen


def suitable_choices(algorithm: object, task: Task) -> Settings:
    """An operator that was chosen for one encoding gives way to the preset's on another."""
    chosen = _plain_algorithm(algorithm)
    for stage in chosen.keys() & STAGES.keys():
        kind = plain_name(chosen[stage].get("kind"))
        known = any(each.kind == kind for each in operators(stage))
        if known and all(each.kind != kind for each in operators(stage, task)):
            del chosen[stage]
    return chosen


def own_settings(recipe: Recipe) -> Settings:
    """The recipe as its user wrote it: without what its preset and problem fill in."""
    algorithm = {"preset": recipe.algorithm.preset} | recipe.choices["algorithm"]
    return {"seed": recipe.seed, **deepcopy(recipe.choices | {"algorithm": algorithm})}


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
