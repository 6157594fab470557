"""Tells which names in a typed model are a table's columns, and which are parameters."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from gadesk.core.errors import excerpt
from gadesk.core.text import listed
from gadesk.formulas.advice import unknown_function
from gadesk.formulas.functions import ALL_FUNCTIONS, UNARY
from gadesk.formulas.syntax import FormulaError, Node
from gadesk.formulas.tokens import BRACKETS, flat, tokens_of

_FIRST_STAND_IN = 0xA000
"""A script that no formula uses. Its letters stand in for names that the parser could not take as one."""
_WORD = re.compile(r"[^\W\d²³][^\W²³]*")
_UNIT = re.compile(r"\s*(\(.*\)|\[.*\]|[/,].*|\sin\s.*|\s[%°]\w*)$")
_QUOTED = re.compile(r"""\[((?:[^\[\]]|\[[^\[\]]*\])+)\]|"([^"]+)"|'([^']+)'|`([^`]+)`|“([^”]+)”""")
_SYMBOL = re.compile(r"[^\W\d_]_?\d*")
_OPERATOR = re.compile(r"[-+*/^=]")
_MOST_COMPARED = 300


class DoubtfulName(FormulaError):
    """It looks like a slip, but the user may declare it a parameter."""


def _key(name: str) -> str:
    return "".join(flat(name).split())


def _without_unit(column: str) -> str:
    return _UNIT.sub("", column) or column


def as_typed(column: str) -> str:
    """A way to write a column in a model that cannot be misread."""
    if _WORD.fullmatch(column) and column.lower() not in ("and", "or", "not", "if", "in", "for", "mod"):
        return column
    return f"[{column}]" if _QUOTED.fullmatch(f"[{column}]") else f'"{column}"'


class Names:
    """Each text keeps its length when names are replaced in it, so that mistakes keep their places."""

    def __init__(self, header: Sequence[str], declared: Collection[str], *, has_header: bool) -> None:
        self._header = [name for name in header if name]
        self._declared = declared
        is_pair = not has_header and len(self._header) == 2
        self._usual = dict(zip("xy", self._header, strict=True)) if is_pair else {}
        self.columns: dict[str, str] = {}
        """The column for each name that stands for one."""
        self.parameters: dict[str, Node] = {}
        """Each with the place where it first occurs."""
        self._stand_ins: dict[str, str] = {}

    def restored(self, message: str) -> str:
        return message.translate({ord(letter): column for column, letter in self._stand_ins.items()})

    def with_stand_ins(self, text: str) -> str:
        """With one letter for each column that is in quotes or brackets, or whose name is not one word."""

        def letter(column: str, width: int) -> str:
            own = self._stand_ins.setdefault(column, chr(_FIRST_STAND_IN + len(self._stand_ins)))
            self.columns[own] = column
            return own.center(width)

        def unquoted(found: re.Match[str]) -> str:
            inside = next(filter(None, found.groups()))
            matching = self._matching(found[0], found) or self._matching(inside, found)
            matching = matching or self._matching(inside, found, any_case=True)
            return letter(matching, len(found[0])) if matching else found[0]

        phrases = [phrase for each in self._header for phrase in (each, _without_unit(each))]
        phrases = [each for each in phrases if not _WORD.fullmatch(each) and _WORD.search(each)]
        # A name such as "Time [s]" holds brackets, and may itself stand in brackets.
        text = _QUOTED.sub(lambda found: found[0] if _follows_word(found) else unquoted(found), text)
        for phrase in sorted(phrases, key=len, reverse=True):
            pieces = re.findall(r"\w+|\S", phrase)
            if pieces[0].casefold() not in text.casefold() or self._could_be_formula(phrase):
                continue
            pattern = r"(?<![^\W\d])" + r"\s*".join(map(re.escape, pieces)) + r"(?!(?<=\w)\w)"
            for found in re.finditer(pattern, text, re.IGNORECASE):
                column = self._matching(found[0], found) or self._matching(found[0], found, any_case=True)
                if column:
                    text = text[: found.start()] + letter(column, len(found[0])) + text[found.end() :]
        text = _QUOTED.sub(unquoted, text)
        known = {word.casefold() for word in (*self._header, *self.columns)}
        for found in _QUOTED.finditer(text):  # Brackets may also group a part of the formula.
            inside = next(filter(None, found.groups()))
            words = {word.casefold() for word in _WORD.findall(inside)}
            if words and not words & known and not _OPERATOR.search(inside):
                raise self._no_column(Node("text", inside, *found.span()))
        return text

    def _could_be_formula(self, phrase: str) -> bool:
        """Beside a column t, "t/s" may be meant as a quotient, so such a name needs brackets."""
        words = _WORD.findall(phrase)
        return bool(_OPERATOR.search(phrase)) and any(word in self._header for word in words)

    def _matching(self, name: str, place: Node | re.Match[str], *, any_case: bool = False) -> str:
        """The column of this name, with or without its unit."""
        if name in self._header:
            return name
        same = str.casefold if any_case else str
        for shortened in (str, _without_unit):
            found = [each for each in self._header if same(_key(shortened(each))) == same(_key(name))]
            if len(found) > 1:
                span = (place.start, place.end) if isinstance(place, Node) else place.span()
                choices = " or ".join(map(as_typed, found[:4]))
                raise FormulaError(f"{excerpt(name)} could be several columns; write {choices}", *span)
            if found:
                return found[0]
        return self._usual.get(name, "")

    def read(self, text: str, *, has_parameters: bool) -> None:
        """Sorts the names of a text that has its stand-ins."""
        words = dict.fromkeys([*filter(_WORD.fullmatch, self._header), *self._declared, *self.columns])
        tokens = tokens_of(text, words, 0, sheet=False)
        unsure: list[Node] = []
        has_column = False
        indices = _indices(tokens)
        for token, after in pairwise(tokens):
            name = token.text
            if token.kind == "text":
                raise self._no_column(token)
            if token.kind != "name" or name in indices:
                continue
            if name in self._declared and has_parameters:
                self.parameters.setdefault(name, token)
            elif _is_called(token, after):
                continue
            elif column := self.columns.get(name) or self._matching(name, token):
                self.columns[name] = column
                has_column = True
            elif name.lower() in (*UNARY, "pi", "π") or (name == "e" and after.kind == "^"):
                continue
            elif len(name) > 1 and (column := self._matching(name, token, any_case=True)):
                self.columns[name] = column
                has_column = True
            elif after.kind == "(" and after.start == token.end and len(name) > 2 and name.isalpha():
                raise self._no_function(token)
            elif after.kind == "^" and name.endswith("e") and _SYMBOL.fullmatch(name[:-1]):
                raise self._doubt(token, f"write {name[:-1]} e with a space for a product")
            else:
                unsure.append(token)
        used = set(self.columns.values())
        for token in unsure:
            column = self._matching(token.text, token, any_case=True)
            if has_parameters and (not column or column in used):
                self.parameters.setdefault(token.text, token)
            elif not column:
                raise self._no_column(token)
            elif has_parameters and has_column:
                raise self._doubt(token, f"write {as_typed(column)} if you mean that column")
            else:
                self.columns[token.text] = column
        self._check_gamma(tokens)

    def _check_gamma(self, tokens: Sequence[Node]) -> None:
        """It is the name of a function, and a common one for a parameter too."""
        for place, (token, after) in enumerate(pairwise(tokens)):
            if token.text.lower() != "gamma" or token.text in self._declared or not _is_called(token, after):
                continue
            names = {each.text for each in _bracketed(tokens[place + 1 :])}
            if names & self.columns.keys() or token.text in (*self.parameters, *self.columns):
                advice = f"write {token.text} * ( ) for a product, or tgamma( ) for the gamma function"
                raise token.fault(f"{token.text}( ) could mean two things; {advice}")

    def check_parameters(self) -> None:
        """Refuses one that looks like a slip for a column, since the fit would go on without a sign of it."""
        for name, token in self.parameters.items():
            if name in self._declared:
                continue
            for own in self.columns:
                before, after = name.removesuffix(own), name.removeprefix(own)
                if before != name and _SYMBOL.fullmatch(before):
                    raise self._doubt(token, f"write {before} {own} with a space for a product")
                if after != name and after in self.parameters and len(after) == 1:
                    raise self._doubt(token, f"write {own} {after} with a space for a product")
            for column in self._header[:_MOST_COMPARED]:
                if _is_slip(name, _without_unit(column), is_used=column in self.columns.values()):
                    raise self._doubt(token, f"write {as_typed(column)} if you mean that column")

    @property
    def choices(self) -> str:
        return listed(list(map(as_typed, self._header)))

    def _doubt(self, token: Node, advice: str) -> FormulaError:
        cause = (
            f"{excerpt(token.text)} is not a column; {advice}. If it is a parameter, give it another name "
            "or list it among the variables"
        )
        return DoubtfulName(cause, token.start, token.end)

    def _no_column(self, token: Node) -> FormulaError:
        return token.fault(f"{excerpt(token.text)} is not a column; the table has {self.choices}")

    def _no_function(self, token: Node) -> FormulaError:
        advice = f"write out its formula or, if it is a parameter, write {token.text} * ( )"
        reason = unknown_function(token).reason
        return token.fault(reason if reason.endswith("?") else f"{reason.partition('; ')[0]}; {advice}")


