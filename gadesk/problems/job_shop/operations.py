"""A job shop out of a table with an operation a row, or a job a row."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.problems.job_shop.reader import LONGEST_DURATION, MOST_OPERATIONS, shop_data, shop_summary
from gadesk.problems.parts.reading import column_called, columns_named, groups_of, noted, table_notes
from gadesk.problems.parts.tabular import missed

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

# For each setting, the names that its column tends to have, the likeliest first.
_NAMES = {
    "duration": (r"\b(duration|processing|proc)\b", r"\b(time|min(ute)?s?|hours?|hrs?|sec(ond)?s?|days?)\b"),
    "machine": (r"\b(machines?|resource|(work ?)?station|work ?cent(er|re))\b",),
    "job": (r"\bjobs?\b", r"^(work )?(order|part|product|batch|lot)\b"),
    "step": (r"\b(step|seq(uence)?|stage|position)\b", r"\b(op(eration)?|task|order)\b"),
}


def guess_operations(table: "Table") -> dict[str, str]:
    """The columns that the header points to, by their settings."""
    found: dict[str, str] = {}
    for setting, patterns in _NAMES.items():
        free = [column for column in table.columns if column.name not in found.values()]
        if setting == "duration":
            free = [column for column in free if column.kind != "text"]
        elif setting == "step":  # Words such as "drill" tell no order.
            free = [column for column in free if not np.isnan(_step_numbers(column)[~column.missing]).any()]
        for pattern in patterns:
            column = column_called(free, pattern)
            if column is not None:
                found.setdefault(setting, column.name)
    return found


def _step_numbers(column: "Column") -> Array:
    """A step may be written as 2 or as Op2."""
    if column.kind == "numbers":
        return column.parsed
    return column.cells.str.extract(r"^\D*([0-9]{1,9})$").cast(float).to_numpy()


def _natural(name: str) -> list[str]:
    """Sorts M2 before M10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name.lower())]


def _numbered_pairs(table: "Table", machine: "Column", duration: "Column") -> list[tuple["Column", "Column"]]:
    """With a job a row, the columns are Machine 1, Time 1, Machine 2 and so on."""

    def stem(column: "Column") -> str:
        return re.sub(r"[\W\d_]", "", column.name).lower()

    machines = [column for column in table.columns if stem(column) == stem(machine)]
    durations = [column for column in table.columns if stem(column) == stem(duration)]
    is_paired = stem(machine) != stem(duration) and len(machines) == len(durations)
    return list(zip(machines, durations, strict=True)) if is_paired else []


def _require_filled(column: "Column", rows: Array) -> None:
    empty = np.flatnonzero(column.missing & rows)
    if len(empty):
        raise column.fault(int(empty[0]), "is empty, but the operation needs it")


def read_operations(table: "Table", chosen: Mapping[str, str]) -> Data:
    given = {setting: name for setting, name in chosen.items() if name}
    # Whoever names the three that are needed, and no steps, means the order of the rows.
    names = given if given.keys() >= {"job", "machine", "duration"} else guess_operations(table) | given
    for setting in ("job", "machine", "duration"):
        if setting not in names:
            raise InputError(
                f"must name the column that holds each operation's {setting}", f"problem.{setting}"
            )
    columns = {setting: table.column(name, f"problem.{setting}") for setting, name in names.items()}
    if len(set(columns.values())) < len(columns):
        raise InputError("the job, the machine, the duration and the step need a column each", "problem.job")
    job, machine, duration = columns["job"], columns["machine"], columns["duration"]
    pairs = _numbered_pairs(table, machine, duration) if job.cells.is_unique().all() else []
    is_wide = len(pairs) > 1
    pairs = pairs if is_wide else [(machine, duration)]
    step = None if is_wide else columns.get("step")
    if len(table) * len(pairs) > MOST_OPERATIONS:
        raise InputError(f"has more than the limit of {MOST_OPERATIONS:,} operations", str(table.path))
    for where, length in pairs:
        length.require_within(0, LONGEST_DURATION)
        if is_wide:
            _require_filled(where, ~length.missing)
            _require_filled(length, ~where.missing)
    present = np.stack([~where.missing & ~length.missing for where, length in pairs], axis=1)
    if present.sum() < 2:
        raise InputError("needs at least 2 operations, each with a machine and a duration", str(table.path))
    complete = np.asarray(present.any(axis=1))
    for column in filter(None, (job, step)):
        _require_filled(column, complete)  # Leaving the operation out would shorten a job.
    job_names, jobs = groups_of(job.texts()[np.nonzero(present)[0]])
    order = _in_order(jobs, step, complete)
    machine_names, machines = groups_of(np.stack([where.texts() for where, _ in pairs], axis=1)[present])
    durations = np.stack([length.numbers() for _, length in pairs], axis=1)[present]
    ranking = np.array(sorted(range(len(machine_names)), key=lambda at: _natural(str(machine_names[at]))))
    ranks = ranking.argsort(kind="stable")[machines]
    steps = np.bincount(jobs).astype(np.int64)
    data = shop_data(steps, ranks[order], durations[order], str(table.path))

    layout = (
        f"Each row is an operation of {excerpt(job.name)} on {excerpt(machine.name)} that lasts "
        f"{excerpt(duration.name)}, and a job's operations are in the order of "
        f"{'the rows' if step is None else excerpt(step.name)}."
    )
    if is_wide:
        layout = (
            f"Each row is a job, with its machines in {columns_named([where for where, _ in pairs])} and "
            f"their durations in {columns_named([length for _, length in pairs])}."
        )
    notes = [
        f"Read as {shop_summary(len(job_names), len(machine_names), len(jobs))}.",
        layout,
        *table_notes(table, pairs[0], complete, [job, step, *chain.from_iterable(pairs)]),
    ]
    return {
        **data,
        "job_names": job_names,
        "machine_names": machine_names[ranking],
        **missed(complete),
        **noted(notes),
    }


def _in_order(jobs: Integers, step: "Column | None", complete: Array) -> Integers:
    """The operations job after job, each job's by their steps."""
    if step is None:
        return jobs.argsort(kind="stable")
    rows = np.flatnonzero(complete)
    numbers = _step_numbers(step)[rows]
    if np.isnan(numbers).any():
        row = int(rows[np.isnan(numbers).argmax()])
        raise step.fault(row, f"{excerpt(step.cells[row])} is not the number of a step")
    order = np.lexsort((numbers, jobs))
    repeated = (np.diff(jobs[order]) == 0) & (np.diff(numbers[order]) == 0)
    if repeated.any():
        row = int(rows[order[repeated.argmax() + 1]])
        raise step.fault(row, "this job has the same step twice, but a step can be on only one machine")
    return np.asarray(order)
