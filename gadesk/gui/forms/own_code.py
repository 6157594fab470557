"""Writing, choosing, editing and reloading a user's own operators and measures."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from gadesk.core.errors import InputError
from gadesk.evaluation.own.code import OwnCode
from gadesk.gui.dialogs import ask_to_open, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.editor import open_in_editor
from gadesk.gui.messages import attempt, show_error
from gadesk.problems.parts.own_picture import close_pictures
from gadesk.readers.text import Stamp, stamp_of
from gadesk.storage.answers import write_text
from gadesk.storage.session import Session
from gadesk.workbench.driver import Driver
from gadesk.workbench.own_code import NOUNS, choosing, file_to_edit, in_use, shelf, write_template

WRITE, CHOOSE, EDIT = "<write>", "<choose>", "<edit>"
_FORMATS = {"py": "Python file"}


class OwnCodeCommands(QObject):
    def __init__(self, window: QWidget, document: Document, tell: Callable[[str], None]) -> None:
        super().__init__(window)
        self._window, self._document, self._tell = window, document, tell
        self._fitness: tuple[Path | None, Stamp] = None, None
        # Unlike a file system's notices, looking also works on network drives and for editors that rename.
        self._timer = QTimer(self, interval=400)
        self._timer.timeout.connect(self._reload)
        self._timer.start()
        document.recipe_changed.connect(shelf.note)
        document.session_changed.connect(self._begin_session)

    def close(self) -> None:
        self._timer.stop()
        close_pictures()
        shelf.clear()

    def fill(self, menu: QMenu) -> None:
        for role, noun in NOUNS.items():
            menu.addAction(f"Write a {noun}…", partial(self.act, role, WRITE))
        menu.addSeparator()
        menu.addAction("Use the functions of a Python file…", partial(self._choose, tuple(NOUNS)))

    def act(self, role: str, action: str) -> None:
        if action == WRITE:
            title, name = f"Save a template of a {NOUNS[role]} to edit", f"my_{NOUNS[role]}"
            ask_to_save(self._window, title, name, _FORMATS, self._guarded(partial(self._write, role)))
        elif action == CHOOSE:
            self._choose((role,))
        else:
            for code in {each.path: each for each in in_use(self._document.recipe, role)}.values():
                attempt(self._window, partial(self._edit, role, code))

    def use_file(self, path: Path) -> None:
        self._guarded(partial(self._use, tuple(NOUNS)))(path)

    def open_editor(self, path: Path) -> None:
        opened = open_in_editor(path)
        self._tell(
            f"Saving {path.name} reloads it." if opened else f"Open {path.name} in an editor of yours."
        )

    def _guarded(self, act: Callable[[Path], None]) -> Callable[[Path], None]:
        return lambda path: attempt(self._window, partial(act, path))

    def _choose(self, roles: Iterable[str]) -> None:
        use = self._guarded(partial(self._use, roles))
        ask_to_open(self._window, "Choose a Python file", "Python files (*.py)", use)

    def _use(self, roles: Iterable[str], path: Path) -> None:
        try:
            changes = choosing(shelf.read(path), roles, self._document.recipe)
        except InputError as error:
            raise InputError(error.cause, error.place or str(path)) from None
        self._document.edit(changes)
        self._document.recipe_changed.emit(self._document.recipe)  # Its other functions join the lists.

    def _write(self, role: str, path: Path) -> None:
        write_template(path, role, self._document.recipe)
        self._use((role,), path)
        self.open_editor(path)

    def _edit(self, role: str, code: OwnCode) -> None:
        path = file_to_edit(code)
        if path is not None:
            self._follow(role, code, path)
        elif code.script is None:
            code.require_consent()
        else:
            save = self._guarded(partial(self._save_copy, role, code))
            ask_to_save(
                self._window,
                "Save a copy of its code to edit",
                f"{code.script.path.stem}_copy",
                _FORMATS,
                save,
            )

    def _save_copy(self, role: str, code: OwnCode, path: Path) -> None:
        assert code.script is not None
        write_text(path, code.script.source)
        self._follow(role, code, path)

    def _follow(self, role: str, code: OwnCode, path: Path) -> None:
        """From now on the recipe uses the file, where it may have used a session's copy."""
        self.open_editor(path)
        if code.script is not None and not (code.script.on_disk and code.path == path):
            fresh = OwnCode.of_file(path, code.name)
            if code.may_run and fresh.version == code.version:
                fresh.allow()
            self._document.send(lambda driver: driver.replace_code(code, fresh))

    def _begin_session(self, session: Session) -> None:
        shelf.clear()
        for entry in sorted(session.entries, key=lambda each: each is session.active):
            shelf.note(entry.run.recipe)
        self._document.recipe_changed.emit(self._document.recipe)

    def _reload(self) -> None:
        saved = shelf.saved_since()
        try:
            for path in saved:
                shelf.read(path)
        except InputError as error:
            show_error(self._window, error)
            return
        saved += self._saved_fitness()
        if saved:
            news = f"{saved[0].name} was reloaded."
            self._document.send(Driver.follow_files, lambda _: self._tell(news))
            self._document.recipe_changed.emit(self._document.recipe)

    def _saved_fitness(self) -> list[Path]:
        recipe = self._document.recipe
        follows = recipe.problem.editor == "code" and recipe.task.folder is None
        path = recipe.problem.files.get("file") if follows else None
        earlier, stamp = self._fitness, stamp_of(path)
        if path is not None and stamp is None:
            return []
        self._fitness = path, stamp
        return [path] if path is not None and earlier[0] == path and earlier[1] != stamp else []
