"""What all operators have in common."""

from typing import ClassVar

from gadesk.core.encoding import Encoding
from gadesk.core.problem import Problem
from gadesk.core.spec import Component


class Operator(Component):
    encodings: ClassVar[tuple[type[Encoding], ...]] = (Encoding,)

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        """Whether the operator can work on this problem. The form offers only those that can."""
        return isinstance(problem.encoding, cls.encodings)
