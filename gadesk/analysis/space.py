"""A model's variables in their own units, whatever genes stand for them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.sheets import Cell
from gadesk.encodings.binary import Binary
from gadesk.encodings.values import Values
from gadesk.engine.calls import variables_of
from gadesk.evaluation.task import Task
from gadesk.problems.parts.declaration import flattened
from gadesk.problems.parts.declared import DeclaredTask
from gadesk.problems.parts.model_task import ModelTask
from gadesk.problems.parts.variables import Layout

REAL, STEPPED, CHOICE, COUPLED = range(4)
"""A stepped variable has evenly spaced values. A coupled one, as in an order, cannot change by itself."""
_AT_BOUND = 1e-9


class Space:
    def __init__(self, task: Task, layout: Layout | None, genome: Genomes) -> None:
        """Around one solution. Without a layout, the genes are the variables."""
        self.task, self.layout = task, layout
        encoding = task.encoding
        count = encoding.length if layout is None else layout.length
        self.kinds = np.full(count, COUPLED)
        self.low, self.high = np.full(count, -np.inf), np.full(count, np.inf)
        self.steps = np.ones(count)
        self.totals: list[slice] = []
        """Real variables whose sum is fixed."""
        if layout is not None:
            self._read(layout, self.values(genome[None])[0])
        elif isinstance(encoding, Values):
            self.low, self.high = np.array(encoding.bounds[:2], float)
            self.kinds = np.where(encoding.bounds[2], STEPPED, REAL)
        elif isinstance(encoding, Binary):
            self.low, self.high, self.kinds = np.zeros(count), np.ones(count), np.full(count, STEPPED)

    def _read(self, layout: Layout, point: Floats) -> None:
        for variable, span in layout.spans:
            if variable.type in ("real", "integer"):
                self.low[span], self.high[span] = variable.bounds
                self.kinds[span] = STEPPED if variable.step or variable.type == "integer" else REAL
                self.steps[span] = variable.step or 1
            elif variable.type in ("yes_no", "bits"):
                self.low[span], self.high[span], self.kinds[span] = 0, 1, STEPPED
            elif variable.type == "choice":
                self.kinds[span] = CHOICE
            elif variable.shares and not variable.step:
                # Where only some may be held, the others stay at 0.
                is_held = (point[span] > 0) | (variable.shares.held is None)
                self.kinds[span] = np.where(is_held, REAL, COUPLED)
                self.low[span] = np.where(is_held, variable.shares.low, -np.inf)
                stated = [np.inf if each is None else each for each in flattened(variable.high)]
                self.high[span] = np.where(is_held, stated, np.inf)
                self.totals.append(span)

    @staticmethod
    def of(task: Task, genome: Genomes) -> "Space | None":
        """None unless the task is a model with a row of variables."""
        if isinstance(task, ModelTask):
            return Space(task, task.model.layout, genome)
        if isinstance(task, DeclaredTask) and task.problem.variables:
            return Space(task, task.problem.layout, genome)
        if isinstance(task, DeclaredTask) and task.encoding.linear:
            return Space(task, None, genome)
        return None

    @cached_property
    def names(self) -> list[str]:
        return self.layout.titles() if self.layout else [f"x[{place}]" for place in range(len(self.kinds))]

    @cached_property
    def real(self) -> Array:
        return np.asarray((self.kinds == REAL) & (self.low < self.high))

    @cached_property
    def are_shares(self) -> Array:
        chosen = np.zeros(len(self.kinds), bool)
        for span in self.totals:
            chosen[span] = True
        return chosen

    def values(self, genomes: Genomes) -> Floats:
        """A row a genome."""
        return genomes.astype(float) if self.layout is None else self.layout.inputs(genomes).T

    def legal(self, points: Floats) -> Floats:
        """Only the genes know all the rules for shares."""
        if self.layout is None or not self.totals:
            return points
        return self.values(np.array([self.layout.genome_near(point) for point in points]))

    def cells(self, values: Floats) -> Sequence[Cell]:
        """As the user reads them."""
        if isinstance(self.task, ModelTask):
            return self.task.model.layout.shown_values(values)
        genome = self.layout.genome_near(values) if self.layout else values.astype(self.task.encoding.dtype)
        cells = list(variables_of(self.task, genome).values())
        if len(cells) != len(values):
            return self.layout.shown_values(values) if self.layout else values.tolist()
        # The way back to a gene can change the last digit.
        return [float(values[place]) if self.real[place] else cell for place, cell in enumerate(cells)]

    def sizes(self, point: Floats) -> Floats:
        """For each variable, how much would be a large change."""
        ranges, own = self.high - self.low, np.abs(point)
        used = own[(own > 1e-9 * own.max(initial=0)) & (self.kinds <= STEPPED)]
        usual = float(np.median(used)) if len(used) else 1.0
        # A range far wider than the answer was given only for want of a bound.
        is_loose = ranges > 1e3 * np.maximum(own, usual)
        floor = np.where(is_loose, np.where(own > 1e-9 * usual, 0, usual), 0.1 * np.nan_to_num(ranges))
        sizes = np.minimum(np.maximum(own, floor), ranges)
        if self.layout:
            for variable, span in self.layout.spans:
                if variable.scale == "log":
                    sizes[span] = own[span]
        return np.where(sizes > 0, sizes, 1.0)

    def at_bounds(self, point: Floats, share: float = _AT_BOUND) -> tuple[Array, Array]:
        """Which variables are at their lower bounds, and which at their upper ones."""
        near, free = share * self.sizes(point), self.low < self.high
        return free & (point - self.low <= near), free & (self.high - point <= near)


def round_step(size: float) -> float:
    """The power of ten that is from 1% to 10% of a size."""
    exponent = int(f"{size:e}".partition("e")[2])
    return float(f"1e{exponent - 1}")
