"""Notices that a problem's file no longer holds the data of a run."""

from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.task import Task

Stamp = tuple[int, int] | None

_agreed: WeakKeyDictionary[Task, list[Stamp]] = WeakKeyDictionary()
"""The stamps of each task's files when they last gave its data, which saves reading them again."""


def stamp_of(path: Path | None) -> Stamp:
    """When a file was written, and its size. None if it is not there."""
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except (OSError, ValueError):
        return None


def with_new_data(recipe: Recipe) -> Recipe | None:
    """The user's choices on the data that the files hold now, if those are other data.

    A session keeps only a file's name, so the file is sought beside the session.
    """
    task = recipe.task
    files = {name: (task.folder or Path()) / path for name, path in recipe.problem.files.items()}
    stamps = [stamp_of(path) for path in files.values()]
    if recipe.read_only or isinstance(task, OutsideTask):  # Python code is followed without a question.
        return None
    if not files or None in stamps or _agreed.get(task) == stamps:
        return None
    choices = recipe.choices
    try:
        fresh = resolve(choices | {"problem": choices["problem"] | files})
    except InputError as error:
        cause = f"has changed and no longer suits these settings, so the earlier data stay in use ({error})"
        raise InputError(cause, recipe.problem.label) from None
    if _agree(task.data, fresh.task.data):
        _agreed[task] = stamps
        return None
    return fresh


def _agree(old: Data, new: Data) -> bool:
    if old.keys() == new.keys():
        return all(old[name].tobytes() == new[name].tobytes() for name in old)
    # An earlier gadesk kept fewer arrays, and may have had the rows in another order.
    shared = old.keys() & new.keys()
    return all(np.array_equal(np.sort(old[name], None), np.sort(new[name], None)) for name in shared)
