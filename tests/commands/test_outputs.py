"""No command destroys anything, and each says so before it runs."""

import os

import pytest

import gadesk
from gadesk.cli import main
from gadesk.engine.run import Run
from gadesk.storage.opening import open_session

TABLE = "a,y\n" + "".join(f"{a * a % 17},{a}\n" for a in range(9))
FIT = "run data/t.csv --set problem.kind=neural_network --set stop.generations=1 --set seed=1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/t.csv").write_text(TABLE)
    (tmp_path / "new.csv").write_text("a\n1\n")
    (tmp_path / "other.csv").write_text("b\n1\n")
    os.link(tmp_path / "data/t.csv", tmp_path / "link.csv")
    assert main(f"{FIT} --save s.gadesk".split()) == 0
    return tmp_path


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{FIT} --answer data/../data/t.csv", "it is an input"),
        (f"{FIT} --history link.csv", "it is an input"),
        (f"{FIT} --predict new.csv new.csv", "it is an input"),
        ("run s.gadesk --answer data/t.csv", "the session was made from"),
        ("export s.gadesk --to data/t.csv", "the session was made from"),
        ("experiment data/t.csv --workers 1 --table data/t.csv", "it is an input"),
        (f"{FIT} --save other.csv", "must end in .gadesk"),
        (f"{FIT} --history s.gadesk", "must end in .csv"),
        (f"{FIT} --history h.xlsx", "must end in .csv"),
        (f"{FIT} --answer a.tour", "must end in .csv or .xlsx"),
        (f"{FIT} --answer a.csv --history a.csv", "two outputs"),
        (f"{FIT} --predict absent.csv out.csv", "absent.csv: cannot be read"),
        (f"{FIT} --predict other.csv out.csv", "unknown column 'a'"),
        (f"{FIT} --predict new.csv out.png", "must end in .csv"),
        ("run --predict new.csv out.csv", "only a fitted formula or network"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(command, message, folder, capsys, monkeypatch):
    monkeypatch.delattr(Run, "finish")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_saving_onto_another_session_keeps_it(folder, capsys):
    assert main(["run", "s.gadesk", "--save", "s.gadesk"]) == 0
    assert not (folder / "s.gadesk.bak").exists()
    earlier = (folder / "s.gadesk").read_bytes()
    assert main(f"{FIT} --save s.gadesk".split()) == 0
    assert "kept as s.gadesk.bak" in capsys.readouterr().err
    assert main(["run", "s.gadesk.bak", "--save", "s.gadesk"]) == 2
    assert (folder / "s.gadesk.bak").read_bytes() == earlier


def test_a_session_says_that_its_table_has_changed_and_how_to_use_it(folder, capsys):
    session = (folder / "s.gadesk").rename(folder / "data/s.gadesk")
    assert main(["run", str(session)]) == 0
    assert not capsys.readouterr().err
    (folder / "data/t.csv").write_text(TABLE + "3,20\n")
    assert main(["run", str(session)]) == 0
    advice = capsys.readouterr().err.partition(", add ")[2].split()
    assert main(["run", str(session), *advice, "--save", str(session)]) == 0
    assert [len(each.run.recipe.task.data["targets"]) for each in open_session(session).entries] == [9, 10]


@pytest.mark.parametrize("name", ["soft.csv", "hard.csv", "data/hard.csv"])
def test_a_session_knows_its_table_behind_a_link(name, folder, capsys):
    if name == "soft.csv":
        (folder / name).symlink_to("data/t.csv")
    else:
        os.link(folder / "data/t.csv", folder / name)
    (folder / "s.gadesk").rename("data/s.gadesk")
    assert main(["run", "data/s.gadesk", "--answer", name]) == 2
    assert "the same file as t.csv" in capsys.readouterr().err
    assert (folder / "data/t.csv").read_text() == TABLE


def test_python_writes_over_no_input(folder):
    problem = {"kind": "neural_network", "file": "data/t.csv"}
    recipe = {"problem": problem, "stop": {"generations": 1}, "experiment": {"repeats": 2}}
    comparison = gadesk.experiment(recipe, workers=1)
    for write in (comparison.write_table, comparison.write_runs, comparison.write_report, comparison.save):
        for name in ("data/t.csv", "link.csv"):
            with pytest.raises(gadesk.InputError, match=r"it is an input|must end in \.gadesk"):
                write(name)
    assert (folder / "data/t.csv").read_text() == TABLE
    before = (folder / "s.gadesk").read_bytes()
    comparison.save("s.gadesk")
    assert (folder / "s.gadesk.bak").read_bytes() == before
