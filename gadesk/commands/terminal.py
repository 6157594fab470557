"""What the subcommands share: `--set`, Ctrl-C and printing."""

import errno
import os
import signal
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from gadesk.core import compiling, interruption
from gadesk.core.errors import InputError, excerpt

if TYPE_CHECKING:
    from gadesk.core.sheets import Sheet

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
    """Gives a function that says whether Ctrl-C was pressed, the terminal was closed, or the system has asked
    gadesk to end. A second request does not wait."""

    def restore() -> None:
        for kind, handler in usual.items():
            signal.signal(kind, handler)

    def on_interrupt(kind: int, _: object) -> None:
        interruption.ask()
        if kind == getattr(signal, "SIGHUP", None):  # The shell and the terminal each send one.
            usual[kind] = signal.SIG_IGN
        restore()

    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    heeded = [kind for kind in endings if signal.getsignal(kind) != signal.SIG_IGN]  # As under nohup.
    usual = {kind: signal.signal(kind, on_interrupt) for kind in (signal.SIGINT, *heeded)}
    try:
        with interruption.listening():
            yield interruption.is_asked
    finally:
        interruption.clear()
        restore()


@contextmanager
def mentioning_compiling() -> Iterator[None]:
    """On a terminal, a line says that code is being compiled for as long as that lasts."""
    lines: list[Any] = []

    def show(sentence: str) -> None:
        from tqdm import tqdm  # It keeps the line clear of any progress bar.

        while lines:
            lines.pop().close()
        if sentence:
            lines.append(tqdm(desc=sentence, bar_format="{desc}", leave=False, disable=None))

    stop_listening = compiling.listen(show)
    try:
        yield
    finally:
        stop_listening()


def back_up(source: Path | None, save: Path) -> None:
    """Keep any other session that `--save` is about to replace, and say where."""
    from gadesk.storage.outputs import keep_backup  # `gadesk --help` loads this file, and must be instant.

    backup = keep_backup(source, save)
    if backup is not None:
        say(f"gadesk: the earlier {save.name} is kept as {backup.name}", sys.stderr)


def aligned(sheet: "Sheet", names: Iterable[str], digits: int) -> list[str]:
    """Those of the named columns that it has, as lines. Words stand at the left, numbers at the right."""
    from gadesk.core.sheets import cell_text

    columns = []
    for name in (name for name in names if name in sheet.header):
        cells = [row[sheet.header.index(name)] for row in sheet.rows]
        # Names come from other people's files, and a terminal would obey their control characters.
        texts = [
            name,
            *(
                "".join(each if each.isprintable() else " " for each in cell_text(cell, digits))
                for cell in cells
            ),
        ]
        width, has_words = max(map(len, texts)), any(isinstance(cell, str) for cell in cells)
        columns.append([text.ljust(width) if has_words else text.rjust(width) for text in texts])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def reserve_output() -> None:
    """HiGHS prints stray lines from C. They go to standard error from now on, so that JSON stays valid."""
    stream = sys.__stdout__
    if stream is not None and stream is sys.stdout and sys.stderr is not None:
        stream.flush()
        sys.stdout = os.fdopen(os.dup(1), "w", encoding=stream.encoding)
        os.dup2(2, 1)


def say(text: str, stream: TextIO | None = None) -> None:
    """Print it. If the terminal or the pipe has gone, there are still files to be written."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)
    except OSError as error:
        if error.errno not in (errno.EIO, errno.EPIPE):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Or Python complains as it ends.
