"""Finds results in what a program prints, with numbers as C, Fortran and Europeans write them."""

import codecs
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted
from gadesk.readers.numbers import parse_number

_MOST_READ = 32_000_000
_NO_VALUE = r"(?:nan[qs]?|inf(?:inity)?)(?![^\W\d])|1[.,]#\w+|\*{3,}"
_HEXADECIMAL = r"0x[\da-f]+\.?[\da-f]*p[+-]?\d+"
_EXPONENT = r"(?:[edq][+-]?\d+|[+-]\d{3}(?![\d.,]))?"
"""Fortran leaves out the letter of an exponent that has three digits."""
_DIGITS = {
    "point": r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![\d.])|\d+\.?\d*|\.\d+",
    "comma": r"\d+(?:[.'\u00a0\u202f]\d{3}(?!\d))*,\d+|\d+(?:\.\d{3}){2,}|\d+\.?\d*|\.\d+",
    "auto": r"\d+(?:[.,]\d+|['\u00a0\u202f]\d{3}(?!\d))*\.?|\.\d+",
}
_NUMBERS = {
    decimal: re.compile(
        rf"[+-]?(?:{_NO_VALUE}|{_HEXADECIMAL}|(?P<digits>{digits}){_EXPONENT})", re.IGNORECASE
    )
    for decimal, digits in _DIGITS.items()
}
_UNIT = r"\([^()\n]*\)|\[(?![-+\d.,eE ]+\](?! *[=:]))[^\[\]\n]*\]"
"""Anything in brackets but a list of numbers."""
_FILLER = re.compile(rf"""(?:[ \t:=>"'|]|\.{{2,}}|{_UNIT}|\b(?:is|was)\b)*[,;\[]? *""")
_DECORATION = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]|^\[1\] ", re.MULTILINE)
"""A terminal's colours, and the index with which R begins a line."""


class NotFound(Exception):
    """The call gave no usable result, and counts as failed."""


class Found(NamedTuple):
    value: float
    line: str
    """Where it stood, for someone who checks that it is the right one."""


