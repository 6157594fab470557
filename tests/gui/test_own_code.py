"""A student's own operators, by mouse."""

import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox, QMessageBox

from gadesk.experiments.design import Design
from gadesk.experiments.execution import execute
from gadesk.experiments.planning import plan
from gadesk.experiments.workers import ThisProcess
from gadesk.gui.forms import own_code
from gadesk.gui.views.stages import Breeding, Marbles
from gadesk.methods.records import CROSS, SELECT
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.gui.conftest import LEFT
from tests.support import rewrite, settings

MIDDLE = '''\
import numpy as np


def crossover(a, b, rng):
    """Swap the middle third."""
    start, end = len(a) // 3, 2 * len(a) // 3
    first, second = a.copy(), b.copy()
    first[start:end] = b[start:end]
    second[start:end] = a[start:end]
    return first, second
'''


@pytest.fixture
def edited(monkeypatch):
    """The files that were handed to the editor."""
    paths = []
    monkeypatch.setattr(own_code, "open_in_editor", lambda path: paths.append(path) or True)
    return paths


def save(path, text):
    """As many editors do, by renaming a new file."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def turn_to(user, page):
    pages = user.window.controls.pages
    user.qtbot.mouseClick(pages, LEFT, pos=pages.tabRect(page).center())
    user.settle()


def test_a_crossover_is_written_stepped_through_and_compared(user, edited, tmp_path):
    path = tmp_path / "middle.py"
    user.choose("algorithm.crossover.kind", "Write your own…")
    user.name_file(path)
    assert (
        edited == [path]
        and user.window.form.row("algorithm.crossover.kind").editor.currentText() == "middle.py"
    )
    save(path, MIDDLE)
    user.wait(lambda: "middle.py was reloaded" in user.window.status.message.text())
    user.type("algorithm.crossover.rate", "1")
    user.type("stop.generations", "10")

    turn_to(user, 1)
    user.press("Next")
    user.wait(lambda: user.frame.recent)
    while user.frame.focus.stage < CROSS:
        user.press("Next")
    mating = user.frame.recent[-1].mating(0)
    one, other = mating.pool.genomes[mating.parents]
    np.testing.assert_array_equal(mating.crossed[0], [*one[:10], *other[10:20], *one[20:]])
    assert "The pair is crossed" in Breeding().picture(user.frame).caption

    turn_to(user, 2)
    page, design = user.window.experiments.parts
    user.pick(design.rows[0].setting, "Crossover")
    user.settle()
    for box in design.rows[0].ticks.findChildren(QCheckBox):
        if box.isChecked() != (box.text() in ("One point", "middle.py")):
            user.press(box.text(), design)
    user.press("Start the experiment")
    lab = user.window.experiments.lab
    user.wait(lambda: not lab.busy and lab.experiments and page.results.settled)
    (experiment,) = lab.experiments
    assert [each.label for each in experiment.variants] == ["Crossover: one point", "Crossover: middle.py"]
    assert experiment.finished == 60 and page.results.summary.model().rowCount() == 2

    user.menu("Save as")
    user.name_file(tmp_path / "work.gadesk")
    path.unlink()
    user.drop(tmp_path / "work.gadesk")
    ticked = [box.text() for box in design.rows[0].ticks.findChildren(QCheckBox) if box.isChecked()]
    assert ticked == ["One point", "middle.py"] and lab.experiments[0].finished == 60


def test_a_dropped_file_asks_first_reports_its_faults_and_outlives_its_file(user, edited, tmp_path):
    path = tmp_path / "mine.py"
    source = "def select(fitness, count, rng):\n    return rng.integers({}, size=count)\n"
    source += "def mutate_not(genome, rng):\n    return genome\n"
    source += "def measure_ones(population, objective):\n    return population.mean()\n"
    path.write_text(source.format("1000, 1001"))
    user.drop(path)
    user.choose("algorithm.mutation.kind", "Bit flip")
    user.choose("algorithm.mutation.kind", "mutate_not in mine.py")
    assert user.frame.generation is None
    user.flat_out()
    user.press("Run")
    assert "mine.py" in user.answer("Yes")
    user.wait(lambda: "line 2" in user.dialog().text())
    assert "1000 among them" in user.answer("Ok") and user.frame.shown.number == 0
    save(path, source.format("len(fitness)"))
    user.run()
    assert (
        user.frame.shown.number > 0 and user.frame.run.measures["ones"][-1] == user.frame.shown.genomes.mean()
    )

    user.menu("Save as")
    user.name_file(tmp_path / "work.gadesk")
    path.unlink()
    user.menu("New session")
    user.settle()
    assert user.window.form.row("algorithm.selection.kind").editor.findText("mine.py") < 0
    user.drop(tmp_path / "work.gadesk")
    turn_to(user, 1)
    user.document.look_at(3)
    user.wait(lambda: user.frame.recent and user.frame.shown.number == 3)
    user.document.set_focus(stage=SELECT)
    assert "no wheel" in Marbles().picture(user.frame).caption
    assert "The parents have ranks" in Breeding().picture(user.frame).caption
    user.press("Edit the code")
    user.name_file(tmp_path / "copy.py")
    assert "len(fitness)" in edited[-1].read_text()
    assert not any(box.isVisible() for box in user.window.findChildren(QMessageBox))


def test_an_experiment_whose_problem_is_not_installed_is_shown(user, tmp_path):
    def rename(raw, _):
        for stored in (*raw["runs"][0]["edits"], *raw["experiments"][0]["variants"]):
            stored["recipe"]["problem"]["kind"] = "stripes"

    design = Design.build({"repeats": 3, "vary": {"algorithm.population": [4, 30]}})
    experiment = plan(settings(stop={"generations": 3}), design)
    execute(experiment, ThisProcess(), bool)
    save_session(Session.around(experiment), tmp_path / "gone.gadesk")
    rewrite(tmp_path / "gone.gadesk", rename)
    user.drop(tmp_path / "gone.gadesk")
    page, form = user.window.experiments.parts
    user.wait(
        lambda: page.results.settled and page.results.verdict.text() and "read-only" in form.forecast.text()
    )
    assert page.isVisible() and page.results.summary.model().rowCount() == 2
