"""The population as a matrix of genes."""

from functools import partial

import numpy as np

from gadesk.core.arrays import Integers
from gadesk.core.text import number, percent
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.gui.views.base import DESK, FAMILY, View
from gadesk.pictures.colours import ZERO, Colour
from gadesk.pictures.picture import Axis, Boxes, Cells, Key, Labels, Mark, Panel, Picture, Reading, Rule
from gadesk.workbench.frame import Frame

_MOST_CELLS, _MOST_LETTERED = 2_000_000, 400
_USUAL_TAU, _MOST_BARS = 0.9, 4000
_GALLERY_COLUMNS, _GALLERY_ROWS = 4, 2


class Population(View):
    """The genes of every individual will appear here, a row each, with the best at the top."""

    kind = "population"
    title = "Population"
    order = 3
    pages = (DESK, FAMILY)

    def is_telling(self, frame: Frame) -> bool:
        return len(frame.shown.genomes) > 1 or frame.population_picture() is not None

    def draw(self, frame: Frame) -> Picture:
        own = frame.population_picture()
        if own is not None:
            return own
        return self.matrix(frame) if frame.task.encoding.linear else self._gallery(frame)

    def _gallery(self, frame: Frame) -> Picture:
        """Individuals from evenly spaced ranks, each drawn whole."""
        encoding, size = frame.task.encoding, len(frame.order)
        places = np.unique(np.linspace(0, size - 1, _GALLERY_COLUMNS * _GALLERY_ROWS).astype(int))
        if frame.selected is not None:
            places[np.abs(places - frame.places[frame.selected]).argmin()] = frame.places[frame.selected]
        panels = []
        for index, individual in enumerate(frame.order[places].tolist()):
            genome = frame.shown.genomes[individual]
            outline = Colour.SELECTED if individual == frame.selected else Colour.FAINT
            title = f"{places[index] + 1:,}: {number(frame.shown.scores[individual, OBJECTIVE], 3)}"
            title += f", island {frame.island_of(individual)}" if len(frame.islands) > 1 else ""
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
        return Picture(panels, caption, encoding.legend, data=frame.table)

    def matrix(self, frame: Frame) -> Picture:
        genomes, encoding = frame.shown.genomes, frame.task.encoding
        size, length = genomes.shape
        ranks, genes = (size + 0.5, 0.5), (0.5, length + 0.5)

        def read(_: float, rank: float) -> Reading | None:
            return frame.reading(frame.arrangement[round(rank) - 1]) if 1 <= round(rank) <= size else None

        rows = frame.arrangement[:: 1 + genomes.size // _MOST_CELLS]
        colours = encoding.colours(genomes[rows])
        matrix: list[Mark] = [Cells(colours, genes, ranks[::-1], ruled=True)]
        if genomes.size <= _MOST_LETTERED:
            row, gene = np.divmod(np.arange(genomes.size), length)
            texts = [allele for genome in genomes[rows] for allele in encoding.alleles(genome)]
            matrix.append(Labels(gene + 1, row + 1, texts, room=(1, 1), on=colours.ravel()))
        if frame.selected is not None:
            rank = frame.seats[frame.selected] + 1
            matrix.append(Boxes(genes[0], rank + 0.5, genes[1], rank - 0.5, None, Colour.SELECTED))

        up, arrivals = Axis(*ranks, "Rank", whole=True), _arrivals(frame)
        islands = frame.islands
        if len(islands) > 1:
            matrix.append(
                Boxes(
                    genes[0],
                    [each.stop + 0.5 for each in islands],
                    genes[1],
                    [each.start + 0.5 for each in islands],
                    None,
                    Colour.CROSSOVER,
                )
            )
            matrix.append(Boxes(genes[0], arrivals + 1.5, genes[1], arrivals + 0.5, None, Colour.MUTATION))
            names = [((each.start + each.stop + 1) / 2, str(place)) for place, each in enumerate(islands, 1)]
            up = Axis(*ranks, "Island", ticks=names[:: 1 + len(names) // 9])
        values = np.clip(frame.shown.scores[frame.arrangement, OBJECTIVE], -1e300, 1e300)
        low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
        middles, half = np.arange(1, size + 1), 0.42 if size <= 40 else 0.5
        bars = Boxes(0, middles + half, values, middles - half, frame.colours[frame.arrangement])

        scale = Labels(
            [1, 0],
            1,
            [f"{each:.3g}" if abs(each) >= 1e6 else number(each, 3) for each in (high, low)],
            Colour.MUTED,
            anchor=([1, 0], 0),
        )

        tau = frame.recipe.stop.convergence or _USUAL_TAU
        panels = [
            Panel(matrix, Axis(*genes), up, stretch=(7, 5), read=read),
            Panel([bars], Axis(low, high if high > low else 1), Axis(*ranks), (0, 1), (7, 1), read=read),
            _profile(frame, genes, tau),
            Panel([scale], Axis(0, 1), Axis(0, 1), (1, 1), (2, 1)),
        ]
        legend = [
            *encoding.legend,
            Key(frame.task.goals[0].name.lower(), Colour.POPULATION),
            Key(f"convergence level {tau:g}", Colour.GOAL, "dashes"),
        ]
        if len(arrivals):
            legend.append(Key("just migrated", Colour.MUTATION, "line"))
        invalid = int(np.isnan(values).sum())
        if invalid:
            legend.append(Key(f"{invalid:,} invalid", Colour.FAULT))
        return Picture(panels, legend=legend, data=frame.table)


def _arrivals(frame: Frame) -> Integers:
    """The places of those who have just come from another island."""
    moves = frame.shown.broods[-1].migration if frame.shown.broods else None
    return np.empty(0, np.int64) if moves is None else frame.seats[moves != np.arange(len(moves))]


def _profile(frame: Frame, genes: tuple[float, float], tau: float) -> Panel:
    encoding = frame.task.encoding
    shares, stride = encoding.profile(frame.shown.genomes), 1 + encoding.length // _MOST_BARS
    middles, half = np.arange(1, len(shares) + 1, stride), 0.42 if len(shares) <= 64 else 0.5 * stride
    marks: list[Mark] = [
        Boxes(middles - half, 0, middles + half, shares[::stride], ZERO + 22),
        Rule("y", encoding.thresholds(tau), Colour.GOAL),
    ]
    name = encoding.gene.capitalize()

    def read(gene: float, _: float) -> Reading | None:
        if not 1 <= round(gene) <= len(shares):
            return None
        return Reading(f"{name} {round(gene):,}\n{encoding.profile_name}: {percent(shares[round(gene) - 1])}")

    across = Axis(*genes, f"{name} number (bars show the {encoding.profile_name.lower()})", whole=True)
    return Panel(marks, across, Axis(0, 1.15, "", ticks=[(0, "0"), (1, "1")]), (1, 0), (2, 5), read=read)
