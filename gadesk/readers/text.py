"""Reading a user's file."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from gadesk.core.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LARGEST_FILE = 500_000_000
_BLOCK = 65_536
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


Stamp = tuple[int, int] | None


def stamp_of(path: Path | None) -> Stamp:
    """When a file was written, and its size. None if it is not there."""
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except (OSError, ValueError):
        return None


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
    text = _decoded(read_bytes(path))[0]
    if text is None or "\0" in text:
        raise InputError("is not a text file or a gadesk session", str(path))
    text = text[:head]
    if "\r" not in text:
        return text
    return "".join(block.replace("\r\n", "\n").replace("\r", "\n") for block in blocks_of(text))


def blocks_of(text: str, *, keep_quoted: bool = False) -> Iterator[str]:
    """Stretches of whole lines, on each of which work holds the GIL only briefly.

    With `keep_quoted`, none ends between two quotation marks.
    """
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        is_open = keep_quoted and text.count('"', start, end) % 2 == 1
        while is_open and end < len(text):
            counted, quote = end, text.find('"', end)
            end = len(text) if quote < 0 else text.find("\n", quote) + 1 or len(text)
            is_open = text.count('"', counted, end) % 2 == 0
        yield text[start:end]
        start = end


def _decoded(content: bytes) -> tuple[str | None, str]:
    """The text and its encoding."""
    if not content or content in _MARKS:  # The library would warn that it cannot decode nothing.
        return "", "utf-8"
    from bs4.dammit import UnicodeDammit  # It would slow every start.

    found = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    return found.unicode_markup, found.original_encoding or "utf-8"


def encoded_like(path: Path, text: str) -> bytes:
    """In this file's encoding, with any byte-order mark. If that lacks a character, in UTF-8 with one."""
    content = read_bytes(path)
    mark = next(filter(content.startswith, _MARKS), b"")
    try:
        return mark + text.encode("ascii" if content.isascii() else _decoded(content)[1])
    except (UnicodeError, LookupError):
        return text.encode("utf-8-sig")


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"
