"""Whether the point in a number such as 2.738 is decimal or groups thousands."""

import re
from collections.abc import Sequence

from gadesk.core.errors import AmbiguityError, Reading, excerpt

EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")
MILLIONS = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}\.\d{3}")
"""Its points can only group thousands. With one more, it may be a computer's address."""
_WHOLE = re.compile(r"[-+−]?([1-9]\d*)")
_FIXED_FORMAT = 10
"""So many numbers with three decimals each, and no other among them, were written by a program."""


def may_group_thousands(numbers: Sequence[str], *, commas_separate: bool, is_usual: bool = False) -> bool:
    """For numbers of one kind, none of which shows that points are decimal.

    `is_usual` says that the file has the signs of a country that groups with points.
    """
    pointed = [text for text in numbers if EITHER_WAY.fullmatch(text)]
    lengths = {len(found[1]) for found in map(_WHOLE.fullmatch, numbers) if found}
    if not pointed or max(lengths, default=0) > 3:  # Whoever groups thousands would not write 2738.
        return False
    round_ones = sum(text.endswith("0") for text in pointed)
    if commas_separate:  # Such a file hardly comes from those countries, unless 463 stands beside 2.738.
        return 3 in lengths or bool(lengths and round_ones)
    return is_usual or bool(lengths) or len(pointed) < _FIXED_FORMAT or round_ones == len(pointed)


def ask_about_mark(text: str, place: str, **settings: str) -> AmbiguityError:
    """For a number with one point or comma and three digits after it."""
    own, other = ("point", "comma") if "." in text else ("comma", "point")
    whole, _, decimals = text.replace(",", ".").partition(".")
    fraction = f"{whole}.{decimals}".rstrip("0").rstrip(".")
    readings = [
        Reading(
            f"with the {own} grouping thousands, so that this is {whole}{decimals}",
            settings | {"decimal": other},
        ),
        Reading(f"with a decimal {own}, so that this is {fraction}", settings | {"decimal": own}),
    ]
    return AmbiguityError(f"{excerpt(text)} may be decimal or thousands", place, readings)
