"""A fitness function that the user has written in Python."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.spec import ADVANCED, IN_EDITOR, Hidden, Settings, Unset, dotted
from gadesk.core.text import TextWithExtras, number
from gadesk.encodings.base import Encoding
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import predict
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import LoggedEvaluator
from gadesk.evaluation.python.asking import AskingEvaluator, ask_and_tell
from gadesk.evaluation.python.calling import Code, UserFunction
from gadesk.evaluation.python.consent import PermissionWanted, allow_script, is_allowed
from gadesk.evaluation.python.evaluators import InProcessEvaluator, PoolEvaluator, SentFunctionEvaluator
from gadesk.evaluation.python.returns import Signature
from gadesk.evaluation.python.script import Module, Script, find_modules
from gadesk.evaluation.python.sending import PackedFunction, pack_function
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.task import Task
from gadesk.methods.contests import Contest, LoggedContest
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.declared import Declared, DeclaredTask
from gadesk.problems.parts.other_libraries import refuse_other_libraries
from gadesk.problems.parts.own_picture import OWN_LOOK, has_picture, own_picture
from gadesk.problems.parts.primitives import Primitives, primitives_of
from gadesk.problems.parts.python_template import fitness_template, template_function
from gadesk.problems.parts.python_values import (
    Naming,
    array_genes,
    choice_text,
    choice_value,
    plain,
    with_bounds,
    with_choices_as_text,
)
from gadesk.problems.parts.tabular import require_names
from gadesk.problems.parts.variables import LARGEST_WHOLE, Layout, Variable, check_exact
from gadesk.readers.text import read_text

_PASSED = "<passed in>"
_OF_ARRAYS = ("encoding", "length", "low", "high", "bounds", "words")
"""The settings whose place `variables` takes."""


class PassedFunction(TextWithExtras):
    """What a recipe's `function` is when the fitness was passed in. It also carries the function."""

    function: Callable[..., Any]

    @staticmethod
    def of(function: Callable[..., Any]) -> "PassedFunction":
        text = PassedFunction(f"{_PASSED} {getattr(function, '__name__', type(function).__name__)}")
        text.function = function
        return text


