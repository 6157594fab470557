"""What the subcommands share: `--set`, Ctrl-C and printing."""

import signal
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from gadesk.core import interruption
from gadesk.core.errors import InputError, excerpt

INTERRUPTED_STATUS = 130


def assignments(texts: Iterable[str]) -> dict[str, object]:
    changes: dict[str, object] = {}
    for text in texts:
        path, equals, value = text.partition("=")
        if not equals or not path.strip():
            raise InputError(f"needs PATH=VALUE, such as stop.generations=50, not {excerpt(text)}", "--set")
        try:
            changes[path.strip()] = tomllib.loads(f"value = {value}")["value"]
        except (ValueError, RecursionError):
            changes[path.strip()] = value
    return changes


@contextmanager
def catching_interrupts() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether Ctrl-C was pressed, or the system has asked gadesk to end. A second
    request does not wait."""

    def restore() -> None:
        for kind, handler in usual.items():
            signal.signal(kind, handler)

    def on_interrupt(*_: object) -> None:
        interruption.ask()
        restore()

    usual = {kind: signal.signal(kind, on_interrupt) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        with interruption.listening():
            yield interruption.is_asked
    finally:
        interruption.clear()
        restore()


def printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "replace").decode(encoding)
