"""Shows a sheet of any length. Cells are plain text."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPalette
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from gadesk.core.sheets import Sheet, cell_text
from gadesk.storage.answers import as_text

_Index = QModelIndex | QPersistentModelIndex
_SAMPLED_ROWS = 30
_MOST_FITTED_COLUMNS = 100
"""Later ones keep the usual width, since measuring thousands would hold up the window."""


class _Model(QAbstractTableModel):
    def __init__(self, digits: int, parent: QTableView, *, grouped: bool) -> None:
        super().__init__(parent)
        self.sheet, self._digits = Sheet([], []), digits
        self.order: Sequence[int] = ()
        self._grouped = grouped

    def take(self, sheet: Sheet, column: int, descending: bool) -> None:
        """Sorted by a column, if one is given. Empty cells come last either way."""
        self.beginResetModel()
        self.sheet, self.order = sheet, range(len(sheet.rows))
        if 0 <= column < len(sheet.header):
            cells = [row[column] for row in sheet.rows]
            empty = {row for row, cell in enumerate(cells) if cell is None or cell != cell}
            filled = [row for row in self.order if row not in empty]
            filled.sort(key=lambda row: (isinstance(cells[row], str), cells[row]), reverse=descending)
            self.order = filled + sorted(empty)
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.sheet.header)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        cell = self.sheet.rows[self.order[index.row()]][index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and not isinstance(cell, str):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        text = cell_text(cell, self._digits)
        return text if self._grouped or isinstance(cell, str) else text.replace(",", "")

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.sheet.header):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:  # The middle of a wide column is far from its numbers.
            has_words = any(isinstance(row[section], str) for row in self.sheet.rows[:_SAMPLED_ROWS])
            return None if has_words else Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return self.sheet.header[section] if role == Qt.ItemDataRole.DisplayRole else None


class SheetView(QTableView):
    """Rows are numbered as in the sheet, however they are sorted."""

    chosen = Signal()
    opened = Signal(int)

    def __init__(self, *, sortable: bool = False, digits: int = 10, grouped: bool = True) -> None:
        super().__init__()
        self._model, self._arranging = _Model(digits, self, grouped=grouped), False
        self.setModel(self._model)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + (6 if sortable else 10))
        header = self.horizontalHeader()
        header.setMaximumSectionSize(420)
        header.setResizeContentsPrecision(_SAMPLED_ROWS)
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.viewport().setBackgroundRole(QPalette.ColorRole.ToolTipBase)  # The paper of the plots.
        if sortable:
            self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
            header.sectionPressed.disconnect()  # Or a click on a heading would select the column.
            header.sortIndicatorChanged.connect(lambda: self.show_sheet(self._model.sheet, anew=False))
        self.selectionModel().selectionChanged.connect(
            lambda: None if self._arranging else self.chosen.emit()
        )
        self.activated.connect(lambda index: self.opened.emit(self._model.order[index.row()]))
        self._sortable = sortable

    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = [selection.at(place) for place in range(selection.count())]
        return sorted(
            {self._model.order[row] for span in spans for row in range(span.top(), span.bottom() + 1)}
        )

    def show_sheet(self, sheet: Sheet, *, anew: bool = True) -> None:
        """Unless it is shown anew, the order, the selection and the scrolling stay."""
        header, model = self.horizontalHeader(), self._model
        selected, scrolled = set() if anew else set(self.selected_rows()), self.verticalScrollBar().value()
        sorted_by = (
            None
            if anew or not self._sortable
            else dict(enumerate(model.sheet.header)).get(header.sortIndicatorSection())
        )
        column = list(sheet.header).index(str(sorted_by)) if sorted_by in sheet.header else -1
        self._arranging = True
        header.blockSignals(True)
        header.setSortIndicator(column, header.sortIndicatorOrder())
        header.blockSignals(False)
        model.take(sheet, column, header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        header.setSortIndicatorShown(False)  # It would widen every column.
        for place in range(min(len(sheet.header), _MOST_FITTED_COLUMNS)):
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, self.columnWidth(place) + 6)
        header.setSortIndicatorShown(column >= 0)
        if column >= 0:
            self.resizeColumnToContents(column)
        selection = QItemSelection()
        if selected:
            for place, row in enumerate(model.order):
                if row in selected:
                    selection.select(model.index(place, 0), model.index(place, len(sheet.header) - 1))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self.verticalScrollBar().setValue(0 if anew else scrolled)
        self._arranging = False

    def wrap_last_column(self) -> None:
        """If it holds long texts, such as formulas."""
        rows = self._model.sheet.rows
        if len(rows) <= 200 and any(isinstance(row[-1], str) and len(row[-1]) > 50 for row in rows):
            self.setWordWrap(True)
            self.horizontalHeader().setMaximumSectionSize(10_000)
            self.horizontalHeader().setSectionResizeMode(len(rows[0]) - 1, QHeaderView.ResizeMode.Stretch)
            self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            sheet, rows = self._model.sheet, set(self.selected_rows() or self._model.order)
            chosen = [sheet.rows[row] for row in self._model.order if row in rows]
            QApplication.clipboard().setText(as_text(Sheet(sheet.header, chosen), "\t"))
        elif event.key() == Qt.Key.Key_Escape and self.selectionModel().hasSelection():
            self.clearSelection()
        else:
            super().keyPressEvent(event)
