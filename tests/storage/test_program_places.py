"""A session tells none of its author's folders, and still finds its program."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest

import gadesk
from gadesk.evaluation.program.command import join_command
from gadesk.storage.opening import open_session
from gadesk.storage.stored_calls import _for_others

MODEL = """
import sys
if float(sys.argv[2]) < 0:
    raise ValueError(open(sys.argv[1].partition("=")[2]).name)
print({})
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "Ann Smith" / "beam"
    (folder / "sim").mkdir(parents=True)
    (folder / "sim" / "model.py").write_text(MODEL.format(7))
    (folder / "sim" / "mesh.dat").touch()
    problem = {
        "kind": "program",
        "command": [sys.executable, "-S", folder / "sim" / "model.py", f"--mesh={folder}/sim/mesh.dat"],
        "copies": [str(folder / "sim" / "mesh.dat")],
        "folder": folder / "sim",
        "variables": [{"name": "x", "low": -1, "high": 1}],
    }
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"calls": 8}})
    result.save(folder / "s.gadesk")
    return folder


def go_on(session, calls=16):
    return gadesk.run(session, stop={"calls": calls}, allow_code=True)


def test_no_folder_is_told_and_the_author_goes_on_from_anywhere(project, tmp_path, state):
    stored = zipfile.ZipFile(project / "s.gadesk").read("session.json").decode()
    assert "ValueError: …/mesh.dat" in stored
    (reported,) = open_session(project / "s.gadesk").active.run.recipe.task.reading()
    for text in (stored, reported):
        assert not [
            each for each in ("Smith", tmp_path, state, Path(sys.executable).parent) if str(each) in text
        ]
    result = go_on(shutil.move(project / "s.gadesk", tmp_path))
    assert (result.best, result.calls, result.recipe["problem"]["command"][0]) == (7, 16, sys.executable)


def test_a_copied_project_runs_its_own_copy_of_the_program(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "second version")
    (copy / "sim" / "model.py").write_text(MODEL.format(9))
    assert go_on(copy / "s.gadesk", 24).best == 9


def test_on_another_computer_the_program_lies_beside_the_session(project, tmp_path, monkeypatch):
    theirs = shutil.move(project / "sim", tmp_path / "theirs")
    shutil.move(project / "s.gadesk", theirs)
    monkeypatch.setenv("GADESK_STATE", str(tmp_path / "their state"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    assert not open_session(theirs / "s.gadesk").active.run.recipe.task.is_allowed
    result = go_on(theirs / "s.gadesk")
    assert (result.best, result.calls) == (7, 16)


@pytest.mark.parametrize(
    ("note", "stored"),
    [
        ('File "C:\\Users\\Ann Smith\\lib\\mesh.py", line 4', 'File "…/mesh.py", line 4'),
        ("/opt/ann/bin/solver: cannot open /data/ann/in.dat", "…/solver: cannot open …/in.dat"),
        ("no /srv/my sim/a.dat", "no …/a.dat"),
        (
            "3 kg/m/s on 1/2/2026, see http://example.org/a/b",
            "3 kg/m/s on 1/2/2026, see http://example.org/a/b",
        ),
    ],
)
def test_a_failed_calls_output_keeps_only_the_names_of_files(note, stored):
    assert _for_others(note, str(Path("/srv/my sim"))) == stored


@pytest.mark.parametrize(
    "own", [{"variables": [{"name": name, "low": 0, "high": 1} for name in "xy"]}, {"output": "out.txt"}]
)
def test_the_example_never_answers_for_a_forgotten_command(own):
    with pytest.raises(gadesk.InputError, match="command: is needed"):
        gadesk.run({"problem": {"kind": "program", **own}})
    assert "Score of the example" in gadesk.run({"problem": "program", "stop": {"calls": 2}}).call_table[0]


def test_an_experiment_that_compares_commands_tells_no_folders(tmp_path):
    (tmp_path / "model.py").write_text("print(7)")
    words = [sys.executable, "-S", str(tmp_path / "model.py")]
    problem = {"kind": "program", "command": words, "variables": [{"name": "x", "low": 0, "high": 1}]}
    design = {"repeats": 2, "vary": {"problem.command": [words, join_command([*words, "fine"])]}}
    gadesk.experiment({"problem": problem, "stop": {"calls": 1}, "experiment": design}, workers=1).save(
        tmp_path / "e.gadesk"
    )
    stored = zipfile.ZipFile(tmp_path / "e.gadesk").read("session.json").decode()
    assert tmp_path.name not in stored and str(Path(sys.executable).parent) not in stored
    assert open_session(tmp_path / "e.gadesk").experiments[0].finished == 4
