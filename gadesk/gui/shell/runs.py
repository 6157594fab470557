"""The session's runs, which can be named, overlaid, restored and deleted."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.text import number
from gadesk.engine.history import COLUMN
from gadesk.gui.document import Document
from gadesk.gui.messages import confirm, plain_label, plain_tooltip
from gadesk.workbench.frame import Frame, RunSnapshot


class RunList(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._runs: Sequence[RunSnapshot] = ()
        self._labels: list[tuple[str, bool]] = []
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Runs")
        self.table.setHeaderLabels(["Run", "Problem", "Best"])
        self.table.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        header = self.table.header()
        header.setMaximumSectionSize(150)
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.itemChanged.connect(self._describe)
        self.table.itemActivated.connect(self._restore)
        layout, buttons = QVBoxLayout(self), QHBoxLayout()
        advice = "Reset keeps each run here. Ticked runs of the same problem are drawn on the fitness plot."
        layout.addWidget(plain_label(advice, self.palette().ColorRole.PlaceholderText, wrap=True))
        layout.addWidget(self.table)
        layout.addLayout(buttons)
        for text, act in {"Restore": self._restore, "Rename": self._rename, "Delete": self._delete}.items():
            button = QPushButton(text)
            button.clicked.connect(act)
            buttons.addWidget(button)
        document.frame_changed.connect(self._show)

    def showEvent(self, _: object) -> None:
        self._show(self._document.frame)

    def _show(self, frame: Frame) -> None:
        if not self.isVisible():
            return
        self.table.blockSignals(True)
        labels = [(run.name, run.overlaid) for run in frame.runs]
        if [run.entry for run in frame.runs] != [run.entry for run in self._runs] or labels != self._labels:
            self.table.clear()
            for run in frame.runs:
                item = QTreeWidgetItem(self.table, [run.name])
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setCheckState(0, Qt.CheckState.Checked if run.overlaid else Qt.CheckState.Unchecked)
                if run is frame.run:
                    self.table.setCurrentItem(item)
        self._runs, self._labels = frame.runs, labels
        for index, run in enumerate(frame.runs):
            row = self.table.topLevelItem(index)
            if row and len(run.history):
                self._fill(row, run, active=run is frame.run)
        self.table.blockSignals(False)

    def _fill(self, item: QTreeWidgetItem, run: RunSnapshot, *, active: bool) -> None:
        recipe = run.recipe
        item.setText(1, recipe.problem.label)
        item.setText(2, number(run.history[-1, COLUMN["best" if recipe.task.has_front else "best_ever"]], 6))
        about = f"{recipe.problem.label}, seed {recipe.seed}, generation {len(run.history) - 1:,}"
        font = self.font()
        font.setBold(active)
        for column in range(3):
            item.setFont(column, font)
            item.setToolTip(column, plain_tooltip(about))

    def _chosen(self) -> RunSnapshot:
        return self._runs[self.table.currentIndex().row()]

    def _describe(self, item: QTreeWidgetItem) -> None:
        run = self._runs[self.table.indexOfTopLevelItem(item)]
        name, overlaid = item.text(0).strip() or run.name, item.checkState(0) == Qt.CheckState.Checked
        self._labels = []
        self._document.send(lambda driver: driver.describe(run.entry, name, overlaid))

    def _restore(self) -> None:
        entry = self._chosen().entry
        self._document.undo_stack.clear()
        self._document.send(lambda driver: driver.restore(entry), urgent=True)

    def _rename(self) -> None:
        self.table.edit(self.table.currentIndex().siblingAtColumn(0))

    def _delete(self) -> None:
        run = self._chosen()
        question = f"Delete {run.name}? This cannot be undone."
        confirm(
            self,
            question,
            lambda: self._document.send(lambda driver: driver.delete(run.entry), overtakes=True),
        )
