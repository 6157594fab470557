"""Drawing each variable's range as a bar, with a solution's place on it."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.encodings.base import Encoding
from gadesk.encodings.values import Values
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Boxes, Dots, Key, Labels, Mark, Panel, Picture
from gadesk.pictures.scene import Scene

MOST_DRAWN = 40


def ranges_picture(
    encoding: Encoding, scene: Scene, labels: Sequence[str], present: Genomes | None = None, caption: str = ""
) -> Picture:
    """`labels` name the first variables, which are the ones drawn."""
    low, high = encoding.bounds[:2] if isinstance(encoding, Values) else (0, encoding.choices[0] - 1)
    rows = np.arange(len(labels))

    def dots(genomes: Genomes, colour: int, size: float, hollow: bool = False) -> Dots:
        shares = ((genomes - low) / np.where(high > low, high - low, 1))[:, : len(rows)]
        return Dots(shares.ravel(), np.tile(rows, len(genomes)), colour, size, hollow, (np.inf, 1.3))

    marks: list[Mark] = [
        Boxes(0, rows + 0.08, 1, rows - 0.08, Colour.FAINT),
        dots(scene.population[:200], Colour.POPULATION, 5),
        dots(scene.genome[None], scene.colour, 13),
    ]
    legend = [Key("this solution", scene.colour, "dot"), Key("population", Colour.POPULATION, "dot")]
    if present is not None:
        marks.append(dots(present, Colour.GOAL, 17, hollow=True))
        legend.append(Key("present design", Colour.GOAL, "ring"))
    up = Axis(len(rows) - 0.5, -0.5)
    across = Axis(-0.06, 1.12, "", ticks=[(0, "lowest"), (1, "highest")])
    room = 2 if max(map(len, labels)) <= 20 else 5  # Cells have longer names than typed variables do.
    names = Panel([Labels(0, rows, labels, anchor=(0, 0.5))], Axis(0, 1), up, stretch=(1, room))
    return Picture([names, Panel(marks, across, up, (0, 1), (1, 5))], caption, legend)
