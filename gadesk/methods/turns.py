"""Whose turn it is among the members of a portfolio, and where each of their starts begins."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Protocol, cast

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.encodings.values import Bounds, Values
from gadesk.evaluation.evaluator import Evaluator, OutsideTask
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION, Population, best_of
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, Method
from gadesk.methods.cma_es import shaped_like
from gadesk.methods.differences import free_genes
from gadesk.methods.search import NumericSearch, Trials
from gadesk.methods.separable import acts_apart
from gadesk.methods.sqp import PINNED, POINT, learned_curvature
from gadesk.methods.state import Best, Part, State, prefixed
from gadesk.methods.tally import Tally, spread_of
from gadesk.methods.whole_steps import neighbours

NAMES = ("separable", "sqp", "cma_es", "differential", "whole_steps")
SEPARABLE, SQP, CMA_ES, DIFFERENTIAL, WHOLE_STEPS = range(5)
EVALUATIONS, STARTS, _STEPS, _INDEPENDENT, _REACHED, _COLUMNS = range(6)
"""The ledger has a row a member. The last two columns tell of its present start."""
_TRACE = 1e-9
_LEDGER, _LEAD, _TALLY, _POPULATION = "ledger", "lead", "tally", "population"


class Member(NamedTuple):
    method: Method
    share: float
    """Its part of the effort. That is doubled while the best point is one that it found."""
    head_start: float = 0
    """For so many evaluations, its first start goes before all else."""
    delay: float = 0
    """Effort that it is charged with from the beginning."""
    step_effort: float = 0
    """How many evaluations take as long as its own work in one step."""


class Exchanging(Protocol):
    def __call__(self, genome: Genomes, key: int) -> Genomes:
        """Random moves, in which one item takes another's place."""

    def settled(self, genome: Genomes) -> Array:
        """The genes that its choice of items leaves nothing to decide about."""


def exchanges_of(task: Task) -> Exchanging | None:
    """A task that chooses some of many items may offer them."""
    return getattr(task, "exchanges", None)


@dataclass(slots=True)
class Account:
    """What a portfolio has done so far. It is read at every turn, so it has lists in place of arrays."""

    ledger: list[list[float]]
    tally: Tally
    finder: float = -1
    """Which member found the best point."""
    is_polished: float = False
    """Whether gradient search has set out from that point since."""

    @staticmethod
    def of(state: State) -> "Account | None":
        ledger = state.recall(_LEDGER, len(NAMES), _COLUMNS)
        lead, tally = state.recall(_LEAD, 2), state.recall(_TALLY, 4)
        if ledger is None or lead is None or tally is None:
            return None
        rows, leading, tallied = ledger.tolist(), lead.tolist(), tally.tolist()
        if any(map(math.isnan, chain(*rows, leading, tallied))):
            return None
        return Account(rows, Tally(*tallied), *leading)

    @property
    def arrays(self) -> dict[str, Array]:
        return {
            _LEDGER: np.array(self.ledger, float),
            _LEAD: np.array([self.finder, self.is_polished], float),
            _TALLY: np.array(tuple(self.tally), float),
        }

    def with_present_starts(self) -> Tally:
        tally = self.tally
        for row in self.ledger:
            if row[_INDEPENDENT] > 0:
                tally = tally.with_start(row[_REACHED])
        return tally


