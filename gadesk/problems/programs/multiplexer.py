"""The Boolean multiplexer."""

from functools import cached_property

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Bytes, Data
from gadesk.core.spec import Spec
from gadesk.evaluation.classifying import Classifying, RuleTask
from gadesk.evaluation.task import Task
from gadesk.problems.programs.boolean import BooleanProblem, BooleanTask
from gadesk.problems.programs.boolean_rules import BooleanRules


class _Address(Spec):
    """A base of its own puts this setting first in the form."""

    address_bits: int = Field(2, ge=1, le=4)
    """With 2 address bits there are 4 data bits, which makes the 6-bit multiplexer. With 3 it has 11 bits and
    2,048 cases, and with 4 it has 20 bits and a million cases."""


class Multiplexer(BooleanProblem, _Address):
    """Learn a switch from its truth table. The first inputs spell an address in binary, and the right answer
    is the value of the data input that has that address."""

    kind = "multiplexer"
    title = "Multiplexer"
    order = 33

    def task_for(self, data: Data) -> Task:
        return MultiplexerTask(self, data)


class MultiplexerTask(BooleanTask, Classifying):
    problem: Multiplexer

    @cached_property
    def rule_form(self) -> RuleTask:
        return BooleanRules(self.problem, self.data, self.folder, origin=self)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        bits = self.problem.address_bits
        return (*(f"a{bit}" for bit in reversed(range(bits))), *(f"d{bit}" for bit in range(1 << bits)))

    @property
    def row_bits(self) -> int:
        return self.problem.address_bits

    def answers_to(self, cases: Bytes) -> Bytes:
        bits = self.problem.address_bits
        addresses = np.packbits(cases[:, :bits], axis=1)[:, 0] >> 8 - bits
        return np.asarray(cases[np.arange(len(cases)), bits + addresses])
