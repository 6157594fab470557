"""The thread that evolves. It takes commands between generations and leaves the newest frame in a slot."""

import queue
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QThread, Signal

from gadesk.core import interruption
from gadesk.engine.recipe import Recipe
from gadesk.gui.views.base import views
from gadesk.workbench.driver import Driver
from gadesk.workbench.frame import Frame
from gadesk.workbench.sizes import is_large


class Command(NamedTuple):
    act: Callable[[Driver], Any]
    then: Callable[[Any], None] | None = None
    otherwise: Callable[[Exception], None] | None = None
    urgent: bool = False
    """Whether it may cut short the generation under way, and any seek."""
    aside: bool = False
    """Whether it only reads the session, and so need not wait for a slow generation."""
    overtakes: bool = False
    """Whether it ends a seek, though it lets a generation finish."""


_EVOLVE = Command(Driver.evolve)


class Worker(QThread):
    replied = Signal(object)
    """Carries a function for the window's thread to call."""
    failed = Signal(object)

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self.setStackSize(16 * 2**20)  # macOS gives 512 kB, which compiling or a deep formula overflows.
        self.slot: tuple[int, Frame] = (0, driver.frame())
        """The newest frame, and how many commands it reflects."""
        self.sent = 0
        self.replies = 0
        """Each is counted before its command shows as done in the slot."""
        self._waiting = self._overtaking = self._urgent = 0
        self._counting = threading.Lock()
        self._driver = driver
        driver.announce = self._announce
        driver.attend = self._attend
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._asides: deque[Command] = deque()
        self._done = 0
        self._rehearsed: Recipe | None = None

    def _announce(self) -> None:
        self.slot = self.slot[0], self._driver.frame()

    def _attend(self) -> None:
        # An urgent command may be about to replace the session that a later one is meant for.
        while self._asides and not self._urgent:
            reply = self._carry_out(self._asides.popleft())
            self._done += 1
            self.slot = self.slot[0] + 1, self._driver.frame()
            if reply is not None:
                self.replied.emit(reply)

    def send(self, command: Command) -> None:
        self.sent += 1
        self._count(command, 1)
        if command.aside:
            self._asides.append(command)
        self._commands.put(command)

    def _count(self, command: Command, change: int) -> None:
        """Work is cut short for as long as any command that outranks it is waiting."""
        with self._counting:
            self._waiting += change
            self._overtaking += change if command.overtakes or command.urgent else 0
            self._urgent += change if command.urgent else 0
            self._driver.awaited[0] = self._waiting > 0
            self._driver.overtaken[0] = self._overtaking > 0
            (interruption.ask if self._urgent else interruption.clear)()

    def finish(self) -> None:
        self._count(Command(Driver.close, urgent=True), 1)
        self._commands.put(None)
        self.wait()
        interruption.clear()

    def run(self) -> None:
        while True:
            try:
                command = self._commands.get(timeout=self._driver.idle_seconds())
            except queue.Empty:
                command = _EVOLVE
            if command is None:
                self._driver.close()
                return
            if command is not _EVOLVE:
                self._count(command, -1)
            if command.aside:
                if not (self._asides and self._asides[0] is command):  # It has been carried out already.
                    continue
                self._asides.popleft()
            reply = self._carry_out(command)
            self._done += command is not _EVOLVE
            self.slot = self._done, self._frame(at_leisure=command is _EVOLVE)
            if reply is not None:
                self.replied.emit(reply)

    def _carry_out(self, command: Command) -> Callable[[], None] | None:
        try:
            result = command.act(self._driver)
        except Exception as error:
            self._driver.pause()
            reply = partial(command.otherwise or self.failed.emit, error)
        else:
            if command.then is None:
                return None
            reply = partial(command.then, result)
        self.replies += 1
        return reply

    def _frame(self, *, at_leisure: bool) -> Frame:
        frame = self._driver.frame()
        try:
            frame = self._driver.studied(frame, at_leisure=at_leisure)
            self._rehearse(frame)
        except Exception as error:
            self._driver.set_studying(False)
            self.failed.emit(error)
        return frame

    def _rehearse(self, frame: Frame) -> None:
        """Draws the desk once for a new recipe, so that any compiling happens here and not in the window.

        A large frame is never drawn on the window's thread."""
        if frame.run.recipe is not self._rehearsed and frame.generation is not None and not is_large(frame):
            self._rehearsed = frame.run.recipe
            for view in (kind() for kind in views() if not kind.needs_past):
                for look in view.looks(frame) or [""]:
                    view.look = look
                    view.picture_now(frame)
