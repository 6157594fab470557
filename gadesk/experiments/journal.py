"""Finished runs on disk, so that the same experiment goes on where a killed gadesk left it."""

import hashlib
import json
import os
import sqlite3
import time
from contextlib import closing, suppress
from importlib.metadata import version

import numpy as np

from gadesk.core.arrays import Integers
from gadesk.core.errors import InputError
from gadesk.core.resources import state_folder
from gadesk.engine.replay import REVISION
from gadesk.evaluation.inputs import InputFiles, Stamp
from gadesk.evaluation.python.sending import pack_function
from gadesk.evaluation.task import Task
from gadesk.experiments.experiment import Experiment
from gadesk.problems.python import passed_function

_KEPT_SECONDS = 30 * 86_400


def _code_of(task: Task) -> bytes:
    """A caller's own function with the present state of its modules. A script is among its task's data."""
    function = passed_function(task)
    if function is None:
        return b""
    try:
        return pack_function(function).pickled
    except InputError:  # Then nothing can show it to be the function of an earlier attempt.
        return os.urandom(16)


class Journal:
    """Its name is a digest of all that decides the runs. A disk that fails does not stop the experiment."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, variants = experiment, experiment.variants
        settings = [
            version("gadesk"),
            REVISION,
            experiment.curves.shape,
            [each.recipe.dump_for_others() for each in variants],
        ]
        digest = hashlib.sha256(json.dumps(settings).encode())
        for task in {id(each.recipe.task): each.recipe.task for each in variants}.values():
            digest.update(task.digest.encode() + _code_of(task))
        self.path = state_folder("experiments") / digest.hexdigest()[:32]
        self._database: sqlite3.Connection | None = None
        self.fault = ""

    def recall(self) -> int:
        """Fill in the runs that an earlier attempt finished, and return how many."""
        experiment, before = self.experiment, self.experiment.finished
        with suppress(OSError):
            for path in self.path.parent.iterdir():
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as database:
                inputs = InputFiles(
                    {path: Stamp(*stamp) for path, *stamp in database.execute("SELECT * FROM files")}
                )
                if inputs.changed_on_disk() or experiment.inputs.note([inputs.use]):
                    raise ValueError("the fitness would now read other data")
                for runs, figures, curves in database.execute("SELECT * FROM batches"):
                    numbers = np.frombuffer(runs, np.int64)
                    experiment.record(
                        numbers,
                        np.frombuffer(figures).reshape(len(numbers), -1),
                        np.frombuffer(curves).reshape(len(numbers), *experiment.curves.shape[1:]),
                    )
        except (sqlite3.Error, ValueError, IndexError):
            self.discard()
        return experiment.finished - before

    def write(self, runs: Integers) -> None:
        arrays = (runs, self.experiment.figures[runs], self.experiment.curves[runs])
        try:
            if self._database is None:
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._database = sqlite3.connect(self.path, isolation_level=None)
                self._database.executescript(
                    "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS batches (runs, figures, curves); "
                    "CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, size, modified, digest)"
                )
            stamps = [(path, *stamp) for path, stamp in self.experiment.inputs.stamps.items()]
            self._database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)", stamps)
            self._database.execute(
                "INSERT INTO batches VALUES (?, ?, ?)", [each.tobytes() for each in arrays]
            )
        except (OSError, UnicodeError, sqlite3.Error) as error:
            self.fault = f"Finished runs cannot be kept on disk ({error}), so a crash would lose them."

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    def discard(self) -> None:
        """For when the results are safe elsewhere, or not wanted."""
        with suppress(OSError):
            self.path.unlink()
