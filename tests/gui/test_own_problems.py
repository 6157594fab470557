import pytest
from PySide6.QtWidgets import QApplication

from gadesk.engine.best import front_of
from gadesk.gui.forms.answer_dialog import AnswerDialog
from gadesk.gui.forms.formula_dialog import FormulaDialog
from gadesk.gui.forms.table_dialog import TableDialog
from tests.formulas.test_formulas import TRUSS, VESSEL


def type_in(user, task):
    user.menu("Type a formula…")
    dialog = user.dialog(FormulaDialog)
    for name, lines in task.items():
        if name != "variables":
            user.fill(dialog.texts[name], "", finish=None)
            for line in [lines] if isinstance(lines, str) else lines:
                user.qtbot.keyClicks(dialog.texts[name], line + "\r")
    for _ in range(2):
        user.press("Remove", dialog)
    for row, variable in enumerate(task["variables"]):
        user.press("Add a variable", dialog)
        for name, value in variable.items():
            user.fill(dialog.cell(row, name), str(value), finish=None)
    return dialog


def table_dialog(user):
    dialog = user.dialog(TableDialog)
    user.wait(lambda: dialog.table is not None)
    return dialog


def copied(user, tab):
    user.press("Answer…")
    dialog = user.dialog(AnswerDialog)
    dialog.tabs.setCurrentIndex(
        [dialog.tabs.tabText(index) for index in range(dialog.tabs.count())].index(tab)
    )
    user.press("Copy", dialog)
    return QApplication.clipboard().text()


@pytest.mark.parametrize(("problem", "optimum"), [(VESSEL, 6059.714), (TRUSS, 263.8958)])
def test_a_design_problem_is_typed_in_solved_and_copied(user, problem, optimum):
    user.press("OK", type_in(user, problem))
    user.settle()
    user.type("stop.seconds", "60")
    user.run()
    best = user.frame.shown.best
    assert best.feasible and best.objective == pytest.approx(optimum, rel=1e-4)
    assert f"{problem['objective']}\t{best.objective}" in copied(user, "Solution")


def test_mistakes_are_marked_in_place(user):
    dialog = type_in(user, {**TRUSS, "constraints": ["a <= 1", "", "a + bb <= 1"]})
    user.press("OK", dialog)
    assert dialog.isVisible() and dialog.error.text().startswith(
        "Constraints, line 3: 'bb' is not a variable"
    )
    assert dialog.texts["constraints"].extraSelections()[0].cursor.selectedText() == "bb"
    user.fill(dialog.cell(1, "high"), "-1", finish=None)
    user.wait(
        lambda: dialog.error.text().startswith("Variable 2, high") and dialog.cell(1, "high").styleSheet()
    )


def test_typed_formulas_are_not_discarded_without_asking(user):
    dialog = type_in(user, TRUSS)
    user.press("Cancel", dialog)
    assert user.answer("Cancel") == "Discard what you have typed?" and dialog.isVisible()


def test_a_point_of_the_front_is_clicked_and_the_front_copied(user):
    user.press(
        "OK",
        type_in(
            user, {"objective": ["a^2", "maximise a"], "constraints": [], "variables": TRUSS["variables"][:1]}
        ),
    )
    user.settle()
    user.run()
    living = user.frame.shown.genomes[:, 0]
    archived = front_of(user.frame.task, user.frame.shown).genomes[:, 0]
    archived = archived[(archived > 0.3) & (archived < 0.7)]
    loneliest = archived[abs(archived[:, None] - living).min(axis=1).argmax()]
    user.click("solution", loneliest**2, loneliest)
    caption = user.canvas("solution").picture.caption
    assert caption.startswith("Selected on the front")
    assert float(caption.split("a = ")[1].split()[0]) == pytest.approx(loneliest, abs=0.01)
    assert copied(user, "Whole front").startswith("a\ta^2\ta\n")


def test_a_dropped_table_is_previewed_fitted_and_predicts(user, data, tmp_path):
    user.drop(data / "tables/penguins.csv")
    dialog = table_dialog(user)
    assert (
        "344 rows and 8 columns" in dialog.summary.text()
        and "11 rows will be left out" in dialog.summary.text()
    )
    user.pick(dialog.task, "Fit a neural network")
    user.pick(dialog.columns.role(7), "Ignore")
    user.press("OK", dialog)
    assert dialog.error.text() == "Use one column as number to predict or class to predict."
    user.pick(dialog.columns.role(5), "Number to predict")
    user.pick(dialog.columns.role(0), "Class to predict")
    assert dialog.columns.role(5).currentText() == "Input"
    user.press("OK", dialog)
    user.settle()
    user.type("stop.generations", "40")
    user.run()
    assert "held out" in user.canvas("solution").picture.caption and user.frame.task.classes[0] == "Adelie"
    user.press("Answer…")
    answer = user.dialog(AnswerDialog)
    user.press("Predict new rows…", answer)
    user.name_file(data / "tables/penguins.csv")
    user.press("Save…", answer)
    user.name_file(tmp_path / "predicted.csv")
    rows = [line.split(",") for line in (tmp_path / "predicted.csv").read_text().splitlines()[1:]]
    assert len(rows) == 344 and sum(row[0] == row[-1] for row in rows) > 310


def test_pasted_cells_become_items_to_choose(user):
    QApplication.clipboard().setText("what\tgain\tkg\tcost\n=1+1\t5\t3\t1\n<b>x</b>\t4\t2\t1\nbig\t8\t4\t9\n")
    user.menu("Paste cells as a table…")
    dialog = table_dialog(user)
    user.pick(dialog.task, "Choose items under limits")
    user.fill(dialog.columns.limit(2), "6", finish=None)
    user.fill(dialog.columns.limit(3), "5", finish=None)
    user.press("OK", dialog)
    user.settle()
    user.run()
    assert copied(user, "Solution") == "Item\tgain\tkg\tcost\n'=1+1\t5\t3\t1\n<b>x</b>\t4\t2\t1\n"


def test_python_is_asked_about_stopped_when_endless_and_mended(user, tmp_path):
    def write(body):
        (tmp_path / "fitness.py").write_text(f"def fitness(x):\n    {body}  # {tmp_path.name}\n")

    user.choose("problem.kind", "Your own Python function")
    user.press("Save a template…")
    user.name_file(tmp_path / "fitness.py")
    user.wait(lambda: user.document.recipe.problem.file)
    assert "def fitness" in (tmp_path / "fitness.py").read_text()
    write("return x[0]")
    user.drop(tmp_path / "fitness.py")
    user.type("stop.generations", "2")
    user.press("Run")
    assert "Run the Python code in fitness.py?" in user.answer("Yes")
    user.wait(lambda: user.frame.stopped_by)
    user.settle()

    write(f"open({str(tmp_path / 'looping')!r}, 'w').close()\n    while True: pass")
    user.press("Continue")
    user.wait((tmp_path / "looping").exists)
    user.press("Pause")
    user.settle()
    write("return x[99]")
    user.press(user.window.controls.run.text())
    assert "fitness.py, line 2" in user.answer("Ok") and user.frame.shown.number == 2
    write("return x[1]")
    user.settle()
    user.run()
    assert user.frame.shown.number == 4 and user.frame.shown.best.objective == user.frame.shown.best.genome[1]
