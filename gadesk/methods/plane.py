"""A search for numbers on its landscape: over the whole ranges, and in a close-up that follows it.

Positions are shares of the ranges. With more than two variables, points are projected onto two of them, and
the ground is the cut through the search's centre.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.text import number
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, tabulate
from gadesk.evaluation.task import Task
from gadesk.methods.state import State
from gadesk.pictures.colours import Colour
from gadesk.pictures.contours import HEIGHTS, bell, contours, ellipse, rimmed_dots, rimmed_line
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Cells,
    Gesture,
    Key,
    Line,
    Mark,
    Panel,
    Picture,
    Reaction,
    Reading,
    nearest,
)
from gadesk.pictures.scene import Scene

DISTRIBUTION = "Search distribution"
NOT_YET = Picture(caption="The first points are random. The next step starts from the best.", waiting=True)
_MOST_POINTS, _MOST_NANOSECONDS = 500, 5e6
_COARSEST, _FINEST = 24, 160


def step_size(of: Callable[[State], float]) -> tuple[Measure[State], ...]:
    """The measure of a search's typical step along one variable, as a share of its range."""
    return (Measure("step_size", "Step size", of, logarithmic=True),)


@dataclass(frozen=True)
class Plane:
    task: Task
    scene: Scene
    centre: Floats

    @property
    def _encoding(self) -> Values:
        return cast(Values, self.task.encoding)

    @cached_property
    def _free(self) -> Integers:
        free = np.flatnonzero(self._encoding.bounds.high > self._encoding.bounds.low)
        return free if len(free) else np.arange(1)

    @cached_property
    def genes(self) -> Integers:
        """The one or two on show. Each click moves on by one."""
        return np.roll(self._free, -(self.scene.state or 0) if len(self._free) > 2 else 0)[:2]

    def distribution(self, covariance: Floats) -> Picture:
        """`covariance` is that of the `genes`."""
        centre, deviation = self.centre[self.genes], math.sqrt(covariance.diagonal().max())
        if len(centre) == 1:
            return self._picture(bell(centre[0], deviation), 3 * deviation, "next points", "")
        caption = "The ellipse lies two standard deviations from the centre. "
        return self._picture(ellipse(centre, covariance, 2), 2.5 * deviation, "next points", caption)

    def path(self, points: Floats) -> Picture:
        """`points` lead up to the centre."""
        points = points[:, self.genes]
        reach = 1.3 * float(np.abs(points[-5:] - points[-1]).max()) or 0.25
        return self._picture(points, reach, "path", "")

    def _picture(self, line: Floats, reach: float, name: str, caption: str) -> Picture:
        # The close-up changes in jumps, so that the search can be seen to move and shrink within it.
        zoom = 1
        while zoom * 4 * reach <= 0.5 and zoom < 2**42:
            zoom *= 4
        corner = np.round(self.centre[self.genes] * 8 * zoom) / (8 * zoom) - 0.5 / zoom
        corner = corner.clip(0, 1 - 1 / zoom)

        whole, close = self._panel(line, 0 * corner, 1), self._panel(line, corner, zoom)
        (left, bottom), (right, top) = np.append(corner, 0)[:2], np.append(corner + 1 / zoom, 1)[:2]
        frame = [Boxes(left, bottom, right, top, None, Colour.INK)] if zoom > 1 else []
        named = [self._axis(gene) for gene in self.genes.tolist()]
        whole = replace(whole, marks=[*whole.marks, *frame], x=named[0], y=[*named, whole.y][1])
        scale = f"Enlarged {number(zoom, 3)} times" if zoom > 1 else "Not yet enlarged"
        close = replace(close, x=Axis(0, 1, scale, ticks=()), cell=(0, 1))

        legend = [Key(name, Colour.MUTATION, "line"), Key("just scored", Colour.POPULATION, "dot")]
        if self._side and len(self.genes) == 2:
            legend += HEIGHTS
            caption += "Infeasible ground is blank. " if self.task.constraints.count else ""
        advice = ""
        if len(self._free) > 2:
            caption += f"Two of {len(self._free):,} variables are shown."
            advice = "Click the left map for others."
            whole = replace(whole, react=self._next_pair)
        return Picture([whole, close], caption.strip(), legend, advice=advice)

    def _next_pair(self, gesture: Gesture) -> Reaction:
        return Reaction((self.scene.state or 0) + (gesture.kind == "click"))

    def _axis(self, gene: int) -> Axis:
        if named := self.task.gene_axis(gene):
            return Axis(0, 1, named[0], ticks=named[1])
        if self.task.is_model:  # A gene need not be in the units of the user's variable.
            return Axis(0, 1, f"Variable {gene + 1:,}", ticks=[(0, "low"), (1, "high")])
        low, high = self._encoding.low[gene], self._encoding.high[gene]
        ticks = [(share, number(low + share * (high - low), 3)) for share in (0, 0.5, 1)]
        return Axis(0, 1, f"x{gene + 1}", ticks=ticks)

    def _panel(self, line: Floats, corner: Floats, zoom: int) -> Panel:
        def placed(points: Floats) -> Floats:
            """With one variable, points lie on the floor unless they have a height."""
            points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
            points[:, : len(corner)] = ((points[:, : len(corner)] - corner) * zoom).clip(-50, 50)
            return points

        scene, shares = self.scene, self._encoding.shares
        points = placed(shares(scene.population[:_MOST_POINTS])[:, self.genes])
        ground, track = self._ground(corner, zoom), placed(line)
        if line.shape[1] == 1 and ground and isinstance(ground[0], Line):
            curve = np.asarray(ground[0].x), np.asarray(ground[0].y)
            track[:, 1] = np.interp(track[:, 0], *curve, left=np.nan, right=np.nan)
        marks = [
            *ground,
            *rimmed_dots(points, Colour.POPULATION, 4),
            *rimmed_line(track, Colour.MUTATION),
            *(rimmed_dots(track[np.isfinite(track[:, 1])], Colour.MUTATION, 6) if line.shape[1] == 1 else ()),
            *rimmed_dots(placed(shares(scene.genome[None])[:, self.genes]), scene.colour, 7),
        ]
        x, y = Axis(0, 1), Axis(0, 1) if len(corner) == 2 else Axis(-0.05, 1.05)

        def read(*pointer: float) -> Reading | None:
            individual = nearest(points[:, 0], points[:, 1], pointer, x, y)
            return None if individual is None else scene.read(individual)

        return Panel(marks, x, y, square=len(corner) == 2, read=read)

    @cached_property
    def _side(self) -> int:
        """The points along each side of the ground, or 0 if the fitness is too slow to be drawn."""
        if isinstance(self.task, OutsideTask):
            return 0
        side = int(math.sqrt(_MOST_NANOSECONDS / (self.task.effort + 5 * self._encoding.length)))
        return min(side, _FINEST) if side >= _COARSEST else 0

    def _ground(self, corner: Floats, zoom: int) -> list[Mark]:
        if not self._side:
            return []
        task, side = self.task, self._side if len(corner) == 2 else 4 * self._side
        across = (np.arange(side) + 0.5) / side
        grid = np.stack(np.meshgrid(*[across] * len(corner)), axis=-1).reshape(-1, len(corner))
        points = np.tile(self.centre, (len(grid), 1))
        points[:, self.genes] = corner + grid / zoom
        scores = tabulate(task.evaluate(self._encoding.at_shares(points)), task.maximises, task.constraints)
        feasible = scores[:, VIOLATION] == 0
        heights = np.where(feasible, scores[:, OBJECTIVE] / 2, np.nan)
        if len(corner) == 2:
            return [Cells(contours(heights.reshape(side, side)), (0, 1), (0, 1))]
        if not feasible.any():
            return []
        heights -= heights[feasible].min()
        return [Line(across, heights / (heights[feasible].max() or 1), Colour.MUTED)]
