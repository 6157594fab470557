"""Connects the start page to the window's commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from gadesk.gui.dialogs import ask_to_open
from gadesk.gui.forms.own_problems import open_problem
from gadesk.gui.forms.workbook_dialog import open_model
from gadesk.gui.pages.start.page import StartPage
from gadesk.gui.shell.glossary import Glossary
from gadesk.gui.shell.manual import Manual
from gadesk.storage.examples import example_models

if TYPE_CHECKING:
    from gadesk.gui.shell.window import Window

_TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods);;All files (*)"
_WORKBOOKS = "Excel workbooks (*.xlsx *.xlsm);;All files (*)"
_OTHER_EXAMPLES = {
    "workbook": "Ticket prices, in a workbook",
    "curve_fit": "A decay curve, fitted to measurements",
    "python": "A Python function",
    "laboratory": "The yield of a reaction, by trials",
}


def start_page(window: "Window") -> StartPage:
    page = StartPage(window.appearance, window.files.recent, window.files.open)
    page.explore.chosen.connect(partial(_open, window))
    for way in (
        (
            "Watch a first run",
            "Random bits evolve into all ones.",
            "play-circle-outline",
            partial(_watch, window),
        ),
        ("Take the tour", "All of gadesk in ten minutes.", "map-outline", partial(Manual, window, "tour")),
        (
            "Look up a term",
            "The glossary explains each one.",
            "book-open-variant",
            lambda: Glossary(window).show(),
        ),
    ):
        page.learn.add_way(*way)
    _add_own(page, window)
    page.add_lists(window.menus.lessons)
    return page


def _open(window: "Window", kind: str) -> None:
    window.document.edit({"problem.kind": kind})


def _watch(window: "Window") -> None:
    _open(window, "onemax")
    window.document.set_running(True)


def _add_own(page: StartPage, window: "Window") -> None:
    own, document, add = window.own, window.document, page.solve.add_way

    def ask_for_table() -> None:
        ask_to_open(window, "Choose a table", _TABLES, window.files.open)

    def ask_for_workbook() -> None:
        ask_to_open(window, "Choose a workbook", _WORKBOOKS, partial(open_model, window, document))

    def ask_for_measurements() -> None:
        def fit(path: Path) -> None:
            open_problem(window, document, {"kind": "curve_fit", "file": path})

        ask_to_open(window, "Choose a table of measurements", _TABLES, fit)

    add("A formula…", "Type a goal and its constraints.", "function-variant", own.type_formula)
    add("A table…", "Items, places, jobs or data.", "table", ask_for_table)
    add("An Excel workbook…", "A model in cells, as for Solver.", "microsoft-excel", ask_for_workbook)
    add("A curve fit…", "Fit a model to measurements.", "chart-bell-curve-cumulative", ask_for_measurements)
    add(
        "A Python function",
        "Choose a file or edit a template.",
        "language-python",
        partial(_open, window, "python"),
    )
    add("An outside program…", "Let gadesk run your simulator.", "console", own.set_up_program)
    add("Laboratory trials…", "It proposes, and you measure.", "flask-outline", own.set_up_laboratory)
    examples = QMenu(page)
    for title, problem in example_models().items():
        examples.addAction(title, partial(lambda problem: document.set_up(problem), problem))
    examples.addSeparator()
    for kind, title in _OTHER_EXAMPLES.items():
        examples.addAction(title, partial(_open, window, kind))
    way = add(
        "An example…",
        "Start from a finished model.",
        "lightbulb-on-outline",
        lambda: examples.popup(way.mapToGlobal(QPoint(0, way.height()))),
    )
    add("Open a file…", "A session, recipe or problem file.", "folder-open-outline", window.files.ask_to_open)
