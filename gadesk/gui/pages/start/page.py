"""The start page, with its three ways in: learn, explore a problem, and solve one's own."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QAction, QFont, QKeyEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from gadesk.gui.forms.form import SideScroll
from gadesk.gui.messages import heading, plain_label, plain_tooltip
from gadesk.gui.pages.start.buttons import StartButton, Tile
from gadesk.gui.shell.appearance import Appearance
from gadesk.workbench.gallery import demonstrations

_SIDE_PIXELS, _LEAST_TILE_PIXELS, _MOST_TILE_PIXELS = 272, 96, 190
_MUTED = QPalette.ColorRole.PlaceholderText


class _Column(SideScroll):
    """A title, a sentence and what is added below them. It scrolls where the screen is too low."""

    def __init__(self, title: str, about: str, appearance: Appearance) -> None:
        super().__init__()
        self._appearance, self._title = appearance, plain_label(title)
        body = QWidget()
        self.lines = QVBoxLayout(body)
        self.lines.setContentsMargins(12, 12, 12, 6)
        self.lines.setSpacing(1)
        self.lines.addWidget(self._title)
        self.lines.addWidget(plain_label(about, _MUTED, wrap=True))
        self.lines.addSpacing(6)
        self.setWidget(body)
        appearance.changed.connect(self._fit_title)
        self._fit_title()

    def _fit_title(self) -> None:
        font = QFont()
        font.setPixelSize(round(20 * self._appearance.theme.scale))
        self._title.setFont(font)

    def add_way(self, title: str, about: str, icon: str, act: Callable[[], object]) -> StartButton:
        way = StartButton(title, about, icon, self._appearance)
        way.clicked.connect(lambda: act())
        self.lines.addWidget(way)
        return way

    def add_list(self, title: str) -> "_Links":
        links = _Links(heading(title))
        self.lines.addSpacing(6)
        self.lines.addWidget(links.title)
        self.lines.addWidget(links, 1)
        return links


class _RoomyLines(QStyledItemDelegate):
    """The list's own spacing narrows its lines after they were measured, which cuts a wrapped one short."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(0, 4)


class _Links(QListWidget):
    """A list whose lines act on one click, or on Enter."""

    def __init__(self, title: QLabel) -> None:
        super().__init__()
        self.title = title
        self._acts: list[Callable[[], object]] = []
        self.setAccessibleName(title.text())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setItemDelegate(_RoomyLines(self))
        self.setWordWrap(True)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._follow)

    def clear(self) -> None:
        super().clear()
        self._acts.clear()

    def add(self, text: str, tip: str, act: Callable[[], object]) -> None:
        QListWidgetItem(text, self).setToolTip(plain_tooltip(tip))
        self._acts.append(act)

    def add_note(self, text: str) -> None:
        QListWidgetItem(text, self).setFlags(Qt.ItemFlag.NoItemFlags)

    def _follow(self, item: QListWidgetItem) -> None:
        if item.flags() & Qt.ItemFlag.ItemIsEnabled:
            self.clearSelection()
            self._acts[self.row(item)]()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentItem():
            self._follow(self.currentItem())
        else:
            super().keyPressEvent(event)


class _Gallery(_Column):
    """The pictures of the problems. They grow with the window, and wrap when it is narrow."""

    chosen = Signal(str)

    def __init__(self, appearance: Appearance) -> None:
        super().__init__("Explore a problem", "Click one, press Run, and watch it being solved.", appearance)
        self._groups: list[tuple[QGridLayout, list[Tile]]] = []
        for title, members in demonstrations().items():
            grid, tiles = QGridLayout(), [Tile(problem, appearance) for problem in members]
            grid.setSpacing(0)
            grid.setAlignment(Qt.AlignmentFlag.AlignLeft)
            self.lines.addWidget(heading(title))
            self.lines.addLayout(grid)
            self._groups.append((grid, tiles))
            for place, tile in enumerate(tiles):
                tile.clicked.connect(partial(self.chosen.emit, tile.kind))
                grid.addWidget(tile, 0, place)
        self.lines.addStretch()
        appearance.changed.connect(self._arrange)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        super().resizeEvent(event)

    def _arrange(self) -> None:
        # Room for the scroll bar is always left, or its coming and going would resize the tiles for ever.
        room = self.width() - 24 - self.verticalScrollBar().sizeHint().width()
        scale, longest = self._appearance.theme.scale, max(len(tiles) for _, tiles in self._groups)
        across = min(max(int(room / (_LEAST_TILE_PIXELS * scale)), 1), longest)
        for grid, tiles in self._groups:
            for place, tile in enumerate(tiles):
                tile.fit(min(max(room // across, 1), round(_MOST_TILE_PIXELS * scale)))
                grid.removeWidget(tile)
                grid.addWidget(tile, *divmod(place, across))


class StartPage(QWidget):
    """The window fills the first and the last column with its commands."""

    def __init__(
        self, appearance: Appearance, recent: Callable[[], list[str]], open_file: Callable[[Path], None]
    ) -> None:
        super().__init__()
        self._appearance, self._recent, self._open_file = appearance, recent, open_file
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.learn = _Column("Learn", "See how a genetic algorithm works.", appearance)
        self.explore = _Gallery(appearance)
        self.solve = _Column("Solve my own", "Drop a file here, or begin with:", appearance)
        columns = QHBoxLayout(self)
        columns.setContentsMargins(0, 0, 0, 0)
        columns.setSpacing(0)
        for column in (self.learn, self.explore, self.solve):
            if columns.count():
                rule = QFrame(frameShape=QFrame.Shape.VLine)
                rule.setForegroundRole(QPalette.ColorRole.Mid)
                columns.addWidget(rule)
            columns.addWidget(column, column is self.explore)
        appearance.changed.connect(self._fit)

    def add_lists(self, lessons: Sequence[QAction]) -> None:
        """They come last in their columns, and take the room that is left."""
        self.lessons = self.learn.add_list("Lessons")
        for action in lessons:
            title = action.text().replace("&&", "&")
            self.lessons.add(title, title, action.trigger)
        self.recent = self.solve.add_list("Recent files")

    def _fit(self) -> None:
        width = min(round(_SIDE_PIXELS * self._appearance.theme.scale), self.width() * 2 // 7)
        for column in (self.learn, self.solve):
            column.setFixedWidth(width)

    def resizeEvent(self, _: object) -> None:
        self._fit()

    def showEvent(self, _: object) -> None:
        # No file is looked at, since one on a network drive could hold up the start.
        self.recent.clear()
        for path in map(Path, self._recent()):
            self.recent.add(path.name, str(path), partial(self._open_file, path))
        if not self.recent.count():
            self.recent.add_note("Files that you use will appear here.")
