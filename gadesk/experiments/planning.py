"""From a recipe and a design to the settings that are run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from gadesk.core.errors import InputError, unknown
from gadesk.core.spec import Settings, plain_name, table
from gadesk.core.text import shorten
from gadesk.engine.catalogue import STAGES, operators
from gadesk.engine.demonstrations import moved_target
from gadesk.engine.naming import chosen_text, label_of, short_name, value_text
from gadesk.engine.own_code import OWN_OPERATORS
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import (
    asks_for_breeding,
    assign_all,
    build_problem,
    kind_table,
    load_task,
    resolve,
    suitable_choices,
)
from gadesk.engine.stopping import Stop
from gadesk.evaluation.evaluator import refreshed
from gadesk.evaluation.task import Task
from gadesk.experiments.criteria import criteria
from gadesk.experiments.design import MOST_RUNS, MOST_VARIANTS, Design, combinations, count_settings
from gadesk.experiments.experiment import Experiment, Variant, planned_generations
from gadesk.methods.contests import contest_of
from gadesk.operators.own.base import KIND, OwnFunction, file_and_function
from gadesk.problems.base import Problem

AS_SET_UP = "As set up"
_USUAL_GENERATIONS = 200


def plan(given: Mapping[str, Any], design: Design, at_hand: Iterable[Task] = ()) -> Experiment:
    """`given` is a recipe as a user writes it. The tasks `at_hand` lend their data."""
    base = {"seed": 1} | table(given, "recipe")
    varied = {path.split(".")[1] for path in design.vary if path.startswith("algorithm.")}
    if design.tune or asks_for_breeding(varied):  # Then the recipe as it is set up has to breed too.
        base["algorithm"] = {"method": "genetic"} | table(base.get("algorithm", {}), "algorithm")
    own = [base.get("problem", {})] if "problem" in base or not design.problems else []
    check_size((len(own) + len(design.problems)) * count_settings(design), design.repeats)
    planner, variants, firsts = _Planner(design, at_hand), list[Variant](), list[Problem]()
    for family, entry in enumerate([*own, *design.problems]):
        problem = kind_table(entry, "problem")
        stop = table(base.get("stop", {}), "stop")
        if family >= len(own):
            if own:  # A target is in the units of the recipe's own problem.
                stop.pop("target", None)
            stop |= table(problem.pop("stop", {}), "experiment.problems.stop")
        made = [
            each._replace(family=family)
            for each in planner.variants(base | {"problem": problem, "stop": stop})
        ]
        again = made[0].recipe.problem  # A problem that is named twice is run once, as it was named last.
        variants = [each for each in variants if firsts[each.family] != again] + made
        firsts.append(again)
    check_size(len(variants), design.repeats)
    if max(each.recipe.seed for each in variants) + design.repeats > 2**63:
        raise InputError("leaves no room for the seeds of the repeats", "seed")
    experiment = Experiment.of(design, _with_subjects(variants))
    known = ["auto", *criteria(experiment.quantities)]
    if design.measure not in known:
        raise unknown("measure", design.measure, known, "experiment.measure")
    return experiment


def plan_around(recipe: Recipe, design: Design, at_hand: Iterable[Task] = ()) -> Experiment:
    """For a recipe that was set up in the window."""
    if recipe.read_only:
        raise InputError(f"cannot start: {recipe.read_only}", "experiment")
    given, stop = recipe.choices, recipe.stop
    varied = {path.split(".")[1] for path in design.vary if path.startswith("algorithm.")}
    keeps_method = not varied & {"preset", "method"} and all(map(recipe.algorithm.applies, varied))
    if (
        varied and keeps_method and not design.tune
    ):  # Varying its population must not make the desk's method breed.
        given["algorithm"].setdefault("method", {"kind": recipe.algorithm.method.kind})
    usual = resolve({"problem": recipe.task, "algorithm": {"preset": recipe.algorithm.preset}}).stop
    if given["stop"] or not design.problems:
        given["stop"] = stop.dump() if stop.seconds not in (None, usual.seconds) else repeatable_stop(recipe)
    return plan(given, design, [recipe.task, *at_hand])


def check_size(settings: int, repeats: int) -> None:
    for count, most, what in ((settings, MOST_VARIANTS, "settings"), (settings * repeats, MOST_RUNS, "runs")):
        if count > most:
            raise InputError(f"has {count:,} {what}, and the limit is {most:,}", "experiment")


def budget_of(recipe: Recipe) -> int | None:
    """The evaluations that the stop rules allow, if they limit them."""
    generations, stop = planned_generations(recipe), recipe.stop
    if generations > 1e15:
        return None
    by_generations = (int(generations) + 1) * recipe.algorithm.generation_size
    limit = stop.evaluations or stop.calls or by_generations
    return min(limit, by_generations) if generations == stop.generations else limit


def repeatable_stop(recipe: Recipe) -> Settings:
    """The recipe's stop rules with a limit on evaluations in place of the clock, which no run can repeat."""
    rules = {
        name: value for name, value in recipe.stop.dump().items() if value is not None and name != "seconds"
    }
    return (
        rules
        if budget_of(recipe)
        else rules | {"evaluations": _USUAL_GENERATIONS * recipe.algorithm.generation_size}
    )


