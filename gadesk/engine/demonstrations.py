"""The demonstration preset: the few changes to the textbook's settings with which each example succeeds."""

import tomllib
from functools import cache

from gadesk.core.resources import RESOURCES
from gadesk.core.spec import Settings
from gadesk.engine.catalogue import STAGES, operators
from gadesk.engine.presets import preset
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.task import Task
from gadesk.methods.contests import contest_of
from gadesk.operators.mutation.base import per_genome


@cache
def _entries() -> dict[str, Settings]:
    return tomllib.loads((RESOURCES / "demonstrations.toml").read_text(encoding="utf-8"))


def opening_problem(kind: str) -> Settings:
    """The problem as the window opens it. A few are smaller there than by default."""
    return {"kind": kind, **_entries().get(kind, {}).get("problem", {})}


def demonstration(task: Task) -> tuple[Settings, Settings]:
    """The algorithm's settings and the stop rules. A problem that lists no changes only gains an elite."""
    settings, stop = preset(task, "textbook")
    if not task.has_front:
        settings["elites"] = max(settings["elites"], 1)
    contest = contest_of(task)
    has_lasting_scores = contest is None or contest.has_fixed_score
    for entry in _entries_for(task):
        for name, value in entry.get("algorithm", {}).items():
            if name not in STAGES:
                settings[name] = value
            elif any(each.kind == value["kind"] for each in operators(name, task)):
                settings[name] = _with_rate(value, task)
        if "generations" in entry:
            stop = {"generations": entry["generations"]}
        if (
            entry.get("to_optimum")
            and task.optimum is not None
            and task.noisy is False
            and has_lasting_scores
        ):
            stop = stop | {"target": task.optimum}
    settings["population"] = max(2, min(settings["population"], task.encoding.most_individuals // 4))
    return settings, stop


def moved_target(recipe: Recipe, task: Task) -> Settings:
    """The change of the stop rules with which a demonstration that aims at its optimum aims at `task`'s."""
    target = recipe.stop.target
    if recipe.algorithm.preset != "demonstration" or target is None or target != recipe.task.optimum:
        return {}
    if "target" not in demonstration(recipe.task)[1]:  # Then it is the user's own.
        return {}
    return {"target": demonstration(task)[1].get("target")}


def _entries_for(task: Task) -> list[Settings]:
    """The problem's entry, and then those of its cases that fit its settings."""
    entry, settings = _entries().get(task.problem.kind, {}), task.problem.settings()
    cases = entry.get("case", [])
    return [
        entry,
        *(each for each in cases if all(settings[name] in values for name, values in each["when"].items())),
    ]


def _with_rate(operator: Settings, task: Task) -> Settings:
    """A rate that is given for the whole genome still suits when the user makes the problem larger."""
    operator = dict(operator)
    if "per_genome" in operator:
        operator["rate"] = per_genome(operator.pop("per_genome"), task.encoding.length)
    return operator
