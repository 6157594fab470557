"""A fitness that an outside program works out."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Array, Data, Genomes
from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import ADVANCED, IN_EDITOR, Settings, Unset, dotted
from gadesk.evaluation.calls import Calls
from gadesk.evaluation.evaluator import LoggedEvaluator, Record
from gadesk.evaluation.program.call import Setup
from gadesk.evaluation.program.command import (
    Command,
    filled,
    join_command,
    split_command,
    through_shell,
    with_all_variables,
    without_folders,
)
from gadesk.evaluation.program.evaluator import ProgramEvaluator
from gadesk.evaluation.python.consent import PermissionWanted, allow_script, is_allowed
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.task import Goal, Task
from gadesk.problems.parts.results import Measured, MeasuredTask
from gadesk.problems.parts.tabular import require_names
from gadesk.readers.text import read_text

_NO_EFFECT_ON_SCORES = ("workers", "timeout", "keep")
_LEAST_BATCH = 8


class Program(Measured):
    """A simulator or any other program, which gets the values and prints its results. Until it has a
    command, a small example stands in.

    The values reach it as arguments, or in an input file that is filled in from a template. Each call has a
    folder of its own and a time limit, and one that fails or hangs counts as invalid.
    """

    kind = "program"
    title = "An outside program"
    order = 42
    editor = "program"
    data_settings = ("file",)
    live_settings = _NO_EFFECT_ON_SCORES
    coding_settings = _NO_EFFECT_ON_SCORES
    example: ClassVar[Settings] = {"variables": [{"name": name, "low": -5, "high": 5} for name in "xy"]}

    command: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=10_000)
    """The program and its arguments, as one line or as a list. {x} stands for the value of x, and {x:.3f}
    gives it a format. If no variable is placed anywhere, all follow the command. No shell reads it."""
    folder: Annotated[str, IN_EDITOR] = ""
    """The folder of the files that the command names. By default, that is the recipe's folder."""
    template: Annotated[str, IN_EDITOR] = ""
    """The text of an input file, with {x} where the value of x belongs."""
    file: Annotated[Path | None, IN_EDITOR] = None
    """A file that holds the template, in place of the text itself."""
    input: Annotated[str, IN_EDITOR] = ""
    """The name of the filled-in file in each call's folder. By default, it is that of the template's file, or
    input.txt. The program also gets it as its standard input."""
    output: Annotated[str, IN_EDITOR] = ""
    """The file in which the program leaves its results. Without one, what it prints is read."""
    copies: Annotated[tuple[str, ...], IN_EDITOR] = ()
    """Files and folders that are copied into each call's folder, since the program expects them there."""
    timeout: float = Field(3600, gt=0, title="Time limit (s)")
    """A call that takes more seconds than this is ended, with all that it has started, and is invalid."""
    workers: Annotated[int | None, Unset("all cores")] = Field(
        None, ge=1, le=1000, examples=[1], title="Calls at once"
    )
    """How many calls may be under way together."""
    decimal: Annotated[Literal["auto", "point", "comma"], ADVANCED] = Field("auto", title="Decimal mark")
    """What the program prints before the decimals. It matters only for a number such as 1,234."""
    keep: Annotated[Literal["failed", "all"], ADVANCED] = Field("failed", title="Keep files of")
    """Which calls have their folders kept, for a month."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        command = given.get("command")
        if isinstance(command, str):
            try:
                given["command"] = split_command(command)
            except InputError as error:
                raise InputError(error.cause, dotted(place, "command")) from None
        elif isinstance(command, Path | list | tuple):
            words = [command] if isinstance(command, Path) else command
            given["command"] = [str(word) if isinstance(word, Path) else word for word in words]
        if given.get("command") and isinstance(given.get("folder", ""), str | Path):
            given["folder"] = os.path.abspath(Path(given.get("folder", "")).expanduser())  # noqa: PTH100
        return super().build(given, place)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not (self.command or self._is_the_example):
            raise InputError("is needed: the program to call, with its arguments", "command")
        if self.template and self.file:
            raise InputError("cannot be used together with a file", "template")
        for name in ("input", "output"):
            path = PureWindowsPath(getattr(self, name))
            if path.anchor or ".." in path.parts:
                cause = f"must lie in the call's own folder, so give a plain name, not {excerpt(str(path))}"
                raise InputError(cause, name)
        return self

    @property
    def _is_the_example(self) -> bool:
        """Whoever has described a program of their own must not get the example's answer for it."""
        own = self.results or self.template or self.file or self.input or self.output or self.copies
        ranges = [{"name": each.name, "low": each.low, "high": each.high} for each in self.variables]
        return not own and self.layout.names() == ["x", "y"] and ranges == self.example["variables"]

    def dump_for_others(self) -> Settings:
        words = {
            name: without_folders(getattr(self, name), Path(self.folder)) for name in ("command", "copies")
        }
        return super().dump_for_others() | words | {"folder": ""}

    def identity(self) -> Settings:
        return {name: each for name, each in super().identity().items() if name not in _NO_EFFECT_ON_SCORES}

    @property
    def label(self) -> str:
        files = [
            PureWindowsPath(word).name for word in self.command[:2] if "{" not in word and word[:1] != "-"
        ]
        return (" ".join(files) or self.title) if self.command else "An example in place of a program"

    def read_data(self) -> Data:
        return {"template": np.array([read_text(self.file) if self.file else ""])}

    def check_data(self, data: Data) -> None:
        require_names(data, "template", 1)

    def task_for(self, data: Data) -> Task:
        task = ProgramTask(self, data)
        if self.command:
            task.check_placeholders()
        return task


