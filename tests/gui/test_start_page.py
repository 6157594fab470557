import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QScrollArea

from gadesk.engine.catalogue import problems
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.pages.start.buttons import Tile
from gadesk.problems.onemax import OneMax
from gadesk.workbench import gallery
from tests.gui.conftest import LEFT


@pytest.fixture
def user(new_user):
    return new_user(at_start=True)


def follow(user, links, row):
    user.qtbot.mouseClick(links.viewport(), LEFT, pos=links.visualItemRect(links.item(row)).center())
    user.settle()


def test_space_on_the_start_page_solves_onemax_and_home_leads_back(user):
    window = user.window
    assert window.start.isVisible() and not window.desk.isVisible()
    user.document.set_pace(1000)
    user.qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Space)
    user.wait(lambda: user.frame.stopped_by)
    assert window.desk.isVisible() and user.frame.shown.best.objective == 30

    user.press("Home")
    assert window.start.isVisible()
    pages = window.controls.pages
    user.qtbot.mouseClick(pages, LEFT, pos=pages.tabRect(0).center())
    assert window.desk.isVisible() and not window.controls.home.isChecked()


def test_all_pictures_fit_a_small_screen_and_one_opens_its_problem(user):
    start = user.window.start
    tiles = start.findChildren(Tile)
    assert len(tiles) == len(problems()) - len(gallery.groups()[gallery.OWN])
    assert not any(each.verticalScrollBar().isVisible() for each in start.findChildren(QScrollArea))
    assert all(tile.visibleRegion().boundingRect() == tile.rect() for tile in tiles)
    assert len({(tile.x(), tile.y()) for tile in tiles}) == len(tiles)
    user.press("N queens", start)
    user.settle()
    recipe = user.document.recipe
    assert user.window.desk.isVisible()
    assert (recipe.problem.kind, recipe.algorithm.preset) == ("queens", "demonstration")


def test_a_plugin_has_a_group_and_a_tile_without_a_picture(new_user, monkeypatch):
    class Stranger(OneMax):
        """<b>Bold</b> claims."""

        kind = "stranger"
        title = "R&D"

    monkeypatch.setattr(gallery, "problems", lambda: (*problems(), Stranger))
    assert gallery.groups()["More problems"] == [Stranger]
    tile = new_user(at_start=True).window.start.findChildren(Tile)[-1]
    assert tile.picture().isNull() and "&lt;b&gt;" in tile.toolTip()
    assert tile.grab().toImage().pixelColor(12, 12).name() == "#d5e9f6"


def test_a_lesson_an_example_and_a_recent_file_open_from_the_start_page(user, tmp_path):
    start = user.window.start
    follow(user, start.lessons, 0)
    assert not start.isVisible() and user.document.recipe.problem.length == 16

    user.press("Home")
    user.press("An example", start)
    menu = start.findChild(QMenu)
    user.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[3]).center())
    user.settle()
    assert not start.isVisible() and user.document.recipe.problem.kind == "formula"

    (path := tmp_path / "R&D.toml").write_text("problem = { kind = 'onemax', length = 7 }")
    user.press("Home")
    user.drop(path)
    assert not start.isVisible()
    user.choose("problem.kind", "Date search")
    user.press("Home")
    assert start.recent.item(0).text() == "R&D.toml"
    follow(user, start.recent, 0)
    assert not start.isVisible() and user.document.recipe.problem.length == 7


def test_giving_up_a_dialog_stays_on_the_start_page(user, tmp_path):
    start = user.window.start
    for way in ("A formula", "A table", "An Excel workbook", "An outside program", "Laboratory trials"):
        user.press(way, start)
        user.dialog(QDialog).reject()
        QApplication.processEvents()
        assert start.isVisible(), way

    (path := tmp_path / "decay.csv").write_text("t,y\n0,8\n1,4.1\n2,2\n3,1.1\n4,0.5\n")
    user.press("A curve fit", start)
    user.name_file(path)
    dialog = user.dialog(TableDialog)
    user.wait(dialog.entry.isVisible)
    dialog.reject()


def test_the_problem_list_has_headings_that_cannot_be_picked(user):
    user.press("Home")
    box = user.row("problem.kind").editor
    items = [box.model().item(row) for row in range(box.count())]
    assert [item.text() for item in items if not item.isEnabled()] == list(gallery.groups())
    user.choose("problem.kind", "Deceptive trap")
    user.qtbot.keyClick(box, Qt.Key.Key_Down)
    assert user.document.recipe.problem.kind == "tsp"


@pytest.mark.parametrize(("path", "text"), [("algorithm.population", "12"), ("stop.generations", "7")])
def test_an_edited_preset_says_so_and_picking_it_again_resets_it(user, path, text):
    def shown():
        return user.row("algorithm.preset").editor.currentText()

    user.press("Home")
    before = user.document.recipe
    user.type(path, text)
    assert shown() == "Demonstration (edited)"
    user.choose("algorithm.preset", "Demonstration")
    after = user.document.recipe
    assert shown() == "Demonstration" and (after.algorithm, after.stop) == (before.algorithm, before.stop)
    user.document.undo_stack.undo()
    assert shown() == "Demonstration (edited)"


def test_continuing_does_not_edit_the_preset_and_picking_it_again_brings_the_limit_back(user):
    user.press("Home")
    user.choose("algorithm.preset", "Textbook")
    user.run()
    user.run()
    assert user.document.recipe.stop.generations == 200
    assert user.row("algorithm.preset").editor.currentText() == "Textbook"
    user.choose("algorithm.preset", "Textbook")
    assert user.document.recipe.stop.generations == 100 and user.frame.shown.number == 200
