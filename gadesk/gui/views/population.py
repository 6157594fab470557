"""The population as a matrix of genes."""

import numpy as np

from gadesk.core.colours import ZERO, Colour
from gadesk.core.picture import Axis, Boxes, Cells, Key, Mark, Panel, Picture, Reading, Rule
from gadesk.core.scores import OBJECTIVE
from gadesk.core.text import percent
from gadesk.gui.frame import Frame
from gadesk.gui.views.base import View

_MOST_CELLS = 2_000_000
_USUAL_TAU = 0.9


class Population(View):
    """The genes of every individual will appear here, a row each, with the best at the top."""

    kind = "population"
    title = "Population"
    order = 3

    def draw(self, frame: Frame) -> Picture:
        genomes, encoding = frame.shown.genomes, frame.problem.encoding
        size, length = genomes.shape
        ranks, genes = (size + 0.5, 0.5), (0.5, length + 0.5)

        def read(_: float, rank: float) -> Reading | None:
            return frame.reading(frame.order[round(rank) - 1]) if 1 <= round(rank) <= size else None

        rows = frame.order[:: 1 + genomes.size // _MOST_CELLS]
        matrix: list[Mark] = [Cells(encoding.colours(genomes[rows]), genes, ranks[::-1], ruled=True)]
        if frame.selected is not None:
            rank = frame.places[frame.selected] + 1
            matrix.append(Boxes(genes[0], rank + 0.5, genes[1], rank - 0.5, None, Colour.SELECTED))

        values = np.clip(frame.shown.scores[frame.order, OBJECTIVE], -1e300, 1e300)
        low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
        middles, half = np.arange(1, size + 1), 0.42 if size <= 40 else 0.5
        bars = Boxes(0, middles + half, values, middles - half, frame.colours[frame.order])

        tau = frame.recipe.stop.convergence or _USUAL_TAU
        panels = [
            Panel(matrix, Axis(*genes), Axis(*ranks, "Rank", whole=True), stretch=(7, 5), read=read),
            Panel([bars], Axis(low, high if high > low else 1), Axis(*ranks), (0, 1), (7, 1), read=read),
            _profile(frame, genes, tau),
        ]
        legend = [
            *encoding.legend,
            Key(frame.problem.quantity.lower(), Colour.POPULATION),
            Key(f"tau {tau:g}", Colour.GOAL, "dashes"),
        ]
        if invalid := int(np.isnan(values).sum()):
            legend.append(Key(f"{invalid:,} invalid", Colour.FAULT))
        return Picture(panels, legend=legend)


def _profile(frame: Frame, genes: tuple[float, float], tau: float) -> Panel:
    encoding = frame.problem.encoding
    shares = encoding.profile(frame.shown.genomes)
    middles, half = np.arange(1, len(shares) + 1), 0.42 if len(shares) <= 64 else 0.5
    marks: list[Mark] = [
        Boxes(middles - half, 0, middles + half, shares, ZERO + 22),
        Rule("y", encoding.thresholds(tau), Colour.GOAL),
    ]
    name = encoding.gene.capitalize()

    def read(gene: float, _: float) -> Reading | None:
        if not 1 <= round(gene) <= len(shares):
            return None
        return Reading(f"{name} {round(gene):,}\n{encoding.profile_name}: {percent(shares[round(gene) - 1])}")

    across = Axis(*genes, f"{encoding.profile_name} at each {encoding.gene}", whole=True)
    return Panel(marks, across, Axis(0, 1.15, "", ticks=[(0, "0"), (1, "1")]), (1, 0), (2, 5), read=read)
