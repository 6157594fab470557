"""The one exception that a user's input can cause."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple


class InputError(ValueError):
    """Bad input. `place` names the setting, or the file and line; `cause` says what is wrong there."""

    result: Any = None
    """If the user's fitness function failed in `gadesk.run`, the result up to then."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class Reading(NamedTuple):
    """One way to understand a file."""

    description: str
    """What follows "read it", such as "as a table"."""
    settings: dict[str, Any]
    """The problem's settings that pick it. The last of them is enough on the command line."""


class AmbiguityError(InputError):
    """A file can be understood in more than one way. The window offers the readings; a message names them."""

    def __init__(self, doubt: str, place: str = "", readings: Sequence[Reading] = ()) -> None:
        advice = []
        for reading in readings:
            name, value = list(reading.settings.items())[-1]
            shown = f'"{value}"' if " " in str(value) else value
            advice.append(f"problem.{name}={shown} to read it {reading.description}")
        super().__init__(f"{doubt}. Set {'; or '.join(advice)}" if advice else doubt, place)
        self.doubt = doubt
        self.readings = readings


def excerpt(value: object) -> str:
    """A user's value, quoted and short enough for a one-line message."""
    text = repr(value) if isinstance(value, str) else " ".join(str(value).split())
    return text if len(text) <= 40 else text[:39] + "…"


def unknown(what: str, name: object, known: Iterable[str], place: str) -> InputError:
    """The error for a name that is not among `known`, with the likeliest intention."""
    names = list(known)
    close = get_close_matches(str(name), names, n=1)
    advice = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names) or 'nothing'}"
    return InputError(f"unknown {what} {excerpt(name)}; {advice}", place)
