"""The lines of a model: their comments and labels, and where one statement ends."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gadesk.formulas.syntax import FormulaError

_QUOTED = r"""(?<![\w)\]}'.])'[^'\n]*'|"[^"\n]*"|“[^”\n]*”"""
"""An apostrophe after a name or a bracket is a transpose, and opens no text."""
_QUOTED_OR_COMMENT = re.compile(
    _QUOTED + r"|(?P<comment>#(?![A-Z/0]+[!?]|N/A).*|^[ \t]*(?:%|//).*|(?<=;)[ \t]*%.*)", re.MULTILINE
)
_UNFINISHED = re.compile(r"(?:[-+*/^=<>:]|\.\.\.|\b(?:and|or))\s*$")
_GOES_ON = re.compile(r"\s*(?:[+*/^<>≤≥]|(?:for|and|or)\b[^:]*$)")
_SUBJECT_TO = re.compile(r"\s*(?:(?:subject to\b|such that\b|s\.\s?t\.):?)?\s*", re.IGNORECASE)
_LABEL = re.compile(
    r"""(?:"(?P<quoted>[^"]+)"|(?P<plain>\w(?:[\w \-'’/&.,%$€£+]|\([^():<>=]*\)){0,100}?))"""  # noqa: RUF001
    r"(?:\[[\w\s,]*\])?\s*(?::(?!=)|(?=(?:\{\s*\w+|\bfor(?: each| all| every)? \w+) (?:in|∈) [^<>]*:))"
)
_LOOP = re.compile(r"for(?:all|each)?\b(?![\w ]{4,}:)|for(?: ?each| ?all| every| \w+ in)\b", re.IGNORECASE)


def without_comments(text: str) -> str:
    """Spaces take their place, so that a mistake is still marked where it is."""
    return _QUOTED_OR_COMMENT.sub(lambda found: " " * len(found[0]) if found["comment"] else found[0], text)


def is_comment(text: str) -> bool:
    return not without_comments(text).strip()


def open_brackets(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


class Statement(NamedTuple):
    line: int
    """Its first, from 0."""
    text: str


def statements_in(text: str) -> list[Statement]:
    """A statement goes on while a bracket is open, or across an operator. Comments stay with the next one."""
    lines = text.splitlines()
    plain = list(map(without_comments, lines))
    spans: list[list[int]] = []
    so_far = ""
    for number, line in enumerate(plain):
        if not lines[number].strip():
            continue
        is_whole = so_far.strip() and open_brackets(so_far) <= 0 and not _UNFINISHED.search(so_far[-200:])
        if not spans or (is_whole and not _GOES_ON.match(line)):
            spans.append([number, number])
            so_far = ""
        spans[-1][1] = number
        so_far += line.rstrip()
    if len(spans) > 1 and not so_far.strip():
        spans[-2:] = [[spans[-2][0], spans[-1][1]]]
    return [Statement(first, "\n".join(lines[first : last + 1])) for first, last in spans]


def label_of(constraint: str) -> tuple[str, int]:
    """Its label, if it has one, and where the rest of it begins."""
    opening = _SUBJECT_TO.match(constraint)
    start = opening.end() if opening else 0
    found = None if _LOOP.match(constraint, start) else _LABEL.match(constraint, start)
    # The colon may belong to a word in quotes, as in not 'A: steel' = grade.
    if not found or any(each.start() < found.end() < each.end() for each in re.finditer(_QUOTED, constraint)):
        return "", start
    return (found["quoted"] or found["plain"]).strip(), found.end()


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Says which formula a mistake lies in, unless it lies in another one that this one uses."""
    try:
        yield
    except FormulaError as error:
        raise FormulaError(error.reason, error.start, error.end, error.place or place) from None
