"""What the words in a knapsack file say about which numbers are the weights."""

import re
from typing import NamedTuple

from gadesk.core.errors import excerpt
from gadesk.readers.numbers import NumberFile

WEIGHT, VALUE, EITHER = "weight", "value", "either"
_ROLES = {
    WEIGHT: r"w|wi|wts?|wgt|weights?|sizes?|mass(es|e)?|vol(umes?)?|kg|loads?|gewichte?|poids|pesos?",
    VALUE: r"[vp]i?|vals?|values?|profits?|worth|benefits?|gains?|utility|scores?|rewards?|revenues?"
    r"|werte?|nutzen|gewinn|valeurs?|valor(es|e)?",
    EITHER: r"costs?|prices?|preise?|kosten|prix",  # A weight beside a value, and a value beside a weight.
}
_FILLER = re.compile(r"id|items?|no|nr|index|number|[ij]|and|the|of|in|all")
_TOTAL = re.compile(r"\b(max\w*|total|best|optim\w+) (the )?\w+|\w+ (limit|capacity)\b")
_DESCRIBES = re.compile(r"\b(each|per|lines?|rows?|columns?|format|then|pairs?|followed)\b")


def role_of(word: str) -> str:
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, word)), "")


class Heading(NamedTuple):
    line: int
    text: str
    roles: list[str]
    """For each word that may name some numbers; empty for an unknown one."""


def heading_of(line: int, text: str) -> Heading:
    plain = _TOTAL.sub(" ", text[:200].lower().replace("_", " "))
    without_units = re.sub(r"(?<=\w) ?(\([^ ,)]*\)|\[[^ ,\]]*\])| in \w+", " ", plain)
    words = re.findall(r"[^\W\d]+", without_units)
    return Heading(line, text, [role_of(word) for word in words if not _FILLER.fullmatch(word)])


def _headings(file: NumberFile) -> list[Heading]:
    return [heading_of(*each) for each in sorted([*file.texts[:20], *file.comments[:40]])]


def _blocks(file: NumberFile, start: int) -> list[Heading]:
    """The headings below the counts that name just one kind of number."""
    below = [each for each in _headings(file) if each.line > file.rows[start - 1].line]
    return [each for each in below if len(each.roles) == 1 and each.roles[0]]


def has_blocks(file: NumberFile, start: int) -> bool:
    """Whether the values and the weights each stand under a heading of their own."""
    blocks = _blocks(file, start)
    is_two = len(blocks) == 2 and blocks[0].roles != blocks[1].roles
    return is_two and start < len(file.rows) and blocks[0].line <= file.rows[start].line < blocks[1].line


def first_role(first: str, second: str) -> str:
    """What the first of two names stands for. One that is known settles the other."""
    if first == second:
        return ""
    return first if first in (WEIGHT, VALUE) else {WEIGHT: VALUE, VALUE: WEIGHT}.get(second, "")


class Order(NamedTuple):
    weights_first: bool
    notes: list[str]
    doubt: str = ""
    """Says which heading names the numbers and yet leaves their order open."""


def order_of(file: NumberFile, start: int) -> Order:
    """Whether the weights come first in the items from the row `start` on."""
    counts, items = file.rows[start - 1].line, file.rows[start].line
    above = [each for each in _headings(file) if each.line <= items]
    first = ""
    if has_blocks(file, start):
        first = first_role(*(each.roles[0] for each in _blocks(file, start)))
    for line, text, roles in reversed(above):
        known = [role for role in roles if role]
        if len(roles) == 2 and (line > counts or len(known) == 2):
            first = first or first_role(*roles)
        elif len(set(known)) > 1 and (line > counts or len(roles) <= 4 or _DESCRIBES.search(text.lower())):
            last = known[-1]  # An earlier W may be the capacity.
            first = first or first_role(next(role for role in reversed(known) if role != last), last)
    alone = [each for each in _headings(file) if each.roles in ([WEIGHT], [VALUE])]
    if not first and len({each.roles[0] for each in alone}) == 2:
        first = alone[0].roles[0]
    elif not first and alone and counts < alone[0].line and file.widths[start] != 2:
        names = [alone[0].roles[0], ""]
        first = first_role(*(names if alone[0].line <= items else names[::-1]))
    if first == WEIGHT:
        return Order(True, ["The weights come before the values, as the heading says."])
    headings = [each for each in above if _heads_items(each, counts, int(file.widths[start]))]
    unclear = headings or [each for each in above if any(each.roles)]
    if first or not unclear:
        return Order(False, [])
    line, text, _ = unclear[-1]
    doubt = f"{excerpt(text)} on line {line} does not say which numbers are the weights"
    note = f"{doubt}, so the values are taken to come first. The layout weights_first reverses that."
    return Order(False, [note], f"the heading {doubt}" if headings else "")


def _heads_items(heading: Heading, counts: int, width: int) -> bool:
    """Above the counts, unknown words are more likely a title or the names of the counts."""
    if heading.line > counts:
        return len(heading.roles) == 2 or len(heading.roles) == width == 3
    return len(heading.roles) == 2 and all(heading.roles)