def _is_called(token: Node, after: Node) -> bool:
    is_product = token.text.lower() == "gamma" and after.start > token.end
    return token.text.lower() in ALL_FUNCTIONS and after.kind in ("(", "{") and not is_product


def _bracketed(tokens: Sequence[Node]) -> Iterator[Node]:
    """From the first, which opens a bracket, to where that closes."""
    depth = 0
    for token in tokens:
        depth += (token.kind in BRACKETS) - (token.kind in BRACKETS.values())
        if not depth:
            return
        yield token


def _indices(tokens: Sequence[Node]) -> set[str]:
    """The names that a sum or product runs over."""
    if not any(
        token.text.lower() in ("sum", "prod", "product") or token.kind in ("∑", "∏") for token in tokens
    ):
        return set()
    kinds = [token.kind for token in tokens]
    patterns = ([",", "name", ",", "number", ","], ["for", "name"], ["{", "name", "=="])
    return {
        tokens[place + 1].text
        for place in range(len(tokens))
        if any(kinds[place : place + len(pattern)] == pattern for pattern in patterns)
    }


def _follows_word(found: re.Match[str]) -> bool:
    return found[0][0] == "[" and bool(re.search(r"\w\s*$", found.string[: found.start()]))


def _is_slip(name: str, column: str, *, is_used: bool) -> bool:
    typed, own = _key(name).casefold(), _key(column).casefold()
    if typed == own or (is_used and typed.startswith(own)):  # Such as T beside t, or rate_max beside rate.
        return False
    stems = [re.fullmatch(r"(\D+)\d+", each) for each in (_key(name), _key(column))]
    if stems[0] and stems[1] and stems[0][1] == stems[1][1] and not typed.endswith("0"):
        return True
    if len(typed) < 3:
        return not is_used and typed in ("x", "t") and own.startswith(typed) and name.islower()
    likeness = SequenceMatcher(None, typed, own).ratio()
    if sorted(typed) == sorted(own) or likeness >= (0.8 if is_used else 0.75):
        return True
    return not is_used and (own.startswith(typed) or typed in re.split(r"[\W_]+", column.casefold()))
