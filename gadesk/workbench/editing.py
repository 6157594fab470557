"""The edit policy: what a change of settings does to the run on the desk."""

import math
from typing import get_args

from gadesk.core.errors import InputError
from gadesk.engine.catalogue import find_problem
from gadesk.engine.demonstrations import opening_problem
from gadesk.engine.own_code import MEASURES
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import differences, resolve, revise
from gadesk.experiments.design import Baseline
from gadesk.workbench.gallery import OWN, groups

_USUAL_PACE, _LONGEST_SECONDS = 12.0, 20
_SHORT_RUN, _MOST_WATCHED = 100, 500


def teaching_recipe(kind: str = "onemax", seed: int = 1) -> Recipe:
    preset = "recommended" if find_problem(kind).for_users_data else "demonstration"
    return resolve({"seed": seed, "problem": opening_problem(kind), "algorithm": {"preset": preset}})


def opening_pace(recipe: Recipe) -> float:
    """Generations a second. A small example can be watched, and anything else runs flat out."""
    problem, preset, stop = recipe.problem, recipe.algorithm.preset, recipe.stop
    generations = stop.generations or 0
    if preset == "recommended":
        # Only an example that has no other preset is slowed down, and only if its end is in sight.
        if not (problem.for_users_data and stop.evaluations) or type(problem) in groups()[OWN]:
            return math.inf
        generations = stop.evaluations // recipe.algorithm.generation_size
    if generations > _MOST_WATCHED or problem.files:
        return math.inf
    if preset == "textbook" or not generations:
        return _USUAL_PACE
    if generations < _SHORT_RUN:
        return _USUAL_PACE / 2
    return max(_USUAL_PACE, generations // _LONGEST_SECONDS)


def is_edited(recipe: Recipe) -> bool:
    """Whether the user has changed how its preset runs or when it stops. Continuing a run is neither."""
    choices = recipe.choices
    if not choices["stop"] and choices["algorithm"].keys() <= {"preset", MEASURES}:
        return False
    try:
        plain = revise(recipe, {"algorithm.preset": recipe.algorithm.preset})
    except InputError:  # It runs only thanks to the edits.
        return True
    has_own_stop = bool(choices["stop"]) and plain.stop != recipe.stop
    return has_own_stop or plain.algorithm.in_force() != recipe.algorithm.in_force()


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
