"""Writes a session as a zip of JSON and `.npy` files."""

import zipfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Array
from gadesk.core.errors import InputError
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.engine.run import Edit
from gadesk.evaluation.task import Task
from gadesk.experiments.experiment import FIGURE, Experiment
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
from gadesk.storage.session import Entry, Session
from gadesk.storage.writing import writing


def save_session(session: Session, path: Path) -> None:
    with writing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        packer = _Packer(archive)
        stored = StoredSession(
            format=FORMAT,
            version=version("gadesk"),
            notes=session.notes,
            template=session.template,
            worksheet=session.worksheet.dump(),
            active=session.entries.index(session.active),
            runs=[packer.run(entry) for entry in session.entries],
            experiments=[packer.experiment(each) for each in session.experiments],
        )
        archive.writestr("session.json", stored.model_dump_json(indent=1))
        sizes = [each.file_size for each in archive.infolist()]
        if sum(sizes) > LARGEST_UNPACKED or sizes[-1] > LARGEST_LAYOUT:  # It could not be opened again.
            raise InputError("the session is too large to save; delete some runs or experiments", str(path))


class _Packer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Holding each array keeps its id from being used again.
        self._written: dict[int, tuple[Member, Array]] = {}
        self._data: dict[int, dict[str, Member]] = {}

    def array(self, array: Array) -> Member:
        """Writes an array once, however many runs share it."""
        if id(array) not in self._written:
            name = f"arrays/{len(self._written)}.npy"
            with self._archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
            self._written[id(array)] = name, array
        return self._written[id(array)][0]

    def run(self, entry: Entry) -> StoredRun:
        run = entry.run
        generations = (
            [] if run.current is None else [*run.checkpoints.up_to(run.current.number - 1), run.current]
        )
        return StoredRun(
            name=entry.name,
            overlaid=entry.overlaid,
            seconds=run.seconds,
            edits=[self.edit(edit) for edit in run.edits],
            history={name: self.array(run.history.rows[:, index]) for name, index in COLUMN.items()},
            checkpoint_spacing=run.checkpoints.spacing,
            checkpoints=[self.generation(generation) for generation in generations],
        )

    def edit(self, edit: Edit) -> StoredEdit:
        return StoredEdit(
            generation=edit.generation,
            recipe=edit.recipe.dump_for_others(),
            data=self.data(edit.recipe.task),
        )

    def data(self, task: Task) -> dict[str, Member]:
        if id(task) not in self._data:
            self._data[id(task)] = {
                name: self.array(array)
                for name, array in getattr(task, "data_to_save", lambda: task.data)().items()
            }
        return self._data[id(task)]

    def experiment(self, experiment: Experiment) -> StoredExperiment:
        done = experiment.done.copy()  # It may be running.
        return StoredExperiment(
            design=experiment.design.dump_for_others(),
            variants=[
                StoredVariant.model_validate(
                    each._asdict()
                    | {"recipe": each.recipe.dump_for_others(), "data": self.data(each.recipe.task)}
                )
                for each in experiment.variants
            ],
            done=self.array(done),
            figures={name: self.array(experiment.figures[done, index]) for name, index in FIGURE.items()},
            curves={name: self.array(experiment.curves[done, :, index]) for name, index in COLUMN.items()},
        )

    def generation(self, generation: Generation) -> StoredGeneration:
        return StoredGeneration(
            number=generation.number,
            evaluations=generation.evaluations,
            genomes=self.array(generation.genomes),
            scores=self.array(generation.scores),
            best_genome=self.array(generation.best.genome),
            best_scores=self.array(generation.best.scores),
            best_generation=generation.best.generation,
            best_samples=generation.best.samples,
            best_standing=generation.best.standing,
            memory=generation.memory and list(map(self.array, generation.memory)),
        )
