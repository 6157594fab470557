"""From the few settings that a user gives to a whole recipe, and from one recipe to a revised one."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any, cast, get_args

from gadesk.core import ahead
from gadesk.core.errors import InputError, unknown
from gadesk.core.spec import Settings, plain_name, table
from gadesk.engine.catalogue import STAGES, find_operator, find_problem, operators
from gadesk.engine.demonstrations import demonstration, moved_target
from gadesk.engine.journalling import resumed
from gadesk.engine.own_code import MEASURES, OWN_OPERATORS, built_measures, own_table
from gadesk.engine.presets import preset, recommended_method
from gadesk.engine.recipe import Algorithm, Preset, Recipe
from gadesk.engine.stopping import Stop
from gadesk.evaluation.task import Task
from gadesk.methods.base import ListedMethod
from gadesk.methods.contests import contest_of
from gadesk.operators.own.base import KIND
from gadesk.problems.base import Problem

_DECISIVE = {"algorithm.preset", "algorithm.method", "algorithm.method.kind"}


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def resolve(given: Mapping[str, Any], *, at_hand: Task | None = None) -> Recipe:
    """A whole recipe. The task `at_hand` lends its data, if that is the data which is asked for."""
    settings = table(given, "recipe")
    for name in settings.keys() - Recipe.parameters().keys():
        raise unknown("setting", name, Recipe.parameters(), name)

    problem = settings.get("problem", {})
    task = (problem if isinstance(problem, Task) else load_task(problem, at_hand)).usual_form
    stop = table(settings.get("stop", {}), "stop")
    own = _plain_algorithm(settings.get("algorithm", {}))
    algorithm, preset_stop = _filled_in(own, task, Stop.build(stop, "stop"))
    seed = settings["seed"] if "seed" in settings else new_seed()
    chosen = _chosen_paths(settings | {"algorithm": own}, task)
    recipe = restore({"seed": seed, "algorithm": algorithm, "stop": stop or preset_stop}, task, chosen)
    return recipe if "seed" in settings else resumed(recipe)


def load_task(given: object, at_hand: Task | None = None) -> Task:
    problem = build_problem(given)
    if at_hand is None:
        return problem.load()
    lender = cast(Problem, at_hand.problem)
    if problem == lender:
        return at_hand
    return problem.load(at_hand.data, at_hand.folder) if problem.origin == lender.origin else problem.load()


def _chosen_paths(given: Settings, task: Task) -> frozenset[str]:
    """Of a task that is given ready, the settings that are not at their defaults count as chosen."""
    problem, own = task.problem, given.get("problem", {})
    named = {} if isinstance(own, Task) else kind_table(own, "problem")
    defaults = problem.defaults()
    paths = {
        f"problem.{name}"
        for name, value in problem.settings().items()
        if name in named or value != defaults[name]
    }
    paths.update(flatten(given["algorithm"], "algorithm."))
    return frozenset(paths | {"stop"} if given.get("stop") else paths)


def _plain_algorithm(given: object) -> Settings:
    algorithm = table(given, "algorithm")
    for stage in algorithm.keys() & STAGES.keys():
        algorithm[stage] = kind_table(algorithm[stage], f"algorithm.{stage}")
    if MEASURES in algorithm:
        algorithm[MEASURES] = [each.dump() for each in built_measures(algorithm[MEASURES])]
    return algorithm


def asks_for_breeding(names: Iterable[str]) -> bool:
    """Whether these settings of the algorithm, where no method is named, mean the genetic one."""
    return any(name not in ("preset", "method", MEASURES) for name in names)


def _filled_in(chosen: Settings, task: Task, rules: Stop) -> tuple[Settings, Settings]:
    """All settings of the algorithm, with the preset's where none is chosen; and the preset's stop rules."""
    preset_name: Any = plain_name(chosen.get("preset", "recommended"))
    if preset_name not in get_args(Preset):
        raise unknown("preset", preset_name, get_args(Preset), "algorithm.preset")
    calls = rules.calls or rules.evaluations
    defaults, stop = (
        demonstration(task) if preset_name == "demonstration" else preset(task, preset_name, calls)
    )
    if "kind" in chosen.get("method", {}):
        kind = chosen["method"]["kind"]
    elif preset_name == "recommended" and not (asks_for_breeding(chosen) or rules.convergence):
        kind = recommended_method(task, rules)
    else:
        kind = "genetic"
    method = cast(type[ListedMethod], find_operator("method", kind, task))
    defaults |= {"method": {"kind": method.kind}} | method.preset(task, calls)
    methods_stop = defaults.pop("stop", stop)
    if preset_name == "recommended" or method.form(task) is not task:
        stop = methods_stop
    if isinstance(chosen.get("islands"), int) and not method.uses("selection"):
        defaults["population"] = max(defaults["population"], 4 * chosen["islands"])
    if isinstance(chosen.get("population"), int):
        defaults["elites"] = max(0, min(defaults["elites"], chosen["population"] // 2))

    algorithm = defaults | chosen
    for stage in STAGES:
        own, default = chosen.get(stage, {}), defaults[stage]
        operator = find_operator(stage, own.get("kind", default["kind"]), task)
        # Another kind keeps only the preset's rate; its other parameters mean something else.
        inherited = default.keys() if operator.kind == default["kind"] else default.keys() & {"rate"}
        if _has_own_rate(stage, operator.kind):
            inherited = set()
        kept = {name: default[name] for name in inherited if name in operator.parameters()}
        algorithm[stage] = kept | own | {"kind": operator.kind}
    return algorithm, stop


def _has_own_rate(stage: str, kind: object) -> bool:
    """A rate per gene would leave a user's mutation idle, and its own rate of 1 would change every gene."""
    return stage == "mutation" and plain_name(kind) == KIND


