"""A run: the only part of the engine that changes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gadesk.core.errors import InputError
from gadesk.core.interruption import Interrupted
from gadesk.core.jit import clock
from gadesk.engine.checkpoints import Checkpoints
from gadesk.engine.generation import Generation
from gadesk.engine.history import History
from gadesk.engine.recipe import Recipe
from gadesk.engine.step import first_generation, next_generation, rescored
from gadesk.engine.stopping import INTERRUPTED


class Edit(NamedTuple):
    generation: int
    """The first generation that this recipe makes."""
    recipe: Recipe


@dataclass(eq=False)
class Run:
    edits: list[Edit]
    """The recipe of generation 0, then each change of it."""
    current: Generation | None = None
    seconds: float = 0.0
    history: History = field(default_factory=History)
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    replays_exactly: bool = True
    """False once a replay has differed from the history, as it can on another version or processor."""

    @staticmethod
    def of(recipe: Recipe) -> "Run":
        return Run([Edit(0, recipe)])

    @property
    def recipe(self) -> Recipe:
        """The recipe that will make the next generation."""
        return self.edits[-1].recipe

    def recipe_of(self, number: int) -> Recipe:
        """The recipe that made, or will make, a generation."""
        return next(edit.recipe for edit in reversed(self.edits) if edit.generation <= number)

    def advance(self) -> Generation:
        """Make one more generation, whatever the stop rules say."""
        began = clock()
        generation = first_generation(self.recipe) if self.current is None else self.successor(self.current)
        self.history.append(generation.summary)
        self.current = generation
        self.seconds += clock() - began
        if self.seconds >= self.checkpoints.due:
            self.checkpoints.add(generation, self.seconds)
        return generation

    def successor(self, generation: Generation) -> Generation:
        """The generation after this one, under the recipe in force there."""
        start, recipe = self.edits[-1]
        if start <= generation.number:
            return next_generation(generation, recipe)
        return next_generation(self.as_parents(generation), self.recipe_of(generation.number + 1))

    def as_parents(self, generation: Generation) -> Generation:
        """A generation with the scores by which its children's parents are chosen."""
        recipe = self.recipe_of(generation.number + 1)
        before = self.recipe_of(generation.number)
        if recipe.task is not before.task:
            return rescored(generation, recipe)
        # What one method remembers means nothing to another.
        same_method = type(recipe.algorithm.method) is type(before.algorithm.method)
        return generation if same_method else generation._replace(memory=None)

    def stopped_by(self) -> str | None:
        if self.current is None:
            return None
        start, recipe = self.edits[-1]
        # After a change of the problem, the scores at hand belong to the problem as it was.
        stale = start > self.current.number and recipe.task is not self.recipe_of(start - 1).task
        rule = (
            None if stale else recipe.stop.achieved(self.current, recipe.task, recipe.algorithm.method.breeds)
        )
        return rule or recipe.stop.spent(self.current, self.seconds)

    def finish(self, interrupted: Callable[[], bool] = bool) -> str:
        """Advance until a stop rule is met, and return its name."""
        if not any(value is not None for _, value in self.recipe.stop):
            raise InputError("no rule is switched on, so the run would never end", "stop")
        while (rule := self.stopped_by()) is None:
            try:
                self.advance()
            except Interrupted:
                return INTERRUPTED
            if interrupted():
                return self.stopped_by() or INTERRUPTED
        return rule

    def change(self, recipe: Recipe) -> None:
        """Use another recipe from the next generation on."""
        if self.current is None:
            self.edits = [Edit(0, recipe)]
            return
        if not recipe.can_continue(self.recipe):
            raise InputError("this change gives other genomes, so the run cannot continue with it", "problem")
        start = self.current.number + 1
        *earlier, last = [edit for edit in self.edits if edit.generation < start]
        if recipe.problem == last.recipe.problem and recipe.task.is_same_as(last.recipe.task):
            recipe = recipe.with_task(last.recipe.task)
        if recipe.runs_like(last.recipe):
            self.edits = [*earlier, Edit(last.generation, recipe)]
        else:
            self.edits = [*earlier, last, Edit(start, recipe)]

    def at(self, number: int, near: Generation | None = None) -> Generation:
        """A past generation, replayed from the nearest checkpoint, or from `near` if that is nearer."""
        if self.current is None or not 0 <= number <= self.current.number:
            raise InputError(f"the run has no generation {number}")
        starts = [self.current, near, self.checkpoints.up_to(number)[-1]]
        generation = max(
            (each for each in starts if each and each.number <= number), key=lambda each: each.number
        )
        while generation.number < number:
            generation = self.successor(generation)
        if not np.array_equal(generation.summary, self.history.rows[number], equal_nan=True):
            self.replays_exactly = False
        return generation

    def snapshot(self) -> "Run":
        return replace(
            self,
            history=History(self.history.rows),
            checkpoints=Checkpoints(self.checkpoints.kept, self.checkpoints.spacing),
        )

    def fork(self, number: int) -> "Run":
        """A new run that shares this one's past up to a generation."""
        generation = self.at(number)
        rows = self.history.rows
        branch = Run(
            edits=[edit for edit in self.edits if edit.generation <= number],
            current=generation,
            seconds=self.seconds * (number + 1) / len(rows),
            history=History(rows[: number + 1].copy()),
            checkpoints=Checkpoints(self.checkpoints.up_to(number), self.checkpoints.spacing),
        )
        branch.change(branch.recipe.with_stop(self.recipe.stop))
        return branch