class Turns:
    """The steps that make one generation."""

    def __init__(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> None:
        self._task, self._evaluate, self._keys, self._first = task, evaluate, keys, state.population
        self._follow(state.leader())
        # The best point stays on show, as an elite does. Under noise its score would be out of date.
        self._scored = [] if evaluate.fresh else [self._leader]
        self._states = _members_states(state)
        self.evaluations = 0
        self.account = Account.of(state) or Account(
            [[0.0] * _COLUMNS for _ in NAMES], Tally(spread=spread_of(state.population.scores))
        )

    def _follow(self, leader: Population) -> None:
        self._leader = leader
        self._best = Best(leader.genomes[0], leader.scores, float(leader.scores[0, OBJECTIVE]), 0)

    def take(self, members: Mapping[int, Member]) -> None:
        """One step of the member whose turn it is."""
        member = self._whose_turn(members)
        method, state, row = members[member].method, self._states[member], self.account.ledger[member]
        if member == SEPARABLE and row[STARTS] == 0 and not self._acts_apart():
            row[STARTS] = 2
            return
        begins, independent = state is None or self._has_ended(member, method), True
        if begins:
            state, independent = self._origin(member, state)
        if state is None:
            following = method.start(self._task, self._evaluate, self._keys)
        else:
            state.best = self._best
            following = method.step(state, self._task, self._evaluate, self._keys)

        if begins or following.restarts:
            if row[_INDEPENDENT]:
                self.account.tally = self.account.tally.with_start(row[_REACHED])
            row[STARTS] += 1
            row[_INDEPENDENT], row[_REACHED] = independent, -np.inf
        row[_STEPS] += 1
        self._states[member] = following
        fitness, violation = self._note(member, following)
        if violation == 0:
            row[_REACHED] = max(row[_REACHED], fitness)
        elif begins and violation == np.inf:  # A start where the model is undefined tells nothing.
            row[_INDEPENDENT] = False

    def _whose_turn(self, members: Mapping[int, Member]) -> int:
        ledger, finder, waits = self.account.ledger, self.account.finder, {}
        for index, member in members.items():
            evaluations, starts, steps = ledger[index][:3]
            if starts <= 1 and evaluations < member.head_start and not self._has_ended(index, member.method):
                return index
            effort = member.delay + evaluations + steps * member.step_effort
            share = member.share
            if index == finder:  # A first descent that still leads is the best bet of all.
                share *= 6 if index == SQP and starts == 1 else 2
            waits[index] = effort / share if share else math.inf
        return min(waits, key=waits.__getitem__)

    def _has_ended(self, member: int, method: Method) -> bool:
        state = self._states[member]
        return state is not None and isinstance(method, NumericSearch) and method.has_ended(state)

    def _acts_apart(self) -> bool:
        trials = Trials(self._task, self._evaluate, self._keys)
        verdict = acts_apart(self._first, trials)
        self._note(SEPARABLE, trials.state())
        return verdict

    def _origin(self, member: int, ended: State | None) -> tuple[State | None, bool]:
        """The state from which a start goes on, and whether that owes nothing to the other starts."""
        account, starts = self.account, self.account.ledger[member][STARTS]
        if member == DIFFERENTIAL:
            return None, self._task.starting_genomes() is None
        if ended is None:
            curvature = learned_curvature(self._states[SQP]) if member == CMA_ES else None
            arrays = {} if curvature is None else shaped_like(curvature, self._leader, self._task)
            return State(self._leader, arrays), account.finder < 0
        if member != SQP:
            return ended, member != WHOLE_STEPS

        present, bounds = self._task.starting_genomes(), cast(Values, self._task.encoding).bounds
        exchange, last = exchanges_of(self._task), ended.others.get(POINT)
        if exchange and last is not None and last.scores[0, VIOLATION] > 0:
            self._from(_without_traces(last.genomes, bounds))
        if starts == 1 and present is not None:
            return self._from(present[:1]), True
        if starts % 2 == 1 and not account.is_polished:
            account.is_polished = True
            return State(self._leader), False
        if exchange and starts % 8 > bounds.whole.any():
            (leader,) = _without_traces(self._leader.genomes, bounds)
            moves = exchange(leader, self._keys.next())
            # Where calls are dear, screening may cost as much as two slopes.
            start = self._from(moves[: 2 * len(leader)] if isinstance(self._task, OutsideTask) else moves)
            settled = exchange.settled(start.population.genomes[0])
            if settled.any() and not settled[free_genes(bounds)].all():
                start.arrays = {PINNED: settled.astype(float)}
            return start, False
        if bounds.whole.any() and starts % 4:
            return self._from(neighbours(self._leader.genomes, 1, bounds, self._keys.next())), False
        return ended, True

    def _from(self, genomes: Genomes) -> State:
        """A start from the best of these."""
        trials = Trials(self._task, self._evaluate, self._keys)
        scored = trials.score(genomes)
        best = best_of(scored.scores)
        point = scored.take(slice(best, best + 1))
        self._note(SQP, trials.state())
        return State(point, others={POINT: point})

    def _note(self, member: int, following: State) -> tuple[float, float]:
        """Counts what a member has scored. Returns the fitness and violation of the best of it."""
        population, evaluations = following.population, following.evaluations_made
        self._scored.append(population)
        self.evaluations += evaluations
        self.account.ledger[member][EVALUATIONS] += evaluations
        row, scores = best_of(population.scores), self._leader.scores
        fitness, violation = population.scores.item(row, FITNESS), population.scores.item(row, VIOLATION)
        record, least = scores.item(0, FITNESS), scores.item(0, VIOLATION)
        if (-violation, fitness) > (-least, record):
            if violation < least or fitness - record > 1e-9 * abs(fitness):
                self.account.finder, self.account.is_polished = member, member == SQP
            self._follow(population.take(slice(row, row + 1)))
        return fitness, violation

    def state(self) -> State:
        arrays = self.account.arrays
        others: dict[str, Population] = {}
        for name, state in zip(NAMES, self._states, strict=True):
            if state is not None:
                arrays |= prefixed(state.arrays, name)
                others |= prefixed({**state.others, _POPULATION: state.population}, name)
        return State(Population.joined(self._scored), arrays, others, evaluations=self.evaluations)


def _without_traces(genomes: Genomes, bounds: Bounds) -> Genomes:
    """An item that is left out must have exactly nothing, and a descent leaves it a trace of rounding."""
    is_trace = genomes - bounds.low < _TRACE * (bounds.high - bounds.low)
    return np.where(is_trace & ~bounds.whole, bounds.low, genomes)


def _members_states(state: State) -> list[State | None]:
    arrays, others = _by_member(state.arrays), _by_member(state.others)
    return [
        State(others[name].pop(_POPULATION), arrays[name], others[name])
        if _POPULATION in others[name]
        else None
        for name in NAMES
    ]


def _by_member(parts: Mapping[str, Part]) -> dict[str, dict[str, Part]]:
    """What `unprefixed` gives for every member, in one pass."""
    found: dict[str, dict[str, Part]] = defaultdict(dict)
    for name, part in parts.items():
        member, _, own = name.partition("/")
        found[member][own] = part
    return found
