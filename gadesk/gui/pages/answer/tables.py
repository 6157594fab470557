"""Tables of an answer, one below the other. Each is as tall as its rows, until they have to share."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QHelpEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolTip, QVBoxLayout, QWidget

from gadesk.analysis.sections import DIGITS, Section
from gadesk.core.sheets import Sheet
from gadesk.gui.forms.form import SideScroll
from gadesk.gui.forms.sheet_view import SheetView
from gadesk.gui.messages import heading, plain_label, plain_tooltip

_LEAST_ROWS = 4
_NARROWEST, _MOST_SPARE = 100, 60


class FittedTable(SheetView):
    def __init__(self) -> None:
        super().__init__(sortable=True, digits=DIGITS)
        self.sheet = Sheet([], [])
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_sheet(self, sheet: Sheet, *, anew: bool = True) -> None:
        self.sheet = sheet
        super().show_sheet(sheet, anew=anew)
        self._fit()
        self.updateGeometry()

    def _height(self, rows: int) -> int:
        bar = self.horizontalScrollBar()
        return (
            self.horizontalHeader().sizeHint().height()
            + min(rows, len(self.sheet.rows)) * self.verticalHeader().defaultSectionSize()
            + bar.sizeHint().height() * (self.horizontalHeader().length() > self.viewport().width())
            + 2
        )

    def sizeHint(self) -> QSize:
        return QSize(200, self._height(_LEAST_ROWS))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self._height(_LEAST_ROWS))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            pointer = cast(QHelpEvent, event)
            text = self.indexAt(pointer.pos()).data()
            QToolTip.showText(pointer.globalPos(), plain_tooltip(text) if text else "", self)
            return True
        return super().viewportEvent(event)

    def _fit(self) -> None:
        """The widest columns of words give way, so that numbers stay in sight. A tooltip has the rest."""
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        columns = range(len(self.sheet.header))
        wordy = [each for each in columns if any(isinstance(row[each], str) for row in self.sheet.rows[:50])]
        self.resizeColumnsToContents()
        widths = [self.columnWidth(each) + 6 for each in columns]
        room = self.viewport().width()
        least = sum(min(width, _NARROWEST) if each in wordy else width for each, width in enumerate(widths))
        # If it has to scroll in any case, cutting the words to stubs gains nothing.
        narrowest = _NARROWEST if least <= room else max(_NARROWEST, room // 2)
        while wordy and sum(widths) > room:
            widest = max(wordy, key=widths.__getitem__)
            if widths[widest] <= narrowest:
                break
            widths[widest] -= 2
        spare = min(max(room - sum(widths), 0) // max(len(widths), 1), _MOST_SPARE)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + spare)
        self.setMaximumHeight(self._height(1000))


class _Part:
    def __init__(self) -> None:
        self.title, self.table = heading(""), FittedTable()
        self.title.setWordWrap(True)
        self.note = plain_label(role=QPalette.ColorRole.PlaceholderText, wrap=True)

    def show_section(self, section: Section) -> None:
        self.title.setText(section.title)
        self.title.show()
        self.table.setAccessibleName(section.title)
        if section.sheet != self.table.sheet:
            self.table.show_sheet(section.sheet, anew=section.sheet.header != self.table.sheet.header)
        self.table.setVisible(bool(section.sheet.rows))
        self.note.setText(section.note)
        self.note.setVisible(bool(section.note))


class Tables(SideScroll):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[_Part] = []
        self.sections: Sequence[Section] = ()
        paper = QWidget()
        self.setWidget(paper)
        paper.setBackgroundRole(QPalette.ColorRole.ToolTipBase)  # The paper of the plots.
        self._column = QVBoxLayout(paper)
        self._column.setContentsMargins(8, 4, 8, 4)
        self._column.setSpacing(2)
        self._waiting = plain_label(role=QPalette.ColorRole.PlaceholderText, wrap=True)
        self._column.addWidget(self._waiting)
        self._column.addStretch(1)

    def show_sections(self, sections: Sequence[Section], otherwise: str = "") -> None:
        self.sections = sections
        self._waiting.setText(otherwise)
        self._waiting.setVisible(not sections)
        while len(self.parts) < len(sections):
            part = _Part()
            self.parts.append(part)
            for widget in (part.title, part.table, part.note):
                self._column.insertWidget(self._column.count() - 1, widget, 1000 * (widget is part.table))
        for part, section in zip(self.parts, sections, strict=False):
            part.show_section(section)
        for part in self.parts[len(sections) :]:
            for widget in (part.title, part.table, part.note):
                widget.hide()
