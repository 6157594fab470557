"""One seed gives one run: on another processor, freshly compiled or cached, and with another C library."""

import ast
import gc
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import binding
from numba.core.dispatcher import Dispatcher

import gadesk
from tests.digests import RECORD, digests_of
from tests.variety import CASES, NAMES

ROOT = Path(__file__).parents[1]
SECOND_PROCESSOR = {
    "NUMBA_CPU_NAME": "skylake",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+sse4.2,+popcnt",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",  # The C library takes other versions of its functions.
}
EVERY_FUNCTION = {
    "kind": "formula",
    "objective": "sin(1e15 x) + cos(y) + tan(x) + asin(x) + acos(y) + atan(x) + atan2(x, y) + sinh(x)"
    " + cosh(y) + tanh(x) + exp(y) + ln(x) + log2(y) + log10(x) + x^y + sqrt(x) + mod(x, y)",
    "variables": [{"name": name, "low": 0, "high": 1} for name in "xy"],
}

_ROUNDED_FREELY = (
    r"a?(sin|cos|tan)h?|arc(sin|cos|tan)h?|a(rc)?tan2|sincos|exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|hypot"
)
IN_COMPILED_CODE = re.compile(
    rf"@(llvm\.|numba_|npy_)?({_ROUNDED_FREELY}|powi|fmuladd)f?[.(]"
    r"|\b(fadd|fsub|fmul|fdiv|call) (fast|reassoc|contract|arcp|afn|nsz|nnan|ninf)\b"
)
IN_SOURCE = re.compile(
    rf"(np|math)\.({_ROUNDED_FREELY}|(float_)?power|logspace|geomspace|einsum|dot|matmul|inner|linalg|polyfit)"
    r"|.*\.argpartition"
)
PACKAGES = ("core", "encodings", "formulas", "evaluation", "operators", "methods", "problems", "engine")
EXCUSED = {
    "encodings/binary.py": "multiplies whole numbers",
    "problems/blocks.py": "adds whole numbers",
    "problems/parts/landscape.py": "draws",
    "problems/tic_tac_toe/problem.py": "draws",
    "problems/tsp/routes.py": "draws",
}


def every_function():
    result = gadesk.run({"seed": 1, "problem": EVERY_FUNCTION, "stop": {"generations": 20}})
    return {"every function": repr((result.best, result.solution))}


def report():
    """What another process prints."""
    digests = {name: digests_of(case) for name, case in zip(NAMES, CASES, strict=True)} | every_function()
    kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    compiled = [each for each in kernels if each.stats.cache_misses and not is_helper(each)]
    faults = {
        f"{each.py_func.__module__}.{each.__name__}: {found[0]}"
        for each in compiled
        for overload in each.overloads.values()
        for found in IN_COMPILED_CODE.finditer(overload.library.get_llvm_str())
    }
    print(json.dumps({"digests": digests, "compiled": len(compiled), "faults": sorted(faults)}))


def is_helper(function):
    return function.targetoptions.get("no_cpython_wrapper") or not function.__module__.startswith("gadesk")


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """Two processes in turn, with a cache that starts empty. They imitate another processor, if this can."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    if binding.get_host_cpu_features().get("avx2"):
        environment |= SECOND_PROCESSOR
    command = [sys.executable, "-c", "from tests.test_repeatability import report; report()"]
    return {
        state: json.loads(subprocess.check_output(command, env=environment, cwd=ROOT))
        for state in ("cold", "warm")
    }


def test_cached_code_gives_the_runs_that_fresh_code_gave(elsewhere):
    assert elsewhere["cold"]["compiled"] > 50 and elsewhere["warm"]["compiled"] == 0
    assert elsewhere["warm"]["digests"] == elsewhere["cold"]["digests"]


def test_another_processor_gives_the_same_runs(elsewhere):
    """test_digests.py holds this processor to the same record."""
    assert json.loads(RECORD.read_text("utf-8")) | every_function() == elsewhere["cold"]["digests"]


def test_no_kernel_calls_the_c_library_or_lets_the_compiler_round(elsewhere):
    assert elsewhere["cold"]["faults"] == []


def may_differ(node):
    if isinstance(node, ast.Attribute):
        return IN_SOURCE.fullmatch(ast.unparse(node))
    if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("argsort"):
        return "kind='stable'" not in ast.unparse(node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):  # Squares and whole numbers are safe.
        return ast.unparse(node.right) != "2" and ast.unparse(node.left) not in ("2", "10", "10.0", "-1")
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)


def test_no_source_uses_what_differs_between_machines():
    """`gadesk.core.maths` has what to use in its place."""
    source = ROOT / "gadesk"
    faults = [
        f"{path.relative_to(source)}:{node.lineno}: {ast.unparse(node)}"
        for package in PACKAGES
        for path in (source / package).rglob("*.py")
        if path.relative_to(source).as_posix() not in EXCUSED
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if may_differ(node)
    ]
    assert faults == []
