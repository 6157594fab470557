"""A result as HTML. It takes its colours from the notebook, and every text in it is escaped."""

from collections.abc import Sequence
from html import escape

from gadesk.core.arrays import Genomes
from gadesk.core.sheets import Cell, Sheet, cell_text
from gadesk.core.text import counted, number, shorten
from gadesk.engine.recipe import Recipe
from gadesk.engine.result import Result
from gadesk.evaluation.task import Task
from gadesk.problems.answers import described

RUNNING = "running"
CALLBACK = "callback"
"""What `stopped_by` is in a result so far, and after a callback has returned True."""
_MOST_ROWS = 12
_SIDE_BY_SIDE = 'style="display: flex; flex-wrap: wrap; gap: 0 2em; align-items: flex-start"'
_CELL = 'style="text-align: left; padding: 2px 12px 2px 4px"'


def result_html(result: Result, task: Task, genome: Genomes, recipe: Recipe) -> str:
    heading = f"{task.quantity}: {number(result.best)}"
    if not result.feasible:
        heading += f" (not feasible; the violation is {number(result.violation, 3)})"
    effort = f"{counted(result.generations, 'generation')}, {counted(result.calls, 'call')}"
    sentences = [
        result.certainty,
        f"{recipe.algorithm.method.title}, seed {result.seed}: {effort} and {result.seconds:.3g} s.",
        _ending(result.stopped_by, recipe),
    ]
    figures = [
        (name.replace("_", " "), value)
        for name, value in result.details.items()
        if type(value) in (int, float)
    ]
    tables = {
        "The front's compromise" if task.has_front else "Solution": described(task).answer(genome),
        "Front": _front(result, task),
        "Constraints": _constraints(result),
        "Details": Sheet(["Name", "Value"], figures),
    }
    shown = "".join(_table(title, sheet) for title, sheet in tables.items() if sheet.rows)
    return (
        f"<div><p><strong>{escape(heading)}</strong><br>{'<br>'.join(map(escape, sentences))}</p>"
        f"<div {_SIDE_BY_SIDE}>{shown}</div></div>"
    )


def _ending(stopped_by: str, recipe: Recipe) -> str:
    if stopped_by == RUNNING:
        return "The run had not ended yet."
    reason = "the callback asked for that" if stopped_by == CALLBACK else recipe.stop.explain(stopped_by)
    return f"It stopped because {reason}."


def _front(result: Result, task: Task) -> Sheet:
    members = result.details["front"] if task.has_front else []
    return Sheet([goal.name for goal in task.goals], [each["objectives"] for each in members])


def _constraints(result: Result) -> Sheet:
    rows = [
        [
            each["name"],
            each["value"],
            "not met" if not each["met"] else "binding" if each["binding"] else "met",
        ]
        for each in result.details.get("constraints", [])
    ]
    return Sheet(["Name", "Value", "State"], rows)


def _table(title: str, sheet: Sheet) -> str:
    def line(cells: Sequence[Cell], tag: str) -> str:
        texts = (escape(shorten(cell_text(cell, 6), 200)) for cell in cells)
        return "<tr>" + "".join(f"<{tag} {_CELL}>{text}</{tag}>" for text in texts) + "</tr>"

    rows = list(sheet.rows)
    if len(rows) > _MOST_ROWS:
        title += f" ({len(rows):,} rows)"
        rows[_MOST_ROWS // 2 : -_MOST_ROWS // 2 + 1] = [["…"] * len(sheet.header)]
    body = "".join(line(row, "td") for row in rows)
    return (
        f"<div><p><em>{escape(title)}</em></p>"
        f"<table><thead>{line(sheet.header, 'th')}</thead><tbody>{body}</tbody></table></div>"
    )
