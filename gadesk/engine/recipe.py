"""Everything that decides a run, with every value filled in."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gadesk.core.errors import InputError
from gadesk.core.spec import ADVANCED, IN_EDITOR, Hidden, Seed, Settings, Spec, Unset
from gadesk.engine.own_code import MEASURES, OWN_OPERATORS, with_each_own
from gadesk.engine.stopping import Stop
from gadesk.evaluation.own.code import OwnCode
from gadesk.evaluation.task import Task
from gadesk.methods.archive import archiving
from gadesk.methods.base import ListedMethod, Method
from gadesk.methods.choosing import with_choice
from gadesk.methods.coevolution import Coevolution
from gadesk.methods.contests import contest_of
from gadesk.methods.islands import Islands
from gadesk.methods.resampling import Resampling
from gadesk.methods.restarts import Restarts
from gadesk.methods.tracking import tracking
from gadesk.operators.crossover.base import Crossover
from gadesk.operators.improvement.base import Improvement
from gadesk.operators.mutation.base import Mutation
from gadesk.operators.own.base import CODE_SETTINGS, OwnFunction
from gadesk.operators.own.measure import OwnMeasure
from gadesk.operators.replacement.base import Replacement
from gadesk.operators.selection.base import Selection
from gadesk.problems.answers import described
from gadesk.problems.base import Problem

Preset = Literal["textbook", "demonstration", "recommended"]


class Algorithm(Spec):
    """How one generation becomes the next."""

    preset: Preset = "recommended"
    """Fills in what is not given. Textbook is the plain genetic algorithm, with no elites, scaling, repair or
    local search. Demonstration changes a few of those settings, so that the example is solved. Recommended is
    the best that gadesk knows for this problem at this size."""

    method: Annotated[ListedMethod, ADVANCED]
    """The genetic algorithm, or another way to search. If a method has no population, its generation is as
    many candidates as the population would hold."""

    population: int = Field(ge=2, le=1_000_000)
    """How many individuals live at once. The rule of thumb is 20 to 30, sometimes 50 to 100. More keep
    more variety, but make each generation slower."""

    elites: int = Field(ge=0)
    """How many of the best are copied unchanged into the next generation. One is enough to make sure that
    the best is never lost."""

    selection: Selection
    """How parents are chosen. The fitter an individual, the better its chance."""

    crossover: Crossover
    """How two parents are mixed into two children."""

    mutation: Mutation
    """How children are changed at random."""

    improvement: Improvement
    """A step that uses knowledge of the problem to improve each child before it is scored."""

    replacement: Annotated[Replacement, ADVANCED]
    """Who lives on into the next generation."""

    islands: Annotated[int, ADVANCED] = Field(1, ge=1, le=1000)
    """The number of groups into which the population is divided. Each evolves apart, with elites of its own,
    so they can explore different regions."""

    migration: int = Field(10, ge=1, title="Migrate every")
    """The generations between migrations. In each, copies of an island's best individuals replace the worst
    of the next island."""

    migrants: int = Field(1, ge=0)
    """How many individuals migrate from each island, up to half of it. With 0, the islands never meet."""

    sharing: Annotated[float | None, Unset("none"), ADVANCED] = Field(
        None, gt=0, le=1, examples=[0.1], title="Sharing radius"
    )
    """The distance within which individuals share their fitness when parents are chosen, so that a crowded
    peak loses its appeal. 0.1 is a tenth of a variable's range, or of the genes."""

    restart: Annotated[int | None, Unset("never"), ADVANCED] = Field(
        None, ge=1, examples=[50], title="Restart after"
    )
    """Start again with a new population when neither its best nor its mean has improved for this many
    generations. The best ever seen stays the answer."""

    measures: Annotated[tuple[OwnMeasure, ...], IN_EDITOR] = ()
    """Your own figures to record for each generation, as a list of .py files or functions. Each has the form
    measure(population, objective), and cannot change the run."""

    def dump(self) -> Settings:
        return super().dump() | {MEASURES: [each.dump() for each in self.measures]}

    def in_force(self) -> Settings:
        settings = super().in_force()
        return settings | {MEASURES: [each.title for each in self.measures]} if self.measures else settings

    @cached_property
    def own_functions(self) -> tuple[OwnFunction, ...]:
        """Those of the user that it names, whether or not the method has a use for them."""
        operators = [getattr(self, stage) for stage in OWN_OPERATORS]
        return (*(each for each in operators if isinstance(each, OwnFunction)), *self.measures)

    def applies(self, name: str) -> bool:
        if name == MEASURES:
            return bool(self.measures)
        if name in ("islands", "migration", "migrants") and not self.method.has_islands:
            return False
        if name in ("migration", "migrants"):
            return self.islands > 1
        if name == "elites":
            return self.method.uses(name) and self.replacement.uses_elites
        if "." in name:
            return name not in self.method.ignored
        return name in ("preset", "method", "islands", "restart") or self.method.uses(name)

    @property
    def generation_size(self) -> int:
        """The evaluations that a generation usually takes."""
        return self.method.generation_size(self.population)

    def assemble(self, task: Task) -> Method:
        """The method with the settings that it uses, inside whatever wrappers are switched on."""
        listed = self.method.configured(self.settings())
        method: Method = listed
        if self.islands > 1 and listed.has_islands:
            method = Islands(listed, self.islands, self.migration, self.migrants)
        contest = contest_of(task)
        if contest is not None:
            all_children_live = self.replacement.uses_elites and self.islands == 1
            method = Coevolution(method, contest, not all_children_live or self.improvement.uses_scores)
        restarting = with_choice(Restarts(method, self.restart) if self.restart else method, task)
        resamples = task.noisy is not False and contest is None  # A contest scores everyone afresh anyway.
        sampling = Resampling(restarting, listed.first_samples) if resamples else restarting
        return archiving(tracking(sampling, task), self.replacement)

    @model_validator(mode="after")
    def _leave_room_for_children(self) -> Self:
        if self.method.uses("elites") and self.elites >= self.population:
            cause = f"{self.elites:,} elites leave no room for a child in a population of {self.population:,}"
            raise InputError(cause, "elites")
        if 2 * self.islands > self.population:
            raise InputError(
                f"{self.islands:,} islands need a population of at least {2 * self.islands:,}", "islands"
            )
        return self


