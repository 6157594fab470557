"""What a run has been: its edits, its history, and any of its generations, stored or replayed."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.engine.checkpoints import Checkpoints
from gadesk.engine.generation import Generation
from gadesk.engine.history import History
from gadesk.engine.recipe import Recipe
from gadesk.engine.replay import REVISION, NotStored, has_same_figures
from gadesk.engine.step import (
    handed_over,
    next_generation,
    rescored,
)
from gadesk.evaluation.evaluator import (
    Evaluator,
    NotLogged,
    evaluator_for,
)
from gadesk.evaluation.score_log import ScoreLog

_SCALE_SAMPLE = 9


class Edit(NamedTuple):
    generation: int
    """The first generation that this recipe makes."""
    recipe: Recipe
    log: ScoreLog
    """Edits share one for as long as the fitness stays the same."""


@dataclass(eq=False)
class Past:
    edits: list[Edit]
    """The recipe of generation 0, then each change of it."""
    current: Generation | None = None
    history: History = field(default_factory=History)
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    revisions: dict[int, int] = field(default_factory=lambda: {0: REVISION})
    """For the first generation that each revision of gadesk made, that revision."""
    replays_from: int = 0
    """Before this generation, only the stored ones can be shown."""
    _verified: set[int] = field(default_factory=set)

    @property
    def recipe(self) -> Recipe:
        """The recipe that will make the next generation."""
        return self.edits[-1].recipe

    def edit_of(self, number: int) -> Edit:
        """The edit that made, or will make, a generation."""
        return next(edit for edit in reversed(self.edits) if edit.generation <= number)

    def recipe_of(self, number: int) -> Recipe:
        return self.edit_of(number).recipe

    def scales_of(self, number: int) -> Floats | None:
        """The typical sizes of an outside fitness's constraints, in a generation."""
        return self.edit_of(number).log.scales

    def _as_parents(self, generation: Generation, evaluate: Evaluator) -> Generation:
        before, after = self.edit_of(generation.number), self.edit_of(generation.number + 1)
        if after.log is not before.log:
            task = after.recipe.task
            if evaluate.costly and task.constraints.count and after.log.scales is None:
                # The population lies on its constraints by now, and would give them scales near 0.
                evaluate(task.encoding.random(_SCALE_SAMPLE, 0), 0)
            return rescored(generation, after.recipe, evaluate)
        same_method = after.recipe.algorithm.method.kind == before.recipe.algorithm.method.kind
        return generation if same_method else handed_over(generation)

    def _reader(self, number: int) -> Evaluator:
        """An evaluator for a generation of the past. It never runs a user's code."""
        _, recipe, log = self.edit_of(number)
        return evaluator_for(recipe.task, log, replaying=True, rough=recipe.is_rough)

    def as_parents(self, generation: Generation) -> Generation:
        """A past generation with the scores by which its children's parents were chosen."""
        return self._as_parents(generation, self._reader(generation.number + 1))

    def replay(self, generation: Generation) -> Generation:
        """The generation after a past one, with its records. Raises NotStored if it would differ."""
        number = generation.number + 1
        if number <= self.replays_from:
            raise NotStored(number)
        made_by = max(first for first in self.revisions if first <= number)
        try:
            if self.revisions[made_by] != REVISION:
                self._verify(self.checkpoints.up_to(generation.number)[-1])
            return self._replayed(generation)
        except (NotStored, NotLogged):
            later = [first - 1 for first in self.revisions if first > made_by]
            self.replays_from = max(number, min([len(self.history.rows) - 1, *later]))
            self.checkpoints.pinned = max(
                self.checkpoints.pinned, len(self.checkpoints.up_to(self.replays_from))
            )
            raise NotStored(number) from None

    def _replayed(self, generation: Generation) -> Generation:
        interruption.check()
        number = generation.number + 1
        reader = self._reader(number)
        following = next_generation(self._as_parents(generation, reader), self.recipe_of(number), reader)
        if not has_same_figures(following, self.history.rows[number]):
            raise NotStored(number)
        following.summary[:] = self.history.rows[number]
        return following

    def _verify(self, checkpoint: Generation) -> None:
        """What another revision made counts as replayed only if that leads to the next stored genomes."""
        if checkpoint.number not in self._verified:
            goal = next(each for each in self.stored() if each.number > checkpoint.number)
            generation = checkpoint
            while generation.number < goal.number:
                generation = self._replayed(generation)
            if not np.array_equal(generation.genomes, goal.genomes):
                raise NotStored(goal.number)
            self._verified.add(checkpoint.number)

    def stored(self) -> list[Generation]:
        """The generations that need no replay, in order."""
        current = self.current
        return [] if current is None else [*self.checkpoints.up_to(current.number - 1), current]

    def at(self, number: int, near: Generation | None = None) -> Generation:
        """A past generation, replayed from the nearest checkpoint, or from `near` if that is nearer."""
        if self.current is None or not 0 <= number <= self.current.number:
            raise InputError(f"the run has no generation {number}")
        starts = [self.current, near, self.checkpoints.up_to(number)[-1]]
        generation = max(
            (each for each in starts if each and each.number <= number), key=lambda each: each.number
        )
        try:
            while generation.number < number:
                generation = self.replay(generation)
        except NotStored:
            raise NotStored(number) from None
        return generation

    def nearest(self, number: int, near: Generation | None = None) -> Generation:
        """That generation or, if it cannot be replayed, the nearest stored one."""
        try:
            return self.at(number, near)
        except NotStored:
            return min(self.stored(), key=lambda each: abs(each.number - number))
