"""Scores that came from outside gadesk. Duplicates and replays read them, so none is paid for twice."""

import copy
import threading
from typing import Any

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import word_at
from gadesk.evaluation.calls import CallLog
from gadesk.evaluation.inputs import InputFiles
from gadesk.evaluation.journal import Journal
from gadesk.evaluation.return_log import ReturnLog

_SCORED = -1
_FEWEST, _LEAP = 1 << 10, 1 << 16
_ABREAST = 4


@helper
def _absorb(digest: tuple[Any, Any], word: Any) -> tuple[Any, Any]:
    first = word_at(digest[0] ^ word, 0)
    return first, word_at(digest[1] + first, 1)


@kernel
def _digest(words: Array, digests: Array) -> None:
    """Sessions store these digests, so they never change.

    Each word has to wait for the one before, so four rows go abreast. The last row fills any gaps.
    """
    last = len(words) - 1
    for top in range(0, len(words), _ABREAST):
        rows = (top, min(top + 1, last), min(top + 2, last), min(top + 3, last))
        first = second = third = fourth = (np.uint64(1), np.uint64(2))
        for place in range(words.shape[1]):
            first = _absorb(first, words[rows[0], place])
            second = _absorb(second, words[rows[1], place])
            third = _absorb(third, words[rows[2], place])
            fourth = _absorb(fourth, words[rows[3], place])
        for lane in range(_ABREAST):
            digests[rows[lane], 0], digests[rows[lane], 1] = (first, second, third, fourth)[lane]


def digests_of(genomes: Array, occasions: Array | None = None) -> Array:
    """128 bits for each genome, whatever its length. A noisy score also depends on its occasion."""
    content = np.ascontiguousarray(genomes)
    if content.shape[1] * content.itemsize % 8:
        content = content.view(np.uint8)
        padded = np.zeros((len(content), content.shape[1] // 8 * 8 + 8), np.uint8)
        padded[:, : content.shape[1]] = content
        content = padded
    words, digests = content.view(np.uint64), np.empty((len(genomes), 2), np.uint64)
    _digest(words if occasions is None else np.concatenate([words, occasions], axis=1), digests)
    return digests


def occasions_of(key: int, count: int) -> Array:
    """What tells apart the fresh scores of one batch: its key, and each one's place in it."""
    occasions = np.full((count, 2), key, np.uint64)
    occasions[:, 1] = np.arange(count)
    return occasions


@helper
def _slot_of(asked: Array, place: int, digests: Array, slots: Array) -> int:
    """The slot of a hash table that has a digest's entry, or else the empty one that is to get it.

    A slot holds the entry's number from 1, so that a new table is all zeros and costs nothing to make.
    """
    slot = np.int64(asked[place, 0] >> np.uint64(1)) & (len(slots) - 1)
    while slots[slot] and (
        digests[slots[slot] - 1, 0] != asked[place, 0] or digests[slots[slot] - 1, 1] != asked[place, 1]
    ):
        slot = (slot + 1) & (len(slots) - 1)
    return int(slot)


@kernel
def _enter(
    asked: Array, digests: Array, slots: Array, count: int, marks: Array, mark: int, found: Integers
) -> tuple[int, int]:
    """Finds or adds each digest. `found` gets their entries, and then the places of those without a score,
    each once. Returns the numbers of entries and of such places."""
    for place in range(len(asked)):  # A loop without branches fetches many slots from memory at once.
        found[place] = slots[np.int64(asked[place, 0] >> np.uint64(1)) & (len(slots) - 1)]
    unscored = 0
    for place in range(len(asked)):
        slot = _slot_of(asked, place, digests, slots)
        if not slots[slot]:
            digests[count, 0], digests[count, 1] = asked[place, 0], asked[place, 1]
            count += 1
            slots[slot] = count
        entry = found[place] = slots[slot] - 1
        if marks[entry] != _SCORED and marks[entry] != mark:
            marks[entry] = mark
            found[len(asked) + unscored] = place
            unscored += 1
    return count, unscored


@kernel
def _record(entries: Integers, values: Floats, table: Floats, marks: Integers) -> None:
    for place in range(len(entries)):
        for column in range(values.shape[1]):
            table[entries[place], column] = values[place, column]
        marks[entries[place]] = _SCORED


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
        self._slots = np.zeros(1, np.uint32)
        self._lock = threading.Lock()  # Another thread may be saving the session.

    def look_up(self, digests: Array) -> tuple[Integers, Integers]:
        """The entry of each digest; and the places of those that have no score yet, without repeats."""
        with self._lock:
            if self._count + len(digests) > len(self._digests):
                self._grow(self._count + len(digests))
            return self._enter(digests)

    def record(self, entries: Integers, values: Floats) -> None:
        values = np.ascontiguousarray(values, float)
        if values.shape != (len(entries), self._values.shape[1]):
            raise ValueError(f"cannot record the shape {values.shape} for {len(entries)} entries")
        with self._lock:
            _record(entries, values, self._values, self._marks)

    def is_scored(self, entries: Integers) -> Array:
        return np.asarray(self._marks[entries] == _SCORED)

    def values(self, entries: Integers) -> Floats:
        return self._values.take(entries, axis=0)

    def contents(self) -> tuple[Array, Floats]:
        """A copy of every digest that has a score, and of its values."""
        with self._lock:
            scored = np.flatnonzero(self._marks[: self._count] == _SCORED)
            return self._digests[scored], self._values[scored]

    def frozen(self) -> "ScoreLog":
        """A copy to be saved, which leaves out the scores and calls that come in later."""
        twin = copy.copy(self)
        twin._marks, twin.calls, twin.journal = self._marks.copy(), self.calls.copy(), None
        return twin

    def _enter(self, digests: Array) -> tuple[Integers, Integers]:
        self._requests += 1
        found = np.empty(2 * len(digests), np.int64)
        self._count, unscored = _enter(
            digests, self._digests, self._slots, self._count, self._marks, self._requests, found
        )
        return found[: len(digests)], found[len(digests) : len(digests) + unscored]

    def _grow(self, least: int) -> None:
        """Room takes no memory until it is written, so a small log grows in one leap."""
        size = _FEWEST if least <= _FEWEST else max(_LEAP, 1 << (least - 1).bit_length())
        digests, values, marks = (each[: self._count] for each in (self._digests, self._values, self._marks))
        self._digests, self._values = np.empty((size, 2), np.uint64), np.empty((size, values.shape[1]))
        self._marks, self._slots = np.zeros(size, np.int64), np.zeros(2 * size, np.uint32)
        self._count = 0
        for start in range(0, len(digests), _FEWEST):
            self._enter(digests[start : start + _FEWEST])
        self._values[: len(values)], self._marks[: len(marks)] = values, marks
