"""Reading a user's file."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

from gadesk.core.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LARGEST_FILE = 500_000_000


def read_bytes(path: Path, head: int | None = None) -> bytes:
    """A whole file, or its first `head` bytes."""
    try:
        if path.exists() and not path.is_file():
            cause = "is a folder or device, not a file"
        elif head is None and path.stat().st_size > LARGEST_FILE:
            cause = f"is larger than the limit of {LARGEST_FILE // 10**6} MB"
        else:
            with path.open("rb") as file:
                return file.read(head)
    except (OSError, ValueError) as error:
        cause = f"cannot be read: {getattr(error, 'strerror', error)}"
    raise InputError(cause, str(path))


def read_text(path: Path, head: int | None = None) -> str:
    """A whole file, or about its first `head` characters."""
    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("is not a text file or a gadesk session", str(path))
    return text[:head].replace("\r\n", "\n").replace("\r", "\n")


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"
