"""A program is a list of steps in postfix order. A negative step refers to a shared term."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from gadesk.encodings.tree import nodes

Code = list[int]


def literal(value: float) -> Code:
    return [nodes.LITERAL, struct.unpack("q", struct.pack("d", value))[0]]


def literal_value(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


class Step(NamedTuple):
    code: int
    value: float
    """Of a literal."""
    start: int
    end: int
    """The stretch of the program that works out this step's result, with all its arguments."""


def steps_of(program: Code) -> Iterator[Step]:
    starts: list[int] = []
    place = 0
    while place < len(program):
        code = program[place]
        start = place
        for _ in range(nodes.arities(code)):
            start = starts.pop()
        starts.append(start)
        place += 2 if code == nodes.LITERAL else 1
        yield Step(code, literal_value(program[place - 1]) if code == nodes.LITERAL else 0.0, start, place)
