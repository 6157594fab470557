"""The tables of a typed model, and the columns, matrices and sets that they offer to its formulas."""

import csv
import io
import math
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import Field

from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import Spec, dotted, table
from gadesk.core.text import counted, listed
from gadesk.formulas.definitions import RESERVED
from gadesk.formulas.functions import FUNCTION_NAMES
from gadesk.formulas.sets import IndexSet, Named

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

MOST_CELLS = 250_000
_READING = ("sheet", "separator", "decimal", "header", "dates")


class ModelTable(Spec):
    """Its cells are among the settings, so a session does not need the file that they came from."""

    name: str = Field(max_length=100)
    """As the formulas call it."""

    text: str
    """Its cells, a row a line."""

    header: Literal["auto", "yes", "no"] = "auto"
    """Whether the first row holds the columns' names."""

    source: str = ""
    """The name of the file that it was read from, if any."""

    @classmethod
    def of(cls, given: object, place: str) -> "ModelTable":
        if isinstance(given, ModelTable):
            return given
        settings = table(given, place)
        file = settings.pop("file", None)
        if file is not None:
            if "text" in settings or not isinstance(file, str | os.PathLike):
                raise InputError(
                    "must be the path of a table, and takes the place of text", dotted(place, "file")
                )
            options = {name: str(settings.pop(name)) for name in _READING if name in settings}
            settings = {"name": name_for(Path(file).stem), **settings, **copied(Path(file), options)}
        built = cls.build(settings, place)
        if name_for(built.name) != built.name or (built.name in FUNCTION_NAMES and built.name != "value"):
            cause = f"must be one word that is not the name of a function, not {excerpt(built.name)}"
            raise InputError(cause, dotted(place, "name"))
        try:
            _ = built.contents
        except InputError as error:
            raise InputError(error.cause, dotted(place, "text")) from None
        return built

    @property
    def contents(self) -> "Contents":
        return _contents(self.text, self.header)

    @property
    def offers(self) -> str:
        """What the formulas can use of it, in words."""
        rows, columns, has_header = self.contents
        names = [name_for(each.name) for each in columns if has_header and not _is_unnamed(each.name)]
        text = f"{counted(len(rows), 'row')}: for i in {self.name}."
        if len(_matrix_columns(self.contents)) > 1:
            text += f" As a matrix: {self.name}[i, j]."
        return text + (f" Columns: {listed([f'{name}[i]' for name in names], 5)}." if names else "")


def tables_of(given: Any, place: str, files: Sequence[Any] = ()) -> list[ModelTable]:
    """From a list of tables, or from a path, text or rows for each name."""
    if isinstance(given, Mapping):
        given = [{**_as_settings(each), "name": name} for name, each in given.items()]
    elif not isinstance(given, list | tuple):
        given = [given]
    given = [*given, *filter(None, files)]
    tables = [
        ModelTable.of(each if isinstance(each, ModelTable) else _as_settings(each), f"{place}.{number}")
        for number, each in enumerate(given, 1)
    ]
    names = [each.name for each in tables]
    for number, name in enumerate(names):
        if name in names[:number]:
            raise InputError(f"{name} is the name of two tables", f"{place}.{number + 1}.name")
    return tables


def _as_settings(given: Any) -> Mapping[str, Any]:
    if isinstance(given, Mapping):
        return given
    if isinstance(given, list | tuple):
        return {"text": _as_text([row if isinstance(row, list | tuple) else [row] for row in given])}
    return {"text": given} if isinstance(given, str) and "\n" in given else {"file": given}


def located(given: Any, folder: Path) -> Any:
    """A recipe's tables, with their files looked for beside it."""

    def beside(one: Any) -> Any:
        settings = dict(_as_settings(one))
        return (
            settings | {"file": folder / settings["file"]} if isinstance(settings.get("file"), str) else one
        )

    if isinstance(given, Mapping):
        return {name: beside(each) for name, each in given.items()}
    return list(map(beside, given if isinstance(given, list) else [given]))


def name_for(heading: str) -> str:
    """`Unit cost ($)` is Unit_cost."""
    name = "_".join(re.findall(r"[^\W²³]+", re.sub(r"(?<=\S)\s*[(\[].*[)\]]\s*$", "", heading)))
    return f"_{name}" if name[:1].isdigit() else f"{name}_" if name.lower() in RESERVED else name or "_"


def _as_text(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _read(path: Path, options: Mapping[str, str]) -> "Table":
    from gadesk.readers.table_reading import read_table  # It would slow the window's start.

    separator, decimal, header, dates = (options.get(name, "auto") for name in _READING[1:])
    read = read_table(path, options.get("sheet", ""), separator, decimal, header, dates)
    if header == "auto" and not read.has_header and _has_blank_corner(read):
        read = read_table(path, options.get("sheet", ""), separator, decimal, "yes", dates)
    if len(read) * len(read.columns) > MOST_CELLS:
        raise InputError(f"has more than {MOST_CELLS:,} cells, which is the limit for a model", str(path))
    return read


def _has_blank_corner(read: "Table") -> bool:
    """As a matrix has whose rows and columns are numbered."""
    first, *others = read.columns
    is_blank = first.missing[0] and not first.missing[1:].any()
    return bool(is_blank and others and not any(column.missing[0] for column in others))


class Cells(NamedTuple):
    """A column. It has either numbers, with NaN where one is missing, or words."""

    name: str
    numbers: list[float]
    texts: list[str]


def _cells(column: "Column") -> Cells:
    texts = [text.strip() for text in column.texts().tolist()]
    is_words = column.kind == "text" or column.unit == "date"
    return Cells(column.name, [] if is_words else column.numbers().tolist(), texts)


def copied(path: Path, options: Mapping[str, str]) -> dict[str, str]:
    """Its cells, spelt so that they have only one reading."""
    read = _read(path, options)
    columns = [
        ["" if math.isnan(each) else repr(each).removesuffix(".0") for each in cells.numbers] or cells.texts
        for cells in map(_cells, read.columns)
    ]
    names = (
        [["" if _is_unnamed(each.name) else each.name for each in read.columns]] if read.has_header else []
    )
    text = _as_text([*names, *zip(*columns, strict=True)])
    return {"text": text, "header": "yes" if read.has_header else "no", "source": path.name}


def _is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)column \d+", name))


