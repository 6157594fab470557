"""A fitted model as Python, Excel and LaTeX."""

from collections.abc import Mapping

from gadesk.core.arrays import Floats
from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.translation import EXCEL, LATEX, PYTHON, Language, constant
from gadesk.formulas.terms import Number, Term, in_order
from gadesk.problems.curve_fit.calculus import place_of

_ANY, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_LANGUAGES = (PYTHON, EXCEL, LATEX)
_Row = tuple[int, tuple[int, int], str, str, str]


def _function(python: str, excel: str, latex: str) -> _Row:
    return _ATOM, (_ANY, _ANY), f"{python}({{0}})", f"{excel}({{0}})", rf"{latex}\left({{0}}\right)"


def _of_two(python: str, excel: str, latex: str) -> _Row:
    return _ATOM, (_ANY, _ANY), python, excel, latex


_STEPS: dict[int, _Row] = {
    nodes.ADD: (_SUM, (_SUM, _PRODUCT), "{0} + {1}", "{0}+{1}", "{0} + {1}"),
    nodes.SUBTRACT: (_SUM, (_SUM, _PRODUCT), "{0} - {1}", "{0}-{1}", "{0} - {1}"),
    nodes.MULTIPLY: (_PRODUCT, (_PRODUCT, _POWER), "{0} * {1}", "{0}*{1}", r"{0} \cdot {1}"),
    nodes.TRUE_DIVIDE: (_PRODUCT, (_PRODUCT, _POWER), "{0} / {1}", "{0}/{1}", r"\frac{{{0}}}{{{1}}}"),
    nodes.NEGATE: (_PRODUCT, (_POWER, _POWER), "-{0}", "-{0}", "-{0}"),
    # In a spreadsheet, -x^2 would be the square of -x.
    nodes.POWER: (_POWER, (_ATOM, _ANY), "math.pow({0}, {1})", "POWER({0},{1})", "{{{0}}}^{{{1}}}"),
    nodes.SQUARE: (_POWER, (_ATOM, _ATOM), "{0} ** 2", "POWER({0},2)", "{{{0}}}^{{2}}"),
    nodes.EXP: _function("exp", "EXP", r"\exp"),
    nodes.TRUE_LOG: _function("math.log", "LN", r"\ln"),
    nodes.LOG10: _function("math.log10", "LOG10", r"\log_{{10}}"),
    nodes.SIN: _function("math.sin", "SIN", r"\sin"),
    nodes.COS: _function("math.cos", "COS", r"\cos"),
    nodes.TAN: _function("math.tan", "TAN", r"\tan"),
    nodes.ASIN: _function("math.asin", "ASIN", r"\arcsin"),
    nodes.ACOS: _function("math.acos", "ACOS", r"\arccos"),
    nodes.ATAN: _function("math.atan", "ATAN", r"\arctan"),
    nodes.SINH: _function("math.sinh", "SINH", r"\sinh"),
    nodes.COSH: _function("math.cosh", "COSH", r"\cosh"),
    nodes.TANH: _function("math.tanh", "TANH", r"\tanh"),
    nodes.ERF: _function("math.erf", "ERF", r"\mathrm{{erf}}"),
    nodes.ERFC: _function("math.erfc", "ERFC", r"\mathrm{{erfc}}"),
    nodes.GAMMA: _function("math.gamma", "GAMMA", r"\Gamma"),
    nodes.LOG_GAMMA: _function("math.lgamma", "GAMMALN", r"\ln\Gamma"),
    nodes.LOG1P: _of_two("math.log1p({0})", "LN(1+{0})", r"\ln\left(1 + {0}\right)"),
    nodes.EXPM1: _of_two("math.expm1({0})", "(EXP({0})-1)", r"\left(e^{{{0}}} - 1\right)"),
    nodes.LOG2: _of_two("math.log2({0})", "LOG({0},2)", r"\log_{{2}}\left({0}\right)"),
    nodes.TRUE_SQRT: _of_two("math.sqrt({0})", "SQRT({0})", r"\sqrt{{{0}}}"),
    nodes.ABSOLUTE: _of_two("abs({0})", "ABS({0})", r"\left|{0}\right|"),
    nodes.FLOOR: _of_two("math.floor({0})", "INT({0})", r"\left\lfloor {0}\right\rfloor"),
    nodes.SIGN: _of_two("(({0} > 0) - ({0} < 0))", "SIGN({0})", r"\mathrm{{sgn}}\left({0}\right)"),
    nodes.MINIMUM: _of_two("min({0}, {1})", "MIN({0},{1})", r"\min\left({0}, {1}\right)"),
    nodes.MAXIMUM: _of_two("max({0}, {1})", "MAX({0},{1})", r"\max\left({0}, {1}\right)"),
    nodes.MODULO: _of_two("(({0}) % ({1}))", "MOD({0},{1})", r"\mathrm{{mod}}\left({0}, {1}\right)"),
    nodes.ATAN2: _of_two("math.atan2({0}, {1})", "ATAN2({1},{0})", r"\mathrm{{atan2}}\left({0}, {1}\right)"),
    nodes.LESS: _of_two("({0} < {1})", "IF({0}<{1},1,0)", r"\left[{0} < {1}\right]"),
    nodes.AT_MOST: _of_two("({0} <= {1})", "IF({0}<={1},1,0)", r"\left[{0} \le {1}\right]"),
    nodes.EQUAL: _of_two("({0} == {1})", "IF({0}={1},1,0)", r"\left[{0} = {1}\right]"),
    nodes.ONLY_IF: _of_two("({0} if {1} else 0)", "IF({1},{0},0)", r"{1} \cdot \left({0}\right)"),
}
"""For each step: how tightly it binds, how tightly its arguments must, and its pattern in each language."""


def written(result: Number, values: Floats, variables: Mapping[int, str], language: Language) -> str:
    """With the parameters' `values` in their places, and a text for each column."""
    texts: dict[Term, tuple[str, int]] = {}
    own = next(place for place, each in enumerate(_LANGUAGES) if each is language)

    def text_of(number: Number, least: int) -> str:
        text, binding = texts[number] if isinstance(number, Term) else (constant(number, language), _ATOM)
        return text if binding >= least else language.brackets.format(text)

    for term in in_order([result]):
        place = place_of(term)
        if place >= len(values):
            texts[term] = variables[place - len(values)], _ATOM
        elif place >= 0:
            texts[term] = constant(float(values[place]), language), _ATOM
        else:
            row = _STEPS[term.code]
            leasts = (_ANY, _ANY) if language is LATEX and term.code == nodes.TRUE_DIVIDE else row[1]
            texts[term] = row[2:][own].format(*map(text_of, term.parts, leasts)), row[0]
    return text_of(result, _ANY)
