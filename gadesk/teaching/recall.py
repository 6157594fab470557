"""Keeps some of a run's transitions at hand, and replays the others when they are wanted."""

import math
import time
from itertools import count, takewhile

from gadesk.core.interruption import Interrupted
from gadesk.engine.generation import Generation
from gadesk.engine.replay import NotStored
from gadesk.engine.run import Run
from gadesk.teaching.transition import Transition

_BUDGET_BYTES = 40_000_000
_MOST_RECENT, _MOST_SAMPLES = 40, 256
_REPLAY_SECONDS = 0.2


class Recall:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.complete = True
        """Whether `samples` had time for all of them."""
        self._recent: dict[int, Transition] = {}
        self._samples: dict[int, Transition] = {}
        self._stride, self._reach = 1, _MOST_RECENT

    def note(self, before: Generation, after: Generation) -> None:
        """Takes a transition as it happens, which saves replaying it."""
        self._recent[after.number] = transition = self._transition(before, after)
        self._recent.pop(after.number - self._reach, None)
        if (after.number - 1) % self._stride == 0 and len(self._samples) < 2 * _MOST_SAMPLES:
            self._samples[after.number] = transition

    def recent(self, shown: Generation) -> list[Transition]:
        """The transitions that lead up to a generation: as many as can be replayed quickly.

        If it is interrupted, what it has found is kept for the next call."""
        affordable = _REPLAY_SECONDS * len(self.run.history.rows) / max(self.run.seconds, 1e-9)
        self._reach = max(1, min(_MOST_RECENT, int(affordable), _fitting(shown)))
        near, wanted = None, dict[int, Transition]()
        for number in range(max(1, shown.number - self._reach + 1), shown.number + 1):
            try:
                transition = self._find(number, near)
            except Interrupted:
                self._recent = dict(list((self._recent | wanted).items())[-2 * self._reach :])
                raise
            if transition is None:
                wanted.clear()
            else:
                wanted[number], near = transition, transition.after
        self._recent = wanted
        return list(takewhile(lambda each: each.after.broods, reversed(wanted.values())))[::-1]

    def samples(self, seconds: float) -> list[Transition]:
        """Evenly spaced transitions of the whole run. Those that there is no time for come in later calls."""
        newest = self.run.current
        if newest is None:
            return []
        most = max(4, min(_MOST_SAMPLES, _fitting(newest)))
        self._stride = next(2**power for power in count() if newest.number <= most * 2**power)
        numbers, deadline = range(1, newest.number + 1, self._stride), time.monotonic() + seconds
        near, wanted, self.complete = None, {}, True
        for number in numbers:
            if number not in self._samples and number > self.run.replays_from and time.monotonic() > deadline:
                self.complete = False
                continue
            try:
                if transition := self._find(number, near):
                    wanted[number], near = transition, transition.after
            except Interrupted:
                self.complete, deadline = False, -math.inf
        self._samples = wanted
        return [each for each in wanted.values() if each.after.broods]  # Not every method breeds.

    def _find(self, number: int, near: Generation | None) -> Transition | None:
        """None if the run cannot be replayed there."""
        known = self._recent.get(number) or self._samples.get(number)
        if known or number <= self.run.replays_from:
            return known
        try:
            before = self.run.at(number - 1, near)
            return self._transition(before, self.run.replay(before))
        except NotStored:
            return None

    def _transition(self, before: Generation, after: Generation) -> Transition:
        parents = self.run.as_parents(before).without_records()
        _, recipe, log = self.run.edit_of(after.number)
        return Transition(parents, after, recipe, log.returns)


def _fitting(generation: Generation) -> int:
    """How many transitions fit the budget. Each holds parents, offspring and survivors."""
    return _BUDGET_BYTES // (
        3 * (generation.genomes.nbytes + generation.scores.nbytes) + 2000 * len(generation.broods)
    )
