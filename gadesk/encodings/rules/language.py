"""What rules can say, and how they read.

An input is a row of levels, one for each attribute: which category it has, or between which two cuts its
number lies. A condition holds the lowest and the highest level that it accepts of each attribute.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Integers
from gadesk.core.text import number

PAYOFF = 1000.0
"""For a right answer. A wrong one earns nothing."""
LOW, HIGH = range(2)
FIGURE_NAMES = ("Prediction", "Error", "Fitness", "Copies")
ACTION, PREDICTION, ERROR, FITNESS, COPIES = range(1 + len(FIGURE_NAMES))
_BIT = ("0", "1")


class Attribute(NamedTuple):
    name: str
    labels: tuple[str, ...] = _BIT
    """Its categories or, if it is a number, the cuts between its levels. A cut belongs to the level below."""
    is_number: bool = False

    @property
    def levels(self) -> int:
        return len(self.labels) + self.is_number

    def words(self, low: int, high: int) -> str:
        """A test of this attribute that does not accept every level."""
        if not self.is_number:
            return f"{self.name} is {' or '.join(self.labels[low : high + 1])}"
        if high == len(self.labels):
            return f"{self.name} > {self.labels[low - 1]}" if low else f"any {self.name}"
        at_most = f"{self.name} ≤ {self.labels[high]}"
        return f"{self.labels[low - 1]} < {at_most}" if low else at_most

    def value(self, level: int) -> str:
        if not self.is_number:
            return self.labels[level]
        if level == len(self.labels):
            return f"over {self.labels[-1]}" if level else "any"
        return f"{self.labels[level - 1] if level else 'up'} to {self.labels[level]}"


class Rules(NamedTuple):
    conditions: Bytes
    """By rule, attribute, and LOW or HIGH."""
    figures: Floats
    """A column a rule. The rows begin with ACTION, PREDICTION, ERROR, FITNESS and COPIES."""

    @property
    def size(self) -> int:
        return len(self.conditions)

    @property
    def actions(self) -> Integers:
        return np.asarray(self.figures[ACTION], np.int64)

    def take(self, chosen: Array) -> "Rules":
        return Rules(self.conditions.take(chosen, axis=0), self.figures.take(chosen, axis=1))

    def matching(self, levels: Bytes) -> Array:
        """Whether each rule accepts this input."""
        accepted = (self.conditions[:, :, LOW] <= levels) & (levels <= self.conditions[:, :, HIGH])
        return np.asarray(accepted.all(axis=1))

    def figures_text(self, rule: int) -> str:
        prediction, error, fitness, copies = self.figures[PREDICTION : COPIES + 1, rule].tolist()
        learnt = (
            f"prediction {number(round(prediction))}, error {number(round(error))}, fitness {fitness:.2f}"
        )
        return f"{learnt}, {int(copies):,} {'copy' if copies == 1 else 'copies'}"


@dataclass(frozen=True)
class Language:
    attributes: tuple[Attribute, ...]
    actions: tuple[str, ...]

    @cached_property
    def tops(self) -> Bytes:
        """Each attribute's highest level."""
        return np.array([each.levels - 1 for each in self.attributes], np.uint8)

    @cached_property
    def numbers(self) -> Array:
        """Whether each attribute's levels are in order, so that an interval of them makes sense."""
        return np.array([each.is_number for each in self.attributes])

    @cached_property
    def firsts(self) -> Integers:
        """Where each attribute begins in a list of all levels, and last that list's length."""
        return np.append(0, np.cumsum(self.tops.astype(np.int64) + 1))

    @cached_property
    def anything(self) -> Bytes:
        """The condition that every input meets."""
        return np.stack([np.zeros_like(self.tops), self.tops], axis=1)

    @cached_property
    def is_binary(self) -> bool:
        return all(each.labels == _BIT and not each.is_number for each in self.attributes)

    def tested(self, conditions: Bytes) -> Array:
        """Whether each condition cares about each attribute."""
        return np.asarray((conditions[..., LOW] > 0) | (conditions[..., HIGH] < self.tops))

    def allows(self, conditions: Array, actions: Floats) -> bool:
        """Whether kernels can safely use these rules, which may come from any file."""
        low, high = conditions[..., LOW], conditions[..., HIGH]
        in_range = ((low >= 0) & (low <= high) & (high <= self.tops)).all()
        return bool(in_range and ((actions >= 0) & (actions < len(self.actions))).all())

    def pattern(self, condition: Bytes) -> str:
        """For bits, the usual way to write a condition, in which # accepts both."""
        return "".join("#" if low < high else str(low) for low, high in condition.tolist())

    def condition_text(self, condition: Bytes) -> str:
        tested = np.flatnonzero(self.tested(condition)).tolist()
        return " and ".join(self.attributes[each].words(*condition[each].tolist()) for each in tested)

    def sentence(self, rules: Rules, rule: int, unconditional: str = "Always") -> str:
        condition = self.condition_text(rules.conditions[rule])
        action = self.actions[int(rules.figures[ACTION, rule])]
        return f"Say {action} if {condition}" if condition else f"{unconditional} say {action}"
