"""`gadesk show`, as a teacher would use it on what students hand in."""

import csv
import json
import shutil

import pytest

from gadesk.cli import main
from gadesk.engine.checking import check_replay
from gadesk.engine.resolve import revise
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.teaching.students import seeds_of
from tests.fixtures import FOLDER
from tests.support import recipe, rewrite, run_to


def hand_in(path, seed, student="", notes=""):
    run = run_to(5, recipe(seed=seed))
    run.change(revise(run.recipe, {"algorithm.elites": 1}))
    session = Session.of(run_to(12, run))
    session.student, session.notes = student, notes
    path.parent.mkdir(exist_ok=True)
    save_session(session, path)
    return run


def shown(capsys, *arguments):
    assert main(["show", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_folder_becomes_one_table_and_nothing_is_changed(tmp_path, capsys):
    folder = tmp_path / "in"
    honest = hand_in(folder / "a.gadesk", seeds_of("s 101")[2], "S  101", "=1+1\nrank wins")
    hand_in(folder / "b.GADESK", 7, "s 102")
    shutil.copy(folder / "b.GADESK", folder / "c.gadesk")
    rewrite(folder / "c.gadesk", lambda raw, _: raw.update(student="s 103"))
    hand_in(folder / "deep" / "d.gadesk", 7)
    rewrite(
        folder / "deep/d.gadesk",
        lambda raw, _: [each["recipe"].update(seed=8) for each in raw["runs"][0]["edits"]],
    )
    (folder / "e.gadesk").write_text("cut short")
    (folder / "._a.gadesk").write_text("not a session")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}

    a, b, c, d, e = shown(capsys, folder, "--table", tmp_path / "marks.csv")
    assert (a["best"], a["generations"], a["own_seed"], a["replays"]) == (
        honest.current.best.objective,
        12,
        True,
        "yes",
    )
    assert a["edits"] == ["From generation 6: Elites 1"] and a["same_as"] == []
    assert (b["own_seed"], b["same_as"], c["same_as"]) == (False, [c["file"]], [b["file"]])
    assert d["replays"] == "no: generation 0 differs" and "cut short" in e["error"]
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["algorithm.elites"] for row in rows] == ["1"] * 4 + [""]
    assert rows[0]["Notes"] == "'=1+1\nrank wins"
    assert before == {path: path.read_bytes() for path in folder.rglob("*.*")}


def test_a_bettered_answer_does_not_replay(tmp_path):
    hand_in(path := tmp_path / "a.gadesk", 1)
    rewrite(path, lambda raw, _: raw["runs"][0]["checkpoints"][-1]["best"].update(objective=30))
    assert check_replay(open_session(path).active.run) == "no: generation 12 differs"


def test_a_long_run_is_checked_as_far_as_there_is_time():
    assert check_replay(run_to(30, recipe()), seconds=-1) == "so far: 2 of 31 generations were checked"


def test_no_code_is_run_and_no_input_is_overwritten(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f.py").write_text("open('ran', 'w').close()\ndef fitness(x):\n    return sum(x)\n")
    assert main(["run", "f.py", "--allow-code", "--set", "stop.generations=2", "--save", "p.gadesk"]) == 0
    (tmp_path / "ran").unlink()
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{n * n % 17},{n % 5}\n" for n in range(9)))
    assert (
        main(
            ["run", "t.csv", "--set", "problem.kind=tsp", "--set", "stop.generations=1", "--save", "t.gadesk"]
        )
        == 0
    )
    capsys.readouterr()
    assert [each["replays"] for each in shown(capsys, "*.gadesk")] == ["yes, from its stored scores", "yes"]
    assert not (tmp_path / "ran").exists()
    assert main(["show", ".", "--table", "t.csv"]) == 2
    assert (tmp_path / "t.csv").read_text().startswith("x,y")


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.gadesk")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_no_honest_session_is_accused(path, capsys):
    for record in shown(capsys, path, "--whole"):
        assert record["replays"].startswith("yes" if path.parent.name != "1" else ("yes", "not checked"))


def test_a_hand_outs_runs_are_not_held_against_the_student(tmp_path, capsys):
    teachers = Session.of(run_to(5, recipe(seed=1)))
    teachers.begin(run_to(5, recipe(seed=2)))
    save_session(teachers.as_handout(), tmp_path / "hand-out.gadesk")
    (folder := tmp_path / "in").mkdir()
    for name in ("Ann", "Bo"):
        session = open_session(tmp_path / "hand-out.gadesk")
        session.handout, session.student = False, name
        run_to(9, session.active.run)  # Taken further, it is the student's work with the teacher's seed.
        session.begin(run_to(5, recipe(seed=seeds_of(name)[0])))
        session.begin(run_to(0, recipe(seed=seeds_of(name)[1])))
        save_session(session, folder / f"{name}.gadesk")

    records = shown(capsys, folder, "--table", tmp_path / "marks.csv")
    assert [(each["handed_out"], each["own_seed"], len(each["same_as"])) for each in records] == [
        (True, None, 0),
        (False, False, 1),
        (False, True, 0),
    ] * 2
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        assert [row["Own seed"] for row in csv.DictReader(file)] == ["hand-out's run", "no", "yes"] * 2
