"""The export dialog, the manual, and the three main jobs by keyboard alone."""

import re

import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import QUrl
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from gadesk.gui.forms.answer_dialog import AnswerDialog
from gadesk.gui.forms.export_dialog import ExportDialog
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.shell.manual import Manual


def exporting(user):
    user.menu("Export a figure")
    dialog = user.dialog(ExportDialog)
    user.wait(lambda: not dialog.preview.pixmap().isNull())
    return dialog


def test_a_figure_has_its_size_font_and_title_and_is_light_in_a_dark_window(user, tmp_path):
    user.menu("Dark colours")
    user.run()
    dialog = exporting(user)
    user.pick(dialog.unit, "inches")
    assert dialog.across.value() == pytest.approx(6.3)
    for box, text in (
        (dialog.across, "5"),
        (dialog.down, "3"),
        (dialog.points, "11"),
        (dialog.resolution, "200"),
        (dialog.title, "<b>Ones</b>"),
    ):
        user.fill(box, text, finish=None)
    user.press("Save the figure")
    user.name_file(tmp_path / "f.pdf")
    with pypdfium2.PdfDocument(tmp_path / "f.pdf") as document:
        page = document[0]
        text = page.get_textpage()
        assert page.get_size() == (360, 216) and "<b>Ones</b>" in text.get_text_bounded()
        start = text.get_text_range().index("Generation")
        _, bottom, _, top = text.get_charbox(start)
        assert top - bottom == pytest.approx(0.76 * 11, rel=0.1)  # A capital letter's share of the font size.

    dialog = exporting(user)  # It remembers the settings.
    user.press("Save the figure")
    user.name_file(tmp_path / "f.png")
    with Image.open(tmp_path / "f.png") as image:
        assert image.size == (1000, 600) and image.getpixel((0, 0))[:3] == (255, 255, 255)
        assert image.info["dpi"] == pytest.approx((200, 200), abs=0.1)
    user.menu("Light colours")


def test_all_views_are_one_drawing_and_each_has_its_data(user, tmp_path):
    user.run()
    dialog = exporting(user)
    user.press("Save its data")
    user.name_file(tmp_path / "d.csv")
    user.wait(lambda: "is written" in dialog.remark.text())
    assert len((tmp_path / "d.csv").read_text("utf-8-sig").splitlines()) == 102
    user.pick(dialog.views, "All views on this page")
    user.fill(dialog.points, "30", finish=None)
    user.wait(lambda: "no room" in dialog.remark.text())
    user.fill(dialog.points, "7", finish=None)
    user.wait(lambda: "pixels" in dialog.remark.text())
    user.press("Save the figure")
    user.name_file(tmp_path / "all.svg")
    drawing = (tmp_path / "all.svg").read_text("utf-8")
    assert {"Fitness", "Best solution", "Population", "Roulette wheel"} <= set(
        re.findall(r">([^<>]+)</text>", drawing)
    )
    assert "<image" not in drawing


def test_the_manual_is_searched_and_its_links_lead_on(user):
    user.menu("A ten-minute tour")
    manual = user.dialog(Manual)
    user.fill(manual.search, "Clopper", finish=None)
    assert (
        manual.pages.currentItem().text() == "Experiments"
        and manual.reader.textCursor().selectedText() == "Clopper"
    )
    manual.search.clear()
    manual.reader.anchorClicked.emit(QUrl("algorithm.md#baselines"))
    assert (
        manual.pages.currentItem().text() == "The algorithm" and manual.reader.verticalScrollBar().value() > 0
    )
    manual.close()
    user.menu("About gadesk")
    assert "Session format" in user.answer("Ok") and not user.window.windowIcon().pixmap(32).isNull()


def keys(user, *sequences):
    """To whatever has the focus, as a keyboard would."""
    for sequence in sequences:
        QApplication.processEvents()
        dialogs = [each for each in user.window.findChildren(QDialog) if each.isVisible()]
        window = dialogs[-1] if dialogs else user.window
        if not QApplication.activePopupWidget():
            window.activateWindow()
            user.wait(window.isActiveWindow)
        target = QApplication.activePopupWidget() or window.focusWidget() or window
        if sequence.startswith("'"):
            user.qtbot.keyClicks(target, sequence[1:])
        else:
            combination = QKeySequence(sequence)[0]
            user.qtbot.keyClick(target, combination.key(), combination.keyboardModifiers())
        user.settle()


def tab_to(user, widget):
    for _ in range(120):
        if widget.hasFocus():
            return
        keys(user, "Tab")
    raise AssertionError(f"Tab never reaches {widget.accessibleName()}")


def test_a_student_changes_a_setting_runs_and_looks_inside_by_keyboard(user):
    tab_to(user, user.window.form.row("algorithm.population").editor)
    keys(user, "Ctrl+A", "'12", "Return", "Space")
    user.wait(lambda: user.frame.shown.number >= 2)
    keys(user, "Space", "F9", "Ctrl+Down", "Ctrl+Down")
    assert user.frame.in_past and user.frame.selected == user.frame.order[1] and len(user.frame.order) == 12
    keys(user, "Ctrl+3")
    tab_to(user, user.window.experiments.parts[1].start)
    keys(user, "Space")
    user.wait(lambda: user.window.experiments.lab.experiments and not user.window.experiments.lab.busy)
    assert user.window.experiments.lab.experiments[0].complete


def test_a_teacher_opens_a_lesson_enlarges_it_and_steps_by_keyboard(user):
    keys(user, "Alt+L", "Return", "Return")
    user.wait(user.window.lesson.isVisible)
    keys(user, "Ctrl+E", "F10", "Ctrl+2")
    assert user.window.inside.isVisible() and user.frame.shown.number == 1 and user.window.appearance.enlarged
    keys(user, "Ctrl+E")


def test_an_engineer_fits_a_table_and_saves_the_answer_by_keyboard(user, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n" + "".join(f"{a},{3 * a * a + 1}\n" for a in range(30)))
    keys(user, "Ctrl+O")
    user.dialog(QFileDialog)
    keys(user, f"'{path}", "Return")
    user.dialog(TableDialog)
    user.settle()
    keys(user, "Return")
    user.wait(lambda: user.frame.task.problem.kind == "symbolic_regression")
    keys(user, "F5")
    user.wait(lambda: user.frame.stopped_by and not user.document.running)
    keys(user, "Ctrl+Shift+A")
    user.dialog(AnswerDialog)
    keys(user, "Alt+S")
    user.dialog(QFileDialog)
    keys(user, f"'{tmp_path / 'answer.csv'}", "Return")
    assert "a^2" in (tmp_path / "answer.csv").read_text("utf-8-sig")
