"""Messages for names that are not known. None may suggest a repair that changes the model unawares."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence, Sized
from difflib import get_close_matches

from gadesk.core.errors import excerpt
from gadesk.formulas.functions import ALL_FUNCTIONS, CONSTANTS, FUNCTION_NAMES, UNARY
from gadesk.formulas.sets import IndexSet
from gadesk.formulas.syntax import Counts, FormulaError, Node
from gadesk.formulas.tokens import flat, symbols_in


def unknown_variable(node: Node, counts: Counts, indices: Collection[str]) -> FormulaError:
    """`indices` are the names that sums have run over."""
    name = node.text
    symbols = symbols_in(name)
    numbered = re.fullmatch(r"(\D+)(\d+)", flat(name))
    close = [each for each in counts if each.lower() == name.lower()] or get_close_matches(name, counts, 1)
    if name in indices:
        advice = (
            "it only counts within its sum, so put all that is summed in brackets, or end a constraint with "
            f"'for each {name}'"
        )
    elif node.kind != "name":
        advice = "add it to the variables, with a count"
    elif name.lower() in FUNCTION_NAMES:
        advice = "if you mean the function, put its argument in brackets"
    elif name.lower() in ("inf", "infinity", "nan"):
        advice = "only ordinary numbers can be used, so leave out a limit that is infinite"
    elif numbered and counts.get(numbered[1]):
        advice = f"a part of {numbered[1]} is written {numbered[1]}[{numbered[2]}], counting from 1"
    elif numbered and numbered[1] in counts:
        power = f"{numbered[1]}^{numbered[2]}"
        advice = f"write {power} for a power, or add it to the variables if it is another one"
    elif any(name == function + each for function in UNARY for each in counts):
        advice = "if it begins with a function, put the argument in brackets, as in sin(x)"
    elif symbols and all(each in counts for each in symbols):
        advice = f"write {' '.join(symbols)} with spaces for a product, or else add it to the variables"
    else:
        advice = (
            "add it to the variables if the search should choose it, or define it or write its value if it "
            "is fixed"
        )
        advice = f"if you do not mean {close[0]}, {advice}" if close else advice
    return node.fault(f"{excerpt(name)} is not a variable; {advice}")


def unknown_function(node: Node) -> FormulaError:
    # A similar name is seldom the same function (sinc and sin), so only a slip of the fingers is pointed out.
    name = node.text.lower()
    slips = sorted(each for each in ALL_FUNCTIONS if sorted(each) == sorted(name))
    if name == "sqr":
        advice = "did you mean sqrt, the square root, or square?"
    elif slips:
        advice = f"did you mean {slips[0]}?"
    else:
        advice = "write out its formula or, if it is a variable, add it (with a count if it has parts)"
    return node.fault(f"{excerpt(node.text)} is not a function that gadesk knows; {advice}")


def missing_part(node: Node, index: int, axis: IndexSet) -> FormulaError:
    name, count = node.text, len(axis)
    cause = f"{name}[{index}] does not exist; the index runs {axis.extent}"
    if len(node.parts) > 1:
        return node.fault(f"{name} has no part with the index {index} here; this index runs {axis.extent}")
    if index == 0:
        cause += ". If you counted from 0, as Python does, add 1 to every index in all the formulas"
    elif -count <= index < 0:
        cause += f". Python's {name}[{index}] is {name}[{count + index + 1}] here"
    return node.fault(cause)


def check_unnamed(
    text: str, node: Node, words: Mapping[str, Sequence[str]], counts_in: Callable[[Node], Sized]
) -> None:
    """Asks about an objective that could be worked out as it stands, but hardly as it was meant.

    `words` has each variable's choices, if they are words.
    """
    named = re.match(r"\s*(\w+)\s*(?:\([\w\s,]*\)\s*)?=(?![=<>])", text)
    if named and named[1] in words and not words[named[1]] and node.kind not in ("and", "or"):
        raise node.fault(
            f"{named[1]} is a variable, so it cannot name the objective; remove it from the variables, "
            "or put the whole line in brackets for a comparison that gives 1 or 0"
        )
    if node.kind == "comparison" and node.parts[-2].text == "=" and node.parts[-1].kind == "name":
        last = node.parts[-1]
        is_known = last.text in words or last.text.lower() in CONSTANTS
        if not is_known and not words.get(node.parts[-3].text):
            raise last.fault(f"write the objective's name first, as in {last.text} = ...")
    first = node
    while first.kind in ("chain", "^"):
        first = first.parts[0]
    is_goal = re.match(r"\s*(min|max)\s", text, re.IGNORECASE) and first.kind == "call"
    if is_goal and len(first.parts) == 1 and not counts_in(first.parts[0]):
        raise first.fault(f"{first.text} has only one value here; write {first.text}imise for the goal")
