"""A view in a dock, with its title bar and what can be done with its picture."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QHBoxLayout,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.picture import Reaction
from gadesk.gui.animation import Animation
from gadesk.gui.appearance import Appearance
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.drawing.export import FORMATS, export, to_image
from gadesk.gui.fields import Choice, Option
from gadesk.gui.messages import plain_label, show_error
from gadesk.gui.views.base import View


class ViewDock(QDockWidget):
    maximise_asked = Signal()

    def __init__(self, view: View, document: Document, appearance: Appearance) -> None:
        super().__init__(view.title)
        self.setObjectName(view.kind)
        self.view, self._document = view, document
        self._subject: object = None
        self._in_sight = False
        self.canvas = Canvas(appearance.theme)
        self.canvas.setAccessibleName(view.title)
        self.canvas.setAcceptDrops(False)  # Dropped files are the window's.
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.canvas.picked.connect(lambda reading: document.select(reading.individual, reading.generation))
        self.canvas.reacted.connect(self._react)
        self.setWidget(self.canvas)

        self.heading = QHBoxLayout(bar := QWidget())
        self.heading.setContentsMargins(8, 1, 2, 1)
        self.heading.setSpacing(0)
        title, bold = plain_label(view.title), QFont()
        bold.setBold(True)
        title.setFont(bold)
        self.heading.addWidget(title, 1)
        self.looks = Choice([], self._set_look)
        self.looks.setAccessibleName(f"Look of {view.title}")
        self.looks.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.looks.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.looks.hide()
        self._offered: tuple[str, ...] = ()
        self.heading.addWidget(self.looks)
        self.setTitleBarWidget(bar)
        for text, icon, act in (
            ("Copy as a picture", "content-copy", self.copy),
            ("Export as PNG, SVG or PDF…", "tray-arrow-down", self.ask_to_export),
            ("Export as an animated GIF…", "filmstrip", self.ask_to_animate),
            ("Show all (double-click)", "", self.canvas.reset_zoom),
            ("Maximise or restore", "arrow-expand", self.maximise_asked),
            ("Close", "close", self.close),
        ):
            action = QAction(text, self)
            action.triggered.connect(act)
            self.canvas.addAction(action)
            if icon:
                appearance.decorate(action, icon)
                button = QToolButton(autoRaise=True)
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                button.setDefaultAction(action)
                self.heading.addWidget(button)
        appearance.changed.connect(self.canvas.set_theme)
        document.frame_changed.connect(self._follow)
        self.visibilityChanged.connect(self._set_in_sight)

    def _set_in_sight(self, in_sight: bool) -> None:
        """A dock behind another's tab counts as visible in Qt, and only this signal tells."""
        self._in_sight = in_sight
        self._follow()

    def _follow(self) -> None:
        if self._in_sight and self.isVisible():
            self.refresh()

    def refresh(self) -> None:
        frame = self._document.frame
        if self._subject != (subject := (frame.run.entry, frame.run.edits[0].recipe.problem)):
            self._subject = subject
            self.view.state = None
            self.canvas.reset_zoom()
        if self._offered != (offered := self.view.looks(frame)):
            self._offered, self.view.look = offered, next(iter(offered), "")
            self.looks.offer([Option(look, look) for look in offered])
            self.looks.show_value(self.view.look)
            self.looks.setVisible(bool(offered))
        self.canvas.show_picture(self.view.picture(frame))

    def _set_look(self, look: object) -> None:
        self.view.look, self.view.state = str(look), None
        self.looks.show_value(look)
        self.canvas.reset_zoom()
        self.refresh()

    def _react(self, reaction: Reaction) -> None:
        self.view.state = reaction.state
        if reaction.template is not None:
            self._document.study(reaction.template)
        if reaction.settings is None:
            self.refresh()
        else:
            self._document.edit({f"problem.{name}": value for name, value in reaction.settings.items()})

    def copy(self) -> None:
        QApplication.clipboard().setImage(to_image(self.canvas, 2))

    def ask_to_animate(self) -> None:
        Animation(self.window(), self._document, self.view, self.canvas).open()

    def ask_to_export(self) -> None:
        def write(path: Path) -> None:
            self.refresh()
            try:
                export(self.canvas, path)
            except InputError as error:
                show_error(self.window(), error)

        ask_to_save(self, f"Export {self.view.title}", self.view.kind, FORMATS, write)
