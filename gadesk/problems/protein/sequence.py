"""A chain of H and P, as people write it."""

import re
import unicodedata

from gadesk.core.errors import InputError, excerpt

SHORTEST, LONGEST = 3, 1000
_LONGEST_TEXT = 20 * LONGEST
_CLOSING = {"(": ")", "[": "]"}
# A count may be set as in LaTeX, and dashes, commas and quotes only set residues apart.
_TOKENS = re.compile(
    r"""[\^_]?\{(?P<braced>[0-9]+)\}|[\^_]?(?P<count>[0-9]+)|[\s,;'"\u2010-\u2015-]+|(?P<sign>.)"""
)


def expanded(text: str) -> str:
    """HHPHP for "h2 p (HP)1" and its like."""
    too_long = InputError(f"must have at most {LONGEST:,} residues")
    if len(text) > _LONGEST_TEXT:
        raise too_long
    groups, brackets = [""], []
    repeatable = ""
    for token in _TOKENS.finditer(unicodedata.normalize("NFKC", text)):
        count, sign = token["braced"] or token["count"], token["sign"]
        where = f"{excerpt(token[0])} at place {token.start() + 1}"
        if count is not None:
            if not repeatable or count.startswith("0"):
                raise InputError(
                    f"has {where}, but a count is from 1 up and follows what it repeats, as in H2"
                )
            if len(count) > len(str(LONGEST)):
                raise too_long
            groups[-1] += repeatable * (int(count) - 1)
            repeatable = ""
        elif sign is None:
            continue
        elif sign in "HPhp":
            repeatable = sign.upper()
            groups[-1] += repeatable
        elif sign in _CLOSING:
            groups.append("")
            brackets.append((_CLOSING[sign], where))
            repeatable = ""
        elif sign in _CLOSING.values():
            if not brackets or brackets.pop()[0] != sign:
                raise InputError(f"has {where}, which closes no bracket")
            repeatable = groups.pop()
            groups[-1] += repeatable
        else:
            raise InputError(f"has {where}, but a residue is H (hydrophobic) or P (polar)")
        if len(groups[-1]) > LONGEST:
            raise too_long
    if brackets:
        raise InputError(f"has {brackets[-1][1]}, which is never closed")
    if len(groups[0]) < SHORTEST:
        raise InputError(f"must have at least {SHORTEST} residues, or there is nothing to fold")
    return groups[0]
