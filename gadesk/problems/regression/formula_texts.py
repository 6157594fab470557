"""A fitted formula as a Python function, a spreadsheet formula and LaTeX. Names stay text in each."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence

from gadesk.core.arrays import Data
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
from gadesk.problems.parts.features import feature_columns, in_spreadsheet

Writer = Callable[[Sequence[str], Language], str]
"""Writes the formula, given a text for each feature, a language and its sign for times."""
Features = Sequence[tuple[str, str]]
"""Each feature's column and, if it is a word, that word."""


def formula_texts(write: Writer, data: Data, centres: Mapping[str, float]) -> list[Text]:
    features = list(zip(feature_columns(data), data["levels"].tolist(), strict=True))
    texts = [Text("Python", "py", _python(write, features, centres))]
    if "series" not in data:  # A forecast's inputs are no cells of one row.
        texts.append(Text("Excel", "txt", _excel(write, data, centres)))
    return [*texts, Text("LaTeX", "tex", _latex(write, features, str(data["name"][0]), centres))]


def _python(write: Writer, features: Features, centres: Mapping[str, float]) -> str:
    variables = [
        f"(str(row[{column!r}]).lower() == {level.lower()!r})" if level else f"row[{column!r}]"
        for column, level in features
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


def _excel(write: Writer, data: Data, centres: Mapping[str, float]) -> str:
    """For row 2 of the sheet that the table came from."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    def cell(column: str, level: str) -> str:
        address = str(xl_rowcol_to_cell(1, data["header"].tolist().index(column)))
        return f"IF(EXACT(LOWER({address}),{_quoted(level.lower())}),1,0)" if level else address

    cells = list(map(cell, data["columns"].tolist(), data["levels"].tolist()))
    value = write(in_spreadsheet(data, cells), EXCEL)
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
