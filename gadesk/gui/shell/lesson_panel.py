"""A lesson's pages, with a button for each step."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gadesk.gui.document import Document
from gadesk.gui.messages import plain_label
from gadesk.gui.shell.glossary import LinkedLabel
from gadesk.storage.lessons import Lesson, Step, lesson_after, lessons
from gadesk.storage.session import Session
from gadesk.teaching.glossary import linked


class LessonPanel(QWidget):
    step_wanted = Signal(object, object)
    """Carries the lesson and its step."""
    lesson_wanted = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.lesson: Lesson | None = None
        self.page = 0
        self.buttons: list[QPushButton] = []
        self.setAccessibleName("Lesson")
        self.toggle = QAction("&Lesson", self, checkable=True, enabled=False)
        self.toggle.toggled.connect(self.setVisible)

        self.title, close = plain_label(wrap=True), QToolButton(autoRaise=True)
        close.setText("✕")
        close.setAccessibleName("Hide the lesson")
        close.setToolTip("Hide the lesson. View > Lesson brings it back.")
        close.clicked.connect(self.toggle.toggle)
        self.sheet = QScrollArea(widgetResizable=True)
        self.sheet.setFrameShape(QFrame.Shape.StyledPanel)
        self.sheet.setBackgroundRole(QPalette.ColorRole.Base)
        self.sheet.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.back, self.next, self.place = QPushButton("Back"), QPushButton("Next"), plain_label()
        self.place.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back.clicked.connect(partial(self._turn, -1))
        self.next.clicked.connect(partial(self._turn, 1))
        for button in (close, self.back, self.next):  # Space stays the key that runs and pauses.
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.title, 1)
        top.addWidget(close)
        bottom.addWidget(self.back)
        bottom.addWidget(self.place, 1)
        bottom.addWidget(self.next)
        column.setContentsMargins(6, 2, 2, 4)
        column.setSpacing(3)
        column.addLayout(top)
        column.addWidget(self.sheet, 1)
        column.addLayout(bottom)
        document.session_changed.connect(self._take)
        self.hide()

    def _take(self, session: Session) -> None:
        """A session from another version may name a lesson or a page that this one lacks."""
        self.lesson = lessons().get(session.lesson)
        self.toggle.setEnabled(True)
        self.toggle.setChecked(self.lesson is not None)
        self.toggle.setEnabled(self.lesson is not None)
        if self.lesson is not None:
            self._show(self.lesson, min(session.lesson_page, len(self.lesson.pages) - 1))

    def _turn(self, by: int) -> None:
        if self.lesson is None:
            return
        page = self.page + by
        if page == len(self.lesson.pages):
            self.lesson_wanted.emit(lesson_after(self.lesson))
            return
        self._show(self.lesson, page)
        # Reading is no change that asks to be saved.
        self._document.send(lambda driver: setattr(driver.session, "lesson_page", page), activity=None)

    def _show(self, lesson: Lesson, number: int) -> None:
        self.page, page, following = number, lesson.pages[number], lesson_after(lesson)
        is_last = number == len(lesson.pages) - 1
        self.title.setText(f"Lesson {lesson.number}: {lesson.title}")
        self.place.setText(f"Page {number + 1} of {len(lesson.pages)}")
        self.back.setEnabled(number > 0)
        self.next.setText("Next lesson" if is_last and following else "Next")
        self.next.setToolTip(following.title if is_last and following else "")
        self.next.setEnabled(not is_last or following is not None)

        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(8, 8, 8, 6)
        column.setSpacing(6)
        column.addWidget(QLabel(f"<big><b>{escape(page.heading)}</b></big>", wordWrap=True))
        for paragraph in page.text.split("\n\n"):
            column.addWidget(LinkedLabel(linked(paragraph)))
        self.buttons = [self._button(lesson, step) for step in page.steps]
        for button, step in zip(self.buttons, page.steps, strict=True):
            column.addSpacing(2)
            column.addWidget(button)
            column.addWidget(LinkedLabel(linked(step.see)))
        column.addStretch()
        self.sheet.setWidget(content)
        before: QWidget = self.sheet
        for widget in (*self.buttons, self.back, self.next):
            QWidget.setTabOrder(before, widget)
            before = widget

    def _button(self, lesson: Lesson, step: Step) -> QPushButton:
        button = QPushButton(step.button)
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(lambda: self.step_wanted.emit(lesson, step))
        return button
