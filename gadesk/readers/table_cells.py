"""A text file or workbook as a grid of text cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.text import listed
from gadesk.readers.cells import Cells
from gadesk.readers.dates import layout_of
from gadesk.readers.grid import Grid, delimited_grid, most_cells
from gadesk.readers.markup import without_markup
from gadesk.readers.separators import likeliest_mark
from gadesk.readers.spaced import spaced_rows
from gadesk.readers.text import blocks_of, read_bytes, read_text
from gadesk.readers.workbook_looks import Looks, looks_of

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
MOST_COLUMNS = 5000
MOST_CELLS = 100_000_000
COMMENT = r"^(#|//|% )"
_FIGURE = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_LABELS = re.compile(r"(?i)#|(name|id|no|nr|item|city|place|job|date|label|index)\.?")
_ENOUGH_ROWS = 8
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 200_000


def workbook_cells(path: Path, sheet: str) -> tuple[Grid, str, list[str], Looks]:
    """The cells of a sheet, or of the first visible one with a table; its name; all names; and its looks."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    candidates = []
    content = read_bytes(path)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        if sheet and sheet not in names:
            raise unknown("sheet", sheet, names, str(path))
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        for name in [sheet] if sheet else visible:
            page = workbook.get_sheet_by_name(name, load_merged_cells=False)
            _check_size(path, page.total_height, page.total_width)
            rows = page.to_python(skip_empty_area=False)
            if rows:
                candidates.append((_rows_of_data(rows), name, rows))
                if candidates[-1][0] >= _ENOUGH_ROWS:
                    break
    except CalamineError as error:
        raise InputError(f"is not a workbook that can be read: {error}", str(path)) from None
    if not candidates:
        others = [excerpt(name) for name in names if name != sheet and (sheet or name not in visible)]
        advice = (
            f" on {'that' if sheet else 'a visible'} sheet; the setting sheet picks from {listed(others)}"
        )
        raise InputError(f"has no cells{advice if others else ''}", str(path))
    _, name, rows = max(candidates, key=lambda candidate: candidate[0])
    columns = [[_as_text(cell) for cell in column] for column in zip(*rows, strict=True)]
    looks = looks_of(content, name)
    for (row, column), width in looks.widths.items():
        is_inside = 0 <= row < len(rows) and 0 <= column < len(columns)
        if is_inside and not isinstance(rows[row][column], str) and columns[column][row].isdecimal():
            columns[column][row] = columns[column][row].zfill(width)
    return Grid([Cells.of(column) for column in columns]), name, names, looks


def _rows_of_data(rows: Sequence[Sequence[object]]) -> int:
    """A cover sheet has words and a few figures. A table has many rows with a number beside another cell."""
    filled = ([str(cell) for cell in row if cell != ""] for row in rows[:_SAMPLE_LINES])
    return sum(len(cells) > 1 and any(re.match(r"-?\d", cell) for cell in cells) for cells in filled)


