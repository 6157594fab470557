"""Brings the raw JSON of an older session, and its arrays, up to the present format."""

from collections.abc import Callable
from typing import Any

from gadesk.core.errors import InputError
from gadesk.storage.layout import FORMAT
from gadesk.storage.members import Members
from gadesk.storage.migrations import format_1

MIGRATIONS: dict[int, Callable[[dict[str, Any], Members], None]] = {1: format_1.upgrade}
"""For each older format, what changes it in place into the next."""


def migrate(raw: dict[str, Any], members: Members) -> dict[str, Any]:
    for number in range(raw["format"], FORMAT):
        try:
            MIGRATIONS[number](raw, members)
        except (AttributeError, LookupError, TypeError) as error:
            raise InputError(f"it is not a whole session of format {number} ({error!r})") from None
    return raw | {"format": FORMAT}
