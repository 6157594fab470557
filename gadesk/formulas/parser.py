"""Parses a formula as people type or paste it. Nothing is ever passed to Python's `eval`.

Where the programs that it may come from would give different values, the parser asks.
"""

import re

from gadesk.formulas.operands import OperandParser
from gadesk.formulas.syntax import COMPARISONS, Counts, FormulaError, Matrix, Node

LONGEST_FORMULA = 20_000
_CONDITIONS = re.compile(r"\b(?:subject to|such that|s\.t\.)", re.IGNORECASE)


class _Parser(OperandParser):
    def expression(self) -> Node:
        self.deeper()
        node = self._logic("or")
        if self.take("if"):
            condition = self._logic("or")
            self.expect("else", "'else'")
            node = self.joined("call", [node, condition, self.expression()], "if")
            node = node._replace(parts=[condition, node.parts[0], node.parts[2]])
        self.depth -= 1
        return node

    def condition(self) -> Node:
        return self._logic("or")

    def statement(self) -> Node:
        """A formula with any clauses before or after it, such as `for each i in staff`."""
        clauses = []
        if self.next.kind == "for" or (self.next.kind == "{" and self.at_clause(1)):
            clauses = self.clauses()
            self.take(":", ",")
        body = self.range_from(self.expression())
        return self.loop(body, clauses + self.trailing_clauses())

    def _logic(self, word: str) -> Node:
        parts: list[Node] = []
        while not parts or self.take(word):
            parts.append(self._logic("and") if word == "or" else self._negation())
        return parts[0] if len(parts) == 1 else self.joined(word, parts)

    def _negation(self) -> Node:
        negations = 0
        while not self.at_logical_function() and self.take("not"):
            negations += 1
        parts = [self.sum()]
        while sign := self.take(*COMPARISONS):
            parts += [sign, self.sum()]
        node = parts[0] if len(parts) == 1 else self.joined("comparison", parts)
        if self.next.kind == "not" and self.ahead(1).kind == "in":
            self.at += 1
            negations += 1
        if self.take("in"):
            if self.next.kind in ("end", ","):
                raise self.last.fault("a number has no unit here; put the unit in a comment, after a #")
            node = self.joined("member", [node, self.members()])
        if self.from_sheet and len(parts) > 3:
            raise node.fault(
                "a spreadsheet does not read a < b < c as two comparisons; write AND(a < b, b < c) if "
                "both must hold, or (a < b) < c to compare the first result with c"
            )
        return self.joined("not", [node]) if negations % 2 else node

    def sum(self) -> Node:
        parts = [self.product()]
        while sign := self.take("+", "-"):
            parts += [sign, self.product()]
        return self._chain(parts)

    def _chain(self, parts: list[Node]) -> Node:
        return parts[0] if len(parts) == 1 else self.joined("chain", parts)

    def product(self) -> Node:
        depth = self.depth
        parts = [self._signed()]
        while True:
            after = self.next
            if after.kind == "%" and not self.from_python:
                raise after.fault(
                    "% could mean two things; for 5 per cent write 0.05, and for a remainder write mod "
                    "in place of %"
                )
            if self.take("*", "/"):
                self._multiply(parts, after, self._signed())
            elif self.take("%", "mod"):
                parts += [after._replace(kind="%"), self._signed()]
            elif self.take("//"):
                self.deeper()
                quotient = self._chain([*parts, after._replace(kind="/"), self._signed()])
                parts = [quotient.call("floor", quotient)]
            elif self.take("@"):
                self.deeper()
                parts = [self.joined("call", [self._chain(parts), self._signed()], "dot")]
            elif self.at_factor():
                # Only a plain fraction with a space after it, as in 4/3 pi, is beyond doubt.
                spaced = self.last.end < after.start
                fraction = [part.kind for part in parts[-3:]] == ["number", "/", "number"]
                if len(parts) > 1 and parts[-2].kind == "/" and not (fraction and spaced):
                    raise after.fault(
                        "this could belong above or below the /; write a/(b*c) to put it below, or "
                        "a/b*c to put it above"
                    )
                self._multiply(parts, after._replace(kind="*", text=""), self._signed())
            else:
                self.depth = depth
                return self._chain(parts)

    def _multiply(self, parts: list[Node], sign: Node, factor: Node) -> None:
        """In c' x, x' Q x and A x the product is that of matrices. In A * x it could be NumPy's."""
        left = parts[-1]
        last = left.parts[-1] if left[:2] == ("call", "dot") else left
        is_product = left[:2] == ("call", "transpose")
        if self._rank(last) == 2 and self._rank(factor) == 1:
            is_product |= not sign.text or last is not left
        if is_product and sign.kind == "*" and (len(parts) == 1 or parts[-2].kind == "*"):
            self.deeper()
            parts[-1] = self.joined("call", [left, factor], "dot")
        else:
            parts += [sign, factor]

    def _rank(self, node: Node) -> int:
        count = self.counts.get(node.text) if node.kind == "name" else None
        return 2 if isinstance(count, Matrix) else int(bool(count))

    def _signed(self, *, after_power: Node | None = None, negated: bool = False) -> Node:
        self.deeper()
        sign = self.take("-", "+", "~")
        if sign:
            node = self._signed(after_power=after_power, negated=negated or sign.kind == "-")
            if sign.kind != "+":
                node = Node("negate" if sign.kind == "-" else "not", "", sign.start, node.end, [node])
        else:
            node = self._power(after_power, negated=negated)
        self.depth -= 1
        return node

    def _power(self, earlier: Node | None, *, negated: bool) -> Node:
        """`earlier` is the ^ whose exponent this is."""
        first = self.next
        base = self.operand()
        if self.take("°"):
            base = base.call("radians", base)
        if self.from_sheet and self.take("%"):
            base = self._chain([base, base.made("/"), base.made("number", "100")])
        typed_base = self.since(first).text
        sign = self.take("^")
        if sign is None:
            return base
        is_raised = self.next.start == sign.start
        if earlier and not is_raised and (earlier.text, sign.text) != ("**", "**"):
            raise sign.fault(
                "Excel and MATLAB work out a^b^c from the left, but algebra from the right; write "
                "(a^b)^c or a^(b^c)"
            )
        if self.from_python and sign.text == "^" and not is_raised:
            raise sign.fault("in Python, ^ is not a power; write ** for a power, or != for 'exclusive or'")
        start = self.next
        exponent = self._signed(after_power=sign)
        power = self.since(start).text
        is_odd = exponent.kind == "number" and float(exponent.text) % 2 == 1
        if negated and self.from_sheet and not is_odd and not is_raised:
            raise self.since(first).fault(
                f"a spreadsheet applies the minus before the power, but algebra after it; write "
                f"(-{typed_base})^{power} for the spreadsheet's meaning, or -({typed_base}^{power})"
            )
        runs_on = self.next.kind == "name" and self.last.end >= self.next.start
        # x^2y is usual for x² times y, but e^2x for e to the 2x.
        if runs_on and (self.last.kind == "name" or (typed_base == "e" and self.last.kind == "number")):
            raise self.next.fault(
                f"{self.next.text} could belong to the exponent or not; put the whole exponent in "
                "brackets, as in e^(2x) or e^(2)x"
            )
        return self.joined("^", [base, exponent])


def parse(formula: str, counts: Counts, start: int = 0, *, loops: bool = False) -> Node:
    """Reads from `start` on. A formula that begins with = there is taken to come from a spreadsheet."""
    if len(formula) > LONGEST_FORMULA:
        raise FormulaError(f"a formula may have at most {LONGEST_FORMULA:,} characters", 0, 1)
    unquoted = re.sub("\"[^\"]*\"|'[^']*'", lambda text: " " * len(text[0]), formula)
    conditions = _CONDITIONS.search(unquoted, start)
    if conditions:
        raise FormulaError("put each condition on a line of its own under Constraints", *conditions.span())
    parser = _Parser(formula, counts, start)
    node = parser.statement() if loops else parser.expression()
    parser.expect("end", "an operator")
    return node
