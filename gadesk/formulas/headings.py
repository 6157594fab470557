"""What may stand before a formula: a goal, a name, or the first line of a function."""

import re
from collections.abc import Container
from typing import NamedTuple

from gadesk.formulas.functions import ALL_FUNCTIONS

# Before a bracket, a plain min or max is the function.
_GOAL = re.compile(
    r"(?:[\s$`]|\\[\[(]|\\displaystyle)*"
    r"\\?(?P<word>(?P<goal>min|max)(?:imi[sz]e\b|\b(?=\s*:|\s+[^\s(\[{])|_\w+\s|_\{[^}]*\}))\s*:?\s*",
    re.IGNORECASE,
)
_WORD = r"[^\W\d²³][^\W²³]*(?:(?<=_)\{\w+\})?"
_NAME = re.compile(
    rf"(?:[\s$`]|\\[\[(,;]|\\q?quad)*(?P<name>{_WORD}(?: {_WORD}){{0,5}})\s*"
    r"(?P<arguments>\((?:[\w\s,;.…{}]|\\\w)*\))?\s*:?=(?![=<>])"
)
_LABELLED = re.compile(rf"\s*(?!lambda\b)(?P<name>{_WORD}(?: {_WORD}){{0,5}})\s*:(?!=)")
_FUNCTION = re.compile(
    r"\s*(?:@\s*\([\w\s,]*\)|lambda\s[\w\s,]*:|(?:def\s+(?P<name>\w+)\([\w\s,]*\):\s*)?return\b)"
)


class Heading(NamedTuple):
    name: str
    start: int
    """Where the formula itself begins."""


def goal_of(line: str, variables: Container[str]) -> tuple[str, int]:
    """The goal that a line begins with, if any, and where the rest of it begins."""
    found = _GOAL.match(line)
    if not found or found["word"].strip() in variables:
        return "", 0
    return f"{found['goal'].lower()}imise", found.end()


def heading_of(objective: str, variables: Container[str]) -> Heading:
    name = ""
    start = goal_of(objective, variables)[1]
    found = _NAME.match(objective, start)
    labelled = _LABELLED.match(objective, start)
    if labelled and not found:
        return Heading(labelled["name"], labelled.end())
    if found:
        words = found["name"].split()
        is_known = any(word in variables for word in words)
        is_call = bool(found["arguments"]) and found["name"].lower() in ALL_FUNCTIONS
        if not (is_known or is_call or words[0].lower() in ("not", "if", "and", "or")):
            name = found["name"]
            start = found.end()
    found = _FUNCTION.match(objective, start)
    if found and found[0].strip() not in variables:
        name = name or found["name"] or ""
        start = found.end()
    return Heading(name, start)
