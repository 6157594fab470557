"""Brings the raw JSON of an older session up to the present format."""

from collections.abc import Callable
from typing import Any

from gadesk.storage.layout import FORMAT

MIGRATIONS: dict[int, Callable[[dict[str, Any]], None]] = {}
"""For each older format, what changes it in place into the next."""


def migrate(raw: dict[str, Any]) -> dict[str, Any]:
    for number in range(raw["format"], FORMAT):
        MIGRATIONS[number](raw)
    return raw | {"format": FORMAT}