class _Planner:
    def __init__(self, design: Design, at_hand: Iterable[Task]) -> None:
        self._design = design
        self._lenders = {cast(Problem, task.problem).origin: refreshed(task) for task in at_hand}
        self._tasks: dict[str, Task] = {}
        self._namesakes: dict[tuple[str, str], dict[str, int]] = {}

    def variants(self, base: Settings) -> Iterator[Variant]:
        design, plain = self._design, self._recipe(base, {})
        if not any(value is not None for value in base["stop"].values()):
            limits = any(path.startswith("stop.") for path in design.vary)
            base = base | {"stop": {} if limits else repeatable_stop(plain)}
            plain = self._recipe(base, {})
        longest: dict[object, Variant] = {}  # For each problem, the variant with the largest budget.
        seen: set[tuple[str, ...]] = set()
        for changes in combinations(design):
            texts = {path: value_text(value) for path, value in changes.items()}
            idle = _idle(changes)
            if idle:
                texts |= dict.fromkeys(idle, "–")
                changes = {path: value for path, value in changes.items() if path not in idle}
                key = tuple(texts.values())
                if key in seen:
                    continue
                seen.add(key)
            label = ", ".join(f"{short_name(path)} {text}" for path, text in texts.items() if path in changes)
            try:
                recipe = self._recipe(base, changes)
            except InputError as error:
                raise InputError(f"{error.cause} (with {shorten(label, 80)})", error.place) from None
            if recipe.task is not plain.task and "stop.target" not in changes:
                recipe = recipe.with_stop(Stop.build(recipe.stop.dump() | moved_target(plain, recipe.task)))
            if "seed" in changes:  # Or the repeats of neighbouring seeds would be the same runs.
                recipe = recipe.with_seed(recipe.seed * design.repeats)
            if design.combine == "one_at_a_time" and changes and recipe == plain:
                continue
            own = {path: self._text(path, value, recipe) for path, value in changes.items()}
            texts |= own
            label = label_of(own, recipe) or (AS_SET_UP if design.vary else recipe.algorithm.method.title)
            variant = Variant(label, recipe, texts)
            rival = longest.setdefault(recipe.problem.subject, variant)
            if (budget_of(recipe) or 0) > (budget_of(rival.recipe) or 0):
                longest[recipe.problem.subject] = variant
            yield variant
        if not design.baselines:
            return
        for rival in longest.values():
            usual = self._recipe(base, {"problem": rival.recipe.task})
            yield from self._baselines(
                rival, plain if plain.problem.subject == usual.problem.subject else usual
            )

    def _text(self, path: str, value: object, recipe: Recipe) -> str:
        """Two of the user's functions may have one name, as lambdas do. They are then numbered."""
        text = chosen_text(path, value, recipe)
        chosen = recipe.algorithm.settings().get(path.removesuffix(".kind").removeprefix("algorithm."))
        if not isinstance(chosen, OwnFunction):
            return text
        versions = self._namesakes.setdefault((path, text), {})
        number = versions.setdefault(chosen.version, len(versions) + 1)
        return text if number == 1 else f"{text} ({number})"

    def _baselines(self, rival: Variant, usual: Recipe) -> Iterator[Variant]:
        """They get the largest budget that any setting has on their problem."""
        budget = budget_of(rival.recipe)
        if budget is None:
            raise InputError(
                "need a budget; give stop.evaluations or stop.generations", "experiment.baselines"
            )
        if usual.task.has_front:
            raise InputError("suit only problems with one objective", "experiment.baselines")
        if contest_of(usual.task) is not None:
            raise InputError("do not suit scores that depend on the others", "experiment.baselines")
        stop = {
            "evaluations": budget,
            "calls": rival.recipe.stop.calls if usual.problem.scored_outside else None,
            "target": rival.recipe.stop.target,
            "seconds": rival.recipe.stop.seconds,
        }
        changes = {path: text for path, text in rival.changes.items() if path.startswith("problem")}
        for method in operators("method", usual.task):
            too_many = method.kind == "exhaustive" and usual.task.encoding.space > budget
            if method.kind in self._design.baselines and not too_many:
                own: Settings = {"kind": method.kind}
                if "evaluations" in method.parameters():
                    own["evaluations"] = budget
                if method.kind == "exhaustive":  # Like the other baselines, it spends its whole budget.
                    own["stops"] = False
                algorithm = usual.algorithm.dump() | {"method": own, "islands": 1, "restart": None}
                settings = {
                    "seed": usual.seed,
                    "problem": usual.task,
                    "algorithm": algorithm,
                    "stop": stop,
                }
                yield Variant(method.title, resolve(settings), changes, baseline=True)

    def _recipe(self, base: Settings, changes: Settings) -> Recipe:
        own = {path: value for path, value in changes.items() if path.partition(".")[0] == "problem"}
        settings = assign_all(dict(base), own)
        task = settings["problem"] = self._task(settings["problem"])
        if own or self._design.problems:
            settings["algorithm"] = suitable_choices(settings.get("algorithm", {}), task)
        others = {path: changes[path] for path in changes if path not in own}
        return resolve(assign_all(settings, others)).with_fresh_code()

    def _task(self, given: object) -> Task:
        """Each file is read once."""
        if isinstance(given, Task):
            return given
        key = repr(given)
        if key not in self._tasks:
            origin = build_problem(given).origin
            self._tasks[key] = load_task(given, self._lenders.get(origin))
            self._lenders.setdefault(origin, self._tasks[key])
        return self._tasks[key]


