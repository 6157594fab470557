"""Reads a session file, or says why it cannot be read."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gadesk.core.errors import InputError
from gadesk.experiments.design import Design
from gadesk.storage.layout import (
    FORMAT,
    LARGEST_LAYOUT,
    LARGEST_UNPACKED,
    StoredSession,
)
from gadesk.storage.members import Members
from gadesk.storage.migrations import migrate
from gadesk.storage.session import Session
from gadesk.storage.unpacking import Unpacker
from gadesk.teaching.worksheet import Worksheet

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, MemoryError)


def open_session(path: Path, home: Path | None = None) -> Session:
    """`home` is the file that it is a copy of, beside which its own files lie."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = Members(archive)
            stored = StoredSession.model_validate(migrate(_read_layout(archive, path), members))
            unpacker = Unpacker(members, (home or path).absolute().parent)
            entries = [unpacker.entry(run) for run in stored.runs]
            experiments = [unpacker.experiment(each) for each in stored.experiments]
        if stored.active >= len(entries):
            raise InputError("the active run is missing")
        return Session(
            entries,
            entries[stored.active],
            stored.notes,
            stored.template,
            Worksheet.build(stored.worksheet),
            experiments,
            _design_beside(path, stored.design),
            stored.handout,
            stored.student,
            stored.lesson,
            stored.lesson_page,
            stored.handed_out,
        )
    except _DAMAGE as error:
        if isinstance(error, InputError) and error.place == str(path):
            raise
        raise InputError(f"the session is damaged: {_describe(error)}", str(path)) from None


def _design_beside(path: Path, stored: dict[str, Any] | None) -> Design | None:
    """A session knows a design's files by their names alone."""
    if stored is None:
        return None
    return Design.build(stored).with_files(lambda name: str(path.absolute().with_name(Path(name).name)))


def _describe(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    if isinstance(error, zipfile.BadZipFile) and "not a zip" in str(error):
        return "the file is cut short, or is no gadesk session"
    return str(error)


def _read_layout(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(f"unpacks to more than the limit of {LARGEST_UNPACKED // 10**9} GB", str(path))
    if any(
        each.filename == "session.json" and each.file_size > LARGEST_LAYOUT for each in archive.infolist()
    ):
        raise InputError(
            f"has more than the limit of {LARGEST_LAYOUT // 10**6} MB of settings and notes", str(path)
        )
    raw: Any = json.loads(archive.read("session.json")) if "session.json" in archive.namelist() else None
    if not isinstance(raw, dict) or not isinstance(raw.get("format"), int) or raw["format"] < 1:
        raise InputError("is a zip file, but not a gadesk session", str(path))
    if raw["format"] > FORMAT:
        cause = f"was saved by a newer gadesk (format {raw['format']}; this one reads up to {FORMAT})"
        raise InputError(f"{cause}. Update gadesk to open it", str(path))
    return raw
