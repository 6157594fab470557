"""The picture that a fitness file draws of a solution. It runs in a worker, and only with consent."""

import threading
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
"""The window waits for a picture. The first also has to load the file."""
_lock = threading.Lock()


class _Studio:
    def __init__(self, code: OwnCode) -> None:
        self._code, self.runner = code, Runner(is_interruptible=False)
        self._drawn: dict[object, Panel | InputError] = {}
        self._given_up: InputError | None = None

    def panel(self, key: object, solution: Any, colour: int) -> Panel | InputError:
        if self._given_up is None and key not in self._drawn:
            seconds = _SECONDS if self._drawn else _FIRST_SECONDS
            request = Request("picture(solution, draw)", [(solution, colour)])
            if len(self._drawn) >= _MOST_KEPT:
                del self._drawn[next(iter(self._drawn))]
            try:
                self._drawn[key] = self.runner.ask(self._code, drawn_by, request, seconds)
            except TimeUp:
                self._given_up = InputError(f"it took more than {seconds} seconds")
            except InputError as crash:
                self._given_up = InputError(crash.cause, crash.place)
        return self._given_up or self._drawn[key]


_studios: dict[Script, _Studio] = {}


def _studio(script: Script) -> _Studio:
    """Two are kept, since the window may show a past generation beside the file as it is now."""
    if script not in _studios:
        if len(_studios) >= 2:
            _studios.pop(next(iter(_studios))).runner.close()
        _studios[script] = _Studio(OwnCode.of_script(script, "picture"))
    return _studios[script]


def close_pictures() -> None:
    """Let go of the processes that draw."""
    with _lock:
        while _studios:
            _studios.popitem()[1].runner.close()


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
            key = digest, scene.genome.tobytes(), scene.colour
            panel = _studio(script).panel(key, solution, scene.colour)
        if isinstance(panel, Panel):
            return Picture([panel], data=usual.data)
        news = f"Your picture failed. {InputError(panel.cause, Path(panel.place).name)}"
    return replace(usual, caption=f"{usual.caption} {news}".strip())
