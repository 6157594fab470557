"""Where an outside program lies. A session does not tell, so this computer keeps a note under a token."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from gadesk.core.resources import state_folder
from gadesk.core.spec import Settings
from gadesk.evaluation.program.command import without_folders
from gadesk.problems.base import Problem
from gadesk.problems.program import Program

_WITH_PATHS = ("command", "copies")


class _Place(BaseModel):
    folder: str
    from_session: str
    """The way to that folder from the session's."""
    words: dict[str, list[str]]
    """The settings that may hold full paths, as they were typed."""


def remember_place(problem: Problem, session_folder: Path) -> str:
    """The token that a session stores, which is empty unless the problem is a program."""
    if not (isinstance(problem, Program) and problem.command):
        return ""
    way = problem.folder
    with suppress(ValueError):  # None leads to another drive.
        way = os.path.relpath(problem.folder, session_folder)
    words = {name: list(getattr(problem, name)) for name in _WITH_PATHS}
    note = _Place(folder=problem.folder, from_session=way, words=words).model_dump_json().encode()
    token = hashlib.sha256(note).hexdigest()[:32]
    with suppress(OSError):  # The program is then looked for beside the session.
        state_folder("places").mkdir(parents=True, exist_ok=True)
        (state_folder("places") / token).write_bytes(note)
    return token


def placed(settings: Settings, token: str, session_folder: Path) -> Settings:
    """A program's stored settings, with the folder in which its files now lie.

    A copy that came along with the session goes before the original, which may be an older version.
    """
    beside = session_folder.absolute()
    try:
        place = _Place.model_validate_json((state_folder("places") / token).read_bytes())
    except (OSError, ValidationError):
        return settings | {"folder": str(beside)}
    original = Path(place.folder)
    short = {name: without_folders(words, original) for name, words in place.words.items()}
    if any(settings.get(name) != words for name, words in short.items()):  # The token is another program's.
        return settings | {"folder": str(beside)}
    names = [word.rpartition("=")[2] for words in short.values() for word in words]
    own = [name for name in names if _holds(original, name)]
    candidates = [Path(os.path.normpath(beside / place.from_session)), beside]
    folder = next((each for each in candidates if any(_holds(each, name) for name in own or names)), None)
    if folder == original or (original.is_dir() and not (folder and own)):
        return settings | place.words | {"folder": place.folder}
    moved = {name: without_folders(words, original, others=False) for name, words in place.words.items()}
    return settings | moved | {"folder": str(folder or beside)}


def _holds(folder: Path, name: str) -> bool:
    return os.path.isfile(os.path.join(folder, name))  # noqa: PTH113, PTH118  A word need not be a possible name.
