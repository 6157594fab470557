"""The travelling salesman."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, require
from gadesk.core.errors import InputError
from gadesk.core.spec import ADVANCED, IN_EDITOR, Seed
from gadesk.evaluation.task import Task
from gadesk.problems.parts.layouts import Layout, read_layout
from gadesk.problems.parts.reading import noted
from gadesk.problems.parts.tabular import READING, Tabular, require_names
from gadesk.problems.tsp.atlas import find_atlas, read_atlas
from gadesk.problems.tsp.distances import (
    EUC_2D,
    EXPLICIT,
    GREAT_CIRCLE,
    UNROUNDED,
)
from gadesk.problems.tsp.ends import Ends
from gadesk.problems.tsp.lists import LAYOUTS, is_list
from gadesk.problems.tsp.matrix import read_matrix, settle_roads
from gadesk.problems.tsp.places import distances_in, guess_places, read_places
from gadesk.problems.tsp.road_list import read_roads
from gadesk.problems.tsp.routes import scattered
from gadesk.problems.tsp.task import FEWEST_CITIES, SalesmanTask
from gadesk.problems.tsp.tsplib import KEYWORD, MOST_CITIES, read_tsplib
from gadesk.readers.numbers import read_number_file
from gadesk.readers.text import WORKBOOKS, read_text

if TYPE_CHECKING:
    from gadesk.readers.table import Table

Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
_COLUMNS = ("x", "y", "names", "keep", "origin", "destination", "length")
_MEANINGS = ("layout", "distances", "zeros", "blanks", "rounding")


class Salesman(Tabular):
    """Find the shortest round trip that visits each city once. A genome is the order of the cities."""

    kind = "tsp"
    title = "Travelling salesman"
    order = 10
    data_settings = (*READING, *_COLUMNS, *_MEANINGS, "cities", "places", "instance")
    generating = ("cities", "places", "instance")
    live_settings = ("places",)

    file: Path | None = None
    """A TSPLIB file, or a list or table of places. Without one, cities are generated or placed by hand."""

    layout: Annotated[Literal["auto", "cities", "numbered_cities", "matrix"], IN_EDITOR] = "auto"
    """How a file of bare numbers is laid out. By default, in the only way that its lines fit."""

    distances: Annotated[Literal["auto", "flat", "earth", "matrix", "roads"], IN_EDITOR] = "auto"
    """What a table holds: x and y; longitude and latitude in degrees; distances from each row to each column;
    or one road in each row. By default its header and shape decide."""

    x: Annotated[str, IN_EDITOR] = ""
    """A table's column of x or longitude."""

    y: Annotated[str, IN_EDITOR] = ""
    """A table's column of y or latitude."""

    names: Annotated[str, IN_EDITOR] = ""
    """A table's column of names. By default, its first column of text that tells the rows apart."""

    origin_column: Annotated[str, IN_EDITOR] = Field("", alias="origin")
    """In a table of roads, the column of the places that they lead from."""

    destination: Annotated[str, IN_EDITOR] = ""
    """In a table of roads, the column of the places that they lead to."""

    length: Annotated[str, IN_EDITOR] = ""
    """In a table of roads, the column of their lengths."""

    keep: Annotated[tuple[str, ...] | None, IN_EDITOR] = None
    """A table's other columns that the answer shows, and a session therefore holds. By default, all."""

    zeros: Annotated[Literal["auto", "no_road", "distance"], IN_EDITOR] = "auto"
    """What 0 or less between two places means. By default gadesk asks, unless they are in one spot."""

    blanks: Annotated[Literal["auto", "no_road", "same_both_ways"], IN_EDITOR] = "auto"
    """What an empty cell of a matrix means if the way back is given. By default gadesk asks, unless a whole
    half is empty."""

    rounding: Annotated[Literal["auto", "tsplib", "none"], ADVANCED] = "auto"
    """Whether a TSPLIB file's distances are rounded to whole numbers, as its rules say. By default they are,
    but gadesk asks if that would leave nothing of them."""

    cities: int = Field(20, ge=FEWEST_CITIES, le=MOST_CITIES)
    """How many cities to scatter at random. Their distances are rounded to whole numbers."""

    places: Annotated[tuple[tuple[Coordinate, Coordinate], ...] | None, ADVANCED] = Field(
        None, min_length=FEWEST_CITIES, max_length=MOST_CITIES
    )
    """Your own cities, as pairs of x and y. In the window, drag them on the map, or pick "Place cities"
    above it."""

    start: Annotated[str, ADVANCED] = ""
    """The name or number of the place where the route starts. By default, anywhere."""

    end: Annotated[str, ADVANCED] = ""
    """The name or number of the place where the route ends, if it is not to return to its start."""

    returns: Annotated[bool, ADVANCED] = Field(True, title="Return to the start")
    """Whether the route is a round trip. Otherwise it ends wherever that makes it shortest."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number scatters other cities."""

    def applies(self, name: str) -> bool:
        if name == "returns":
            return not self.end
        if name == "rounding":
            return self.file is not None
        return super().applies(name) and (name not in ("cities", "instance") or self.places is None)

    @classmethod
    def layouts(cls) -> Sequence[Layout]:
        return LAYOUTS

    @classmethod
    def recognise(cls, head: str) -> bool:
        return bool(KEYWORD.search(head))

    @classmethod
    def recognise_table(cls, table: "Table") -> bool:
        return guess_places(table) is not None

    def _read_file(self, path: Path) -> Data:
        if path.suffix.lower() not in WORKBOOKS:
            head = read_text(path, head=100_000)
            if KEYWORD.search(head):
                return read_tsplib(path, self.rounding)
            if self.layout != "auto" or (self.distances == "auto" and not self.x and is_list(head, path)):
                return self._read_list(path)
        may_be_matrix = self.distances in ("auto", "matrix") and not self.x
        atlas = find_atlas(path, self.sheet, self.separator) if may_be_matrix else None
        if atlas is not None:
            return read_atlas(atlas, self.decimal, self.zeros, self.blanks)
        table = self.read()
        columns = {"origin": self.origin_column, "destination": self.destination, "length": self.length}
        distances: str = self.distances
        if distances == "auto":
            distances = "roads" if any(columns.values()) else distances_in(table, self.x)
        if distances == "matrix":
            return read_matrix(table, self.header, self.zeros, self.blanks)
        if distances == "roads":
            return read_roads(table, columns, self.zeros, self.blanks)
        return read_places(table, distances, self.x, self.y, self.names, self.keep)

    def _read_list(self, path: Path) -> Data:
        data = read_layout(read_number_file(path, self.decimal), self.kind, LAYOUTS, self.layout)
        if data["metric"][0] != EXPLICIT:
            return data
        roads, notes = settle_roads(data["table"], data["numbers"], self.zeros, self.blanks, str(path))
        return {**data, **roads, **noted([*data["reading"], *notes])}

    def read_data(self) -> Data:
        if self.file is not None:
            return self._read_file(self.file)
        table = np.array(self.places, float) if self.places else scattered(self.cities, self.instance)
        numbers = np.arange(1, len(table) + 1)
        return {
            "metric": np.array([UNROUNDED if self.places else EUC_2D]),
            "table": table,
            "numbers": numbers,
            "positions": table,
        }

    def check_data(self, data: Data) -> None:
        metric = require(data, "metric", np.int64, 1)[0]
        count = len(require(data, "numbers", np.int64, None))
        require(data, "table", float, count, count if metric == EXPLICIT else 2)
        super().check_data(data)
        if "names" in data:
            require_names(data, "names", count)
        if "no_road" in data:
            require(data, "no_road", bool, count, count if metric == EXPLICIT else -1)
        for index in range(len(require_names(data, "kept")) if "kept" in data else 0):
            cells = data.get(f"kept {index}", np.empty(0))
            if cells.shape != (count,) or cells.dtype.kind not in "Uf":
                raise InputError("a column for the answer does not have a cell for each place")
        drawn = len(require(data, "positions", float, None, 2))
        if (
            not EXPLICIT <= metric <= GREAT_CIRCLE
            or count < 2
            or drawn not in (count, 0 if metric == EXPLICIT else count)
        ):
            raise InputError("the cities do not fit together")

    def task_for(self, data: Data) -> Task:
        labels = data.get("names", data["numbers"])
        return SalesmanTask(
            self, data, ends=Ends.named(self.start, self.end, self.returns, labels, data["numbers"])
        )
