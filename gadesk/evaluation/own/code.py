"""One version of a user's function, from a file or from a caller."""

import ast
import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from gadesk.core.arrays import Array
from gadesk.core.errors import InputError
from gadesk.core.text import TextWithExtras
from gadesk.evaluation.python.calling import fault_at
from gadesk.evaluation.python.consent import PermissionWanted, allow_script, is_allowed
from gadesk.evaluation.python.fingerprint import fingerprint
from gadesk.evaluation.python.script import Module, Script, find_modules
from gadesk.evaluation.python.sending import PackedFunction, pack_function
from gadesk.readers.text import read_text

USUAL_NAMES = ("crossover", "mutate", "select", "measure")
_VERSION_DIGITS = 12


@dataclass(frozen=True, eq=False)
class OwnCode:
    """With neither a script nor a function, it only names code that a session could not keep."""

    name: str
    version: str
    """A digest of the code, which is part of the key of all that it returns."""
    script: Script | None = None
    """Its `function` is empty, since consent is given for the whole file."""
    passed: Callable[..., Any] | PackedFunction | None = None
    in_worker: bool = False
    """Whether this process is a worker that has been sent the code to run it."""

    @staticmethod
    def of_script(script: Script, name: str) -> "OwnCode":
        digest = hashlib.sha256(json.dumps([name, script.source, script.modules]).encode())
        return OwnCode(name, digest.hexdigest()[:_VERSION_DIGITS], script)

    @staticmethod
    def of_file(path: Path, name: str) -> "OwnCode":
        script = read_script(path)
        if not _names_bound(parse(script)) & {name, "*"}:
            known = ", ".join(functions_of(script))
            cause = f"has no function called {name}" + (f"; its functions are {known}" if known else "")
            raise InputError(cause, str(path))
        return OwnCode.of_script(script, name)

    @staticmethod
    def of_function(function: Callable[..., Any]) -> "OwnCode":
        found = fingerprint(function)
        version = (found.digest if found else secrets.token_hex())[:_VERSION_DIGITS]
        inner = getattr(function, "func", function)  # A partial goes by the function that it wraps.
        name = str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
        return OwnCode(name, version, passed=function)

    @property
    def path(self) -> Path | None:
        return None if self.script is None else self.script.path

    @property
    def label(self) -> str:
        if self.path is None:
            return self.name
        return self.path.name if self.name in USUAL_NAMES else f"{self.name} in {self.path.name}"

    @property
    def place(self) -> str:
        return f"the function {self.name}" if self.path is None else str(self.path)

    @property
    def may_run(self) -> bool:
        if self.script is None:
            return self.passed is not None
        return self.in_worker or is_allowed(self.script)

    def allow(self) -> None:
        if self.script is not None:
            allow_script(self.script)

    def require_consent(self) -> None:
        if self.may_run:
            return
        if self.script is not None:
            raise PermissionWanted(self.script)
        cause = "was passed in from Python, and a session cannot keep it; choose a file that has it"
        raise InputError(cause, self.place)

    def refreshed(self) -> "OwnCode":
        """The code as its file now stands. Whoever has let a file run, and edits it, means the edited one."""
        if self.script is None or not (self.script.on_disk and self.script.path.is_file()):
            return self
        fresh = OwnCode.of_file(self.script.path, self.name)
        if fresh.version == self.version:
            return self
        if self.may_run:
            fresh.allow()
        return fresh

    def for_worker(self) -> "OwnCode":
        self.require_consent()
        return self._packed

    @cached_property
    def _packed(self) -> "OwnCode":
        try:
            passed = pack_function(self.passed) if callable(self.passed) else self.passed
        except InputError as error:
            raise InputError(error.cause, self.place) from error
        return replace(self, passed=passed, in_worker=True)

    @cached_property
    def stored(self) -> Array | None:
        """Its sources, as a session keeps them."""
        script = self.script
        return None if script is None else np.array([json.dumps([script.source, script.modules])])

    @staticmethod
    def of_stored(stored: Array, path: Path, name: str) -> "OwnCode":
        try:
            text = str(stored[0]) if stored.shape == (1,) else ""
            source, modules = TypeAdapter(tuple[str, tuple[Module, ...]]).validate_json(text)
        except ValidationError:
            raise InputError(f"the copy of {path.name} is damaged") from None
        return OwnCode.of_script(Script(path, "", source, modules), name)


class Carrying(TextWithExtras):
    """A setting that also carries the code."""

    code: OwnCode

    @staticmethod
    def of(text: str, code: OwnCode) -> "Carrying":
        carrying = Carrying(text)
        carrying.code = code
        return carrying


def read_script(path: Path) -> Script:
    path = path.absolute()
    source = read_text(path)
    return Script(path, "", source, find_modules(source, path.parent, read_text), on_disk=True)


def parse(script: Script) -> ast.Module:
    try:
        return ast.parse(script.source)
    except SyntaxError as error:
        cause = f"{type(error).__name__}: {error.msg}"
        raise fault_at(cause, str(script.path), error.lineno, error.text or " ") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError("is not Python code", str(script.path)) from None


def functions_of(script: Script) -> list[str]:
    """The names of those at its top level. Nothing is run."""
    return list(dict.fromkeys(node.name for node in parse(script).body if isinstance(node, ast.FunctionDef)))


def _names_bound(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
    return names
