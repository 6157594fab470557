"""Makes the start page's pictures from real runs: `python -m tests.thumbnails [KIND...]`."""

import sys
from dataclasses import replace

from gadesk.gui.launch import start_unseen
from gadesk.pictures.picture import Labels, Picture
from gadesk.storage.session import Session
from gadesk.workbench.frame import Frame
from gadesk.workbench.gallery import demonstrations, thumbnail_file
from tests.benchmarks.demonstrations import finished, recipe_of

_EXAMPLES = {"function": "function rastrigin"}
_STOPPED_EARLY = {"onemax": 6, "royal_road": 20, "function": 2}
"""A picture of nothing but ones would say little."""
_PANELS = {}
_MAGNIFICATIONS = {"onemax": 1.5, "date": 1.3, "phrase": 1.5, "symbolic_regression": 1.3}


def picture_of(kind):
    """One panel of the best solution's picture, without the axes and the text around it."""
    from gadesk.engine.resolve import revise
    from gadesk.gui.views.solution import Solution

    recipe = recipe_of(_EXAMPLES.get(kind, kind))
    if kind in _STOPPED_EARLY:
        recipe = revise(recipe, {"stop.generations": _STOPPED_EARLY[kind]})
    panel = Solution().draw(Frame.of(Session.of(finished(recipe)))).panels[_PANELS.get(kind, 0)]
    marks = [mark for mark in panel.marks if kind in _MAGNIFICATIONS or not isinstance(mark, Labels)]
    across, up = (replace(axis, name=None, ticks=None) for axis in (panel.x, panel.y))
    return Picture([replace(panel, marks=marks, x=across, y=up, cell=(0, 0))])


def main(kinds):
    start_unseen()
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QImage

    from gadesk.gui.drawing.export import FigureLayout, Part
    from gadesk.gui.pages.start.buttons import THUMBNAIL

    inches = THUMBNAIL.toSizeF() / 96
    for kind in kinds or [problem.kind for members in demonstrations().values() for problem in members]:
        part = Part(kind, picture_of(kind))
        for dark in (False, True):
            points = 9 * _MAGNIFICATIONS.get(kind, 1.3)
            image = FigureLayout([part], inches.width(), inches.height(), 288, points, dark=dark).image()
            image = image.scaled(THUMBNAIL, mode=Qt.TransformationMode.SmoothTransformation)
            path = thumbnail_file(kind, dark=dark)
            path.parent.mkdir(exist_ok=True)
            image.convertToFormat(QImage.Format.Format_RGB888).save(str(path), quality=0)


if __name__ == "__main__":
    main(sys.argv[1:])
