"""Gives a run its journal, by which the same command goes on where a killed one left off."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gadesk.engine.recipe import Recipe
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.journal import Attempt, Journal, unfinished_seed
from gadesk.evaluation.python.fingerprint import Fingerprint, TooSlow, fingerprint
from gadesk.problems.python import PythonTask, passed_function

_UNNOTICED_SECONDS = 0.003


def attempt_of(recipe: Recipe, *, begins: bool = False) -> Attempt | None:
    """None unless its scores come from a user's code or program. `begins` says that calls are to follow."""
    task = recipe.task
    if not (isinstance(task, OutsideTask) and task.runs_code):
        return None
    function = passed_function(task)
    if function is not None:
        code = _identifying(function, begins=begins)
    else:
        place = str(task.script.path) if isinstance(task, PythonTask) else task.location
        code = cache(lambda: Fingerprint(place, []))
    return Attempt(task.digest, [recipe.algorithm.dump(), recipe.stop.dump()], recipe.seed, code)


def _identifying(function: Callable[..., Any], *, begins: bool) -> Callable[[], Fingerprint | None]:
    """Calls may change what a function holds, such as a list of its results, so it is best looked at before
    the first. If it holds much data, that waits until a call has proved to be slow."""
    if begins:
        try:
            early = fingerprint(function, _UNNOTICED_SECONDS)
        except TooSlow:
            pass
        else:
            return lambda: early
    return cache(lambda: fingerprint(function))


def journal_for(recipe: Recipe) -> Journal | None:
    attempt, task = attempt_of(recipe, begins=True), recipe.task
    if attempt is None or not isinstance(task, OutsideTask):
        return None
    return Journal(attempt, task.encoding.dtype, task.encoding.length, len(task.result_names))


def resumed(recipe: Recipe) -> Recipe:
    """For a recipe that gave no seed: with that of an attempt which never came to its end, if any."""
    attempt = attempt_of(recipe)
    seed = None if attempt is None else unfinished_seed(attempt)
    return recipe if seed is None else recipe.with_seed(seed)
