"""A fitness function that the user has written in Python."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.resources import RESOURCES
from gadesk.core.spec import ADVANCED, Settings, Unset
from gadesk.encodings.base import Encoding
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import predict
from gadesk.encodings.values import Values
from gadesk.evaluation.task import Goal, PresetName, Task
from gadesk.evaluation.user_code import Job, Script, call, call_in_workers
from gadesk.operators.crossover.differential import differential_evolution
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.parts.judged import Judged, Record
from gadesk.problems.parts.tabular import require_names
from gadesk.readers.text import read_text

_SLOW_SECONDS = 0.005
_allowed: set[tuple[Path | None, str]] = set()
"""The files, each with its source, that the user has agreed to run, for as long as this process lives."""


class PermissionWanted(InputError):
    def __init__(self, task: "PythonTask") -> None:
        cause = "is Python code; if you trust it, pass --allow-code (allow_code=True) to run it"
        super().__init__(cause, str(task.problem.file))
        self.task = task


@dataclass
class _Caller:
    """A function that may be called in this process, and how many calls in a row have been slow."""

    function: Script | Callable[..., Any] | None = None
    slow_calls: int = 0
    stays: bool = False


class PythonFitness(Problem):
    """Your own fitness function, in a Python file. Without a file, the template for the encoding is used.

    It takes one individual, or a batch, and returns a score, or a score and a constraint violation.
    """

    kind = "python"
    title = "Your own Python function"
    order = 41
    editor = "code"
    for_users_data = True
    scored_outside = True
    data_settings = ("file", "function", "batch", "encoding", "length", "low", "high", "words", "noisy")
    live_settings = ("workers",)
    coding_settings = ("workers",)

    file: Path | None = None
    """A .py file. A session keeps a copy, and never runs it without asking."""

    function: Annotated[str, ADVANCED] = "fitness"
    """The name of the function in that file."""

    batch: bool = Field(False, title="Takes a batch")
    """Whether the function takes many individuals at once, a row each, and returns a score for each."""

    coding: Literal["real", "integer", "binary", "permutation", "words", "tree"] = Field(
        "real", alias="encoding", title="Encoding"
    )
    """What an individual is: an array of numbers, of 0s and 1s or of the numbers from 0 in some order; a list
    of words; or a formula of x, given as a function."""

    length: int = Field(10, ge=1, le=100_000)
    """The number of genes, or the most nodes of a formula."""

    low: float = Field(-5, ge=-1e15, le=1e15)
    """The least value of each gene."""

    high: float = Field(5, ge=-1e15, le=1e15)
    """The greatest value of each gene."""

    words: str = Field("left right up down", pattern=r"\S")
    """The words that a gene can be, with spaces between them."""

    goal: Literal["minimise", "maximise"] = "minimise"
    """Whether a lower or a higher score is better."""

    varies: bool = Field(False, alias="noisy", title="Noisy")
    """Whether one individual can get different scores. If not, each is scored only once."""

    workers: Annotated[int | None, Unset("all cores"), ADVANCED] = Field(None, ge=1, le=1000, examples=[1])
    """How many processes run the function. The run is the same for any number."""

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.applies("low") and (np.ceil(self.low) if self.coding == "integer" else self.low) > self.high:
            raise InputError("leaves no value above low", "high")
        if self.coding == "permutation" and self.length < 2:
            raise InputError("must be at least 2 for a permutation", "length")
        return self

    def applies(self, name: str) -> bool:
        if name in ("low", "high"):
            return self.coding in ("real", "integer")
        return self.coding == "words" if name == "words" else True

    @classmethod
    def build(cls, settings: Any, place: str = "") -> Self:
        given = dict(settings)
        function = next(
            (given.pop(name) for name in ("fitness", "function") if callable(given.get(name))), None
        )
        problem = super().build(given, place)
        problem._caller.function = function
        return problem

    @cached_property
    def _caller(self) -> _Caller:
        return _Caller()

    @property
    def template(self) -> str:
        head, one, many = (
            (RESOURCES / "templates" / f"{name}.txt").read_text(encoding="utf-8")
            for name in ("head", self.coding, "batch")
        )
        return head + (one.replace("def fitness", "def score") + many if self.batch else one)

    def read_data(self) -> Data:
        return {"source": np.array([read_text(self.file) if self.file else ""])}

    def check_data(self, data: Data) -> None:
        require_names(data, "source", 1)

    def task_for(self, data: Data) -> Task:
        return PythonTask(self, data)


class PythonTask(Judged, Described):
    problem: PythonFitness

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return (Goal("Score", self.problem.goal == "maximise"),)

    @property
    def source(self) -> str:
        return str(self.data["source"][0]) if self.problem.file else self.problem.template

    @property
    def _is_allowed(self) -> bool:
        return (self.problem.file, self.source) in _allowed

    def allow(self) -> None:
        _allowed.add((self.problem.file, self.source))

    def refreshed(self) -> Self:
        """Someone who has let a file run, and mends it, means the mended one."""
        if not (
            self.problem.file
            and self.problem.file.is_absolute()
            and self.problem.file.is_file()
            and self._is_allowed
        ):
            return self
        fresh = cast(Self, self.problem.load())
        if fresh.source == self.source:
            return self
        fresh.allow()
        return fresh

    @cached_property
    def encoding(self) -> Encoding:
        match self.problem.coding:
            case "real":
                return Values.alike(self.problem.length, self.problem.low, self.problem.high)
            case "integer":
                return Values.alike(
                    self.problem.length, np.ceil(self.problem.low), np.floor(self.problem.high), whole=True
                )
            case "words":
                return Symbols(self.problem.length, tuple(self.problem.words.split()), " ")
            case "tree":
                return Tree(
                    max(3, self.problem.length), ("add", "subtract", "multiply", "divide"), ("x",), 5, 4, 17
                )
        return (
            Binary(self.problem.length)
            if self.problem.coding == "binary"
            else Permutation(self.problem.length)
        )

    @cached_property
    def noisy(self) -> bool:
        return self.problem.varies

    def _individuals(self, genomes: Genomes) -> Sequence[Any]:
        if self.problem.coding == "tree":
            return [partial(_formula, tree) for tree in genomes]
        if self.problem.coding == "words":
            return list(map(self.encoding.alleles, genomes))
        return genomes.astype(float if self.problem.coding == "real" else int)  # type: ignore[return-value]

    @property
    def code(self) -> Script | Callable[..., Any]:
        if self.problem._caller.function is None and self.problem.file and not self._is_allowed:
            raise PermissionWanted(self)
        return self.problem._caller.function or Script(
            self.source, str(self.problem.file or "template"), self.problem.function
        )

    def call_here(self, code: Script | Callable[..., Any]) -> None:
        """For a process that is a worker already."""
        self.problem._caller.function, self.problem._caller.stays = code, True

    def judge(self, genomes: Genomes, record: Record) -> None:
        caller, individuals, done = self.problem._caller, self._individuals(genomes), 0
        job = Job(self.code, self.problem.batch)
        # A caller's own function is called here for as long as it is too quick to gain from other processes.
        while (
            caller.function
            and done < len(genomes)
            and (caller.stays or (self.problem.workers or 1 + (caller.slow_calls >= 2)) == 1)
        ):
            rows, began = slice(done, None if self.problem.batch else done + 1), time.perf_counter()
            record(rows, verdicts := call(job, individuals[rows]))
            done += len(verdicts)
            slow = not self.problem.batch and time.perf_counter() - began > _SLOW_SECONDS
            caller.slow_calls = (caller.slow_calls + 1) * slow

        def record_rest(rows: slice, verdicts: Floats) -> None:
            record(slice(done + rows.start, done + rows.stop), verdicts)

        if done < len(genomes):
            call_in_workers(job, individuals[done:], self.problem.workers, record_rest)

    def preset(self, name: PresetName) -> Settings:
        # Each score may be costly, so the population is small and the effort is bounded.
        frugal = {"population": 100 if self.problem.coding == "tree" else 50, "stop": {"generations": 200}}
        suited = name == "recommended" and isinstance(self.encoding, Values) and not self.noisy
        return (differential_evolution(self.problem.length) if suited else {}) | frugal

    def solution(self, genome: Genomes) -> Any:
        return (
            self.encoding.text(genome)
            if self.problem.coding == "tree"
            else np.asarray(self._individuals(genome[None])[0]).tolist()
        )


def _formula(tree: Genomes, x: Any) -> Any:
    return predict(tree, np.array(x, float).reshape(1, -1)).reshape(np.shape(x))[()]
