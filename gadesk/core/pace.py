"""Sharing a job whose cost nobody knows beforehand, going by the times that it has taken."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from gadesk.core.jit import clock
from gadesk.core.threads import LEAST_SECONDS, Result, split

_MOST_GROWTH = 4
"""A job that is up to so many times too short to share is still timed, since trees grow dearer."""

_SETTING_UP_SECONDS = 0.5
"""A first time that is shorter may have gone into setting up, so the second is timed alone too."""

_LONGEST_REST = 256

_FIRST_CREDIT, _MOST_CREDIT = 0.5, 4.0


@dataclass(slots=True)
class _Record:
    seconds_a_row: float = 0.0
    """On one core, or 0 before the first time."""
    rest: int = 1
    """How many more times it is done on one core."""
    next_rest: int = 1
    credit: float = _FIRST_CREDIT
    """How much time sharing may still lose, as a multiple of the job's time. On a busy machine it loses a
    little for a while, until another core is free, and then gains far more."""


class Pace:
    """Shares a job that comes again and again, as long as that makes it quicker. It does not if the job is
    many short calls, which queue for the GIL, or if other programs keep the cores busy."""

    def __init__(self) -> None:
        self.fewest = 0.0
        """A caller for whom a microsecond counts may do a job of fewer rows by itself."""
        self._records: dict[int, _Record] = defaultdict(_Record)

    def split(self, work: Callable[[slice], Result], count: int, grain: int = 1) -> list[Result]:
        """As `threads.split`."""
        record = self._records[count.bit_length()]  # Time is not in proportion to rows where they are few.
        expected, began = count * record.seconds_a_row, clock()
        parts = split(work, count, 0 if record.rest else expected, grain)
        seconds = clock() - began
        if len(parts) == 1:
            if record.rest and (expected or seconds > _SETTING_UP_SECONDS):
                record.rest -= 1
            record.seconds_a_row = max(seconds, 1e-9) / max(count, 1)
            self.fewest = LEAST_SECONDS / (_MOST_GROWTH * record.seconds_a_row)
            return parts
        record.credit = min(record.credit + 1 - seconds / expected, _MOST_CREDIT)
        if seconds < expected:
            record.next_rest = 1
            record.seconds_a_row = min(expected, len(parts) * seconds) / count  # It may have shrunk.
        elif record.credit < 0:  # The first rest is short, since the job may only have grown.
            record.rest, record.credit = record.next_rest, _FIRST_CREDIT
            record.next_rest = min(4 * record.rest, _LONGEST_REST)
        return parts
