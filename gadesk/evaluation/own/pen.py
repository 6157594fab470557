"""What a user's `picture(solution, draw)` draws with. It gathers plain marks for the one canvas."""

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.evaluation.own.calling import Caller, Request
from gadesk.pictures.colours import Colour, Scale, category, shade
from gadesk.pictures.picture import Axis, Boxes, Cells, Dots, Labels, Line, Mark, Panel, Polygons

_MOST_MARKS, _MOST_POINTS = 2000, 1_000_000


class Pen:
    """A `colour` is a whole number that tells things apart. Without one, a mark has the solution's colour."""

    def __init__(self, colour: int) -> None:
        self._colour = colour
        self._marks: list[Mark] = []
        self._corners: list[Floats] = []
        self._points = 0
        self._names: tuple[str | None, str | None] = None, None
        self._is_square = False

    def line(self, x: ArrayLike, y: ArrayLike, colour: int | None = None) -> None:
        self._marks.append(Line(*self._placed(x, y), self._paint(colour), 2))

    def dots(self, x: ArrayLike, y: ArrayLike, colour: int | None = None) -> None:
        self._marks.append(Dots(*self._placed(x, y), self._paint(colour), 9))

    def polygon(self, x: ArrayLike, y: ArrayLike, colour: int | None = None) -> None:
        corners = np.stack(self._placed(x, y), axis=1)
        self._marks.append(
            Polygons([corners[np.isfinite(corners).all(axis=1)]], self._paint(colour), Colour.PAPER)
        )

    def bars(self, heights: ArrayLike, colour: int | None = None) -> None:
        x, y = self._placed(np.arange(np.size(heights)), heights)
        self._placed([-0.5, len(x) - 0.5], 0)
        self._marks.append(Boxes(x - 0.4, 0 * x, x + 0.4, np.nan_to_num(y), self._paint(colour)))

    def text(self, x: float, y: float, words: object) -> None:
        self._marks.append(Labels(*self._placed(float(x), float(y)), [str(words)[:200]]))

    def grid(self, values: ArrayLike) -> None:
        """A cell for each number of a table, with the first row on top. Higher numbers are brighter."""
        table = np.atleast_2d(np.asarray(values, float))
        if table.ndim != 2 or not 0 < table.size <= _MOST_POINTS or not np.isfinite(table).all():
            raise ValueError(f"a grid needs rows of finite numbers, at most {_MOST_POINTS:,} in all")
        rows, columns = table.shape
        self._placed([0, columns], [0, rows])
        shares = (table - table.min()) / (np.ptp(table) or 1)
        self._marks.append(Cells(shade(Scale.GENE, shares), (0, columns), (rows, 0), ruled=True))

    def axes(self, x: str | None = None, y: str | None = None, *, equal: bool = False) -> None:
        """An axis is drawn if it has a name. With `equal`, a unit is as long on one as on the other."""
        self._names = (None if x is None else str(x), None if y is None else str(y))
        self._is_square = bool(equal)

    def _paint(self, colour: int | None) -> int:
        if colour is not None and not isinstance(colour, int | np.integer):
            raise TypeError(f"a colour is a whole number, such as 0 or 1, and not {colour!r}")
        return self._colour if colour is None else int(category(colour))

    def _placed(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        points = np.stack(np.broadcast_arrays(np.ravel(x).astype(float), np.ravel(y).astype(float)))
        points[~(np.abs(points) < 1e150)] = np.nan
        self._points += points.shape[1]
        if len(self._marks) >= _MOST_MARKS or self._points > _MOST_POINTS:
            raise ValueError(f"a picture may have {_MOST_MARKS:,} marks and {_MOST_POINTS:,} points")
        self._corners.append(points[:, np.isfinite(points).all(axis=0)])
        return points[0], points[1]

    def panel(self) -> Panel | None:
        corners = np.concatenate([np.empty((2, 0)), *self._corners], axis=1)
        if not corners.size:
            return None
        across, up = (
            Axis.around(float(values.min()), float(values.max()), name)
            for values, name in zip(corners, self._names, strict=True)
        )
        return Panel(self._marks, across, up, square=self._is_square)


def drawn_by(caller: Caller, request: Request) -> Panel | InputError:
    """The request's one call holds the solution and its colour."""
    ((solution, colour),) = request.calls
    pen = Pen(colour)
    fault = caller.call(request._replace(calls=[(solution, pen)])).fault
    return fault or pen.panel() or InputError("it drew nothing")
