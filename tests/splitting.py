"""Sharing even the smallest job among any number of threads, whatever this machine has."""

from contextlib import contextmanager
from unittest.mock import patch

from gadesk.core import cores, threads


@contextmanager
def forced_threads(count):
    """Every job is cut into many slices, for `count` threads."""
    with (
        patch.object(threads, "LEAST_SECONDS", 1e-15),
        patch.object(threads, "LEAST_GENES", 0),
        patch.object(cores, "usable_cores", lambda: count),
        cores.limited(count),  # A test may run in a worker process.
    ):
        yield
