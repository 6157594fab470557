"""Splits a formula into tokens, with one spelling for what Python, MATLAB, Excel and papers spell apart."""

# ruff: noqa: RUF001
# Signs that look alike are the subject of this file.

import math
import re
import unicodedata
from collections.abc import Iterator

from gadesk.formulas.functions import ALL_FUNCTIONS, CONSTANTS
from gadesk.formulas.syntax import COMPARISONS, Counts, Node

BRACKETS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉"}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣʸ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ"
_APART = f"{_RAISED}{_LOWERED}π¼½¾⅓⅔"
_MODULE = r"(?:np|numpy|math|jnp|torch)\.(?:linalg\.)?"
_WHOLE_NAME = re.compile(r"[^\W\d²³][^\W²³]*")
_UNDERSCORE = re.compile(r"_(?!\{)")
_TOKEN = re.compile(
    r"(?P<blank>[\s\u200b\u2061\u2062\ufeff$]+|\\[,;:! ()\[\]]|\\(?:left|right|[bB]igg?[lr]?|q?quad|limits"
    r"|displaystyle)(?![a-zA-Z])|(?:#\s|;\s*%).*|\.\.\.\s*\n|```(?:[a-z]*\n)?|`)"
    r"|(?P<number>(?:[0-9]+(?:_[0-9]{3})*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<library>{_MODULE}\w+)|(?P<cell>[A-Z]{{1,2}}\$[0-9]+)"
    r"|(?P<series>(?:\\sum|\\prod|[∑∏ΣΠ])(?:_[a-z]|_\{[a-z]\}|[ᵢⱼₖ]))"
    r"|(?P<command>\\(?:mathrm|operatorname|text)\{\w+\}|\\log_(?:2|\{2\}|\{10\})|\\[a-zA-Z]+)"
    rf"|(?P<raised>[{_RAISED}]+)|(?P<fraction>(?<![0-9])[¼½¾⅓⅔])"
    rf"|(?P<word>π|[^\W\d_{_APART}][^\W{_APART}]*(?:[{_LOWERED}]+|(?<=_)\{{\w+\}})?)"
    r"""|(?P<text>"[^"]*"|(?<![\w)])'[^']*'|“[^”]*”)"""
    r"|(?P<sign>\*\*|//|\.[*/^]|<=|>=|=<|=>|==|!=|~=|<>|&&|\.{2,3}|\\[{}|]|\S)"
)
_OTHER_SPELLINGS = {
    "^": "** .^ ˆ",
    "*": r"× · ⋅ ∙ ∗ • .* \cdot \times",
    "/": r"÷ ∕ ⁄ ./ \div",
    "-": "− – — ‐ ‑",
    "<=": r"≤ ⩽ ≦ =< \le \leq \leqslant",
    ">=": r"≥ ⩾ ≧ => \ge \geq \geqslant",
    "==": "=",
    "!=": r"≠ <> ~= \ne \neq",
    "and": r"&& & ∧ \land",
    "or": r"∨ \lor",
    "~": "! ¬",
    "in": r"∈ \in",
    "for": r"∀ \forall",
    "…": r"... \dots \ldots \cdots",
    "'": "′ ’",
    "√": r"\sqrt",
    "∑": r"\sum",
    "∏": r"\prod",
    "frac": r"\frac \dfrac \tfrac",
    "|": r"∣ \lvert \rvert \vert",
    "‖": r"∥ \| \lVert \rVert",
    "{": r"\{",
    "}": r"\}",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}
_SPELLINGS = {other: sign for sign, others in _OTHER_SPELLINGS.items() for other in others.split()}
_KEYWORDS = ("and", "or", "not", "else", "for", "in", "mod", "if")
_SYMBOL = re.compile(rf"[^\W\d_](?:[{_LOWERED}]+|_?[0-9]+|_\w|_\{{\w+\}})?")
_SUBSCRIPTED = re.compile(rf"(.+?)(?:_\{{(\w+)\}}|_(\w*)|([{_LOWERED}]+|[0-9]+))")
_TYPESET = re.compile(rf"[{_APART}√−\\]|[_^]\{{")


