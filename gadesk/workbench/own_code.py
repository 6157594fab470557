"""The user's own functions that the window's lists offer."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.own_code import MEASURES, ROLES
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.own.code import Carrying, OwnCode, functions_of, read_script
from gadesk.evaluation.python.script import Script
from gadesk.operators.own.base import short_form
from gadesk.operators.own.templates import template_for
from gadesk.readers.text import Stamp, stamp_of
from gadesk.storage.answers import write_text

NOUNS = {"crossover": "crossover", "mutation": "mutation", "selection": "selection", MEASURES: "measure"}
"""By the setting of the algorithm that takes each."""


def in_use(recipe: Recipe, role: str) -> list[OwnCode]:
    return [each.code for each in recipe.algorithm.own_functions if isinstance(each, ROLES[role])]


def functions_in(script: Script) -> dict[str, list[OwnCode]]:
    """By role: `crossover`, and any such as `crossover_pmx` or `cycle_crossover`. The plain name is first."""
    found = {}
    for role, own in ROLES.items():
        words = {own.usual_name(), NOUNS[role]}
        names = [
            name
            for name in functions_of(script)
            if not name.startswith("_") and words & {name.partition("_")[0], name.rpartition("_")[2]}
        ]
        names.sort(key=lambda name: name not in words)
        found[role] = [OwnCode.of_script(script, name) for name in names]
    return found


def has_only_operators(path: Path) -> bool:
    """Whether a file is meant for the algorithm, and is no fitness."""
    try:
        script = read_script(path) if path.suffix.lower() == ".py" else None
        has_fitness = script is None or any(name.endswith("fitness") for name in functions_of(script))
    except InputError:
        return False
    return script is not None and not has_fitness and any(functions_in(script).values())


class OfferedFunctions:
    """Functions stay on offer after the recipe has turned to another operator."""

    def __init__(self) -> None:
        self._codes: dict[tuple[str, str], OwnCode] = {}
        self._stamps: dict[Path, Stamp] = {}

    def clear(self) -> None:
        self._codes, self._stamps = {}, {}

    def offered(self, role: str, recipe: Recipe) -> list[Carrying]:
        codes = self._codes | {(role, short_form(code)): code for code in in_use(recipe, role)}
        return [short_form(code) for (own_role, _), code in codes.items() if own_role == role]

    def note(self, recipe: Recipe) -> None:
        for role in ROLES:
            for code in in_use(recipe, role):
                is_new = code.script is not None and code.script.path not in self._stamps
                self._codes = self._codes | {(role, short_form(code)): code}
                if code.script is not None and is_new:
                    with suppress(InputError):  # A session's copy may hold anything.
                        self._add(code.script)

    def read(self, path: Path) -> dict[str, list[OwnCode]]:
        """Takes a file's functions as they now stand. Consent passes from one version to the next."""
        script = read_script(path)
        earlier = {key: code for key, code in self._codes.items() if code.path == script.path}
        found = self._add(script)
        for key, code in earlier.items():
            if code.script is not None and code.script.on_disk and code.may_run:
                OwnCode.of_script(script, code.name).allow()
            if code.name not in functions_of(script):
                self._codes = {other: each for other, each in self._codes.items() if other != key}
        return found

    def _add(self, script: Script) -> dict[str, list[OwnCode]]:
        if script.on_disk:
            self._stamps |= {path: stamp_of(path) for path in script.sources}
        found = functions_in(script)
        self._codes = self._codes | {
            (role, short_form(code)): code for role, codes in found.items() for code in codes
        }
        return found

    def saved_since(self) -> list[Path]:
        """The files that have been saved since this was last asked, or one of whose modules has."""
        stamps = {path: stamp_of(path) for path in self._stamps}
        # Some editors remove a file for a moment as they save it.
        changed = {path for path, stamp in stamps.items() if stamp not in (None, self._stamps[path])}
        self._stamps |= {path: stamps[path] for path in changed}
        scripts = [code.script for code in self._codes.values() if code.script and code.script.on_disk]
        return list({script.path: None for script in scripts if changed & script.sources.keys()})


shelf = OfferedFunctions()


def choosing(found: dict[str, list[OwnCode]], roles: Iterable[str], recipe: Recipe) -> Settings:
    """The changes that put a file's functions to use: the first of each operator, and all measures."""
    changes: Settings = {}
    for role in filter(found.get, roles):
        if role == MEASURES:
            every = map(short_form, [*in_use(recipe, role), *found[role]])
            changes[f"algorithm.{role}"] = list({str(each): each for each in every}.values())
        else:
            changes[f"algorithm.{role}.kind"] = short_form(found[role][0])
    if not changes:
        forms = " or ".join(ROLES[role].form for role in roles)
        raise InputError(f"has no function {forms}")
    return changes


def write_template(path: Path, role: str, recipe: Recipe) -> None:
    """It is gadesk's own code, and then the user's, so it needs no further consent."""
    own = ROLES[role]
    write_text(path, template_for(own.usual_name(), recipe.task.usual_form.encoding))
    OwnCode.of_file(path, own.usual_name()).allow()


def file_to_edit(code: OwnCode) -> Path | None:
    """A session's copy has none, unless the file beside the session still holds the same code."""
    script = code.script
    if script is None or script.on_disk:
        return code.path if code.path and code.path.is_file() else None
    with suppress(InputError):
        if OwnCode.of_file(script.path, code.name).version == code.version:
            return script.path
    return None
