"""Gives the window its Experiments page and Design tab. Both are built when first needed."""

import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QTabWidget, QVBoxLayout, QWidget

from gadesk.evaluation.task import Task
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import Experiment
from gadesk.gui.document import Document
from gadesk.gui.pages.experiments.lab import Lab
from gadesk.gui.shell.appearance import Appearance
from gadesk.storage.lessons import ready_experiments
from gadesk.storage.session import Session

if TYPE_CHECKING:
    from gadesk.gui.pages.experiments.design_form import DesignForm
    from gadesk.gui.pages.experiments.page import ExperimentsPage


class Experiments(QWidget):
    wanted = Signal(bool)
    """Asks the window to turn to this page, or from it to the desk."""

    def __init__(
        self, document: Document, appearance: Appearance, side: QTabWidget, open_file: Callable[[Path], None]
    ) -> None:
        super().__init__()
        self._document, self._appearance, self._side = document, appearance, side
        self.lab, self.ready = Lab(document), QMenu("Ready e&xperiments", self)
        self._parts: tuple[ExperimentsPage, DesignForm] | None = None
        for path in ready_experiments().values():
            title = tomllib.loads(path.read_text(encoding="utf-8"))["experiment"]["title"]
            self.ready.addAction(title, partial(open_file, path))
        document.session_changed.connect(self._take)

    @property
    def parts(self) -> tuple["ExperimentsPage", "DesignForm"]:
        if self._parts is None:
            from gadesk.gui.pages.experiments.design_form import DesignForm
            from gadesk.gui.pages.experiments.page import ExperimentsPage

            page = ExperimentsPage(self._document, self.lab, self._appearance, self.ready)
            page.desk_wanted.connect(partial(self.wanted.emit, False))
            page.design_wanted.connect(self._reuse)
            self._parts = page, DesignForm(self._document, self.lab)
            self._side.setTabVisible(self._side.insertTab(0, self._parts[1], "Design"), False)
            layout = QVBoxLayout(self)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.addWidget(page)
        return self._parts

    def set_shown(self, shown: bool) -> None:
        if shown or self._parts:
            place = self._side.indexOf(self.parts[1])
            self._side.setTabVisible(place, shown)
            self._side.setCurrentIndex(place if shown else place + 1)

    def propose(self, design: Design, at_hand: list[Task]) -> None:
        self._document.send(lambda driver: setattr(driver.session, "design", design))
        self.show_design(design, at_hand)

    def show_design(self, design: Design, at_hand: list[Task]) -> None:
        self.wanted.emit(True)
        self.parts[1].show_design(design, at_hand)
        self.parts[0].announce(design)

    def _reuse(self, experiment: Experiment) -> None:
        self.parts[1].show_design(
            experiment.design, [each.recipe.task for each in experiment.variants], titled=False
        )

    def _take(self, session: Session) -> None:
        if session.experiments and session.active.run.current is None:
            self.wanted.emit(True)
        if session.design is not None:
            self.show_design(session.design, [entry.run.recipe.task for entry in session.entries])
        elif session.experiments:
            self._reuse(session.experiments[-1])

    def finish(self) -> None:
        self.lab.close()
        if self._parts:
            self._parts[0].results.finish()
            self._parts[1].finish()
