"""The figures about an answer, as plain data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings


class GoalFigure(NamedTuple):
    name: str
    value: float
    maximises: bool
    present: float | None = None


class VariableFigure(NamedTuple):
    name: str
    value: Cell
    present: Cell = None
    bound: str = ""
    """Which of its bounds it is at, if any: "lower" or "upper"."""


class ConstraintFigure(NamedTuple):
    name: str
    value: float | None
    limit: float | None
    """Both are None for a condition of logic, such as x = 0 or x >= 10."""
    slack: float | None
    binding: bool
    met: bool


class Response(NamedTuple):
    """What becomes of the goal if one variable moves and the others stay as they are."""

    name: str
    step: float | None
    slope: float | None
    """The goal's change for each unit of a real variable."""
    down: float | None
    up: float | None
    """The goal's change for a step each way. None if the step is not possible."""
    down_breaks: str = ""
    up_breaks: str = ""
    """A constraint that the step would break."""
    instead: Cell = None
    """For a choice, the best other one. The goal's change is then in `up`."""


class Price(NamedTuple):
    """A shadow price: what becomes of the goal if a limit is eased and the model is solved again."""

    name: str
    direction: int
    """1 if the limit is eased by raising it, and -1 if by lowering it."""
    eased: float | None
    """The goal's change for each unit or, if there is a step, for that step. None if nothing is feasible."""
    tightened: float | None = None
    """The same for the other direction, if it is known. It is infinite if nothing is feasible then."""
    reach: float | None = None
    """How far the limit can be eased at this rate, if that is known."""
    step: float | None = None
    caveat: str = ""
    """Whether the true change is "at least" or "at most" this large."""
    is_bound: bool = False


class Alternative(NamedTuple):
    objective: float
    values: Sequence[Cell]
    """One for each variable."""


@dataclass
class Answer:
    title: str
    heading: str
    """Which solution this is about."""
    goals: Sequence[GoalFigure]
    feasible: bool
    certainty: str
    effort: str
    summary: str = ""
    """For a problem that is no model, the solution in a few words."""
    remarks: Sequence[str] = ()
    """What the problem has to say in words, such as a warning about a fit."""
    present_feasible: bool | None = None
    variables: Sequence[VariableFigure] = ()
    table: Sheet | None = None
    """The solution in the problem's own form, if it has no variables or has more to say about them."""
    quantities: Sheet | None = None
    front: Sheet | None = None
    constraints: Sequence[ConstraintFigure] = ()
    responses: Sequence[Response] = ()
    prices: Sequence[Price] = ()
    alternatives: Sequence[Alternative] = ()
    notes: dict[str, str] = field(default_factory=dict)
    """How the responses, prices and alternatives were found, or why there are none."""

    def as_dict(self) -> Settings:
        """Plain values. Only a price's `tightened` and `reach` can be infinite."""
        names = [each.name for each in self.variables]
        return {
            "goals": _records(self.goals),
            "feasible": self.feasible,
            "certainty": self.certainty,
            "variables": _records(self.variables),
            "constraints": _records(self.constraints),
            "responses": _records(self.responses),
            "prices": _records(self.prices),
            "alternatives": [
                {"objective": each.objective, "variables": dict(zip(names, each.values, strict=True))}
                for each in self.alternatives
            ],
            "notes": dict(self.notes),
        }


def _records(rows: Sequence[Any]) -> list[Settings]:
    return [row._asdict() for row in rows]


def finite(value: float) -> float | None:
    return float(value) + 0.0 if math.isfinite(value) else None
