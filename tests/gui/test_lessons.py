"""Lessons, followed by clicking."""

from PySide6.QtWidgets import QMessageBox

from gadesk.gui.shell.glossary import Glossary, LinkedLabel
from gadesk.storage.lessons import lessons


def begin(user, name):
    lesson = lessons()[name]
    user.menu(f"{lesson.number}. {lesson.title}")
    user.wait(lambda: user.window.lesson.lesson == lesson)
    user.flat_out()
    user.settle()


def press(user, *texts):
    for text in texts:
        user.press(text, user.window.lesson)
        user.settle()
        user.wait(lambda: not user.document.running)


def plotted(user):
    ticks = user.window.desk.docks["fitness"].view.series(user.frame)
    return {option.value for option in ticks if ticks[option]}


def test_a_student_follows_a_lesson_to_the_next_and_reopens_it(new_user, tmp_path):
    user = new_user()
    window, panel = user.window, user.window.lesson
    begin(user, "simple")
    assert not panel.back.isEnabled() and not window.notes.isVisible()
    press(user, "Show the first generation", "Next", "Spin the wheel", "Next", "Cross the parents")
    assert window.inside.isVisible() and (user.frame.shown.number, user.frame.focus.stage) == (1, 2)
    press(user, "Mutate the children", "Next")
    window.desk.docks["fitness"].close()
    press(user, "Run for 60 generations", "Run without crossover or mutation")
    assert window.desk.docks["fitness"].isVisible() and user.frame.shown.number == 60
    assert user.document.recipe.algorithm.crossover.rate == 0 and len(user.frame.runs) == 2

    press(user, "Next lesson")  # Nothing of the student's own would be lost, so there is no question.
    user.wait(lambda: panel.lesson.name == "convergence")
    press(user, "Next")
    label = next(each for each in panel.findChildren(LinkedLabel) if "Premature" in each.text())
    label.linkActivated.emit("Premature convergence")
    assert user.dialog(Glossary).entries.toPlainText().startswith("Premature convergence")
    user.dialog(Glossary).close()
    user.menu("Notes")
    user.fill(window.notes, "<b>Mine</b>", finish=None)
    user.menu("1. The simple genetic algorithm")
    assert "Save the changes" in user.answer("Cancel")
    user.menu("Save")
    user.name_file(tmp_path / "lesson")

    again = new_user()
    again.drop(tmp_path / "lesson.gadesk")
    again.wait(again.window.lesson.isVisible)
    assert again.window.lesson.place.text() == "Page 2 of 3" and again.document.pace == 25
    assert again.window.notes.toPlainText() == "<b>Mine</b>"


def test_steps_choose_series_and_start_an_experiment_once(user):
    begin(user, "rank")
    press(user, "Next", "Make two generations by rank")
    assert plotted(user) == {"best", "diversity"}
    begin(user, "thumb")
    assert plotted(user) == {"best", "mean", "worst"}
    lab = user.window.experiments.lab
    lab.workers = 1
    press(user, "Next", "Next", *["Compare populations fairly"] * 2)
    user.wait(lambda: lab.experiments and not lab.busy)
    press(user, "Compare populations fairly")
    assert len(lab.experiments) == 1 and lab.experiments[0].complete and user.window.experiments.isVisible()
    press(user, "Next lesson")
    user.wait(lambda: user.window.lesson.lesson.name == "blocks")
    assert not user.window.findChildren(QMessageBox)
    press(user, "Show the schema in generation 0")
    assert user.window.inside.desks["Schemata"].isVisible() and user.frame.focus.template == "1111"
    user.menu("New session")
    user.answer("Discard")
    assert not user.window.lesson.isVisible()
