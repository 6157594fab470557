"""The layouts of job shop files. A bound or an optimum in a file is skipped, and never used."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gadesk.core.arrays import Array, Data, Floats, Integers
from gadesk.core.errors import InputError
from gadesk.core.text import counted
from gadesk.problems.parts.layouts import Evidence, Instance, Layout, count_in, each_instance, end_of_block
from gadesk.readers.numbers import NumberFile

MOST_OPERATIONS = 1_000_000
LONGEST_DURATION = 1e12


def shop_data(steps: Integers, machines: Array, durations: Floats, place: str) -> Data:
    """From the operations in order, job after job. `steps` counts each job's, and `machines` may be names.

    A job with fewer steps than the longest ends with some that take no time, on a machine of its own.
    """
    width = int(steps.max())
    if not 2 <= len(steps) * width <= MOST_OPERATIONS:
        cause = f"there must be 2 to {MOST_OPERATIONS:,} operations, counting each job as long as the longest"
        raise InputError(cause, place)
    names, numbers = np.unique(machines, return_inverse=True)
    real = np.arange(width) < steps[:, None]
    is_plain = machines.dtype.kind == "i" and names[0] in (0, 1) and names[-1] - names[0] == len(names) - 1
    first = int(names[0]) if is_plain else 0
    idle_machines = len(names) + np.cumsum(steps < width) - 1
    table = np.repeat(idle_machines[:, None], width, axis=1).astype(np.int64)
    table[real] = numbers
    times = np.zeros(real.shape)
    times[real] = durations
    return {
        "machines": table + first,
        "durations": times,
        **({} if real.all() else {"steps": steps}),
        **({} if is_plain else {"machine_names": names.astype(str)}),
    }


def shop_summary(jobs: int, machines: int, operations: int) -> str:
    return (
        f"a job shop with {counted(jobs, 'job')}, {counted(machines, 'machine')} and "
        f"{counted(operations, 'operation')}"
    )


def _sizes(file: NumberFile, row: int, widths: Sequence[int]) -> tuple[int, int]:
    if row >= len(file.rows) or file.widths[row] not in widths:
        raise file.fault(row, "a job shop file must start with the number of jobs and of machines")
    jobs, machines = file.rows[row].numbers[:2]
    return count_in(file, row, jobs, "jobs", MOST_OPERATIONS), count_in(
        file, row, machines, "machines", 10**6
    )


def _require_durations(file: NumberFile, rows: range, durations: Floats) -> None:
    outside = durations[(durations < 0) | (durations > LONGEST_DURATION)]
    if len(outside):
        row = next(row for row in rows if outside[0] in file.rows[row].numbers)
        raise file.fault(row, f"a duration must be from 0 to {LONGEST_DURATION:g}")


def _pairs(file: NumberFile, start: int) -> Instance:
    jobs, count = _sizes(file, start, (2,))
    end = start + 1 + jobs
    widths = file.widths[start + 1 : end]
    if (widths % 2).any():
        row = start + 1 + int((widths % 2).argmax())
        cause = f"a job needs pairs of machine and duration, not {counted(int(file.widths[row]), 'number')}"
        raise file.fault(row, cause)
    if len(widths) < jobs:
        raise file.fault(end, f"the file has {len(widths):,} lines of jobs, but its first line says {jobs:,}")
    if end < len(file.rows) and file.widths[end] > 2:
        raise file.fault(end, f"there are more lines of jobs than the {jobs:,} that the first line says")
    numbers = file.numbers(start + 1, end)
    machines = numbers[::2]
    # Published files count machines from 0, but people often count from 1.
    first = int(machines.min() >= 1)
    unknown = (machines % 1 != 0) | (machines < first) | (machines >= first + count)
    if unknown.any():
        row = start + 1 + int(np.searchsorted(np.cumsum(widths // 2), unknown.argmax(), side="right"))
        raise file.fault(row, f"a machine must be a whole number from {first} to {first + count - 1}")
    _require_durations(file, range(start + 1, end), numbers[1::2])
    used = len(np.unique(machines))
    # Any pairs of numbers, such as a knapsack's, would pass for jobs of one step.
    is_likely = 2 * used > count and (widths.max() > 2 or (count == 1 and not (numbers % 1).any()))
    return Instance(
        shop_data(widths // 2, machines.astype(np.int64), numbers[1::2], str(file.path)),
        shop_summary(jobs, used, len(machines)),
        range(start, end),
        Evidence.COUNTS if is_likely else Evidence.NONE,
    )


def _are_orders(table: Floats) -> bool:
    """Whether each row names every machine once."""
    return table.min() in (0, 1) and bool((np.sort(table) - table.min() == np.arange(table.shape[1])).all())


def _taillard(file: NumberFile, start: int) -> Instance:
    jobs, count = _sizes(file, start, range(2, 7))
    if file.widths[start + 1 : start + 2].sum() > count:
        raise file.fault(start, f"the line below must hold a job's {count:,} durations")
    middle = end_of_block(file, start + 1, jobs * count, f"the {jobs * count:,} durations")
    end = end_of_block(file, middle, jobs * count, f"the {jobs * count:,} machines")
    durations = file.numbers(start + 1, middle).reshape(jobs, count)
    machines = file.numbers(middle, end).reshape(jobs, count)
    notes = (
        ["The other numbers of the first line, such as bounds, are not used."]
        if file.widths[start] > 2
        else []
    )
    if _are_orders(durations) and not _are_orders(machines):
        durations, machines = machines, durations
        notes.append("The machines come before the durations.")
    if not _are_orders(machines):
        raise file.fault(middle, f"from here on, each job must name each of the {count:,} machines once")
    _require_durations(file, range(start + 1, end), durations)
    steps = np.full(jobs, count, np.int64)
    data = shop_data(steps, machines.ravel().astype(np.int64), durations.ravel(), str(file.path))
    return Instance(data, shop_summary(jobs, count, jobs * count), range(start, end), notes=notes)


LAYOUTS = (
    Layout("job_lines", "a line of machines and durations for each job", partial(each_instance, read=_pairs)),
    Layout(
        "taillard",
        "Taillard's durations, then machines",
        partial(each_instance, read=_taillard),
        r"^(processing\W)?times\W*\nmachines\W*$",
    ),
)
