"""Compiled code is reused when it may be, and a damaged cache mends itself."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gadesk.core import jit, kernel_cache

SOURCES = {
    "cached_constants": """
from typing import NamedTuple
import numpy as np
DIRECT, THROUGH_MODULE, IN_HELPER = 1, 20, 300
TABLE = np.array([4000, 0])
class Two(NamedTuple):
    first: int; second: int
""",
    "cached_helpers": """
from gadesk.core.jit import helper
from cached_constants import IN_HELPER
@helper
def more(value):
    return value + IN_HELPER
""",
    "cached_kernels": """
from gadesk.core.jit import kernel
import cached_constants
from cached_constants import DIRECT, TABLE, Two
from cached_helpers import more
@kernel
def total(two):
    return more(two.first) + DIRECT + cached_constants.THROUGH_MODULE + TABLE[0]
""",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports the kernel afresh, and gives its result and whether that came from the cache."""
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(jit, "_CACHE_FOLDERS", [tmp_path / "cache"])

    def start():
        try:
            module = importlib.import_module("cached_kernels")
            return module.total(module.Two(0, 50_000)), bool(module.total.stats.cache_hits)
        finally:
            for name in SOURCES:
                sys.modules.pop(name, None)

    return start


@pytest.mark.parametrize(
    ("module", "old", "new", "result"),
    [
        ("constants", "= 1,", "= 2,", 4322),
        ("constants", "20", "30", 4331),
        ("constants", "300", "400", 4421),
        ("constants", "4000", "5000", 5321),
        ("constants", "first: int; second", "second: int; first", 54_321),
        ("helpers", "value + ", "value - ", 3721),
        ("kernels", "TABLE[0]", "TABLE[1]", 321),
    ],
)
def test_a_change_to_anything_that_a_kernel_uses_is_noticed(start, tmp_path, module, old, new, result):
    assert [start(), start()] == [(4321, False), (4321, True)]
    path = tmp_path / f"cached_{module}.py"
    path.write_text(path.read_text().replace(old, new))
    assert start() == (result, False)


def test_a_change_to_the_compiler_is_noticed(start, monkeypatch):
    start()
    monkeypatch.setattr(kernel_cache, "_COMPILER", [b"another version"])
    assert start() == (4321, False)


DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: np.random.default_rng(0).bytes(len(content)),
    "a hole": lambda content: content[:500] + bytes(500) + content[1000:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_replaced(start, tmp_path, damage):
    start()
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [start(), start()] == [(4321, False), (4321, True)]


def test_a_folder_that_cannot_be_written_is_passed_over(start, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [start(), start()] == [(4321, False), (4321, False)]
    jit._CACHE_FOLDERS.append(tmp_path / "second")
    assert [start(), start()] == [(4321, False), (4321, True)]


def test_processes_may_compile_at_once(tmp_path):
    script = "import gadesk; print(gadesk.run({'seed': 1, 'problem': 'onemax'}).evaluations)"
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "cwd": Path(__file__).parents[1]}
    command = [sys.executable, "-c", script]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, **options) for _ in range(3)]
    outputs = {process.communicate()[0] for process in processes}
    written = {path: path.stat().st_mtime_ns for path in (tmp_path / "kernels").iterdir()}
    assert outputs == {subprocess.check_output(command, **options)}
    assert written == {path: path.stat().st_mtime_ns for path in (tmp_path / "kernels").iterdir()}
    assert {path.suffix for path in written} == {".kernel"}