def _idle(changes: Settings) -> list[str]:
    """In a grid of operators and a parameter, the parameter where only another operator has it."""
    found = []
    for stage in STAGES:
        chosen = changes.get(f"algorithm.{stage}.kind", changes.get(f"algorithm.{stage}"))
        offered = operators(stage)
        if stage in OWN_OPERATORS:
            offered.append(OWN_OPERATORS[stage])
            chosen = KIND if callable(chosen) or file_and_function(chosen) else chosen
        if not isinstance(chosen, str):
            continue
        for path in changes:
            name = path.removeprefix(f"algorithm.{stage}.")
            owners = [each.kind for each in offered if name in each.parameters()]
            if owners and plain_name(chosen) not in owners:
                found.append(path)
    return found


def _with_subjects(variants: list[Variant]) -> list[Variant]:
    """Problems are named by their labels, and where those agree, by the settings that tell them apart."""
    problems = {each.recipe.problem.subject: each.recipe.problem for each in reversed(variants)}
    values: dict[tuple[str, str], set[object]] = {}
    for problem in problems.values():
        for name, value in problem.settings().items():
            values.setdefault((problem.label, name), set()).add(value)
    names, uses = {}, Counter[str]()
    for subject, problem in reversed(problems.items()):
        telling = [
            f"{short_name(name)} {shorten(value_text(value), 20)}"
            for name, value in problem.settings().items()
            if len(values[problem.label, name]) > 1 and name not in problem.coding_settings
        ]
        name = ", ".join([problem.label, *telling])
        uses[name] += 1
        names[subject] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return [each._replace(subject=names[each.recipe.problem.subject]) for each in variants]
