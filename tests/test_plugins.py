"""Installed packages add problems and methods. Each process lists its plugins once, so these start one."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from gadesk.cli import main
from gadesk.storage.comparison import Comparison
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session

EXAMPLE = Path(__file__).with_name("example_plugin") / "gadesk_example.py"
OTHERS = {
    "crashing": "import no_such_module",
    "clashing": "from gadesk_example import Stripes\nclass Other(Stripes):\n    kind = 'onemax'\ndel Stripes",
    "unfinished": "from gadesk.extending import Problem\nclass Half(Problem):\n    kind = 'half'",
    "careless": '''
import numpy as np
from gadesk.extending import Binary, GeneMutation
class Unkeyed(GeneMutation):
    """It takes its random numbers from where no seed reaches."""
    kind, title, encodings = "unkeyed", "Unkeyed", (Binary,)
    @classmethod
    def suits(cls, task):
        return task.problem.kind == "onemax"
    def apply(self, offspring, sites, task, key):
        offspring.flat[sites] = np.random.default_rng().integers(2, size=len(sites))
''',
}
PROGRAM = """
import json, gadesk
from gadesk.cli import main
from gadesk.testing import check_plugin

check_plugin("gadesk-example")
try:
    check_plugin("careless")
except AssertionError as error:
    print(error.__notes__)
recipe = {"seed": 1, "problem": {"kind": "stripes", "length": 8}, "stop": {"generations": 10}}
gadesk.run(recipe | {"algorithm": {"method": "umda"}}).save("run.gadesk")
design = {"repeats": 4, "vary": {"algorithm.method.kind": ["umda", "random_search"]}}
comparison = gadesk.experiment(recipe | {"experiment": design}, workers=1)
comparison.save("experiment.gadesk")
json.dump([comparison.verdict, comparison.table], open("comparison.json", "w"))
main(["list"])
"""


def install(folder, name, source):
    (folder / f"{name}.py").write_text(source)
    about = folder / f"{name}-1.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name.replace('_', '-')}\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(f"[gadesk.plugins]\nall = {name}\n")


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    """The folder in which a program has used the plugins, and what it printed."""
    site, work = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    for name, source in {"gadesk_example": EXAMPLE.read_text(), **OTHERS}.items():
        install(site, name, source)
    paths = os.pathsep.join([str(site), str(Path(__file__).parents[1])])
    environment = os.environ | {"PYTHONPATH": paths, "GADESK_STATE": str(work)}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=work, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    shutil.rmtree(site)
    return work, done.stdout


def test_a_package_passes_the_contracts_and_a_careless_one_fails_them(used):
    _, printed = used
    assert "  stripes  " in printed and "  umda  " in printed
    assert "use only the keys for randomness" in printed and "while checking unkeyed" in printed


def test_broken_plugins_are_named_and_stop_nothing(used):
    warnings = "\n".join(line for line in used[1].splitlines() if line.startswith("The plugin"))
    assert "clashing" in warnings and "of the kind onemax already" in warnings
    assert "crashing" in warnings and "no_such_module" in warnings
    assert "unfinished" in warnings and "Half lacks task_for" in warnings


def test_without_the_plugin_its_runs_and_experiments_open_and_are_saved_unchanged(used, tmp_path, qapp):
    work, _ = used
    run = open_session(work / "run.gadesk").active.run
    assert "stripes" in run.recipe.read_only and run.current.best.objective == 7
    save_session(open_session(work / "experiment.gadesk"), tmp_path / "again.gadesk")
    with zipfile.ZipFile(tmp_path / "again.gadesk") as archive:
        (stored,) = json.loads(archive.read("session.json"))["experiments"]
    assert stored["variants"][0]["recipe"]["algorithm"]["method"]["kind"] == "umda"
    comparison = Comparison(open_session(tmp_path / "again.gadesk"))
    assert [comparison.verdict, comparison.table] == json.loads((work / "comparison.json").read_text())
    assert (
        main(["experiment", str(tmp_path / "again.gadesk"), "--report", str(tmp_path / "report.html")]) == 0
    )
    assert "UMDA" in (tmp_path / "report.html").read_text("utf-8")
