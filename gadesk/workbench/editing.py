"""The edit policy: what a change of settings does to the run on the desk."""

from typing import get_args

from gadesk.engine.catalogue import find_problem
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import differences, resolve, revise
from gadesk.experiments.design import Baseline


def teaching_recipe(kind: str = "onemax", seed: int = 1) -> Recipe:
    preset = "recommended" if find_problem(kind).for_users_data else "textbook"
    return resolve({"seed": seed, "problem": {"kind": kind}, "algorithm": {"preset": preset}})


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
