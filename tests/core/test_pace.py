import pytest

from gadesk.core import pace


class Machine:
    """Stands in for two cores and their clock."""

    def __init__(self):
        self.now = 0.0
        self.seconds_a_row = 1e-4
        self.gain = 1.9
        self.pace = pace.Pace()

    def split(self, _work, count, seconds, _grain):
        is_shared = seconds >= pace.LEAST_SECONDS
        self.now += count * self.seconds_a_row / (self.gain if is_shared else 1)
        return [None] * (2 if is_shared else 1)

    def times_shared(self, jobs, rows=100):
        return sum(len(self.pace.split(None, rows)) > 1 for _ in range(jobs))


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(pace, "clock", lambda: machine.now)
    monkeypatch.setattr(pace, "split", machine.split)
    return machine


def test_a_long_job_is_shared_once_it_has_been_timed(machine):
    assert machine.times_shared(100) == 98


def test_a_slow_first_call_does_not_make_a_short_job_look_long(machine):
    machine.times_shared(1)
    machine.seconds_a_row = 1e-8
    assert machine.times_shared(100) == 0
    assert machine.pace.fewest > 100


def test_sharing_is_tried_only_now_and_then_while_it_loses(machine):
    machine.gain = 0.8
    assert machine.times_shared(1000) < 30
    machine.gain = 1.9
    assert machine.times_shared(1000) > 700


def test_a_spell_without_a_free_core_does_not_end_the_sharing(machine):
    machine.times_shared(20)
    machine.gain = 0.95
    assert machine.times_shared(50) == 50


def test_a_job_that_grows_is_still_shared(machine):
    machine.times_shared(10)
    machine.seconds_a_row *= 10
    assert machine.times_shared(100) >= 98


def test_a_job_that_has_become_short_is_no_longer_shared(machine):
    machine.times_shared(10)
    machine.seconds_a_row = 1e-8
    assert machine.times_shared(100) == 1
