"""The terms of the field, and the links to them in lessons and hints.

A text marks a term as `[gene]` or `[genes]`. Other words lead to one as `[mutates|Mutation]`.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from html import escape

from gadesk.core.resources import RESOURCES

LINK = re.compile(r"\[([^]|]+)(?:\|([^]]+))?]")


@cache
def glossary() -> Mapping[str, str]:
    return tomllib.loads((RESOURCES / "glossary.toml").read_text(encoding="utf-8"))


def term_for(words: str) -> str:
    """The glossary's heading for some words, which may be in the plural."""
    terms = {term.lower(): term for term in glossary()}
    return terms.get(words.lower()) or terms[words.lower().removesuffix("s")]


def plain(text: str) -> str:
    return LINK.sub(r"\1", text)


def linked(text: str) -> str:
    """As HTML, in which a link's address is its term. Backticks set off a string of genes or a formula."""

    def link(found: re.Match[str]) -> str:
        term = escape(term_for(found[2] or found[1]))
        return f'<a href="{term}" style="text-decoration:none">{found[1]}</a>'

    return re.sub(r"`([^`]+)`", r"<code>\1</code>", LINK.sub(link, escape(text, quote=False)))
