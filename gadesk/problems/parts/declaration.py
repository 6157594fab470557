"""What a user says about a variable."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import Hidden, Spec, dotted, plain_name, table
from gadesk.formulas.definitions import RESERVED
from gadesk.formulas.sets import IndexSet, Shape
from gadesk.readers.numbers import parse_number

MOST_GENES = 10_000
LARGEST_WHOLE = 2**53
"""Up to here, a float holds every whole number."""
YES_AND_NO = {"no": 0, "yes": 1, "false": 0, "true": 1, "0": 0, "1": 1}
_OTHER_TYPES = {
    "yes_no": "yes/no boolean bool binary bin 0/1",
    "integer": "int whole",
    "real": "float continuous number",
    "bits": "bit_string",
    "order": "permutation sequence",
    "pick": "subset",
    "shares": "share weights fractions",
}
TYPE_NAMES = {other: kind for kind, others in _OTHER_TYPES.items() for other in others.split()}
_OTHER_FIELDS = {
    "low": "min minimum lower lower_bound lb from",
    "high": "max maximum upper upper_bound ub to",
    "present": "current present_value present_design value start initial",
    "label": "description meaning",
    "name": "variable symbol",
    "count": "size shape index",
}
FIELD_NAMES = {other: name for name, others in _OTHER_FIELDS.items() for other in others.split()}
MAY_BE_FORMULAS = ("low", "high", "count", "choose", "total")
_ENDLESS = {"low": ("-inf", "-∞", "-infinity"), "high": ("inf", "∞", "infinity", "+inf")}


def check_exact(settings: Mapping[str, Any], place: str) -> None:
    """Refuses a range past the whole numbers that are exact, before it is rounded to a float."""
    for name in ("low", "high"):
        given = settings.get(name)
        for value in given if isinstance(given, list | tuple) else [given]:
            if isinstance(value, int | float) and abs(value) > LARGEST_WHOLE:
                cause = f"must lie within ±{LARGEST_WHOLE:,} (2^53), past which whole numbers are not exact"
                raise InputError(cause, dotted(place, name))


def flattened(value: Any) -> list[Any]:
    return (
        [each for part in value for each in flattened(part)] if isinstance(value, list | tuple) else [value]
    )


def items_in(text: str) -> list[str]:
    """A comma parts them only before a space, or where it cannot be a decimal comma."""
    text = re.sub(r"[\[\]]", "", text).strip()
    is_packed = not re.search(r"[;\s]", text) and (text.count(",") > 1 or "." in text)
    return re.split("," if is_packed else r"\s*;\s*|,\s+|\s+", text)


def _as_meant(name: str, value: Any) -> Any:
    """Text that spells a number or a list of them becomes that. Other text is a formula."""
    if name in _ENDLESS and str(value).strip().lower() in _ENDLESS[name]:
        return None
    if isinstance(value, list | tuple):
        items = [None if str(each).lower() in _ENDLESS.get(name, ()) else each for each in flattened(value)]
        is_worded = name == "count" and any(isinstance(each, str) for each in items)
        return _as_meant(name, ", ".join(map(str, items))) if is_worded else items
    if not isinstance(value, str):
        return value
    if name != "count" and re.fullmatch(r"\s*[-+−]?\d+(?:[,.]\d{3}| 0\d\d)*(?:[.,]\d+)?\s*", value):
        return parse_number(value)
    with suppress(InputError):
        parts = re.split(r"\s*[,x×]\s*", value.strip()) if name == "count" else items_in(value)
        numbers = list(map(parse_number, parts))
        if name == "count" and re.search(r"\d,\d{3}", value):
            return value
        return numbers[0] if len(numbers) == 1 else numbers
    return value.strip() or None


class Declaration(Spec):
    name: str = Field(max_length=100)
    """As the formulas call it."""

    label: str = Field("", max_length=100)
    """What it is, in your own words, with any unit."""

    type: Literal["real", "integer", "yes_no", "choice", "bits", "order", "pick", "shares"] = "real"
    """A number, a whole number, 1 or 0, one of the choices, a string of `count` bits, the numbers from 1 to
    `count` in some order, a pick of `choose` among `count` items, or `count` shares of a total."""

    low: float | tuple[float | None, ...] | str | None = None
    """Its least value, if it has one. With a count, it may be a list or a column with one for each part."""

    high: float | tuple[float | None, ...] | str | None = None
    """Its greatest value, if it has one. Like the least, it may be a list or a column."""

    step: float | None = Field(None, gt=0)
    """If given, its values are the least one plus whole multiples of this."""

    scale: Literal["linear", "log"] = "linear"
    """On a log scale, each power of ten in its range gets the same attention."""

    choices: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    """Numbers or words to choose from."""

    count: int | tuple[int, ...] | str | None = None
    """If given, it stands for this many, from name[1] on. Two counts, such as 5, 7, give it two indices. In
    a typed model, a count may be the name of a table or a set."""

    choose: int | str | None = None
    """How many items a pick has. For shares, the most that may be above 0."""

    total: float | str | None = None
    """What shares add up to. By default it is 1."""

    present: str = ""
    """Its value in the design that you have now. With a count: one value for all, or one for each."""

    sets: Hidden[Shape | None]
    """What its indices run over, if a typed model has said so."""

    @classmethod
    def of(cls, given: object, place: str) -> Self:
        if isinstance(given, cls):
            return given
        stated = table(given, place)
        settings = {FIELD_NAMES.get(name, name): value for name, value in stated.items()}
        if len(settings) < len(stated):
            raise InputError("gives a setting twice, under different names", place)
        for name in settings.keys() & MAY_BE_FORMULAS:
            try:
                settings[name] = _as_meant(name, settings[name])
            except InputError as error:
                raise InputError(error.cause, dotted(place, name)) from None
        check_exact(settings, place)
        for name in ("low", "high"):
            if isinstance(settings.get(name), list) and not settings.get("count"):
                settings["count"] = len(settings[name])
        kind = plain_name(settings.get("type", "choice" if settings.get("choices") else "real"))
        present = ", ".join(map(str, flattened(settings.get("present", ""))))
        return cls.build(settings | {"type": TYPE_NAMES.get(kind, kind), "present": present}, place)

    def check_name(self) -> None:
        if not re.fullmatch(r"[^\W\d²³][^\W²³]*", self.name) or self.name.lower() in RESERVED:
            cause = f"must be a letter followed by letters, digits or _, not {excerpt(self.name)}"
            raise InputError(cause + ("; give its indices as its count" if "[" in self.name else ""), "name")

    def check_sizes(self) -> None:
        sizes = flattened(1 if self.count is None else self.count)
        if not sizes or min(sizes) < 1 or math.prod(sizes) > MOST_GENES:
            raise InputError(
                f"must be a whole number from 1 to {MOST_GENES:,}, not {excerpt(self.count)}", "count"
            )
        needs = {"bits": "a bit string", "order": "an order", "pick": "a pick", "shares": "shares"}
        if self.type in needs and self.count is None:
            raise InputError(f"is needed for {needs[self.type]}", "count")
        if self.type in ("bits", "order", "pick") and len(self.shape) > 1:
            raise InputError(f"must be a single number or set for {needs[self.type]}", "count")
        for name, bound in (("low", self.low), ("high", self.high)):
            if isinstance(bound, tuple) and len(bound) != self.size:
                raise InputError(f"needs 1 or {self.size} values, not {len(bound)}", name)
        if self.total is not None and self.type != "shares":
            raise InputError("applies only to shares", "total")
        if self.choose is not None and self.type not in ("pick", "shares"):
            raise InputError("applies only to a pick or to shares", "choose")
        if self.type == "pick" and self.choose is None:
            raise InputError("is needed for a pick, to say how many items it has", "choose")
        if isinstance(self.choose, int) and not 1 <= self.choose <= self.size:
            raise InputError(f"must be from 1 to the count, which is {self.size}", "choose")

    @property
    def formulas(self) -> dict[str, str]:
        """The settings that a typed model has yet to work out."""
        found = {name: value for name in MAY_BE_FORMULAS if isinstance(value := getattr(self, name), str)}
        present = self.present.strip()
        if present.isidentifier() and present.lower() not in YES_AND_NO and self.type != "choice":
            found["present"] = present
        return found

    @property
    def shape(self) -> Shape:
        """What its indices run over."""
        return self.sets or tuple(map(IndexSet.up_to, flattened(self.count or ())))

    @property
    def size(self) -> int:
        return int(math.prod(flattened(self.count or 1)))
