"""Rebuilds runs and experiments. Nothing is evaluated, and each array is checked before it is used."""

import json
import math
from itertools import pairwise
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Array, Data, Floats, Genomes, require
from gadesk.core.errors import InputError
from gadesk.core.spec import Settings, plain_name
from gadesk.engine.checkpoints import Checkpoints
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN, COLUMNS, History
from gadesk.engine.own_code import MEASURES, ROLES, with_each_own, with_own_files
from gadesk.engine.past import Edit
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem, restore
from gadesk.engine.run import Run
from gadesk.evaluation.evaluator import OutsideTask, new_log
from gadesk.evaluation.own.code import Carrying, OwnCode
from gadesk.evaluation.return_log import ReturnLog
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population, width_of
from gadesk.evaluation.task import Task
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import FIGURE, Experiment, Variant
from gadesk.experiments.planning import check_size
from gadesk.methods.state import Best, State
from gadesk.operators.own.base import settings_for, short_form
from gadesk.storage.layout import (
    LARGEST_UNPACKED,
    Member,
    StoredBest,
    StoredEdit,
    StoredExperiment,
    StoredGeneration,
    StoredLog,
    StoredPopulation,
    StoredRecipe,
    StoredRun,
    StoredVariant,
)
from gadesk.storage.members import Members
from gadesk.storage.program_places import placed
from gadesk.storage.session import Entry
from gadesk.storage.stand_ins import (
    Original,
    UnknownProblem,
    read_only_recipe,
    read_only_variant,
    strings_in,
    unknown_task,
    unknown_task_of,
)
from gadesk.storage.stored_calls import unpack_calls

_COUNTED = ("generation", "generations", "evaluations", "seconds", "trials", "restarts", "clocked")
_MOST_CURVES = 100


class _CannotRebuild(InputError):
    """The settings name something that this gadesk lacks, or that it no longer accepts."""


