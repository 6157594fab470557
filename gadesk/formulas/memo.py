"""Works out things that depend on each other, each once and only when it is asked for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

Result = TypeVar("Result")
_DEEPEST = 3
"""Past this depth a request is put off, or a long chain of them would overflow Python's stack."""


class Cycle(Exception):
    def __init__(self, keys: list[Any]) -> None:
        self.keys = keys


@dataclass
class _Request(Exception):
    key: Hashable
    compute: Callable[[], Any]
    path: list[Hashable]
    """What is waiting for it."""


class Memo:
    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}
        self.path: list[Hashable] = []
        self._depth = 0

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """`compute` may be broken off and called again, so it must leave nothing half changed."""
        if key not in self._done:
            if key in self.path:
                raise Cycle(self.path[self.path.index(key) :])
            request = _Request(key, compute, list(self.path))
            if self._depth >= _DEEPEST:
                raise request
            if self._depth:
                self._run(request)
            else:
                self._run_with_all_it_needs(request)
        result: Result = self._done[key]
        return result

    def _run_with_all_it_needs(self, first: _Request) -> None:
        waiting = [first]
        while waiting:
            try:
                self._run(waiting[-1])
            except _Request as needed:
                waiting.append(needed.with_traceback(None))
            else:
                waiting.pop()

    def _run(self, request: _Request) -> None:
        outer = self.path
        self.path = [*request.path, request.key]
        self._depth += 1
        try:
            self._done[request.key] = request.compute()
        finally:
            self.path = outer
            self._depth -= 1
