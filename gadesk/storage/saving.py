"""Writes a session as a zip of JSON and `.npy` files."""

import math
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gadesk.core.arrays import Array
from gadesk.core.errors import InputError
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.engine.past import Edit
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.return_log import ReturnLog
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.scores import Population
from gadesk.experiments.experiment import FIGURE, Experiment, Variant
from gadesk.storage.changed_files import remember_files
from gadesk.storage.layout import (
    FORMAT,
    LARGEST_LAYOUT,
    LARGEST_UNPACKED,
    Member,
    StoredBest,
    StoredEdit,
    StoredExperiment,
    StoredGeneration,
    StoredLog,
    StoredPopulation,
    StoredReturns,
    StoredRun,
    StoredSession,
    StoredVariant,
)
from gadesk.storage.program_places import remember_place
from gadesk.storage.session import Entry, Session
from gadesk.storage.stand_ins import Original
from gadesk.storage.stored_calls import pack_calls
from gadesk.storage.writing import writing


def save_session(session: Session, path: Path, *, with_folders: bool = False) -> None:
    """Only a copy that stays on this computer should tell the folders of its files."""
    with writing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        packer = _Packer(archive, with_folders, path.absolute().parent)
        stored = StoredSession(
            format=FORMAT,
            version=version("gadesk"),
            notes=session.notes,
            handout=session.handout,
            handed_out=session.handed_out,
            student=session.student,
            lesson=session.lesson,
            lesson_page=session.lesson_page,
            template=session.template,
            worksheet=session.worksheet.dump(),
            active=session.entries.index(session.active),
            runs=[packer.run(entry) for entry in session.entries],
            experiments=[packer.experiment(each) for each in session.experiments],
            design=None if session.design is None else session.design.dump_for_others(),
        )
        archive.writestr("session.json", stored.model_dump_json(indent=1))
        sizes = [each.file_size for each in archive.infolist()]
        if sum(sizes) > LARGEST_UNPACKED or sizes[-1] > LARGEST_LAYOUT:  # It could not be opened again.
            raise InputError("the session is too large to save; delete some runs or experiments", str(path))
    if not with_folders:
        remember_files(entry.run.recipe for entry in session.entries)


