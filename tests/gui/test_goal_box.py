from gadesk.gui.forms.formula_dialog import FormulaDialog


def test_the_goal_box_shows_what_the_lines_say(user):
    user.menu("Type a formula…")
    dialog = user.dialog(FormulaDialog)
    dialog.goal.setCurrentText("Minimise")
    lines = dialog.texts["objective"]
    before = lines.toPlainText()
    for text, shown, is_open in (
        ("maximise x", "Maximise", False),
        ("maximise x\nminimise y", "", False),
        ("maximise x\ny", "Minimise", True),
    ):
        lines.setPlainText(text)
        assert (dialog.goal.currentText(), dialog.goal.isEnabled()) == (shown, is_open)
    lines.setPlainText(before)
    dialog.reject()
