"""Names what is going wrong with a run, with the figure behind it and a remedy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.spec import Settings
from gadesk.core.text import number, percent
from gadesk.engine.catalogue import operators
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.engine.recipe import Recipe
from gadesk.methods.contests import contest_of
from gadesk.methods.genetic import Genetic
from gadesk.operators.replacement.best_of_both import BestOfBoth
from gadesk.operators.selection.boltzmann import Boltzmann
from gadesk.operators.selection.roulette import Roulette

PATIENCE = 15
"""The generations for which a trouble has to last."""


class Hint(NamedTuple):
    name: str
    text: str
    """With its terms marked for the glossary."""
    remedy: str
    changes: Settings


def hint(generation: Generation, recipe: Recipe, history: Floats, chances: Floats) -> Hint | None:
    """The most basic trouble that the settings in force have not yet answered."""
    task, best = recipe.task, generation.best
    if task.optimum is not None and best.feasible and abs(best.objective - task.optimum) < 1e-5:
        return None
    if (task.has_front and best.feasible) or not isinstance(recipe.algorithm.method, Genetic):
        return None
    if contest_of(task) is not None:  # The signs compare scores of different generations.
        return None
    signs = _Signs(generation, recipe, history[: generation.number + 1], chances)
    checks = (signs.infeasible, signs.owned, signs.drowned, signs.uniform, signs.flat, signs.lost)
    return next(filter(None, (check() for check in checks)), None)


@dataclass(frozen=True)
class _Signs:
    generation: Generation
    recipe: Recipe
    history: Floats
    chances: Floats

    def _lately(self, column: str) -> Floats:
        return self.history[-PATIENCE:, COLUMN[column]]

    @property
    def _stalled(self) -> bool:
        return self.generation.number - self.generation.best.generation >= PATIENCE

    @property
    def _on_raw_fitness(self) -> bool:
        selection = self.recipe.algorithm.selection
        return isinstance(selection, Roulette) and selection.scaling == "none"

    @property
    def _keeps_best(self) -> bool:
        return self.recipe.algorithm.elites > 0 or not self.recipe.algorithm.replacement.uses_elites

    @property
    def _changes_per_child(self) -> float:
        return self.recipe.algorithm.mutation.changes_per_child(self.recipe.task.encoding.length)

    def _mutating(self, changes: float) -> tuple[str, Settings]:
        rate = self.recipe.algorithm.mutation.rate_for(changes, self.recipe.task.encoding.length)
        return f"Set the mutation rate to {rate:g}", {"algorithm.mutation.rate": rate}

    def infeasible(self) -> Hint | None:
        best, algorithm = self.generation.best, self.recipe.algorithm
        if best.feasible or self.generation.number < PATIENCE:
            return None
        text = f"Nothing is [feasible] yet: the least [violation] is {number(best.violation, 4)}."
        offered = operators("improvement", self.recipe.task)
        if type(algorithm.improvement) is offered[0] and len(offered) > 1:
            remedy = f"Switch on {offered[1].title.lower()}"
            text += " [Repair] or [local search] can help."
            return Hint("infeasible", text, remedy, {"algorithm.improvement.kind": offered[1].kind})
        if self._keeps_best:
            return Hint(
                "infeasible",
                f"{text} A larger [population] searches more widely.",
                "Double the population",
                {"algorithm.population": 2 * algorithm.population},
            )
        text += " An [elite] keeps the nearest miss."
        return Hint("infeasible", text, "Keep one elite", {"algorithm.elites": 1})

    def owned(self) -> Hint | None:
        largest = self.chances.max()
        if not (self._on_raw_fitness and largest >= 0.4 and largest * len(self.chances) >= 5):
            return None
        text = (
            f"One [individual] owns {percent(largest, 2)} of the [wheel|Roulette wheel], and will crowd out "
            "the rest. [Rank selection] limits its share."
        )
        return Hint("owned", text, "Use rank selection", {"algorithm.selection.kind": "rank"})

    def drowned(self) -> Hint | None:
        first, length = self.history[0], self.recipe.task.encoding.length
        scattered = self._lately("diversity").min() > 0.75 * first[COLUMN["diversity"]]
        heavy = self._changes_per_child >= max(2, min(0.05 * length, 5))
        if not (self._stalled and scattered and heavy and self._best_is_lost()):
            return None
        text = (
            f"[Mutation] is drowning [selection]: it changes {self._changes_per_child:.3g} [genes] of each "
            "child. A lower [mutation rate] keeps more of what was found."
        )
        return Hint("drowned", text, *self._mutating(0.3))

    def uniform(self) -> Hint | None:
        if isinstance(self.recipe.algorithm.replacement, BestOfBoth):  # Closing in on the best is its way.
            return None
        diversity = self._lately("diversity").mean()
        if not (self._stalled and diversity < 0.03 and self._changes_per_child < 0.1):
            return None
        text = (
            f"[Diversity] is gone: it has fallen to {diversity:.2g}, and at this [mutation rate] little "
            "comes back."
        )
        return Hint("uniform", text, *self._mutating(0.5))

    def flat(self) -> Hint | None:
        ratio = self.chances.max() * len(self.chances)
        varied = self._lately("deviation").min() > 0 and self._lately("diversity").mean() > 0.1
        if not (
            self._stalled and self._on_raw_fitness and varied and ratio < 1.12 and self.chances.min() > 0
        ):
            return None
        text = (
            f"The [wheel|Roulette wheel] is nearly flat: the best has only {ratio:.2f} times the average "
            "chance. [Sigma scaling] stretches the differences."
        )
        return Hint("flat", text, "Use sigma scaling", {"algorithm.selection.scaling": "sigma"})

    def _best_is_lost(self) -> bool:
        return bool((self._lately("best") != self._lately("best_ever")).mean() > 0.8)

    def lost(self) -> Hint | None:
        if isinstance(self.recipe.algorithm.selection, Boltzmann):  # It is meant to wander while it is hot.
            return None
        if self._keeps_best or self.recipe.task.noisy or not (self._stalled and self._best_is_lost()):
            return None
        missing = np.count_nonzero(self._lately("best") != self._lately("best_ever"))
        text = (
            f"The best keeps being lost: {missing} of the last {PATIENCE} [generations] had nothing as good. "
            "An [elite] is never lost."
        )
        return Hint("lost", text, "Keep one elite", {"algorithm.elites": 1})
