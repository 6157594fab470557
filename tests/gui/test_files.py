import json
import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QMessageBox

import gadesk
from gadesk.storage.opening import open_session
from gadesk.workbench.driver import Driver


def test_a_dropped_knapsack_is_solved_saved_continued_elsewhere_and_exported(user, data, tmp_path):
    user.drop(data / "knapsack/knapPI_3_1000_1000_1")
    user.type("stop.generations", "100")
    user.run()
    assert user.frame.shown.best.objective >= 0.999 * 14390
    user.menu("Save")
    user.name_file(tmp_path / "packed")
    assert not user.window.isWindowModified() and "packed.gadesk" in user.window.windowTitle()

    command = [
        sys.executable,
        "-m",
        "gadesk",
        "run",
        tmp_path / "packed.gadesk",
        "--json",
        "--set",
        "stop.generations=150",
    ]
    continued = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    straight = gadesk.run(user.document.recipe.dump() | {"stop": {"generations": 150}})
    assert (continued["solution"], continued["generations"]) == (straight.solution, 150)
    for name, start in {"a.png": b"\x89PNG", "a.svg": b"<?xml", "a.pdf": b"%PDF"}.items():
        user.press("Export the figure or its data", user.window.desk.docks["solution"])
        user.press("Save the figure")
        user.name_file(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)


def test_a_session_reopens_where_it_was_left(new_user, tmp_path):
    user = new_user()
    user.choose("problem.kind", "Date search")
    user.choose("algorithm.preset", "Textbook")
    user.run()
    user.menu("Save as…")
    user.name_file(tmp_path / "s.gadesk")
    again = new_user()
    again.menu("Open…")
    again.name_file(tmp_path / "s.gadesk")
    assert again.canvas("solution").picture.caption == user.canvas("solution").picture.caption
    for each in (user, again):
        each.run()
    assert again.frame.shown.genomes.tolist() == user.frame.shown.genomes.tolist()
    again.menu("Export history as CSV…")
    again.name_file(tmp_path / "history")
    assert len((tmp_path / "history.csv").read_text().splitlines()) == 202


def test_bad_files_and_folders_leave_the_work_as_it_is(user, tmp_path):
    user.run()
    (tmp_path / "cut.gadesk").write_bytes(b"PK\x03\x04 and no more")
    user.drop(tmp_path / "cut.gadesk")
    assert "cut short" in user.answer("Ok")
    user.document.path = tmp_path / "gone" / "s.gadesk"
    user.window.close()
    user.answer("Save")
    assert "folder does not exist" in user.answer("Ok")
    assert user.window.isVisible() and user.window.isWindowModified() and user.frame.shown.number == 100


def test_closing_in_the_middle_of_a_run_offers_to_save(user, tmp_path):
    user.press("Run")
    user.wait(lambda: user.frame.shown.number > 1)
    user.window.close()
    user.answer("Cancel")
    assert user.window.isVisible()
    user.window.close()
    user.answer("Save")
    user.name_file(tmp_path / "s.gadesk", settle=False)
    user.wait(lambda: not user.window.isVisible())
    user.wait(lambda: not user.window.isVisible())
    assert open_session(tmp_path / "s.gadesk").active.run.current.number > 1


def test_a_file_chosen_in_the_form_gets_the_recommended_preset(user, tmp_path):
    (tmp_path / "items").write_text("3 5\n4 2\n6 3\n9 5\n")
    user.choose("problem.kind", "Knapsack")
    user.press("Choose…")
    user.name_file(tmp_path / "items")
    assert user.document.recipe.algorithm.preset == "recommended"
    assert user.frame.shown.best.objective == 10


def test_reopening_the_current_session_keeps_what_the_prompt_saves(user, tmp_path):
    user.menu("Save")
    user.name_file(tmp_path / "s.gadesk")
    user.run()
    entry = user.frame.run.entry
    user.drop(tmp_path / "s.gadesk")
    user.answer("Save")
    user.wait(lambda: user.frame.run.entry is not entry)
    assert user.frame.shown.number == 100


@pytest.mark.parametrize("folder", [".", "gone"])
def test_closing_waits_for_a_save_that_is_under_way(user, tmp_path, monkeypatch, folder):
    def boxes():
        return [each.text() for each in user.window.findChildren(QMessageBox) if each.isVisible()]

    begun, may_end, save = threading.Event(), threading.Event(), Driver.save
    monkeypatch.setattr(Driver, "save", lambda *given: (begun.set(), may_end.wait(20), save(*given)))
    user.document.path = path = tmp_path / folder / "s.gadesk"
    user.press("Run")
    user.wait(lambda: user.frame.shown.number > 1)
    user.menu("Save")
    user.wait(begun.is_set)
    user.window.close()
    assert user.window.isVisible() and not boxes()
    may_end.set()
    if folder == "gone":
        user.settle()
        assert len(boxes()) == 1 and "folder does not exist" in user.answer("Ok")
        user.window.close()
        assert "Save the changes" in user.answer("Cancel")
    else:
        user.wait(lambda: boxes() or not user.window.isVisible())
        assert not boxes() and open_session(path).active.run.current.number == user.frame.shown.number
