"""A job shop out of a table with an operation a row, or a job a row."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data, Integers
from gadesk.core.errors import AmbiguityError, InputError, Reading, excerpt
from gadesk.problems.job_shop.reader import LONGEST_DURATION, MOST_OPERATIONS, shop_data, shop_summary
from gadesk.problems.parts.reading import (
    column_called,
    columns_named,
    groups_of,
    noted,
    table_notes,
    words_of,
)
from gadesk.problems.parts.tabular import missed

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

# For each setting, the names that its column tends to have, the likeliest first.
_NAMES = {
    "duration": (
        r"\b(duration|processing|proc|\w*dauer|bearbeitungszeit|durée|duración|durata)\b",
        r"\b(time|min(ute)?s?|hours?|hrs?|sec(ond)?s?|days?)\b",
    ),
    "machine": (
        r"\b(machines?|resource|(work ?)?station|work ?cent(er|re)"
        r"|maschine|arbeitsplatz|m[áa]quina|macchina)\b",
    ),
    "job": (
        r"\bjobs?\b",
        r"^(work )?(order|part|product|batch|lot|auftrag\w*|commande|trabajo|pedido|ordine)\b",
    ),
    "step": (
        r"\b(step|seq(uence)?|stage|position|schritt|reihenfolge|étape|paso)\b",
        r"\b(op([eé]ration|eración)?|task|order|(arbeits|vor)gang)\b",
    ),
}
_PART_OF_DURATION = r"^(set ?up|run|cycle|change ?over|clean(ing|up)?|tear ?down)$"
_MOMENT = r"\b(start|beginn?|ende?|finish|due|deadline|release|arrival|ready|completion|date)\b"
_TIME_UNIT = r"\b(s|sec|min|h|d)(?:\b|s\b|ond|ute|our|r|ay)"
PLUS = " + "


def guess_operations(table: "Table") -> dict[str, str]:
    """The columns that the header points to, by their settings."""
    found: dict[str, str] = {}
    for setting, patterns in _NAMES.items():
        free = [column for column in table.columns if column.name not in found.values()]
        if setting == "duration":
            free = [column for column in free if column.kind != "text"]
            free = [column for column in free if not column_called([column], _MOMENT)] or free
        elif setting == "step":  # Words such as "drill" tell no order.
            free = [column for column in free if column_called([column], "|".join(patterns))]
            free = [column for column in free if not np.isnan(_step_numbers(column)[~column.missing]).any()]
        for pattern in patterns:
            column = column_called(free, pattern)
            if column is not None:
                found.setdefault(setting, column.name)
    return found


def possible_durations(table: "Table") -> list["Column"]:
    """The columns that may say how long an operation takes. Of Time 1, Time 2 and so on, only the first."""
    pattern = "|".join([*_NAMES["duration"], _PART_OF_DURATION])
    taken = [name for setting, name in guess_operations(table).items() if setting != "duration"]
    is_wide = sum(bool(column_called([each], _NAMES["machine"][0])) for each in table.columns) > 1
    found: dict[str, Column] = {}
    for column in table.columns:
        words = words_of(column)
        is_free = column.kind != "text" and column.name not in taken and not column.missing.all()
        if is_free and re.search(pattern, words) and not re.search(_MOMENT, words):
            found.setdefault(_stem(column) if is_wide else column.name, column)
    return list(found.values())


def _settle_duration(table: "Table", guess: str) -> None:
    """Asks unless the header points to just one column."""
    columns = possible_durations(table)
    if not columns:
        cause = f"must name the column of the durations, since {excerpt(guess)} seems to hold points in time"
        raise InputError(cause, "problem.duration")
    if len(columns) == 1:
        return
    choices = {column.name: f"with {excerpt(column.name)} alone as the duration" for column in columns}
    if len({(each.unit, *re.findall(_TIME_UNIT, words_of(each))) for each in columns}) == 1:
        choices = {PLUS.join(choices): "with their sum as the duration"} | choices
    readings = [Reading(text, {"kind": "job_shop", "duration": name}) for name, text in choices.items()]
    doubt = f"{columns_named(columns)} may each say how long an operation takes"
    raise AmbiguityError(doubt, str(table.path), readings)


def duration_names(table: "Table", setting: str) -> list[str]:
    """The columns that the setting `duration` adds up."""
    is_whole = any(column.name.casefold() == " ".join(setting.split()).casefold() for column in table.columns)
    return (
        [setting] if is_whole else [name.strip() for name in setting.split(PLUS if PLUS in setting else "+")]
    )


def _sum_of(parts: list["Column"]) -> "Column":
    """An empty cell counts as 0 if another of the columns is filled."""
    for part in parts:
        part.require_within(0, LONGEST_DURATION)
        if part.unit != parts[0].unit:
            cause = f"{columns_named([parts[0], part])} are in different units, so they cannot be added"
            raise InputError(cause, "problem.duration")
    missing = np.all([part.missing for part in parts], axis=0)
    total = np.where(missing, np.nan, np.nansum([part.parsed for part in parts], axis=0))
    return replace(parts[0], name=PLUS.join(part.name for part in parts), parsed=total, missing=missing)


def _filled_down(job: "Column") -> "Column":
    """If each job is named just once, as in merged cells, the empty cells below it belong to it."""
    filled = job.cells.filled()
    if filled.all() or not job.cells[filled].are_distinct():
        return job
    cells = job.cells.filled_down()
    still_empty = (job.missing & filled) | ~cells.filled()
    return replace(job, cells=cells, missing=still_empty)


def _stem(column: "Column") -> str:
    return re.sub(r"[\W\d_]", "", column.name).lower()


def _step_numbers(column: "Column") -> Array:
    """A step may be written as 2 or as Op2."""
    if column.kind == "numbers":
        return column.parsed
    return column.cells.groups(r"^\D*([0-9]{1,9})$")[0].floats()


def _natural(name: str) -> list[str]:
    """Sorts M2 before M10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name.lower())]


