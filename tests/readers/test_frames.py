"""A processor without AVX2."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

OLD_PROCESSOR = """
import importlib.util, pathlib, sys
source = pathlib.Path(importlib.util.find_spec("polars").origin).with_name("_cpu_check.py")
spec = importlib.util.spec_from_file_location("polars._cpu_check", source)
check = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(check)
flags = check._read_cpu_flags() | {"avx2": False}
check._read_cpu_flags = lambda: flags

from gadesk import InputError
for attempt in range(2):
    try:
        import gadesk.readers.table
    except InputError as error:
        print(error)
print([name for name in sys.modules if name.endswith("._polars_runtime")])
"""


@pytest.mark.skipif(find_spec("_polars_runtime_compat") is not None, reason="That build needs no AVX2")
def test_a_table_is_refused_with_the_remedy_before_the_library_is_loaded():
    if "+avx2" not in pytest.importorskip("_polars_runtime_32").BUILD_FEATURE_FLAGS:
        pytest.skip("This build needs no AVX2")
    output = subprocess.check_output([sys.executable, "-c", OLD_PROCESSOR], text=True)
    assert output.count("polars[rtcompat]") == 2 and output.endswith("[]\n")
