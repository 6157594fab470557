"""Draws named variables: a grid for one with two indices, and otherwise each one's place in its range."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.text import number, shorten
from gadesk.encodings.values import Values
from gadesk.formulas.sets import IndexSet, names_at
from gadesk.pictures.colours import Colour, Scale, either, shade
from gadesk.pictures.picture import Axis, Cells, Labels, Mark, Panel, Picture, Reading
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.ranges import ranges_picture
from gadesk.problems.parts.variables import Layout, Variable

_MOST_TICKS = 30
_MOST_WRITTEN = 600


def values_picture(
    layout: Layout, scene: Scene, labels: Sequence[str], present: Genomes | None, caption: str = ""
) -> Picture:
    variable, span = max(layout.groups, key=lambda group: group[0].size)
    if len(variable.shape) == 2 and 2 * variable.size > layout.length:
        return Picture([_grid(variable, layout.inputs(scene.genome[None])[span, 0], scene.colour)], caption)
    encoding = layout.encoding()
    is_coded = encoding.length != layout.length
    if not is_coded and all(each.type not in ("pick", "shares") for each, _ in layout.groups):
        return ranges_picture(encoding, scene, labels, present, caption)

    def plain(genomes: Genomes) -> Floats:
        """The genes that give these values as they stand."""
        values = layout.inputs(genomes)
        columns = [
            values[span] / (each.step or 1)
            if each.shares
            else np.apply_along_axis(each.genes_near, 0, values[span])
            for each, span in layout.spans
        ]
        return np.concatenate(columns).T

    shown = replace(scene, genome=plain(scene.genome[None])[0], population=plain(scene.population[:200]))
    ranges = Values(layout.length, *zip(*layout.gene_bounds, strict=True))
    return ranges_picture(ranges, shown, labels, None if present is None else plain(present), caption)


def _ticks(members: IndexSet) -> list[tuple[float, str]]:
    places = range(0, len(members), len(members) // _MOST_TICKS + 1)
    return [(place + 0.5, shorten(members.name(place), 16)) for place in places]


def _grid(variable: Variable, values: Floats, colour: int) -> Panel:
    rows, columns = variable.shape
    texts = [each if isinstance(each, str) else number(each, 4) for each in variable.shown_values(values)]
    colours = either(values != 0, colour, Colour.FAINT)
    if variable.type != "yes_no":
        colours = shade(Scale.GENE, 0.6 * (values - values.min()) / (np.ptp(values) or 1))
    marks: list[Mark] = [Cells(colours.reshape(len(rows), -1), (0, len(columns)), (0, len(rows)), ruled=True)]
    if variable.type != "yes_no" and variable.size <= _MOST_WRITTEN:
        down, across = np.divmod(np.arange(variable.size), len(columns))
        marks.append(Labels(across + 0.5, down + 0.5, texts, room=(1, 1), on=colours))

    def read(x: float, y: float) -> Reading | None:
        if not (0 <= x < len(columns) and 0 <= y < len(rows)):
            return None
        where = names_at(variable.shape, (int(y), int(x)))
        return Reading(f"{variable.name}[{where}] = {texts[int(y) * len(columns) + int(x)]}")

    across_axis = Axis(0, len(columns), variable.label or variable.name, ticks=_ticks(columns))
    return Panel(marks, across_axis, Axis(len(rows), 0, "", ticks=_ticks(rows)), read=read)