class Recipe(Spec):
    """A problem, an algorithm, when to stop, and a seed."""

    seed: Seed
    """Decides every random choice. The same settings and seed always give the same run."""

    problem: Problem
    """What is to be solved."""

    algorithm: Algorithm
    """How one generation becomes the next."""

    stop: Stop
    """When the run ends."""
    task: Hidden[Task]
    """The problem, loaded."""
    method: Hidden[Method]
    """The algorithm, put together."""
    read_only: Hidden[str | None]
    """If it only stands in for a stored recipe that cannot be rebuilt, a sentence that says so."""
    chosen: Hidden[frozenset[str]]
    """The dotted paths of the values that the user chose, and `stop` if they chose its rules."""

    @property
    def choices(self) -> Settings:
        """The user's own part of the recipe, without what its preset and problem fill in."""
        whole = self.dump()

        def chosen_of(settings: Settings, place: str) -> Settings:
            own = {name: value for name, value in settings.items() if f"{place}.{name}" in self.chosen}
            if settings.get("kind") == OwnFunction.kind and place != "problem":  # Its file may be gone.
                own |= {name: settings[name] for name in CODE_SETTINGS}
            # Whoever sets a parameter of an operator has chosen that operator.
            return {"kind": settings["kind"], **own} if own and "kind" in settings else own

        algorithm = chosen_of(whole["algorithm"], "algorithm") | {"preset": self.algorithm.preset}
        for name, value in whole["algorithm"].items():
            if isinstance(value, dict) and chosen_of(value, f"algorithm.{name}"):
                algorithm[name] = chosen_of(value, f"algorithm.{name}")
        return {
            "seed": self.seed,
            "problem": {"kind": self.problem.kind} | chosen_of(whole["problem"], "problem"),
            "algorithm": algorithm,
            "stop": whole["stop"] if "stop" in self.chosen else {},
        }

    def dump_for_others(self) -> Settings:
        """Sessions and reports are handed around, and need not tell their author's folders."""
        settings = self.dump()
        settings["problem"] = self.problem.dump_for_others()
        settings["algorithm"] = with_each_own(
            settings["algorithm"], lambda own: {"file": own["file"] and Path(own["file"]).name}
        )
        return settings

    @property
    def own_code(self) -> list[OwnCode]:
        return [each.code for each in self.algorithm.own_functions]

    def with_fresh_code(self) -> "Recipe":
        """With the user's operators and measures as their files now stand."""
        return self.with_code(OwnCode.refreshed)

    def with_code(self, change: Callable[[OwnCode], OwnCode]) -> "Recipe":

        def fresh(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(fresh, value))
            return value.with_code(change(value.code)) if isinstance(value, OwnFunction) else value

        if all(change(code) is code for code in self.own_code):
            return self
        algorithm = Algorithm.build({name: fresh(value) for name, value in self.algorithm.settings().items()})
        return self.model_copy(update={"algorithm": algorithm, "method": algorithm.assemble(self.task)})

    def in_force(self) -> Settings:
        settings = super().in_force()
        settings["problem"] |= described(self.task).settings_found()
        return settings

    def with_task(self, task: Task) -> "Recipe":
        return self.model_copy(
            update={"problem": task.problem, "task": task, "method": self.algorithm.assemble(task)}
        )

    def with_seed(self, seed: int) -> "Recipe":
        return self.model_copy(update={"seed": seed})

    def with_stop(self, stop: Stop) -> "Recipe":
        """The same recipe with other stop rules, which then count as the user's choice."""
        if stop == self.stop:
            return self
        return self.model_copy(update={"stop": stop, "chosen": self.chosen | {"stop"}})

    def with_stop_of(self, other: "Recipe") -> "Recipe":
        """With the other's stop rules, which count as the user's choice only if they do there."""
        chosen = self.chosen - {"stop"} | other.chosen & {"stop"}
        if (other.stop, chosen) == (self.stop, self.chosen):
            return self
        return self.model_copy(update={"stop": other.stop, "chosen": chosen})

    def eased(self, rule: str, further: int = 0) -> "Recipe":
        """For a run that goes on past a rule. That is no choice of other rules."""
        return self.model_copy(update={"stop": self.stop.eased(rule, further)})

    @property
    def is_rough(self) -> bool:
        """Whether it has equalities, and nothing but random mutation with which to meet them."""
        method = self.algorithm.method
        repairs = method.uses("improvement") and self.algorithm.improvement.uses_scores
        return self.task.constraints.equalities > 0 and method.uses("mutation") and not repairs

    def runs_like(self, other: "Recipe") -> bool:
        """Whether both give the same generations. Stop rules only decide how many."""
        return (self.seed, self.algorithm) == (other.seed, other.algorithm) and self.task is other.task

    def can_continue(self, other: "Recipe") -> bool:
        """Whether this recipe can take over a population that `other` made."""
        return (
            self.problem.kind == other.problem.kind
            and self.task.encoding == other.task.encoding
            and len(self.task.goals) == len(other.task.goals)
        )
