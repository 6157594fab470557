"""Settings that describe themselves.

A parameter is one field with its range and docstring. The form, its tooltips, `--set`, the session file
and the reference all come from that.
"""

import builtins
import dataclasses
import inspect
import re
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from gadesk.core.docstrings import field_docstring
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.text import number

Settings = dict[str, Any]

Probability = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, le=2**63 - 1)]

ADVANCED = "advanced"
"""Put in a field's `Annotated` to fold it away in the form."""

IN_EDITOR = "in editor"
"""Put there to leave it out of the form, because the problem's own dialog sets it."""
REPEATS = "repeats"
"""Put there if a list of choices is ordered and may repeat one. Otherwise each choice gets a tick."""


Value = TypeVar("Value")
Hidden = Annotated[
    Value, GetPydanticSchema(lambda *_: core_schema.any_schema()), Field(default=None, exclude=True)
]
"""A field that is no setting. Code fills it in with `model_copy`, and it is never shown or stored."""


@dataclass(frozen=True)
class Unset:
    """Put in an optional field's `Annotated` to say what an empty field means."""

    meaning: str


@dataclass(frozen=True)
class Parameter:
    """What is known of one field."""

    name: str
    attribute: str
    label: str
    type: Any
    item: Any
    """For a list, the type of its items."""
    choices: tuple[str, ...]
    optional: bool
    advanced: bool
    in_editor: bool
    repeats: bool
    default: Any
    example: Any
    unset: str
    limits: Mapping[str, float]
    owner: "builtins.type[Spec]" = dataclasses.field(compare=False)

    @cached_property
    def help(self) -> str:
        # pydantic can collect the docstrings, but doing so for every class takes a third of gadesk's start.
        described = self.owner.model_fields[self.attribute].description
        return _unwrap(described or field_docstring(self.owner, self.attribute))

    @property
    def range(self) -> str:
        """The legal values in words, or nothing if all are."""
        shown = {
            name: str(limit) if self.type is date else number(limit) for name, limit in self.limits.items()
        }
        if shown.keys() == {"ge", "le"}:
            return f"from {shown['ge']} to {shown['le']}"
        return " and ".join(f"{_LIMITS[name]} {limit}" for name, limit in shown.items())


_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def plain_name(text: object) -> str:
    """A name as gadesk spells it, so that `One-Point` means `one_point`."""
    return _plain_text(str(text))


@lru_cache(maxsize=4096)
def _plain_text(text: str) -> str:
    name = text.strip().lower()
    return name if name.isidentifier() else re.sub(r"[\s-]+", "_", name)


def table(value: object, place: str) -> Settings:
    """`value` as a table of settings with plainly spelt names."""
    if not isinstance(value, Mapping):
        raise InputError(f"must be a table of settings, not {excerpt(value)}", place)
    plain = {_plain_text(str(name)): item for name, item in value.items()}
    if len(plain) < len(value):
        raise InputError("gives a setting twice, in different spellings", place)
    return plain


def dotted(place: str, name: str) -> str:
    return f"{place}.{name}" if place and name else place or name


class Spec(BaseModel):
    """Immutable, validated settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parameters(cls) -> Mapping[str, Parameter]:
        return _parameters(cls)

    @classmethod
    def summary(cls) -> str:
        """The class's docstring with each paragraph on one line."""
        return _unwrap(inspect.cleandoc(cls.__doc__ or ""))

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        """Validate a user's settings. An error names the setting by its dotted path below `place`."""
        parameters = cls.parameters()
        values = {}
        for name, value in settings.items():
            if name not in parameters:
                raise unknown("setting", name, parameters, dotted(place, name))
            values[name] = _as_meant(parameters[name], value, dotted(place, name))
        try:
            return cls(**values)
        except ValidationError as error:
            raise _explain(error.errors()[0], parameters, place) from None

    def applies(self, name: str) -> bool:
        """Whether a parameter has any effect, given the others. The form hides those that have none."""
        return True

    def defaults(self) -> Settings:
        return {name: parameter.default for name, parameter in self.parameters().items()}

    def settings(self) -> Settings:
        return {name: getattr(self, parameter.attribute) for name, parameter in self.parameters().items()}

    def dump(self) -> Settings:
        """Every setting as plain JSON values."""
        settings = self.settings()
        nested = {name: value.dump() for name, value in settings.items() if isinstance(value, Spec)}
        flat = self.model_dump(mode="json", by_alias=True, exclude=set(nested))
        return {name: nested[name] if name in nested else flat[name] for name in settings}

    def in_force(self) -> Settings:
        """The settings that have an effect, for a reader."""
        shown = self.dump()
        for name, value in self.settings().items():
            if not self.applies(name):
                del shown[name]
            elif isinstance(value, Spec | Path):
                shown[name] = value.name if isinstance(value, Path) else value.in_force()
        return shown

    def __eq__(self, other: object) -> bool:
        # pydantic would also compare cached arrays.
        return isinstance(other, Spec) and type(other) is type(self) and self.settings() == other.settings()

    def __hash__(self) -> int:
        return hash((type(self), *self.settings().values()))


