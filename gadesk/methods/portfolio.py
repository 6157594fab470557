"""Several methods share the calls and the best point, since no one of them suits every model."""

import weakref
from functools import lru_cache
from typing import Annotated, Self, cast

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.core.spec import ADVANCED, Settings
from gadesk.core.text import counted
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator, OutsideTask
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, Method, OutlineStep
from gadesk.methods.cma_es import CmaEs
from gadesk.methods.genetic import Genetic
from gadesk.methods.restarts import Restarts
from gadesk.methods.search import NumericSearch, first_sample, usual_population, usual_stop
from gadesk.methods.separable import Separable
from gadesk.methods.sqp import Sqp
from gadesk.methods.state import State, unprefixed
from gadesk.methods.surrogate import SurrogateCmaEs
from gadesk.methods.tally import Tally
from gadesk.methods.turns import (
    CMA_ES,
    DIFFERENTIAL,
    EVALUATIONS,
    NAMES,
    SEPARABLE,
    SQP,
    STARTS,
    WHOLE_STEPS,
    Account,
    Member,
    Turns,
    exchanges_of,
)
from gadesk.methods.whole_steps import WholeSteps
from gadesk.operators.crossover.differential import Differential, differential_evolution
from gadesk.operators.improvement.base import NoImprovement
from gadesk.operators.mutation.nudging import Polynomial
from gadesk.operators.replacement.against_parent import AgainstParent
from gadesk.operators.selection.everyone import Everyone

_TITLES = (
    "The search along each variable",
    "Gradient search",
    "CMA-ES",
    "Differential evolution",
    "Stepping in whole numbers",
)
_MOST_VARIABLES, _MOST_MODELLED, _MOST_UNDER_NOISE = 1000, 12, 400
_FRUGAL_POPULATION, _LARGEST_CLOUD = 50, 4
"""Where calls are saved, CMA-ES draws its usual number of points for each 50 of the population."""


