"""Reads a session. Nothing is evaluated, and every array is checked before a kernel can see it."""

import json
import zipfile
import zlib
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from gadesk.core.arrays import Array, Data, require
from gadesk.core.errors import InputError
from gadesk.engine.checkpoints import Checkpoints
from gadesk.engine.generation import Best, Generation
from gadesk.engine.history import COLUMN, COLUMNS, History
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem, restore
from gadesk.engine.run import Edit, Run
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, width_of
from gadesk.evaluation.task import Task
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import FIGURE, Experiment, Variant
from gadesk.experiments.planning import check_size
from gadesk.operators.method.base import REMEMBERED, Memory
from gadesk.storage.layout import (
    FORMAT,
    LARGEST_LAYOUT,
    LARGEST_UNPACKED,
    Member,
    StoredEdit,
    StoredExperiment,
    StoredGeneration,
    StoredRun,
    StoredSession,
    StoredVariant,
)
from gadesk.storage.migrations import migrate
from gadesk.storage.session import Entry, Session
from gadesk.teaching.worksheet import Worksheet

_COUNTED = ("generation", "generations", "evaluations", "seconds", "trials", "restarts", "clocked")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, MemoryError)


def open_session(path: Path) -> Session:
    try:
        with zipfile.ZipFile(path) as archive:
            stored = _read_layout(archive, path)
            unpacker = _Unpacker(archive)
            entries = [Entry(unpacker.run(run), run.name, run.overlaid) for run in stored.runs]
            experiments = [unpacker.experiment(each) for each in stored.experiments]
        if stored.active >= len(entries):
            raise InputError("the active run is missing")
        return Session(
            entries,
            entries[stored.active],
            stored.notes,
            stored.template,
            Worksheet.build(stored.worksheet),
            experiments,
        )
    except _DAMAGE as error:
        if isinstance(error, InputError) and error.place == str(path):
            raise
        raise InputError(f"the session is damaged: {_describe(error)}", str(path)) from None


