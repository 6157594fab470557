"""Job shop files: the numbers of jobs and machines, then a line of machines and durations for each job."""

from pathlib import Path

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError
from gadesk.readers.numbers import number_rows
from gadesk.readers.text import place, read_text

MOST_OPERATIONS = 1_000_000
LONGEST_DURATION = 1e12


def read_job_shop(path: Path) -> Data:
    rows = number_rows(read_text(path), path)
    if not rows or len(rows[0].numbers) != 2 or any(size % 1 or size < 1 for size in rows[0].numbers):
        where = place(path, rows[0].line) if rows else str(path)
        raise InputError("a job shop file must start with the number of jobs and of machines", where)
    jobs, machines = map(int, rows[0].numbers)
    if not 2 <= jobs * machines <= MOST_OPERATIONS:
        raise InputError(f"there must be 2 to {MOST_OPERATIONS:,} operations", place(path, rows[0].line))
    lines = rows[1 : jobs + 1]
    # Published files count machines from 0, but people often count from 1.
    first = min((min(row.numbers[::2]) for row in lines), default=0) == 1
    for row in lines:
        if len(row.numbers) != 2 * machines:
            cause = f"a job needs {machines} pairs of machine and duration, not {len(row.numbers)} numbers"
        elif sorted(row.numbers[::2]) != list(range(first, first + machines)):
            cause = f"a job must visit each machine from {first:d} to {first + machines - 1} once"
        elif not all(0 <= duration <= LONGEST_DURATION for duration in row.numbers[1::2]):
            cause = f"a duration must be from 0 to {LONGEST_DURATION:g}"
        else:
            continue
        raise InputError(cause, place(path, row.line))
    if len(rows) != jobs + 1:
        cause = f"the file has {len(rows) - 1:,} lines of jobs, but its first line says {jobs:,}"
        raise InputError(cause, place(path, rows[min(jobs + 1, len(rows) - 1)].line))
    table = np.array([row.numbers for row in lines])
    return {"machines": table[:, ::2].astype(np.int64), "durations": table[:, 1::2].copy()}
