"""Even parity."""

from functools import cached_property

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Bytes, Data
from gadesk.core.spec import Spec
from gadesk.evaluation.task import Task
from gadesk.problems.programs.boolean import MOST_INPUTS, BooleanProblem, BooleanTask

_MOST_ROW_BITS = 6


class _Inputs(Spec):
    """A base of its own puts this setting first in the form."""

    inputs: int = Field(4, ge=2, le=MOST_INPUTS)
    """The number of inputs. Each one more doubles the cases, and makes the search several times as long."""


class Parity(BooleanProblem, _Inputs):
    """Learn to answer 1 when an even number of the inputs are 1. It is hard for evolution, because a tree
    that ignores even one input gets exactly half of the cases right."""

    kind = "parity"
    title = "Even parity"
    order = 34

    def task_for(self, data: Data) -> Task:
        return ParityTask(self, data)


class ParityTask(BooleanTask):
    problem: Parity

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(f"d{bit}" for bit in range(self.problem.inputs))

    @property
    def row_bits(self) -> int:
        return min(self.problem.inputs // 2, _MOST_ROW_BITS)

    def answers_to(self, cases: Bytes) -> Bytes:
        return np.asarray(cases.sum(axis=1, dtype=np.uint8) % 2 == 0, np.uint8)