class Unpacker:
    def __init__(self, members: Members, folder: Path) -> None:
        self._members, self._folder = members, folder
        self._copied = 0
        self._tasks: dict[str, Task] = {}
        self._codes: dict[tuple[Member, str, str], OwnCode] = {}
        self._logs: dict[Member, ScoreLog] = {}

    def arrays(self, names: dict[str, Member]) -> Data:
        return {name: self._members[member] for name, member in names.items()}

    def columns(self, names: dict[str, Member]) -> Data:
        """Arrays that will be copied. They are counted, since a small file could name one many times."""
        self._copied += sum(each.nbytes for each in self.arrays(names).values())
        if self._copied > LARGEST_UNPACKED:
            raise InputError("its histories are larger than the limit")
        return self.arrays(names)

    def task(self, stored: StoredRecipe) -> Task:
        settings = stored.recipe.get("problem", {})
        if stored.place and isinstance(settings, dict):
            settings = placed(settings, stored.place, self._folder)
        identity = json.dumps([settings, stored.data])
        if identity not in self._tasks:
            try:
                problem = build_problem(settings)
            except InputError as error:
                raise _CannotRebuild(error.cause, error.place) from None
            self._tasks[identity] = problem.load(self.arrays(stored.data), self._folder)
        return self._tasks[identity]

    def recipe(self, stored: StoredRecipe, task: Task) -> Recipe:
        algorithm = stored.recipe.get("algorithm")
        if isinstance(algorithm, dict):
            algorithm = with_each_own(algorithm, lambda own: settings_for(self.code(own, stored.code)))
        try:
            _refuse_files(algorithm)
            return restore(stored.recipe | {"algorithm": algorithm}, task, stored.chosen)
        except InputError as error:
            raise _CannotRebuild(error.cause, error.place) from None

    def code(self, own: Settings, sources: dict[str, Member]) -> OwnCode:
        """The session's copy of a user's function. Opening never reads the file that it names."""
        file, name, version = own.get("file"), str(own.get("function")), str(own.get("version"))
        if not isinstance(file, str) or version not in sources:
            return OwnCode(name, version)
        identity = sources[version], file, name
        if identity not in self._codes:
            self._codes[identity] = OwnCode.of_stored(
                self._members[sources[version]], self._folder / file, name
            )
        return self._codes[identity]

    def variant_recipe(self, stored: StoredVariant) -> Recipe:
        task = None
        try:
            task = self.task(stored)
            return self.recipe(stored, task)
        except _CannotRebuild as fault:
            return read_only_variant(task or unknown_task_of(stored), stored.recipe, fault)

    def original(self, stored: StoredRun | StoredExperiment) -> Original:
        names = [name for name in strings_in(stored.model_dump()) if name.endswith(".npy")]
        return Original(stored, {name: self._members[name] for name in names if name in self._members})

    def experiment(self, stored: StoredExperiment) -> Experiment:
        design = Design.build(stored.design)
        variants = [
            Variant(
                each.label,
                self.variant_recipe(each),
                each.changes,
                each.subject,
                each.family,
                each.baseline,
            )
            for each in stored.variants
        ]
        design = self._with_own_code(design, variants)
        check_size(len(variants), design.repeats)
        if len(stored.curves) > _MOST_CURVES:
            raise InputError(f"an experiment has more than {_MOST_CURVES} measures")
        experiment = Experiment.of(design, variants, [name for name in stored.curves if name not in COLUMN])
        done = self._members.checked(stored.done, bool, len(experiment.done)).view(np.uint8) != 0
        figures, curves, count = self.arrays(stored.figures), self.columns(stored.curves), int(done.sum())
        rows = require(curves, "generation", float, count, None).shape[1]
        if not 1 <= rows <= experiment.curves.shape[1] or any(
            each.changes.keys() - design.vary.keys() for each in variants
        ):
            raise InputError("an experiment's results do not fit its design")
        for name, index in FIGURE.items():
            experiment.figures[done, index] = require(figures, name, float, count, finite=name in _COUNTED)
        for index, name in enumerate(experiment.columns):
            if name not in curves and name not in COLUMN:
                experiment.curves[done, :, index] = np.nan
                continue
            column = require(curves, name, float, count, rows, finite=name in _COUNTED)
            experiment.curves[done, :, index] = column[
                :, np.arange(experiment.curves.shape[1]).clip(max=rows - 1)
            ]
        experiment.done[:] = done
        experiment.inputs.recalled = stored.files
        if any(each.recipe.read_only for each in variants):
            experiment.original = self.original(stored)
        return experiment

    def _with_own_code(self, design: Design, variants: list[Variant]) -> Design:
        """If the design is started again, its own operators are the session's copies, or lie beside it."""
        copies = {
            str(each): each for variant in variants for each in map(short_form, variant.recipe.own_code)
        }
        vary = dict(design.vary)
        for path in (each for each in design.vary if each.startswith("algorithm")):
            moved = with_own_files(design.vary[path], self._folder.joinpath)
            vary[path] = [copies.get(each, each) if isinstance(each, str) else each for each in moved]
        return design.model_copy(update={"vary": vary})

    def entry(self, stored: StoredRun) -> Entry:
        try:
            return Entry(self.run(stored, self.edits(stored.edits)), stored.name, stored.overlaid)
        except _CannotRebuild as fault:
            edits = self._read_only_edits(stored, fault)
        run = self.run(stored, edits)
        run.replays_from = max(0, len(run.history.rows) - 1)
        return Entry(run, stored.name, stored.overlaid, self.original(stored))

    def edits(self, stored: list[StoredEdit]) -> list[Edit]:
        edits: list[Edit] = []
        for each in stored:
            recipe = self.recipe(each, self.task(each))
            same_fitness = (
                edits and not each.rescores and width_of(edits[-1].recipe.task) == width_of(recipe.task)
            )
            edits.append(
                Edit(
                    each.generation,
                    recipe,
                    edits[-1].log if same_fitness else self.log(each.log, recipe.task),
                )
            )
        return edits

    def _read_only_edits(self, stored: StoredRun, fault: InputError) -> list[Edit]:
        populations = [each.population for each in stored.checkpoints]
        genomes = [self._members[each.genomes] for each in populations]
        genomes += [self._members[each.best.genome][None] for each in stored.checkpoints]
        tasks = self._tasks_for(stored, genomes)
        if tasks is None:
            tasks = {
                0: unknown_task(
                    genomes, [self._members.checked(each.scores, float, None, None) for each in populations]
                )
            }
        seed = stored.edits[0].recipe.get("seed")
        starts = [start for start in tasks if start == 0 or tasks[start] is not tasks.get(0)]
        return [
            Edit(start, read_only_recipe(tasks[start], seed, fault), new_log(tasks[start]))
            for start in starts
        ]

    def _tasks_for(self, stored: StoredRun, genomes: list[Genomes]) -> dict[int, Task] | None:
        """None if the problem is unknown, or if an unknown method has written solutions in its own way."""
        try:
            tasks = {edit.generation: self.task(edit) for edit in stored.edits}
        except _CannotRebuild:
            return None
        encoding = next(iter(tasks.values())).encoding
        try:
            for each in genomes:
                encoding.check(each)
        except InputError:
            return None
        return tasks

    def log(self, stored: StoredLog | None, task: Task) -> ScoreLog:
        log = new_log(task)
        if stored is None:
            return log
        digests = self._members.checked(stored.digests, np.uint64, None, 2)
        values = self._members.checked(stored.values, float, len(digests), width_of(task) - OBJECTIVE)
        if stored.values not in self._logs:  # A run and its branches share one.
            log.record(log.look_up(digests)[0], values)
            log.inputs.recalled, log.outdated = stored.files, stored.outdated
            if stored.scales is not None:
                log.scales = self._members.checked(stored.scales, float, task.constraints.count)
                if not ((log.scales > 0) & (log.scales < np.inf)).all():
                    raise InputError(f"{stored.scales} holds impossible scales")
            if stored.returns is not None:
                index = self._members.checked(stored.returns.index, np.int64, None, 3)
                content = self._members.checked(stored.returns.content, np.uint8, None)
                log.returns = ReturnLog.of(index, content, stored.returns.forgotten)
            log.solutions = {
                key: self._members.checked(name, float, None) for key, name in stored.solutions.items()
            }
            if stored.calls is not None and isinstance(task, OutsideTask):
                log.calls = unpack_calls(stored.calls, self._members, task)
            self._logs[stored.values] = log
        return self._logs[stored.values]

    def run(self, stored: StoredRun, edits: list[Edit]) -> Run:
        run = Run(edits, seconds=stored.seconds, calls=stored.calls, revisions={0: 0} | stored.revisions)
        if not _rises_from_zero([edit.generation for edit in edits]):
            raise InputError("the edits are out of order")
        if not all(edit.recipe.can_continue(run.recipe) for edit in edits):
            raise InputError("an edit changes the encoding")
        numbers = [checkpoint.number for checkpoint in stored.checkpoints]
        count = numbers[-1] + 1 if numbers else 0
        if (numbers and not _rises_from_zero(numbers)) or edits[-1].generation > count:
            raise InputError("the checkpoints are out of order")
        columns, measures = self.columns(stored.history), self.columns(stored.measures)
        run.history = History(
            np.stack([require(columns, name, float, count, finite=name in _COUNTED) for name in COLUMNS], 1),
            {name: require(measures, name, float, count, finite=False) for name in measures},
        )
        generations = [self.generation(checkpoint, run) for checkpoint in stored.checkpoints]
        run.checkpoints = Checkpoints(generations, stored.checkpoint_spacing)
        run.current = generations[-1] if generations else None
        if stored.unfinished is not None and not run.recipe.read_only:
            run.unfinished = self.population(stored.unfinished, run.recipe.task)
        run.replays_from = min(max(edit.log.returns.forgotten for edit in edits), max(0, count - 1))
        run.go_on_in_this_revision()
        return run

    def generation(self, stored: StoredGeneration, run: Run) -> Generation:
        recipe = run.recipe_of(stored.number)
        if stored.best.generation > stored.number:
            raise InputError(f"generation {stored.number} is not whole")
        best = self.best(stored.best, recipe.task)
        state = State(self.population(stored.population, recipe.task), best=best)
        if not recipe.read_only:
            state.arrays = self.arrays(stored.arrays)
            state.others = {name: self.population(each, recipe.task) for name, each in stored.others.items()}
        summary = run.history.rows[stored.number].copy()
        trials, restarts = (int(np.clip(summary[COLUMN[name]], 0, 2**61)) for name in ("trials", "restarts"))
        all_invalid = bool(np.isinf(state.population.scores[:, VIOLATION]).all())
        return Generation(
            stored.number, state, best, stored.evaluations, trials, restarts, all_invalid, summary
        )

    def best(self, stored: StoredBest, task: Task) -> Best:
        reference = task.reference if task.has_front else None
        if stored.reference is not None and task.has_front:
            reference = self._members.checked(stored.reference, float, len(task.goals))
        return Best(
            self.genomes(self._members[stored.genome][None], task)[0],
            self.scores(stored.scores, 1, task),
            math.nan if stored.objective is None else stored.objective,
            stored.generation,
            stored.samples,
            -math.inf if stored.standing is None else stored.standing,
            reference,
        )

    def population(self, stored: StoredPopulation, task: Task) -> Population:
        genomes = self.genomes(self._members[stored.genomes], task)
        ranks = None if stored.ranks is None else self._members.checked(stored.ranks, float, len(genomes))
        if not len(genomes) or (ranks is not None and not (ranks < np.inf).all()):
            raise InputError(f"{stored.genomes} is not a whole population")
        return Population(genomes, self.scores(stored.scores, len(genomes), task), ranks)

    def genomes(self, array: Array, task: Task) -> Genomes:
        genomes = array.astype(float) if isinstance(task.problem, UnknownProblem) else array
        task.encoding.check(genomes)
        return genomes

    def scores(self, name: Member, count: int, task: Task) -> Floats:
        scores, needed = self._members.checked(name, float, count, None), OBJECTIVE + len(task.goals)
        if not needed <= scores.shape[1] <= width_of(task):
            raise InputError(f"the array {name!r} has the wrong type or shape")
        valid = np.isfinite(scores[:, :needed]).all(axis=1) & (scores[:, VIOLATION] >= 0)
        if not (scores[~valid, :OBJECTIVE] == (-np.inf, np.inf)).all():
            raise InputError(f"{name} holds impossible scores")
        if scores.shape[1] == width_of(task):
            return scores
        # Format 1 kept the violation, but not each constraint's value.
        return np.pad(scores, ((0, 0), (0, width_of(task) - scores.shape[1])), constant_values=np.nan)


def _rises_from_zero(numbers: list[int]) -> bool:
    return numbers[0] == 0 and all(earlier < later for earlier, later in pairwise(numbers))


def _refuse_files(algorithm: object) -> None:
    """A session spells out each of its own functions. Any other way to name one would read a file."""
    if not isinstance(algorithm, dict):
        return
    for name, value in algorithm.items():
        for each in value if isinstance(value, list) else [value]:
            is_attached = isinstance(each, dict) and isinstance(each.get("version"), Carrying)
            is_own = plain_name(name) == MEASURES or (
                isinstance(each, dict) and any(plain_name(key) == "file" for key in each)
            )
            if plain_name(name) in ROLES and is_own and not is_attached:
                raise InputError("names a file of which the session has no copy", f"algorithm.{name}")
