"""Keeps a copy of unsaved work, and offers the copies that a crashed gadesk left behind."""

import secrets
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from gadesk.core.resources import state_folder
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.document import Document
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.workbench.driver import Driver
from gadesk.workbench.frame import Frame

SECONDS = 10
_SOON_MILLISECONDS = 1000
_SHARE_OF_TIME = 0.05


def _lock(copy: Path) -> QLockFile:
    """A window holds it for as long as it lives. Qt frees one whose process is gone."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


def _remove(copy: Path) -> None:
    with suppress(OSError):
        for path in (copy, copy.with_suffix(".origin")):
            path.unlink(missing_ok=True)


class Orphan(NamedTuple):
    copy: Path
    origin: Path | None
    """The session file that the work belongs to."""
    saved: datetime
    lock: QLockFile

    def __str__(self) -> str:
        return (
            f"{self.origin.name if self.origin else 'an untitled session'}, from {self.saved:%Y-%m-%d %H:%M}"
        )

    def discard(self) -> None:
        _remove(self.copy)
        self.lock.unlock()


def newest_orphan() -> Orphan | None:
    """It stays locked until it is let go, so that no second window offers it too."""
    with suppress(OSError):
        for copy in sorted(state_folder("recovery").glob("*.gadesk"), key=lambda path: -path.stat().st_mtime):
            lock = _lock(copy)
            if lock.tryLock(0):
                note = copy.with_suffix(".origin")
                origin = note.read_text(encoding="utf-8", errors="surrogateescape") if note.exists() else ""
                return Orphan(
                    copy, Path(origin) if origin else None, datetime.fromtimestamp(copy.stat().st_mtime), lock
                )
    return None


class Autosave(QObject):
    """The worker takes a snapshot between generations, and another thread writes it while the run goes on."""

    troubled = Signal(str)
    """Why the work is not being kept; empty once it is again."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._writer = document, BackgroundJobs(self)
        self.copy = state_folder("recovery") / f"{secrets.token_hex(8)}.gadesk"
        self._lock, self._kept, self._asking = _lock(self.copy), 0, False
        self._recovered: list[Orphan] = []
        self._timer = QTimer(self, interval=1000 * SECONDS)
        self._timer.timeout.connect(self.keep)
        self._timer.start()
        self._was_running, self._milliseconds = False, 1000 * SECONDS
        document.frame_changed.connect(self._follow)

    def _follow(self, frame: Frame) -> None:
        """A run that has just stopped is kept at once, however slow the session is to write. So is one that
        has begun to make dear calls, since its journal is of use only together with a copy."""
        is_outside = frame.recipe.problem.scored_outside
        has_begun = is_outside and frame.running and not self._was_running
        has_stopped = self._was_running and not frame.running
        has_measured = is_outside and frame.unscored is not None and frame.modified
        if has_begun or has_stopped or has_measured:
            self._keep_soon()
        self._was_running = frame.running

    def _keep_soon(self) -> None:
        if self._timer.remainingTime() > _SOON_MILLISECONDS:
            self._timer.start(_SOON_MILLISECONDS)

    @property
    def busy(self) -> bool:
        return self._asking or self._writer.busy

    def adopt(self, orphan: Orphan) -> None:
        """Its copy stays until this window has made its own."""
        self._recovered.append(orphan)

    def keep(self) -> None:
        def snapshot(driver: Driver) -> tuple[int, Session | None, bool]:
            fresh = driver.modified and driver.changes != kept
            return driver.changes, driver.snapshot() if fresh else None, driver.modified

        if not self.busy:
            self._asking, kept = True, self._kept
            self._timer.setInterval(self._milliseconds)
            self._document.send(snapshot, self._write, activity=None, aside=True)

    def _write(self, taken: tuple[int, Session | None, bool]) -> None:
        (changes, session, modified), origin, self._asking = taken, self._document.path, False

        def write() -> float:
            began = time.monotonic()
            assert session is not None
            self.copy.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            self.copy.with_suffix(".origin").write_text(
                str(origin or ""), encoding="utf-8", errors="surrogateescape"
            )
            save_session(session, self.copy, with_folders=True)
            return time.monotonic() - began

        def written(seconds: float) -> None:
            self._kept = changes
            self._milliseconds = round(1000 * max(SECONDS, seconds / _SHARE_OF_TIME))
            self._let_orphans_go()
            self.troubled.emit("")

        if not self._timer.isActive():
            return
        if session is not None:
            self._writer.ask(
                write, written, lambda error: self.troubled.emit(str(getattr(error, "cause", error)))
            )
        elif not modified:
            _remove(self.copy)
            self._let_orphans_go()

    def _let_orphans_go(self) -> None:
        while self._recovered:
            self._recovered.pop().discard()

    def close(self) -> None:
        """The user has saved the work or given it up."""
        self._timer.stop()
        self._writer.close()
        _remove(self.copy)
        self._let_orphans_go()
        self._lock.unlock()