def restore(stored: Settings, task: Task, chosen: Iterable[str] | None = None) -> Recipe:
    """A recipe from settings that are whole. No preset is asked: a saved run must not follow a newer one.

    Without the paths of the `chosen` values, every value counts as chosen.
    """
    algorithm = table(stored.get("algorithm"), "algorithm")
    for stage in STAGES:
        parameters = table(algorithm.get(stage), f"algorithm.{stage}")
        operator = find_operator(stage, parameters.pop("kind", ""), task)
        algorithm[stage] = operator.build(parameters, f"algorithm.{stage}")
    algorithm[MEASURES] = built_measures(algorithm.get(MEASURES))
    parts = {
        "problem": task.problem,
        "algorithm": Algorithm.build(algorithm, "algorithm"),
        "stop": Stop.build(table(stored.get("stop"), "stop"), "stop"),
    }
    recipe = Recipe.build(stored | parts)
    ahead.expect(ahead.use_of(recipe.problem.kind, recipe.algorithm.preset))
    task = recipe.algorithm.method.form(task.usual_form)
    _check_fit(recipe.algorithm, task)
    contest = contest_of(task)
    if recipe.stop.target is not None and contest is not None and not contest.has_fixed_score:
        cause = "could be met by luck, since scores depend on the others; stop by generations instead"
        raise InputError(cause, "stop.target")
    paths = frozenset(["stop", *flatten(recipe.dump())] if chosen is None else chosen)
    return recipe.model_copy(
        update={"task": task, "method": recipe.algorithm.assemble(task), "chosen": paths}
    )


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
    section, _, stage = place.partition(".")
    own = own_table(value, place) if section == "algorithm" and stage in OWN_OPERATORS else None
    return own or ({"kind": value} if isinstance(value, str) else table(value, place))


def assign(settings: Settings, path: str, value: object) -> None:
    """Set a value by its dotted path. Another kind of problem or operator drops the old one's settings."""
    *sections, name = [plain_name(part) for part in path.split(".")]
    for depth, section in enumerate(sections, 1):
        settings[section] = kind_table(settings.get(section, {}), ".".join(sections[:depth]))
        settings = settings[section]
    if name == "kind" and sections[:-1] == ["algorithm"] and sections[-1] in OWN_OPERATORS:
        _choose_operator(settings, sections[-1], value)
        return
    if name == "kind" and plain_name(settings.get(name, value)) != plain_name(value):
        for other in settings.keys() - {"rate", "file"}:
            del settings[other]
    settings[name] = value


