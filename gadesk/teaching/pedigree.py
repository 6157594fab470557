"""An individual's ancestors. Copies are skipped, so that each step back is a real change."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.teaching.transition import COPY, CROSSOVER, Transition


class Ancestor(NamedTuple):
    generation: int
    row: int | None
    """None if it was born and replaced within one generation."""
    scores: Floats
    maker: int | None = None
    """None if it is older than the records at hand."""
    improved: bool = False
    parents: Sequence["Ancestor"] = ()
    improved_by: str = ""
    """The improvement step, if it changed this child too."""


def pedigree(recent: Sequence[Transition], row: int, depth: int, *, every_change: bool) -> Ancestor:
    """`recent` leads up to the generation that has this row. Without `every_change`, an ancestor that scores
    the same as a parent counts as that parent's copy."""
    return _trace_back(
        recent, len(recent) - 1, int(recent[-1].survivors[row]), depth, every_change, root=True
    )


def _same_as(transition: Transition, birth: int, every_change: bool) -> int | None:
    """The parent for which a birth can stand, if any."""
    maker, scores = transition.makers[birth], transition.scores
    for parent in transition.parents[birth, : 2 if maker & CROSSOVER else 1].tolist():
        equal = np.array_equal(scores[parent], scores[transition.size + birth], equal_nan=True)
        if (maker == COPY and not transition.improved[birth]) or (equal and not every_change):
            return int(parent)
    return None


def _trace_back(
    recent: Sequence[Transition], index: int, who: int, depth: int, every_change: bool, *, root: bool = False
) -> Ancestor:
    while True:
        transition = recent[index]
        birth = who - transition.size
        if birth < 0 and index == 0:
            return Ancestor(transition.before.number, who, transition.scores[who])
        if birth < 0:
            index -= 1
            who = int(recent[index].survivors[who])
        elif (parent := _same_as(transition, birth, every_change or root)) is not None:
            who = parent
        else:
            break
    maker, rows = int(transition.makers[birth]), np.flatnonzero(transition.survivors == who)
    parents = transition.parents[birth, : 2 if maker & CROSSOVER else 1].tolist() if depth else []
    return Ancestor(
        generation=transition.after.number,
        row=int(rows[0]) if len(rows) else None,
        scores=transition.scores[who],
        maker=maker,
        improved=bool(transition.improved[birth]),
        improved_by=transition.improved_by(birth),
        parents=[_trace_back(recent, index, parent, depth - 1, every_change) for parent in parents],
    )