class PythonFitness(Declared):
    """Your own fitness function, in a Python file. Without a file, the template for the encoding is used.

    It takes one individual, or a batch, and returns a score. With several goals or with constraints, it
    returns a value for each.
    """

    kind = "python"
    title = "Your own Python function"
    order = 41
    editor = "code"
    data_settings = ("file",)
    live_settings = ("workers",)
    coding_settings = ("workers",)

    file: Path | None = None
    """A .py file. A session keeps a copy of it and of the modules that it imports from its folder, and
    never runs them without asking."""

    function: Annotated[str, ADVANCED] = "fitness"
    """The name of the function in that file."""

    batch: bool = Field(False, title="Takes a batch")
    """Whether the function takes many individuals at once, a row each, and returns a score for each."""

    relative: Annotated[bool, ADVANCED] = Field(False, title="Sees everyone")
    """For coevolution: the function takes the whole population as one batch, and a score may depend on the
    others. Everyone is then scored afresh in each generation."""

    coding: Literal["real", "integer", "binary", "permutation", "words", "tree"] = Field(
        "real", alias="encoding", title="Encoding"
    )
    """What an individual is: an array of numbers, of 0s and 1s or of the numbers from 0 in some order; a list
    of words; or a formula of x, given as a function."""

    length: int = Field(10, ge=1, le=100_000)
    """The number of genes, or the most nodes of a formula."""

    low: float = Field(-5, ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)
    """The least value of each gene. A recipe may give a list, with one for each."""

    high: float = Field(5, ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)
    """The greatest value of each gene. A recipe may give a list, with one for each."""

    bounds: Annotated[tuple[tuple[float, float], ...], IN_EDITOR] = ()
    """The least and the greatest value for each gene in turn, in place of low and high."""

    words: str = Field("left right up down", pattern=r"\S")
    """The words that a gene can be, with spaces between them."""

    workers: Annotated[int | None, Unset("all cores"), ADVANCED] = Field(None, ge=1, le=1000, examples=[1])
    """How many processes run the function. The run is the same for any number. A function that is passed in
    from Python runs in the caller's process, unless this is above 1."""
    passed: Hidden[Callable[..., Any] | UserFunction | None]
    """The caller's own function, or a function that a worker has at hand."""

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for name in _OF_ARRAYS:
            if self.variables and self.settings()[name] != self.parameters()[name].default:
                raise InputError("cannot be used together with variables, which have their own", name)
        if self.coding in ("real", "integer"):
            low, high = self.limits
            if self.bounds and (low > high).any():
                index = int((low > high).argmax())
                ends = " to ".join(map(number, self.bounds[index]))
                raise InputError(f"leave x[{index}] no value from {ends}", "bounds")
            if (low > high).any():
                raise InputError("leaves no value above low", "high")
        if self.coding == "permutation" and self.length < 2:
            raise InputError("must be at least 2 for a permutation", "length")
        if self.relative and len(self.goal) > 1:
            raise InputError("suits only problems with one goal", "relative")
        return self

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.variables, in_formulas=False)

    @property
    def limits(self) -> Floats:
        """A row of each gene's least value, and a row of its greatest."""
        low, high = np.array(self.bounds or [(self.low, self.high)] * self.length, float).T
        return np.array([np.ceil(low), np.floor(high)] if self.coding == "integer" else [low, high])

    def applies(self, name: str) -> bool:
        if name in _OF_ARRAYS and self.variables:
            return False
        if name in ("low", "high", "bounds"):
            return self.coding in ("real", "integer") and bool(self.bounds) == (name == "bounds")
        if name in ("variables", "start"):
            return bool(getattr(self, name))
        if name in ("batch", "noisy"):
            return not self.relative
        if name == "length":
            return not self.bounds
        return self.coding == "words" if name == "words" else super().applies(name)

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        refuse_other_libraries(settings, place)
        usual = cls.parameters()["low"].default, cls.parameters()["high"].default
        given = with_bounds(dict(settings), usual, place)
        check_exact(given, place)
        if isinstance(given.get("variables"), list | tuple):
            given["variables"] = [
                with_choices_as_text(each, dotted(place, f"variables.{index}"))
                for index, each in enumerate(given["variables"], 1)
            ]
        if callable(given.get("fitness")):
            given["function"] = given.pop("fitness")
        name = given.get("function")
        if callable(name):
            name = given["function"] = PassedFunction.of(name)
        problem = super().build(given, place)
        return (
            problem.model_copy(update={"passed": name.function})
            if isinstance(name, PassedFunction)
            else problem
        )

    def dump(self) -> Settings:
        settings = super().dump()
        if callable(self.passed):
            settings["function"] = PassedFunction.of(self.passed)
        for variable in settings["variables"]:
            variable["choices"] = plain(list(map(choice_value, variable["choices"])))
        return settings

    def identity(self) -> Settings:
        return {name: value for name, value in super().identity().items() if name != "workers"}

    @property
    def was_passed_in(self) -> bool:
        """Whether the function came from a caller, who has to pass it again after saving."""
        return self.function.startswith(_PASSED)

    @property
    def template(self) -> str:
        many = "relative" if self.relative else "batch" if self.batch else ""
        return fitness_template("named" if self.variables else self.coding, many)

    def read_data(self) -> Data:
        source = read_text(self.file) if self.file else ""
        modules = find_modules(source, self.file.absolute().parent, read_text) if self.file else ()
        return {"source": np.array([source]), "modules": np.array([json.dumps(modules)])}

    def check_data(self, data: Data) -> None:
        require_names(data, "source", 1)
        _modules_in(data)

    def task_for(self, data: Data) -> Task:
        return PythonTask(self, data)


def _modules_in(data: Data) -> tuple[Module, ...]:
    try:
        return TypeAdapter(tuple[Module, ...]).validate_json(str(require_names(data, "modules", 1)[0]))
    except ValidationError:
        raise InputError("the list of its modules is damaged") from None


