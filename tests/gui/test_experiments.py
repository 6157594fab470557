"""The Experiments page, by mouse."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from gadesk.experiments.experiment import FIGURE
from gadesk.experiments.planning import budget_of
from tests.gui.conftest import LEFT


@pytest.fixture
def lab(user):
    pages = user.window.controls.pages
    user.qtbot.mouseClick(pages, LEFT, pos=pages.tabRect(2).center())
    user.page, user.design = user.window.experiments.parts
    return user.window.experiments.lab


def finish(user, lab, button="Start the experiment"):
    user.press(button)
    user.wait(lambda: not lab.busy and user.page.results.settled)
    user.settle()


def column(table, name):
    model = table.model()
    place = list(model.sheet.header).index(name)
    return [model.index(row, place).data() for row in range(model.rowCount())]


def test_from_the_set_up_to_a_report_and_back_to_the_desk(user, lab, tmp_path):
    user.fill(user.design.rows[0].text, "0.005, 0.4")
    user.wait(lambda: "60 runs of up to 3,030 evaluations, about" in user.design.forecast.text())
    finish(user, lab)
    results = user.page.results
    assert results.verdict.text().startswith("“Mutation rate 0.005” finds better answers")
    assert user.window.isWindowModified()

    header = results.summary.horizontalHeader()
    at = header.rect().center()
    at.setX(header.sectionViewportPosition(3) + 10)
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=at)
    assert column(results.summary, "Setting") == ["Mutation rate 0.4", "Mutation rate 0.005"]
    user.qtbot.mouseClick(
        results.summary.viewport(),
        LEFT,
        pos=results.summary.visualRect(results.summary.model().index(0, 0)).center(),
    )
    user.wait(lambda: results.settled)
    assert [key.text for key in results.course.canvas.picture.legend] == ["Mutation rate 0.4"]
    user.qtbot.keyClick(results.summary, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines()[1].startswith("Mutation rate 0.4\t30")

    user.press("Report")
    user.name_file(tmp_path / "report.html")
    user.menu("Export the table of settings")
    user.name_file(tmp_path / "table.md")
    assert (
        "<img" in (tmp_path / "report.html").read_text("utf-8")
        and "leader" in (tmp_path / "table.md").read_text()
    )

    results.tables.setCurrentIndex(1)
    user.wait(lambda: results.settled)
    spot = results.runs.visualRect(results.runs.model().index(2, 0)).center()
    user.qtbot.mouseClick(results.runs.viewport(), LEFT, pos=spot)
    user.qtbot.mouseDClick(results.runs.viewport(), LEFT, pos=spot)
    user.wait(lambda: user.frame.stopped_by)
    assert user.window.desk.isVisible() and user.frame.run.name == "Mutation rate 0.4, seed 3"
    assert user.frame.run.history[-1, 3] == lab.experiments[0].figures[5, FIGURE["mean"]]


def test_baselines_a_heat_map_another_problem_and_every_look(user, lab):
    user.press("Vary another setting")
    user.pick(user.design.rows[1].setting, "Selection")
    user.press("Add baselines")
    user.design.problems.menu().aboutToShow.emit()
    next(each for each in user.design.problems.menu().actions() if each.text() == "Knapsack").trigger()
    user.fill(user.design.editors["repeats"], "3")
    finish(user, lab)
    results = user.page.results
    user.pick(user.page.subjects, "Knapsack")
    user.wait(lambda: results.settled)
    assert column(results.summary, "Setting")[-1] == "Tabu search"
    for box in (*results.choices.values(), results.kind):
        for title in [box.itemText(place) for place in range(box.count())]:
            user.pick(box, title)
            user.wait(lambda: results.settled)
            assert all(
                not each.grab().isNull() and each.plots
                for each in (results.course.canvas, results.spread.canvas)
            )
    assert results.spread.canvas.picture.panels[0].marks[0].colours.shape == (5, 3)


def test_cancel_save_open_and_resume(user, lab, new_user, tmp_path):
    user.fill(user.design.editors["repeats"], "500")
    user.press("Start the experiment")
    user.wait(lambda: lab.running and lab.running.finished > 10)
    finish(user, lab, "Cancel")
    done = lab.experiments[0].finished
    assert done < 1500 and user.page.results.verdict.text().startswith("So far")
    user.menu("Save")
    user.name_file(tmp_path / "half.gadesk")

    other = new_user()
    other.drop(tmp_path / "half.gadesk")
    other.menu("Experiments")
    (other.page, design), resumed = other.window.experiments.parts, other.window.experiments.lab
    assert resumed.experiments[0].finished == done and design.editors["repeats"].text() == "500"
    finish(other, resumed, "Resume")
    assert resumed.experiments[0].complete


def test_a_bad_value_is_explained_and_starts_nothing(user, lab):
    user.fill(user.design.rows[0].text, "0.1, 7")
    user.wait(lambda: "must be a number from 0 to 1" in user.design.forecast.text())
    user.press("Start the experiment")
    assert "with mutation rate 7" in user.answer("Ok") and not lab.experiments


def test_a_ready_experiment_shows_the_published_figures_until_the_set_up_changes(user, lab):
    user.menu("Takeover times")
    user.settle()
    user.fill(user.design.editors["repeats"], "20")
    finish(user, lab)
    assert column(user.page.results.summary, "Published")[0] == "about 8.8"
    user.document.edit({"algorithm.population": 20})
    finish(user, lab)
    assert "Published" not in user.page.results.summary.model().sheet.header


def test_tuning_offers_its_winner(user, lab):
    user.fill(user.design.editors["tune"], "8")
    before = user.document.recipe
    finish(user, lab, "Tune for me")
    assert "Tuned:" in user.page.results.remarks.text()
    user.press("Apply")
    assert (
        user.document.recipe.algorithm == lab.experiments[0].variants[0].recipe.algorithm != before.algorithm
    )
    assert user.document.recipe.seed == before.seed and budget_of(user.document.recipe) == 3030