class Portfolio(ListedMethod):
    """Gradient search, CMA-ES and differential evolution take turns, and share the best point so far.

    The quickest goes first. The others then look for better valleys, and whichever finds one gets more turns.
    A generation consists of the best point so far and the points that they score next.
    """

    kind = "portfolio"
    title = "Portfolio"
    order = 9
    first_samples = NumericSearch.first_samples
    needs = NumericSearch.needs

    sqp: bool = Field(True, title="Gradient search")
    """Gradient search goes first, then starts again at random places, and polishes what the others find."""
    cma_es: bool = Field(True, title="CMA-ES")
    """CMA-ES copes with kinks, steps and small dips, where slopes mislead."""
    differential: bool = Field(True, title="Evolution (DE)")
    """Differential evolution is a genetic algorithm that keeps many valleys in view at once."""
    separable: Annotated[bool, ADVANCED] = Field(True, title="One at a time")
    """Two calls test whether the objective is a sum with a term for each variable. If it is, the variables
    are searched one at a time."""
    whole_steps: Annotated[bool, ADVANCED] = Field(True, title="Whole steps")
    """If there are whole numbers, a local search changes a few of them at a time."""
    surrogate: Annotated[int, ADVANCED] = Field(0, ge=0, title="Surrogate until")
    """Until so many points have been scored, CMA-ES saves calls with a fitted quadratic."""
    frugal: Annotated[bool, ADVANCED] = Field(False, title="Save calls")
    """Whether the methods take turns by the calls that they have made, which suits a costly function.
    Otherwise they take turns by time."""

    @model_validator(mode="after")
    def _have_a_member(self) -> Self:
        if not (self.sqp or self.cma_es or self.differential):
            raise InputError(
                "gradient search, CMA-ES or differential evolution must be switched on", "cma_es"
            )
        return self

    @classmethod
    def suits(cls, task: Task) -> bool:
        return NumericSearch.suits(task)

    @classmethod
    def is_recommended(cls, task: Task, calls: int | None) -> bool:
        whole = cast(Values, task.encoding).bounds.whole
        # Each choice of the whole numbers needs its equalities solved anew. Repair does many at once.
        is_mixed = task.constraints.equalities > 0 and whole.any() and not whole.all()
        is_mixed = is_mixed and not exchanges_of(task)
        return task.encoding.length <= _MOST_VARIABLES and not (is_mixed and calls is None)

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        length, costly = task.encoding.length, isinstance(task, OutsideTask)
        frugal = costly or (calls is not None and calls <= 2000 * length)
        # Fitting takes longer than most calls do, so it is kept for those who have set a tight budget.
        modelled = costly and calls is not None and calls <= 1000 * length and length <= _MOST_MODELLED
        population = max(usual_population(length), min(_FRUGAL_POPULATION, (calls or 1000) // 20))
        if costly and calls is not None and calls >= 1500 * length and not task.constraints.count:
            # Whoever allows very many calls has a quick function, beside which small steps would be slow.
            # With few variables, many small starts find more than a few large ones.
            population *= max(1, min(calls // 10_000, length // 5, _LARGEST_CLOUD))
        return {
            "method": {"kind": cls.kind, "frugal": frugal, "surrogate": 300 * length if modelled else 0},
            "population": population if frugal else 200,
            "restart": None,
            "stop": usual_stop(task),
        }

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        few = min(self.population, usual_population(task.encoding.length))
        return first_sample(few if self.frugal else self.population, task, evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        turns = Turns(state, task, evaluate, keys)
        made = sum(row[EVALUATIONS] for row in turns.account.ledger)
        members = self._members(task, is_early=made < self.surrogate, noisy=evaluate.fresh)
        # Under noise each generation ends with calls that confirm the best, so generations grow with the run.
        wanted = max(self.population, min(made / 4, _MOST_UNDER_NOISE)) if evaluate.fresh else self.population
        while turns.evaluations < wanted:
            turns.take(members)
        return turns.state()

    def _members(self, task: Task, *, is_early: bool, noisy: bool) -> dict[int, Member]:
        """The last choice is kept, since choosing takes longer than many calls of a cheap fitness."""
        global _last_choice
        occasion, (last, members) = (self, weakref.ref(task), is_early, noisy), _last_choice
        if occasion != last:
            members = self._choose(task, is_early=is_early, noisy=noisy)
            _last_choice = occasion, members
        return members

    def _choose(self, task: Task, *, is_early: bool, noisy: bool) -> dict[int, Member]:
        length, constrained = task.encoding.length, task.constraints.count > 0
        usual, members = usual_population(length), dict[int, Member]()
        if noisy and self.cma_es:  # It alone goes by the mean of many points, and keeps no lucky score.
            return {CMA_ES: Member(_sized(CmaEs, 2 * usual), 1)}
        if self.separable and Separable.suits(task):
            members[SEPARABLE] = Member(_SEPARABLE, 0, head_start=300 * length)
        if self.sqp and Sqp.suits(task):
            share = 6 if constrained else 1 if self.frugal else 2
            members[SQP] = Member(_SQP, share, head_start=150 * length, step_effort=1500)
            if exchanges_of(task):  # Each exchange takes a descent of its own, and there are many to try.
                members[SQP] = members[SQP]._replace(share=6, step_effort=100)
        if self.cma_es:
            modelled = is_early and SurrogateCmaEs.suits(task)
            cloud = min(max(1, self.population // _FRUGAL_POPULATION), _LARGEST_CLOUD) if self.frugal else 3
            method = _sized(SurrogateCmaEs if modelled else CmaEs, cloud * usual)
            members[CMA_ES] = Member(method, 1 if constrained else 8 if self.frugal else 4, step_effort=600)
        if self.whole_steps and WholeSteps.suits(task):
            method = _sized(WholeSteps, usual if self.frugal else 100)
            members[WHOLE_STEPS] = Member(method, 1 if SQP in members else 4, step_effort=300)
        if self.differential or not members.keys() & {SQP, CMA_ES}:
            size = (
                min(100, max(20, 8 * length)) if self.frugal else differential_evolution(length)["population"]
            )
            share = 4 if not self.frugal else 2 if constrained else 1
            members[DIFFERENTIAL] = Member(
                _differential(length, size), share, delay=200 * length, step_effort=200
            )
        if self.frugal:
            return {index: member._replace(step_effort=0) for index, member in members.items()}
        return members

    def centre(self, state: State, task: Task) -> Genomes | None:
        own = State(state.population, unprefixed(state.arrays, NAMES[CMA_ES]))
        return _sized(CmaEs, self.population).centre(own, task)

    def tally(self, state: State) -> Tally | None:
        account = Account.of(state)
        return Tally() if account is None else account.with_present_starts()

    def remarks(self, state: State) -> list[str]:
        account, lines = Account.of(state), []
        for index, row in enumerate([] if account is None else np.clip(account.ledger, 0, 1e15).astype(int)):
            if account is not None and row[EVALUATIONS] > 2:
                effort = f"{counted(row[EVALUATIONS], 'evaluation')} in {counted(row[STARTS], 'start')}"
                finding = ", and found the best point" if index == account.finder else ""
                lines.append(f"{_TITLES[index]} has made {effort}{finding}.")
        return lines

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "These methods draw no parents from a wheel. Choose the genetic algorithm to see one."

    def outline(self) -> list[OutlineStep]:
        steps = [
            (True, 0, "Score a few random points, and the middle of the ranges"),
            (self.separable, 0, "If the variables act apart, search along each one alone"),
            (self.sqp, 0, "Follow the slopes from the best point to the bottom"),
            (True, 0, "Until a stop rule is met, take turns:"),
            (
                self.cma_es,
                1,
                "CMA-ES, with a surrogate at first" if self.surrogate else "CMA-ES, with restarts",
            ),
            (self.differential, 1, "Differential evolution, with restarts"),
            (self.whole_steps, 1, "Steps in whole numbers, if there are any"),
            (self.sqp, 1, "Gradient search, from a new best point or a random one"),
        ]
        return [OutlineStep(depth, text) for used, depth, text in steps if used]


_SEPARABLE, _SQP = Separable.build({}), Sqp.build({})
_last_choice: tuple[object, dict[int, Member]] = None, {}


@lru_cache(16)
def _sized(kind: type[NumericSearch], population: int) -> Method:
    return kind.build({}).configured({"population": population})


@lru_cache(16)
def _differential(length: int, population: int) -> Method:
    settings = {
        "population": population,
        "elites": 0,
        "selection": Everyone.build({}),
        "crossover": Differential.build({"rate": 1}),
        "mutation": Polynomial.build({"rate": differential_evolution(length)["mutation"]["rate"]}),
        "improvement": NoImprovement.build({}),
        "replacement": AgainstParent.build({}),
    }
    return Restarts(Genetic.build({}).configured(settings), patience=50)
