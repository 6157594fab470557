"""Stopping a generation that is taking long. It is dropped, and made again when the run goes on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_raised, _never = bytearray(1), bytearray(1)
_thread = threading.local()


class Interrupted(Exception):
    pass


def ask() -> None:
    """For whoever wants the run's attention now."""
    _raised[0] = 1


def clear() -> None:
    """For whoever gives it."""
    _raised[0] = 0


def is_asked() -> bool:
    return bool(_raised[0])


@contextmanager
def listening(to: bytearray = _raised) -> Iterator[None]:
    """Only work within this is cut short, and not another thread's run. A replay has a flag of its own."""
    _thread.flag = to
    try:
        yield
    finally:
        _thread.flag = _never


def flag() -> bytearray:
    """What this thread listens to. Threads that help it listen to the same."""
    return getattr(_thread, "flag", _never)


@contextmanager
def polled() -> Iterator[bytearray]:
    """Gives the flag that a long kernel reads as it goes. If it is raised, the kernel's work is not whole."""
    yield (heard := flag())
    if heard[0]:
        raise Interrupted


def check() -> None:
    with polled():
        pass


@contextmanager
def meanwhile(attend: Callable[[], None]) -> Iterator[None]:
    """Within this, whatever waits for slow calls lets `attend` do other work, such as showing or saving."""
    _thread.attend = attend
    try:
        yield
    finally:
        _thread.attend = None


def attend() -> None:
    """For an evaluator, at a moment when its count of calls and its log agree."""
    attending = getattr(_thread, "attend", None)
    if attending is not None:
        attending()
