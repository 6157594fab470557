"""A fitted formula as a Python function, a spreadsheet formula and LaTeX. Names stay text in each."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence

from gadesk.core.sheets import Text
from gadesk.encodings.tree.translation import (
    EXCEL,
    LATEX,
    PYTHON,
    PYTHON_HELPERS,
    Language,
    constant,
    latex_name,
)

Writer = Callable[[Sequence[str], Language], str]
"""Writes the formula, given a text for each feature, a language and its sign for times."""
Features = Sequence[tuple[str, str]]
"""Each feature's column and, if it is a word, that word."""


def formula_texts(
    write: Writer, features: Features, target: str, centres: Mapping[str, float], columns: Sequence[str]
) -> list[Text]:
    return [
        Text("Python", "py", _python(write, features, centres)),
        Text("Excel", "txt", _excel(write, features, centres, columns)),
        Text("LaTeX", "tex", _latex(write, features, target, centres)),
    ]


def _python(write: Writer, features: Features, centres: Mapping[str, float]) -> str:
    variables = [
        f"(row[{column!r}] == {level!r})" if level else f"row[{column!r}]" for column, level in features
    ]
    lines = [
        '"""`row` maps the name of each column to its value."""',
        f"value = {write(variables, PYTHON)}",
    ]
    if centres:
        lines += [
            f"centres = {dict(centres)!r}",
            "return min(centres, key=lambda name: abs(value - centres[name]))",
        ]
    else:
        lines.append("return value")
    helpers = PYTHON_HELPERS if re.search(r"(?<!\.)\b(divide|exp|square)\(", lines[1]) else ""
    return "import math\n\n\ndef predict(row):\n" + "".join(f"    {line}\n" for line in lines) + helpers


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _excel(write: Writer, features: Features, centres: Mapping[str, float], columns: Sequence[str]) -> str:
    """For row 2 of the sheet that the table came from."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    def cell(column: str, level: str) -> str:
        address = str(xl_rowcol_to_cell(1, columns.index(column)))
        return f"IF(EXACT({address},{_quoted(level)}),1,0)" if level else address

    value = write([cell(*feature) for feature in features], EXCEL)
    if not centres:
        return f"={value}"
    names = sorted(centres, key=centres.__getitem__)
    edges = [constant((centres[one] + centres[other]) / 2, EXCEL) for one, other in itertools.pairwise(names)]
    return f"=CHOOSE(1+{'+'.join(f'({value}>{edge})' for edge in edges)},{','.join(map(_quoted, names))})"


def _latex(write: Writer, features: Features, target: str, centres: Mapping[str, float]) -> str:
    variables = [
        f"[{latex_name(column)} = {latex_name(level)}]" if level else latex_name(column)
        for column, level in features
    ]
    formula = write(variables, LATEX)
    if not centres:
        return f"{latex_name(target)} = {formula}\n"
    nearest = r",\ ".join(
        f"{latex_name(name)}: {constant(centre, LATEX)}" for name, centre in centres.items()
    )
    return rf"{formula} \quad \textrm{{nearest to}} \quad {nearest}" + "\n"