def _as_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_size(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(f"is past the limit of {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells", str(path))


def text_cells(path: Path, separator: str) -> tuple[Grid, str]:
    """The cells, a row a line, and the name of the separator that was used."""
    text = without_markup(read_text(path))
    # The end of the file has no title to mislead the library.
    lines = [line for line in text[-_SAMPLE_CHARACTERS:].splitlines() if line.strip(' \t,;"')]
    uncommented = [line for line in lines if not re.match(COMMENT, line)]
    lines = (uncommented if len(uncommented) > 1 else lines)[-_SAMPLE_LINES:]
    if not lines:
        raise InputError("is empty", str(path))
    lines = lines[len(text) > _SAMPLE_CHARACTERS and len(lines) > 1 :]
    if separator == "auto":
        separator = _separator_of(lines, text[:2000].partition("\n")[0])
    mark = SEPARATORS[separator]
    if mark == " ":  # Columns lined up with any number of spaces.
        return _with_corner(Grid.of(_spaced_cells(text, path))), separator
    if "#" in text and '"' in text:
        text = re.sub(r'(?m)^#.*".*', _closed_comment, text)
    # Spaces around a quoted cell would make its quotes part of it.
    if '"' in text and any(' "' in block or '" ' in block for block in blocks_of(text)):
        field = rf'(?m)(?<![^\n{mark}]) *+("(?:[^"]|"")*+") *(?=[{mark}]|\r?$)'
        text = re.sub(field, r"\1", text)
    try:
        head = text[:_SAMPLE_CHARACTERS].splitlines()[:200]
        # One column more than any sampled line has, which catches a later line that is too long.
        width = 1 + most_cells([*head, *lines], mark)
        _check_size(path, text.count("\n"), width - 1)
        grid = delimited_grid(text, mark, width)
    except csv.Error:
        raise InputError("is not a table; is a quotation mark left open?", str(path)) from None
    # R leaves the corner out and quotes every name. A copy of cells may lose the tab that it starts with.
    first = head[0] if head else ""
    lacks_corner = not first.endswith(mark) and (mark == "\t" or re.fullmatch(r'("[^"]+"[,;]?)+', first))
    return _with_corner(grid) if lacks_corner else grid, separator


def _spaced_cells(text: str, path: Path) -> Iterator[list[str]]:
    height, has_quotes = text.count("\n") + 1, '"' in text
    for row in spaced_rows(text):
        _check_size(path, height, len(row))
        yield [cell.strip('"') for cell in row] if has_quotes else row


def _with_corner(grid: Grid) -> Grid:
    """Where each row has a label and the header is one name short, the names belong to the other columns."""
    head = grid.rows(_SAMPLE_LINES)
    filled = [(place, row) for place, row in enumerate(head) if any(row) and not re.match(COMMENT, row[0])]
    if len(filled) < 3:
        return grid
    (top, names), rows = filled[0], [row for _, row in filled[1:]]
    count = sum(map(bool, names))
    if not 1 < count < grid.width or not all(names[:count]) or _FIGURE.fullmatch(names[count - 1]):
        return grid
    is_short = all(_FIGURE.fullmatch(row[count]) or row[count] == "NA" for row in rows)
    labels = [row[0] for row in rows]
    is_counter = (
        all(label.isdecimal() for label in labels) and int(labels[-1]) - int(labels[0]) == len(rows) - 1
    )
    is_labelled = len(set(labels)) == len(rows) and (is_counter or not any(map(_FIGURE.fullmatch, labels)))
    # Under "Name Score", the first name is that of the labels, and a column has none.
    if (
        not (is_short and is_labelled)
        or _LABELS.fullmatch(names[0])
        or any(any(row[count + 1 :]) for row in rows)
    ):
        return grid
    header = zip(grid.columns, ("", *names[:-1]), strict=True)
    return Grid([Cells.chained([cells[:top], Cells.of([name]), cells[top + 1 :]]) for cells, name in header])


def _separator_of(lines: list[str], first_line: str) -> str:
    # A header with semicolons alone settles it, however many commas the cells below it hold.
    has_only_semicolons = ";" in first_line.rstrip("; \r") and not re.search('[,\t|"]', first_line)
    if has_only_semicolons and all(line.count(";") == first_line.count(";") for line in lines):
        return "semicolon"
    # Numbers with spaces between them, unless those are a date and its time.
    spaced = r" *[-+.\d][-+.,\deE]*(?<!,) +(?!\d\d?:)[-+.\d]|[^\t,;|]*$"
    lined_up = 2 * sum(bool(re.match(spaced, line)) for line in lines) > len(lines)
    grouped = all(re.search("[;\t].*[;\t]|;", line) for line in lines)
    headed = "," in first_line and all(line.count(",") == first_line.count(",") for line in lines)
    headed = headed and len(first_line.split()) != len(lines[-1].split())
    if grouped or headed or not lined_up:
        likeliest = likeliest_mark([line[:2000] for line in lines[len(lines) // 3 :]])
        for name, mark in SEPARATORS.items():
            if mark == likeliest:
                return name
    lone_cells = sum(len(line.split()) == 1 or bool(layout_of(line.strip())) for line in lines)
    return "tab" if 2 * lone_cells > len(lines) else "spaces"  # In a table of one column, spaces are text.


def _closed_comment(line: re.Match[str]) -> str:
    """A lone quotation mark in a comment, as in `5" pipe`, must not swallow the rows after it."""
    return '"' + line[0].replace('"', '""') + '"' if line[0].count('"') % 2 else line[0]
