"""Local search by the pull moves of Lesh, Mitzenmacher and Whitesides (2003)."""

from typing import Annotated, Protocol, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Bytes, Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import exps
from gadesk.core.memory import copy
from gadesk.core.random import Stream, first_state, next_below, next_uniform, stream_from_state
from gadesk.core.spec import ADVANCED
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement
from gadesk.problems.protein.lattice import Lattice, beside, heading_after, lattice_for, turn_between

_WORST_STEP = 8
"""A move that loses this many contacts is never made."""


class Chain(Protocol):
    @property
    def hydrophobic(self) -> Bytes: ...


@helper
def _way_out(headings: Integers, laid: int) -> tuple[int, int]:
    """The last residue that has none of the others beyond it in some direction, and that direction."""
    last = outwards = 0
    for way in range(4):
        reach = furthest = 0
        for residue in range(1, laid):
            reach += (headings[residue] == way) - (headings[residue] == way ^ 2)
            if reach >= furthest:
                furthest = reach
                if residue > last:
                    last, outwards = residue, way
    return last, outwards


@helper
def _untangle(genome: Genomes, lattice: Lattice, key: int, chain: Integers, headings: Integers) -> None:
    """Lays the chain out, with another turn wherever it would meet itself. From a dead end it backs out to
    the rim of the fold and steps outwards. That step is never taken back, so the work comes to an end."""
    stream = stream_from_state(first_state(key))
    for residue in range(2):
        chain[residue], headings[residue] = residue, 0
        lattice.cells[residue] = 1
    residue = 2
    while residue < len(chain):
        turn, shift = genome[residue - 2], 1 + next_below(stream, 2)
        for _ in range(3):
            headings[residue] = heading_after(headings[residue - 1], turn)
            chain[residue] = beside(lattice, chain[residue - 1], headings[residue])
            if not lattice.cells[chain[residue]]:
                genome[residue - 2] = turn
                lattice.cells[chain[residue]] = 1
                residue += 1
                break
            turn = (turn + shift) % 3
        else:
            last, outwards = _way_out(headings, residue)
            while residue > last + 1:
                residue -= 1
                lattice.cells[chain[residue]] = 0
            genome[residue - 2] = turn_between(headings[last], outwards)


@helper
def _heading_to(lattice: Lattice, cell: int, other: int) -> int:
    """The way from a cell to its neighbour, or -1 if the other is none."""
    heading = -1
    for way in range(4):
        heading = way if beside(lattice, cell, way) == other else heading
    return heading


@helper
def _propose(
    stream: Stream, lattice: Lattice, chain: Integers, residue: int, way: int, moved: Integers
) -> int:
    """Pulls a residue, and those that follow it in the direction `way` along the chain, until the chain is
    whole again. `moved` gets their new cells. Returns how many move, which is 0 if there is no room."""
    here, anchor, follower = chain[residue], residue - way, residue + way
    if 0 <= anchor < len(chain):  # It swings to a corner of a square with its anchor.
        side = (_heading_to(lattice, here, chain[anchor]) + 1 + 2 * next_below(stream, 2)) & 3
        target, corner = beside(lattice, chain[anchor], side), beside(lattice, here, side)
    else:  # An end goes two cells on.
        corner = beside(lattice, here, next_below(stream, 4))
        target = beside(lattice, corner, next_below(stream, 4))
    if lattice.cells[target]:
        return 0
    moved[residue] = target
    if not 0 <= follower < len(chain) or chain[follower] == corner:
        return 1
    if lattice.cells[corner]:
        return 0
    moved[follower] = corner
    follower += way
    while 0 <= follower < len(chain) and _heading_to(lattice, chain[follower], moved[follower - way]) < 0:
        moved[follower] = chain[follower - 2 * way]
        follower += way
    return abs(follower - residue)


