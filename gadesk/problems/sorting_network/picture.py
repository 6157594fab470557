"""A network as it is drawn in books: a line a wire, and a bar a comparator."""

import numpy as np

from gadesk.core.arrays import Integers
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Dots, Labels, Mark, Panel, Reading, segments


def layers_of(comparators: Integers, inputs: int) -> Integers:
    """For each comparator, the earliest step in which it can work, from 0."""
    free, layers = [0] * inputs, []
    for low, high in comparators.tolist():
        layers.append(max(free[low], free[high]))
        free[low] = free[high] = layers[-1] + 1
    return np.array(layers, np.int64)


def _positions(comparators: Integers, inputs: int) -> list[float]:
    """Those of one step lie close together, and side by side where they would overlap."""
    layers, positions, left = layers_of(comparators, inputs), [0.0] * len(comparators), 1.0
    for layer in range(layers.max(initial=-1) + 1):
        free_from: list[int] = []
        members = np.flatnonzero(layers == layer)
        for index in members[np.argsort(comparators[members, 0], kind="stable")].tolist():
            low, high = comparators[index].tolist()
            column = next((place for place, wire in enumerate(free_from) if wire <= low), len(free_from))
            free_from[column : column + 1] = [high + 1]
            positions[index] = left + 0.45 * column
        left += 0.45 * len(free_from) + 0.75
    return positions


def network_panel(comparators: Integers, inputs: int, colour: int, example: list[int] | None) -> Panel:
    """With an `example`, its values are written at both ends and the comparators that swap them stand out."""
    x = np.array(_positions(comparators, inputs))
    end, wires = x.max(initial=0) + 1, np.arange(1.0, inputs + 1)
    tops, bottoms = (np.column_stack([x, comparators[:, side] + 1]) for side in (0, 1))
    starts, ends = (np.column_stack([np.full(inputs, at), wires]) for at in (0, end))
    marks: list[Mark] = [segments(starts, ends, Colour.MUTED, 1)]
    active = np.ones(len(comparators), bool)
    if example is not None:
        values = list(example)
        for index, (low, high) in enumerate(comparators.tolist()):
            active[index] = values[low] > values[high]
            values[low], values[high] = sorted((values[low], values[high]))
        misplaced = either(np.array(values) != sorted(values), Colour.FAULT, Colour.INK)
        marks += [
            Labels(-0.012 * end, wires, list(map(str, example)), anchor=(1, 0.5)),
            Labels(1.012 * end, wires, list(map(str, values)), misplaced, anchor=(0, 0.5)),
        ]
    for chosen, paint in ((~active, Colour.MUTED), (active, colour)):
        joints = np.concatenate([tops[chosen], bottoms[chosen]])
        marks += [
            segments(tops[chosen], bottoms[chosen], paint, 2 if inputs <= 10 else 1.5),
            Dots(joints[:, 0], joints[:, 1], paint, 7, room=(0.45, 0.5)),
        ]

    def read(across: float, down: float) -> Reading | None:
        near = np.flatnonzero(
            (np.abs(x - across) < 0.22) & (tops[:, 1] - 0.3 < down) & (down < bottoms[:, 1] + 0.3)
        )
        if not len(near):
            return None
        low, high = comparators[near[0]] + 1
        return Reading(f"Comparator {near[0] + 1} puts the smaller value on wire {low}, the larger on {high}")

    return Panel(marks, Axis(-0.07 * end, 1.07 * end), Axis(inputs + 0.6, 0.4), read=read)
