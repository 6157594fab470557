"""Setting up a laboratory, with its earlier trials. Those of a run so far can be corrected here too."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.evaluation.task import Task
from gadesk.gui.dialogs import ask_to_open
from gadesk.gui.document import Document
from gadesk.gui.forms.cells import Cells, copied_rows
from gadesk.gui.forms.model_dialog import ModelDialog
from gadesk.gui.messages import dialog_button, plain_label
from gadesk.problems.answers import described
from gadesk.problems.laboratory import Laboratory
from gadesk.problems.parts.trials import Trial, heading_for, read_trials
from gadesk.workbench.laboratories import columns_of, laboratory_draft

_SPARE_ROWS = 8
_ABOUT = (
    "Type, paste or load what has been measured so far. A result may be “failed”. "
    "To remove a trial, select its row and press Delete."
)


class LaboratoryDialog(ModelDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        settings, stop = laboratory_draft(document.frame, document.recipe)
        super().__init__(parent, document, settings, stop)
        self.setWindowTitle("Laboratory trials")
        self._is_on_desk = document.recipe.problem.editor == Laboratory.editor
        self.earlier, self.reading = Cells("Earlier trials"), plain_label(wrap=True)
        self._show_trials(columns_of(settings), settings["earlier"])
        self.earlier.edited.connect(self.timer.start)
        self.earlier.paste_asked.connect(self._paste)
        sizes, tools = QHBoxLayout(), QHBoxLayout()
        self.field(
            sizes, "batch", "Trials in a batch", settings["batch"], Laboratory.parameters()["batch"].help
        )
        self.field(
            sizes, "calls", "Most trials to come", stop.get("calls"), "You can stop sooner, or go on after."
        )
        tools.addWidget(plain_label(_ABOUT, wrap=True), 1)
        for text, act in (("Paste", self._paste), ("Load a table…", self._ask_for_table)):
            tools.addWidget(dialog_button(text, act))

        first, second = QWidget(), QWidget()
        model, trials, layout = QVBoxLayout(first), QVBoxLayout(second), QVBoxLayout(self)
        about = "What you set. Give a step if you can set a value only so finely."
        model.addLayout(self.variables.heading(about, "Add a variable"))
        model.addWidget(self.variables, 3)
        model.addLayout(self.results.heading("What you measure.", "Add a result"))
        model.addWidget(self.results, 2)
        trials.addLayout(tools)
        trials.addWidget(self.earlier)
        self.tabs = QTabWidget()
        self.tabs.addTab(first, "Variables and results")
        self.tabs.addTab(second, "Trials so far")
        self.tabs.currentChanged.connect(self.check)
        layout.addWidget(self.tabs, 1)
        layout.addLayout(sizes)
        layout.addWidget(self.reading)
        layout.addWidget(self.error)
        layout.addWidget(self.buttons)
        self.begin()

    def _show_trials(self, columns: Sequence[str], trials: Sequence[Trial]) -> None:
        """A column that is no longer asked for stays at the end, so that a slip of the hand loses nothing."""
        names = list(dict.fromkeys([*columns, *(name for trial in trials for name in trial if trial[name])]))
        rows = [[trial.get(name, "") for name in names] for trial in [*trials, *[{}] * _SPARE_ROWS]]
        self.earlier.show_rows(names, rows)
        self._columns = list(columns)

    def _trials(self) -> list[Trial]:
        headings = self.earlier.headings()
        return [dict(zip(headings, row, strict=True)) for row in self.earlier.rows() if any(row)]

    def _follow_names(self, columns: list[str]) -> None:
        trials, before = self._trials(), self._columns
        if columns != before:
            if len(columns) == len(before):  # What has been renamed keeps its values.
                renamed = {
                    old: new
                    for old, new in zip(before, columns, strict=True)
                    if old not in columns and new not in self.earlier.headings()
                }
                trials = [{renamed.get(name, name): text for name, text in trial.items()} for trial in trials]
            self._show_trials(columns, trials)
        elif self.earlier.rowCount() - len(trials) < 2:
            self.earlier.setRowCount(self.earlier.rowCount() + _SPARE_ROWS)

    def typed(self) -> Sequence[object]:
        return [*super().typed(), self._trials()]

    def read(self) -> Settings:
        settings = super().read() | {"batch": self.number("batch")}
        self._follow_names(columns_of(settings))
        return settings | {"earlier": self._trials()}

    def check(self) -> Task | None:
        task = super().check()
        self.reading.setText("" if task is None else " ".join(described(task).reading()))
        return task

    def _add(self, trials: Sequence[Trial]) -> None:
        self._show_trials(self._columns, [*self._trials(), *trials])
        self.check()

    def _paste(self) -> None:
        """Cells with headings are added by those. Others go where the cursor is."""
        rows, columns = copied_rows(), self._columns
        headings = {name: heading_for(name, rows[0]) for name in columns} if rows else {}
        if any(headings.values()):
            missing = [name for name in columns if headings[name] is None]
            if missing:
                self.explain(InputError(f"the copied cells have no column {missing[0]}"))
                return
            named = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
            self._add([{name: row.get(str(headings[name]), "") for name in columns} for row in named])
            return
        top, left = self.earlier.currentRow(), max(0, self.earlier.currentColumn())
        filled, width = self.earlier.rows(), self.earlier.columnCount()
        if max(map(len, rows), default=0) + left > width:
            self.explain(InputError("the copied cells have too many columns; copy them with their headings"))
            return
        top = max((place + 1 for place, row in enumerate(filled) if any(row)), default=0) if top < 0 else top
        more = [[""] * width] * max(0, top + len(rows) + _SPARE_ROWS - len(filled))
        self.earlier.show_rows(self.earlier.headings(), [*filled, *more])
        self.earlier.put(rows, top, left)

    def _ask_for_table(self) -> None:
        def load(path: Path) -> None:
            try:
                self._add([trial for _, trial in read_trials(path, self._columns)])
            except InputError as error:
                self.explain(InputError(str(error)))

        ask_to_open(self, "Choose a table of earlier trials", "All files (*)", load)

    def use(self, task: Task) -> None:
        if self.typed() == self._at_first and self._is_on_desk:
            self.accept()
        else:
            super().use(task)
