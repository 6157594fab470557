"""One call of an outside program, in a folder of its own."""

import math
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from gadesk.core.errors import InputError, excerpt
from gadesk.core.resources import state_folder
from gadesk.core.text import counted
from gadesk.evaluation.calls import DONE, FAILED, TIMED_OUT
from gadesk.evaluation.program.command import Command, filled
from gadesk.evaluation.program.output import Found, NotFound, read_output, results_in
from gadesk.evaluation.program.trees import Trees

_PRINTED, _ERRORS = "gadesk-output.txt", "gadesk-errors.txt"
_MOST_PRINTED, _SHOWN_BYTES = 2_000_000_000, 1500
_KEPT_SECONDS = 30 * 86_400


class Setup(NamedTuple):
    """How a program is called and understood."""

    command: Command
    names: tuple[str, ...]
    """What stands before each result. Without names, the results are bare numbers."""
    width: int
    decimal: str
    timeout: float
    keeps_all: bool


class Outcome(NamedTuple):
    status: int
    seconds: float
    found: list[Found]
    cause: str
    """Why it failed."""
    output: str
    """The end of what it printed and wrote."""
    folder: Path | None
    """If it was kept."""

    @property
    def note(self) -> str:
        lines = [self.cause]
        if self.folder is not None:
            lines.append(f"Its files are kept in {_without_home(self.folder)}")
        return "\n".join(filter(None, [*lines, self.output if self.cause else ""]))


def _without_home(path: Path) -> Path:
    """A session that is handed around need not tell its author's name."""
    with suppress(ValueError, RuntimeError):
        return "~" / path.relative_to(Path.home())
    return path


def new_folder() -> Path:
    """For the calls of one sitting. What was kept over a month ago goes."""
    root = state_folder("programs")
    try:
        root.mkdir(0o700, parents=True, exist_ok=True)
        for old in root.iterdir():
            with suppress(OSError):
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(old, ignore_errors=True)
        return Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir=root))
    except OSError:
        return Path(tempfile.mkdtemp(prefix="gadesk-"))


class Call:
    """It starts at once. Whoever makes one must see that `outcome` gives one, or else `stop` it."""

    def __init__(self, setup: Setup, values: Mapping[str, Any], folder: Path, trees: Trees) -> None:
        self._setup, self._folder, self._trees = setup, folder, trees
        command = setup.command
        self.arguments = command.arguments(values)
        try:
            folder.mkdir(parents=True)
            for name in command.copies:
                source = command.folder / name
                (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / source.name)
            with ExitStack() as files:
                given: Any = subprocess.DEVNULL
                if command.template:
                    (folder / command.input).parent.mkdir(parents=True, exist_ok=True)
                    text = filled(command.template, values)
                    # Fortran cannot read a last line that has no end.
                    (folder / command.input).write_text(text.removesuffix("\n") + "\n", encoding="utf-8")
                    given = files.enter_context((folder / command.input).open("rb"))
                if command.output and Path(command.output) != Path(command.input):
                    (folder / command.output).unlink(missing_ok=True)  # A copied one would be an old result.
                printed, errors = (
                    files.enter_context((folder / each).open("wb")) for each in (_PRINTED, _ERRORS)
                )
                self._process = trees.start(
                    self.arguments, folder, stdin=given, stdout=printed, stderr=errors
                )
        except (OSError, ValueError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise InputError(f"{command.name} cannot be started: {error}", "problem.command") from None
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def stop(self) -> None:
        self._trees.end(self._process)
        shutil.rmtree(self._folder, ignore_errors=True)

    def outcome(self) -> Outcome | None:
        """None while it is at work."""
        setup, code, seconds = self._setup, self._process.poll(), self.seconds
        floods = code is None and self._printed_bytes() > _MOST_PRINTED
        if code is None and seconds <= setup.timeout and not floods:
            return None
        self._trees.end(self._process)
        status, found, cause = FAILED, [], ""
        if floods:
            cause = f"It printed more than {_MOST_PRINTED // 10**9} GB, and was ended."
        elif code is None:
            status, cause = (
                TIMED_OUT,
                f"It was ended at the time limit of {counted(setup.timeout, 'second')}.",
            )
        elif code < 0:
            cause = f"It crashed: {signal.strsignal(-code) or -code}."
        elif code > 0:
            cause = f"It ended with the exit code {code if code < 2**16 else hex(code)}."
        else:
            try:
                status, found = (
                    DONE,
                    results_in(self._results_text(), setup.names, setup.width, setup.decimal),
                )
            except NotFound as error:
                cause = f"{str(error)[0].upper()}{str(error)[1:]}."
        output, is_kept = self._output(), setup.keeps_all or status != DONE
        if not is_kept:
            shutil.rmtree(self._folder, ignore_errors=True)
        return Outcome(status, seconds, found, cause, output, self._folder if is_kept else None)

    def _printed_bytes(self) -> float:
        try:
            return sum((self._folder / name).stat().st_size for name in (_PRINTED, _ERRORS))
        except OSError:
            return -math.inf

    def _results_text(self) -> str:
        name = self._setup.command.output
        try:
            return read_output(self._folder / (name or _PRINTED))
        except OSError:
            raise NotFound(f"it wrote no file {excerpt(name or _PRINTED)} in its folder") from None

    def _output(self) -> str:
        parts, own = [], self._setup.command.output
        for name, title in ((_PRINTED, ""), (_ERRORS, ""), (own, f"---- {own} ----\n")):
            with suppress(OSError):
                text = read_output(self._folder / name, _SHOWN_BYTES).strip("\n")
                parts += [title + text] if text else []
        return "\n".join(parts)
