"""How an operator reaches its user's function and the run's log, without every method handing them down."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.evaluation.evaluator import Evaluator, LimitReached, NotLogged
from gadesk.evaluation.own import calling
from gadesk.evaluation.own.calling import Caller, Reply, Request
from gadesk.evaluation.own.code import OwnCode
from gadesk.evaluation.python.calling import fault_at
from gadesk.evaluation.python.pool import Pool
from gadesk.evaluation.python.returns import Signature
from gadesk.evaluation.python.script import Script
from gadesk.evaluation.python.watchdog import TimeUp
from gadesk.evaluation.return_log import ReturnLog

Value = TypeVar("Value")
_GRACE_SECONDS = 5
"""The clock ends a run between generations. Only a call that seems to hang is cut short."""


class Runner:
    """A file runs in a process of its own, so that neither an endless loop nor a crash costs the session."""

    def __init__(self, *, is_interruptible: bool = True) -> None:
        self._is_interruptible = is_interruptible
        self._callers: dict[OwnCode, Caller] = {}
        self._pools: dict[Path, tuple[Script, Pool, set[str]]] = {}

    def ask(
        self, code: OwnCode, act: Callable[[Caller, Request], Value], request: Request, seconds: float
    ) -> Value:
        code.require_consent()
        script = code.script
        if script is None or code.in_worker:
            if code not in self._callers:
                self._callers[code] = Caller(code)
            return act(self._callers[code], request)
        if script.path in self._pools and self._pools[script.path][0] != script:
            self._pools.pop(script.path)[1].close()
        if script.path not in self._pools:
            self._pools[script.path] = script, Pool(script, Signature(False, 1, 0, 0), 1), set()
        _, pool, loaded = self._pools[script.path]
        wait = partial(pool.ask, seconds=seconds, is_interruptible=self._is_interruptible)
        try:
            if code.version not in loaded:
                wait(partial(calling.begin, code.for_worker()))
                loaded.add(code.version)
            return cast(Value, wait(partial(calling.carry_out, code.version, act, request)))
        except BaseException:
            del self._pools[script.path]
            raise

    def close(self) -> None:
        while self._pools:
            self._pools.popitem()[1][1].close()


@dataclass(frozen=True)
class Answering:
    """Where the generation that is being made gets the results of a user's functions."""

    log: ReturnLog
    runner: Runner | None = None
    """A replay has none, and can only read the log."""
    generation: int = 0
    deadline: float = math.inf

    def call(self, code: OwnCode, request: Request, describe: Callable[[int], str]) -> list[Any]:
        """`describe` says in words what a call was given."""
        reply: Reply = self._ask(code, Caller.call, request)
        if reply.fault is not None:
            given = describe(len(reply.values))
            raise InputError(f"{reply.fault.cause}{given}", reply.fault.place) from reply.fault.__cause__
        return reply.values

    def refusal(self, code: OwnCode, request: Request, call: int, cause: str, given: str) -> InputError:
        """The error for what a call returned, with the line that returned it."""
        line = self._ask(code, Caller.line_of_return, request._replace(calls=request.calls[: call + 1]))
        if line is None:
            return InputError(cause + given, code.place)
        source = code.script.sources.get(Path(line[0]), "") if code.script else ""
        fault = fault_at(cause, *line, "".join(source.split("\n")[line[1] - 1 :][:1]))
        return InputError(fault.cause + given, fault.place)

    def _ask(self, code: OwnCode, act: Callable[[Caller, Request], Value], request: Request) -> Value:
        if self.runner is None:
            raise NotLogged
        try:
            return self.runner.ask(code, act, request, max(0, self.deadline - clock()) + _GRACE_SECONDS)
        except TimeUp:
            raise LimitReached from None


_present: ContextVar[Answering] = ContextVar("answering")
_runners: WeakKeyDictionary[Evaluator, Runner] = WeakKeyDictionary()


def present() -> Answering:
    return _present.get()


@contextmanager
def answering(source: Answering) -> Iterator[None]:
    token = _present.set(source)
    try:
        yield
    finally:
        _present.reset(token)


def beside(evaluate: Evaluator, generation: int) -> Answering:
    """A user's functions run where an evaluator may make calls, and their processes last as long as its."""
    runner = None if evaluate.replaying else _runners.setdefault(evaluate, Runner())
    return Answering(evaluate.log.returns, runner, generation, evaluate.deadline)


def close_beside(evaluate: Evaluator) -> None:
    if evaluate in _runners:
        _runners.pop(evaluate).close()
