"""Reading a user's file."""

from pathlib import Path

from charset_normalizer import from_bytes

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
    # The high threshold accepts whatever decodes, as rows of digits can look like noise to the default.
    match = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None or "\0" in str(match):
        raise InputError("is not a text file or a gadesk session", str(path))
    return str(match)[:head].replace("\r\n", "\n").replace("\r", "\n")


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"
