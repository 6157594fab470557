"""A laboratory's batches as tables, and the measurements that come back in them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from gadesk.core.errors import InputError
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import listed
from gadesk.engine.calls import variables_of
from gadesk.engine.past import Edit
from gadesk.engine.run import Run
from gadesk.engine.stopping import NOTHING_NEW
from gadesk.evaluation.calls import DONE, FAILED
from gadesk.evaluation.evaluator import LimitReached
from gadesk.evaluation.laboratory import Batch, MeasurementsWanted
from gadesk.evaluation.task import Task
from gadesk.problems.laboratory import LaboratoryTask
from gadesk.problems.parts.trials import Trial, read_trials
from gadesk.readers.numbers import parse_number

TRIAL = "Trial"
_MOST_IDLE_GENERATIONS = 50


def is_laboratory(task: Task) -> bool:
    return isinstance(task, LaboratoryTask)


def next_batch(run: Run, answered: MeasurementsWanted | None = None) -> MeasurementsWanted | str:
    """Hands in a batch, if one is given, and goes on to the next. Gives the stop rule if that comes first."""
    if answered is not None:
        answered.hand_in()
    for turn in range(_MOST_IDLE_GENERATIONS):
        rule = None if answered is not None and turn == 0 else run.stopped_by()
        if rule is not None:
            return rule
        try:
            with suppress(LimitReached):
                run.advance()
        except MeasurementsWanted as wanted:
            return wanted
    return run.stopped_by() or NOTHING_NEW


def batch_sheet(batch: Batch, typed: list[list[str]] | None = None) -> Sheet:
    """A row a trial, with what has been typed for it so far."""
    settings = [variables_of(batch.task, genome) for genome in batch.genomes]
    rows: list[list[Cell]] = [
        [number, *values.values(), *map(as_cell, cells)]
        for number, (values, cells) in enumerate(
            zip(settings, typed or batch.cells, strict=True), batch.first
        )
    ]
    return Sheet([TRIAL, *settings[0], *batch.names], rows)


def as_cell(text: str) -> Cell:
    try:
        return parse_number(text)
    except InputError:
        return text or None


def _agrees(text: str, value: Cell) -> bool:
    if isinstance(value, int | float):  # Knowing the value settles what a comma means.
        for is_decimal in (True, False):
            with suppress(InputError):
                if math.isclose(parse_number(text, comma_is_decimal=is_decimal), value, rel_tol=1e-9):
                    return True
    return text.strip().casefold() == str(value).casefold()


def cells_from(batch: Batch, path: Path, typed: list[list[str]] | None = None) -> list[list[str]]:
    """Like `cells_with`, for a file."""
    rows = read_trials(path, batch.names, batch_sheet(batch).header[: -len(batch.names)])
    return cells_with(batch, rows, str(path), typed or batch.cells)


def cells_with(
    batch: Batch, rows: Sequence[tuple[int, Trial]], source: str, before: list[list[str]]
) -> list[list[str]]:
    """What has been typed for the batch, with the measurements of a table added. Its rows may come in any
    order, since they are told by their values or their numbers. Trials of earlier batches are passed over."""
    settings = [variables_of(batch.task, genome) for genome in batch.genomes]
    names, cells = list(settings[0]), [list(row) for row in before]
    past = [
        (variables_of(batch.task, genome), results)
        for calls in batch.log.groups
        for genome, results in zip(calls.genomes, calls.results.tolist(), strict=True)
    ]
    taken: dict[int, int] = {}
    for row, trial in rows:
        typed, place = [trial[name] for name in batch.names], f"{source}, row {row}"
        if not any(typed):
            continue
        numbered = list(enumerate([*(values for values, _ in past), *settings], 1))
        found = [number for number, values in numbered if _is_about(trial, number, values)]
        if not found:
            raise InputError(_mismatch(trial, names), place)
        if found[-1] < batch.first:
            _refuse_correction(typed, past[found[-1] - 1][1], found[-1], place)
            continue
        if found[-1] in taken:
            raise InputError(f"is about trial {found[-1]}, as row {taken[found[-1]]} is", place)
        taken[found[-1]] = row
        own = cells[found[-1] - batch.first]
        own[:] = [new or old for new, old in zip(typed, own, strict=True)]
    try:
        batch.measurements(cells)
    except InputError as error:
        raise InputError(error.cause, f"{source}, {error.place}") from None
    return cells


def _is_about(trial: Trial, number: int, values: dict[str, Cell]) -> bool:
    given = [name for name in values if trial[name]]
    is_named = len(given) == len(values) or _agrees(trial[TRIAL], number)
    return is_named and all(_agrees(trial[name], values[name]) for name in given)


def _mismatch(trial: Trial, names: Sequence[str]) -> str:
    if not (trial[TRIAL] or all(trial[name] for name in names)):
        return f"needs the number of its trial in a column {TRIAL}, or the values of {listed(names)}"
    return (
        "is none of the proposed trials. One that was made at other values belongs among the earlier trials"
    )


def _refuse_correction(typed: Sequence[str], results: Sequence[float], number: int, place: str) -> None:
    for text, value in zip(typed, results, strict=True):
        if isinstance(as_cell(text), float) and not _agrees(text, value):
            cause = f"trial {number} was handed in with another result; correct it among the earlier trials"
            raise InputError(cause, place)


def settings_with_trials(edits: Sequence[Edit], waiting: Batch | None) -> Settings:
    """A laboratory's settings, with all that is known as its earlier trials, for a new run."""
    task = cast(LaboratoryTask, edits[-1].recipe.task)
    earlier = {genome.tobytes() for genome in task.earlier_genomes}
    trials = [trial for _, trial in task.earlier_trials]
    rows = [
        (genome, [repr(value).removesuffix(".0") if calls.status == DONE else "failed" for value in results])
        for calls in edits[-1].log.calls.groups
        if calls.status in (DONE, FAILED)
        for genome, results in zip(calls.genomes, calls.results.tolist(), strict=True)
        if genome.tobytes() not in earlier
    ]
    if waiting is not None:
        rows += [
            (genome, cells)
            for genome, cells in zip(waiting.genomes, waiting.cells, strict=True)
            if any(cells)
        ]
    for genome, cells in rows:
        values = {name: str(value).removesuffix(".0") for name, value in variables_of(task, genome).items()}
        trials.append(values | dict(zip(task.result_names, cells, strict=True)))
    return task.problem.dump() | {"file": None, "earlier": trials}
