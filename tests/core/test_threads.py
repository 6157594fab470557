import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from gadesk.core import cores, interruption, threads
from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.core.threads import split
from tests.splitting import forced_threads


def together(work, count=2):
    """Each of `count` threads does one row."""
    meeting = threading.Barrier(count, timeout=20)

    def met(rows):
        meeting.wait()
        return work(rows)

    with forced_threads(count):
        return split(met, count, 1.0)


def covered(count, seconds):
    return [row for rows in split(lambda rows: range(count)[rows], count, seconds) for row in rows]


@pytest.mark.parametrize("available", [1, 2, 3, 7, 64])
def test_the_slices_cover_every_row_once_and_in_order(available):
    with forced_threads(available):
        for count in (0, 1, 2, 5, 1000):
            for seconds in (0, 1e-14, 1e-3, 1e6):
                assert covered(count, seconds) == list(range(count))


def test_a_short_job_is_one_call_in_this_thread():
    assert split(lambda rows: (rows, threading.get_ident()), 9, 1e-5) == [
        (slice(0, 9), threading.get_ident())
    ]


def test_a_long_job_uses_every_core():
    assert len(set(together(lambda _: threading.get_ident(), 7))) == 7


def test_a_job_within_a_job_stays_whole():
    assert together(lambda _: split(lambda rows: rows, 9, 1.0)) == [[slice(0, 9)]] * 2


def test_several_threads_may_split_at_once():
    def job(count):
        with cores.limited(3):
            return all(covered(count, 1.0) == list(range(count)) for _ in range(20))

    with forced_threads(3), ThreadPoolExecutor(4) as pool:
        assert all(pool.map(job, range(50, 58)))


def test_the_error_is_the_one_that_a_single_thread_would_meet():
    def work(rows):
        time.sleep(0.02 if rows.start == 0 else 0)
        raise ValueError(rows.start)

    with pytest.raises(ValueError, match="0"):
        together(work, 3)


def test_ctrl_c_ends_a_job_early_and_leaves_no_helper_at_work(request):
    begun, ended = [], []

    def work(rows):
        begun.append(rows)
        if threading.current_thread() is threading.main_thread():
            signal.raise_signal(signal.SIGINT)
        time.sleep(0.01)
        ended.append(rows)

    if threading.current_thread() is not threading.main_thread():
        pytest.skip("only the main thread gets signals")
    # A shell starts its background jobs with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    with forced_threads(3), pytest.raises(KeyboardInterrupt):
        split(work, 1000, 1000.0)
    assert len(ended) == len(begun) - 1 < 500


def test_helpers_hear_what_their_owner_hears():
    interruption.ask()
    try:
        with interruption.listening():
            assert together(lambda _: interruption.flag()[0]) == [1, 1]
        assert together(lambda _: interruption.flag()[0]) == [0, 0]
    finally:
        interruption.clear()
    with np.errstate(divide="ignore"):
        assert together(lambda _: np.ones(1)[0] / 0) == [np.inf] * 2


def test_the_clock_stands_still_while_a_helper_compiles():
    owner = threading.get_ident()

    def work(_):
        if threading.get_ident() != owner:
            with numba.core.compiler_lock.global_compiler_lock:
                time.sleep(0.2)

    began, began_on_wall = clock(), time.perf_counter()
    together(work)
    assert 0 <= clock() - began <= time.perf_counter() - began_on_wall - 0.19


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_process_starts_helpers_of_its_own():
    together(lambda _: None)
    with warnings.catch_warnings(action="ignore"):
        child = os.fork()
    if not child:
        try:
            os._exit(len(set(together(lambda _: threading.get_ident()))))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2


def test_a_job_is_done_even_if_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threads, "_pool", threads._Pool())
    monkeypatch.setattr(threading.Thread, "start", refuse)
    with forced_threads(4):
        assert covered(9, 1.0) == list(range(9))


@pytest.mark.parametrize("count", [0, -1, 1.5, True, "2", 1001])
def test_a_bad_limit_is_refused(count):
    with pytest.raises(InputError, match="whole number from 1"), cores.limited(count):
        pass
