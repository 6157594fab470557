"""Compiles on the spare cores what a run is about to need.

numba compiles one kernel at a time, and learns of each only when the run comes to it. `kernels.json` lists
those that each kind of problem usually needs. Other processes work down that list and fill the cache. The
list is only advice: whatever it lacks or gets wrong, the run compiles for itself. `python -m tests.kernels`
renews it.
"""

import atexit
import gc
import json
import os
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gadesk.core.cores import cores
from gadesk.core.orphans import end_with_parent
from gadesk.core.resources import RESOURCES
from gadesk.core.signatures import from_data

LIST = RESOURCES / "kernels.json"
_MOST_PROCESSES = 3
"""With more, the largest kernel would take longer than all the rest."""
_PATIENCE_SECONDS = 6
"""A process that takes longer over one kernel may have been suspended."""
_LIKELY = 0.5
# A script may have found gadesk by a path of its own.
_PROGRAM = f"""
import gc, json, sys
gc.disable()
sys.path.append(sys.argv[1])
from {__name__} import work
work(*json.loads(sys.argv[2]))
"""


class Entry(NamedTuple):
    kernel: str
    arguments: list[Any]
    """Their types, as `core.signatures` writes them."""
    size: int
    """The kilobytes of its file in the cache, which stand for the work of compiling it."""
    shares: dict[str, float]
    """For each use, the share of the examples that need it."""


_expected = ""
_wants_everything = False
_begun: set[str] = set()
_processes: list[subprocess.Popen[bytes]] = []


def use_of(problem_kind: str, preset: str = "recommended") -> str:
    """The presets for teaching have much the same operators, so they count as one."""
    return problem_kind if preset == "recommended" else f"{problem_kind} taught"


def expect(use: str) -> None:
    """Names what is being set up. That costs nothing unless a kernel turns out to be missing."""
    global _expected
    _expected = use


def expect_everything() -> None:
    """For the window, where the next problem is a click away: one process goes on to the whole list."""
    global _wants_everything
    _wants_everything = True


def begin() -> None:
    """A kernel is missing from the cache, so the problem's other kernels probably are too."""
    use = _expected
    if use in _begun or not (_has_spare_cores() and _listed(use)):
        return
    _begun.add(use)
    end()  # The user has gone on to another problem.
    with suppress(OSError, RuntimeError):  # The system allows no more processes or threads.
        for index in range(min(cores() - 1, _MOST_PROCESSES)):
            _processes.append(process := _start(use, everything=_wants_everything and index == 0))
            threading.Thread(target=process.wait, daemon=True).start()
    keep_to_limit()  # Another thread may have lowered it meanwhile.


def keep_to_limit() -> None:
    """Ends the processes for which there is no longer a spare core."""
    end(keep=cores() - 1)


@atexit.register
def end(keep: int = 0) -> None:
    with suppress(IndexError):  # No more are left.
        while True:
            process = _processes.pop(keep)
            process.kill()
            process.wait()


def waiting() -> Callable[[], bool]:
    """What a run does, again and again, while another process compiles the kernel that it needs now.

    It takes the list from the other end, where the small kernels are. The result is whether to wait on.
    """
    chores = [each for each in _listed(_expected) if each.shares[_expected] >= _LIKELY]
    give_up = time.monotonic() + _PATIENCE_SECONDS

    def wait() -> bool:
        if not chores:
            time.sleep(0.005)
        # An import could wait for another thread, which in turn waits for the compiler.
        elif (entry := chores.pop()).kernel.partition(":")[0] in sys.modules:
            _compile(entry)
        return time.monotonic() < give_up

    return wait


def work(owner: int, use: str, everything: bool) -> None:
    """What another process does. For a kernel that may never be wanted, it gives way to all other work."""
    import psutil

    end_with_parent(owner)
    likely = [each for each in _listed(use) if each.shares[use] >= _LIKELY]
    for entry in likely:
        _compile(entry)
    gc.enable()
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    for entry in _listed(use) + (_entries() if everything else []):
        _compile(entry)


def _has_spare_cores() -> bool:
    # Where Python is part of another program, `sys.executable` would start that again.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    is_allowed = os.environ.get("GADESK_COMPILE_AHEAD") != "0" and not getattr(sys, "frozen", False)
    return is_python and is_allowed and cores() > 1


def _start(use: str, *, everything: bool) -> subprocess.Popen[bytes]:
    arguments = json.dumps([os.getpid(), use, everything])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, str(Path(__file__).parents[2]), arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


@cache
def _entries() -> list[Entry]:
    """The largest come first."""
    try:
        return [Entry(*each) for each in json.loads(LIST.read_text("utf-8"))]
    except (OSError, ValueError, TypeError):
        return []


def _listed(use: str) -> list[Entry]:
    """Those that promise to save the most time come first."""
    entries = [each for each in _entries() if use in each.shares]
    return sorted(entries, key=lambda each: -each.size * each.shares[use])


def _compile(entry: Entry) -> None:
    with suppress(Exception):  # An entry that is out of date must not keep the others from being compiled.
        pkgutil.resolve_name(entry.kernel).compile_for_others(tuple(map(from_data, entry.arguments)))


if hasattr(os, "register_at_fork"):  # A forked process must not end its parent's.
    os.register_at_fork(after_in_child=_processes.clear)