class ProgramTask(MeasuredTask):
    problem: Program
    runs_code = True

    @property
    def batch(self) -> int:
        """How many are proposed at a time. It follows the workers only if they would stand idle."""
        return max(_LEAST_BATCH, self.problem.workers or 0)

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        goals = super().goals
        if self.problem.command:
            return goals
        return tuple(goal._replace(name=f"{goal.name} of the example") for goal in goals)

    @property
    def template(self) -> str:
        return self.problem.template or str(self.data["template"][0])

    @cached_property
    def command(self) -> Command:
        problem = self.problem
        return Command(
            with_all_variables(problem.command, self.template, [each.name for each in problem.variables]),
            Path(problem.folder),
            self.template,
            (problem.input or (problem.file.name if problem.file else "input.txt")) if self.template else "",
            problem.output,
            problem.copies,
            tuple(word for each in problem.variables for word in each.words),
        )

    @property
    def location(self) -> str:
        return self.problem.folder

    @property
    def usual_genome(self) -> Genomes:
        """The present design, or else the middle of the ranges."""
        starts = self.starting_genomes()
        if starts is not None:
            return np.asarray(starts[0])
        bounds = self.problem.layout.gene_bounds
        middle = [(low + high) // 2 if whole else (low + high) / 2 for low, high, whole in bounds]
        genomes = np.array([middle], self.encoding.dtype)
        return np.asarray((genomes if self.encoding.holds(genomes) else self.encoding.random(1, 0))[0])

    def check_placeholders(self) -> None:
        place, values = "problem.command", self.solution(self.usual_genome)
        try:
            fault = through_shell(self.command.words, set(values))
            if fault:
                raise InputError(fault)
            self.command.arguments(values)
            place = "problem.template"
            filled(self.template, values)
        except InputError as error:
            raise InputError(error.cause, place) from None

    def reading(self) -> list[str]:
        if not self.problem.command:
            return ["There is no command yet, so the example (x − 1)² + (y + 2)² stands in."]
        return [f"Command: {join_command(without_folders(self.command.words, self.command.folder))}"]

    def allow(self) -> None:
        if self.problem.command:
            allow_script(self.command)

    @property
    def is_allowed(self) -> bool:
        return not self.problem.command or is_allowed(self.command)

    def refreshed(self) -> Task:
        """Someone who has let a program run, and then edits its template's file, means the edited one."""
        file = self.problem.file
        if file is None or not self.is_allowed or not (file.is_absolute() or self.folder is None):
            return self
        fresh = self.problem.load() if file.is_file() else self
        if not isinstance(fresh, ProgramTask) or fresh.template == self.template:
            return self
        fresh.allow()
        return fresh

    def setup(self) -> Setup:
        problem = self.problem
        if not self.is_allowed:
            raise PermissionWanted(self.command)
        return Setup(
            self.command.located({each.name for each in problem.variables}),
            self.result_names if problem.results else (),
            len(self.result_names),
            problem.decimal,
            problem.timeout,
            problem.keep == "all",
        )

    def evaluator(self, log: ScoreLog) -> LoggedEvaluator:
        if not self.problem.command:
            return _Example(self, log)
        return ProgramEvaluator(self, log, self.setup, self.solution, self.problem.workers)


class _Example(LoggedEvaluator):
    task: ProgramTask

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        scores = np.square(self.task.problem.layout.inputs(genomes).T - (1, -2)).sum(axis=1, keepdims=True)
        results = np.repeat(scores, len(self.task.result_names), axis=1)
        record(slice(0, len(genomes)), results)
        self.keep(Calls(genomes, results, 0.0))
        self.calls += len(genomes)
