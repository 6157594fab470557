import os
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Kernels check no bounds when users run them, so the tests must.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
# The tests keep every core busy, and some count what their own process compiles.
os.environ["GADESK_COMPILE_AHEAD"] = "0"

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest file goes first, or one core would finish it alone."""
    items.sort(key=lambda item: item.path.name != "test_repeatability.py")


@pytest.fixture(scope="session")
def data():
    """The folder of public instances."""
    folder = Path(os.environ.get("GADESK_DATA", "not given"))
    if not folder.is_dir():
        pytest.skip("GADESK_DATA does not name the folder of public instances")
    return folder


@pytest.fixture(autouse=True)
def state(tmp_path_factory, monkeypatch):
    """Each test has a folder of its own for what gadesk keeps against a crash."""
    monkeypatch.setenv("GADESK_STATE", str(folder := tmp_path_factory.mktemp("state")))
    return folder
