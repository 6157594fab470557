"""The toolbar: run, step, reset, speed and seed."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QSizePolicy, QSlider, QTabBar, QToolBar, QToolButton, QToolTip, QWidget

from gadesk.core.errors import InputError
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import new_seed
from gadesk.gui.document import Document
from gadesk.gui.forms.fields import NumberBox, finish_typing
from gadesk.gui.messages import plain_label, plain_tooltip, sentence
from gadesk.gui.shell.appearance import Appearance
from gadesk.teaching.students import next_seed
from gadesk.workbench.driver import FLAT_OUT

DESK_PAGE, INSIDE_PAGE, EXPERIMENTS_PAGE, START_PAGE = range(4)
_NOTCHES_A_DECADE, _DECADES = 12, 3


class _PageBar(QTabBar):
    """Underlines the page on show. Fusion's own tabs make the other one look pressed."""

    def paintEvent(self, _: object) -> None:
        with QPainter(self) as painter:
            for index in filter(self.isTabVisible, range(self.count())):
                painter.drawText(self.tabRect(index), Qt.AlignmentFlag.AlignCenter, self.tabText(index))
            box = self.tabRect(self.currentIndex())
            line = box.adjusted(4, box.height() - 3 - self.hasFocus(), -4, 0)
            if self.isTabVisible(self.currentIndex()):
                painter.fillRect(line, self.palette().highlight())


class Controls(QToolBar):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__("Controls", movable=False)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self._document, self._appearance = document, appearance
        ways = "The start page, with lessons, problems and recent files (Ctrl+0)"
        self.home = self._action("Home", "home-outline", "Ctrl+0", ways, self._toggle_home)
        self.home.setCheckable(True)
        self.addSeparator()
        self.run = self._action("Run", "play", "F5", "Run or pause (Space)", self._toggle)
        self.step = self._action("Step", "step-forward", "F10", "Make one generation (F10)", document.step)
        keeps = "Start again from generation 0. This run is kept in the list of runs. (Ctrl+R)"
        self.reset = self._action("Reset", "restart", "Ctrl+R", keeps, document.reset)

        self.answer = self._action(
            "Answer…", "table-arrow-right", "Ctrl+Shift+A", "Copy or save the answer", lambda: None
        )

        self.addWidget(plain_label("  Speed  "))
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(_NOTCHES_A_DECADE * _DECADES + 1)
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip("Generations a second. It never changes the result.")
        self.speed.setFixedWidth(130)
        self.speed.valueChanged.connect(self._set_pace)
        self.addWidget(self.speed)
        self._pace = plain_label()
        self.addWidget(self._pace)

        gap = QWidget()
        self.addWidget(gap)
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.pages = _PageBar(drawBase=False, usesScrollButtons=False)
        self.pages.setAccessibleName("Page")
        for name, tip in (
            ("Desk", "Watch the run"),
            ("Inside", "See why it works"),
            ("Experiments", "Compare settings over many runs"),
        ):
            self.pages.setTabToolTip(self.pages.addTab(name), tip)
        self.pages.setTabVisible(self.pages.addTab("Home"), False)  # It has a button instead.
        self.pages.currentChanged.connect(lambda page: self.home.setChecked(page == START_PAGE))
        self.addWidget(self.pages)
        self.addWidget(plain_label("   Seed  "))
        parameter = Recipe.parameters()["seed"]
        self.seed = NumberBox(parameter, self._set_seed)
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip(plain_tooltip(parameter.help))
        self.addWidget(self.seed)
        another = "Start again with another seed"
        self.new_seed = self._action("New seed", "dice-5-outline", "Ctrl+D", another, self._draw_seed)

        document.pace_changed.connect(self._show_pace)
        document.recipe_changed.connect(self._show_recipe)
        document.frame_changed.connect(self._show_state)
        document.busy_changed.connect(self._show_state)
        appearance.changed.connect(self._fit)
        self._show_pace(document.pace)
        self._show_recipe(document.recipe)
        self._fit()

    def _action(self, text: str, icon: str, keys: str, tip: str, act: Callable[[], None]) -> QAction:
        action = self.addAction(text)
        action.setShortcut(keys)
        action.setToolTip(tip)
        action.triggered.connect(finish_typing)
        action.triggered.connect(lambda: act())
        self._appearance.decorate(action, icon)
        return action

    def _fit(self) -> None:
        scale = self._appearance.theme.scale
        for button in map(self.widgetForAction, (self.home, self.new_seed)):
            if isinstance(button, QToolButton):  # Room is short when enlarged.
                button.setToolButtonStyle(
                    Qt.ToolButtonStyle.ToolButtonIconOnly if scale > 1 else self.toolButtonStyle()
                )
        self.seed.setFixedWidth(round(112 * scale))
        self.widgetForAction(self.run).setMinimumWidth(round(100 * scale))  # Its text changes.

    def _toggle_home(self) -> None:
        self.pages.setCurrentIndex(DESK_PAGE if self.pages.currentIndex() == START_PAGE else START_PAGE)

    def _toggle(self) -> None:
        self._document.set_running(not self._document.running)
        self._show_state()

    def _show_state(self) -> None:
        document = self._document
        text = "Pause" if document.running else "Continue" if document.frame.stopped_by else "Run"
        if text != self.run.text():
            self.run.setText(text)
            self._appearance.decorate(self.run, "pause" if document.running else "play")

    def _set_pace(self, notch: int) -> None:
        flat_out = notch == self.speed.maximum()
        self._document.set_pace(FLAT_OUT if flat_out else float(f"{10 ** (notch / _NOTCHES_A_DECADE):.2g}"))

    def _show_pace(self, pace: float) -> None:
        self.speed.blockSignals(True)
        self.speed.setValue(
            self.speed.maximum() if pace == FLAT_OUT else round(math.log10(pace) * _NOTCHES_A_DECADE)
        )
        self.speed.blockSignals(False)
        self._pace.setText("  flat out" if pace == FLAT_OUT else f"  {pace:,g}/sec")

    def _draw_seed(self) -> None:
        student = self._document.student
        self._set_seed(next_seed(student, self._document.recipe.seed) if student else new_seed())

    def _set_seed(self, seed: object) -> None:
        try:
            self._document.edit({"seed": seed})
        except InputError as error:
            below = self.seed.mapToGlobal(self.seed.rect().bottomLeft())
            QToolTip.showText(below, plain_tooltip(sentence(f"the seed {error.cause}")))
        self._show_recipe(self._document.recipe)

    def _show_recipe(self, recipe: Recipe) -> None:
        self.seed.show_value(recipe.seed)
