"""XCS in the window."""

from gadesk.gui.forms.table_dialog import TableDialog
from tests.problems.test_rules import loans, written


def texts(user, view, panel):
    marks = user.canvas(view).picture.panels[panel].marks
    return [text.strip() for mark in marks for text in getattr(mark, "texts", ())]


def test_the_method_list_switches_to_rules_and_a_click_chooses_the_input(user):
    user.choose("problem.kind", "Multiplexer")
    assert user.window.form.row("algorithm.method.kind").editor.isVisible()
    user.choose("algorithm.method.kind", "XCS")
    user.run()
    assert user.frame.shown.best.objective == 1
    assert "copies" in user.canvas("population").picture.caption
    assert texts(user, "solution", 0)[0].startswith("1. Say")

    user.click("wheel", 2.5, 1.6)
    assert texts(user, "wheel", 0)[1:7] == list("001000")
    assert "They vote for 1" in user.canvas("wheel").picture.caption
    patterns = [text[:6] for text in texts(user, "wheel", 1) if "prediction" in text]
    assert patterns and all(
        sign in ("#", bit) for each in patterns for sign, bit in zip(each, "001000", strict=True)
    )

    user.choose("algorithm.method.kind", "Genetic algorithm")
    user.press("Step")
    user.settle()
    assert user.frame.task.encoding.name == "tree"


def test_a_dropped_table_gives_rules_and_its_inputs_can_be_changed(user, tmp_path):
    user.drop(written(tmp_path / "loans.csv", loans(200, 1)))
    dialog = user.dialog(TableDialog)
    user.wait(lambda: dialog.table is not None)
    user.pick(dialog.task, "Find rules for classes")
    assert dialog.columns.role(4).currentText() == "Class to predict"
    user.press("OK", dialog)
    user.wait(lambda: user.document.recipe.problem.kind == "rules")
    user.settle()
    user.run()
    assert user.frame.can_predict and "held out" in user.canvas("solution").picture.caption

    for x, y in ((0.02, 1.5), (2.1, 1.5)):  # The lowest income, and the first kind of home.
        user.click("wheel", x, y)
    assert "home: own" in texts(user, "wheel", 0)
    assert "They vote for yes" in user.canvas("wheel").picture.caption
    user.click("wheel", 2.9, 1.5)
    assert "They vote for no" in user.canvas("wheel").picture.caption
    user.click("wheel", 0.6, 6.5, panel=1)
    assert any("rules 4 to" in text for text in texts(user, "wheel", 1))
