"""Scores that came from outside gadesk. Duplicates and replays read them, so none is paid for twice."""

import copy
import threading

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import word_at
from gadesk.evaluation.calls import CallLog
from gadesk.evaluation.inputs import InputFiles
from gadesk.evaluation.journal import Journal
from gadesk.evaluation.return_log import ReturnLog

_SCORED = -1
_NO_OCCASIONS = np.empty((0, 2), np.uint64)


@kernel
def _digest(words: Array, occasions: Array, digests: Array) -> None:
    """Sessions store these digests, so they never change."""
    for row in range(len(words)):
        first, second = np.uint64(1), np.uint64(2)
        for part in (words[row], occasions[row] if len(occasions) else words[row][:0]):
            for word in part:
                first = word_at(first ^ word, 0)
                second = word_at(second + first, 1)
        digests[row, 0], digests[row, 1] = first, second


def digests_of(genomes: Array, occasions: Array = _NO_OCCASIONS) -> Array:
    """128 bits for each genome, whatever its length. A noisy score also depends on its occasion."""
    content = np.ascontiguousarray(genomes).view(np.uint8)
    if content.shape[1] % 8:
        padded = np.zeros((len(content), content.shape[1] // 8 * 8 + 8), np.uint8)
        padded[:, : content.shape[1]] = content
        content = padded
    digests = np.empty((len(genomes), 2), np.uint64)
    _digest(content.view(np.uint64), occasions, digests)
    return digests


def occasions_of(key: int, count: int) -> Array:
    """What tells apart the fresh scores of one batch: its key, and each one's place in it."""
    occasions = np.full((count, 2), key, np.uint64)
    occasions[:, 1] = np.arange(count)
    return occasions


@kernel
def _enter(
    asked: Array, digests: Array, slots: Integers, count: int, marks: Integers, mark: int, found: Integers
) -> tuple[int, int]:
    """Finds or adds each digest in a hash table. `found` gets a row of their entries, and a row of the places
    of those without a score, each once. Returns the numbers of entries and of such places."""
    unscored = 0
    for place in range(len(asked)):
        slot = np.int64(asked[place, 0] >> np.uint64(1)) & (len(slots) - 1)
        entry = slots[slot]
        while entry >= 0 and (digests[entry, 0] != asked[place, 0] or digests[entry, 1] != asked[place, 1]):
            slot = (slot + 1) & (len(slots) - 1)
            entry = slots[slot]
        if entry < 0:
            entry = slots[slot] = count
            digests[entry, 0], digests[entry, 1] = asked[place, 0], asked[place, 1]
            count += 1
        found[0, place] = entry
        if marks[entry] != _SCORED and marks[entry] != mark:
            marks[entry] = mark
            found[1, unscored] = place
            unscored += 1
    return count, unscored


class ScoreLog:
    """The objectives and constraint values that one version of a fitness gave, by the genomes' digests.

    A score never changes once it is in, or the past would not replay.
    """

    def __init__(self, width: int) -> None:
        self.inputs = InputFiles()
        """The files that the fitness read to give them."""
        self.outdated = False
        """Whether one of those has changed, so that the scores serve only to replay the past."""
        self.scales: Floats | None = None
        """The typical size of each constraint's value, which the first batch of scores settles."""
        self.solutions: dict[int, Floats] = {}
        """What an outside solver gave, by the key of the step that asked."""
        self.returns = ReturnLog()
        self.calls = CallLog()
        self.journal: Journal | None = None
        self._count, self._requests = 0, 0
        self._digests, self._values = np.empty((0, 2), np.uint64), np.empty((0, width))
        self._marks = np.empty(0, np.int64)
        """For each entry, _SCORED or the number of the last request that wanted it."""
        self._slots = np.empty(0, np.int64)
        self._lock = threading.Lock()  # Another thread may be saving the session.

    def look_up(self, digests: Array) -> tuple[Integers, Integers]:
        """The entry of each digest; and the places of those that have no score yet, without repeats."""
        with self._lock:
            if self._count + len(digests) > len(self._digests):
                self._grow(self._count + len(digests))
            return self._enter(digests)

    def record(self, entries: Integers, values: Floats) -> None:
        with self._lock:
            self._values[entries], self._marks[entries] = values, _SCORED

    def is_scored(self, entries: Integers) -> Array:
        return np.asarray(self._marks[entries] == _SCORED)

    def values(self, entries: Integers) -> Floats:
        return self._values.take(entries, axis=0)

    def contents(self) -> tuple[Array, Floats]:
        """A copy of every digest that has a score, and of its values."""
        with self._lock:
            scored = np.flatnonzero(self._marks == _SCORED)
            return self._digests[scored], self._values[scored]

    def frozen(self) -> "ScoreLog":
        """A copy to be saved, which leaves out the scores and calls that come in later."""
        twin = copy.copy(self)
        twin._marks, twin.calls, twin.journal = self._marks.copy(), self.calls.copy(), None
        return twin

    def _enter(self, digests: Array) -> tuple[Integers, Integers]:
        self._requests += 1
        found = np.empty((2, len(digests)), np.int64)
        self._count, unscored = _enter(
            digests, self._digests, self._slots, self._count, self._marks, self._requests, found
        )
        return found[0], found[1, :unscored]

    def _grow(self, least: int) -> None:
        size = max(1024, 1 << least.bit_length())
        digests, values, marks = (each[: self._count] for each in (self._digests, self._values, self._marks))
        self._digests, self._values = np.empty((size, 2), np.uint64), np.empty((size, values.shape[1]))
        self._marks, self._slots = np.zeros(size, np.int64), np.full(2 * size, -1, np.int64)
        self._count = 0
        self._enter(digests)
        self._values[: len(values)], self._marks[: len(marks)] = values, marks
