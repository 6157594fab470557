"""What the window needs of a laboratory: its waiting batch, pasted results, and the start of its dialog."""

from collections.abc import Sequence

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.engine.laboratory import TRIAL, batch_sheet, cells_with, settings_with_trials
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import load_task, resolve
from gadesk.evaluation.laboratory import Batch
from gadesk.problems.laboratory import LaboratoryTask
from gadesk.problems.parts.trials import heading_for
from gadesk.workbench.frame import Frame


def waiting_batch(frame: Frame) -> Batch | None:
    _, recipe, log = frame.run.edits[-1]
    if frame.unscored is None or not isinstance(recipe.task, LaboratoryTask):
        return None
    return Batch(recipe.task, log.calls, frame.unscored)


def laboratory_draft(frame: Frame, recipe: Recipe) -> tuple[Settings, Settings]:
    """The settings of the laboratory on the desk with all its trials so far, or else the example's; and its
    stop rules."""
    if not isinstance(frame.run.recipe.task, LaboratoryTask):
        example = resolve({"seed": 0, "problem": "laboratory"})
        return example.problem.dump(), example.stop.dump()
    return settings_with_trials(frame.run.edits, waiting_batch(frame)), recipe.stop.dump()


def columns_of(settings: Settings) -> list[str]:
    """The names of the variables and the results."""
    task = load_task(settings | {"earlier": [], "file": None})
    assert isinstance(task, LaboratoryTask)
    return [*task.problem.layout.names(), *task.result_names]


def pasted_cells(
    batch: Batch, typed: list[list[str]], rows: Sequence[Sequence[str]], top: int, left: int
) -> list[list[str]]:
    """The results with copied cells put in. Whole rows find their trials. Bare results go where the cursor
    is, unless they are as many as the trials."""
    if not any(map(any, rows)):
        raise InputError("copy the results from a spreadsheet first")
    header = list(batch_sheet(batch).header)
    given = [heading_for(name, rows[0]) for name in header]
    if any(given):
        named = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
        if not any(given[-len(batch.names) :]):
            raise InputError(f"the copied cells have no column {batch.names[0]}")
        trials = [
            {name: row.get(own or "", "") for name, own in zip(header, given, strict=True)} for row in named
        ]
        if not any(given[: -len(batch.names)]):
            _check_fit(len(trials), len(typed), "row")
            trials = [trial | {TRIAL: str(number)} for number, trial in enumerate(trials, batch.first)]
        return cells_with(batch, list(enumerate(trials, 2)), "the copied cells", typed)
    width = max(map(len, rows))
    if width > len(batch.names) and width in (len(header), len(header) - 1):
        trials = [dict.fromkeys(header, "") | dict(zip(header[-width:], row, strict=False)) for row in rows]
        return cells_with(batch, list(enumerate(trials, 1)), "the copied cells", typed)
    if len(rows) == 1 and len(batch.names) == 1:  # A row of results is as good as a column.
        rows, width = [[cell] for cell in rows[0]], 1
    top = 0 if len(rows) == len(typed) else max(top, 0)
    left = 0 if width == len(batch.names) else max(left, 0)
    _check_fit(len(rows), len(typed) - top, "row")
    _check_fit(width, len(batch.names) - left, "column")
    cells = [list(row) for row in typed]
    for own, row in zip(cells[top:], rows, strict=False):
        own[left : left + len(row)] = row
    return cells


def _check_fit(count: int, room: int, what: str) -> None:
    if count > room:
        raise InputError(f"the copied cells have {counted(count, what)}, but there is room for only {room:,}")
