"""A text file or workbook as a grid of text cells."""

import csv
import io
import re
from pathlib import Path

import polars as pl

from gadesk.core.errors import InputError, unknown
from gadesk.readers.text import read_bytes, read_text

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
MOST_COLUMNS = 5000
MOST_CELLS = 100_000_000
_SAMPLE_LINES = 40
_SAMPLE_CHARACTERS = 200_000


def workbook_cells(path: Path, sheet: str) -> tuple[pl.DataFrame, str, list[str]]:
    """The cells of a sheet, or of the first that has any; its name; and the names of all sheets."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        if sheet and sheet not in workbook.sheet_names:
            raise unknown("sheet", sheet, workbook.sheet_names, str(path))
        for name in [sheet] if sheet else workbook.sheet_names:
            page = workbook.get_sheet_by_name(name, load_merged_cells=False)
            _check_size(path, page.total_height, page.total_width)
            if rows := page.to_python(skip_empty_area=False):
                columns = [[_as_text(cell) for cell in column] for column in zip(*rows, strict=True)]
                return pl.DataFrame(columns, orient="col"), name, workbook.sheet_names
    except CalamineError as error:
        raise InputError(f"is not a workbook that can be read: {error}", str(path)) from None
    raise InputError("has no cells", str(path))


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_size(path: Path, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(f"is past the limit of {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells", str(path))


def text_cells(path: Path, separator: str) -> tuple[pl.DataFrame, str]:
    """The cells, a row a line, and the name of the separator that was used."""
    from clevercsv import Detector

    text = read_text(path)
    # The end of the file has no title to mislead the library.
    lines = [line for line in text[-_SAMPLE_CHARACTERS:].splitlines() if line.strip(' \t,;"')][
        -_SAMPLE_LINES:
    ]
    if not lines:
        raise InputError("is empty", str(path))
    lines = lines[len(text) > _SAMPLE_CHARACTERS and len(lines) > 1 :]
    if separator == "auto":
        lined_up = sum(
            bool(re.match(r" *[-+.\d][-+.,\deE]*(?<!,) +[-+.\d]|[^\t,;|]*$", line)) for line in lines
        )
        grouped = all(re.search("[;\t].*[;\t]|;", line) for line in lines)
        sample = "\n".join(line[:2000] for line in lines[len(lines) // 3 :])
        dialect = (
            None if 2 * lined_up > len(lines) and not grouped else Detector().detect(sample, list(",;\t|"))
        )
        found = dialect.delimiter if dialect else " "
        separator = next((name for name, mark in SEPARATORS.items() if mark == found), "spaces")
    mark = SEPARATORS[separator]
    if mark == " ":  # Columns lined up with any number of spaces.
        cells = pl.Series(text.split("\n")).str.extract_all(r'"[^"]*"|[^\s]+')
        width = int(cells.list.len().max())  # type: ignore[arg-type]
        _check_size(path, len(cells), width)
        columns = [cells.list.get(index, null_on_oob=True).str.strip_chars('"') for index in range(width)]
        return pl.DataFrame({str(index): column for index, column in enumerate(columns)}), separator
    try:
        head = text[:_SAMPLE_CHARACTERS].splitlines()[:200]
        # One column more than any sampled line has, which catches a later line that is too long.
        width = 1 + max(len(row) for row in csv.reader([*head, *lines], delimiter=mark))
        _check_size(path, text.count("\n"), width - 1)
        padded = (mark * (width - 1) + "\n" + text).encode()
        grid = pl.read_csv(
            padded, has_header=False, separator=mark, infer_schema=False, truncate_ragged_lines=True
        )
    except (pl.exceptions.PolarsError, csv.Error):
        raise InputError("is not a table; is a quotation mark left open?", str(path)) from None
    return grid[1:], separator
