"""A mutation for binary cells that have linear constraints, such as "each person is in one team"."""

from abc import ABC, abstractmethod
from typing import NamedTuple, cast

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import Stream, first_state, integers, next_below, stream_from_state
from gadesk.encodings.binary import Binary
from gadesk.evaluation.linear import LinearProgram
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import ChildMutation

_ROUNDING = 1e-9


class Rows(NamedTuple):
    """Linear constraints on bits, each divided by its largest coefficient."""

    limits: Floats
    """Each one's least and greatest sum."""
    starts: Integers
    """Where the entries of each constraint begin, and after those, where the entries of each bit do."""
    partners: Integers
    """For an entry of a constraint its bit, and for an entry of a bit its constraint."""
    entries: Floats

    @staticmethod
    def of(program: LinearProgram, length: int) -> "Rows | None":
        kept = np.setdiff1d(program.rows, program.rows[program.columns >= length])
        used = np.isin(program.rows, kept)
        if not used.any():
            return None
        rows, bits = np.searchsorted(kept, program.rows[used]), program.columns[used]
        sizes = np.zeros(len(kept))
        np.maximum.at(sizes, rows, np.abs(program.entries[used]))
        owners = np.append(rows, len(kept) + bits)
        order = np.argsort(owners, kind="stable")
        return Rows(
            np.column_stack([program.least[kept], program.most[kept]]) / sizes[:, None],
            np.searchsorted(owners[order], np.arange(len(kept) + length + 1)),
            np.append(bits, rows)[order],
            np.tile(program.entries[used] / sizes[rows], 2)[order],
        )


class HasRows(ABC):
    @property
    @abstractmethod
    def rows(self) -> Rows | None:
        """None unless its genes are bits, and some of its constraints are linear."""


@helper
def _miss(total: float, limits: Floats) -> float:
    return float(max(limits[0] - total, total - limits[1], 0.0))


@helper
def _flip(genome: Genomes, bit: int, rows: Rows, sums: Floats) -> None:
    genome[bit] = 1 - genome[bit]
    for entry in range(rows.starts[len(sums) + bit], rows.starts[len(sums) + bit + 1]):
        sums[rows.partners[entry]] += rows.entries[entry] * (2.0 * genome[bit] - 1)


@helper
def _mending_bit(
    genome: Genomes, row: int, rows: Rows, sums: Floats, flipped: Genomes, stream: Stream
) -> int:
    """Of the bits that would bring this constraint nearer, one that does the least harm to the others."""
    chosen, least, ties = -1, 0.0, 0
    for own in range(rows.starts[row], rows.starts[row + 1]):
        bit = rows.partners[own]
        step = 1 - 2.0 * genome[bit]
        if flipped[bit] or (step * rows.entries[own] > 0) != (sums[row] < rows.limits[row, 0]):
            continue
        harm = 0.0
        for entry in range(rows.starts[len(sums) + bit], rows.starts[len(sums) + bit + 1]):
            other = rows.partners[entry]
            limits = rows.limits[other]
            harm += _miss(sums[other] + step * rows.entries[entry], limits) - _miss(sums[other], limits)
        if chosen < 0 or harm < least - _ROUNDING:
            least, ties = harm, 0
        if harm <= least + _ROUNDING:
            ties += 1
            chosen = bit if next_below(stream, ties) == 0 else chosen
    return chosen


@kernel
def _flip_and_mend(
    key: int, offspring: Genomes, sites: Integers, rows: Rows, sums: Floats, flipped: Genomes
) -> None:
    stream = stream_from_state(first_state(key))
    for site in sites:
        genome, bit = offspring[site // len(flipped)], site % len(flipped)
        for row in range(len(sums)):
            sums[row] = 0.0
            for entry in range(rows.starts[row], rows.starts[row + 1]):
                sums[row] += rows.entries[entry] * genome[rows.partners[entry]]
        for place in range(len(flipped)):
            flipped[place] = 0
        while bit >= 0:
            _flip(genome, bit, rows, sums)
            flipped[bit] = 1
            bit = -1
            first = next_below(stream, len(sums))
            for turn in range(len(sums)):
                row = (first + turn) % len(sums)
                if bit < 0 and _miss(sums[row], rows.limits[row]) > _ROUNDING:
                    bit = _mending_bit(genome, row, rows, sums, flipped, stream)


class BalancedFlip(ChildMutation):
    """One bit is flipped, and then whichever others are needed to meet the linear constraints again.

    Where each person must be in one team of a fixed size, that makes two people change places.
    """

    kind = "balanced_flip"
    title = "Balanced flip"
    order = 20
    encodings = (Binary,)
    needs = "a workbook with binary cells and linear constraints"

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and isinstance(task, HasRows) and task.rows is not None

    def draw_sites(self, offspring: Genomes, children: Integers, key: int) -> Integers:
        length = offspring.shape[1]
        return np.asarray(children * length + integers(key, len(children), length), np.int64)

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        rows = cast(Rows, cast(HasRows, task).rows)
        _flip_and_mend(key, offspring, sites, rows, np.empty(len(rows.limits)), np.empty_like(offspring[0]))
