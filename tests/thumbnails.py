"""Makes the start page's pictures from real runs: `python -m tests.thumbnails [KIND...]`."""

import sys
from dataclasses import replace
from typing import Any, NamedTuple

from gadesk.engine.resolve import revise
from gadesk.gui.launch import start_unseen
from gadesk.pictures.picture import Axis, Labels, Picture
from gadesk.storage.session import Session
from gadesk.workbench.frame import Frame
from gadesk.workbench.gallery import demonstrations, thumbnail_file
from tests.benchmarks.demonstrations import finished, recipe_of


class Shot(NamedTuple):
    """What makes a problem's picture tell most when it is small."""

    changes: dict[str, Any] | None = None
    panel: int = 0
    look: int = 0
    state: Any = None
    text: float = 0
    """How much its labels are enlarged. With 0 they are left out."""
    across: tuple[float, float] | None = None
    """The part that is shown."""


_SHOTS = {
    "onemax": Shot({"problem.length": 50, "stop.generations": 3}, text=1.5),
    "date": Shot({"stop.generations": 1}),
    "phrase": Shot({"problem.phrase": "evolve", "stop.generations": 4}, text=2.6, across=(0, 6)),
    "knapsack": Shot(panel=1),
    "changing_knapsack": Shot(panel=1),
    "royal_road": Shot({"stop.generations": 8}),
    "function": Shot({"stop.generations": 1}),
    "queens": Shot({"problem.queens": 6}),
    "maze": Shot({"problem.size": 4}),
    "symbolic_regression": Shot(text=1.3),
    "rules": Shot(look=1, text=1.5),
    "tic_tac_toe": Shot(state=(1, 2, 0, 0, 1, 0, 2, 0, 1)),
    "prisoners_dilemma": Shot({"stop.generations": 10}),
    "auction": Shot({"stop.generations": 2}),
}


def picture_of(kind, shot):
    """One panel of the best solution's picture, without the axes and the text around it."""
    from gadesk.gui.views.solution import Solution

    recipe = recipe_of(kind)
    frame = Frame.of(Session.of(finished(revise(recipe, shot.changes or {}))))
    view = Solution()
    view.look, view.state = (view.looks(frame) or ("",))[shot.look], shot.state
    panel = view.draw(frame).panels[shot.panel]
    marks = [mark for mark in panel.marks if shot.text or not isinstance(mark, Labels)]
    across, up = (replace(axis, name=None, ticks=None) for axis in (panel.x, panel.y))
    across = Axis(*shot.across) if shot.across else across
    return Picture([replace(panel, marks=marks, x=across, y=up, cell=(0, 0))])


def main(kinds):
    start_unseen()
    from PySide6.QtCore import Qt

    from gadesk.gui.drawing.export import FigureLayout, Part
    from gadesk.gui.pages.start.buttons import THUMBNAIL

    inches = THUMBNAIL.toSizeF() / 96
    for kind in kinds or [problem.kind for members in demonstrations().values() for problem in members]:
        shot = _SHOTS.get(kind, Shot())
        parts, points = [Part(kind, picture_of(kind, shot))], 9 * (shot.text or 1.5)
        for dark in (False, True):
            image = FigureLayout(parts, inches.width(), inches.height(), 288, points, dark=dark).image()
            image = image.scaled(THUMBNAIL, mode=Qt.TransformationMode.SmoothTransformation)
            image.save(
                str(thumbnail_file(kind, dark=dark)), quality=0
            )  # For a PNG, that is the smallest file.


if __name__ == "__main__":
    main(sys.argv[1:])
