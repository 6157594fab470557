"""`gadesk FILE` turns to the file before it spends any time on the example."""

from functools import partial

import pytest

import gadesk
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.shell.window import Window
from gadesk.workbench.driver import Driver


@pytest.fixture
def prepared(monkeypatch):
    """The kinds of problem that the worker has made ready, in a window that was started for a file."""
    kinds, prepare = [], Driver.prepare
    monkeypatch.setattr(Driver, "prepare", lambda it: (kinds.append(it.run.recipe.problem.kind), prepare(it)))
    monkeypatch.setattr("tests.gui.conftest.Window", partial(Window, expects_file=True))
    return kinds


def test_a_table_comes_first_and_the_example_is_still_there_if_it_is_declined(prepared, new_user, tmp_path):
    (tmp_path / "places.csv").write_text("name,x,y\na,0,0\nb,3,4\nc,0,4\nd,3,0\n")
    user = new_user(at_start=True)
    user.window.begin(tmp_path / "places.csv")
    user.press("Run")
    dialog = user.dialog(TableDialog)
    user.settle()
    assert prepared == [] and user.frame.generation is None and user.window.start.isVisible()
    assert "4 rows" in dialog.summary.text() and "left out" not in dialog.summary.text()
    user.press("Cancel", dialog)
    user.press("Home")
    user.settle()
    assert prepared == ["onemax"] and user.frame.shown.number == 0 and user.window.controls.run.isEnabled()


@pytest.mark.parametrize("name", ["queens.toml", "queens.gadesk"])
def test_a_recipe_or_session_opens_on_the_desk_without_the_example(name, prepared, new_user, tmp_path):
    (tmp_path / "queens.toml").write_text("problem.kind = 'queens'\nstop.generations = 1")
    gadesk.run(tmp_path / "queens.toml").save(tmp_path / "queens.gadesk")
    user = new_user(at_start=True)
    user.window.begin(tmp_path / name)
    user.wait(lambda: prepared)
    user.settle()
    assert prepared == ["queens"] and user.window.desk.isVisible()
