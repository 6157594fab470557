"""The edit policy: what a change of settings does to the run on the desk."""

import math
from typing import get_args

from gadesk.engine.catalogue import find_problem
from gadesk.engine.demonstrations import opening_problem
from gadesk.engine.own_code import MEASURES
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import differences, resolve, revise
from gadesk.experiments.design import Baseline

WATCHABLE_PACE = 12.0
_MOST_WATCHED, _LONGEST_SECONDS = 500, 20


def teaching_recipe(kind: str = "onemax", seed: int = 1) -> Recipe:
    preset = "recommended" if find_problem(kind).for_users_data else "demonstration"
    return resolve({"seed": seed, "problem": opening_problem(kind), "algorithm": {"preset": preset}})


def opening_pace(recipe: Recipe) -> float:
    """Generations a second. A small example can be watched, and anything else runs flat out."""
    preset, generations = recipe.algorithm.preset, recipe.stop.generations or 0
    if preset == "recommended" or generations > _MOST_WATCHED or recipe.problem.files:
        return math.inf
    return WATCHABLE_PACE if preset == "textbook" else max(WATCHABLE_PACE, generations // _LONGEST_SECONDS)


def is_edited(recipe: Recipe) -> bool:
    """Whether picking its preset again would change how it runs or when it stops."""
    choices = recipe.choices
    if not choices["stop"] and choices["algorithm"].keys() <= {"preset", MEASURES}:
        return False
    plain = revise(recipe, {"algorithm.preset": recipe.algorithm.preset})
    return (plain.algorithm.in_force(), plain.stop) != (recipe.algorithm.in_force(), recipe.stop)


def carries_on(before: Recipe, after: Recipe) -> bool:
    """Whether a change applies from the next generation on. Any other starts a new run."""
    live = [f"problem.{name}" for name in after.problem.live_settings]
    changed = differences(before, after)
    return after.can_continue(before) and all(
        path.startswith("algorithm.") or path in live for path in changed
    )


def is_same_kind(one: Recipe, other: Recipe) -> bool:
    """Whether an edit that was meant for one recipe's problem makes sense for the other's."""
    return one.problem.kind == other.problem.kind


def compared_recipe(recipe: Recipe) -> Recipe:
    """What an experiment varies. A baseline's run that was opened on the desk does not change that."""
    if recipe.algorithm.method.kind in get_args(Baseline):
        return revise(recipe, {"algorithm.method.kind": "genetic"})
    return recipe
