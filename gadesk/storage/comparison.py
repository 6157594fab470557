"""An experiment from a file, and its results as a Python caller gets them."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gadesk.core.arrays import Array
from gadesk.core.errors import InputError, unknown
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings, plain_name
from gadesk.engine.history import by_column
from gadesk.experiments.design import Design
from gadesk.experiments.planning import plan, plan_around
from gadesk.experiments.statistics import Ranking, analyse
from gadesk.experiments.tables import runs_sheet, summary_sheet
from gadesk.experiments.verdicts import cautions, verdict
from gadesk.storage.answers import write_sheet
from gadesk.storage.exporting import export_apart
from gadesk.storage.lessons import ready_experiments
from gadesk.storage.opening import open_session
from gadesk.storage.outputs import Inputs, check_outputs, keep_backup, recipes_in
from gadesk.storage.recognition import is_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import reading

_Path = str | os.PathLike[str]


def _located(source: Path) -> Path:
    if source.exists() or source.suffix or len(source.parts) > 1:
        return source
    name = plain_name(source)
    ready = ready_experiments()
    if name not in ready:
        raise unknown("file or ready experiment", name, ready, "")
    return ready[name]


def open_experiment(source: Path | Settings, changes: Mapping[str, object] | None = None) -> Session:
    """A session whose last experiment is the one to be run."""
    if not isinstance(source, Path):
        settings = dict(source)
        experiment = plan(settings, Design.build(settings.pop("experiment", {})))
    elif is_session(source := _located(source)):
        if changes:
            raise InputError("cannot change the experiment of a session", "--set")
        session = open_session(source)
        if session.design is not None:
            at_hand = [entry.run.recipe.task for entry in session.entries]
            session.experiments.append(plan_around(session.active.run.recipe, session.design, at_hand))
            session.design = None
        if not session.experiments:
            raise InputError("holds no experiment", str(source))
        return session
    else:
        with reading(source, changes or {}) as (settings, design):
            experiment = plan(settings, design or Design.build({}))
    return Session.around(experiment)


def _records(sheet: Sheet) -> list[dict[str, Cell]]:
    return [
        {name: cell if cell == cell else None for name, cell in zip(sheet.header, row, strict=True)}
        for row in sheet.rows
    ]


class Comparison:
    """The results of an experiment."""

    def __init__(self, session: Session, source: Path | None = None) -> None:
        """`source` is the recipe or session that it was read from."""
        self._session, self.experiment = session, session.experiments[-1]
        self._source = None if source is None else source.absolute()
        self._inputs = Inputs(recipes_in(session), source)

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"

    @cached_property
    def rankings(self) -> list[Ranking]:
        return analyse(self.experiment)

    @property
    def verdict(self) -> str:
        """A sentence for each problem."""
        several = len(self.rankings) > 1
        return "\n".join((f"{each.subject}: " if several else "") + verdict(each) for each in self.rankings)

    @property
    def cautions(self) -> list[str]:
        """What to know before trusting the verdict."""
        return list(dict.fromkeys(text for each in self.rankings for text in cautions(self.experiment, each)))

    @property
    def _finished(self) -> list[int]:
        return list(np.flatnonzero(self.experiment.done).tolist())

    @property
    def table(self) -> list[dict[str, Cell]]:
        """A row for each setting on each problem."""
        return _records(summary_sheet(self.experiment, self.rankings, paths=True))

    @property
    def runs(self) -> list[dict[str, Cell]]:
        """A row for each run."""
        return _records(runs_sheet(self.experiment, self._finished))

    def history(self, row: int) -> dict[str, Array]:
        """For the number of a row of `runs`: the columns of its history, at the generations that were
        kept."""
        curve = self.experiment.curves[self._finished[row]]
        kept = curve[np.unique(curve[:, 0], return_index=True)[1]]
        return dict(zip(self.experiment.columns, kept.T, strict=True)) | by_column(kept)

    def recipe(self, row: int) -> dict[str, Any]:
        """For the number of a row of `runs`: what makes `gadesk.run` repeat it."""
        return self.experiment.recipe_of(self._finished[row]).dump()

    @property
    def winner(self) -> dict[str, Any]:
        """The recipe of the leading setting on the first problem. The verdict says whether its lead is
        real."""
        return (self.rankings[0].leader or self.rankings[0].summaries[0]).variant.recipe.dump()

    def _output(self, path: _Path) -> Path:
        self._inputs.protect(Path(path))
        return Path(path)

    def write_table(self, path: _Path) -> None:
        """As .csv, .md, .tex or .xlsx."""
        typeset = Path(path).suffix.lower() in (".md", ".tex")
        write_sheet(self._output(path), summary_sheet(self.experiment, self.rankings, paths=not typeset))

    def write_runs(self, path: _Path) -> None:
        write_sheet(self._output(path), runs_sheet(self.experiment, self._finished))

    def save(self, path: _Path) -> None:
        """As a session, which the window opens. Any other file of that name is kept as NAME.bak."""
        check_outputs(self._session, self._source, Path(path))
        keep_backup(self._source, Path(path))
        save_session(self._session, Path(path))

    def write_report(self, path: _Path) -> None:
        """As .html or .pdf. Another process draws it, so that Qt stays out of the caller's."""
        export_apart(self._session, "report", self._output(path))
