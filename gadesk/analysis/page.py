"""An answer as one page of HTML, in the subset that Qt can print too."""

from html import escape

from gadesk.analysis.findings import Answer
from gadesk.analysis.sections import DIGITS, Section, comparison, headline, sections
from gadesk.core.sheets import Cell, cell_text
from gadesk.core.text import shorten

REPORT_FORMATS = {"pdf": "PDF document", "html": "Web page"}
MOST_ROWS = 40
_MOST_COLUMNS, _LONGEST_CELL = 9, 64
_STYLE = """
body { font-family: sans-serif; color: #1f2630; background-color: #ffffff; }
h1 { margin-top: 2px; margin-bottom: 2px; }
h3 { margin-top: 10px; margin-bottom: 2px; }
p { margin-top: 2px; margin-bottom: 2px; }
table { border-collapse: collapse; }
th { background-color: #e9edf2; }
td { border-bottom: 1px solid #e9edf2; }
td, th { padding: 1px 7px; }
.muted { color: #5c6675; }
.fault { color: #b5174f; }
"""
_ON_SCREEN = """
body { max-width: 50em; margin: 1.5em auto; padding: 0 1em; font-size: 14px; }
img { max-width: 100%; height: auto; }
h1, p { overflow-wrap: anywhere; }
@media print { body { font-size: 7.5pt; margin: 0; max-width: none; } }
@media screen and (prefers-color-scheme: dark) {
  body { color: #e4e8ee; background-color: #1b1e23; } th { background-color: #2c313a; }
  td { border-color: #2c313a; } .muted { color: #929cab; } .fault { color: #ff7096; }
}
"""


def _text(text: str, longest: int) -> str:
    return escape(shorten(" ".join(text.split()), longest))


def _paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{_text(text, 600)}</p>' if text else ""


def _table(section: Section) -> str:
    header, rows = section.sheet
    note, columns = section.note, list(range(len(header)))
    if len(columns) > _MOST_COLUMNS:  # A front has its objectives last.
        last = 4 if section.name == "front" else 0
        columns = columns[: _MOST_COLUMNS - last] + columns[len(columns) - last :]
        note = f"{_MOST_COLUMNS} of {len(header):,} columns are shown. {note}"
    longest = _LONGEST_CELL if len(columns) <= 5 else 24
    if len(columns) <= 2 and len(rows) <= 6:
        longest = 400
    sides = {
        column: "left" if rows and all(isinstance(row[column], str | None) for row in rows) else "right"
        for column in columns
    }

    def cell(tag: str, column: int, content: Cell) -> str:
        style = ' class="fault"' if content == "NOT MET" and section.name == "constraints" else ""
        return f'<{tag} align="{sides[column]}"{style}>{_text(cell_text(content, DIGITS), longest)}</{tag}>'

    lines = [
        "<tr>" + "".join(cell("td" if place else "th", column, row[column]) for column in columns) + "</tr>"
        for place, row in enumerate([header, *rows])
    ]
    # Qt gives a heading no margin straight after a table.
    start = f'<table cellspacing="0" width="100%" style="margin-bottom: {0 if note else 10}px">'
    table = start + "\n".join(lines) + "</table>" if rows else ""
    return f"<h3>{_text(section.title, 100)}</h3>\n{table}\n{_paragraph(note, 'muted')}"


def _cut(found: list[Section], rows: int) -> list[Section]:
    """The tables share the rows, and what a short one leaves goes to the others."""
    lengths = [len(each.sheet.rows) for each in found]
    most = max(
        (each for each in range(2, rows + 1) if sum(min(length, each) for length in lengths) <= rows),
        default=2,
    )
    return [each.cut(most) for each in found]


def page(answer: Answer, rows: int = MOST_ROWS, image: str = "", *, for_browser: bool = True) -> str:
    """`rows` is how many all the tables may have together. `image` is a tag for the solution's picture."""
    parts = [
        _paragraph(answer.title, "muted"),
        f"<h1>{_text(headline(answer), 200)}</h1>",
        _paragraph(answer.heading, "" if answer.feasible else "fault"),
        _paragraph(comparison(answer)),
        _paragraph(answer.summary),
        *map(_paragraph, answer.remarks[:6]),
        _paragraph(answer.certainty),
        f"<p>{image}</p>" if image else "",
        *map(_table, _cut(sections(answer), rows)),
        "<h3>How it was found</h3>",
        _paragraph(f"{answer.effort} Made with gadesk.", "muted"),
    ]
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f"<title>{_text(answer.title, 200)}</title>"
        f"<style>{_STYLE}{_ON_SCREEN if for_browser else ''}</style></head>\n<body>\n"
        + "\n".join(filter(None, parts))
        + "\n</body></html>\n"
    )
