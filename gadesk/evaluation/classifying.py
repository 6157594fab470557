"""The optional protocol by which a task lets a classifier system learn it, one input at a time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gadesk.core.arrays import Bytes, Integers
from gadesk.core.spec import Settings
from gadesk.encodings.rules.encoding import RuleList
from gadesk.encodings.rules.language import Language
from gadesk.evaluation.task import Goal, Task


class Cases(NamedTuple):
    inputs: Bytes
    """A row of levels each."""
    answers: Integers


@dataclass(frozen=True, eq=False)
class RuleTask(Task):
    """The form of a task in which a genome is a list of rules."""

    origin: Task = field(kw_only=True)

    @property
    @abstractmethod
    def language(self) -> Language: ...

    @abstractmethod
    def trials(self, count: int, key: int) -> Cases:
        """Random inputs to learn from."""

    @property
    @abstractmethod
    def sample(self) -> Bytes:
        """Typical inputs, which are always the same ones."""

    @property
    def sample_answers(self) -> Integers | None:
        """Their answers, if those are the learner's to look at. Otherwise only trials may tell them."""
        return None

    @abstractmethod
    def learning_preset(self) -> Settings:
        """The settings of the algorithm that suit it, and `stop`."""

    @property
    def usual_form(self) -> Task:
        return self.origin

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.origin.goals

    @property
    def optimum(self) -> float | None:
        return self.origin.optimum

    @cached_property
    def encoding(self) -> RuleList:
        return RuleList.in_language(self.language)


class Classifying(ABC):
    """A task in which each input has one right answer among a few."""

    @property
    @abstractmethod
    def rule_form(self) -> RuleTask:
        """It has to be the same object each time."""
