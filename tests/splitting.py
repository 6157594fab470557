"""Sharing even the smallest job among any number of threads, whatever this machine has."""

from contextlib import contextmanager
from unittest.mock import patch

from gadesk.core import threads


@contextmanager
def forced_threads(count):
    """Every job is cut into many slices, for `count` threads."""
    with (
        patch.object(threads, "LEAST_SECONDS", 1e-15),
        patch.object(threads, "usable_cores", lambda: count),
        threads.limited(count),  # A test may run in a worker process.
    ):
        yield
