"""A sheet as LaTeX that fits an ordinary page and needs no package."""

from textwrap import wrap
from typing import NamedTuple

from gadesk.core.sheets import Sheet, cell_text
from gadesk.encodings.tree.translation import latex_text

# Widths are in small letters of 4.6 points. The article class has 345 points a line and 45 lines a page.
_PAGE_WIDTH, _PAGE_LINES, _GAP = 75, 40, 1.8
_WIDEST_KEYS, _WIDEST_TEXT, _MOST_KEYS = 34, 26, 3


class _Column(NamedTuple):
    kind: str
    width: float
    heading: str
    cells: list[list[str]]
    """The lines of each."""


def as_latex(sheet: Sheet) -> str:
    """A wide or long sheet becomes several tables. Each repeats the columns that name the rows."""
    count = _key_count(sheet)
    columns = [
        _column(sheet, place, min(_WIDEST_TEXT, _WIDEST_KEYS // count + 4) if place < count else _WIDEST_TEXT)
        for place in range(len(sheet.header))
    ]
    groups: list[list[_Column]] = []
    for place in range(count, len(columns)):
        if not (groups and sheet.header[place - 1].endswith(" from")):  # An interval's ends stay together.
            groups.append([])
        groups[-1].append(columns[place])
    parts = [columns[:count]]
    for group in groups:
        if len(parts[-1]) > count and sum(each.width for each in (*parts[-1], *group)) > _PAGE_WIDTH:
            parts.append(columns[:count])
        parts[-1] += group
    return "\n\\medskip\n".join(_tabular(part, rows) for part in parts for rows in _pages(part))


def _key_count(sheet: Sheet) -> int:
    """How many of the first columns it takes to tell the rows apart."""
    counts = range(1, min(_MOST_KEYS, len(sheet.header)) + 1)
    return next(
        (count for count in counts if len({tuple(row[:count]) for row in sheet.rows}) == len(sheet.rows)), 1
    )


def _column(sheet: Sheet, place: int, widest: int) -> _Column:
    cells = [row[place] for row in sheet.rows]
    kind = "l" if any(isinstance(cell, str) for cell in cells) else "r"
    lines = [wrap(cell_text(cell), widest) for cell in cells]
    longest = max((len(line) for each in lines for line in each), default=0)
    heading = wrap(sheet.header[place], max(longest, 6), break_long_words=False)
    width = max([longest, *(1.1 * len(line) for line in heading)]) + _GAP
    return _Column(kind, width, _stacked(heading, kind, "b"), lines)


def _stacked(lines: list[str], kind: str, aligned_at: str) -> str:
    # After a line break, LaTeX would read [ or * as an option.
    texts = [("{}" if line.startswith(("[", "*")) else "") + latex_text(line) for line in lines]
    if len(texts) < 2:
        return "".join(texts)
    return rf"\begin{{tabular}}[{aligned_at}]{{@{{}}{kind}@{{}}}}" + r"\\".join(texts) + r"\end{tabular}"


def _pages(columns: list[_Column]) -> list[list[int]]:
    pages, used = [list[int]()], 0
    for row, cells in enumerate(zip(*(each.cells for each in columns), strict=True)):
        height = max(1, *map(len, cells))
        if used and used + height > _PAGE_LINES:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += height
    return pages


def _tabular(columns: list[_Column], rows: list[int]) -> str:
    body = [
        " & ".join(_stacked(each.cells[row], each.kind, "t") for each in columns) + r" \\" for row in rows
    ]
    return "\n".join(
        [
            r"\noindent{\small\setlength{\tabcolsep}{4pt}%",
            rf"\begin{{tabular}}{{{''.join(each.kind for each in columns)}}}",
            r"\hline",
            " & ".join(each.heading for each in columns) + r" \\",
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}}",
            "",
        ]
    )
