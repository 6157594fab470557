"""Tells whoever waits what is being compiled. It loads no compiler, so any command may listen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str], None]

_SUBJECTS = {
    "gadesk.problems": "the problem",
    "gadesk.formulas": "the formulas",
    "gadesk.encodings": "the encoding",
    "gadesk.methods": "the search method",
    "gadesk.operators.selection": "selection",
    "gadesk.operators.crossover": "crossover",
    "gadesk.operators.mutation": "mutation",
    "gadesk.operators.improvement": "local search",
    "gadesk.operators.replacement": "replacement",
    "gadesk.evaluation": "the scoring",
    "gadesk.engine": "the statistics",
    "gadesk.experiments": "the statistics",
    "gadesk.core.random": "the random numbers",
}
_listeners: list[Listener] = []


def listen(listener: Listener) -> Callable[[], None]:
    """The listener gets a sentence as each kernel begins to compile, and an empty one as it ends. It is
    called in the thread that compiles. Returns a function that ends the listening."""
    _listeners.append(listener)
    return lambda: _listeners.remove(listener)


@contextmanager
def announced(module_name: str) -> Iterator[None]:
    named = (words for package, words in _SUBJECTS.items() if module_name.startswith(package))
    _tell(f"Compiling {next(named, 'the arithmetic')}. This happens only on first use…")
    try:
        yield
    finally:
        _tell("")


def _tell(sentence: str) -> None:
    for listener in list(_listeners):
        listener(sentence)
