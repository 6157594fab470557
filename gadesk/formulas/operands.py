"""Parses what stands between operators: numbers, brackets, parts of variables, and calls."""

from abc import abstractmethod

from gadesk.formulas.functions import (
    ALIASES,
    ALL_FUNCTIONS,
    CONSTANTS,
    FOLDS,
    FUNCTION_NAMES,
    OF_LISTS,
    UNARY,
)
from gadesk.formulas.parts import PartParser
from gadesk.formulas.syntax import Node
from gadesk.formulas.tokens import BRACKETS, could_be_thousands

_ENCLOSING = {"|": "abs", "‖": "norm", "⌊": "floor", "⌈": "ceil"}
_FACTORS = ("name", "function", "constant", "√", "∑", "∏", "frac", *BRACKETS)
_GROUPS = ("(", "[", "{")


class OperandParser(PartParser):
    @abstractmethod
    def product(self) -> Node: ...

    def at_factor(self) -> bool:
        kind = self.next.kind
        if self.at_joining_word():
            return False
        return kind in _FACTORS or (kind in ("|", "‖") and kind != self._opening)

    def at_logical_function(self) -> bool:
        """A spreadsheet's NOT takes only its bracket, where Python's takes all that follows."""
        is_function = self.next.kind != "not" or self.from_sheet or self.next.text == "NOT"
        return self.next.kind in ("and", "or", "not") and is_function and self.ahead(1).kind == "("

    def _is_function(self, token: Node) -> bool:
        is_named = token.kind == "name" and token.text.lower() in ALL_FUNCTIONS
        return token.kind == "function" or (is_named and not self._is_value(token))

    def operand(self) -> Node:
        token = self.next
        if self.take("number", "constant"):
            return token._replace(kind="number")
        if self.take("text"):
            return token
        if self.take(*BRACKETS, "|", "‖"):
            return self._group(token)
        if self.take("√"):
            return self._root(token)
        if self.take("frac"):
            top = self._group(self.expect("{", "a bracket {"))
            return self.joined("chain", [top, token.made("/"), self._group(self.expect("{", "a bracket {"))])
        if self.take("∑", "∏"):
            return self._series(token)
        is_keyword = token.kind in ("if", "mod") and self.ahead(1).kind == "("
        if is_keyword or self.at_logical_function() or self._is_function(token) or self._at_call():
            self.at += 1
            return self._function(token)
        return self._named(self.expect("name", "a number, a name or a bracket"))

    def _at_call(self) -> bool:
        """A column may be called max or mean, and leaves the function of that name in use."""
        name = self.next.text
        if name not in FUNCTION_NAMES or self.ahead(1).kind != "(" or not self.counts.get(name):
            return False
        self.at += 1
        inside = self.enclosed()
        self.at -= 1
        return self._lists_several(inside) or not self._could_be_index(inside)

    def _inner_operand(self) -> Node:
        self.deeper()
        node = self.operand()
        self.depth -= 1
        return node

    def _group(self, opening: Node) -> Node:
        outer = self._opening
        self._opening = opening.kind
        inner = self.expression()
        if opening.kind in ("[", "{"):
            inner = self.range_from(inner)
            inner = self._list(opening, inner) if self.next.kind == "," else inner
        self._opening = outer
        self.close(opening)
        if opening.kind not in _ENCLOSING:
            return inner
        whole = self.since(opening)
        if inner[:4] == ("call", "abs", whole.start + 1, whole.end - 1) and whole.text.startswith("||"):
            return whole.call("norm", *inner.parts)
        return whole.call(_ENCLOSING[opening.kind], inner)

    def _named(self, name: Node) -> Node:
        count = self.counts.get(name.text)
        if name.text == "end" and self._end and name.text not in self.counts:
            return self._end
        if name.text.lower() in CONSTANTS and (self.next.kind, self.ahead(1).kind) == ("(", ")"):
            self.at += 2  # As a spreadsheet writes PI().
            return name.made("number", repr(CONSTANTS[name.text.lower()]))
        if self.take("_"):
            index = self._group(self.expect("{", "a subscript in { }"))
            return self.since(name).made(
                "index", name.text, *(index.parts if index.kind == "set" else [index])
            )
        if count and self._take_transposition():
            return self.since(name).call("transpose", name)
        if self.next.kind not in ("(", "["):
            return name
        if not self._is_value(name):
            return self._function(name) if self.next.kind == "(" else self._part(name)
        inside = self.enclosed()
        if count and (self.next.kind == "[" or len(inside) == 1 or self._lists_several(inside)):
            return self._part(name)
        if name.text not in self.counts or not self._could_be_index(inside):
            return name
        if count:
            return self._part(name)
        if all(token.text.isdigit() for token in inside if token.kind == "number"):
            opening = self.next
            self.at += 1
            self._group(opening)
            typed = self.since(name)
            raise typed.fault(
                f"{typed.text} could be a part of {name.text} or a product; give {name.text} a count in "
                f"the variables if it has parts, or write {name.text}*{self.since(opening).text}"
            )
        return name

    def _take_transposition(self) -> bool:
        """As in x', x^T or x.T."""
        if self.next.kind in ("^", ".") and self.ahead(1).text in ("T", "top") and "T" not in self.counts:
            self.at += 2
            return True
        return self.take("'") is not None

    def _root(self, sign: Node) -> Node:
        if sign.text != "√" and self.take("["):
            degree = self._group(self.last)
            value = self._bare_argument(sign, "sqrt")
            if degree.text == "3":
                return self.since(sign).call("cbrt", value)
            exponent = sign.made("chain", "", sign.made("number", "1"), sign.made("/"), degree)
            return self.since(sign).made("^", "", value, exponent)
        value = self._bare_argument(sign, "sqrt")
        return self.since(sign).call("sqrt", value)

    def _bare_argument(self, token: Node, function: str) -> Node:
        """Of √x or sin x. Nothing shows where it ends, so nothing that could belong to it may follow."""
        first = self.next
        value = self._inner_operand()
        if self.take("°"):
            value = value.call("radians", value)
        runs_on = self.at_factor() and not self._is_function(self.next) and self.next.kind != "√"
        runs_on |= self.next.kind == "^" or (self.next.kind == "/" and token.kind != "√")
        if runs_on and first.kind not in _GROUPS:
            typed = self.since(first).text
            raise self.since(token).fault(
                f"it is unclear how much {token.text} applies to; write {function}({typed}) if that is "
                "all, or else put all of it in the brackets"
            )
        return value

    def _series(self, sign: Node) -> Node:
        """∑_{i=1}^{n} reaches as far as the next + or -."""
        clauses = []
        if over := self.take("over"):
            clauses = [over.made("in", over.text)]
        elif self.take("_"):
            opening = self.expect("{", "a start such as {i=1}")
            if self.ahead(1).kind == "==" and not self.at_clause():
                index = self.expect("name", "the name of an index")
                self.at += 1
                first = self._group(opening)
                self.expect("^", "an end such as ^{10}")
                last = self.take("name") or self._inner_operand()
                clauses = [index.made("in", index.text, self.since(opening).made("range", "", first, last))]
            else:
                clauses = self.clauses(enclosed=True)
                self.close(opening)
        return self._over_product(sign, "sum" if sign.kind == "∑" else "prod", clauses)

    def _over_product(self, token: Node, function: str, clauses: list[Node]) -> Node:
        self.deeper()
        term = self.product()
        self.depth -= 1
        return self.since(token).call(function, self.loop(term, clauses))

    def _function(self, token: Node) -> Node:
        name = ALIASES.get(token.text.lower(), token.text.lower())
        power = self.take("^") and self._inner_operand()
        if power and (power.kind != "number" or name not in UNARY):
            raise self.since(token).fault(
                "this could be an inverse function or a power; write asin, acos or atan for an inverse, "
                f"or put the power last, as in {name}(x)^-1"
            )
        if name in FOLDS and self.next.kind in ("(", "{") and self.at_clause(1) and self._encloses_clauses():
            self.at += 1
            opening = self.last
            clauses = self.clauses(enclosed=True)
            self.close(opening)
            return self._over_product(token, name, clauses)
        if self.take(*_GROUPS):
            parts = self._arguments(token, name)
        elif name in UNARY and (self.at_factor() or self.next.kind == "number"):
            parts = [self._bare_argument(token, name)]
        elif token.kind == "name" and not power:
            return token
        else:
            raise token.fault(f"{token.text} needs its argument in brackets")
        node = self._meant(token, name, parts)
        return self.joined("^", [node, power]) if power else node

    def _encloses_clauses(self) -> bool:
        """As in sum(i in s) x[i], unlike sum(i in s for i in t)."""
        return all(token.kind != "for" for token in self.enclosed())

    def _arguments(self, token: Node, name: str) -> list[Node]:
        brackets = [self.last]
        outer = self._opening
        self._opening = "("
        is_list = name in OF_LISTS and self.next.kind == "["
        is_list = is_list and self.ahead(len(self.enclosed()) + 2).kind == ")"
        if is_list:
            brackets.append(self.expect("[", "a bracket"))
        first = self.next
        parts = [self.loop(self.expression(), self.trailing_clauses())]
        commas = []
        while self.take(","):
            commas.append(self.at - 1)
            parts.append(self.expression())
        self._opening = outer
        if (
            is_list
            and len(parts) == 1
            and parts[0].kind != "for"
            and " " in self.formula[first.start : self.last.end]
        ):
            raise self.since(first).fault(
                "in square brackets, a space could separate values; put commas between them, or use "
                "round brackets for one value"
            )
        for opening in reversed(brackets):
            self.close(opening)
        if token.kind == "function" and token.text in OF_LISTS and commas and not is_list:
            raise self.since(token).fault(
                f"NumPy takes a second argument as an option; write {name}([a, b]) for a list of values, "
                f"or {name}(x) for all parts of x"
            )
        self._check_commas(name, parts, commas)
        if len(parts) == 4 and commas and (self.from_sheet or is_list):
            uses = sum(each.text == parts[1].text for each in self.tokens)
            if uses == 1:  # It is a plain list then, whose second value must not pass for an index.
                parts[1] = parts[1].made("chain", "", parts[1])
        if is_list and name == "norm":
            return [token.call("sqrt", self._meant(token, "sumsq", parts))]
        return parts

    def _check_commas(self, name: str, parts: list[Node], commas: list[int]) -> None:
        """Only where the number of arguments does not settle what a comma between digits is."""
        has_index = len(parts) == 4 and parts[1].kind == "name" and parts[1].text not in self.counts
        is_open = name in OF_LISTS and len(parts) > 2 and not has_index
        takes_one = name in UNARY and name not in ("log", "floor")
        spaced = any(self.tokens[comma].end < self.tokens[comma + 1].start for comma in commas)
        for comma in filter(self.joins_digits, commas):
            before, after = self.tokens[comma - 1].text, self.tokens[comma + 1].text
            padded = after[0] == "0" and after[1:2].isdigit()
            doubtful = is_open and (spaced or could_be_thousands(before, after))
            if self.tokens[comma].text == "," and (takes_one or padded or doubtful):
                raise self.comma_doubt(comma, in_list=not takes_one)

    def _meant(self, token: Node, name: str, parts: list[Node]) -> Node:
        """The call, for a name that means different things in different programs."""
        whole = self.since(token)
        from_sheet = self.from_sheet or token.text.isupper()
        if name in ("and", "or", "not") and (name != "not" or len(parts) == 1):
            return whole.made(name, "", *parts)
        if name == "log" and from_sheet and len(parts) == 1:
            raise whole.fault(
                "a spreadsheet's LOG has base 10, but log is natural; write log10 for base 10, or ln for "
                "the natural logarithm"
            )
        if token.text.lower() == "atan2" and from_sheet and len(parts) == 2:
            raise whole.fault(
                "a spreadsheet's ATAN2 takes x first, but other programs take y first; for the "
                "spreadsheet's ATAN2(a, b) write arctan2(b, a), and otherwise write arctan2(a, b)"
            )
        if name == "int":
            if not (from_sheet or self.from_python or parts[0].kind == "comparison"):
                raise whole.fault(
                    "int rounds -2.5 to -2 in Python, but to -3 in a spreadsheet; write trunc for "
                    "Python's meaning, or floor for the spreadsheet's"
                )
            name = "floor" if from_sheet else "trunc"
        if name == "round" and self.from_python:
            name = "rint"
        if name == "count":
            term = parts[0].parts[0] if parts[0].kind == "for" else parts[0]
            if len(parts) > 1 or term.kind not in ("comparison", "and", "or", "not"):
                raise whole.fault("count needs a condition, as in count(x > 0); length(x) counts all parts")
            name = "sum"
        if name == "sumsq":
            squares = [part.made("^", "", part, part.made("number", "2")) for part in parts]
            return whole.call("sum", *squares)
        if name == "sumproduct":
            factors = [each for part in parts for each in (part.made("*"), part)]
            return whole.call("sum", whole.made("chain", "", *factors[1:]))
        return whole.call(name if name in ALL_FUNCTIONS else token.text, *parts)
