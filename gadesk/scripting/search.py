"""Ask and tell: the caller runs the loop.

No thread waits for the scores. A generation that needs some is dropped, and is made again once they are in
the log. A generation is a pure function of the one before and the scores, so the run is that of `gadesk.run`.
"""

import os
import time
from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.cores import limited
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted
from gadesk.evaluation.evaluator import LimitReached
from gadesk.evaluation.python.asking import Asked
from gadesk.evaluation.python.named import NamedIndividuals, as_batch
from gadesk.evaluation.python.returns import BadReturn, batch_rows, each_row
from gadesk.evaluation.scores import Population
from gadesk.problems.python import PythonTask
from gadesk.scripting.notebook import RUNNING
from gadesk.scripting.result import Result
from gadesk.scripting.sources import Source
from gadesk.storage.session import Session


class Search:
    """What `gadesk.start` returns. Use it from one thread at a time."""

    def __init__(self, session: Session, source: Source, cores: int | None = None) -> None:
        self._session, self._source, self._run = session, source, session.active.run
        self._cores = cores
        self._task = cast(PythonTask, self._run.recipe.task)
        self._wanted: Asked | None = None
        self._asked_at: float | None = None
        """When the caller was given the individuals whose scores are wanted."""
        self._is_under_way = False
        """Whether a generation has been begun. The stop rules are asked only between generations."""
        self._partial: Population | None = None
        """What has been scored of it. The run must not keep that, since it makes the generation again."""
        self._stopped_by: str | None = None
        if all(rule is None for rule in self._run.recipe.stop.settings().values()):
            raise InputError("no rule is switched on, so the run would never end", "stop")

    def __repr__(self) -> str:
        state = "done" if self._stopped_by else "waiting for tell" if self._asked_at else "waiting for ask"
        return f"<Search: {counted(self._run.calls, 'score')} told, {state}>"

    def _go_on(self) -> None:
        """Until scores are wanted or a stop rule is met."""
        run = self._run
        while self._wanted is None and self._stopped_by is None:
            if not self._is_under_way and (rule := run.stopped_by()):
                self._stopped_by = rule
                run.rest()
                return
            earlier = run.unfinished
            try:
                with limited(self._cores):
                    run.advance()
            except Asked as wanted:
                if run.seconds < (run.recipe.stop.seconds or np.inf):
                    self._wanted, self._partial = wanted.with_traceback(None), run.unfinished
                    run.unfinished = earlier
            except LimitReached:
                pass
            self._is_under_way = self._wanted is not None

    @property
    def done(self) -> bool:
        """Whether a stop rule is met."""
        self._go_on()
        return self._stopped_by is not None

    def ask(self) -> Any:
        """The next individuals to score, in the form that a function would get them. Their number varies."""
        if self._asked_at is not None:
            cause = "the last individuals have no scores yet; tell those first (they are in search.asked)"
            raise InputError(cause, "ask")
        if self.done:
            raise InputError("the search is done; its answer is in search.result", "ask")
        self._asked_at = time.perf_counter()
        return self.asked

    @property
    def asked(self) -> Any:
        """The individuals of the last `ask` again, until their scores are told. Otherwise None."""
        if self._wanted is None or self._asked_at is None:
            return None
        individuals = self._task.individuals(self._wanted.genomes)
        if self._task.signature.batch:
            return as_batch(individuals)
        return list(individuals) if isinstance(individuals, NamedIndividuals) else individuals

    def tell(self, scores: Iterable[Any]) -> None:
        """What the function would return for each individual, in their order; NaN where it failed. With
        `batch`, what it would return for all. After an error, nothing is taken and they can be told again."""
        if self._wanted is None or self._asked_at is None:
            cause = "the search is done" if self._stopped_by else "no scores are wanted; call ask() first"
            raise InputError(cause, "tell")
        rows = self._rows(scores, len(self._wanted.genomes))
        seconds = time.perf_counter() - self._asked_at
        self._wanted.answer(rows, seconds)
        self._run.seconds += seconds
        self._wanted = self._asked_at = self._partial = None
        self._go_on()

    def _rows(self, scores: Any, count: int) -> Floats:
        signature = self._task.signature
        wanted = f"needs a list of {counted(count, 'score')}, one for each individual that was asked"
        if isinstance(scores, str | dict | set) or not np.iterable(scores):
            raise InputError(f"{wanted}, not {excerpt(scores)}", "tell")
        told = scores if isinstance(scores, tuple | np.ndarray) else list(scores)
        try:
            if signature.batch:
                return batch_rows(told, count, signature)
            if len(told) != count:
                raise InputError(f"{wanted}, but got {len(told):,}", "tell")
            return each_row(told, signature)
        except BadReturn as error:
            raise InputError(f"the fitness {error}", "tell") from None

    @property
    def result(self) -> Result:
        """The final result or, until the search is done, the result so far."""
        self._go_on()
        session = self._session.snapshot()
        if self._stopped_by is None:
            session.active.run.unfinished = self._partial
            if session.active.run.outcome() is None:
                raise InputError("no score has been told yet", "result")
        return Result.of(session, self._source, self._stopped_by or RUNNING)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a session, at any moment. `gadesk.start(path)` then asks for what has not been told yet."""
        self._source.save(self._session, path)
