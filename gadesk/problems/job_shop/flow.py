"""A flow shop out of a table with a job a row and a column of times for each machine."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError
from gadesk.problems.job_shop.operations import duration_names, guess_operations
from gadesk.problems.job_shop.reader import LONGEST_DURATION, MOST_OPERATIONS, shop_data, shop_summary
from gadesk.problems.parts.reading import column_called, columns_named, noted, table_notes
from gadesk.problems.parts.tabular import missed

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_MACHINE = r"\b(machines?|resource|(work ?)?station|work ?cent(er|re))\b"
_LIKE_MACHINE = (
    rf"{_MACHINE}|^(m|mc|maschine|stage|op|operation|step) ?(\d+|[a-z])$|\b(lathe|oven|cnc|assembly"
    r"|inspection|(saw|drill|paint|mill|cutt?|weld|grind|sand|polish|press|turn|bend|assemble?|pack|print|bind"
    r"|wash|dry|coat|punch|mix|finish)(ing|er)?)\b"
)
_NO_TIME = (
    r"\b(due|deadline|release|arrival|date|start|end|total|sum|priority|weight|quantity|qty|cost|price|profit"
    r"|value|id)\b"
)


def flow_columns(table: "Table", chosen: Mapping[str, str]) -> tuple["Column", list["Column"]] | None:
    """The column of jobs and those of the machines, if the table can be a flow shop."""
    if chosen.get("machine") or chosen.get("step"):
        return None
    guess = guess_operations(table)
    named = [each for each in table.columns if column_called([each], _MACHINE)]
    has_durations = "duration" in guess and all(each.name != guess["duration"] for each in named)
    if len(named) == 1 or (named and has_durations) or any(each.kind == "text" for each in named):
        return None
    first = table.columns[0]
    name = chosen.get("job") or guess.get("job") or (first.name if first.kind == "text" else "")
    if not name:
        return None
    job = table.column(name, "problem.job")
    times = [
        each
        for each in table.columns
        if each is not job
        and each.kind != "text"
        and not each.missing.all()
        and not column_called([each], _NO_TIME)
    ]
    if chosen.get("duration"):
        times = [table.column(each, "problem.duration") for each in duration_names(table, chosen["duration"])]
    is_flow = len(set(times)) > 1 and job not in times and job.cells[job.cells.filled()].are_distinct()
    return (job, times) if is_flow else None


def is_flow_shop(table: "Table") -> bool:
    """Names of machines are needed, since a table of jobs may as well hold their salaries."""
    found = flow_columns(table, {})
    if found is None or not column_called(
        [found[0]], r"\bjobs?\b|^(work )?(order|part|product|batch|lot|auftrag)\b"
    ):
        return False
    return 2 * sum(bool(column_called([each], _LIKE_MACHINE)) for each in found[1]) >= len(found[1])


def read_flow_shop(table: "Table", job: "Column", times: list["Column"]) -> Data:
    if len(table) * len(times) > MOST_OPERATIONS:
        raise InputError(f"has more than the limit of {MOST_OPERATIONS:,} operations", str(table.path))
    for column in times:
        column.require_within(0, LONGEST_DURATION)
        if column.unit != times[0].unit:
            cause = f"{columns_named([times[0], column])} are in different units, and no unit is converted"
            raise InputError(cause, str(table.path))
    present = np.stack([~column.missing for column in times], axis=1)
    if present.sum() < 2:
        raise InputError("needs at least 2 operations, each with a machine and a duration", str(table.path))
    complete = np.asarray(present.any(axis=1))
    unnamed = np.flatnonzero(job.missing & complete)
    if len(unnamed):
        raise job.fault(int(unnamed[0]), "is empty, but the job needs a name")
    durations = np.stack([column.numbers() for column in times], axis=1)[present]
    used, machines = np.unique(np.nonzero(present)[1], return_inverse=True)
    steps = present.sum(axis=1)[complete].astype(np.int64)
    notes = [
        f"Read as {shop_summary(len(steps), len(used), len(durations))}.",
        f"Each row is a job, with its times on the machines in {columns_named(times)}, in that order.",
        *table_notes(table, times, complete, [job]),
    ]
    if not present[complete].all():
        notes.append("A job skips a machine whose cell is empty.")
    return {
        **shop_data(steps, machines.astype(np.int64), durations, str(table.path)),
        "job_names": job.texts()[complete],
        "machine_names": np.array([column.name for column in times], str)[used],
        **missed(complete),
        **noted(notes),
    }
