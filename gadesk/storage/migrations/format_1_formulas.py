"""Respells those formulas of format 1 that would now be refused or read otherwise."""

import re
from typing import Any

from gadesk.core.errors import InputError
from gadesk.formulas.compiler import Slot
from gadesk.formulas.conditions import ConditionCompiler
from gadesk.formulas.steps import Code
from gadesk.formulas.syntax import FormulaError
from gadesk.problems.parts.variables import Layout, Variable

# These are the tokens and names of format 1, and never change.
_TOKEN = re.compile(
    r"""(?P<space>\s*)(?:(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"""
    r"""|(?P<name>[^\W\d²³][^\W²³]*)|(?P<text>"[^"]*"|'[^']*'|“[^”]*”)"""
    r"""|(?P<sign>\*\*|<=|>=|=<|=>|==|!=|<>|&&|\.\.|\S))"""
)
_KEYWORDS = ("and", "or", "not", "else", "for", "in", "mod", "if")
_CONSTANTS = ("pi", "π", "e", "true", "false", "yes", "no")
_PLAIN = {"^": "**", "²": "**2", "³": "**3", ";": ",", "−": "-", "=": "=="}


def upgrade_formulas(problem: dict[str, Any]) -> None:
    try:
        slots = Layout([Variable.of(each, "variables") for each in problem.get("variables", ())]).slots
    except InputError:  # Such a problem cannot be run, but its session still opens to be read.
        return
    for key in ("objective", "constraints"):
        texts = problem.get(key, [])
        texts = [texts] if isinstance(texts, str) else texts
        upgraded = [_upgraded(text, slots, key) for text in texts]
        if upgraded != texts:
            problem[key] = upgraded


def _upgraded(text: str, slots: dict[str, Slot], key: str) -> str:
    """A formula stays as its author typed it, if that still gives the same program."""
    plain = _spelled_out(text, {*slots, *_CONSTANTS})
    return text if _programs(text, slots, key) == _programs(plain, slots, key) else plain


def _programs(text: str, slots: dict[str, Slot], key: str) -> list[Code] | None:
    compiler = ConditionCompiler(slots, None)
    try:
        if key == "objective":
            return [compiler.objective(text)]
        return [condition.value for condition in compiler.conditions(text)]
    except FormulaError:
        return None


def _spelled_out(text: str, values: set[str]) -> str:
    """With every product, power and separator in a form that has just one reading."""
    tokens = list(_TOKEN.finditer(text))
    if tokens and tokens[0]["sign"] in ("=", "=="):
        del tokens[0]
    result = ""
    last = ""
    after_value = False
    after_name = False
    for token in tokens:
        space = token["space"]
        word = token[0].lstrip()
        is_name = bool(token["name"]) and word.lower() not in _KEYWORDS
        is_empty = text[token.end() :].lstrip().startswith(")")
        if word == "(" and after_name and (last not in values or is_empty):
            # Capitals now mark a spreadsheet's function. Log was the natural logarithm, and LOG had a base.
            if last.lower() in ("atan2", "log"):
                result = result[: -len(last)] + last.lower()
            space = ""
        elif after_value and (is_name or word == "("):
            space = " * "
        elif last in (",", ";") or last == word == "|":
            space = " "
        if token["name"] and not is_name:
            word = word.lower()
        result += space + _PLAIN.get(word, word)
        last = word
        after_name = is_name
        after_value = is_name or bool(token["number"]) or word in (")", "]", "²", "³")
    return result.strip()
