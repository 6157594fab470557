"""Shows the sheets of a workbook, with the cells of a model in colour."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy, QTabBar, QTableView, QVBoxLayout, QWidget

from gadesk.core.text import number, shorten
from gadesk.formulas.excel.parser import shifted
from gadesk.gui.messages import plain_label, plain_tooltip
from gadesk.readers.workbooks.addresses import Area, column_letters, place_text
from gadesk.readers.workbooks.book import Book, Page
from gadesk.readers.workbooks.values import CellError

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
Tint = tuple[Area, QColor]
_MOST_MEASURED = 60


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.page = Page()
        self.tints: list[Tint] = []

    def take(self, page: Page) -> None:
        self.beginResetModel()
        self.page = page
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return max(
            self.page.extent[0] + 5, 30, *(area.bottom for area, _ in self.tints if area.bottom < 10**5)
        )

    def columnCount(self, parent: _Index | None = None) -> int:
        return max(self.page.extent[1] + 3, 12, *(area.right for area, _ in self.tints if area.right < 10**4))

    def text(self, row: int, column: int) -> str:
        value = self.page.values.get((row, column))
        if value is None:
            return "=…" if (row, column) in self.page.formulas else ""
        if isinstance(value, CellError):
            return str(value.value)
        if isinstance(value, bool):
            return str(value).upper()
        return " ".join(value.split()) if isinstance(value, str) else number(value, 5)

    def content(self, row: int, column: int) -> str:
        formula = self.page.formulas.get((row, column))
        if formula is None:
            return self.text(row, column)
        if formula.array:
            return f"{{={formula.text}}}"
        return "=" + shifted(formula.text, row - formula.origin[0], column - formula.origin[1])

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> object:
        row, column = index.row() + 1, index.column() + 1
        if role == _Role.DisplayRole:
            return self.text(row, column)
        if role == _Role.ToolTipRole and self.content(row, column):
            return plain_tooltip(shorten(self.content(row, column), 400))
        if role == _Role.TextAlignmentRole and isinstance(self.page.values.get((row, column)), float):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == _Role.BackgroundRole:
            for area, colour in self.tints:
                if area.top <= row <= area.bottom and area.left <= column <= area.right:
                    return colour
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role != _Role.DisplayRole:
            return None
        return column_letters(section + 1) if orientation == Qt.Orientation.Horizontal else str(section + 1)


class WorkbookSheet(QWidget):
    selected = Signal()
    """The user has let go of the mouse after selecting cells."""

    def __init__(self, book: Book) -> None:
        super().__init__()
        self._book = book
        self._tints: Sequence[Tint] = ()
        self._cells = _Cells(self)
        self.formula_bar: QLabel = plain_label()
        self.formula_bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.formula_bar.setAccessibleName("What the cell holds")
        self.view = QTableView()
        self.view.setAccessibleName("The sheet")
        self.view.setModel(self._cells)
        self.view.setWordWrap(False)
        self.view.setTabKeyNavigation(False)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.view.viewport().setBackgroundRole(QPalette.ColorRole.ToolTipBase)
        self.view.selectionModel().currentChanged.connect(self._show_content)
        self.view.viewport().installEventFilter(self)
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Sheets")
        self.tabs.setShape(QTabBar.Shape.RoundedSouth)
        self.tabs.setExpanding(False)
        for sheet in book.sheets:
            self.tabs.addTab(sheet.replace("&", "&&"))
        self.tabs.currentChanged.connect(self._show_sheet)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self.formula_bar, self.view, self.tabs):
            layout.addWidget(widget)
        self._show_sheet()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease:
            self.selected.emit()
        return False

    @property
    def sheet(self) -> str:
        return self._book.sheets[self.tabs.currentIndex()]

    def _show_sheet(self) -> None:
        self._cells.tints = [tint for tint in self._tints if tint[0].sheet == self.sheet]
        self._cells.take(self._book.page(self.sheet))
        self.formula_bar.setText("Select a cell to see its formula.")
        self.view.clearSpans()
        self._fit_columns()

    def _fit_columns(self) -> None:
        """As in Excel, a title runs on over the blank cells beside it, and so widens no column."""
        page, metrics = self._cells.page, self.fontMetrics()
        digit = metrics.horizontalAdvance("0")
        widths = dict.fromkeys(range(1, self._cells.columnCount() + 1), 7 * digit)
        titles = []
        for (row, column), value in page.values.items():
            if row <= 3 * _MOST_MEASURED and column <= _MOST_MEASURED:
                width = metrics.horizontalAdvance(self._cells.text(row, column)[:200]) + 2 * digit
                if isinstance(value, str) and self._is_free(row, column + 1):
                    titles.append((row, column, width))
                else:
                    widths[column] = max(widths[column], min(width, 26 * digit))
        for column, width in widths.items():
            self.view.setColumnWidth(column - 1, width)
        for row, column, width in titles:
            end = column
            while (width := width - widths[end]) > 0 and end + 1 in widths and self._is_free(row, end + 1):
                end += 1
            # The cell beside a label may be one to change that is still blank, and has to stay in reach.
            if end > column + 1:
                self.view.setSpan(row - 1, column - 1, 1, end - column + 1)
            elif end > column:
                self.view.setColumnWidth(
                    column - 1, max(self.view.columnWidth(column - 1), widths[column] + widths[end] + width)
                )

    def _is_free(self, row: int, column: int) -> bool:
        page = self._cells.page
        is_tinted = self._cells.data(self._cells.index(row - 1, column - 1), _Role.BackgroundRole) is not None
        return not is_tinted and (row, column) not in page.values and (row, column) not in page.formulas

    def _show_content(self, index: _Index) -> None:
        if index.isValid():
            place = index.row() + 1, index.column() + 1
            self.formula_bar.setText(f"{place_text(*place)}    {shorten(self._cells.content(*place), 300)}")

    def tint(self, tints: Sequence[Tint]) -> None:
        self._tints = tints
        self._cells.tints = [tint for tint in tints if tint[0].sheet == self.sheet]
        self.view.viewport().update()

    def selection(self) -> list[Area]:
        ranges = self.view.selectionModel().selection()
        spans = [ranges.at(place) for place in range(ranges.count())]
        return [
            Area(self.sheet, each.top() + 1, each.left() + 1, each.bottom() + 1, each.right() + 1)
            for each in spans
        ]

    def reveal(self, area: Area, *, select: bool = False) -> None:
        self.tabs.setCurrentIndex(self._book.sheets.index(area.sheet))
        self._show_sheet()
        corner = self._cells.index(area.top - 1, area.left - 1)
        self.view.scrollTo(corner, QTableView.ScrollHint.PositionAtCenter)
        # The labels are on the left, so it scrolls sideways only as far as it must.
        self.view.horizontalScrollBar().setValue(0)
        self.view.scrollTo(corner)
        if select:
            self.view.setCurrentIndex(corner)