def read_output(path: Path, most: int = _MOST_READ) -> str:
    """The end of a file that a program wrote."""
    with path.open("rb") as file:
        is_wide = file.read(2) == codecs.BOM_UTF16_LE  # As PowerShell writes.
        file.seek(max(0, file.seek(0, os.SEEK_END) - most) // 2 * 2)
        content = file.read(most + 1)
    try:
        text = content.decode("utf-16-le" if is_wide else "utf-8")
    except UnicodeError:
        text = content.decode("utf-16-le" if is_wide else "cp1252", "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("−", "-").replace("\0", "")
    return _DECORATION.sub("", text.removeprefix("\ufeff"))


def named_result(text: str, name: str, decimal: str = "auto") -> Found:
    """The number after the last mention of a name that has one, or the last in the column below it."""
    words = r"[ \t]+".join(map(re.escape, name.split()))
    pattern = (r"(?<!\w)" if name[0].isalnum() else "") + words + (r"(?!\w)" if name[-1].isalnum() else "")
    for flags in (re.NOFLAG, re.IGNORECASE):
        for mention in reversed(list(re.finditer(pattern, text, flags))):
            start, end = text.rfind("\n", 0, mention.start()) + 1, text.find("\n", mention.end())
            end = len(text) if end < 0 else end
            line = text[start:end].strip()
            filler = _FILLER.match(text, mention.end(), end)
            assert filler is not None
            written = _NUMBERS[decimal].match(text, filler.end(), end)
            if written:
                return Found(_value(written, text, decimal), line)
            below = _in_column(text, line, end, re.compile(pattern, flags), decimal)
            if below is not None:
                return below
            if "=" in filler[0] or ":" in filler[0]:  # An earlier mention would be an unfinished result.
                raise NotFound(f"no number follows {excerpt(name)} in the line {excerpt(line)}")
    raise NotFound(f"its output has no number after {excerpt(name)}")


def _in_column(text: str, header: str, end: int, name: re.Pattern[str], decimal: str) -> Found | None:
    for separator in (";", "\t", r"\|", ",", r"\s{2,}", r"\s+"):
        headings = re.split(separator, header.lstrip("#% "))
        places = [place for place, cell in enumerate(headings) if name.match(cell.strip(' "'))]
        if not places or (len(headings) == 1 and not name.fullmatch(header.strip('#%:=" '))):
            continue
        own_decimal = "point" if separator == "," and len(headings) > 1 else decimal
        last = None
        for line in re.compile(r"[^\n]+").finditer(text, end):
            if not line[0].strip("-=+|: \t"):  # A rule under the headings.
                continue
            cells = re.split(r"\s+" if separator.startswith(r"\s") else separator, line[0].strip())
            cell = cells[places[0]].strip(' "') if len(cells) == len(headings) else ""
            written = _NUMBERS[own_decimal].fullmatch(cell)
            if written is None:
                break
            last = written, line[0].strip()
        if last is not None:
            return Found(_value(last[0], text, own_decimal), last[1])
    return None


def unnamed_results(text: str, count: int, decimal: str = "auto") -> list[Found]:
    """The only numbers in the output, or those of a last line that holds nothing else."""
    last_line = text.strip().rpartition("\n")[2]
    for own in (decimal, "point") if decimal == "auto" else (decimal,):
        pattern = re.compile(rf"(?:(?<![\w.])|(?<=\d)(?=-)){_NUMBERS[own].pattern}", re.IGNORECASE)
        is_bare = not pattern.sub("", last_line).strip(" \t,;|[]()")
        for part in (last_line, text) if is_bare else (text,):
            # A row of stars is more often a banner than a number that did not fit.
            numbers = [each for each in pattern.finditer(part) if "*" not in each[0] or part is last_line]
            if len(numbers) == count and not any(_is_list(each) for each in numbers):
                return [Found(_value(each, text, own), _line_of(each)) for each in numbers]
    if not text.strip():
        raise NotFound("it printed nothing")
    raise NotFound(
        f"its output does not end in a line of just {counted(count, 'number')}, so name the results"
    )


def _line_of(written: re.Match[str]) -> str:
    text = written.string
    return text[text.rfind("\n", 0, written.start()) + 1 :].partition("\n")[0].strip()


def _is_list(written: re.Match[str]) -> bool:
    """Whether its commas can only stand between numbers, as in 1.5,2.5."""
    try:
        parse_number(written["digits"] or "0", comma_is_decimal=True)
    except InputError:
        return "," in written["digits"]
    return False


def _value(written: re.Match[str], text: str, decimal: str) -> float:
    whole, digits = written[0].lower(), written["digits"]
    if digits is None and "0x" not in whole:
        raise NotFound(f"it gave {excerpt(written[0])} in place of a number")
    try:
        if digits is None:
            return float.fromhex(whole)
        if _is_list(written):
            return _value(_NUMBERS["point"].match(whole) or written, text, "point")
        exponent = whole.partition(digits)[2].lstrip("edq")
        value = float(
            f"{'-' if whole[0] == '-' else ''}{_plain(digits, text, decimal, exponent)}e{exponent or 0}"
        )
    except InputError:
        raise
    except (ValueError, OverflowError):
        value = math.nan
    if not math.isfinite(value):
        raise NotFound(f"it gave {excerpt(written[0])}, which is not a usable number")
    return value


def _plain(digits: str, text: str, decimal: str, exponent: str) -> str:
    """With a decimal point, and no marks between thousands."""
    digits = re.sub(r"['\u00a0\u202f]|\.$", "", digits)
    if decimal == "point":
        return digits.replace(",", "")
    if decimal == "auto" and not exponent and re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        has_commas = re.search(r"(?<![\d,.])(0,\d+|\d+,(\d{1,2}|\d{4,}))(?![\d,.])", text)
        if not has_commas:
            readings = f"{digits.replace(',', '')} or {digits.replace(',', '.')}"
            cause = f"the program printed {digits}, which could mean {readings}; set it to point or comma"
            raise InputError(cause, "problem.decimal")
    if decimal == "comma" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) and not exponent:
        return digits.replace(".", "")
    marks = re.findall("[.,]", digits)
    if not marks or marks.count(marks[-1]) > 1:
        if marks and not re.fullmatch(r"\d{1,3}([.,]\d{3})+", digits):  # A date or a version.
            raise ValueError(digits)
        return re.sub("[.,]", "", digits)
    head, _, tail = digits.rpartition(marks[-1])
    return f"{re.sub('[.,]', '', head)}.{tail}"


def results_in(text: str, names: Sequence[str], count: int, decimal: str) -> list[Found]:
    if names:
        return [named_result(text, name, decimal) for name in names]
    return unnamed_results(text, count, decimal)
