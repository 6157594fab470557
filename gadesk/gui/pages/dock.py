"""A view in a dock, with its title bar and what can be done with its picture."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QDockWidget,
    QMenu,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gadesk.gui.background import NewestOnly
from gadesk.gui.document import Document, same_generation
from gadesk.gui.messages import attempt, plain_tooltip
from gadesk.gui.pages.animation import Animation
from gadesk.gui.pages.figure import FigureBar
from gadesk.gui.pages.playback import Playback
from gadesk.gui.shell.appearance import Appearance
from gadesk.gui.views.base import View
from gadesk.pictures.picture import Picture, Reaction, Reading
from gadesk.problems.base import Problem
from gadesk.workbench.editing import is_same_kind
from gadesk.workbench.frame import Frame
from gadesk.workbench.settings import Option
from gadesk.workbench.sizes import is_large


class ViewDock(QDockWidget):
    maximise_asked = Signal()

    def __init__(self, view: View, document: Document, appearance: Appearance) -> None:
        super().__init__(view.title)
        self.setObjectName(view.kind)
        self.view, self._document = view, document
        self._subject: tuple[object, Problem] | None = None
        self._in_sight = False
        self._drawing = NewestOnly(self)
        self._drawn: Frame | None = None
        """The frame that the picture is of. A large one lags behind the document's."""
        self.bar = FigureBar(view.kind, view.title, appearance)
        self.canvas = self.bar.canvas
        self.canvas.picked.connect(self._pick)
        self.canvas.reacted.connect(self._react)
        self.playback = Playback(appearance)
        self.playback.moved.connect(lambda step: self._react(Reaction(step)))
        self.setWidget(QWidget())
        column = QVBoxLayout(self.widget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.canvas, 1)
        column.addWidget(self.playback)
        self.setTitleBarWidget(self.bar)
        self.looks = self.bar.add_choice("look", [], self._set_look)
        self.looks.hide()
        self.series = QToolButton(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.series.setText("Series")
        self.series.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.series.setToolTip("Choose what to plot")
        self.series.setMenu(QMenu(self.series, toolTipsVisible=True))
        self.series.menu().aboutToShow.connect(self._list_series)
        self.bar.add_control(self.series)
        self.series.setVisible(bool(view.series(document.frame)))
        self._offered: tuple[str, ...] = ()
        self.bar.add_command("Export as an animated GIF…", "filmstrip", self.ask_to_animate)
        self.bar.add_command("Maximise or restore", "arrow-expand", self.maximise_asked.emit)
        self.bar.add_command("Close", "close", self.close)
        self._again = QTimer(self, singleShot=True, interval=100)
        self._again.timeout.connect(self._follow)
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
        subject = (frame.run.entry, frame.run.edits[0].recipe.problem)
        if self._subject is None or self._subject[1].subject != subject[1].subject:
            self.canvas.shapes = {}  # Ranges are in a problem's own units.
        if self._subject != subject:
            self._subject = subject
            self.view.state = None
            self.canvas.reset_zoom()
            self._drawing.forget()
            self._drawn = None
        heading = self.view.heading(frame)
        if self.bar.title.text() != heading:
            self.bar.title.setText(heading)
            self.canvas.setAccessibleName(heading)
            self.view.state = None
            self._drawing.forget()
        offered = self.view.looks(frame)
        if self._offered != offered:
            self._offered, self.view.look = offered, next(iter(offered), "")
            self.looks.offer([Option(look, look) for look in offered])
            self.looks.show_value(self.view.look)
            self.looks.setVisible(bool(offered))
            self._drawing.forget()
        is_quick = not is_large(frame, with_past=self.view.needs_past)
        if self._drawn is None and not is_quick:  # Another run's picture must not pass for this one's.
            self._show(frame, Picture(caption="Drawing…", waiting=True))
        self._drawing.ask(partial(self.view.picture_now, frame), partial(self._show, frame), quick=is_quick)

    def _show(self, frame: Frame, picture: Picture) -> None:
        self._drawn = frame
        if picture.unfinished:
            self._again.start()
        self.playback.show_step(self.view.state if picture.steps else None, picture.steps)
        self.bar.show_picture(picture)

    def _list_series(self) -> None:
        menu = self.series.menu()
        menu.clear()
        for option, plotted in self.view.series(self._document.frame).items():
            action = menu.addAction(option.title.replace("&", "&&"))
            action.setToolTip(plain_tooltip(option.help or option.title))
            action.setCheckable(True)
            action.setChecked(plotted)
            action.toggled.connect(partial(self._tick, option.value))

    def _tick(self, name: str, plotted: bool) -> None:
        self.view.tick(name, plotted)
        self.canvas.reset_zoom()
        self.refresh()

    def _set_look(self) -> None:
        self.view.look, self.view.state = self.looks.currentData(), None
        self._drawing.forget()
        self.refresh()

    def _pick(self, reading: Reading) -> None:
        generation, drawn = reading.generation, self._drawn or self._document.frame
        if generation is None and drawn.generation and not same_generation(drawn, self._document.frame):
            generation = drawn.generation.number
        self._document.select(reading.individual, generation)
        if self.view.pick(reading):
            self.refresh()

    def _react(self, reaction: Reaction) -> None:
        self.view.state = reaction.state
        if reaction.template is not None:
            self._document.study(reaction.template)
        if reaction.settings is None:
            self.refresh()
        elif is_same_kind(self._document.frame.recipe, self._document.recipe):  # Or it is stale.
            changes = {f"problem.{name}": value for name, value in reaction.settings.items()}
            attempt(self, lambda: self._document.edit(changes))

    def ask_to_animate(self) -> None:
        Animation(self.window(), self._document, self.view, self.canvas).open()
