"""A canvas under a bar with its title, its choices, and what can be done with its picture."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QHBoxLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from gadesk.gui.dialogs import document_behind
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.drawing.export import FigureLayout, Part
from gadesk.gui.forms.axes_dialog import AxesDialog
from gadesk.gui.forms.export_dialog import ExportDialog
from gadesk.gui.forms.fields import Choice
from gadesk.gui.messages import heading
from gadesk.gui.shell.appearance import Appearance
from gadesk.pictures.picture import Picture
from gadesk.pictures.shaping import shapeable_axes
from gadesk.workbench.settings import Option


class FigureBar(QWidget):
    def __init__(self, name: str, title: str, appearance: Appearance) -> None:
        super().__init__()
        self._name, self._appearance = name, appearance
        self.canvas = Canvas(appearance.theme)
        self.canvas.setAccessibleName(title)
        self.canvas.setAcceptDrops(False)  # Dropped files are the window's.
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        appearance.changed.connect(self.canvas.set_theme)
        self.title, self._row, self._choices = heading(title), QHBoxLayout(self), 0
        self._row.setContentsMargins(8, 1, 2, 1)
        self._row.setSpacing(0)
        self._row.addWidget(self.title)
        self._row.addStretch()
        self.axes = self.add_command(
            "Set the labels, ranges and scales of the axes…", "axis-arrow", self.ask_for_axes
        )
        self.add_command("Copy as a picture", "content-copy", self.copy)
        self.add_command("Export the figure or its data…", "tray-arrow-down", self.ask_to_export)
        self.add_command("Show all (double-click)", "", self.canvas.reset_zoom)

    def add_command(self, text: str, icon: str, act: Callable[[], object]) -> QAction:
        """It goes into the canvas's menu and, if it has an icon, the bar."""
        action = QAction(text, self)
        action.triggered.connect(lambda: act())
        self.canvas.addAction(action)
        if icon:
            self._appearance.decorate(action, icon)
            button = QToolButton(autoRaise=True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setDefaultAction(action)
            self._row.addWidget(button)
            action.visibleChanged.connect(lambda: button.setVisible(action.isVisible()))
        return action

    def add_choice(self, name: str, options: Sequence[Option], changed: Callable[[], object]) -> Choice:
        def choose(value: object) -> None:
            box.show_value(value)
            self.canvas.reset_zoom()
            changed()

        box = Choice(options, choose)
        box.setAccessibleName(f"{self.canvas.accessibleName()}: {name}")
        box.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        box.setMinimumWidth(60)
        self.add_control(box)
        return box

    def add_control(self, control: QWidget) -> None:
        self._row.insertWidget(2 + self._choices, control)
        self._choices += 1

    def show_picture(self, picture: Picture) -> None:
        self.canvas.show_picture(picture)
        self.axes.setVisible(bool(shapeable_axes(picture)))

    def ask_for_axes(self) -> None:
        AxesDialog(self.window(), self.canvas).open()

    def copy(self) -> None:
        figure_layout = FigureLayout.like(self.canvas, 2)
        document_behind(self).in_background(
            figure_layout.image, "Copying…", QApplication.clipboard().setImage
        )

    def ask_to_export(self) -> None:
        window = self.window().parentWidget() or self.window()  # A view may be floating.
        window = window.window()
        bars = [each for each in window.findChildren(FigureBar) if each.canvas.isVisible() or each is self]
        bars.sort(key=lambda each: (each.mapToGlobal(QPoint()).y() // 40, each.mapToGlobal(QPoint()).x()))
        parts = [Part.on(each.canvas) for each in bars]
        ExportDialog(window, parts, bars.index(self), self._name, self.canvas.theme.dark).open()


class Figure(QWidget):
    def __init__(self, name: str, title: str, appearance: Appearance) -> None:
        super().__init__()
        self.bar = FigureBar(name, title, appearance)
        self.bar.title.hide()  # Its choices say what it shows.
        self.canvas, self.add_choice = self.bar.canvas, self.bar.add_choice
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.bar)
        layout.addWidget(self.canvas, 1)

    def show_picture(self, picture: Picture) -> None:
        if picture.waiting:
            self.canvas.reset_zoom()
        self.bar.show_picture(picture)
