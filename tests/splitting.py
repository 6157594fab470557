"""Sharing even the smallest job among any number of threads, whatever this machine has."""

from contextlib import contextmanager
from unittest.mock import patch

from gadesk.core import cores, threads
from gadesk.core.pace import Pace


@contextmanager
def forced_threads(count):
    """Every job is cut into many slices, for `count` threads."""
    with (
        patch.object(threads, "LEAST_SECONDS", 1e-15),
        patch.multiple(threads, LEAST_GENES=0, LEAST_DRAWS=0),
        patch.object(threads, "_SHORT_PIECE_SECONDS", 1e-15),
        patch.object(Pace, "split", lambda _, work, rows, grain: threads.split(work, rows, 1e-3)),
        patch.object(cores, "usable_cores", lambda: count),
        cores.limited(count),  # A test may run in a worker process.
    ):
        yield
