"""Whether a stored run is what its settings and seed really give. No user's code is run."""

import math
from collections.abc import Callable

import numpy as np

from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.engine.generation import Generation
from gadesk.engine.replay import REVISION, has_same_figures
from gadesk.engine.run import Run
from gadesk.engine.step import first_generation, next_generation
from gadesk.evaluation.evaluator import NotLogged, OutsideTask, evaluator_for


def check_replay(run: Run, seconds: float = math.inf, cancelled: Callable[[], bool] = lambda: False) -> str:
    """The finding in a few words, which begin with "yes", "no", "so far" or "not checked"."""
    if run.current is None:
        return "not checked: it has no whole generation"
    if run.recipe.read_only:
        return "not checked: this gadesk lacks a part of it"
    if any(edit.log.returns.forgotten for edit in run.edits):
        return "not checked: its own operators returned more than the log holds"
    stored, rows = {each.number: each for each in run.stored()}, run.history.rows
    generation, deadline = None, math.inf
    for number in range(len(rows)):
        if clock() > deadline or cancelled():
            return f"so far: {number:,} of {len(rows):,} generations were checked"
        generation = _following(run, generation)
        if generation is None or not (
            has_same_figures(generation, rows[number]) and _is_as_stored(generation, stored)
        ):
            made_by = run.revisions[max(first for first in run.revisions if first <= number)]
            if made_by != REVISION:
                return "not checked: another version of gadesk made it"
            return f"no: generation {number:,} differs"
        if number == 1:  # Before this, the time goes into compiling.
            deadline = clock() + seconds
    outside = any(isinstance(edit.recipe.task, OutsideTask) for edit in run.edits)
    if any(edit.log.returns for edit in run.edits):
        return f"yes, from {'its stored scores and ' * outside}what its own operators returned"
    return "yes, from its stored scores" if outside else "yes"


def _following(run: Run, generation: Generation | None) -> Generation | None:
    number = 0 if generation is None else generation.number + 1
    _, recipe, log = run.edit_of(number)
    reader = evaluator_for(recipe.task, log, replaying=True, rough=recipe.is_rough)
    try:
        if generation is None:
            return first_generation(recipe, reader)
        return next_generation(run.as_parents(generation), recipe, reader)
    except (NotLogged, InputError):
        return None


def _is_as_stored(generation: Generation, stored: dict[int, Generation]) -> bool:
    kept = stored.get(generation.number)
    return kept is None or bool(
        np.array_equal(kept.genomes, generation.genomes)
        and np.array_equal(kept.best.genome, generation.best.genome)
        and np.isclose(kept.best.objective, generation.best.objective, rtol=1e-9, atol=0, equal_nan=True)
        and kept.evaluations == generation.evaluations
    )