class _Packer:
    def __init__(self, archive: zipfile.ZipFile, with_folders: bool, folder: Path) -> None:
        self._archive, self._with_folders, self._folder = archive, with_folders, folder
        # Holding each array keeps its id from being used again.
        self._written: dict[int, tuple[Member, Array]] = {}
        self._logs: dict[int, StoredLog] = {}

    def array(self, array: Array) -> Member:
        """Writes an array once, however many runs share it."""
        if id(array) not in self._written:
            name = f"arrays/{len(self._written)}.npy"
            with self._archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
            self._written[id(array)] = name, array
        return self._written[id(array)][0]

    def arrays(self, arrays: Mapping[str, Array]) -> dict[str, Member]:
        return {name: self.array(array) for name, array in arrays.items()}

    def unchanged(self, original: Original) -> Any:
        return _renamed(original.stored.model_dump(), self.arrays(original.arrays))

    def run(self, entry: Entry) -> StoredRun:
        run = entry.run
        if entry.original is not None:
            renamed = self.unchanged(entry.original)
            return StoredRun.model_validate(renamed | {"name": entry.name, "overlaid": entry.overlaid})
        return StoredRun(
            name=entry.name,
            overlaid=entry.overlaid,
            seconds=run.seconds,
            calls=run.calls,
            revisions=run.revisions,
            edits=[self.edit(edit, before) for before, edit in pairwise([None, *run.edits]) if edit],
            history={name: self.array(run.history.rows[:, index]) for name, index in COLUMN.items()},
            measures=self.arrays(run.history.measures),
            checkpoint_spacing=run.checkpoints.spacing,
            checkpoints=[self.generation(generation) for generation in run.stored()],
            unfinished=None if run.unfinished is None else self.population(run.unfinished),
        )

    def recipe(self, recipe: Recipe) -> dict[str, Any]:
        settings = recipe.dump_for_others()
        if self._with_folders:
            settings["problem"] = recipe.problem.dump()
        if self._with_folders and recipe.task.folder is None:
            settings["problem"] |= {name: str(path.absolute()) for name, path in recipe.problem.files.items()}
        if self._with_folders:
            settings["algorithm"] = recipe.algorithm.dump()
        sources = {code.version: code.stored for code in recipe.own_code if code.stored is not None}
        return {
            "recipe": settings,
            "chosen": sorted(recipe.chosen),
            "data": self.arrays(recipe.task.data),
            "code": self.arrays(sources),
            "place": "" if self._with_folders else remember_place(recipe.problem, self._folder),
        }

    def edit(self, edit: Edit, before: Edit | None) -> StoredEdit:
        logs = isinstance(edit.recipe.task, OutsideTask) or edit.log.solutions or edit.log.returns
        location = edit.recipe.task.location if isinstance(edit.recipe.task, OutsideTask) else ""
        log = self.log(edit.log, location) if logs else None
        rescores = before is None or before.log is not edit.log
        return StoredEdit(**self.recipe(edit.recipe), generation=edit.generation, rescores=rescores, log=log)

    def log(self, log: ScoreLog, location: str) -> StoredLog:
        if id(log) not in self._logs:
            digests, values = map(self.array, log.contents())
            files = log.inputs.by_name()
            self._logs[id(log)] = StoredLog(
                digests=digests,
                values=values,
                files=files,
                outdated=log.outdated,
                scales=None if log.scales is None else self.array(log.scales),
                returns=self.returns(log.returns) if log.returns else None,
                solutions={key: self.array(each) for key, each in log.solutions.copy().items()},
                calls=pack_calls(log.calls, self.array, location),
            )
        return self._logs[id(log)]

    def returns(self, log: ReturnLog) -> StoredReturns:
        index, content = log.contents()
        return StoredReturns(index=self.array(index), content=self.array(content), forgotten=log.forgotten)

    def variant(self, variant: Variant) -> StoredVariant:
        task = variant.recipe.task
        known = {"goals": task.goals, "optimum": task.optimum}
        return StoredVariant.model_validate(variant._asdict() | self.recipe(variant.recipe) | known)

    def experiment(self, experiment: Experiment) -> StoredExperiment:
        if isinstance(experiment.original, Original):
            return StoredExperiment.model_validate(self.unchanged(experiment.original))
        done = experiment.done.copy()  # It may be running.
        return StoredExperiment(
            design=experiment.design.dump_for_others(),
            variants=list(map(self.variant, experiment.variants)),
            done=self.array(done),
            figures={name: self.array(experiment.figures[done, index]) for name, index in FIGURE.items()},
            curves={
                name: self.array(experiment.curves[done, :, index])
                for index, name in enumerate(experiment.columns)
            },
            files=experiment.inputs.by_name(),
        )

    def population(self, population: Population) -> StoredPopulation:
        genomes, scores, ranks = population
        return StoredPopulation(
            genomes=self.array(genomes),
            scores=self.array(scores),
            ranks=None if ranks is None else self.array(ranks),
        )

    def generation(self, generation: Generation) -> StoredGeneration:
        state, best = generation.state, generation.best
        return StoredGeneration(
            number=generation.number,
            evaluations=generation.evaluations,
            population=self.population(state.population),
            others={name: self.population(each) for name, each in state.others.items()},
            arrays=self.arrays(state.arrays),
            best=StoredBest(
                genome=self.array(best.genome),
                scores=self.array(best.scores),
                objective=best.objective if math.isfinite(best.objective) else None,
                generation=best.generation,
                samples=best.samples,
                standing=best.standing if math.isfinite(best.standing) else None,
                reference=None if best.reference is None else self.array(best.reference),
            ),
        )


def _renamed(value: Any, names: Mapping[Member, Member]) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    return names.get(value, value) if isinstance(value, str) else value
