"""Writes answers for other programs. A name that looks like a spreadsheet formula stays text."""

import csv
import io
import re
from pathlib import Path

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.sheets import Cell, ExtendedTable, Sheet, cell_text
from gadesk.core.text import number
from gadesk.engine.best import front_sheet
from gadesk.engine.generation import Generation
from gadesk.evaluation.task import Task
from gadesk.problems.answers import Filling, constraint_states, described, violation_of
from gadesk.storage.latex import as_latex
from gadesk.storage.writing import check_suffix, writing

SHEET_FORMATS = {"xlsx": "Excel workbook", "csv": "CSV table"}
TABLE_FORMATS = {"csv": "CSV table", "md": "Markdown table", "tex": "LaTeX table", "xlsx": "Excel workbook"}
_MOST_WORKBOOK_ROWS, _MOST_WORKBOOK_COLUMNS = 1_048_575, 16_384


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip()[:1] in ("=", "+", "-", "@") or cell[:1] in ("\t", "\r") else cell
    return (
        None
        if cell != cell
        else int(cell)
        if cell is not None and cell % 1 == 0 and abs(cell) <= 2**53
        else cell
    )


def as_text(sheet: Sheet, separator: str = ",") -> str:
    """An apostrophe goes before text that a spreadsheet would work out."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        map(_inert, row) for row in (sheet.header, *sheet.rows)
    )
    return text.getvalue()


def _as_workbook(sheet: Sheet, path: Path) -> bytes:
    from xlsxwriter import Workbook

    if len(sheet.rows) > _MOST_WORKBOOK_ROWS or len(sheet.header) > _MOST_WORKBOOK_COLUMNS:
        raise InputError("the table is too large for a workbook; save it as .csv", str(path))
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        page = workbook.add_worksheet()
        for row, cells in enumerate((sheet.header, *sheet.rows)):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    page.write_string(row, column, cell)
                elif cell is not None and cell == cell:
                    page.write_number(row, column, cell)
        page.autofit()
    return content.getvalue()


def _as_markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))

    rows = [
        [escaped(cell) if isinstance(cell, str) else cell_text(cell) for cell in row]
        for row in (sheet.header, *sheet.rows)
    ]
    words = [any(isinstance(row[place], str) for row in sheet.rows) for place in range(len(sheet.header))]
    rows.insert(1, [":--" if each else "--:" for each in words])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def write_sheet(path: Path, sheet: Sheet) -> None:
    match check_suffix(path, TABLE_FORMATS):
        case "csv":  # Without the byte-order mark, Excel garbles accents.
            content = (
                sheet.as_csv() if isinstance(sheet, ExtendedTable) else as_text(sheet).encode("utf-8-sig")
            )
        case "xlsx" if isinstance(sheet, ExtendedTable) and sheet.as_workbook:
            content = sheet.as_workbook()
        case "xlsx":
            content = _as_workbook(sheet.whole() if isinstance(sheet, ExtendedTable) else sheet, path)
        case suffix:
            content = (_as_markdown if suffix == "md" else as_latex)(sheet).encode()
    with writing(path) as file:
        file.write(content)


def solution_sheet(task: Task, genome: Genomes, scores: Floats, scales: Floats | None = None) -> Sheet:
    """A solution that breaks a constraint says so in its last row."""
    header, rows = described(task).answer(genome)
    states = constraint_states(task, genome, scores, scales)
    if states:
        gap: list[Cell] = [None] * (len(header) - 1)
        rows = [[*row, None, None, None] for row in rows]
        for state in states:
            status = (
                "Binding: no room to spare"
                if state.binding
                else "Met, with room to spare"
                if state.met
                else "Not met"
            )
            # What rounding leaves of a 0 would only puzzle.
            rows.append([state.name, *gap, 0 if state.binding else state.value, state.slack, status])
        header = [*header, "Constraint's value", "Slack", "Status"]
    violation = violation_of(task, genome, scores)
    if violation:
        rows = [*rows, [f"Not feasible: the violation is {number(violation)}", *[None] * (len(header) - 1)]]
    return Sheet(header, rows)


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode())


def filled_format(task: Filling) -> dict[str, str]:
    """A copy has the suffix of its original, since Excel opens a workbook under no other."""
    return {Path(task.original_name).suffix.lower()[1:]: "Excel workbook"}


def write_filled(path: Path, task: Filling, genome: Genomes) -> None:
    check_suffix(path, filled_format(task))
    content = task.filled(genome)
    with writing(path) as file:
        file.write(content)


def write_answer(path: Path, task: Task, generation: Generation, scales: Floats | None = None) -> None:
    """The suffix picks the form. With several objectives, a table holds the whole front."""
    genome = generation.best.genome
    texts = {f".{text.suffix}": text.content for text in described(task).texts(genome)}
    if path.suffix.lower() in texts:
        write_text(path, texts[path.suffix.lower()])
    elif isinstance(task, Filling) and path.suffix.lower() != ".csv":
        write_filled(path, task, genome)
    elif path.suffix.lower()[1:] in SHEET_FORMATS:
        write_sheet(
            path,
            front_sheet(task, generation)
            if task.has_front
            else solution_sheet(task, genome, generation.best.scores[0], scales),
        )
    else:
        raise InputError(
            f"for this problem the name must end in {', '.join(['.csv', '.xlsx', *texts])}", str(path)
        )
