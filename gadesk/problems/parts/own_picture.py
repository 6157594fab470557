"""The picture that a fitness file draws of a solution. It runs in a worker, and only with consent."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from gadesk.core.errors import InputError
from gadesk.evaluation.own.calling import Request
from gadesk.evaluation.own.code import OwnCode, functions_of
from gadesk.evaluation.own.pen import drawn_by
from gadesk.evaluation.own.running import Runner
from gadesk.evaluation.python.script import Script
from gadesk.evaluation.python.watchdog import TimeUp
from gadesk.pictures.picture import Panel, Picture
from gadesk.pictures.scene import Scene

OWN_LOOK = "Your picture"
_FIRST_SECONDS, _SECONDS, _MOST_KEPT = 20, 2, 64
"""An export waits for a picture. The first also has to load the file."""
_UNNOTICED_SECONDS = 0.04
_lock = threading.Lock()


class _PictureThread:
    """It draws one picture at a time, on a thread of its own."""

    def __init__(self, code: OwnCode) -> None:
        self._code, self._runner = code, Runner(is_interruptible=False)
        self._thread = ThreadPoolExecutor(1)
        self._drawings: dict[object, Future[Panel | InputError]] = {}
        self._given_up: InputError | None = None
        self._has_loaded = False
        self.latest: Panel | InputError | None = None

    @property
    def is_busy(self) -> bool:
        return not all(each.done() for each in self._drawings.values())

    def drawing(self, key: object, solution: Any, scene: Scene) -> Future[Panel | InputError] | None:
        """In a hurry none is queued behind another, since it would be out of date by its turn."""
        if key not in self._drawings and not (scene.hurried and self.is_busy):
            if len(self._drawings) >= _MOST_KEPT:
                del self._drawings[next(iter(self._drawings))]
            self._drawings[key] = self._thread.submit(self._draw, solution, scene.colour)
        return self._drawings.get(key)

    def _draw(self, solution: Any, colour: int) -> Panel | InputError:
        seconds, self._has_loaded = _SECONDS if self._has_loaded else _FIRST_SECONDS, True
        request = Request("picture(solution, draw)", [(solution, colour)])
        try:
            drawn = self._given_up or self._runner.ask(self._code, drawn_by, request, seconds)
        except TimeUp:
            drawn = self._given_up = InputError(f"it took more than {seconds} seconds")
        except InputError as crash:
            drawn = self._given_up = InputError(crash.cause, crash.place)
        self.latest = drawn
        return drawn

    def close(self) -> None:
        self._thread.submit(self._runner.close)
        self._thread.shutdown(wait=not self.is_busy)


_studios: dict[Script, _PictureThread] = {}


def _studio(script: Script) -> _PictureThread:
    """Two are kept, since the window may show a past generation beside the file as it is now."""
    if script not in _studios:
        if len(_studios) >= 2:
            _studios.pop(next(iter(_studios))).close()
        _studios[script] = _PictureThread(OwnCode.of_script(script, "picture"))
    return _studios[script]


def close_pictures() -> None:
    """Let go of the processes that draw."""
    with _lock:
        while _studios:
            _studios.popitem()[1].close()


def has_picture(script: Script) -> bool:
    try:
        return "picture" in script.source and "picture" in functions_of(script)
    except InputError:  # Running it will name the line.
        return False


def own_picture(script: Script, solution: Any, scene: Scene, usual: Picture, digest: str) -> Picture:
    """Where there is none, the usual picture says why."""
    if not OwnCode.of_script(script, "picture").may_run:
        news = "The file's own picture appears once you have let its code run."
    else:
        with _lock:
            key, studio = (digest, scene.genome.tobytes(), scene.colour), _studio(script)
            was_busy, drawing = studio.is_busy, studio.drawing(key, solution, scene)
        if drawing is not None and scene.hurried and not was_busy:
            wait([drawing], _UNNOTICED_SECONDS)
        if drawing is None or (scene.hurried and not drawing.done()):
            return _meanwhile(studio.latest, usual)
        panel = drawing.result()
        if isinstance(panel, Panel):
            return Picture([panel], data=usual.data)
        news = f"Your picture failed. {InputError(panel.cause, Path(panel.place).name)}"
    return replace(usual, caption=f"{usual.caption} {news}".strip())


def _meanwhile(latest: Panel | InputError | None, usual: Picture) -> Picture:
    if isinstance(latest, Panel):
        caption = "This picture is of an earlier solution; the next is being drawn."
        return Picture([latest], caption, data=usual.data, unfinished=True)
    return replace(usual, caption=f"{usual.caption} Your picture is being drawn.".strip(), unfinished=True)
