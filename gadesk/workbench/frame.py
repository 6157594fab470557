"""A snapshot of the session, which the worker makes and the views read."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Bytes, Floats, Genomes, Integers
from gadesk.core.interruption import Interrupted
from gadesk.core.sheets import Sheet
from gadesk.core.text import number, percent, shorten
from gadesk.encodings.binary import Binary
from gadesk.engine.certainty import certainty
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.engine.past import Edit
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, objectives_of, ranking, standings
from gadesk.evaluation.task import Task
from gadesk.methods.base import Method
from gadesk.methods.contests import contest_of, has_passing_answer
from gadesk.pictures.colours import Colour, Scale, shade
from gadesk.pictures.picture import Picture, Reading
from gadesk.pictures.plotted import columns
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Predicting, described
from gadesk.storage.session import Entry, Session
from gadesk.teaching.recall import Recall
from gadesk.teaching.transition import Transition


class RunSnapshot(NamedTuple):
    entry: Entry
    """Names the run in commands to the worker. Only the worker looks inside."""
    name: str
    overlaid: bool
    edits: Sequence[Edit]
    history: Floats
    seconds: float
    measures: Mapping[str, Floats]

    @property
    def recipe(self) -> Recipe:
        return self.edits[-1].recipe

    @property
    def made_by(self) -> Recipe:
        """The recipe of its newest generation. A later edit has had no part in its results."""
        used = (edit for edit in reversed(self.edits) if edit.generation < len(self.history))
        return next(used, self.edits[0]).recipe


class Focus(NamedTuple):
    """What the user is looking into."""

    selected: int | None = None
    mating: int = 0
    stage: int = 0
    template: str = ""


@dataclass(frozen=True, eq=False)
class Frame:
    run: RunSnapshot
    runs: Sequence[RunSnapshot]
    generation: Generation | None
    """The one on show, which may lie in the past."""
    task: Task
    """The task that scored it."""
    recipe: Recipe
    """The recipe that breeds from it."""
    stopped_by: str | None
    replays_from: int
    """Before this generation, only the stored ones can be shown."""
    calls: int
    running: bool = False
    modified: bool = False
    focus: Focus = Focus()  # noqa: RUF009
    recent: Sequence[Transition] = ()
    """The transitions that lead up to the one on show. Like `samples`, only made for views that ask."""
    samples: Sequence[Transition] = ()
    replaying: bool = False
    """Whether some of those are still to come."""
    unscored: Genomes | None = None
    """The genomes that a person must score before the run can go on."""

    @staticmethod
    def of(
        session: Session, past: Generation | None = None, *, running: bool = False, modified: bool = False
    ) -> "Frame":
        runs = [
            RunSnapshot(
                entry,
                entry.name,
                entry.overlaid,
                entry.run.edits,
                entry.run.rows,
                entry.run.seconds,
                entry.run.history.measures,
            )
            for entry in session.entries
        ]
        run = session.active.run
        generation = past or run.outcome()
        shown = generation.number if generation else 0
        return Frame(
            runs[session.entries.index(session.active)],
            runs,
            generation,
            run.recipe_of(shown).task,
            run.recipe_of(shown + 1).with_stop_of(run.recipe),
            run.stopped_by(),
            run.replays_from,
            run.calls if past is None else int(np.nan_to_num(past.summary[COLUMN["calls"]])),
            running,
            modified,
            Focus(template=session.template),
        )

    @property
    def shown(self) -> Generation:
        assert self.generation is not None
        return self.generation

    @property
    def selected(self) -> int | None:
        return self.focus.selected

    @property
    def in_past(self) -> bool:
        return self.generation is not None and self.generation.number < len(self.run.history) - 1

    @property
    def restarted(self) -> bool:
        restarts, number = self.run.history[:, COLUMN["restarts"]], self.shown.number
        return number > 0 and bool(restarts[number] > restarts[number - 1])

    @property
    def breeds(self) -> bool:
        """Whether the method makes children from parents, as most of the Inside page assumes."""
        return self.recipe.algorithm.applies("crossover")

    @property
    def _maker(self) -> Method:
        """The method that made the generation on show."""
        edits = [edit for edit in self.run.edits if edit.generation <= self.shown.number]
        return edits[-1].recipe.method

    @property
    def scales(self) -> Floats | None:
        """The typical sizes of an outside fitness's constraints."""
        return [edit for edit in self.run.edits if edit.generation <= self.shown.number][-1].log.scales

    @cached_property
    def certainty(self) -> str:
        return certainty(
            self.shown, self.run.history, self.task, self._maker, None if self.in_past else self.stopped_by
        )

    @property
    def remarks(self) -> list[str]:
        return [] if self.generation is None else self._maker.remarks(self.generation.state)

    @property
    def method_title(self) -> str:
        """The title of the method's own picture, if it has one."""
        contest = contest_of(self.task)
        if contest is not None and contest.second is not None:
            return contest.second.title
        return self.recipe.algorithm.method.picture_title

    def method_picture(self, memory: Any) -> Picture | None:
        shown = self.shown
        genome = shown.best.genome if self.selected is None else shown.genomes[self.selected]
        colour = Colour.BEST if self.selected is None else Colour.SELECTED
        scene = Scene(genome, shown.genomes, shown.scores, colour, state=memory, read=self.reading)
        return self._maker.picture(shown.state, self.task, scene)

    def population_picture(self) -> Picture | None:
        return self._maker.population_picture(self.shown.state, self.task)

    def fitness_of_parts(self) -> Floats | None:
        if self.generation is None:
            return None
        return self._maker.fitness_of_parts(self.generation.state, self.task)

    @property
    def has_bits(self) -> bool:
        return isinstance(self.task.encoding, Binary)

    @property
    def can_predict(self) -> bool:
        return isinstance(self.task, Predicting)

    @cached_property
    def ranked_scores(self) -> Floats:
        return self.shown.population.ranked_scores

    @cached_property
    def order(self) -> Integers:
        """The individuals from best to worst."""
        return ranking(self.ranked_scores)

    @cached_property
    def places(self) -> Integers:
        """Each individual's place in that order."""
        places = np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        return places

    @cached_property
    def chances(self) -> Floats | None:
        """Each individual's true chance of being any one parent, if the method draws parents."""
        population, parts = self.shown.population, []
        for rows in self.islands:
            own = self.recipe.method.chances(population.take(rows), self.recipe.task, self.shown.number)
            if own is None:
                return None
            parts.append(own * (len(own) / len(population.genomes)))
        return np.concatenate(parts)

    @property
    def chances_caption(self) -> str:
        return self.recipe.method.chances_caption(self.shown.population, self.task, self.shown.number)

    def of_parents(self, transition: Transition, pool: Generation) -> "Frame":
        """A frame of the population, or the island, from which some parents were chosen."""
        recipe = transition.recipe
        alone = recipe.model_copy(
            update={"method": recipe.algorithm.method.configured(recipe.algorithm.settings())}
        )
        return replace(self, generation=pool, recipe=alone, task=recipe.task, focus=Focus())

    @cached_property
    def islands(self) -> list[slice]:
        return self.recipe.method.groups(self.shown.state)

    @cached_property
    def arrangement(self) -> Integers:
        """The individuals island by island, and on each from best to worst."""
        if len(self.islands) == 1:
            return self.order
        return np.concatenate([rows.start + ranking(self.ranked_scores[rows]) for rows in self.islands])

    @cached_property
    def seats(self) -> Integers:
        """Each individual's place in that arrangement."""
        return np.argsort(self.arrangement)

    def island_of(self, individual: int) -> int:
        """From 1."""
        return sum(rows.start <= individual for rows in self.islands)

    @cached_property
    def colours(self) -> Bytes:
        """Each individual's colour, which is the same in every view."""
        scores = self.ranked_scores
        feasible = scores[:, VIOLATION] == 0
        colours = np.full(len(scores), Colour.FAULT, np.uint8)
        if feasible.any():
            # By rank, since one outlier would give everyone else the same colour.
            better, equal = standings(scores[feasible])
            colours[feasible] = shade(Scale.FITNESS, 1 - (better + equal / 2) / len(better))
            if not self.task.has_front:
                colours[self.order[0]] = Colour.BEST
        return colours

    def reading(self, individual: int) -> Reading:
        genome, scores = self.shown.genomes[individual], self.shown.scores[individual]
        lines = [
            f"Rank {self.places[individual] + 1:,} of {len(self.order):,}: "
            f"{shorten(self.task.encoding.text(genome), 50)}",
            shorten(described(self.task).meaning(genome), 72),
            self.score_text(scores),
        ]
        if self.chances is not None:
            lines[-1] += f". Chance of selection: {percent(self.chances[individual])}"
        if len(self.islands) > 1:
            lines[0] = f"Island {self.island_of(individual)}. {lines[0]}"
        return Reading("\n".join(lines), int(individual))

    def table(self) -> Sheet:
        """A row an individual, from best to worst."""
        order, encoding, scores = self.order, self.task.encoding, self.shown.scores[self.order]
        named: dict[str, ArrayLike] = {"Rank": np.arange(1, len(order) + 1)}
        if len(self.islands) > 1:
            named["Island"] = [self.island_of(each) for each in order]
        for column, goal in enumerate(self.task.goals, OBJECTIVE):
            named[goal.name] = scores[:, column]
        named["Violation"] = scores[:, VIOLATION]
        if self.chances is not None:
            named["Chance of selection"] = self.chances[order]
        return columns(named | {"Genome": list(map(encoding.spaced, self.shown.genomes[order]))})

    def score_text(self, scores: Floats) -> str:
        values = zip(self.task.goals, objectives_of(scores, self.task), strict=True)
        return ", ".join(f"{goal.name}: {number(value)}" for goal, value in values) + _shortfall(
            scores[VIOLATION]
        )

    def best_heading(self) -> str:
        best = self.shown.best
        if not best.feasible:
            return "The nearest to feasible so far"
        if self.task.has_front:
            return "A compromise on the front"
        if has_passing_answer(self.task):
            return "This generation's leader"
        return f"Best so far, from generation {best.generation:,}"

    def best_text(self) -> str:
        best = self.shown.best
        mean = f", a mean of {best.samples:,} noisy scores" if best.samples > 1 else ""
        return f"{self.task.quantity}: {number(best.objective)}{mean}{_shortfall(best.violation)}"

    def brief_score(self, scores: Floats) -> str:
        text = " / ".join(number(value, 4) for value in objectives_of(scores, self.task)[:2])
        return f"{text} infeasible" if 0 < scores[VIOLATION] < np.inf else text


def with_past(frame: Frame, recall: Recall, seconds: float = math.inf) -> Frame:
    if frame.generation is None or recall.run.current is None:
        return frame
    try:
        recent = recall.recent(frame.generation)
    except Interrupted:
        return replace(frame, samples=recall.samples(-math.inf), replaying=True)
    samples, replays_from = recall.samples(seconds), recall.run.replays_from
    return replace(
        frame, recent=recent, samples=samples, replays_from=replays_from, replaying=not recall.complete
    )


def _shortfall(violation: float) -> str:
    return f" (infeasible by {number(violation)})" if 0 < violation < np.inf else ""
