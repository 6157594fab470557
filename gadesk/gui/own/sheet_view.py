"""Shows a sheet of any length. Cells are plain text."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from gadesk.core.answers import Sheet
from gadesk.core.text import number

_Index = QModelIndex | QPersistentModelIndex


class _Model(QAbstractTableModel):
    def __init__(self, sheet: Sheet, parent: QTableView) -> None:
        super().__init__(parent)
        self._sheet = sheet

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self._sheet.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self._sheet.header)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        cell = self._sheet.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and not isinstance(cell, str):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Qt.ItemDataRole.DisplayRole or cell is None or cell != cell:
            return None
        return cell if isinstance(cell, str) else number(cell, 10)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        named = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._sheet.header[section] if named else None


class SheetView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setMaximumSectionSize(420)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.setTabKeyNavigation(False)

    def show_sheet(self, sheet: Sheet) -> None:
        self.setModel(_Model(sheet, self))
        self.resizeColumnsToContents()
