"""Opening and saving. Whatever goes wrong, the open work stays as it is."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from gadesk.core.resources import RESOURCES
from gadesk.core.text import listed
from gadesk.engine.recipe import Recipe
from gadesk.engine.run import Run
from gadesk.engine.series import whole_history
from gadesk.evaluation.task import Task
from gadesk.experiments.design import Design
from gadesk.gui.dialogs import ask_to_open, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.fields import finish_typing
from gadesk.gui.forms.own_problems import ask_how_to_read
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.forms.workbook_dialog import open_model
from gadesk.gui.messages import confirm, message_box
from gadesk.gui.shell.autosave import Autosave, newest_orphan
from gadesk.readers.text import stamp_of
from gadesk.storage.opening import open_session
from gadesk.storage.recognition import SESSION, TABLE, kind_of
from gadesk.storage.session import Session
from gadesk.storage.sources import open_source
from gadesk.storage.writing import write_csv
from gadesk.workbench.driver import Driver
from gadesk.workbench.editing import teaching_recipe
from gadesk.workbench.own_code import has_only_operators
from gadesk.workbench.workbooks import WORKBOOK

_MOST_RECENT = 8
_Button = QMessageBox.StandardButton


class Files:
    def __init__(
        self,
        window: QWidget,
        document: Document,
        propose: Callable[[Design, list[Task]], None],
        is_tuning: Callable[[], bool],
    ) -> None:
        self._window, self._document, self._propose = window, document, propose
        self.use_operators: Callable[[Path], None] = lambda _: None
        self.autosave = Autosave(document)
        self._is_tuning = is_tuning
        self._stamp: object = None
        self._saves_under_way = 0
        self._after_saving: Callable[[], object] | None = None
        document.data_changed.connect(self._offer_new_data)

    def begin(self, path: Path | None) -> None:
        """At the start: offer what a crash left behind, or else open the file."""
        self.offer_recovery(lambda: self.open(path) if path else None)

    def offer_recovery(self, otherwise: Callable[[], object]) -> None:
        orphan = newest_orphan()
        if orphan is None:
            otherwise()
            return

        def recover(session: Session) -> None:
            self._document.replace(session, orphan.origin)
            self._document.send(lambda driver: driver.annotate(), lambda _: self.autosave.adopt(orphan))
            # Its file is replaced without a question only if no one has saved it since.
            stamp = stamp_of(orphan.origin)
            self._stamp = stamp if stamp and stamp[0] <= orphan.saved.timestamp() * 1e9 else None

        def answered() -> None:
            if box.clickedButton() is recovering:
                self.once_safe(
                    lambda: self._document.send(
                        lambda _: open_session(orphan.copy, orphan.origin), recover, activity="Recovering…"
                    )
                )
            elif box.clickedButton() is box.button(_Button.Discard):
                orphan.discard()
                self.offer_recovery(otherwise)
            else:
                orphan.lock.unlock()
                otherwise()

        box = message_box(
            self._window,
            QMessageBox.Icon.Question,
            f"gadesk ended without saving {orphan}.\n\nRecover that work?",
        )
        recovering = box.addButton("&Recover", QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(recovering)
        box.addButton(_Button.Discard)
        box.addButton("&Later", QMessageBox.ButtonRole.RejectRole)
        box.finished.connect(answered)
        box.open()

    def new(self) -> None:
        self.once_safe(lambda: self._document.replace(Session.of(Run.of(teaching_recipe())), None))

    def ask_to_open(self) -> None:
        filters = "All files (*);;Sessions (*.gadesk);;Recipes (*.toml)"
        ask_to_open(self._window, "Open a session, recipe or problem file", filters, self.open)

    def open(self, path: Path) -> None:
        """A session takes the place of this one. A recipe or problem file starts a run within it."""
        if has_only_operators(path):
            self.use_operators(path)
            return

        def read(_: object) -> tuple[str, Session | None]:
            kind = kind_of(path)
            return kind, None if kind in (TABLE, WORKBOOK) else open_source(path)

        # A session is read once to see that it opens, and again after the prompt, which may save over it.
        def take(opened: tuple[object, Session]) -> None:
            self._stamp = opened[0]
            self._document.replace(opened[1], path)

        def use(opened: tuple[str, Session | None]) -> None:
            kind, session = opened
            if not path.is_relative_to(RESOURCES):
                self._remember(path)
            if kind == WORKBOOK:
                open_model(self._window, self._document, path)
            elif session is None:
                TableDialog(self._window, self._document, {"file": path}).open()
            elif kind == SESSION:
                self.once_safe(
                    lambda: self._document.send(lambda _: (stamp_of(path), open_source(path)), take)
                )
            else:
                self._document.other_inputs.add(path)
                self._document.begin(session.active.run.recipe)
                if session.design:
                    self._propose(session.design, [])

        ask = ask_how_to_read(self._window, self._document, {"file": path})
        self._document.send(read, use, ask, activity=f"Reading {path.name}…")

    def _offer_new_data(self, fresh: Recipe) -> None:
        folders = listed(sorted({str(path.absolute().parent) for path in fresh.problem.files.values()}))
        text = (
            f"{fresh.problem.label} has changed since it was read. It is in {folders}.\n\n"
            "Start a run on the new data? Your settings stay as they are, and so do your earlier runs."
        )
        box = message_box(self._window, QMessageBox.Icon.Question, text)
        box.setDefaultButton(box.addButton("Use the &new data", QMessageBox.ButtonRole.AcceptRole))
        box.defaultButton().clicked.connect(lambda: self._document.begin(fresh))
        box.addButton("&Keep the old data", QMessageBox.ButtonRole.RejectRole)
        box.open()

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self._document.path is None:
            self.save_as(then)
        elif stamp_of(path := self._document.path) in (None, self._stamp):
            self._save_to(path, then)
        else:
            text = f"{path.name} was changed elsewhere, perhaps in another window. Saving over it loses that."
            box = message_box(self._window, QMessageBox.Icon.Warning, text)
            box.setDefaultButton(box.addButton("Save &as…", QMessageBox.ButtonRole.AcceptRole))
            box.defaultButton().clicked.connect(lambda: self.save_as(then))
            box.addButton("Save &over it", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(
                lambda: self._save_to(path, then)
            )
            box.addButton(_Button.Cancel)
            box.open()

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        formats = {"gadesk": "gadesk session"}
        ask_to_save(
            self._window, "Save the session", self._name(), formats, partial(self._save_to, then=then)
        )

    def _save_to(self, path: Path, then: Callable[[], object]) -> None:
        def write(driver: Driver) -> None:
            driver.save(path)
            self._stamp = stamp_of(path)

        def saved(_: None) -> None:
            self._saves_under_way -= 1
            self._document.path = path
            self.autosave.keep()
            self._document.frame_changed.emit(self._document.frame)
            self._remember(path)
            then()
            proceed, self._after_saving = self._after_saving, None
            if proceed is not None and self._window.isVisible():
                self.once_safe(proceed)

        def failed(error: Exception) -> None:
            self._saves_under_way -= 1
            self._after_saving = None  # The user has to see this before deciding anything.
            self._document.failed.emit(error)

        finish_typing()
        self._saves_under_way += 1
        self._document.send(write, saved, failed, activity=f"Saving {path.name}…", aside=True)

    def export_history(self) -> None:
        def write(path: Path) -> None:
            self._document.send(
                lambda driver: write_csv(
                    path, whole_history(driver.run.history.rows, driver.run.history.measures)
                ),
                activity=f"Writing {path.name}…",
            )

        ask_to_save(
            self._window, "Export the history", f"{self._name()} history", {"csv": "CSV table"}, write
        )

    def _name(self) -> str:
        return self._document.path.stem if self._document.path else self._document.recipe.problem.label

    def once_safe(self, proceed: Callable[[], object]) -> None:
        """Calls `proceed` unless that would lose work which the user wants to keep."""
        if self._saves_under_way:  # Only its end shows whether anything is left unsaved.
            self._after_saving = proceed
            if self._document.running:
                self._document.set_running(False)
        elif self._is_tuning():
            question = '"Tune for me" is still at work. Stop it, and lose what it has found so far?'
            confirm(self._window, question, partial(self._once_saved, proceed))
        else:
            self._once_saved(proceed)

    def _once_saved(self, proceed: Callable[[], object], *, settled: bool = False) -> None:
        document = self._document
        if document.running:
            document.set_running(False)
        elif not (document.settled or settled):  # A last edit may still be on its way to the worker.
            document.send(bool, lambda _: self._once_saved(proceed, settled=True), urgent=True, activity=None)
            return
        elif not document.frame.modified:
            proceed()
            return
        box = message_box(self._window, QMessageBox.Icon.Question, "Save the changes to this session?")
        box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        box.setDefaultButton(_Button.Save)
        box.button(_Button.Save).clicked.connect(lambda: self.save(proceed))
        box.button(_Button.Discard).clicked.connect(lambda: proceed())
        box.open()

    def recent(self) -> list[str]:
        return cast(list[str], QSettings().value("recent", [], list))

    def _remember(self, path: Path) -> None:
        names = dict.fromkeys([str(path.resolve()), *self.recent()])
        QSettings().setValue("recent", list(names)[:_MOST_RECENT])

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in self.recent():
            menu.addAction(name.replace("&", "&&"), partial(self.open, Path(name)))
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)
