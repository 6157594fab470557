"""Tells whoever waits that code is being compiled. It loads no compiler, so any command may listen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str], None]

_NOTICE = "Preparing the code for this problem. This happens only once…"
_listeners: list[Listener] = []


def listen(listener: Listener) -> Callable[[], None]:
    """The listener gets a sentence as each kernel begins to compile, and an empty one as it ends. It is
    called in the thread that compiles. Returns a function that ends the listening."""
    _listeners.append(listener)
    return lambda: _listeners.remove(listener)


@contextmanager
def announced() -> Iterator[None]:
    _tell(_NOTICE)
    try:
        yield
    finally:
        _tell("")


def _tell(sentence: str) -> None:
    for listener in list(_listeners):
        listener(sentence)
