"""Timing on one core, with the contenders taking turns so that a slow spell of the machine hits all."""

import os
import statistics
import time


def use_one_core():
    """Call this before numpy or a peer is imported: they size their thread pools on import."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", JAX_PLATFORMS="cpu")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from gadesk.core.cores import limit_process

    limit_process(1)  # Not every system has affinities.


def median_seconds(contenders, turns=7, seconds_a_turn=0.3):
    """A contender takes a seed, prepares a run and returns the function to be timed."""
    samples = {name: [] for name in contenders}
    for prepare in contenders.values():
        prepare(0)()
    for seed in range(1, turns + 1):
        for name, prepare in contenders.items():
            spent, runs = 0.0, 0
            while spent < seconds_a_turn:
                run = prepare(seed)
                began = time.perf_counter()
                run()
                spent, runs = spent + time.perf_counter() - began, runs + 1
            samples[name].append(spent / runs)
    return {name: statistics.median(values) for name, values in samples.items()}
