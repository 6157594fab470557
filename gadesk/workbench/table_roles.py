"""What can be done with a table, the roles that its columns can have, and the settings that follow."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import Settings
from gadesk.problems.job_shop.flow import flow_columns
from gadesk.problems.job_shop.operations import PLUS, duration_names, guess_operations, possible_durations
from gadesk.problems.knapsack.items import looks_like_items, split_limit
from gadesk.problems.parts.calendars import find_calendar
from gadesk.problems.parts.columns import usual_inputs, usual_target
from gadesk.problems.parts.forecasting import suits_forecast
from gadesk.problems.parts.reading import groups_of, name_column
from gadesk.problems.parts.tabular import names_of
from gadesk.problems.tsp.pairs import halves
from gadesk.problems.tsp.places import guess_places
from gadesk.problems.tsp.road_list import guess_roads
from gadesk.problems.tsp.square import find_square
from gadesk.storage.recognition import problem_of

if TYPE_CHECKING:
    from gadesk.readers.table import Table

IGNORE, INPUT, QUANTITY, CLASS = "Ignore", "Input", "Number to predict", "Class to predict"
SERIES = "Series to forecast"
_PREDICTS = {QUANTITY: "number", CLASS: "class", SERIES: "forecast"}
NAME, X, Y, LATITUDE, LONGITUDE, VALUE, LIMIT = "Name", "X", "Y", "Latitude", "Longitude", "Value", "Limited"
KEEP, ORIGIN, DESTINATION, LENGTH = "Show in the answer", "From", "To", "Length"
JOB, MACHINE, DURATION, STEP = "Job", "Machine", "Duration", "Step"
DISTANCES = "Distances"
_AXES = (X, Y, LATITUDE, LONGITUDE)
_MOST_OFFERED = 5000


class Task(NamedTuple):
    settings: Settings
    roles: tuple[str, ...]
    drops_rows: bool = True
    is_route: bool = False
    is_typed: bool = False
    """Whether the columns get their roles from a model that the user types."""


TASKS = {
    "Fit a formula": Task({"kind": "symbolic_regression"}, (INPUT, *_PREDICTS)),
    "Fit my own model": Task({"kind": "curve_fit"}, (), is_typed=True),
    "Fit a neural network": Task({"kind": "neural_network"}, (INPUT, *_PREDICTS)),
    "Find rules for classes": Task({"kind": "rules"}, (INPUT, CLASS)),
    "Tour places by x and y": Task({"kind": "tsp", "distances": "flat"}, (NAME, X, Y, KEEP), is_route=True),
    "Tour places by latitude and longitude": Task(
        {"kind": "tsp", "distances": "earth"}, (NAME, LATITUDE, LONGITUDE, KEEP), is_route=True
    ),
    "Tour places by a matrix of distances": Task(
        {"kind": "tsp", "distances": "matrix"}, (), drops_rows=False, is_route=True
    ),
    "Tour places by a list of roads": Task(
        {"kind": "tsp", "distances": "roads"}, (ORIGIN, DESTINATION, LENGTH), is_route=True
    ),
    "Choose items under limits": Task({"kind": "knapsack"}, (NAME, VALUE, LIMIT)),
    "Schedule jobs on machines": Task({"kind": "job_shop"}, (JOB, MACHINE, DURATION, STEP)),
}
_SETTINGS = {NAME: "names", X: "x", Y: "y", LONGITUDE: "x", LATITUDE: "y", VALUE: "value"}
_SETTINGS |= {ORIGIN: "origin", DESTINATION: "destination", LENGTH: "length"}
_SETTINGS |= {JOB: "job", MACHINE: "machine", DURATION: "duration", STEP: "step"}


def displaced(role: str, by: str) -> str:
    """A column's role once another has been given the role `by`, which only one may have."""
    if role in _PREDICTS and by in _PREDICTS:
        return INPUT
    return IGNORE if role == by and by in _SETTINGS and by != DURATION else role


def first_task(table: "Table", given: Settings) -> str:
    places = guess_places(table) or {}
    kind = given.get("kind") or problem_of(table)
    if "kind" not in given and kind == "symbolic_regression" and looks_like_items(table):
        kind = "knapsack"  # Only a window can ask for the limits that the table does not hold.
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
    calendar = find_calendar(table) if SERIES in offered and given.get("target", "") not in names else None
    if calendar:
        roles = {column.name: SERIES for column in calendar.columns}
    elif INPUT in offered:
        target = table.column(given["target"], "target") if given.get("target") else usual_target(table)
        is_class = given.get("predicts") == "class" or (
            given.get("predicts") != "number" and target.kind == "text"
        )
        roles = dict.fromkeys(
            given.get("inputs") or [each.name for each in usual_inputs(table, target)], INPUT
        )
        roles[target.name] = CLASS if is_class else QUANTITY
        predicts = given.get("predicts", "auto")
        if predicts == "forecast" or (predicts == "auto" and suits_forecast(table, target)):
            roles[target.name] = SERIES
        if roles[target.name] not in offered:
            roles[target.name] = CLASS
    elif JOB in offered and (flow := flow_columns(table, given)):
        roles = {flow[0].name: JOB} | {column.name: DURATION for column in flow[1]}
    elif offered:
        numeric = [column.name for column in table.columns if column.kind != "text"]
        named_by = name_column(table, "")
        likely = {"names": named_by.name if named_by else ""}
        if NAME in offered:
            likely |= dict(zip((_SETTINGS.get(role, "") for role in offered[1:]), numeric, strict=False))
        likely |= guess_roads(table) if ORIGIN in offered else {}
        likely |= guess_operations(table) if JOB in offered and not given.get("job") else {}
        if JOB in offered and len(possible_durations(table)) != 1:
            likely.pop("duration", None)  # The user picks one, or several to add up.
        worth = [name for name in numeric if re.match("value|profit|gain|benefit|worth", name, re.IGNORECASE)]
        likely |= {"value": worth[0]} if worth else {}
        likely |= (guess_places(table) or {}) | {name: value for name, value in given.items() if value}
        if KEEP in offered:
            roles = dict.fromkeys(names if given.get("keep") is None else given["keep"], KEEP)
        roles |= {likely.get(_SETTINGS[role], ""): role for role in offered if role in _SETTINGS}
        if DURATION in offered and likely.get("duration"):
            roles |= dict.fromkeys(duration_names(table, likely["duration"]), DURATION)
        if LIMIT in offered:  # The column of values may have a limit too.
            roles = roles | {name: LIMIT for name, _ in first_limits(given) if roles.get(name) != VALUE}
    elif TASKS[task].is_route and (square := find_square(table, given.get("header", "auto"))) is not None:
        roles = {column.name: DISTANCES for column in square.columns if column}
        roles |= {square.labels.name: NAME} if square.labels else {}
    return [roles.get(name, IGNORE) for name in names]


