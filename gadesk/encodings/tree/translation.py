"""A tree as Python, Excel and LaTeX. Protected functions are spelt out, so the numbers are gadesk's."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gadesk.core.arrays import Genomes
from gadesk.encodings.tree.nodes import (
    CODE_BITS,
    CONSTANT,
    EMPTY,
    FIRST_VARIABLE,
    FUNCTIONS,
    arities,
    constant_values,
)


class Language(NamedTuple):
    patterns: Mapping[str, str]
    brackets: str = "({})"


PYTHON = Language(
    {
        "add": "{s0} + {s1}",
        "subtract": "{s0} - {p1}",
        "multiply": "{p0} * {p1}",
        "divide": "divide({0}, {1})",
        "sin": "math.sin({0})",
        "cos": "math.cos({0})",
        "exp": "exp({0})",
        "log": "math.log(abs({0}) or 1)",
        "sqrt": "math.sqrt(abs({0}))",
        "square": "square({0})",
    }
)
PYTHON_HELPERS = """

def divide(top, bottom):
    return top / bottom if bottom else 1.0


def exp(power):
    return math.exp(power) if power < 709.78 else math.inf


def square(value):
    return value * value
"""
EXCEL = Language(
    {
        "add": "{s0}+{s1}",
        "subtract": "{s0}-{p1}",
        "multiply": "{p0}*{p1}",
        "divide": "IFERROR({p0}/{a1},1)",
        "sin": "SIN({0})",
        "cos": "COS({0})",
        "exp": "EXP({0})",
        "log": "IFERROR(LN(ABS({0})),0)",
        "sqrt": "SQRT(ABS({0}))",
        "square": "POWER({0},2)",
    }
)
LATEX = Language(
    {
        "add": "{s0} + {s1}",
        "subtract": "{s0} - {p1}",
        "multiply": r"{p0} \cdot {p1}",
        "divide": r"\frac{{{0}}}{{{1}}}",
        "sin": r"\sin\left({0}\right)",
        "cos": r"\cos\left({0}\right)",
        "exp": r"\exp\left({0}\right)",
        "log": r"\ln\left|{0}\right|",
        "sqrt": r"\sqrt{{\left|{0}\right|}}",
        "square": r"\left({0}\right)^{{2}}",
    },
    r"\left({}\right)",
)
_NAMES = {code: name for name, code in FUNCTIONS.items()}
_SUM, _PRODUCT, _ATOM = range(3)
_BINDINGS = {"add": _SUM, "subtract": _SUM, "multiply": _PRODUCT}


def constant(value: float, language: Language) -> str:
    text = f"{value:.10g}" if language is LATEX else repr(float(value)).removesuffix(".0")
    if language is LATEX:
        text = re.sub(r"(.*)e\+?(-?)0*(\d+)", r"{\1 \\times 10^{\2\3}}", text)
    return language.brackets.format(text) if value < 0 else text


def translate(tree: Genomes, variables: Sequence[str], language: Language) -> str:
    """In a pattern, s, p and a ask for an argument that binds at least as a sum, a product or an atom does.

    A right argument of the same binding gets brackets too, so that rounding happens in the tree's order.
    """
    stack: list[tuple[str, int]] = []
    present = tree[tree != EMPTY]
    for code, value in zip((present & CODE_BITS).tolist(), constant_values(present).tolist(), strict=True):
        if not arities(code):
            stack.append(
                (constant(value, language) if code == CONSTANT else variables[code - FIRST_VARIABLE], _ATOM)
            )
            continue
        arguments = [stack.pop() for _ in range(arities(code))][::-1]
        own = _BINDINGS.get(_NAMES[code], _ATOM)
        bound = {
            f"{letter}{side}": text
            if binding >= max(least, side * (own + 1) % 3)
            else language.brackets.format(text)
            for side, (text, binding) in enumerate(arguments)
            for least, letter in enumerate("spa")
        }
        stack.append((language.patterns[_NAMES[code]].format(*(text for text, _ in arguments), **bound), own))
    return stack[0][0]


def latex_text(text: str) -> str:
    special = {
        "\\": r"\textbackslash{}",
        "^": r"\^{}",
        "~": r"\~{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
    return re.sub(
        r"[\\^~<>|#$%&_{}]", lambda found: special.get(found[0], "\\" + found[0]), " ".join(text.split())
    )


def latex_name(name: str) -> str:
    return name if re.fullmatch("[A-Za-z]", name) else rf"\textrm{{{latex_text(name)}}}"
