"""A laboratory by ask and tell."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.text import counted
from gadesk.engine.laboratory import next_batch
from gadesk.evaluation.laboratory import MeasurementsWanted
from gadesk.problems.answers import described
from gadesk.scripting.notebook import RUNNING
from gadesk.scripting.result import Result
from gadesk.scripting.search import Search
from gadesk.scripting.sources import Source
from gadesk.storage.session import Session


class LaboratorySearch(Search):
    """Its batches have the size that the recipe gives, and may be asked for any number of times."""

    def __init__(self, session: Session, source: Source) -> None:
        super().__init__(session, source)
        self._next = next_batch(self._run)

    def __repr__(self) -> str:
        state = "done" if self.done else "waiting for measurements"
        return f"<Search: {counted(self._run.calls, 'trial')} made, {state}>"

    @property
    def done(self) -> bool:
        return isinstance(self._next, str)

    def _waiting(self, place: str) -> MeasurementsWanted:
        if isinstance(self._next, str):
            raise InputError("the search is done; its answer is in search.result", place)
        return self._next

    def ask(self) -> list[Any]:
        """The trials to make next, each a dict by name."""
        return list(map(described(self._task).solution, self._waiting("ask").genomes))

    @property
    def asked(self) -> Any:
        return None if self.done else self.ask()

    def tell(self, scores: Iterable[Any]) -> None:
        """For each trial: its result, or its results as a list or a dict by name. NaN or "failed" stands for
        one that failed, and None or "skipped" for one that was not measured."""
        wanted = self._waiting("tell")
        batch = wanted.batch
        told = [] if isinstance(scores, str | Mapping) or not np.iterable(scores) else list(scores)
        if len(told) != len(batch.genomes):
            raise InputError(
                f"needs a list with an item for each of {counted(len(batch.genomes), 'trial')}", "tell"
            )
        cells = [_cells(each, batch.names) for each in told]
        batch.measurements(cells)
        batch.draft(cells)
        self._next = next_batch(self._run, wanted)

    @property
    def result(self) -> Result:
        if self._run.outcome() is None:
            raise InputError("no measurement has been told yet", "result")
        return Result.of(self._session, self._source, self._next if isinstance(self._next, str) else RUNNING)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a session, which the window or `gadesk.start(path)` goes on with."""
        self._source.save(self._session, path)


def _cells(told: Any, names: tuple[str, ...]) -> list[str]:
    if isinstance(told, Mapping):
        for name in told.keys() - set(names):
            raise unknown("result", name, names, "tell")
        values = [told.get(name) for name in names]
    elif isinstance(told, str) or not np.iterable(told):
        is_number = _text(told) not in ("failed", "skipped")
        values = [told] * (1 if is_number else len(names))
    else:
        values = [value for part in told for value in (part if np.ndim(part) else [part])]
    if len(values) != len(names):
        raise InputError(f"needs {counted(len(names), 'result')} for each trial, not {excerpt(told)}", "tell")
    return list(map(_text, values))


def _text(value: Any) -> str:
    if value is None:
        return "skipped"
    return "failed" if isinstance(value, float | np.floating) and not np.isfinite(value) else str(value)
