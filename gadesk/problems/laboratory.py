"""Trials that someone carries out by hand, a batch at a time."""

import json
import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import IN_EDITOR, Settings, dotted
from gadesk.core.text import counted
from gadesk.encodings.values import Values
from gadesk.evaluation.calls import DONE, SKIPPED
from gadesk.evaluation.evaluator import LoggedEvaluator
from gadesk.evaluation.laboratory import LaboratoryEvaluator, Measurement
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.task import PresetName, Task
from gadesk.problems.parts.results import Measured, MeasuredTask
from gadesk.problems.parts.shares import Shares
from gadesk.problems.parts.tabular import require_names
from gadesk.problems.parts.trials import Trial, read_trials
from gadesk.problems.parts.variables import Variable
from gadesk.readers.numbers import parse_number

_DIGITS = 3


class Laboratory(Measured):
    """Trials that you carry out yourself. gadesk proposes a batch, you enter the measurements whenever you
    have them, and it proposes the next.

    Earlier measurements give it a head start. A trial may fail or be skipped.
    """

    kind = "laboratory"
    title = "Laboratory trials"
    order = 43
    editor = "laboratory"
    data_settings = ("file", "variables", "results", "goal", "constraints", "equalities")
    live_settings = ("batch",)
    example: ClassVar[Settings] = {
        "variables": [
            {"name": "temperature", "low": 20, "high": 90},
            {"name": "minutes", "type": "integer", "low": 5, "high": 120},
        ],
        "results": ["Yield"],
        "goal": "maximise",
    }

    batch: Annotated[int, IN_EDITOR] = Field(6, ge=1, le=400, title="Trials in a batch")
    """How many trials are proposed at a time. Smaller batches need fewer trials in all, but more rounds."""
    file: Annotated[Path | None, IN_EDITOR] = None
    """A table of earlier measurements, with a column for each variable and each result."""
    earlier: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=10_000)
    """Earlier measurements as a list of tables, each with the variables and the results by name."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        rows = settings.get("earlier") or ()
        if not isinstance(rows, list | tuple) or not all(isinstance(row, Mapping) for row in rows):
            cause = f"must be a list of tables with values by name, not {excerpt(rows)}"
            raise InputError(cause, dotted(place, "earlier"))
        if settings.get("noisy", False) is not False:
            cause = (
                "does not apply: a laboratory's trials are never repeated, and their scatter is allowed for"
            )
            raise InputError(cause, dotted(place, "noisy"))
        return super().build({**settings, "earlier": [json.dumps(_as_cells(row)) for row in rows]}, place)

    def identity(self) -> Settings:
        return {name: value for name, value in super().identity().items() if name != "batch"}

    def applies(self, name: str) -> bool:
        return name not in ("noisy", "goal", "constraints", "equalities") and super().applies(name)

    def dump(self) -> Settings:
        return super().dump() | {"earlier": list(map(json.loads, self.earlier))}

    def read_data(self) -> Data:
        trials = []
        if self.file is not None:
            names = [*self.layout.names(), *LaboratoryTask(self, {}).result_names]
            trials = [(f"{self.file.name}, row {row}", each) for row, each in read_trials(self.file, names)]
        return {"trials": np.array([json.dumps(trials)])}

    def check_data(self, data: Data) -> None:
        _trials_in(data)

    def task_for(self, data: Data) -> Task:
        task = LaboratoryTask(self, data)
        for name in set(task.result_names) & set(self.layout.names()):
            raise InputError(f"{excerpt(name)} is also the name of a variable", "problem.results")
        return task


def _as_cells(row: Mapping[Any, Any]) -> Trial:
    cells: Trial = {}
    for name, value in row.items():
        if isinstance(value, list | tuple):
            cells |= {f"{name}[{place}]": str(each) for place, each in enumerate(value, 1)}
        else:
            cells[str(name)] = "" if value is None else str(value)
    return cells


def _trials_in(data: Data) -> list[tuple[str, Trial]]:
    try:
        return TypeAdapter(list[tuple[str, Trial]]).validate_json(str(require_names(data, "trials", 1)[0]))
    except ValidationError:
        raise InputError("its earlier measurements are damaged") from None


class _Earlier(NamedTuple):
    measured: dict[bytes, Measurement]
    used: int
    left_out: list[str]
    """For each such trial, where it stands and why."""


class LaboratoryTask(MeasuredTask):
    problem: Laboratory
    is_by_hand = True

    @property
    def batch(self) -> int:
        return self.problem.batch

    @cached_property
    def earlier_trials(self) -> list[tuple[str, Trial]]:
        """Each with its place, for a message."""
        listed = enumerate(map(json.loads, self.problem.earlier), 1)
        return [*_trials_in(self.data), *((f"problem.earlier.{number}", each) for number, each in listed)]

    @cached_property
    def _earlier(self) -> _Earlier:
        repeats: dict[bytes, list[Measurement]] = {}
        left_out = []
        for place, trial in self.earlier_trials:
            for name in (*self.problem.layout.names(), *self.result_names):
                if name not in trial:
                    raise InputError(f"has no value for {name}", place)
            try:
                measurement = Measurement.of([trial[name] for name in self.result_names], self)
                genes = self._genes_in(trial)
            except _OutOfRange as error:
                left_out.append(error.cause)
                continue
            except InputError as error:
                raise InputError(error.cause, place) from None
            if measurement is None or measurement.status == SKIPPED:
                left_out.append("it has no measurement")
            else:
                repeats.setdefault(np.array(genes, self.encoding.dtype).tobytes(), []).append(measurement)
        measured = {genome: _mean_of(each) for genome, each in repeats.items()}
        return _Earlier(measured, sum(map(len, repeats.values())), left_out)

    def _genes_in(self, trial: Trial) -> list[float]:
        genes: list[float] = []
        names = self.problem.layout.names()
        for variable, span in self.problem.layout.spans:
            texts = [trial[name].strip() for name in names[span]]
            if variable.type in ("real", "integer"):
                for text in filter(None, texts):
                    parse_number(text)
            spelt = {word.casefold(): word for word in variable.words}
            texts = [text if text in variable.words else spelt.get(text.casefold(), text) for text in texts]
            try:
                genes += variable.genes_for(texts)
            except InputError as error:
                raise _OutOfRange(
                    error.cause if all(texts) else f"it has no value for {variable.name}"
                ) from None
        return genes

    @property
    def earlier_genomes(self) -> list[Genomes]:
        return [np.frombuffer(genome, self.encoding.dtype) for genome in self._earlier.measured]

    def starting_genomes(self) -> Genomes | None:
        rows, given = self.earlier_genomes, super().starting_genomes()
        rows += [] if given is None else [row for row in given if row.tobytes() not in self._earlier.measured]
        return np.array(rows) if rows else None

    @property
    def measured_already(self) -> int:
        return len(self._earlier.measured)

    def reading(self) -> list[str]:
        measured, used, left_out = self._earlier
        sentences = []
        if used:
            repeated = ", with the mean of any repeats" if used > len(measured) else ""
            sentences.append(f"It starts from {counted(used, 'earlier trial')}{repeated}.")
        if left_out:
            which = "because" if len(left_out) == 1 else "the first because"
            sentences.append(
                f"It leaves out {counted(len(left_out), 'earlier trial')}, {which} {left_out[0]}."
            )
        return [" ".join(sentences)] if sentences else []

    def rounded(self, genomes: Genomes) -> Genomes:
        """Nobody can set a temperature of 61.283947 degrees."""
        genomes = super().rounded(genomes)
        for variable, span in self.problem.layout.spans:
            if variable.shares and not variable.step:
                mixtures = variable.values(np.array(genomes[:, span].T, float, order="C")).T
                genomes[:, span] = [_weighable(variable.shares, each) for each in mixtures]
            elif (
                isinstance(self.encoding, Values)
                and variable.type in ("real", "integer")
                and not variable.grid
            ):
                values = variable.values(genomes[:, span].ravel()).tolist()
                genes = variable.genes_for([_settable(variable, value) for value in values])
                genomes[:, span] = np.reshape(genes, (len(genomes), -1))
        return genomes

    def solution(self, genome: Genomes) -> Any:
        """A value that has been through a logarithm is shown as it was typed."""

        def tidy(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(tidy, value))
            return float(f"{value:.13g}") if isinstance(value, float) else value

        return {name: tidy(value) for name, value in super().solution(genome).items()}

    def preset(self, name: PresetName) -> Settings:
        own = {"population": max(2, self.batch), "elites": 0}
        return super().preset(name) | own

    @property
    def usual_calls(self) -> int:
        return self.batch * max(20, 60 // self.batch)

    def evaluator(self, log: ScoreLog) -> LoggedEvaluator:
        return LaboratoryEvaluator(self, log, self._earlier.measured)


class _OutOfRange(InputError):
    """An earlier trial lies outside what is searched now."""


def _mean_of(repeats: list[Measurement]) -> Measurement:
    done = [each.results for each in repeats if each.status == DONE]
    return Measurement(np.mean(done, axis=0), DONE) if done else repeats[0]


def _settable(variable: Variable, value: float) -> str:
    """To a few hundred steps in its range or, on a log scale, to three digits."""
    low, high = (0 if math.isinf(bound) else bound for bound in variable.bounds)
    if variable.type == "integer":
        return str(int(value))
    size = value if variable.scale == "log" else (high - low) / 2
    places = _DIGITS - 1 - int(f"{size:e}".partition("e")[2]) if size > 0 and math.isfinite(size) else 15
    return repr(min(max(round(value, places), low), high) + 0.0)


def _weighable(shares: Shares, parts: Floats) -> Floats:
    """To a few hundred steps in the total. The part with the most room makes up for the rounding."""
    places = _DIGITS - 1 - int(f"{shares.total / 2:e}".partition("e")[2])
    is_left_out = (parts == 0) & bool(shares.held)
    low, high = np.where(is_left_out, 0, [shares.low, shares.high])
    near = np.clip([round(part, places) for part in parts.tolist()], low, high)
    missing = shares.total - near.sum()
    room = high - near if missing > 0 else near - low
    if room.max() < abs(missing) - 1e-12 * shares.total:
        return parts
    near[room.argmax()] = round(float(near[room.argmax()] + missing), places + 9)
    return np.asarray(near + 0.0)
