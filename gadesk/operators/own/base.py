"""The settings that name a user's function, in all the ways that a recipe can write them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import IN_EDITOR, Component, Hidden, Settings, dotted
from gadesk.evaluation.own.code import Carrying, OwnCode

KIND = "python"
CODE_SETTINGS = ("file", "function", "version")
_IN_FILE = re.compile(r"(.*\.py)(?::(\w+))?", re.IGNORECASE)


class _Title:
    """The class has a general title, and each of its instances the name of its function."""

    def __get__(self, instance: "OwnFunction | None", _: type) -> str:
        return "Your own function" if instance is None else instance.code.label


class OwnFunction(Component):
    kind = KIND
    title: ClassVar[Any] = _Title()
    order = 1000
    form: ClassVar[str]
    """How the function is called."""

    file: Annotated[Path | None, IN_EDITOR] = None
    """A .py file. A session keeps a copy of it and of the modules that it imports from its folder, and
    never runs them without asking."""

    function: Annotated[str, IN_EDITOR] = ""
    """The name of the function in that file, if it is not the usual one."""

    version: Annotated[str, IN_EDITOR] = ""
    """A digest of the code that ran. gadesk fills it in."""
    code: Hidden[OwnCode]

    @classmethod
    def usual_name(cls) -> str:
        return cls.form.partition("(")[0]

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        if callable(given.get("function")):
            given |= settings_for(OwnCode.of_function(given["function"]))
        own = super().build(given, place)
        name, version = own.function or cls.usual_name(), given.get("version")
        path = None if own.file is None else own.file.absolute()
        if isinstance(version, Carrying) and (version.code.path, version.code.name) == (path, name):
            code = version.code
        elif path is None:
            raise InputError(f"is missing; name a .py file that has {cls.form}", dotted(place, "file"))
        else:
            code = OwnCode.of_file(path, name)
        return own.with_code(code)

    def with_code(self, code: OwnCode) -> Self:
        return self.model_copy(
            update={"file": code.path, "function": code.name, "version": code.version, "code": code}
        )

    def applies(self, name: str) -> bool:
        return name != "file" or self.file is not None

    def dump(self) -> Settings:
        return super().dump() | {"version": Carrying.of(self.version, self.code)}


def settings_for(code: OwnCode) -> Settings:
    return {"file": code.path, "function": code.name, "version": Carrying.of(code.version, code)}


def short_form(code: OwnCode) -> Carrying:
    """What picks this code in a list of kinds."""
    return Carrying.of(f"{code.path or code.version + '.py'}:{code.name}", code)


def file_and_function(value: object) -> tuple[str, str] | None:
    """The parts of `mine.py` or `mine.py:pmx`."""
    found = _IN_FILE.fullmatch(os.fspath(value).strip()) if isinstance(value, str | Path) else None
    return None if found is None else (found[1], found[2] or "")


def spelt_out(value: object) -> Settings | None:
    """The table that a function or the name of a .py file stands for, where a kind is expected."""
    if isinstance(value, Carrying):
        return {"kind": KIND, **settings_for(value.code)}
    if isinstance(value, type):
        raise InputError(f"must be a kind or a function, not the class {excerpt(value.__name__)}")
    if callable(value):
        return {"kind": KIND, **settings_for(OwnCode.of_function(value))}
    parts = file_and_function(value)
    return None if parts is None else {"kind": KIND, "file": parts[0], "function": parts[1]}