def is_python(formula: str) -> bool:
    """Whether it has words that only Python has. `**` is not enough, since people type that here too."""
    return bool(re.search(rf"\b(?:{_MODULE}\w|(?:range|len)\(|lambda\s[\w\s,]+:|def\s+\w+\()", formula))


def flat(name: str) -> str:
    """x1, x_1, x_{1} and x₁ are one name."""
    return re.sub("[_{}]", "", unicodedata.normalize("NFKC", name))


def symbols_in(word: str) -> list[str]:
    """The letters of a word, each with its subscript, if it could be a product such as 4ac."""
    symbols = _SYMBOL.findall(word)
    return symbols if "".join(symbols) == word and len(set(symbols)) == len(symbols) > 1 else []


class _Scanner:
    def __init__(self, formula: str, counts: Counts) -> None:
        self._formula = formula
        self._counts = counts
        self._typeset = bool(_TYPESET.search(formula))
        self._by_flat_name: dict[str, list[str]] = {}
        for name in counts:
            self._by_flat_name.setdefault(flat(name), []).append(name)

    def scan(self, start: int) -> Iterator[Node]:
        while found := _TOKEN.match(self._formula, start):
            name = _WHOLE_NAME.match(self._formula, start)
            # A variable's own name is never taken apart, however it is spelled.
            is_own = name and (name[0] in self._counts or _UNDERSCORE.match(self._formula, start))
            if name and is_own and found.lastgroup != "library":
                yield Node("name", name[0], *name.span())
                start = name.end()
            else:
                yield from self._read(Node(str(found.lastgroup), found[0], *found.span()))
                start = found.end()

    def _read(self, token: Node) -> list[Node]:
        text = token.text
        plain = unicodedata.normalize("NFKC", text)
        match token.kind:
            case "blank":
                return []
            case "number":
                return [token._replace(text=text.replace("−", "-").replace("_", ""))]
            case "text":
                return [token._replace(text=text[1:-1])]
            case "library":
                name = text.rpartition(".")[2]
                value = {"pi": math.pi, "e": math.e, "tau": math.tau, "inf": math.inf}.get(name)
                return [token.made("constant", repr(value)) if value else token.made("function", name)]
            case "raised":
                return [token.made("^", "^"), *self._bracketed(token, plain)]
            case "series":
                sign = "∑" if text.startswith(("\\sum", "∑", "Σ")) else "∏"
                return [token.made(sign, sign), token.made("over", flat(text)[-1])]
            case "fraction":
                return self._bracketed(token, plain)
            case "word" | "cell":
                return self._word(token._replace(text=text.replace("$", "")))
            case "command" if text not in _SPELLINGS:
                return self._command(token)
        sign = _SPELLINGS.get(text, _SPELLINGS.get(plain, plain if len(plain) == 1 else text))
        # The text stays as typed, for messages and because ** and ^ group differently.
        return [token._replace(kind=sign)]

    def _bracketed(self, token: Node, text: str) -> list[Node]:
        inner = [each.moved_to(token) for each in _Scanner(text, self._counts).scan(0)]
        return [token.made("{", "{"), *inner, token.made("}", "}")]

    def _command(self, token: Node) -> list[Node]:
        word = flat(re.sub(r"\\(?:(?:mathrm|operatorname|text)(?=\{))?", "", token.text))
        for name in self._counts:
            case = "CAPITAL" if word[0].isupper() else "SMALL"
            greek = f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}"
            if len(name) == 1 and unicodedata.name(name, "") == greek:
                word = name
        return self._word(token._replace(text=word))

    def _word(self, token: Node) -> list[Node]:
        word = token.text
        if word.lower() in _KEYWORDS:
            return [token._replace(kind=word.lower())]
        if word.lower() in ("forall", "foreach"):
            return [token._replace(kind="for")]
        if word.removesuffix("_") in ("Σ", "Π"):
            subscript = [token.made("_", "_")] if word.endswith("_") else []
            return [token.made("∑" if word[0] == "Σ" else "∏", word), *subscript]
        if word.lower() in CONSTANTS:
            return [token.made("name", word)]
        if flat(word).lower() in ALL_FUNCTIONS and word not in self._counts:
            return [token.made("name", flat(word))]
        variable = self._variable(token, word)
        if variable:
            return variable
        # Only in print do letters side by side multiply. In code they are one name, perhaps mistyped.
        factors = [self._variable(token, each) for each in symbols_in(word)] if self._typeset else []
        if factors and all(factors):
            return [each for factor in factors for each in factor]
        return [token.made("name", unicodedata.normalize("NFKC", word) if len(word) == 1 else word)]

    def _variable(self, token: Node, word: str) -> list[Node]:
        names = [word] if word in self._counts else self._by_flat_name.get(flat(word), [])
        if len(names) == 1 and not word.endswith("_"):
            return [token.made("name", names[0])]
        found = _SUBSCRIPTED.fullmatch(word)
        if not found or not self._counts.get(flat(found[1])) or (found[4] or "").isdecimal():
            return []
        index = unicodedata.normalize("NFKC", found[2] or found[3] or found[4] or "")
        subscript = self._bracketed(token, index) if index else []
        return [token.made("name", flat(found[1])), token.made("_", "_"), *subscript]


