"""Outside programs and slow functions: no finished call is lost or made twice, and no process is left."""

import csv
import json
import subprocess
import sys
import time
from collections import Counter

import psutil
import pytest

import gadesk
from gadesk.cli import main
from gadesk.evaluation.python.fingerprint import fingerprint

PYTHON = [sys.executable, "-S", "-E"]
TIME_TO_START = 5 if sys.platform == "win32" else 0.5
UNRELIABLE = """
import os, sys, time, zlib
x, y = map(float, sys.argv[2:])
with open(sys.argv[1], "a") as log:
    log.write(f"{os.getpid()} {x} {y}\\n")
luck = zlib.crc32(repr((x, y)).encode()) % 20
if luck < 2:
    sys.exit("the mesh is tangled")
if luck == 2:
    time.sleep(600)
print(f" DRAG = {(x - 1) ** 2 + 3 * (y + 2) ** 2 + x * y / 2:.9E}".replace("E", "D"))
"""
XY = [{"name": name, "low": -5, "high": 5} for name in "xy"]


def wait_for(condition):
    until = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.01)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def program(folder, source, *words, stop=None, **settings):
    (folder / "model.py").write_text(source)
    problem = {"kind": "program", "command": [*PYTHON, "model.py", *words], "folder": folder, "variables": XY}
    return {"seed": 1, "problem": problem | settings, "stop": stop or {"calls": 3}}


