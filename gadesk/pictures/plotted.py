"""The numbers behind a picture."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gadesk.core.sheets import Cell, Sheet
from gadesk.pictures.picture import Dots, Labels, Line, Mark, Picture


def columns(named: Mapping[str, Any]) -> Sheet:
    return Sheet(list(named), list(zip(*(np.asarray(each).tolist() for each in named.values()), strict=True)))


def _points(mark: Mark) -> Iterator[tuple[Cell, ...]]:
    match mark:
        case Line() | Dots():
            x, y, colours = (
                each.ravel().tolist() for each in np.broadcast_arrays(mark.x, mark.y, mark.colour)
            )
            yield from (
                (colour, *point, None)
                for *point, colour in zip(x, y, colours, strict=True)
                if point[1] == point[1]
            )
        case Labels():
            x, y = (np.broadcast_to(each, len(mark.texts)).tolist() for each in (mark.x, mark.y))
            yield from ((None, *point) for point in zip(x, y, mark.texts, strict=True))


def data_of(picture: Picture) -> Sheet:
    """The picture's own table if it has one. Otherwise a row for each point and text, named as in the
    legend."""
    if picture.data is not None:
        return picture.data()
    names: dict[object, str] = {key.colour: key.text for key in picture.legend}
    rows = {
        (place, names.get(colour), x, y, text): None
        for place, panel in enumerate(picture.panels, 1)
        for mark in panel.marks
        for colour, x, y, text in _points(mark)
    }
    first = picture.panels[0] if len(picture.panels) == 1 else None
    axes = (first.x.name or "x", first.y.name or "y") if first else ("x", "y")
    return (
        Sheet(["Panel", "Series", *axes, "Text"], list(rows))
        if rows
        else Sheet(["Text"], [[picture.caption]])
    )