def are_joined_digits(before: Node, comma: Node, after: Node) -> bool:
    """Whether a comma could lie within a number, as in 2,5 or 1,500."""
    kinds = (before.kind, comma.kind, after.kind)
    touching = before.end == comma.start and comma.end == after.start
    return kinds == ("number", ",", "number") and touching and before.text.isdigit() and after.text[0] != "."


def could_be_thousands(before: str, after: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,2},\d{3}(?:\.\d*)?|\d{3},\d{3}", f"{before},{after}"))


def _with_decimal_commas(tokens: list[Node], *, sheet: bool) -> list[Node]:
    """A comma between digits is a decimal one if `;` parts the arguments, or if a sheet has none to part."""
    semicolons = any(token.kind == ";" for token in tokens)
    result: list[Node] = []
    calls: list[bool] = []
    for token in tokens:
        if semicolons and token.kind == "number" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", token.text):
            raise token.fault(
                f"beside a ; the point in {token.text} could mark thousands; write "
                f"{token.text.replace('.', '')} if it does, or else {token.text.replace('.', ',')}"
            )
        if token.kind in BRACKETS:
            calls.append(bool(result) and (result[-1].kind == "name" or result[-1].kind in _KEYWORDS))
        elif token.kind in BRACKETS.values() and calls:
            calls.pop()
        if len(result) > 1 and are_joined_digits(result[-2], result[-1], token) and "." not in token.text:
            whole = result[-2]
            if semicolons or (sheet and not any(calls) and not could_be_thousands(whole.text, token.text)):
                result[-2:] = [Node("number", f"{whole.text}.{token.text}", whole.start, token.end)]
                continue
        result.append(token)
    for token in result:
        if semicolons and token.kind == ",":
            raise token.fault(
                "both ; and a comma separate values here; use only one of them, and write each number "
                "in the form 1500 or 1.5"
            )
    return [token._replace(kind=",") if token.kind == ";" else token for token in result]


def _with_alternatives(tokens: list[Node]) -> list[Node]:
    """Between two comparisons, | and || mean "or"."""
    stretches: list[list[Node]] = [[]]
    bars: list[list[Node]] = []
    for token in tokens:
        if token.kind != "|":
            stretches[-1].append(token)
        elif bars and bars[-1][-1].end == token.start:
            bars[-1].append(token)
        else:
            bars.append([token])
            stretches.append([])
    compares = [any(token.kind in COMPARISONS for token in stretch) for stretch in stretches]
    result = list(stretches[0])
    earlier = 0
    for place, run in enumerate(bars):
        is_open = earlier % 2 == 1
        between = compares[place] and compares[place + 1] and len(run) <= 2 and not is_open
        if between and result[-1].kind in ("name", "number", "constant", "text", *BRACKETS.values()):
            result.append(run[0]._replace(kind="or"))
        else:
            result += run
            earlier += len(run)
        result += stretches[place + 1]
    return result


def tokens_of(formula: str, counts: Counts, start: int, *, sheet: bool) -> list[Node]:
    tokens = list(_Scanner(formula, counts).scan(start))
    while tokens and tokens[-1].kind in (";", ",", "."):  # The end of a statement or of a sentence.
        tokens.pop()
    tokens = _with_alternatives(_with_decimal_commas(tokens, sheet=sheet))
    return [*tokens, Node("end", "", len(formula.rstrip()), len(formula))]
