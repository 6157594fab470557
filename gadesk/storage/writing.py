"""Writing a file so that the old one stays whole until the new one is."""

import csv
import io
import os
import secrets
import stat
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gadesk.core.arrays import Array
from gadesk.core.errors import InputError


def check_writable(path: Path) -> None:
    """Called before a long run too, so that its result is not lost to a mistyped folder."""
    try:
        folder = path.resolve().parent
        if not folder.is_dir():
            cause = "its folder does not exist"
        elif path.exists() and not path.is_file():
            cause = "it is a folder or device"
        elif path.exists() and not os.access(path, os.W_OK):
            cause = "it is read-only"
        elif not os.access(folder, os.W_OK):
            cause = "there is no permission to write in its folder"
        else:
            return
    except OSError as error:
        cause = str(error.strerror)
    raise InputError(f"cannot be written: {cause}", str(path))


def check_suffix(path: Path, known: Collection[str]) -> str:
    suffix = path.suffix.lower()[1:]
    if suffix not in known:
        *others, last = (f".{each}" for each in known)
        raise InputError(
            f"the name must end in {', '.join(others)}{' or ' if others else ''}{last}", str(path)
        )
    return suffix


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    check_writable(path)
    # Each writer has a part file of its own, so two windows can save under one name.
    target = path.resolve()
    part = target.with_name(f".gadesk-{secrets.token_hex(4)}.part")
    with suppress(OSError):  # What a killed gadesk left a day or more ago.
        for old in target.parent.glob(".gadesk-????????.part"):
            if old.stat().st_mtime < time.time() - 86_400:
                old.unlink()
    try:
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        # What replaces a private file is private from its first byte.
        with open(part, "x+b", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            if mode is not None:
                with suppress(OSError):  # Memory sticks have no permissions.
                    part.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(target, part)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", str(path)) from None
    finally:
        with suppress(OSError):
            part.unlink()


def _replace(target: Path, part: Path) -> None:
    """Windows refuses while either file is open elsewhere, as it is for a moment in a virus scanner."""
    for _ in range(10 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            part.replace(target)
            return
        time.sleep(0.1)
    try:
        part.replace(target)
    except PermissionError as error:
        if sys.platform == "win32":
            error.strerror = "it is open in another program, or there is no permission"
        raise


def write_csv(path: Path, columns: Mapping[str, Array]) -> None:
    """A table of numbers. A cell with no value is left empty."""
    rows = len(next(iter(columns.values())))
    with writing(path) as file:
        for start in range(0, rows, 10_000):
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n")
            if start == 0:
                writer.writerow(columns)
            block = [column[start : start + 10_000].tolist() for column in columns.values()]
            writer.writerows(
                [cell if cell == cell else "" for cell in row] for row in zip(*block, strict=True)
            )
            file.write(text.getvalue().encode())
