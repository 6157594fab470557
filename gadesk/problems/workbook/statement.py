"""What is to be solved in a workbook: as Excel's Solver stored it, or as the user names the cells."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from gadesk.core.errors import InputError, excerpt
from gadesk.readers.workbooks.addresses import sheet_prefix
from gadesk.readers.workbooks.book import Book

Aim = Literal["minimise", "maximise", "reach"]
INTEGER, BINARY, ALL_DIFFERENT = "integer", "binary", "all different"
RELATIONS = ("<=", "=", ">=", INTEGER, BINARY, ALL_DIFFERENT)
"""In the order of Solver's numbers for them."""
_WORDS = {"int": INTEGER, "bin": BINARY, "dif": ALL_DIFFERENT, "alldifferent": ALL_DIFFERENT}
_WORDS |= {INTEGER: INTEGER, BINARY: BINARY}
_AIMS: dict[str, Aim] = {"1": "maximise", "2": "minimise", "3": "reach"}
_SIGNS = {"≤": "<=", "≥": ">=", "==": "=", "=<": "<=", "=>": ">="}
_QUOTED = r"""'[^']*'|"[^"]*"|\[[^\]]*\]"""


class Rule(NamedTuple):
    """A constraint."""

    left: str
    relation: str
    right: str = ""
    """Only a comparison has one."""

    @staticmethod
    def read(text: str) -> "Rule":
        typed = re.fullmatch(
            r"(.*?[^\s=<>])(?:\s*=\s*|\s+is\s+|\s+)(all[ _-]?different|\w+)", text.strip(), re.I
        )
        word = re.sub(r"[ _-]", "", typed[2].lower()) if typed else ""
        signs = [each for each in re.finditer(rf"{_QUOTED}|([<>=≤≥]+)", text) if each[1]]
        if (
            typed
            and word in _WORDS
            and all(sign.start() >= len(typed[1]) and sign[1] == "=" for sign in signs)
        ):
            return Rule(typed[1], _WORDS[word])
        relation = _SIGNS.get(signs[0][1], signs[0][1]) if signs else ""
        rule = (
            Rule(text[: signs[0].start()].strip(), relation, text[signs[0].end() :].strip())
            if signs
            else None
        )
        is_chain = len(signs) > 1 and "(" not in text[: signs[1].start()]
        if rule is None or relation not in RELATIONS or not all(rule) or is_chain:
            raise InputError(
                f"{excerpt(text)} must have one of <=, = and >=, as in D2:D4 <= F2:F4, or else be cells "
                "followed by integer, binary or all different"
            )
        return rule

    def __str__(self) -> str:
        return " ".join(self).strip()


class Statement(NamedTuple):
    """Cells are written as in a formula on `sheet`."""

    sheet: str
    objective: str
    """Empty if any solution that meets the constraints will do."""
    goal: Aim
    value: float
    variables: str
    rules: tuple[Rule, ...]
    non_negative: bool
    """Whether a variable with no lower bound of its own is at least 0."""
    ignores_whole_numbers: bool = False
    """Solver was told to. gadesk keeps them all the same."""


@lru_cache(3)
def book_of(content: bytes) -> Book:
    return Book(content)


def _names_of(book: Book, scope: str | None) -> dict[str, str]:
    return {
        name.removeprefix("solver_"): formula
        for (own, name), formula in book.names.items()
        if own == scope and name.startswith("solver_")
    }


def _scopes(book: Book) -> dict[str, str | None]:
    """For each sheet with a model, the scope of its names. Some programs give them to the whole workbook."""
    shared = book.names.get((None, "solver_adj"), "").lstrip("(")
    scopes: dict[str, str | None] = {}
    for sheet in book.sheets:
        if book.names.get((sheet, "solver_adj")):
            scopes[sheet] = sheet
        elif shared.startswith(_prefixes(sheet)):
            scopes[sheet] = None
    return scopes


def _prefixes(sheet: str) -> tuple[str, ...]:
    return sheet_prefix(sheet), f"{sheet}!", f"'{sheet}'!"


def sheets_with_models(book: Book) -> list[str]:
    return list(_scopes(book))


def stored_statement(book: Book, sheet: str) -> Statement:
    names = _names_of(book, _scopes(book)[sheet])
    own_sheet = "|".join(map(re.escape, _prefixes(sheet)))

    def tidy(name: str) -> str:
        """Without the dollar signs, and the name of the sheet itself."""
        pattern = rf"(?<![\w.'\]:])(?:{own_sheet})|\$|({_QUOTED})"
        return re.sub(pattern, lambda found: found[1] or "", names.get(name, ""))

    def fault(what: str) -> InputError:
        return InputError(f"the model that Solver stored is damaged: {what}", f"sheet {sheet}")

    count = names.get("num", "0")
    if not count.isdecimal():
        raise fault("the number of constraints is no number")
    rules = []
    for number in range(1, int(count) + 1):  # Those beyond the count have been deleted.
        relation = dict(zip("123456", RELATIONS, strict=True)).get(names.get(f"rel{number}", ""))
        if relation is None or not tidy(f"lhs{number}"):
            raise fault(f"constraint {number} is missing, or is of a kind that gadesk does not know")
        right = tidy(f"rhs{number}") or "0" if relation in RELATIONS[:3] else ""
        rules.append(Rule(tidy(f"lhs{number}"), relation, right))
    goal = _AIMS.get(names.get("typ", "1"))
    if goal is None:
        raise fault("it does not say whether to minimise or maximise")
    try:
        value = float(names.get("val", "0").strip('"')) if goal == "reach" else 0.0
    except ValueError:
        raise fault("the value to reach is no number") from None
    flags = names.get("neg") == "1", names.get("rlx") == "1"
    return Statement(sheet, tidy("opt"), goal, value, tidy("adj"), tuple(rules), *flags)