class PythonTask(DeclaredTask):
    problem: PythonFitness
    runs_code = True

    @cached_property
    def _primitives(self) -> Primitives | None:
        return primitives_of(self.script, self.problem.length) if self.problem.coding == "tree" else None

    @cached_property
    def contest(self) -> Contest | None:
        return LoggedContest(self) if self.problem.relative else None

    @cached_property
    def noisy(self) -> bool | None:
        """In other company, one individual gets another score."""
        return self.problem.relative or self.problem.noisy

    @cached_property
    def looks(self) -> tuple[str, ...]:
        return (OWN_LOOK, "Front" if self.has_front else "Genes") if has_picture(self.script) else ()

    def picture(self, scene: Scene) -> Picture:
        usual = super().picture(scene)
        if not self.looks or scene.look not in ("", OWN_LOOK):
            return usual
        return own_picture(self.script, self.individuals(scene.genome[None])[0], scene, usual, self.digest)

    @cached_property
    def encoding(self) -> Encoding:
        if self._primitives is not None:
            return self._primitives.encoding
        if self.problem.variables:
            return self.problem.layout.encoding()
        match self.problem.coding:
            case "real" | "integer":
                low, high = map(tuple, self.problem.limits.tolist())
                return Values(len(low), low, high, (self.problem.coding == "integer",) * len(low))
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
    def _naming(self) -> Naming:
        return Naming(self.problem.layout)

    def individuals(self, genomes: Genomes) -> Sequence[Any]:
        if self.problem.variables:
            return self._naming(genomes)
        if self._primitives is not None:
            return list(map(self._primitives.program, genomes))
        if self.problem.coding == "tree":
            return [partial(_formula, tree) for tree in genomes]
        if self.problem.coding == "words":
            return list(map(self.encoding.alleles, genomes))
        return genomes.astype(float if self.problem.coding == "real" else int)  # type: ignore[return-value]

    @cached_property
    def signature(self) -> Signature:
        problem = self.problem
        batch = problem.batch or problem.relative
        return Signature(batch, len(self.goals), problem.constraints, problem.equalities, problem.relative)

    @cached_property
    def script(self) -> Script:
        problem = self.problem
        if problem.file is None:
            return Script(Path("template"), problem.function, problem.template)
        # A saved session knows its file by name alone, and takes it to lie beside the session.
        on_disk = self.folder is None or problem.file.is_absolute()
        path = ((self.folder or Path()) / problem.file).absolute()
        return Script(path, problem.function, str(self.data["source"][0]), _modules_in(self.data), on_disk)

    def allow(self) -> None:
        allow_script(self.script)

    def data_folder(self) -> Path | None:
        return self.script.path.parent if self.problem.file and is_allowed(self.script) else None

    def refreshed(self) -> Task:
        """Someone who has let a file run, and then edits it or its modules, means the edited ones."""
        script, allowed = self.script, is_allowed(self.script)
        # A session from elsewhere must not make gadesk read whatever file it names.
        if not (script.on_disk and script.path.is_file() and (allowed or self.folder is None)):
            return self
        fresh = cast(PythonTask, self.problem.model_copy(update={"file": script.path}).load())
        if fresh.script == script:
            return self
        if allowed:
            fresh.allow()
        return fresh

    def code_for_workers(self) -> Script | PackedFunction:
        problem = self.problem
        if callable(problem.passed):
            return pack_function(problem.passed)
        if problem.was_passed_in:
            cause = "was passed in from Python; pass it again, as in gadesk.run(recipe, function)"
            raise InputError(cause, "the fitness function")
        if problem.file and not is_allowed(self.script):
            raise PermissionWanted(self.script)
        return self.script

    def calling(self, code: Code) -> Task:
        """The same task for a process that is to call this code itself."""
        function = UserFunction(code, self.signature)
        return self.problem.model_copy(update={"passed": function}).load(self.data)

    def evaluator(self, log: ScoreLog) -> LoggedEvaluator:
        passed, workers = self.problem.passed, self.problem.workers
        if passed is ask_and_tell:
            return AskingEvaluator(self, log)
        if isinstance(passed, UserFunction):
            return InProcessEvaluator(self, log, self.individuals, passed)
        if self.problem.file is None and self.problem.function == "fitness" and workers is None:
            passed = template_function(self.problem.template)  # gadesk's own code needs no worker.
        there = PoolEvaluator(self, log, self.individuals, self.signature, self.code_for_workers, workers)
        if passed is None:
            return there
        here = InProcessEvaluator(
            self, log, self.individuals, UserFunction(passed, self.signature, watched=False)
        )
        return here if workers in (None, 1) else SentFunctionEvaluator(here, there)

    def solution(self, genome: Genomes) -> Any:
        if self.problem.coding == "tree":
            return self.encoding.text(genome)
        return plain(self.individuals(genome[None])[0])

    def text_of(self, variable: Variable, value: object) -> str:
        return choice_text(value) if variable.type == "choice" else str(value)

    def genes_of(self, solution: Any) -> list[float]:
        if self.problem.variables:
            return super().genes_of(solution)
        return array_genes(solution, self.encoding)


def passed_function(task: Task) -> Callable[..., Any] | None:
    return task.problem.passed if isinstance(task, PythonTask) and callable(task.problem.passed) else None


def called_here(task: Task) -> Task:
    """The task with any function that was passed in being called in this process, whatever its `workers`."""
    function = passed_function(task)
    return task if function is None else cast(PythonTask, task).calling(function)


def _formula(tree: Genomes, x: Any) -> Any:
    return predict(tree, np.array(x, float).reshape(1, -1)).reshape(np.shape(x))[()]
