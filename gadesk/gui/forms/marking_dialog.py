"""A folder of handed-in sessions as one table."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPlainTextEdit,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.dialogs import ask_to_save, document_behind
from gadesk.gui.forms.sheet_view import SheetView
from gadesk.gui.messages import plain_label, show_error
from gadesk.storage.answers import SHEET_FORMATS, write_sheet
from gadesk.storage.marking import marking_sheet, protect_inputs, sessions_in, survey, with_copies_named

_Role = QDialogButtonBox.ButtonRole


class MarkingDialog(QDialog):
    def __init__(self, parent: QWidget, folder: Path, open_file: Callable[[Path], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Mark the sessions in {folder.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1180, 600)
        self._folder, self._jobs = folder, BackgroundJobs(self)
        self._records: list[Settings] = []
        self._attempt: object = None
        self._counts = (0, 0)
        self.summary = plain_label(wrap=True)
        self.table = SheetView(sortable=True, digits=7)
        self.table.setAccessibleName("Runs")
        self.table.chosen.connect(self._show_notes)
        self.table.opened.connect(lambda row: open_file(Path(self._records[row]["file"])))
        self.notes = QPlainTextEdit(
            readOnly=True,
            placeholderText="Select a run to read its notes. Double-click it to open its session.",
        )
        self.notes.setAccessibleName("Notes of the selected run")
        self.whole = QCheckBox("Replay long runs to their &end")
        self.whole.clicked.connect(self._read)
        self.progress = QProgressBar(format="%v of %m files")
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_progress)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.save = buttons.addButton("&Save the table…", _Role.ActionRole)
        self.save.clicked.connect(
            lambda: ask_to_save(self, "Save the table", "marking", SHEET_FORMATS, self._write)
        )
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._stop)
        layout, foot = QVBoxLayout(self), QHBoxLayout()
        layout.addWidget(self.summary)
        layout.addWidget(self.table, 4)
        layout.addWidget(self.notes, 1)
        foot.addWidget(self.whole)
        foot.addWidget(self.progress, 1)
        foot.addWidget(buttons)
        layout.addLayout(foot)
        self._read()

    def _read(self) -> None:
        def job() -> list[Settings]:
            files, records = sessions_in([self._folder]), []
            self._counts = (0, len(files))
            for done, own in enumerate(
                survey(files, whole=whole, cancelled=lambda: self._attempt is not this), 1
            ):
                records += own
                self._counts = (done, len(files))
            return with_copies_named(records)

        this = self._attempt = object()
        whole = self.whole.isChecked()
        self.summary.setText(
            "Reading and replaying the sessions. No code in them is run, and no file is changed."
        )
        self.save.setEnabled(False)
        self.progress.show()
        self._timer.start()
        self._jobs.ask(job, self._show, self._fail)

    def _show_progress(self) -> None:
        self.progress.setMaximum(self._counts[1])
        self.progress.setValue(self._counts[0])

    def _show(self, records: list[Settings]) -> None:
        self._timer.stop()
        self.progress.hide()
        self._records = records
        self.table.show_sheet(marking_sheet(records, self._folder))
        self.save.setEnabled(True)
        runs = [each for each in records if "error" not in each]
        findings = {
            "Files that cannot be read": len(records) - len(runs),
            "Runs that do not replay": sum(each["replays"].startswith("no:") for each in runs),
            "Runs that were replayed only in part": sum(
                each["replays"].startswith("so far") for each in runs
            ),
            "Runs that are also in another file": sum(bool(each["same_as"]) for each in runs),
            "Runs without their student's seed": sum(each["own_seed"] is False for each in runs),
        }
        sentences = [
            f"{counted(len(runs), 'run')} in {counted(len({each['file'] for each in runs}), 'file')}."
        ]
        self.summary.setText(
            "   ".join([*sentences, *(f"{text}: {count:,}." for text, count in findings.items() if count)])
        )

    def _fail(self, error: Exception) -> None:
        parent = self.parentWidget()
        self.reject()
        if not isinstance(error, InputError) or parent is None:
            raise error
        show_error(parent, error)

    def _show_notes(self) -> None:
        record = next((self._records[row] for row in self.table.selected_rows()), {})
        texts = [
            record.get("error"),
            record.get("notes"),
            *record.get("edits", ()),
            *record.get("experiments", ()),
        ]
        self.notes.setPlainText("\n\n".join(filter(None, texts)))

    def _write(self, path: Path) -> None:
        def write(path: Path) -> None:
            protect_inputs(records, path)
            write_sheet(path, marking_sheet(records, folder))

        records, folder = self._records, self._folder
        document_behind(self).write(path, write)

    def _stop(self) -> None:
        self._attempt = None
        self._jobs.close()