def first_limits(given: Settings) -> dict[tuple[str, str], str]:
    """The amounts of the limits that the settings give, by their columns and relations."""
    return {
        (column, relation): amount for column, relation, amount in map(split_limit, given.get("limits", ()))
    }


def places_in(table: "Table", task: str, roles: Sequence[str], header: str) -> list[tuple[str, str]]:
    """The first places of a route's table: each one's name, and what the setting `start` calls it."""
    having = dict(zip(roles, table.columns, strict=True))
    offered = TASKS[task].roles
    if NAME in offered:
        labels = names_of(table, having[NAME].name if NAME in having else "")
    elif ORIGIN in offered:
        ends = [having[role].texts() for role in (ORIGIN, DESTINATION) if role in having]
        labels = groups_of(np.concatenate(ends))[0] if ends else np.empty(0, str)
    else:
        square = find_square(table, header)
        labels = np.empty(0, str) if square is None else square.names(table)
    names = labels[:_MOST_OFFERED].tolist()
    uses = Counter(names)
    return [(name, name if uses[name] == 1 else str(number)) for number, name in enumerate(names, 1) if name]


def _is_calendar(table: "Table", roles: Sequence[str]) -> bool:
    calendar = find_calendar(table)
    chosen = [column for column, role in zip(table.columns, roles, strict=True) if role == SERIES]
    return calendar is not None and calendar.columns == chosen


def settings_for(
    table: "Table", task: str, roles: Sequence[str], limits: Sequence[Mapping[str, str]]
) -> Settings:
    """`limits` has, for each column, what is typed for each relation."""

    def having(*wanted: str, least: int = 1, most: int | None = 1) -> list[int]:
        found = [index for index, role in enumerate(roles) if role in wanted]
        if not least <= len(found) <= (most or len(found)):
            count = "at least one column" if most is None else "one column" if least else "at most one column"
            raise InputError(f"use {count} as {' or '.join(wanted).lower()}")
        return found

    names, settings = [column.name for column in table.columns], dict(TASKS[task].settings)
    axes = having(*_AXES, least=0, most=None)  # One column may hold both coordinates.
    is_flow = MACHINE not in roles and STEP not in roles and roles.count(DURATION) > 1
    for role in TASKS[task].roles:
        if role == DURATION:
            settings["duration"] = PLUS.join(names[index] for index in having(role, most=None))
        elif role == MACHINE and is_flow:
            settings["machine"] = ""
        elif role in _AXES and len(axes) == 1 and halves(table.columns[axes[0]]):
            settings[_SETTINGS[role]] = names[axes[0]]
        elif role in _SETTINGS:
            settings[_SETTINGS[role]] = "".join(
                names[index] for index in having(role, least=role not in (NAME, STEP))
            )
        elif role == INPUT and roles.count(SERIES) > 1 and _is_calendar(table, roles):
            settings |= {"target": "", "predicts": "forecast", "inputs": []}
        elif role == INPUT:
            wanted = [each for each in (QUANTITY, CLASS) if each in TASKS[task].roles]
            (target,) = having(*_PREDICTS) if SERIES in roles else having(*wanted)
            settings |= {"target": names[target], "predicts": _PREDICTS[roles[target]]}
            settings["inputs"] = [
                names[index] for index in having(INPUT, least=SERIES not in roles, most=None)
            ]
        elif role == LIMIT:
            settings["limits"] = [
                f"{names[index]} {relation} {amount}"
                for index in having(LIMIT, VALUE, least=0, most=None)
                for relation, amount in limits[index].items()
                if amount.strip()
            ]
            lacking = [
                names[at]
                for at in having(LIMIT, least=0, most=None)
                if not "".join(limits[at].values()).strip()
            ]
            if lacking or not settings["limits"]:
                column = excerpt(lacking[0]) if lacking else "at least one column"
                raise InputError(f'type a number under "At most", "At least" or "Exactly" for {column}')
        elif role == KEEP:
            settings["keep"] = [names[index] for index in having(KEEP, least=0, most=None)]
    return settings