def _numbered_pairs(table: "Table", machine: "Column", duration: "Column") -> list[tuple["Column", "Column"]]:
    """With a job a row, the columns are Machine 1, Time 1, Machine 2 and so on."""
    machines = [column for column in table.columns if _stem(column) == _stem(machine)]
    durations = [column for column in table.columns if _stem(column) == _stem(duration)]
    is_paired = _stem(machine) != _stem(duration) and len(machines) == len(durations)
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
    if "duration" not in given:
        _settle_duration(table, names["duration"])
    parts = [table.column(name, "problem.duration") for name in duration_names(table, names["duration"])]
    columns = {key: table.column(name, f"problem.{key}") for key, name in names.items() if key != "duration"}
    if len({*columns.values(), *parts}) < len(columns) + len(parts):
        raise InputError("the job, the machine, the duration and the step need a column each", "problem.job")
    job, machine, duration = columns["job"], columns["machine"], parts[0]
    has_pairs = len(_numbered_pairs(table, machine, duration)) > 1
    if len(parts) > 1:
        if has_pairs:
            raise InputError("can add columns only in a table with an operation a row", "problem.duration")
        duration = _sum_of(parts)
    pairs = _numbered_pairs(table, machine, duration) if job.cells.are_distinct() else []
    is_wide = len(pairs) > 1
    pairs = pairs if is_wide else [(machine, duration)]
    if is_wide:
        columns.pop("step", None)
    step = columns.get("step")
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
    job = job if has_pairs else _filled_down(job)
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
        *table_notes(table, pairs[0], complete, [*columns.values(), *parts, *chain.from_iterable(pairs)]),
    ]
    if (columns["job"].missing & complete).any():
        notes.append(f"A row with an empty {excerpt(job.name)} belongs to the job above it.")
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
