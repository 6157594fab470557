"""The record of each call of an outside fitness: what was tried, what came of it and how long it took."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes

STATUSES = ("done", "failed", "timed out", "stopped", "skipped", "earlier")
DONE, FAILED, TIMED_OUT, STOPPED, SKIPPED, EARLIER = range(len(STATUSES))
"""A stopped call was ended by the user and has no score. An earlier one was measured before the run."""
_QUICK_CALL_SECONDS, _QUICK_GROUP_SECONDS = 0.001, 0.05
_PRECIOUS_SECONDS = 0.1
_ROOM_FOR_QUICK_CALLS = 4_000_000
"""In bytes. A quick fitness makes millions of calls, which would swell every session."""


class Calls(NamedTuple):
    """Calls that ended together. A slow call is alone."""

    genomes: Genomes
    results: Floats
    """A row a call, as the fitness gave it; NaN where it gave nothing."""
    seconds: float = math.nan
    """What each took on average, if gadesk could time it."""
    status: int = DONE
    note: str = ""
    """Why it failed, with the end of its output."""

    @property
    def are_quick(self) -> bool:
        """Whether making them again would cost less than keeping them safe."""
        return self.seconds < _QUICK_CALL_SECONDS and self.seconds * len(self.genomes) < _QUICK_GROUP_SECONDS


class UnderWay(NamedTuple):
    genomes: Genomes
    began: float
    """On `time.monotonic`."""

    @staticmethod
    def now(genomes: Genomes) -> "UnderWay":
        return UnderWay(genomes, time.monotonic())


class CallLog:
    """It only grows, so the window may read it while the run goes on."""

    def __init__(self) -> None:
        self.groups: list[Calls] = []
        self.omitted = 0
        """How many quick calls came after there was no more room for them."""
        self.under_way: Sequence[UnderWay] = ()
        self.drafts: dict[str, list[str]] = {}
        """Measurements that are typed but not handed in, by their genomes' bytes in hexadecimal."""
        self._room = _ROOM_FOR_QUICK_CALLS

    def add(self, calls: Calls) -> None:
        if calls.are_quick:
            if self._room <= 0:
                self.omitted += len(calls.genomes)
                return
            self._room -= calls.genomes.nbytes + calls.results.nbytes + 400
        self.groups.append(calls)

    def copy(self) -> "CallLog":
        twin = CallLog()
        twin.groups, twin.omitted, twin.drafts = self.groups.copy(), self.omitted, self.drafts.copy()
        return twin

    def were_skipped(self, genomes: Genomes) -> Array:
        """Which of these have no score only because nobody measured them."""
        groups = [calls for calls in self.groups if calls.status == SKIPPED]
        skipped = {genome.tobytes() for calls in groups for genome in calls.genomes}
        return np.array([genome.tobytes() in skipped for genome in genomes], bool)

    @property
    def is_precious(self) -> bool:
        """Whether it holds work that a user would be sorry to lose."""
        # A person's scores have no seconds.
        paid = (calls for calls in self.groups if calls.status not in (STOPPED, EARLIER))
        return bool(self.drafts) or any(not calls.seconds < _PRECIOUS_SECONDS for calls in paid)