class Contents(NamedTuple):
    rows: IndexSet
    columns: list[Cells]
    has_header: bool


@lru_cache(16)
def _contents(text: str, header: str) -> Contents:
    if not text.strip():
        raise InputError("is empty")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.txt")
        path.write_text(text, encoding="utf-8", errors="replace")
        try:
            read = _read(path, {"header": header} | ({"separator": "tab"} if "\t" in text else {}))
            columns = list(map(_cells, read.columns))
        except InputError as error:
            where = error.place.replace(str(path), "").strip(", ")
            raise InputError(f"{where}: {error.cause}" if where else error.cause) from None
    first, *others = columns
    is_corner = read.has_header and (_is_unnamed(first.name) or [each.name for each in others] == first.texts)
    if is_corner and others:
        columns[0] = first = first._replace(numbers=[])
    are_names = not first.numbers and all(first.texts) and len(set(first.texts)) == len(read)
    return Contents(
        _set_of(first.texts) if are_names else IndexSet.up_to(len(read)), columns, read.has_header
    )


def _set_of(names: Sequence[str]) -> IndexSet:
    is_numbered = all(re.fullmatch(r"0|[1-9][0-9]{0,8}", name) for name in names)
    return IndexSet(list(map(int, names))) if is_numbered else IndexSet.named(names)


def _matrix_columns(contents: Contents) -> list[Cells]:
    """Those that are named like the rows, if each row has one, and otherwise all that hold numbers."""
    numeric = {column.name: column for column in contents.columns if column.numbers}
    names = [contents.rows.name(place) for place in range(len(contents.rows))]
    is_square = len(names) > 1 and all(name in numeric for name in names)
    return [numeric[name] for name in names] if is_square else list(numeric.values())


def data_of(tables: Sequence[ModelTable]) -> dict[str, Named | str]:
    """Tables that name the same things are put in the order of the first, so that their numbers agree."""
    orders: dict[frozenset[str], IndexSet] = {}

    def in_order(own: IndexSet) -> tuple[IndexSet, list[int]]:
        first = orders.setdefault(frozenset(map(str.casefold, own.labels)), own) if own.labels else own
        if first is own or len(first) != len(own):
            return own, list(range(len(own)))
        return first, [own.place_named(label) or 0 for label in first.labels]

    wholes: dict[str, Named | str] = {}
    offers: dict[str, list[tuple[str, Named]]] = {}
    for each in tables:
        contents = each.contents
        rows, order = in_order(contents.rows)
        if contents.has_header:
            for column in contents.columns:
                offers.setdefault(name_for(column.name), []).append((each.name, _column(column, rows, order)))
        columns = _matrix_columns(contents)
        names = [column.name for column in columns]
        across, places = in_order(
            _set_of(names) if contents.has_header and names else IndexSet.up_to(len(names))
        )
        numbers = [columns[place].numbers[row] for row in order for place in places]
        if not columns:
            wholes[each.name] = Named.of_set(rows)
        elif len(rows) == 1 and not rows.labels:
            wholes[each.name] = Named.of_numbers((across,), numbers, across)
        else:
            wholes[each.name] = Named.of_numbers(
                (rows, across) if len(columns) > 1 else (rows,), numbers, rows
            )
    return _columns_by_name(offers) | wholes


def _column(column: Cells, rows: IndexSet, order: Sequence[int]) -> Named:
    if column.numbers:
        numbers = [column.numbers[row] for row in order]
        return Named.of_numbers((rows,) if len(rows) > 1 or rows.labels else (), numbers)
    texts = [column.texts[row] for row in order]
    if texts == [rows.name(place) for place in range(len(rows))]:
        return Named.of_set(rows)
    return Named((rows,), lambda _: None, texts, IndexSet.named(list(dict.fromkeys(filter(None, texts)))))


def _columns_by_name(offers: Mapping[str, Sequence[tuple[str, Named]]]) -> dict[str, Named | str]:
    """A column also goes by its name in small letters, and by its table's name and its own."""
    found: dict[str, Named | str] = {}
    for name, offered in offers.items():
        first = offered[0][1]
        is_one = all(each.members and each.members is first.members for _, each in offered[1:])
        longer = [f"{owner}_{name}" for owner, _ in offered]
        if len(set(longer)) < len(longer):
            found[name] = f"two columns of {offered[0][0]} go by the name {name}; rename one of them"
            continue
        found |= {long: each for long, (_, each) in zip(longer, offered, strict=True) if long not in offers}
        found[name] = first if is_one else f"several tables have a column {name}; write {' or '.join(longer)}"
    small: dict[str, Named | str] = {}
    for name, each in found.items():
        is_word = (len(name) > 2 and name.lower() not in (*FUNCTION_NAMES, "yes")) or name.lower() == "value"
        if is_word:
            small[name.lower()] = (
                f"several columns are called {name.lower()}; write their capitals"
                if name.lower() in small
                else each
            )
    return small | found
