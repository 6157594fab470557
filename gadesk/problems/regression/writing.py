"""A polished formula as text, Python, Excel and LaTeX. All four have the same terms and the same digits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gadesk.encodings.tree.nodes import ABSOLUTE, COS, EXP, FIRST_VARIABLE, LOG, SIN, SQRT
from gadesk.encodings.tree.translation import EXCEL, LATEX, PYTHON, Language
from gadesk.problems.regression.expressions import BRACKET, Factor, Powers, Sum, Term, spelt_powers

_NAMES = {SIN: "sin", COS: "cos", EXP: "exp", LOG: "log", SQRT: "sqrt", ABSOLUTE: "abs"}


@dataclass(frozen=True)
class Notation:
    functions: Mapping[int, str]
    power: str = "{}^{}"
    times: str = " * "
    over: str = "{} / {}"
    space: str = " "
    brackets: str = "({})"


TEXT = Notation({code: name + "({})" for code, name in _NAMES.items()})
_PYTHON = Notation(
    {code: f"math.{name}({{}})" for code, name in _NAMES.items()} | {ABSOLUTE: "abs({})"}, "{} ** {}"
)
_EXCEL = Notation(
    {code: name.upper() + "({})" for code, name in _NAMES.items()} | {LOG: "LN({})"},
    "POWER({},{})",  # In a spreadsheet, -x^2 would be the square of -x.
    "*",
    "{}/{}",
    "",
)
_LATEX = Notation(
    {code: rf"\{name}\left({{}}\right)" for code, name in _NAMES.items()}
    | {LOG: r"\ln\left({}\right)", SQRT: r"\sqrt{{{}}}", ABSOLUTE: r"\left|{}\right|"},
    "{}^{{{}}}",
    r" \cdot ",
    r"\frac{{{}}}{{{}}}",
    brackets=r"\left({}\right)",
)


def translated(terms: Sum, variables: Sequence[str], language: Language) -> str:
    notations = [(PYTHON, _PYTHON), (EXCEL, _EXCEL), (LATEX, _LATEX)]
    return written(terms, variables, next(notation for each, notation in notations if each is language))


def written(terms: Sum, variables: Sequence[str], notation: Notation = TEXT) -> str:
    return _Writer(variables, notation).sum(terms)


def _without_minus(term: Term) -> Term:
    """Nobody writes -a * (b - c) for a * (c - b)."""
    for place, ((code, inner), exponent) in enumerate(term.powers):
        if (
            term.weight < 0
            and code == BRACKET
            and exponent % 2 == 1
            and any(each.weight < 0 for each in inner)
        ):
            turned = Factor(BRACKET, tuple(Term(each.powers, -each.weight) for each in inner))
            return Term((*term.powers[:place], (turned, exponent), *term.powers[place + 1 :]), -term.weight)
    return term


@dataclass(frozen=True)
class _Writer:
    variables: Sequence[str]
    notation: Notation

    def sum(self, terms: Sum) -> str:
        if not terms:
            return "0"
        terms = tuple(map(_without_minus, terms))
        first = next((term for term in terms if term.weight > 0), terms[0])
        text = self._term(first) if first.weight > 0 else f"-{self._term(first)}"
        for term in terms:
            if term is not first:
                text = self.notation.space.join([text, "+" if term.weight > 0 else "-", self._term(term)])
        return text

    def _number(self, value: float) -> str:
        text = repr(float(value)).removesuffix(".0")
        if self.notation is _LATEX:
            return re.sub(r"(.*)e\+?(-?)0*(\d+)", r"{\1 \\times 10^{\2\3}}", text)
        return text

    def _term(self, term: Term) -> str:
        """Without its sign."""
        weight = abs(term.weight)
        powers = spelt_powers(term.powers)
        roots = tuple((factor, 2 * exponent) for factor, exponent in powers if abs(exponent) == 0.5)
        above: list[str] = []
        below: list[str] = []
        if len(roots) > 1 and all(factor.code >= FIRST_VARIABLE for factor, _ in roots):
            powers = self._under_one_root(powers, roots)
        for factor, exponent in powers:
            (above if exponent > 0 else below).append(self._power(factor, abs(exponent)))
        divisor = round(1 / weight) if 1e-9 < weight < 1 and powers else 0
        if divisor and 1 / divisor == weight and (above or len(repr(weight)) > 8):
            below.insert(0, str(divisor))
        elif weight != 1:
            above.insert(0, self._number(weight))
        top = self.notation.times.join(above) or "1"
        bottom = self.notation.times.join(below)
        if len(below) > 1 and self.notation is not _LATEX:
            bottom = self.notation.brackets.format(bottom)
        return self.notation.over.format(top, bottom) if below else top

    @staticmethod
    def _under_one_root(powers: Powers, roots: Powers) -> Powers:
        side = 1 if any(exponent > 0 for _, exponent in roots) else -1
        radicand = Term(tuple((factor, side * exponent) for factor, exponent in roots), 1.0)
        others = [(factor, exponent) for factor, exponent in powers if abs(exponent) != 0.5]
        return (*others, (Factor(BRACKET, (radicand,)), side / 2))

    def _power(self, factor: Factor, exponent: float) -> str:
        is_variable = factor.code >= FIRST_VARIABLE
        text = self.variables[factor.code - FIRST_VARIABLE] if is_variable else self.sum(factor.inner)
        if factor.code in _NAMES:
            text = self.notation.functions[factor.code].format(text)
        if exponent == 0.5:
            return self.notation.functions[SQRT].format(text)
        if factor.code == BRACKET:
            text = self.notation.brackets.format(text)
        return text if exponent == 1 else self.notation.power.format(text, self._number(exponent))