def test_an_unreliable_program_is_optimised_killed_halfway_and_resumed(tmp_path, state, capsys):
    (tmp_path / "model.py").write_text(UNRELIABLE)
    log, recipe = tmp_path / "calls.log", tmp_path / "drag.toml"
    log.touch()
    recipe.write_text(
        f"[problem]\nkind = 'program'\ncommand = {json.dumps([*PYTHON, 'model.py', 'calls.log'])}\n"
        "variables = [{name='x', low=-5, high=5}, {name='y', low=-5, high=5}]\n"
        "results = ['drag']\ntimeout = 1\nworkers = 4\n[stop]\ncalls = 150\n"
    )
    words = ["run", str(recipe), "--allow-code", "--json", "--calls", str(tmp_path / "calls.csv")]
    with subprocess.Popen([sys.executable, "-m", "gadesk", *words], stderr=subprocess.DEVNULL) as first:
        wait_for(lambda: len(log.read_text().splitlines()) >= 75)
        first.kill()
    wait_for(lambda: not any(is_alive(int(line.split()[0])) for line in log.read_text().splitlines()))
    (journal,) = (state / "calls").iterdir()
    events = [json.loads(line) for line in journal.read_text().splitlines() if line.endswith("}")]
    finished = {"{} {}".format(*each["genomes"][0]) for each in events if "genomes" in each}
    assert len(finished) >= 75 - 4

    assert main(words) == 0
    result = json.loads(capsys.readouterr().out)
    begun = Counter(line.partition(" ")[2] for line in log.read_text().splitlines())
    assert all(begun[each] == 1 for each in finished)
    assert begun.total() <= 150 + 4  # Only calls that the kill cut short were begun again.
    # The gradient is 0 at x = 72/47 and y = -100/47.
    assert result["calls"] == 150 and result["best"] == pytest.approx(-61 / 47, abs=1e-3)
    with (tmp_path / "calls.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == len({(row["x"], row["y"]) for row in rows}) == 150
    assert all("the mesh is tangled" in row["Note"] for row in rows if row["Status"] == "failed")
    assert {"done", "failed"} <= {row["Status"] for row in rows} <= {"done", "failed", "timed out"}
    assert not journal.exists()


@pytest.mark.parametrize("ending", [{"timeout": TIME_TO_START}, {"stop": {"seconds": TIME_TO_START}}])
def test_the_whole_tree_of_a_call_is_ended(ending, tmp_path):
    source = f"""
import subprocess, sys, time
sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
children = [subprocess.Popen(sleeper), subprocess.Popen(sleeper, start_new_session=True)]
open({str(tmp_path / "pids")!r}, "a").write("".join(f"{{each.pid}} " for each in children))
time.sleep(600)
"""
    with pytest.raises(gadesk.InputError):
        gadesk.run(program(tmp_path, source, **{"workers": 1, "stop": {"calls": 1}} | ending))
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    assert pids
    wait_for(lambda: not any(map(is_alive, pids)))


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has job objects")
def test_no_program_is_left_by_a_kill_at_the_moment_of_its_start(tmp_path):
    source = """
import os, subprocess, sys
from gadesk.evaluation.program import trees
create = trees._kernel.CreateProcessW
def create_and_die(*arguments):
    assert create(*arguments)
    print(arguments[-1]._obj.dwProcessId, flush=True)
    os._exit(0)
trees._kernel.CreateProcessW = create_and_die
streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
trees.Trees().start([sys.executable, "-S", "-c", "import time; time.sleep(90)"], ".", **streams)
"""
    pid = int(subprocess.check_output([sys.executable, "-c", source], cwd=tmp_path))
    wait_for(lambda: not is_alive(pid))


def test_an_input_file_an_output_file_copies_and_limits(tmp_path):
    source = """
import sys
given = dict(line.rstrip().split(" = ") for line in open("case.inp"))
assert sys.stdin.read() == open("case.inp").read() and open("mesh.dat").read() == "mesh"
assert sys.argv[1:] == ["out.csv", given["word"]]
open("out.csv", "w").write(f"T;cost\\n{given['n']},5;{given['n']}\\n")
"""
    (tmp_path / "mesh.dat").write_text("mesh")
    (tmp_path / "out.csv").write_text("T;cost\n3;-99\n")
    variables = [
        {"name": "n", "type": "integer", "low": 1, "high": 5},
        {"name": "w", "choices": ['a; "b" $(c) &']},
    ]
    settings = {
        "template": "n = {n}\nword = {w}",
        "input": "case.inp",
        "output": "out.csv",
        "copies": ["mesh.dat"],
    }
    results = ["cost", "T >= 3", "T <= 4"]
    result = gadesk.run(
        program(
            tmp_path,
            source,
            "out.csv",
            "{w}",
            variables=variables,
            results=results,
            stop={"calls": 9},
            **settings,
        )
    )
    assert (result.best, result.solution["n"], result.calls) == (3, 3, 5)
    assert [(each["name"], each["slack"]) for each in result.details["constraints"]] == [
        ("T >= 3", 0.5),
        ("T <= 4", 0.5),
    ]
    assert sorted(row["T"] for row in result.call_table) == [1.5, 2.5, 3.5, 4.5, 5.5]


def test_a_session_runs_no_program_unasked_and_keeps_its_calls(tmp_path, monkeypatch):
    result = gadesk.run(program(tmp_path, "print(7)"))
    result.save(tmp_path / "s.gadesk")
    monkeypatch.setattr("gadesk.evaluation.python.consent._allowed", set())
    assert gadesk.run(tmp_path / "s.gadesk").call_table == result.call_table
    with pytest.raises(gadesk.InputError, match="--allow-code"):
        gadesk.run(tmp_path / "s.gadesk", stop={"calls": 4})
    assert gadesk.run(tmp_path / "s.gadesk", stop={"calls": 4}, allow_code=True).calls == 4


def test_the_cause_is_told_if_every_call_fails(tmp_path):
    with pytest.raises(gadesk.InputError, match=r"(?s)every call failed.*exit code 1.*no licence"):
        gadesk.run(program(tmp_path, "raise SystemExit('no licence')"))


def interrupt(_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(("second", "best"), [("print(7)", 7), ("print(8)", 8)])
def test_a_journal_is_not_used_for_a_program_that_has_changed(second, best, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        gadesk.run(program(tmp_path, "print(7)", stop={"calls": 8}), callback=interrupt)
    assert gadesk.run(program(tmp_path, second, stop={"calls": 8})).best == best


def slow_function(folder, power=2):
    def fitness(x):
        with (folder / "log").open("a") as log:
            log.write(f"{x[0]}\n")
        if len((folder / "log").read_text().splitlines()) == 6:
            raise KeyboardInterrupt
        time.sleep(0.012)
        return float((folder / "offset.txt").read_text()) + x[0] ** power

    return fitness


@pytest.mark.parametrize(("change", "calls"), [("none", 11), ("torn", 11), ("code", 16), ("data", 16)])
def test_a_slow_function_goes_on_from_its_journal_unless_it_has_changed(change, calls, tmp_path, state):
    recipe = {
        "problem": {"length": 1, "noisy": False},
        "algorithm": {"preset": "textbook"},
        "stop": {"calls": 10},
    }
    (tmp_path / "offset.txt").write_text("1")
    with pytest.raises(KeyboardInterrupt):
        gadesk.run(recipe, slow_function(tmp_path))
    if change == "data":
        (tmp_path / "offset.txt").write_text("20")
    if change == "torn":
        with next((state / "calls").iterdir()).open("a") as journal:
            journal.write('\n{"genomes": [[0.1')
    result = gadesk.run(recipe, slow_function(tmp_path, 4 if change == "code" else 2))
    assert (result.calls, len(result.call_table)) == (10, 10)
    assert len((tmp_path / "log").read_text().splitlines()) == calls


def test_a_quick_function_writes_no_journal(state):
    with pytest.raises(KeyboardInterrupt):
        gadesk.run({"problem": {"length": 2}, "algorithm": {"population": 5000}}, sum, callback=interrupt)
    assert not (state / "calls").exists()


def test_a_fingerprint_follows_the_content_of_code_and_data():
    source = """
import functools, threading
class Model:
    names, lock = {"a", "b"}, threading.Lock()
    @property
    def rate(self): return RATE
    def __call__(self, x): return self.rate * helper(x)
@functools.cache
def helper(x): return helper(x - 1) if x else 1
RATE = 2
"""

    def digest(text):
        names = {"__name__": "notebook"}
        exec(text, names)
        return fingerprint(names["Model"]()).digest

    assert digest(source) == digest("\n# A comment.\n" + source)
    others = [source.replace(*pair) for pair in (("= 2", "= 3"), ("else 1", "else 0"), ('"b"', '"c"'))]
    assert len({digest(source), *map(digest, others)}) == 4
