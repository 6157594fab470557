"""Kills, a full disk and inputs past the limits, in real processes."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.support import recipe, run_to

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests use fork and resource limits")

KILLER = """
import json, os, random, signal, sys, time
from pathlib import Path
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session

path, chance, found = Path(sys.argv[1]), random.Random(1), []
session = open_session(path)
began = time.perf_counter()
save_session(session, path)
seconds = time.perf_counter() - began
for attempt in range(1, 201):
    session.notes = str(attempt)
    if not (saver := os.fork()):
        save_session(session, path)
        time.sleep(60)
    time.sleep(chance.uniform(0, 2.5) * seconds)
    os.kill(saver, signal.SIGKILL)
    os.waitpid(saver, 0)
    opened = open_session(path)
    assert (opened.active.run.current.genomes == session.active.run.current.genomes).all()
    found.append(int(opened.notes))
    seconds *= 0.97 if found[-1] == attempt else 1.03  # So that both outcomes occur on any machine.
print(json.dumps(found))
"""

LIMITED = """
import resource, sys, time
import gadesk.api, gadesk.readers.table_reading
from gadesk.cli import main
from gadesk.engine.resolve import resolve

resolve({}), gadesk.run({"stop": {"generations": 1}})
kind, amount, *arguments = sys.argv[1:]
resource.setrlimit(getattr(resource, kind), (int(amount), int(amount)))
sys.exit(main(arguments))
"""


def limited(kind, amount, *arguments):
    command = [sys.executable, "-c", LIMITED, kind, str(amount), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_200_kills_while_saving_leave_the_old_file_or_the_new(tmp_path):
    session = Session.of(run_to(3, recipe(problem={"length": 2000})))
    session.notes = "0"
    save_session(session, tmp_path / "s.gadesk")
    output = subprocess.run(
        [sys.executable, "-c", KILLER, tmp_path / "s.gadesk"], capture_output=True, check=True
    ).stdout
    found = np.array([0, *json.loads(output)])
    new = found[1:] == np.arange(1, 201)
    assert (new | (found[1:] == found[:-1])).all() and 20 < new.sum() < 180
    assert list(tmp_path.glob(".gadesk-*.part"))  # Some were killed in the middle.


def test_a_full_disk_keeps_the_old_file_and_still_prints_the_answer(tmp_path):
    save_session(Session.of(run_to(3, recipe())), path := tmp_path / "s.gadesk")
    done = limited(
        "RLIMIT_FSIZE", path.stat().st_size + 100, "run", path, "--set=stop.generations=3000", "--save", path
    )
    assert (done.returncode, "cannot be written" in done.stderr, "Solution:" in done.stdout) == (
        2,
        True,
        True,
    )
    assert open_session(path).active.run.current.number == 3 and list(tmp_path.iterdir()) == [path]


def bomb(path, name, size):
    """A zip whose directory claims a member of that size."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, "{}")
        archive.getinfo(name).file_size = size


def sparse(path):
    with path.open("wb") as file:
        file.truncate(600_000_000)


def formula(text):
    return lambda path: path.write_text(
        f'[problem]\nkind = "formula"\nobjective = "{text}"\nvariables = [{{name = "x", low = 0, high = 1}}]'
    )


PAST_THE_LIMITS = {
    "population.toml": lambda path: path.write_text(
        "problem = {kind = 'onemax', length = 1000000}\nalgorithm.population = 1000000"
    ),
    "cities.toml": lambda path: path.write_text("problem = {kind = 'tsp', cities = 2000000000}"),
    "cities.tsp": lambda path: path.write_text(
        "TYPE: TSP\nDIMENSION: 2000000000\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n"
    ),
    "wide.csv": lambda path: path.write_text("\n".join([",".join("1" * 20_000)] * 5)),
    "large.csv": sparse,
    "long.toml": formula("x+" * 50_000 + "x"),
    "deep.toml": formula("(" * 5000 + "x" + ")" * 5000),
    "arrays.gadesk": lambda path: bomb(path, "arrays/0.npy", 10**11),
    "settings.gadesk": lambda path: bomb(path, "session.json", 10**9),
}


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused_under_a_memory_cap(name, tmp_path):
    PAST_THE_LIMITS[name](tmp_path / name)
    done = limited("RLIMIT_DATA", 1_500_000_000, "run", tmp_path / name)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1
    assert any(words in done.stderr for words in ("limit", "to 1,000,000", "at most", "more than")), (
        done.stderr
    )
