"""From a hand-out to the table of what was handed in."""

from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit

from gadesk.gui.forms.marking_dialog import MarkingDialog
from gadesk.teaching.students import seeds_of


def test_a_student_gets_own_seeds_and_the_teacher_sees_it(user, tmp_path):
    user.type("algorithm.population", "14")
    user.menu("Save a hand-out…")
    user.name_file(handout := tmp_path / "hand-out.gadesk")
    original, folder = handout.read_bytes(), tmp_path / "in"
    folder.mkdir()

    user.drop(handout)
    user.answer("Discard")
    user.fill(user.dialog(QInputDialog).findChild(QLineEdit), "Student 7")
    user.settle()
    for _ in range(2):
        user.run()
        user.press("New seed")
        user.settle()
    user.menu("Save")
    user.name_file(folder / "7.gadesk")
    assert handout.read_bytes() == original

    user.menu("Mark a folder of sessions…")
    user.dialog(QFileDialog).setDirectory(str(tmp_path))
    user.name_file(folder)
    dialog = user.dialog(MarkingDialog)
    user.wait(dialog.save.isEnabled)
    header, rows = dialog.table.model().sheet
    found = [
        [row[header.index(name)] for name in ("File", "Student", "Seed", "Own seed", "Replays")]
        for row in rows
    ]
    assert found[:2] == [
        ["7.gadesk", "Student 7", str(seed), "yes", "yes"] for seed in seeds_of("student 7")[:2]
    ]
    user.press("Save the table…", dialog)
    user.name_file(tmp_path / "marks.csv")
    assert "algorithm.population" in (tmp_path / "marks.csv").read_text(encoding="utf-8-sig")
    user.press("Close", dialog)