def _choose_operator(settings: Settings, stage: str, value: object) -> None:
    """The value may also be a user's function, or the name of its file."""
    chosen = own_table(value, f"algorithm.{stage}") or {"kind": value}
    before, after = plain_name(settings.get("kind", "")), plain_name(chosen["kind"])
    if _has_own_rate(stage, before) != _has_own_rate(stage, after):
        settings.clear()
    elif before and before != after:
        for other in settings.keys() - {"rate"}:
            del settings[other]
    settings |= chosen


def assign_all(settings: Settings, changes: Mapping[str, object]) -> Settings:
    # Kinds go first, so that the order of a command's options does not matter.
    for path in sorted(changes, key=lambda path: not plain_name(path).endswith(".kind")):
        assign(settings, path, changes[path])
    return settings


def revise(recipe: Recipe, changes: Mapping[str, object]) -> Recipe:
    """A recipe with some values changed by their dotted paths.

    Choosing a preset resets the algorithm and the stop rules. When the problem, the method or a
    model's budget changes, the values that came from the preset follow it, and the user's own stay where
    they still make sense. Any other change leaves all other values as they are.
    """
    if recipe.read_only:
        raise InputError(recipe.read_only)
    changes = {plain_name(path): value for path, value in changes.items()}
    of_problem = {path: value for path, value in changes.items() if path.partition(".")[0] == "problem"}
    others = {path: value for path, value in changes.items() if path not in of_problem}

    choices, task = recipe.choices, recipe.task
    if "algorithm.preset" in others:
        choices |= {"algorithm": {MEASURES: recipe.algorithm.dump()[MEASURES]}, "stop": {}}
    if any(path.startswith("stop.") for path in others) and "algorithm.preset" not in others:
        choices["stop"] = recipe.stop.dump()  # Otherwise only the changed rule would apply.
    if of_problem:
        choices["problem"] = _lasting_choices(recipe, of_problem)
        task = load_task(assign_all(choices, of_problem)["problem"], at_hand=task)
        choices["algorithm"] = suitable_choices(choices["algorithm"], task)
        if choices["stop"]:
            choices["stop"] |= moved_target(recipe, task)
    follows_preset = bool(of_problem or others.keys() & _DECISIVE)
    if task.is_model and others.keys() & {"stop.calls", "stop.evaluations"}:  # The preset suits the budget.
        follows_preset = True
    edited = {path.split(".")[1] for path in others if path.startswith("algorithm.")}
    if edited and not follows_preset and "method" not in choices["algorithm"]:
        # The preset has picked the method. An edit of what it does not use asks for breeding.
        if not all(map(recipe.algorithm.applies, edited & STAGES.keys())):
            follows_preset = True
        elif recipe.algorithm.method.kind != "genetic":
            choices["algorithm"]["method"] = {"kind": recipe.algorithm.method.kind}
    assign_all(choices, others)

    settings = choices if follows_preset else assign_all(recipe.dump(), others)
    chosen = _chosen_paths(choices | {"algorithm": _plain_algorithm(choices["algorithm"])}, task)
    return resolve(settings | {"problem": task}).model_copy(update={"chosen": chosen})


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


def ignored_settings(recipe: Recipe) -> str | None:
    """A sentence, if the user has changed something that makes no difference to the method."""
    algorithm = recipe.algorithm
    if recipe.read_only or algorithm.applies("selection"):
        return None
    plain = {"preset": algorithm.preset, "method": algorithm.method.kind}
    usual = resolve({"seed": 0, "problem": recipe.task, "algorithm": plain, "stop": recipe.stop.dump()})
    changed = differences(usual, recipe).keys() & recipe.chosen
    names = sorted({path.split(".")[1] for path in changed if path.startswith("algorithm.")})
    ignored = [
        name for name in names if not algorithm.applies(name) and name not in ("migration", "migrants")
    ]
    if not ignored:
        return None
    return (
        f"The method {algorithm.method.kind} ignores {', '.join(ignored)}; set algorithm.method to genetic."
    )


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
