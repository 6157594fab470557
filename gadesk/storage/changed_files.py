"""Notices that a problem's file no longer holds the data of a run."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError
from gadesk.core.resources import state_folder
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.task import Task
from gadesk.readers.text import Stamp, stamp_of

_agreed: WeakKeyDictionary[Task, list[Stamp]] = WeakKeyDictionary()
"""The stamps of each task's files when they last gave its data, which saves reading them again."""


def _note_of(task: Task, path: Path) -> Path:
    name = hashlib.sha256(f"{task.digest} {path.name}".encode(errors="replace")).hexdigest()
    return state_folder("sources") / name[:32]


def remember_files(recipes: Iterable[Recipe]) -> None:
    """A session is passed around, so it keeps no folders. This computer keeps them in its place."""
    for recipe in recipes:
        for path in () if isinstance(recipe.task, OutsideTask) else recipe.problem.files.values():
            if recipe.task.folder is None or path.is_absolute():
                with suppress(OSError):  # The session is whole without it.
                    note = _note_of(recipe.task, path)
                    note.parent.mkdir(parents=True, exist_ok=True)
                    note.write_bytes(os.fsencode(path.absolute()))


def _located(task: Task, path: Path) -> Path:
    """Beside the session, or else where the file was when this computer saved a session of its data."""
    beside = (task.folder or Path()) / path
    if task.folder is not None and stamp_of(beside) is None:
        with suppress(OSError):
            earlier = Path(os.fsdecode(_note_of(task, path).read_bytes()))
            return earlier if earlier.name == path.name else beside
    return beside


def with_new_data(recipe: Recipe) -> Recipe | None:
    """The user's choices on the data that the files hold now, if those are other data."""
    task = recipe.task
    if recipe.read_only or isinstance(task, OutsideTask):  # Python code is followed without a question.
        return None
    files = {name: _located(task, path) for name, path in recipe.problem.files.items()}
    stamps = [stamp_of(path) for path in files.values()]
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
    old = {name: array for name, array in old.items() if name != "reading"}  # Its wording may change.
    new = {name: array for name, array in new.items() if name != "reading"}
    if old.keys() == new.keys():
        return all(old[name].tobytes() == new[name].tobytes() for name in old)
    # An earlier gadesk kept fewer arrays, and may have had the rows in another order.
    shared = old.keys() & new.keys()
    return all(np.array_equal(np.sort(old[name], None), np.sort(new[name], None)) for name in shared)
