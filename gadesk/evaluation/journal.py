"""Finished calls on disk, so that a run which was killed does not pay for them again.

A journal is a file with a line of JSON for each event, and is only ever appended to. Its name holds digests
of the fitness and of the run's settings, and the seed. Whoever writes to it holds a lock on it.
"""

import hashlib
import json
import os
import secrets
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.locks import locked
from gadesk.core.resources import state_folder
from gadesk.evaluation.calls import STATUSES, STOPPED, Calls
from gadesk.evaluation.inputs import FileUse, InputFiles, Stamp, stamp_of
from gadesk.evaluation.python.fingerprint import Fingerprint

_KEPT_SECONDS = 90 * 86_400
_SYNCED_SECONDS = 1.0
"""A call that took longer is forced onto the disk, and so outlasts a power cut too."""
_CLOCK_GRAIN_NS = 5_000_000


def _folder() -> Path:
    return state_folder("calls")


def _short(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


class Attempt(NamedTuple):
    """What decides the calls of a run."""

    task: str
    settings: object
    seed: int
    code: Callable[[], Fingerprint | None]
    """Gives whatever else decides the scores, or None if there is no telling."""

    def earlier_journals(self) -> list[Path]:
        """Those of the same fitness with any seed and settings, the newest first."""
        try:
            paths = list(_folder().glob(f"{self.task[:20]}-*.jsonl"))
            paths.sort(key=lambda path: -path.stat().st_mtime)
        except OSError:
            return []
        code = self.code() if paths else None
        return [] if code is None else [path for path in paths if _name_of(path).code == _short(code.digest)]


class _Name(NamedTuple):
    task: str
    code: str
    settings: str
    seed: str
    token: str


def _name_of(path: Path) -> _Name:
    return _Name(*[*path.stem.split("-"), *[""] * 5][:5])


def _events(file: BinaryIO) -> Iterator[dict[str, Any]]:
    file.seek(0)
    for line in file.read().splitlines():
        with suppress(ValueError):  # A kill may have cut a line short.
            event = json.loads(line)
            if isinstance(event, dict):
                yield event


def _files_in(events: Sequence[dict[str, Any]]) -> InputFiles | None:
    """The files that the fitness read, or None if one of them has changed since."""
    inputs = InputFiles()
    try:
        uses = [
            FileUse({path: Stamp(*stamp) for path, stamp in event["read"].items()}, event["written"])
            for event in events
            if "read" in event
        ]
    except (AttributeError, KeyError, TypeError):
        return None
    if inputs.note(uses) or inputs.changed_on_disk():
        return None
    folders = {str(event["folder"]) for event in events if "folder" in event}
    return None if any(_finds_others_here(inputs, Path(each)) for each in folders) else inputs


def _finds_others_here(inputs: InputFiles, then: Path) -> bool:
    """Whether a relative name that was read from the current folder of the time now leads to other data."""
    for path, stamp in inputs.stamps.items():
        if Path(path).is_relative_to(then):
            here = stamp_of(str(Path(path).relative_to(then)), stamp)
            if here is not None and here.digest != stamp.digest:
                return True
    return False


def unfinished_seed(attempt: Attempt) -> int | None:
    """The seed of a run with this fitness and these settings that never came to its end."""
    for path in attempt.earlier_journals():
        name = _name_of(path)
        if name.settings == _short(attempt.settings) and name.seed.isdecimal():
            with suppress(OSError):
                file = locked(path)
                if file is not None:
                    with file:
                        if _files_in(list(_events(file))) is not None:
                            return int(name.seed)
    return None


def forget(attempt: Attempt) -> None:
    """Remove what earlier attempts with this fitness have left."""
    for path in attempt.earlier_journals():
        with suppress(OSError):
            file = locked(path)
            if file is not None:
                file.close()
                path.unlink()


class Journal:
    """It makes no file until there is a slow call to keep. A disk that fails does not stop the run."""

    def __init__(self, attempt: Attempt, dtype: Any, length: int, width: int) -> None:
        self._attempt = attempt
        self._began_ns = time.time_ns() - _CLOCK_GRAIN_NS
        self._dtype, self._length, self._width = dtype, length, width
        self.inputs = InputFiles()
        self.waiting: dict[tuple[bytes, int], Calls] = {}
        """The calls of an earlier attempt that this run has not come to yet, by genome and occasion."""
        self.recalled = 0
        """How many it has come to."""
        self.fault = ""
        self._path: Path | None = None
        self._file: BinaryIO | None = None
        self._unwritten: deque[dict[str, Any]] = deque()
        self._is_void = False
        for path in self._attempt.earlier_journals():
            if self._file is None and _name_of(path).seed == str(attempt.seed):
                with suppress(OSError):
                    self._take_over(path)

    def _take_over(self, path: Path) -> None:
        file = locked(path)
        if file is None:
            return
        events = list(_events(file))
        inputs = _files_in(events)
        if inputs is None:
            file.close()
            return
        self._hold(path, file)
        self.inputs = inputs
        for event in events:
            with suppress(KeyError, TypeError, ValueError):
                genomes = np.array(event["genomes"], self._dtype).reshape(-1, self._length)
                results = np.array(event["results"], float).reshape(len(genomes), self._width)
                rest = float(event["seconds"]), STATUSES.index(event["status"]), str(event["note"])
                for genome, row, occasion in zip(genomes, results, event["occasions"], strict=True):
                    self.waiting[genome.tobytes(), occasion] = Calls(genome[None], row[None], *rest)

    def _hold(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        weakref.finalize(self, file.close)

    def recall(self, genome: Genomes, occasion: int) -> Calls | None:
        call = self.waiting.pop((genome.tobytes(), occasion), None)
        self.recalled += call is not None
        return call

    def note(self, use: FileUse) -> None:
        """Take in what the fitness did with files, before the calls that did it are written."""
        if not (use.read or use.written):
            return
        before = self.inputs.use
        self._is_void |= self.inputs.note([use]) is not None
        if self._is_void or self.inputs.use != before:
            self._unwritten.append(
                {"read": use.read, "written": list(use.written), "folder": str(Path.cwd())}
            )

    def write(self, calls: Calls, occasions: Array | None) -> None:
        if self._is_void or calls.status == STOPPED:
            return
        if self._file is None and not self.fault:
            self._note_named_files()
        self._unwritten.append(
            {
                "genomes": calls.genomes.tolist(),
                "occasions": [0] * len(calls.genomes) if occasions is None else occasions.tolist(),
                "results": calls.results.tolist(),
                "seconds": calls.seconds,
                "status": STATUSES[calls.status],
                "note": calls.note,
            }
        )
        try:
            self._flush(sync=calls.seconds >= _SYNCED_SECONDS)
        except OSError as error:  # What is unwritten stays, and is tried again after the next call.
            self.fault = f"Finished calls cannot be kept on disk ({error}), so a crash would lose them."

    def _note_named_files(self) -> None:
        """Nothing watches a caller's function at first, so any file that it names counts as read."""
        code = self._attempt.code()
        paths = [str(Path(text).absolute()) for text in ([] if code is None else code.texts)]
        stamps = {path: stamp for path in paths if (stamp := stamp_of(path)) is not None}
        written = [path for path, stamp in stamps.items() if stamp.modified_ns >= self._began_ns]
        self.note(FileUse(stamps, written))

    def _flush(self, *, sync: bool) -> None:
        if self._file is None:
            self._create()
        if self._file is None:
            self._is_void = True
            self.fault = "This fitness cannot be recognised again, so a crash would lose its finished calls."
            return
        while self._unwritten:
            # Each line begins with its break, so that it never joins one that was cut short.
            line = f"\n{json.dumps(self._unwritten[0])}".encode()
            if self._file.write(line) != len(line):
                raise OSError("the disk is full")
            self._unwritten.popleft()
        if sync:
            os.fsync(self._file.fileno())
        self.fault = ""

    def _create(self) -> None:
        attempt, code = self._attempt, self._attempt.code()
        if code is None:
            return
        _folder().mkdir(0o700, parents=True, exist_ok=True)
        with suppress(OSError):
            for path in _folder().glob("*.jsonl"):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
        name = _Name(
            attempt.task[:20],
            _short(code.digest),
            _short(attempt.settings),
            str(attempt.seed),
            secrets.token_hex(4),
        )
        path = _folder() / f"{'-'.join(name)}.jsonl"
        file = locked(path)
        if file is None:
            raise OSError("another program has locked the file")
        self._hold(path, file)

    def close(self) -> None:
        """Leave it for a later attempt."""
        if self._file is not None:
            self._file.close()
        self._file, self._is_void = None, True

    def discard(self) -> None:
        """The run has ended, or is safe elsewhere. It stays if a run with other settings still needs it."""
        self.close()
        path = self._path
        if path is not None and (
            not self.waiting or _name_of(path).settings == _short(self._attempt.settings)
        ):
            with suppress(OSError):
                path.unlink()
