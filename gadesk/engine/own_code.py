"""The user's own functions in an algorithm's settings: reading them, storing them and sending them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings, table
from gadesk.evaluation.own.code import OwnCode
from gadesk.operators.own.base import KIND, OwnFunction, file_and_function, settings_for, spelt_out
from gadesk.operators.own.breeding import OwnCrossover, OwnMutation
from gadesk.operators.own.measure import OwnMeasure
from gadesk.operators.own.selection import OwnSelection

OWN_OPERATORS: dict[str, Any] = {
    "selection": OwnSelection,
    "crossover": OwnCrossover,
    "mutation": OwnMutation,
}
MEASURES = "measures"
ROLES: dict[str, type[OwnFunction]] = OWN_OPERATORS | {MEASURES: OwnMeasure}
"""By the setting of the algorithm that takes them."""
MOST_MEASURES = 20


def own_table(value: object, place: str) -> Settings | None:
    """The settings of a user's function, if that is what the value names."""
    try:
        if not isinstance(value, Mapping):
            return spelt_out(value)
        settings = table(value, place)
        if "kind" not in settings:
            return {"kind": KIND} | settings if settings.keys() & {"file", "function"} else None
        own = spelt_out(settings["kind"])
    except InputError as error:
        raise InputError(error.cause, error.place or place) from None
    return None if own is None else settings | own


def built_measures(given: object) -> tuple[OwnMeasure, ...]:
    place, measures = f"algorithm.{MEASURES}", []
    values = given if isinstance(given, list | tuple) else [] if given in (None, "", "none") else [given]
    if len(values) > MOST_MEASURES:
        raise InputError(f"must list at most {MOST_MEASURES}", place)
    for value in values:
        settings = own_table(value, place) or (table(value, place) if isinstance(value, Mapping) else {})
        if settings.pop("kind", None) != KIND:
            raise InputError(f"must list .py files or functions, each with {OwnMeasure.form}", place)
        measures.append(OwnMeasure.build(settings, place))
    return tuple(measures)


def with_each_own(algorithm: Settings, change: Callable[[Settings], Settings]) -> Settings:
    """Whole settings, with some values changed in each table that names a user's function."""

    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        return value | change(value) if isinstance(value, dict) and value.get("kind") == KIND else value

    return {name: changed(value) if name in ROLES else value for name, value in algorithm.items()}


def with_codes(algorithm: Settings, codes: Mapping[str, OwnCode]) -> Settings:
    """Whole settings that have lost their code on a journey, with the code of each version put back."""
    return with_each_own(algorithm, lambda own: settings_for(codes[own["version"]]))


def with_own_files(value: Any, move: Callable[[Any], object]) -> Any:
    """What a user wrote for a stage or for the measures, with the path of each file changed."""
    if isinstance(value, list):
        return [with_own_files(each, move) for each in value]
    if isinstance(value, Mapping):
        return {name: with_own_files(each, move) for name, each in value.items()}
    parts = file_and_function(value)
    if parts is None:
        return value
    return f"{move(Path(parts[0]))}:{parts[1]}" if parts[1] else str(move(Path(parts[0])))
