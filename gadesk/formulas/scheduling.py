"""Turns terms into instructions. Equal terms are worked out once, and a register is used again once free."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.arithmetic import PLAIN, level_of_code
from gadesk.formulas.machine import LIST, LOAD, SCRATCH, STORE, run
from gadesk.formulas.terms import Number, Term, in_order

_Step = tuple[int, ...]
"""A code and its arguments: each the place of an earlier step, or the complement of a constant's."""


class SharedProgram:
    def __init__(self, results: Sequence[Number]) -> None:
        self._count = len(results)
        steps, constants = _distinct_steps(results)
        self._constants = np.array(constants, float)
        instructions, lists, self._registers = _allocated(steps)
        self._instructions = np.array(instructions, np.int64).reshape(-1, 4)
        self._lists = np.array(lists, np.int64)
        self.codes: list[int] = self._instructions[:, 0].tolist()
        self._level = max(map(level_of_code, set(self.codes)), default=PLAIN)

    def __call__(self, inputs: Floats) -> Floats:
        """`inputs` has a row a variable, and the result a row for each number that was asked for."""
        outputs = np.empty((self._count, inputs.shape[1]))
        parts = self._instructions, self._lists, self._constants
        run(*parts, inputs, self._registers, self._level, outputs)
        return outputs


def _distinct_steps(results: Sequence[Number]) -> tuple[list[_Step], list[float]]:
    """A result is stored as soon as it is known, by a step whose code is the complement of its row."""
    steps: dict[_Step, int] = {}
    constants: dict[float, int] = {}
    places: dict[Term, int] = {}
    rows: dict[Term, list[int]] = {}
    for row, result in enumerate(results):
        if isinstance(result, Term):
            rows.setdefault(result, []).append(row)
        else:
            steps[~row, ~constants.setdefault(result, len(constants))] = len(steps)
    for term in in_order(results):
        arguments = [
            places[part] if isinstance(part, Term) else ~constants.setdefault(part, len(constants))
            for part in term.parts
        ]
        place = places[term] = steps.setdefault((term.code, *arguments), len(steps))
        for row in rows.get(term, ()):
            steps[~row, place] = len(steps)
    return list(steps), list(constants)


def _allocated(steps: Sequence[_Step]) -> tuple[list[int], list[int], int]:
    """The instructions in a row, the lists, and the number of registers."""
    last_use = [0] * len(steps)
    for place in reversed(range(len(steps))):
        # The items of a list are needed for as long as the list is.
        until = last_use[place] if steps[place][0] == LIST else place
        for argument in steps[place][1:]:
            if argument >= 0 and last_use[argument] < until:
                last_use[argument] = until
    instructions: list[int] = []
    lists: list[int] = []
    homes = [0] * len(steps)
    ending: dict[int, list[int]] = {}
    free: list[int] = []
    registers = SCRATCH
    for place, (code, *given) in enumerate(steps):
        arguments = [homes[argument] if argument >= 0 else argument for argument in given]
        if code < 0:
            instructions += (STORE, ~code, arguments[0], 0)
        elif code == LIST:
            homes[place] = len(lists)
            lists += (len(arguments), *arguments)
        else:
            if not free:
                free.append(registers)
                registers += 1
            home = homes[place] = free.pop()
            ending.setdefault(last_use[place], []).append(home)
            if code >= nodes.FIRST_VARIABLE:
                instructions += (LOAD, home, code - nodes.FIRST_VARIABLE, 0)
            else:
                instructions += (code, home, arguments[0], arguments[-1])
        free += ending.pop(place, ())
    return instructions, lists, registers
