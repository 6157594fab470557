"""Hand-outs and marking."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from gadesk.gui.dialogs import ask_for_folder, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.fields import finish_typing
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.teaching.students import seeds_of
from gadesk.workbench.driver import Driver

_QUESTION = (
    "This is a hand-out. Type your name or student number, as your teacher has asked.\n"
    "It gives you seeds of your own, and is saved with your work."
)


class Classroom:
    def __init__(self, window: QWidget, document: Document, open_file: Callable[[Path], None]) -> None:
        self._window, self._document, self._open_file = window, document, open_file
        document.session_changed.connect(self._ask_for_name)

    def save_handout(self) -> None:
        def write(path: Path) -> None:
            def save(driver: Driver) -> None:
                save_session(driver.session.as_handout(), path)

            self._document.send(save, activity=f"Saving {path.name}…")

        finish_typing()
        ask_to_save(self._window, "Save a hand-out", "hand-out", {"gadesk": "gadesk session"}, write)

    def _ask_for_name(self, session: Session) -> None:
        if session.handout:
            dialog = QInputDialog(self._window)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle("Your own seed")
            dialog.setLabelText(_QUESTION)
            dialog.setCancelButtonText("Open the hand-out itself")
            dialog.textValueSelected.connect(lambda name: self._begin(name.strip(), session))
            dialog.open()

    def _begin(self, student: str, session: Session) -> None:
        document = self._document
        if not student:
            self._ask_for_name(session)
            return
        if document.path is not None:  # The student's work goes into a file of its own.
            document.other_inputs.add(document.path)
            document.path = None
        document.begin(document.recipe.with_seed(seeds_of(student)[0]))
        document.undo_stack.clear()
        document.student = student
        document.send(lambda driver: driver.annotate(handout=False, student=student))

    def mark(self) -> None:
        from gadesk.gui.forms.marking_dialog import MarkingDialog

        ask_for_folder(
            self._window,
            "Choose the folder of handed-in sessions",
            lambda folder: MarkingDialog(self._window, folder, self._open_file).show(),
        )
