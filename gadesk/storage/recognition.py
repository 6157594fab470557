"""Tells what a file is by its content, and asks where that can be understood in more than one way."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

import numpy as np

from gadesk.core.errors import AmbiguityError, InputError, Reading
from gadesk.core.spec import plain_name
from gadesk.engine.catalogue import find_problem, problems
from gadesk.engine.resolve import build_problem
from gadesk.problems.base import RecognisesFiles
from gadesk.problems.parts.layouts import Evidence, Fit, doubt_of, fits_of, has_header, likeliest, misfit
from gadesk.problems.parts.tabular import READING, Tabular
from gadesk.problems.tsp.atlas import find_atlas
from gadesk.problems.workbook.problem import Workbook, holds_a_model
from gadesk.readers.numbers import NumberFile, number_file
from gadesk.readers.text import WORKBOOKS, read_bytes, read_text

if TYPE_CHECKING:
    from gadesk.readers.table import Table

SESSION_SUFFIX = ".gadesk"
SESSION, RECIPE, TABLE = "a session", "a recipe", "a table"
_FITTED = "symbolic_regression"
AS_TABLE = Reading("as a table of data, to fit a formula to", {"kind": _FITTED})
_TABLES = (".csv", ".tsv", ".data", ".dat")
_HEAD = 200_000
_MOST_COUNTED = 1_000_000
_TABLE_SETTINGS = {"target", "inputs", "model", "separator", "sheet", "header", "dates"}
# The settings that show what is to be done with a table.
_TELLING = {
    "knapsack": {"limits", "value"},
    "tsp": {"distances", "x", "y", "start", "end", "returns", "zeros", "blanks", "origin"},
    "job_shop": {"job", "machine", "duration"},
}


def is_session(path: Path) -> bool:
    zipped = read_bytes(path, head=4) == b"PK\x03\x04" and path.suffix.lower() not in WORKBOOKS
    return zipped or path.suffix.lower() == SESSION_SUFFIX


def _readers() -> dict[str, type[RecognisesFiles]]:
    return {problem.kind: problem for problem in problems() if issubclass(problem, RecognisesFiles)}


def _problem_settings(changes: Mapping[str, object]) -> dict[str, object]:
    named = {plain_name(path): value for path, value in changes.items()}
    return {path.partition(".")[2]: value for path, value in named.items() if path.startswith("problem.")}


def kind_of(path: Path, changes: Mapping[str, object] | None = None) -> str:
    """SESSION, RECIPE, TABLE, or the kind of the problem whose own file it is.

    Raises AmbiguityError if there are several, unless the settings in `changes` tell which.
    """
    kind = _kind_by_content(path, changes)
    given = _problem_settings(changes or {})
    is_fitted = given.keys() & {"target", "inputs", "model"}
    if kind != TABLE or is_fitted or plain_name(given.get("kind", "tsp")) != "tsp":
        return kind
    # A chart with names on its diagonal has no header, and no columns to choose from.
    sheet, separator = str(given.get("sheet", "")), str(given.get("separator", "auto"))
    is_known = separator in get_args(Tabular.model_fields["separator"].annotation)
    return "tsp" if is_known and find_atlas(path, sheet, separator) else TABLE


def _kind_by_content(path: Path, changes: Mapping[str, object] | None) -> str:
    suffix = path.suffix.lower()
    if is_session(path):
        return SESSION
    if suffix in WORKBOOKS and holds_a_model(path, _problem_settings(changes or {})):
        return Workbook.kind
    if suffix in (".toml", ".py", *WORKBOOKS):
        return {".toml": RECIPE, ".py": "python"}.get(suffix, TABLE)
    text = read_text(path)
    head = text[:_HEAD]
    if "[problem]" in head.lower() or "[experiment]" in head.lower():
        return RECIPE
    given = _problem_settings(changes or {})
    for kind, reader in _readers().items():
        layouts = [layout.name for layout in reader.layouts()]
        if reader.recognise(head) or plain_name(given.get("layout")) in layouts:
            return kind
    decimal = str(plain_name(given.get("decimal", "auto")))
    start = number_file(head if len(text) <= _HEAD else head.rpartition("\n")[0] or head, path, decimal)
    if not start.rows:
        return TABLE if suffix in _TABLES or _has_rows_with_numbers(head) else RECIPE
    if given.keys() & _TABLE_SETTINGS or (len(text) > _HEAD and not _may_have_counts(start, text)):
        return TABLE
    return _kind_of_numbers(number_file(text, path, decimal), given)


def _has_rows_with_numbers(head: str) -> bool:
    lines = [line for line in head.splitlines()[:50] if "=" not in line]
    return sum(bool(re.search(r"\d.*[\s,;|]|[\s,;|].*\d", line[:2000])) for line in lines) > 1


def _may_have_counts(start: NumberFile, text: str) -> bool:
    """Judged by the start of a long file, since a large table would be slow to read line by line."""
    if len(start.texts) > len(start.rows):
        return False
    if any(layout.has_keywords(start) for reader in _readers().values() for layout in reader.layouts()):
        return True
    lines = text.count("\n") + 1
    count = start.rows[0].numbers[0]
    if start.widths[0] <= 2 and count > _MOST_COUNTED and 0 < lines - count < 10:
        raise start.fault(
            0, f"the number of items or cities must be at most {_MOST_COUNTED:,}, not {count:,.0f}"
        )
    counts_lines = any(len(start.rows) <= value + 1 <= lines for value in start.rows[0].numbers)
    is_regular = start.widths[0] == np.median(start.widths) and start.rows[0].line <= 5
    return len(start.rows) == 1 or not is_regular or (start.widths[0] <= 2 and counts_lines)


def _kind_of_numbers(file: NumberFile, given: Mapping[str, object]) -> str:
    readers = _readers()
    if "kind" in given:
        readers = {kind: reader for kind, reader in readers.items() if kind == plain_name(given["kind"])}
    fits = likeliest([fit for kind, each in readers.items() for fit in fits_of(file, kind, each.layouts())])
    is_rectangle = len(file.rows) > 1 and file.widths.min() == file.widths.max() > 1
    is_counted = bool(fits) and fits[0].evidence == Evidence.COUNTS
    if "kind" in given:
        is_table = (
            _names_columns(file) and is_rectangle if is_counted else is_rectangle or _is_table(file, False)
        )
        return TABLE if is_table else next(iter(readers), TABLE)
    if is_counted:
        readings = [fit.reading for fit in fits]
        by_chance = file.path.suffix.lower() in _TABLES and not fits[0].instances[0].is_usual
        if is_rectangle and (by_chance or _names_columns(file)):
            readings.append(AS_TABLE)
        if len(readings) == 1:
            return fits[0].kind
        raise AmbiguityError(doubt_of(fits), str(file.path), readings)
    for kind, reader in readers.items():
        if any(layout.has_keywords(file) for layout in reader.layouts()):
            return kind  # Its reader says what is wrong.
    if _is_table(file, is_rectangle) or "decimal" in given:
        return TABLE
    raise _unsettled(file, [fit for fit in fits if fit.evidence == Evidence.SHAPE], is_rectangle)


def _names_columns(file: NumberFile) -> bool:
    """Whether the line above the numbers is a table's header, and neither a title nor a knapsack's."""
    of_knapsack = any("capacity" in text.lower() for _, text in file.texts[:3])
    return has_header(file, r"[^,;|\t]+") and not of_knapsack


def _is_table(file: NumberFile, is_rectangle: bool) -> bool:
    """For a file whose counts, if it has any, fit no layout."""
    first = file.widths[0]
    usual = np.median(file.widths)
    if len(file.texts) > len(file.rows) or _names_columns(file):
        return True
    if file.path.suffix.lower() in _TABLES:
        return not (
            first <= 2 and 2 * first <= usual and file.rows[0].numbers[0] > 1
        )  # Such a first line holds counts.
    if is_rectangle:
        return bool(first > 3 or has_header(file, r"[^,;|\s]+") or (first == 3 and not _is_numbered(file)))
    return bool(first > 3 and abs(first - usual) <= 1)


def _is_numbered(file: NumberFile) -> bool:
    return file.rows[-1].numbers[0] - file.rows[0].numbers[0] == len(file.rows) - 1


def _unsettled(file: NumberFile, fits: list[Fit], is_rectangle: bool) -> InputError:
    if file.damage:
        return file.damage
    if is_rectangle:
        doubt = "nothing in the file says what its numbers are"
        if file.widths[0] == 2:
            below = len(file.rows) - 1
            doubt += (
                f". It is no whole knapsack file, since its first line does not count the {below:,} below"
            )
        return AmbiguityError(doubt, str(file.path), [*(fit.reading for fit in fits), AS_TABLE])
    causes = []
    for kind, reader in _readers().items():
        error = misfit(file, reader.layouts())
        if error is not None:
            line = error.place.removeprefix(str(file.path))
            causes.append(f"As a {find_problem(kind).title.lower()} file{line}: {error.cause}")
    return InputError(". ".join(["its numbers fit no layout that gadesk reads", *causes]), str(file.path))


def table_problem(path: Path, changes: Mapping[str, object]) -> str:
    """The problem for a table: the one that the settings or else its header point to, or a formula to fit."""
    given = _problem_settings(changes)
    if "model" in given:
        return "curve_fit"
    if given.keys() & {"kind", "target", "inputs"}:
        return _FITTED
    for kind, names in _TELLING.items():
        if given.keys() & names:
            return kind
    options = {name: given[name] for name in given.keys() & READING}
    table = cast(Tabular, build_problem({**options, "kind": _FITTED, "file": path})).read()
    kinds = [column.kind for column in table.columns]
    if (
        not table.has_header
        and kinds == ["text", "numbers", "numbers"]
        and table.columns[0].cells.are_distinct()
    ):
        readings = [Reading("as places to tour, each with its x and y", {"kind": "tsp"}), AS_TABLE]
        raise AmbiguityError("no header says what the two numbers after each name are", str(path), readings)
    return problem_of(table)


def problem_of(table: "Table") -> str:
    return next((kind for kind, reader in _readers().items() if reader.recognise_table(table)), _FITTED)
