"""Sees which files a user's code opens, through Python's audit events."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from gadesk.evaluation.inputs import FileUse, Stamp, stamp_of
from gadesk.evaluation.python.origin import is_users_file

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_CLOCK_GRAIN_NS = 5_000_000
"""File systems take their time from a clock that lags by up to this much."""
_watchers: set["FileWatcher"] = set()


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if (
        _watchers
        and event in ("open", "sqlite3.connect")
        and isinstance(arguments[0], str | bytes | os.PathLike)
    ):
        writes = event == "open" and bool(arguments[2] & _WRITING)
        may_write = event == "open" and bool(arguments[2] & os.O_RDWR)
        for watcher in list(_watchers):
            watcher.note(os.fsdecode(arguments[0]), writes=writes, may_write=may_write)


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


class FileWatcher:
    """A file is an input if it stood still while it was first read, and the code never writes it."""

    def __init__(self, suspects: Iterable[Path] = ()) -> None:
        self._suspects = [str(path) for path in suspects]
        """Files that the code may open unseen."""
        self._opened: set[str] = set()
        self._written: set[str] = set()
        self._writable: set[str] = set()
        self._stamps: dict[str, Stamp] = {}
        self.use = FileUse()
        """What the calls that were last watched did."""

    def note(self, path: str, *, writes: bool, may_write: bool) -> None:
        path = str(Path(path).absolute())
        (self._written if writes else self._opened).add(path)
        if may_write:
            self._writable.add(path)

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        began, written_before = time.time_ns() - _CLOCK_GRAIN_NS, set(self._written)
        _watchers.add(self)
        try:
            yield
        finally:
            _watchers.discard(self)
            read = self._inputs_read(began)
            self.use = FileUse(read, list(self._written - written_before))

    def _inputs_read(self, began: int) -> dict[str, Stamp]:
        opened = self._opened | set(self._suspects)
        self._opened, self._suspects = set(), []
        read = {}
        for path in map(_source_of, opened - self._written):
            stamp = stamp_of(path, self._stamps.get(path)) if is_users_file(path) else None
            if stamp is None:
                continue
            may_be_own = path not in self._stamps or path in self._writable
            if may_be_own and began <= stamp.modified_ns <= time.time_ns():
                self._written.add(path)  # By the code, or by a program that it has started.
            else:
                read[path] = self._stamps[path] = stamp
        return read


def _source_of(path: str) -> str:
    """Python may read a module's `.pyc` in place of its source."""
    file = Path(path)
    if file.suffix == ".pyc" and file.parent.name == "__pycache__":
        return str(file.parent.parent / f"{file.name.partition('.')[0]}.py")
    return path
