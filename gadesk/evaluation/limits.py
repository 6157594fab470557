"""What counts as meeting a constraint whose terms are unseen, and how an answer stands to each one."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.evaluation.task import Constraints, Evaluation, Task

_EQUALITY, _ROUNDING, _BINDING, _ROUGH = 1e-9, 1e-12, 1e-7, 1e-4
_MOST_ALLOWED = 1e-8


class ConstraintState(NamedTuple):
    name: str
    value: float
    """At most 0 where it is met or, for an equality, 0."""
    slack: float
    """The room that is left. It is negative where the constraint is not met."""
    binding: bool
    """Whether it is met with no room to spare."""
    met: bool

    @staticmethod
    def of(name: str, value: float, near: float, *, equal: bool, met: bool) -> "ConstraintState":
        """A value within `near` of 0 leaves no room."""
        binding = met and (equal or value >= -near)
        slack = 0.0 if binding else -abs(value) if equal else -value
        return ConstraintState(name, value + 0.0, slack + 0.0, binding, met)


def typical_sizes(values: Floats) -> Floats:
    """For each column, the median size of the values that have one, or else 1."""
    sizes = np.abs(values)
    usable = [column[(column > 0) & (column < math.inf)] for column in sizes.T]
    return np.array([np.median(column) if len(column) else 1.0 for column in usable])


def judged_by_scales(task: Task, scales: Floats) -> tuple[Constraints, Floats]:
    """The constraints of an outside fitness with their typical sizes, and a row of their allowances."""
    constraints = task.constraints
    equal = np.arange(constraints.count) >= constraints.inequalities
    discrete = bool(np.isfinite(task.encoding.choices).all())
    # With discrete variables, a sum of decimals may land on its limit. A miss by a whole 1 is never rounding.
    # In a wide box the typical size is vast, and a share of it would pass an equality that is plainly missed.
    share, most = (_ROUNDING, 0.5) if discrete else (_EQUALITY * equal, _MOST_ALLOWED)
    allowances = np.minimum(share * scales, most)
    if constraints.tolerance is not None:
        return constraints, allowances * ~equal
    widening = np.where(equal & (not discrete), _ROUGH / _EQUALITY, 1)
    return replace(constraints, scales=scales, widening=widening), allowances


def roughened(evaluation: Evaluation, constraints: Constraints) -> Evaluation:
    """Wider allowances for equalities of real numbers, which chance alone would never meet."""
    if evaluation.allowances is None or constraints.widening is None:
        return evaluation
    # In a huge box the typical size says nothing, so the usual allowance sets a limit too.
    wide = np.minimum(_ROUGH * constraints.weights, constraints.widening * evaluation.allowances)
    return replace(evaluation, allowances=np.fmax(evaluation.allowances, wide))


def numbered_states(
    task: Task, values: Floats, scales: Floats | None, *, feasible: bool
) -> list[ConstraintState]:
    """They are numbered, unless the task has names for them. Without scales, only 0 is binding."""
    inequalities = task.constraints.inequalities
    scales = np.zeros(len(values)) if scales is None else scales
    constraints, allowances = judged_by_scales(task, scales)
    met = (constraints.excess(values) <= allowances) | feasible
    near = allowances if np.isfinite(task.encoding.choices).all() else _BINDING * scales
    states, names = [], getattr(task, "constraint_names", [])
    for place, value in enumerate(values.tolist()):
        equal = place >= inequalities
        name = f"h[{place - inequalities}] = 0" if equal else f"g[{place}] <= 0"
        states.append(
            ConstraintState.of(
                names[place] if names else name, value, float(near[place]), equal=equal, met=bool(met[place])
            )
        )
    return states
