import csv
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import gadesk
from gadesk.cli import main
from gadesk.core import interruption
from gadesk.engine.run import Run
from gadesk.storage.opening import open_session

RECIPE = """
seed = 1
[problem]
kind = "onemax"
length = 30
[algorithm]
preset = "textbook"
population = 20
selection = { kind = "roulette" }
crossover = { kind = "one_point", rate = 0.7 }
mutation = { kind = "bit_flip", rate = 0.01 }
[stop]
generations = 50
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.toml").write_text(RECIPE)
    return tmp_path


@pytest.fixture
def ran(capsys):
    def run(command):
        assert main(["run", "--json", *command.split()]) == 0
        return json.loads(capsys.readouterr().out) | {"seconds": None}

    return run


def separately(*arguments, **environment):
    without_display = {
        name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name
    }
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=without_display | environment, capture_output=True, text=True, timeout=100
    )


def test_the_command_and_the_api_agree(ran, folder):
    result = gadesk.run("r.toml")
    assert ran("r.toml --history h.csv") == result.as_dict() | {"seconds": None}
    with (folder / "h.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {name: [float(row[name]) for row in rows] for name in rows[0]} == {
        name: column.tolist() for name, column in result.history.items()
    }


def test_a_saved_run_continues_as_if_it_had_never_stopped(ran):
    ran("r.toml --set stop.generations=4 --set stop.stall=3 --save s.gadesk")
    assert ran("s.gadesk --set stop.generations=60 --save s.gadesk") == ran(
        "r.toml --set stop.generations=60"
    )


def test_set_reads_toml_or_else_a_string_in_any_order(ran):
    recipe = ran("r.toml --set algorithm.selection.size=5 --set algorithm.selection.kind=tournament")[
        "recipe"
    ]
    assert recipe["algorithm"]["selection"] == {
        "kind": "tournament",
        "size": 5,
        "probability": 1,
        "best_two": False,
    }


def test_paths_in_a_recipe_are_relative_to_it_and_problem_files_run_directly(ran, folder):
    (folder / "deep").mkdir()
    (folder / "deep/items").write_text("3 5\n4 2\n6 3\n9 5\n")
    (folder / "deep/k.toml").write_text('[problem]\nkind = "knapsack"\nfile = "items"', encoding="utf-8-sig")
    assert ran("deep/k.toml")["solution"] == ran("deep/items")["solution"] == [1, 1, 0]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run absent.toml", "absent.toml: cannot be read"),
        ("run r.toml --set algorithm.population=1", "gadesk: algorithm.population: must be"),
        ("run r.toml --set population", "--set: needs PATH=VALUE"),
        ("run r.toml --set seed.x=1", "seed: must be a table"),
        ("run r.toml --save missing/s.gadesk", "its folder does not exist"),
        ("run r.toml --history r.toml", "would be overwritten"),
        ("run bad.toml", "bad.toml: is not valid TOML: Invalid value (at line 2"),
        ("run key.toml", "key.toml: stop.generation: unknown setting"),
        ("run letter.txt", "letter.txt: is not a session, a recipe or a problem file"),
        ("run .", "is a folder"),
        ("run --jsn", "unrecognized arguments"),
        ("list roulete", "did you mean 'roulette'"),
        ("rnu", "neither a file nor a command"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(command, message, folder, capsys):
    for name, text in {
        "bad.toml": "\nseed = x",
        "key.toml": "[stop]\ngeneration = 1",
        "letter.txt": "Dear Ada",
    }.items():
        (folder / name).write_text(text)
    assert main(command.split()) == 2
    output = capsys.readouterr()
    assert message in output.err and output.err.count("\n") == 1 and not output.out
    assert (folder / "r.toml").read_text() == RECIPE


@pytest.mark.skipif(sys.platform == "win32", reason="a signal sent this way would end the process")
def test_ctrl_c_keeps_the_run(ran, capsys):
    ran("r.toml")
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    assert (
        main(["run", "r.toml", "--json", "--set", "stop.generations=999999999", "--save", "s.gadesk"]) == 130
    )
    assert (
        open_session(Path("s.gadesk")).active.run.current.number
        == json.loads(capsys.readouterr().out)["generations"]
    )


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_before_the_first_score_is_not_bad_input(kind, capsys, monkeypatch):
    monkeypatch.setattr(Run, "advance", lambda _: (signal.raise_signal(kind), interruption.check()))
    assert main(["run", "r.toml", "--save", "s.gadesk", "--answer", "a.csv"]) == 130
    output = capsys.readouterr()
    assert "interrupted before it had scored a solution" in output.err and not output.out


def test_list_names_components_and_explains_one(capsys):
    assert main(["list"]) == main(["list", "tournament"]) == 0
    output = capsys.readouterr().out
    assert (
        "knapsack" in output
        and "algorithm.selection.size  (whole number from 1 to 1,000; default 3)" in output
    )


def test_the_api_imports_no_qt():
    code = "import gadesk, sys; gadesk.run('r.toml'); sys.exit('PySide6' in sys.modules)"
    assert separately("-c", code).returncode == 0


def test_export_needs_no_display(ran, folder):
    ran("r.toml --save s.gadesk")
    assert separately("-m", "gadesk", "export", "s.gadesk", "--view", "wheel", "--to", "w.svg").stderr == ""
    assert "Each share is in proportion to fitness." in (folder / "w.svg").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("environment", "message"), [({}, "no display"), ({"QT_QPA_PLATFORM": "absent"}, "Qt cannot start")]
)
def test_a_window_that_cannot_open_says_why(environment, message):
    ended = separately("-m", "gadesk", **environment)
    assert ended.returncode == 2 and message in ended.stderr and ended.stderr.count("\n") == 1


def test_another_seed_on_a_session_starts_a_run_that_its_recipe_repeats(ran):
    ran("r.toml --save s.gadesk")
    assert ran("s.gadesk --set seed=5") == ran("r.toml --set seed=5")


def test_a_setting_that_a_file_would_override_is_refused(folder, capsys):
    (folder / "items").write_text("1 5\n4 2\n")
    assert main(["run", "items", "--set", "problem.room=0.1"]) == 2
    assert "problem.room: cannot be used together with a file" in capsys.readouterr().err
