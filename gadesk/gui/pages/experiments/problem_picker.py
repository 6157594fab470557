"""The other problems on which an experiment runs."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton

from gadesk.core.spec import Settings
from gadesk.core.text import counted, shorten
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.task import Task
from gadesk.gui.dialogs import ask_to_open
from gadesk.gui.document import Document
from gadesk.storage.sources import open_source
from gadesk.workbench.settings import other_examples


class ProblemPicker(QPushButton):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._menu = document, QMenu(self)
        self._chosen: list[tuple[str, Settings]] = []
        self._read: list[Task] = []
        self._menu.aboutToShow.connect(self._fill)
        self.setMenu(self._menu)
        self.setAccessibleName("Also on these problems")
        self.show_value([])

    @property
    def value(self) -> list[Settings]:
        return [settings for _, settings in self._chosen]

    @property
    def at_hand(self) -> list[Task]:
        """The problems whose data is in memory already."""
        return [
            self._document.recipe.task,
            *(run.recipe.task for run in self._document.frame.runs),
            *self._read,
        ]

    def show_value(self, entries: list[Settings], at_hand: list[Task] | None = None) -> None:
        self._chosen = [
            (Path(each["file"]).name if each.get("file") else str(each.get("kind")), each) for each in entries
        ]
        self._read = at_hand or []
        self._show()

    def _show(self) -> None:
        names = [shorten(name, 16).replace("&", "&&") for name, _ in self._chosen]
        self.setText(names[0] if len(names) == 1 else counted(len(names), "problem") if names else "No other")

    def _fill(self) -> None:
        self._menu.clear()
        self._menu.addAction(
            "From a file…", lambda: ask_to_open(self, "Add a problem", "All files (*)", self._read_file)
        )
        own = self._document.recipe.problem
        runs = [
            (f"{run.recipe.problem.label} ({run.name})", run.recipe.choices["problem"])
            for run in self._document.frame.runs
            if run.recipe.problem != own
        ]
        examples = other_examples(self._document.recipe)
        listed: list[Settings] = []
        for group in (self._chosen, runs, examples):
            self._menu.addSeparator()
            for name, settings in group:
                if settings not in listed:
                    listed.append(settings)
                    action = self._menu.addAction(
                        name.replace("&", "&&"), partial(self._toggle, name, settings)
                    )
                    action.setCheckable(True)
                    action.setChecked(settings in self.value)

    def _toggle(self, name: str, settings: Settings) -> None:
        others = [each for each in self._chosen if each[1] != settings]
        self._chosen = others if settings in self.value else [*others, (name, settings)]
        self._show()
        self.changed.emit()

    def _read_file(self, path: Path) -> None:
        def add(recipe: Recipe) -> None:
            self._read.append(recipe.task)
            settings = recipe.choices["problem"]
            if settings not in self.value:
                self._toggle(recipe.problem.label, settings)

        self._document.send(
            lambda _: open_source(path).active.run.recipe, add, activity=f"Reading {path.name}…"
        )
