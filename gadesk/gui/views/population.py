"""The population as a matrix of genes."""

from functools import partial

import numpy as np

from gadesk.core.colours import ZERO, Colour
from gadesk.core.picture import Axis, Boxes, Cells, Key, Labels, Mark, Panel, Picture, Reading, Rule
from gadesk.core.scores import OBJECTIVE
from gadesk.core.text import number, percent
from gadesk.gui.frame import Frame
from gadesk.gui.views.base import DESK, FAMILY, View

_MOST_CELLS, _MOST_LETTERED = 2_000_000, 400
_USUAL_TAU = 0.9
_GALLERY_COLUMNS, _GALLERY_ROWS = 4, 2


class Population(View):
    """The genes of every individual will appear here, a row each, with the best at the top."""

    kind = "population"
    title = "Population"
    order = 3
    pages = (DESK, FAMILY)

    def draw(self, frame: Frame) -> Picture:
        return self.matrix(frame) if frame.problem.encoding.linear else self._gallery(frame)

    def _gallery(self, frame: Frame) -> Picture:
        """Individuals from evenly spaced ranks, each drawn whole."""
        encoding, size = frame.problem.encoding, len(frame.order)
        places = np.unique(np.linspace(0, size - 1, _GALLERY_COLUMNS * _GALLERY_ROWS).astype(int))
        if frame.selected is not None:
            places[np.abs(places - frame.places[frame.selected]).argmin()] = frame.places[frame.selected]
        panels = []
        for index, individual in enumerate(frame.order[places].tolist()):
            genome = frame.shown.genomes[individual]
            outline = Colour.SELECTED if individual == frame.selected else Colour.FAINT
            title = f"{places[index] + 1:,}: {number(frame.shown.scores[individual, OBJECTIVE], 3)}"
            marks = [
                Boxes(-0.04, -0.03, 1.04, 1.22, None, outline),
                *encoding.figure(genome, encoding.colours(genome)),
                Labels(0.5, 1.11, [title]),
            ]
            read = partial(lambda individual, *_: frame.reading(individual), individual)
            panels.append(
                Panel(marks, Axis(-0.05, 1.05), Axis(-0.04, 1.23), divmod(index, _GALLERY_COLUMNS), read=read)
            )
        caption = f"{len(panels)} of {size:,}, from best to worst, each with its rank and score."
        return Picture(panels, caption, encoding.legend)

    def matrix(self, frame: Frame) -> Picture:
        genomes, encoding = frame.shown.genomes, frame.problem.encoding
        size, length = genomes.shape
        ranks, genes = (size + 0.5, 0.5), (0.5, length + 0.5)

        def read(_: float, rank: float) -> Reading | None:
            return frame.reading(frame.order[round(rank) - 1]) if 1 <= round(rank) <= size else None

        rows = frame.order[:: 1 + genomes.size // _MOST_CELLS]
        colours = encoding.colours(genomes[rows])
        matrix: list[Mark] = [Cells(colours, genes, ranks[::-1], ruled=True)]
        if genomes.size <= _MOST_LETTERED:
            row, gene = np.divmod(np.arange(genomes.size), length)
            texts = [allele for genome in genomes[rows] for allele in encoding.alleles(genome)]
            matrix.append(Labels(gene + 1, row + 1, texts, room=(1, 1), on=colours.ravel()))
        if frame.selected is not None:
            rank = frame.places[frame.selected] + 1
            matrix.append(Boxes(genes[0], rank + 0.5, genes[1], rank - 0.5, None, Colour.SELECTED))

        values = np.clip(frame.shown.scores[frame.order, OBJECTIVE], -1e300, 1e300)
        low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
        middles, half = np.arange(1, size + 1), 0.42 if size <= 40 else 0.5
        bars = Boxes(0, middles + half, values, middles - half, frame.colours[frame.order])

        scale = Labels([1, 0], 1, [number(high, 3), number(low, 3)], Colour.MUTED, anchor=([1, 0], 0))

        tau = frame.recipe.stop.convergence or _USUAL_TAU
        panels = [
            Panel(matrix, Axis(*genes), Axis(*ranks, "Rank", whole=True), stretch=(7, 5), read=read),
            Panel([bars], Axis(low, high if high > low else 1), Axis(*ranks), (0, 1), (7, 1), read=read),
            _profile(frame, genes, tau),
            Panel([scale], Axis(0, 1), Axis(0, 1), (1, 1), (2, 1)),
        ]
        legend = [
            *encoding.legend,
            Key(frame.problem.objective_names[0].lower(), Colour.POPULATION),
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

    across = Axis(*genes, f"{name} number (bars: {encoding.profile_name.lower()})", whole=True)
    return Panel(marks, across, Axis(0, 1.15, "", ticks=[(0, "0"), (1, "1")]), (1, 0), (2, 5), read=read)
