"""The square lattice, as a flat array that wraps round. No chain is long enough to meet itself that way."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel

TURNS = ("L", "F", "R")


class Lattice(NamedTuple):
    cells: Bytes
    """All 0 between two chains."""
    ways: Integers
    """What a step east, north, west and south adds to a cell's number."""


def lattice_for(residues: int) -> Lattice:
    side = 1 << (residues + 3).bit_length()
    return Lattice(np.zeros(side * side, np.uint8), np.array([1, side, -1, -side], np.int64))


@helper
def heading_after(heading: int, turn: int) -> int:
    return (heading + 1 - turn) & 3


@helper
def turn_between(before: int, after: int) -> int:
    return (before + 1 - after) & 3


@helper
def beside(lattice: Lattice, cell: int, heading: int) -> int:
    return int((cell + lattice.ways[heading]) & (len(lattice.cells) - 1))


def coordinates(genome: Genomes) -> Integers:
    """The first residue lies at (0, 0) and the second at (1, 0)."""
    headings = np.cumsum(np.append(0, 1 - genome)) % 4
    steps = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[headings]
    return np.asarray(np.cumsum(np.vstack([(0, 0), steps]), axis=0))


@kernel
def _score(
    genomes: Genomes,
    hydrophobic: Bytes,
    lattice: Lattice,
    sticky: Array,
    chain: Integers,
    energies: Floats,
    overlaps: Floats,
) -> None:
    """`sticky` counts the H in each cell."""
    for index in range(len(genomes)):
        cell = heading = contacts = clashes = 0
        for residue in range(len(chain)):
            if residue > 1:
                heading = heading_after(heading, genomes[index, residue - 2])
            cell = chain[residue] = beside(lattice, cell, heading)
            clashes += lattice.cells[cell]
            lattice.cells[cell] = 1
            if hydrophobic[residue]:
                for way in range(4):
                    contacts += sticky[beside(lattice, cell, way)]
                contacts -= residue > 0 and hydrophobic[residue - 1] > 0
                sticky[cell] += 1
        for cell in chain:
            lattice.cells[cell] = sticky[cell] = 0
        energies[index], overlaps[index] = -contacts, clashes


def score(genomes: Genomes, hydrophobic: Bytes) -> tuple[Floats, Floats]:
    """Each fold's energy, and how many of its residues lie where an earlier one does."""
    lattice = lattice_for(len(hydrophobic))
    sticky, chain = np.zeros(len(lattice.cells), np.int16), np.empty(len(hydrophobic), np.int64)
    energies, overlaps = np.empty(len(genomes)), np.empty(len(genomes))
    _score(genomes, hydrophobic, lattice, sticky, chain, energies, overlaps)
    return energies, overlaps
