"""What all operators have in common."""

from typing import ClassVar

from gadesk.core.spec import Component
from gadesk.encodings.base import Encoding
from gadesk.evaluation.task import Task


class Operator(Component):
    encodings: ClassVar[tuple[type[Encoding], ...]] = (Encoding,)

    @classmethod
    def suits(cls, task: Task) -> bool:
        """Whether the operator can work on this problem. The form offers only those that can."""
        return isinstance(task.encoding, cls.encodings)
