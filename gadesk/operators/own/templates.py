"""Files to start from, which suit an encoding and run as they are."""

from string import Template

from gadesk.core.resources import RESOURCES
from gadesk.encodings.base import Encoding
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.values import Values

_FOLDER = RESOURCES / "templates" / "own"


def template_for(function: str, encoding: Encoding) -> str:
    family, genome = _described(encoding)
    own = _FOLDER / f"{function}_{family}.txt"
    paths = _FOLDER / "head.txt", own if own.is_file() else _FOLDER / f"{function}.txt"
    return Template("".join(path.read_text(encoding="utf-8") for path in paths)).substitute(genome=genome)


def _described(encoding: Encoding) -> tuple[str, str]:
    """No name from the user's data goes into the code."""
    if isinstance(encoding, Tree):
        return (
            "tree",
            'A genome is a leaf, or a list of a function\'s name and its arguments: ["add", "x", 1.5].',
        )
    if isinstance(encoding, Binary):
        return "binary", "A genome is an array of 0s and 1s."
    if isinstance(encoding, Permutation):
        return (
            "permutation",
            "A genome is an array that has each of 0, 1, 2 and so on once. The window counts from 1.",
        )
    if not isinstance(encoding, Values):
        return "whole", "A genome is an array of whole numbers, each the index of a symbol."
    if any(encoding.whole):
        return "whole", "A genome is an array of numbers, some or all of which must be whole."
    return "real", "A genome is an array of real numbers, each within its limits."
