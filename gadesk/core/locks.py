"""A lock on a file, by which processes keep out of each other's way."""

import sys
from pathlib import Path
from typing import BinaryIO

_LOCKED_BYTE = 2**30
"""Windows bars others from reading what is locked, so the lock lies past the end."""


def locked(path: Path) -> BinaryIO | None:
    """The file, open for appending, unless a living process has it. The system frees a dead one's lock."""
    file = path.open("a+b", buffering=0)
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        file.close()
        return None
    except OSError:  # Some network drives have no locks.
        pass
    return file
