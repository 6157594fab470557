"""What can be done with a table, the roles that its columns can have, and the settings that follow."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.problems.parts.learning import usual_inputs, usual_target
from gadesk.problems.tsp.places import guess_places

if TYPE_CHECKING:
    from gadesk.readers.table import Table

IGNORE, INPUT, QUANTITY, CLASS = "Ignore", "Input", "Number to predict", "Class to predict"
NAME, X, Y, LATITUDE, LONGITUDE, VALUE, LIMIT = "Name", "X", "Y", "Latitude", "Longitude", "Value", "Limited"


class Task(NamedTuple):
    settings: Settings
    roles: tuple[str, ...]
    drops_rows: bool = True


TASKS = {
    "Fit a formula": Task({"kind": "symbolic_regression"}, (INPUT, QUANTITY, CLASS)),
    "Fit a neural network": Task({"kind": "neural_network"}, (INPUT, QUANTITY, CLASS)),
    "Tour places by x and y": Task({"kind": "tsp", "distances": "flat"}, (NAME, X, Y)),
    "Tour places by latitude and longitude": Task(
        {"kind": "tsp", "distances": "earth"}, (NAME, LATITUDE, LONGITUDE)
    ),
    "Tour places by a matrix of distances": Task(
        {"kind": "tsp", "distances": "matrix"}, (), drops_rows=False
    ),
    "Choose items under limits": Task({"kind": "knapsack"}, (NAME, VALUE, LIMIT)),
}
_SETTINGS = {NAME: "names", X: "x", Y: "y", LONGITUDE: "x", LATITUDE: "y", VALUE: "value"}


def displaced(role: str, by: str) -> str:
    """A column's role once another has been given the role `by`, which only one may have."""
    if role in (QUANTITY, CLASS) and by in (QUANTITY, CLASS):
        return INPUT
    return IGNORE if role == by and by in _SETTINGS else role


def first_task(table: "Table", given: Settings) -> str:
    places = guess_places(table) or {}
    kind = given.get("kind") or ("tsp" if places else "symbolic_regression")
    distances = next(
        (each for each in (given.get("distances"), places.get("distances")) if each not in (None, "auto")),
        "flat",
    )
    return next(
        name
        for name, task in TASKS.items()
        if task.settings["kind"] == kind and task.settings.get("distances", distances) == distances
    )


def first_roles(table: "Table", task: str, given: Settings) -> list[str]:
    """The roles that the settings give or, without any, the likeliest."""
    offered, names = TASKS[task].roles, [column.name for column in table.columns]
    roles: dict[str, str] = {}
    if INPUT in offered:
        target = table.column(given["target"], "target") if given.get("target") else usual_target(table)
        is_class = given.get("predicts") == "class" or (
            given.get("predicts") != "number" and target.kind == "text"
        )
        roles = dict.fromkeys(
            given.get("inputs") or [each.name for each in usual_inputs(table, target)], INPUT
        )
        roles[target.name] = CLASS if is_class else QUANTITY
    elif offered:
        numeric = [column.name for column in table.columns if column.kind != "text"]
        likely = {"names": next((name for name in names if name not in numeric), "")}
        likely |= dict(zip((_SETTINGS.get(role, "") for role in offered[1:]), numeric, strict=False))
        worth = [name for name in numeric if re.match("value|profit|gain|benefit|worth", name, re.IGNORECASE)]
        likely |= {"value": worth[0]} if worth else {}
        likely |= (guess_places(table) or {}) | {name: value for name, value in given.items() if value}
        roles = {likely.get(_SETTINGS[role], ""): role for role in offered if role in _SETTINGS}
        roles |= {text.rpartition(" <= ")[0]: LIMIT for text in given.get("limits", ()) if LIMIT in offered}
    return [roles.get(name, IGNORE) for name in names]


def settings_for(table: "Table", task: str, roles: Sequence[str], limits: Sequence[str]) -> Settings:
    def having(*wanted: str, least: int = 1, most: int | None = 1) -> list[int]:
        found = [index for index, role in enumerate(roles) if role in wanted]
        if not least <= len(found) <= (most or len(found)):
            count = "at least one column" if most is None else "one column" if least else "at most one column"
            if wanted == (LIMIT,):
                raise InputError('type a number under "At most" for at least one column')
            raise InputError(f"use {count} as {' or '.join(wanted).lower()}")
        return found

    names, settings = [column.name for column in table.columns], dict(TASKS[task].settings)
    for role in TASKS[task].roles:
        if role in _SETTINGS:
            settings[_SETTINGS[role]] = "".join(names[index] for index in having(role, least=role != NAME))
        elif role == INPUT:
            (target,) = having(QUANTITY, CLASS)
            settings |= {"target": names[target], "predicts": "class" if roles[target] == CLASS else "number"}
            settings["inputs"] = [names[index] for index in having(INPUT, most=None)]
        elif role == LIMIT:
            settings["limits"] = [f"{names[index]} <= {limits[index]}" for index in having(LIMIT, most=None)]
    return settings
