"""A result that saves, plots and shows itself."""

import os
import tempfile
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from gadesk.analysis.answering import analysed
from gadesk.analysis.page import REPORT_FORMATS
from gadesk.analysis.subject import Subject
from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.core.sheets import notes_on
from gadesk.core.spec import Settings, plain_name
from gadesk.core.text import number, shorten
from gadesk.engine import result as engine
from gadesk.engine.calls import calls_sheet
from gadesk.engine.generation import Generation
from gadesk.evaluation.scores import Population, objectives_of, ranking
from gadesk.problems.answers import Predicting, described, predictions
from gadesk.scripting.figure import Figure
from gadesk.scripting.notebook import result_html
from gadesk.scripting.sources import Source
from gadesk.scripting.tables import NAME, Table, new_rows
from gadesk.storage.exporting import export_apart
from gadesk.storage.opening import open_session
from gadesk.storage.outputs import Inputs, recipes_in
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.writing import check_suffix

_MOST_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False)
class Result(engine.Result):
    """What a run has found. It does not change if the run goes on."""

    _session: Session
    _source: Source

    @staticmethod
    def of(session: Session, source: Source, stopped_by: str) -> "Result":
        session = session.snapshot()
        found = engine.result_of(session.active.run, stopped_by)
        return Result(**vars(found), _session=session, _source=source)

    @staticmethod
    def so_far(session: Session, source: Source, stopped_by: str) -> "Result | None":
        """None until something valid has been scored."""
        generation = session.active.run.outcome()
        if generation is None or np.isnan(generation.best.objective):
            return None
        return Result.of(session, source, stopped_by)

    @cached_property
    def recipe(self) -> Settings:
        """What repeats the run, with every value filled in."""
        recipe = self._recipe.dump()
        if self._source.table is not None:
            recipe["problem"]["file"] = self._source.table
        return recipe

    @property
    def _generation(self) -> Generation:
        return engine.last_generation(self._session.active.run, self.stopped_by)

    @cached_property
    def _ranked(self) -> Population:
        population = self._generation.population
        return population.take(ranking(population.ranked_scores))

    @cached_property
    def population(self) -> list[Any]:
        """The last generation, best first. Each member has the form of `solution`."""
        return list(map(described(self._task).solution, self._ranked.genomes))

    @cached_property
    def population_objectives(self) -> Floats:
        """The objective of each member of `population`, or a row each if there are several."""
        objectives = objectives_of(self._ranked.scores, self._task)
        return objectives if self._task.has_front else objectives[:, 0]

    @cached_property
    def _labels(self) -> dict[Any, Any]:
        """For the name of a class, the value that it had in a passed table."""
        target = self._task.data.get("name")
        return {} if target is None else self._source.labels.get(str(target[0]), {})

    @cached_property
    def call_table(self) -> list[dict[str, Any]]:
        """Each call of your function or program, or each trial: its variables, results, status and seconds.
        `pandas.DataFrame` and `polars.DataFrame` take it as it is."""
        header, rows = calls_sheet(self._session.active.run.edits)
        return [dict(zip(header, row, strict=True)) for row in rows]

    @cached_property
    def analysis(self) -> Settings:
        """The figures of the window's answer: `goals`, `variables`, `constraints`, `responses`, `prices` and
        `alternatives`, each a list of dicts, and `notes` on them. Your function is not called."""
        return analysed(Subject.of_run(self._session.active.run, self.certainty)).as_dict()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the answer as one page, .pdf or .html. It needs no display."""
        check_suffix(Path(path), REPORT_FORMATS)
        Inputs(recipes_in(self._session), self._source.path).protect(Path(path))
        export_apart(self._session, "answer", Path(path))

    def predict(self, table: Table | str | os.PathLike[str]) -> list[Any]:
        """A fitted model's value or class for each row of a data frame, array or file; None where a cell is
        missing or odd. A warning names the rows with odd cells."""
        if not isinstance(self._task, Predicting):
            raise InputError("only a model that was fitted to a table can predict", "problem")
        if isinstance(table, str | os.PathLike):
            return [self._labels.get(each, each) for each in super().predict(table)]
        path, count = new_rows(table, self._task.data)
        with path.named_in_errors():
            sheet = predictions(self._task, self._genome, Path(path))
        for note in notes_on(sheet, odd_only=True):
            warnings.warn(note.replace(NAME, "the table"), stacklevel=2)
        by_place = {int(row[-2] or 0): self._labels.get(row[-1], row[-1]) for row in sheet.rows}
        return [by_place.get(place) for place in range(count)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a session, which the window opens and `gadesk.run` or `gadesk.start` goes on with. Any other
        file of that name is kept as NAME.bak."""
        self._source.save(self._session, path)

    def plot(self, view: str = "fitness") -> Figure:
        """One of the window's views: "fitness", "solution", "front", "population", "diversity", "all" and
        the others of `gadesk export`. It needs no display."""
        session = self._session
        if plain_name(view) == "front" and self._task.has_front:
            view = "solution"
        return Figure(session, view, Inputs(recipes_in(session), self._source.path))

    def __reduce__(self) -> tuple[Any, ...]:
        """It goes to another process as its session's file, since a run holds locks and perhaps a lambda."""
        with tempfile.TemporaryDirectory() as folder:
            save_session(self._session, Path(folder, "run.gadesk"), with_folders=True)
            content = Path(folder, "run.gadesk").read_bytes()
        return _unpickled, (content, replace(self._source, table=None), self.stopped_by)

    def __repr__(self) -> str:
        parts = [f"best={self.best:.7g}", f"solution={shorten(_brief(self.solution), 160)}"]
        if "front" in self.details and self._task.has_front:
            parts[0] = f"front of {number(len(self.details['front']))}, {parts[0]}"
        if not self.feasible:
            parts.append(f"feasible=False, violation={self.violation:.3g}")
        parts += [f"calls={self.calls}", f"stopped_by={self.stopped_by!r}", f"seed={self.seed}"]
        return f"Result({', '.join(parts)})"

    def _repr_html_(self) -> str:
        return result_html(self, self._task, self._genome, self._recipe)


def _unpickled(content: bytes, source: Source, stopped_by: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.gadesk").write_bytes(content)
        return Result.of(open_session(Path(folder, "run.gadesk")), source, stopped_by)


def _brief(value: Any) -> str:
    if not isinstance(value, dict | list):
        return f"{value:.6g}" if isinstance(value, float) else repr(value)
    if isinstance(value, dict):
        items = [f"{name!r}: {_brief(each)}" for name, each in islice(value.items(), _MOST_SHOWN)]
    else:
        items = list(map(_brief, value[:_MOST_SHOWN]))
    if len(value) > _MOST_SHOWN:
        items.append(f"… {len(value) - _MOST_SHOWN:,} more")
    return ("{%s}" if isinstance(value, dict) else "[%s]") % ", ".join(items)
