"""Other processes compile what a run is about to need, and leave nothing behind."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import psutil
import pytest

from gadesk.core import ahead, compiling, cores, jit
from gadesk.core.kernel_cache import Turn
from gadesk.core.signatures import as_data, from_data

ROOT = Path(__file__).parents[2]
# It has no main guard. It calls the first kernel that OneMax needs, and then stays until it is killed.
SCRIPT = """
import sys
from gadesk.core import ahead, cores, random
cores.usable_cores = lambda: 2
ahead.expect("onemax")
ahead.expect_everything()
random.uniforms(1, 1)
print(*[each.pid for each in ahead._processes], flush=True)
sys.stdin.read()
"""


class Pair(NamedTuple):
    table: np.ndarray
    count: int


def doubled(value):
    return 2 * value


@pytest.fixture
def started(monkeypatch, tmp_path):
    """The uses for which a process would have been started, given three cores and an empty cache."""
    uses = []

    def start(use, everything):
        uses.append(use)
        return subprocess.Popen([sys.executable, "-I", "-S", "-c", ""])

    monkeypatch.delenv("GADESK_COMPILE_AHEAD")
    monkeypatch.setattr(cores, "usable_cores", lambda: 3)
    monkeypatch.setattr(cores.multiprocessing, "parent_process", lambda: None)
    monkeypatch.setattr(jit, "_CACHE_FOLDERS", [tmp_path / "cache"])
    for name, value in {"_start": start, "_begun": set(), "_expected": "tsp"}.items():
        monkeypatch.setattr(ahead, name, value)
    yield uses
    ahead.end()


def test_types_survive_being_listed():
    table = np.zeros((2, 3), np.int32)
    frozen = np.frombuffer(bytes(8))
    records = np.zeros(2, np.dtype([("city", np.int32), ("span", float)], align=True))
    arrays = table.T, table[:, 0], frozen, records
    for value in (1, 2.0, True, None, bytearray(1), *arrays, (1, 2), Pair(table, 1)):
        kind = numba.typeof(value)
        assert from_data(json.loads(json.dumps(as_data(kind)))) == kind


def test_only_a_missing_kernel_starts_processes_and_only_once(started):
    with cores.limited(1):
        jit.kernel(doubled)(1)
    jit.kernel(doubled)(1)
    assert started == []
    jit.kernel(doubled)(1.0)
    jit.kernel(doubled)(True)
    assert started == ["tsp", "tsp"]


def test_no_process_starts_if_it_could_not_help(started, tmp_path):
    ahead.expect("a plugin's problem")
    jit.kernel(doubled)(1)
    ahead.expect("tsp")
    (tmp_path / "file").touch()
    jit._CACHE_FOLDERS[:] = [tmp_path / "file" / "cache"]
    assert jit.kernel(doubled)(1) == 2
    assert started == []


def test_a_run_does_not_wait_for_ever_for_another_process(started, monkeypatch):
    monkeypatch.setattr(ahead, "_PATIENCE_SECONDS", 0.05)
    ahead.expect("")
    kernel, signature = jit.kernel(doubled), (numba.int64,)
    with kernel._cache.turn(signature, lambda: False) as turn:
        assert turn is Turn.OURS
        kernel.compile_for_others(signature)
        assert not kernel.signatures
        assert kernel(2) == 4


def test_entries_that_are_out_of_date_are_passed_over(started, monkeypatch):
    kernel = jit.kernel(doubled)
    monkeypatch.setitem(globals(), "listed", kernel)
    for name, arguments in [
        ("gadesk.gone:kernel", []),
        (f"{__name__}:gone", []),
        (f"{__name__}:listed", ["int64", "int64"]),
        (f"{__name__}:listed", ["no such type"]),
        (f"{__name__}:listed", ["float64"]),
    ]:
        ahead._compile(ahead.Entry(name, arguments, 1, {}))
    assert kernel.signatures == [(numba.float64,)]
    assert kernel(2**60 + 1) == 2**61 + 2  # It does not make do with the version for floats.


def test_listeners_hear_of_compiling_but_not_of_loading(started):
    heard = []
    stop_listening = compiling.listen(heard.append)
    jit.kernel(doubled)(1)
    jit.kernel(doubled)(1)
    stop_listening()
    assert [sentence.partition(" ")[0] for sentence in heard] == ["Preparing", ""]


def test_a_process_fills_the_cache_and_ends_when_the_script_is_killed(tmp_path):
    def wait_until(condition):
        give_up = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < give_up
            time.sleep(0.05)

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    settings = {"NUMBA_CACHE_DIR": str(tmp_path), "GADESK_COMPILE_AHEAD": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT], env=os.environ | settings, cwd=ROOT, **pipes
    ) as script:
        other = psutil.Process(int(script.stdout.readline()))
        wait_until(lambda: len(list(tmp_path.glob("kernels/*.kernel"))) > 1)
        script.kill()
    wait_until(lambda: has_ended(other))
    assert len(list(tmp_path.glob("kernels/*.kernel"))) < len(ahead._entries()) / 2