@helper
def _mark(lattice: Lattice, hydrophobic: Bytes, chain: Integers, start: int, end: int, present: int) -> int:
    """Puts a stretch down or lifts it, and counts the pairs of H that this joins or parts. A cell holds 1
    for P and 2 for H. Neighbours in the chain count too, since they are the same before and after a move."""
    pairs = 0
    for residue in range(start, end):
        cell = chain[np.uint64(residue)]
        kind = hydrophobic[np.uint64(residue)]
        lattice.cells[np.uint64(cell)] = present * (1 + kind)
        if kind:
            for way in range(4):
                pairs += lattice.cells[np.uint64(beside(lattice, cell, way))] >> 1
    return pairs


@helper
def _search(
    genome: Genomes,
    hydrophobic: Bytes,
    lattice: Lattice,
    steps: int,
    chances: Floats,
    key: int,
    flag: bytearray,
    scratch: Integers,
) -> None:
    """Metropolis's rule, from the fold in the first row of `scratch`. The genome becomes the best one met."""
    stream = stream_from_state(first_state(key))
    chain, moved, best = scratch[0], scratch[1], scratch[2]
    _mark(lattice, hydrophobic, chain, 0, len(chain), 1)
    copy(chain, best)
    behind = 0
    for _ in range(steps):
        if flag[0]:
            break
        choice = next_below(stream, 2 * len(chain))
        residue, way = choice >> 1, 2 * (choice & 1) - 1
        count = _propose(stream, lattice, chain, residue, way, moved)
        if count == 0:
            continue
        start = residue if way > 0 else residue - count + 1
        end = start + count
        loss = _mark(lattice, hydrophobic, chain, start, end, 0)
        loss -= _mark(lattice, hydrophobic, moved, start, end, 1)
        if loss <= 0 or (loss < len(chances) and next_uniform(stream) < chances[loss]):
            copy(moved[start:end], chain[start:end])
            behind += loss
            if behind <= 0:
                behind = 0
                copy(chain, best)
        else:
            for residue in range(start, end):
                lattice.cells[moved[residue]] = 0
            for residue in range(start, end):
                lattice.cells[chain[residue]] = 1 + hydrophobic[residue]
    for cell in chain:
        lattice.cells[cell] = 0
    for gene in range(len(genome)):
        before = _heading_to(lattice, best[gene], best[gene + 1])
        genome[gene] = turn_between(before, _heading_to(lattice, best[gene + 1], best[gene + 2]))


@kernel
def _fold_all(
    offspring: Genomes,
    first: int,
    hydrophobic: Bytes,
    lattice: Lattice,
    steps: int,
    chances: Floats,
    key: int,
    flag: bytearray,
    scratch: Integers,
) -> None:
    for child in range(len(offspring)):
        own = key ^ ((first + child) << 8)
        _untangle(offspring[child], lattice, own, scratch[0], scratch[1])
        _search(offspring[child], hydrophobic, lattice, steps, chances, own + 1, flag, scratch)


class PullMoves(Improvement):
    """A chain that meets itself is first untangled. Then, again and again, a residue is pulled to a free
    place nearby, and drags its part of the chain after it. A move that raises the energy is kept only by
    chance. The child becomes the best fold met."""

    kind = "pull_moves"
    title = "Pull moves"
    order = 25

    steps: int = Field(500, ge=0, le=10**8)
    """How many moves are tried for each child. With 0 it is only untangled."""

    temperature: Annotated[float, ADVANCED] = Field(0.3, ge=0.01, le=10)
    """A move that loses one contact is kept with the chance exp(-1 / temperature)."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return hasattr(type(task), "hydrophobic")

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        hydrophobic = cast(Chain, task).hydrophobic
        chances = exps(-np.arange(_WORST_STEP) / self.temperature)

        def fold(rows: slice) -> None:
            lattice, scratch = lattice_for(len(hydrophobic)), np.empty((3, len(hydrophobic)), np.int64)
            with polled() as flag:
                _fold_all(
                    offspring[rows], rows.start, hydrophobic, lattice, self.steps, chances, key, flag, scratch
                )

        split(fold, len(offspring), 2.5e-8 * (self.steps * len(offspring) + offspring.size))
        return self.steps * len(offspring)