def _describe(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    if isinstance(error, zipfile.BadZipFile) and "not a zip" in str(error):
        return "the file is cut short, or is no gadesk session"
    return str(error)


def _read_layout(archive: zipfile.ZipFile, path: Path) -> StoredSession:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(f"unpacks to more than the limit of {LARGEST_UNPACKED // 10**9} GB", str(path))
    if any(
        each.filename == "session.json" and each.file_size > LARGEST_LAYOUT for each in archive.infolist()
    ):
        raise InputError(
            f"has more than the limit of {LARGEST_LAYOUT // 10**6} MB of settings and notes", str(path)
        )
    raw: Any = json.loads(archive.read("session.json")) if "session.json" in archive.namelist() else None
    if not isinstance(raw, dict) or not isinstance(raw.get("format"), int) or raw["format"] < 1:
        raise InputError("is a zip file, but not a gadesk session", str(path))
    if raw["format"] > FORMAT:
        cause = f"was saved by a newer gadesk (format {raw['format']}; this one reads up to {FORMAT})"
        raise InputError(f"{cause}. Update gadesk to open it", str(path))
    return StoredSession.model_validate(migrate(raw))


class _Unpacker:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._copied = 0
        self._members = set(archive.namelist())
        self._arrays: dict[Member, Array] = {}
        self._tasks: dict[str, Task] = {}
        self._data: dict[str, Data] = {}

    def array(self, name: Member) -> Array:
        if name not in self._members:
            raise InputError(f"{name} is missing")
        if name not in self._arrays:
            with self._archive.open(name) as member:
                self._arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
                member.read()  # The zip's checksum is only tested at the member's end.
        return self._arrays[name]

    def arrays(self, members: dict[str, Member]) -> Data:
        return {name: self.array(member) for name, member in members.items()}

    def columns(self, members: dict[str, Member]) -> Data:
        """Arrays that will be copied. They are counted, since a small file could name one many times."""
        self._copied += sum(each.nbytes for each in self.arrays(members).values())
        if self._copied > LARGEST_UNPACKED:
            raise InputError("its histories are larger than the limit")
        return self.arrays(members)

    def recipe(self, stored: StoredEdit | StoredVariant) -> Recipe:
        # A run tells that its problem changed by identity, so what was one object must be one again.
        settings = stored.recipe.get("problem", {})
        identity = json.dumps([settings, stored.data])
        if identity not in self._tasks:
            data = self._data.setdefault(json.dumps(stored.data), self.arrays(stored.data))
            self._tasks[identity] = build_problem(settings).load(data)
        return restore(stored.recipe, self._tasks[identity])

    def experiment(self, stored: StoredExperiment) -> Experiment:
        design = Design.build(stored.design)
        variants = [
            Variant(each.label, self.recipe(each), each.changes, each.subject, each.family)
            for each in stored.variants
        ]
        check_size(len(variants), design.repeats)
        experiment = Experiment.of(design, variants)
        done = (
            require({"done": self.array(stored.done)}, "done", bool, len(experiment.done)).view(np.uint8) != 0
        )
        figures, curves, count = self.arrays(stored.figures), self.columns(stored.curves), int(done.sum())
        rows = require(curves, "generation", float, count, None).shape[1]
        if not 1 <= rows <= experiment.curves.shape[1] or any(
            each.changes.keys() - design.vary.keys() for each in variants
        ):
            raise InputError("an experiment's results do not fit its design")
        for name, index in FIGURE.items():
            experiment.figures[done, index] = require(figures, name, float, count, finite=name in _COUNTED)
        for name, index in COLUMN.items():
            column = require(curves, name, float, count, rows, finite=name in _COUNTED)
            experiment.curves[done, :, index] = column[
                :, np.arange(experiment.curves.shape[1]).clip(max=rows - 1)
            ]
        experiment.done[:] = done
        return experiment

    def run(self, stored: StoredRun) -> Run:
        run = Run([Edit(edit.generation, self.recipe(edit)) for edit in stored.edits], seconds=stored.seconds)
        if not _rises_from_zero([edit.generation for edit in run.edits]):
            raise InputError("the edits are out of order")
        if not all(edit.recipe.can_continue(run.recipe) for edit in run.edits):
            raise InputError("an edit changes the encoding")
        numbers = [checkpoint.number for checkpoint in stored.checkpoints]
        count = numbers[-1] + 1 if numbers else 0
        if (numbers and not _rises_from_zero(numbers)) or run.edits[-1].generation > count:
            raise InputError("the checkpoints are out of order")
        columns = self.columns(stored.history)
        run.history = History(
            np.stack([require(columns, name, float, count, finite=name in _COUNTED) for name in COLUMNS], 1)
        )
        generations = [self.generation(checkpoint, run) for checkpoint in stored.checkpoints]
        run.checkpoints = Checkpoints(generations, stored.checkpoint_spacing)
        run.current = generations[-1] if generations else None
        return run

    def generation(self, stored: StoredGeneration, run: Run) -> Generation:
        task = run.recipe_of(stored.number).task
        encoding = task.encoding
        genomes, genome = self.array(stored.genomes), self.array(stored.best_genome)
        encoding.check(genomes)
        encoding.check(genome[None])
        if len(genomes) < 2 or stored.best_generation > stored.number:
            raise InputError(f"generation {stored.number} is not whole")
        scores = self.scores(stored.scores, len(genomes), width_of(task))
        best = Best(
            genome,
            self.scores(stored.best_scores, 1, OBJECTIVE + 1 if task.has_front else width_of(task)),
            stored.best_generation,
            stored.best_samples,
            stored.best_standing,
        )
        all_invalid = bool(np.isinf(scores[:, VIOLATION]).all())
        summary = run.history.rows[stored.number].copy()
        memory = None
        if stored.memory:
            kept, kept_scores, numbers = stored.memory
            encoding.check(self.array(kept))
            memory = Memory(
                self.array(kept),
                self.scores(kept_scores, max(1, len(self.array(kept))), width_of(task)),
                require({numbers: self.array(numbers)}, numbers, float, REMEMBERED),
            )
            if len(memory.genomes) != len(memory.scores):
                raise InputError(f"generation {stored.number} is not whole")
        return Generation(
            stored.number,
            genomes,
            scores,
            best,
            stored.evaluations,
            all_invalid,
            summary,
            (),
            memory,
            *(int(np.clip(summary[COLUMN[name]], 0, 2**61)) for name in ("trials", "restarts")),
        )

    def scores(self, name: Member, count: int, width: int) -> Array:
        scores = require({name: self.array(name)}, name, float, count, None, finite=False)
        if not OBJECTIVE < scores.shape[1] <= width:
            raise InputError(f"{name} has the wrong type or shape")
        valid = np.isfinite(scores[:, : OBJECTIVE + 1]).all(axis=1) & (scores[:, VIOLATION] >= 0)
        if not (scores[~valid, :OBJECTIVE] == (-np.inf, np.inf)).all():
            raise InputError(f"{name} holds impossible scores")
        return np.pad(scores, ((0, 0), (0, width - scores.shape[1])), constant_values=np.nan)


def _rises_from_zero(numbers: list[int]) -> bool:
    return numbers[0] == 0 and all(earlier < later for earlier, later in pairwise(numbers))
