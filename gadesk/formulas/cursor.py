"""A place among a formula's tokens, and the messages for a token that does not belong there."""

import re

from gadesk.core.errors import excerpt
from gadesk.core.text import shorten
from gadesk.formulas.syntax import Counts, FormulaError, Node
from gadesk.formulas.tokens import BRACKETS, are_joined_digits, could_be_thousands, is_python, tokens_of

DEEPEST_NESTING = 60
_ADVICE = {
    "number": "write * for times, ^ for a power, and a long number without spaces",
    ":": "a range with : only picks parts of a variable with a count; list other values one by one",
    "~": "there is no factorial; before a condition, this sign means 'not'",
    "…": "write out every term, or use a sum such as sum(x[i], i, 1, 10)",
    "?": "write a choice between a and b as if(condition, a, b)",
}


class Cursor:
    def __init__(self, formula: str, counts: Counts, start: int) -> None:
        self.formula = formula
        self.counts = counts
        self.from_sheet = formula[start:].lstrip().startswith("=")
        self.from_python = is_python(formula)
        self.tokens = tokens_of(formula, counts, start, sheet=self.from_sheet)
        self.at = 1 if self.from_sheet else 0
        self.depth = 0

    @property
    def next(self) -> Node:
        return self.ahead(0)

    @property
    def last(self) -> Node:
        return self.tokens[self.at - 1]

    def ahead(self, steps: int) -> Node:
        return self.tokens[min(self.at + steps, len(self.tokens) - 1)]

    def take(self, *kinds: str) -> Node | None:
        if self.next.kind not in kinds:
            return None
        self.at += 1
        return self.last

    def expect(self, kind: str, wanted: str) -> Node:
        token = self.take(kind)
        if token is not None:
            return token
        if self.next.kind == "," and self.joins_digits(self.at):
            raise self.comma_doubt(self.at, in_list=False)
        found = "the formula ends" if self.next.kind == "end" else f"there is {excerpt(self.next.text)}"
        advice = f"; {_ADVICE[self.next.kind]}" if self.next.kind in _ADVICE else ""
        raise self.next.fault(f"{wanted} should come here, but {found}{advice}")

    def close(self, opening: Node) -> Node:
        closing = BRACKETS.get(opening.kind, opening.kind)
        return self.expect(closing, f"a closing bracket {closing}")

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise self.next.fault(f"the formula is nested more than {DEEPEST_NESTING} deep")

    def joined(self, kind: str, parts: list[Node], text: str = "") -> Node:
        return Node(kind, text, parts[0].start, self.last.end, parts)

    def since(self, first: Node) -> Node:
        """What has been read from this token on, as it was typed, to mark and to quote."""
        text = shorten(self.formula[first.start : self.last.end], 30)
        return Node("typed", text, first.start, self.last.end)

    def enclosed(self) -> list[Node]:
        """The tokens within the bracket that comes next."""
        depth = 0
        for place in range(self.at, len(self.tokens)):
            kind = self.tokens[place].kind
            depth += (kind in BRACKETS) - (kind in BRACKETS.values())
            if depth == 0:
                return self.tokens[self.at + 1 : place]
        return self.tokens[self.at + 1 :]

    def joins_digits(self, comma: int) -> bool:
        return comma > 0 and are_joined_digits(*self.tokens[comma - 1 : comma + 2])

    def comma_doubt(self, comma: int, *, in_list: bool) -> FormulaError:
        before = self.tokens[comma - 1]
        digits = re.compile(r"[0-9]+(?:,[0-9]+)+(?:\.[0-9]+)?").match(self.formula, before.start)
        typed = digits[0] if digits else f"{before.text},{self.tokens[comma + 1].text}"
        groups = typed.split(",")
        readings = []
        if could_be_thousands(*groups[:2]):
            readings.append(f"{''.join(groups)} if the comma marks thousands")
        if len(groups) == 2 and "." not in typed:
            readings.append(f"{'.'.join(groups)} if it is a decimal comma")
        if in_list or not readings:
            readings.append(f"{', '.join(groups)} with a space for separate values")
        cause = f"the comma in {typed} is unclear; write {', or '.join(readings)}"
        return FormulaError(cause, before.start, before.start + len(typed))