class Component(Spec):
    """A problem or operator: a spec that a recipe picks by its `kind`. Its docstring becomes its help."""

    kind: ClassVar[str]
    title: ClassVar[str]
    order: ClassVar[int] = 50
    """Its place in menus, lowest first."""
    needs: ClassVar[str] = ""
    """What a problem must have for it to be offered, where its encoding does not say."""

    def dump(self) -> Settings:
        return {"kind": self.kind, **super().dump()}

    def identity(self) -> Settings:
        """The settings that decide what it computes. Where a file lies does not."""
        files = {name: value.name for name, value in self.settings().items() if isinstance(value, Path)}
        return self.dump() | files


def _unwrap(text: str) -> str:
    return re.sub(r"(?<!\n)\n(?!\n)", " ", text)


@cache
def _parameters(spec: type[Spec]) -> dict[str, Parameter]:
    fields = spec.model_fields.items()
    return {field.alias or name: _describe(spec, name, field) for name, field in fields if not field.exclude}


def _describe(spec: type[Spec], name: str, field: FieldInfo) -> Parameter:
    annotation: Any = field.annotation
    optional = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    if optional:
        annotation = typing.get_args(annotation)[0]
    origin = typing.get_origin(annotation)
    item = typing.get_args(annotation)[0] if origin is tuple else annotation
    choices = typing.get_args(item) if typing.get_origin(item) is Literal else ()
    return Parameter(
        name=field.alias or name,
        attribute=name,
        label=field.title or name.replace("_", " ").capitalize(),
        type=str if origin is Literal else origin or annotation,
        item=typing.get_args(item)[0] if typing.get_origin(item) is Annotated else item,
        choices=choices,
        optional=optional,
        advanced=ADVANCED in field.metadata,
        in_editor=IN_EDITOR in field.metadata,
        repeats=REPEATS in field.metadata,
        default=None if field.is_required() else field.default,
        example=field.examples[0] if field.examples else None,
        unset=next((note.meaning for note in field.metadata if isinstance(note, Unset)), ""),
        limits={key: getattr(rule, key) for key in _LIMITS for rule in field.metadata if hasattr(rule, key)},
        owner=spec,
    )


def _choice(value: object) -> str:
    return plain_name(value).replace("imize", "imise")


def _as_meant(parameter: Parameter, value: Any, place: str) -> Any:
    if isinstance(value, bool) and parameter.type in (int, float):
        raise InputError(f"must be a number, not {str(value).lower()}", place)
    if type(value) in (int, float) and parameter.type in (str, tuple):  # `--set` reads 1984 and 4 as numbers.
        value = str(value)
    if parameter.type is tuple:
        items = value
        if isinstance(value, str):  # Free text may hold commas of its own.
            items = [value] if parameter.item is str else re.split(r"[\s,;]+", value.strip())
        elif isinstance(value, list) and parameter.item is str:
            items = [str(item) if type(item) in (int, float) else item for item in value]
        spelt = parameter.choices and isinstance(items, list | tuple)
        return [] if items == [""] else [_choice(item) for item in items] if spelt else items
    if not isinstance(value, str):
        return value
    if parameter.optional and plain_name(value) in ("", "none"):
        return None
    if parameter.choices:
        return _choice(value)
    return value.strip() if parameter.type is date else value


def _explain(error: Any, parameters: Mapping[str, Parameter], place: str) -> InputError:
    raised = error.get("ctx", {}).get("error")
    name = str(error["loc"][0]) if error["loc"] else ""
    if isinstance(raised, InputError):
        return InputError(raised.cause, dotted(place, raised.place or name))
    parameter, place = parameters[name], dotted(place, name)
    if error["type"] == "missing":
        return InputError("is missing", place)
    if error["type"] == "literal_error":
        return unknown("choice", error["input"], parameter.choices, place)
    if parameter.type in (int, float):
        wanted = "a whole number" if parameter.type is int else "a number"
        cause = f"must be {wanted} {parameter.range}".strip()
    elif parameter.type is date:
        cause = f"must be a valid date, written as year-month-day, {parameter.range}"
    elif error["type"] in ("too_short", "too_long"):
        context = error["ctx"]
        limit = (
            f"at least {context['min_length']}"
            if "min_length" in context
            else f"at most {context['max_length']:,}"
        )
        return InputError(f"must list {limit}", place)
    else:
        cause = re.sub(r"^\w+ should", "must", error["msg"])
    return InputError(f"{cause}, not {excerpt(error['input'])}", place)
