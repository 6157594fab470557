"""Turns any file that gadesk reads into a session: a session file, a recipe or a problem's own file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings, plain_name, table
from gadesk.engine.catalogue import problems
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import assign_all, resolve, revise
from gadesk.engine.run import Run
from gadesk.engine.stopping import Stop
from gadesk.readers.text import read_bytes, read_text
from gadesk.storage.opening import open_session
from gadesk.storage.session import Session
from gadesk.storage.writing import check_writable

SESSION_SUFFIX = ".gadesk"


def is_session(path: Path) -> bool:
    return read_bytes(path, head=4) == b"PK\x03\x04" or path.suffix.lower() == SESSION_SUFFIX


def open_source(path: Path, changes: Mapping[str, object] | None = None) -> Session:
    """`changes` are values by their dotted paths, which take the place of the file's."""
    changes = changes or {}
    if not is_session(path):
        return Session.of(Run.of(_read_recipe(path, changes)))
    session = open_session(path)
    if changes:
        run = session.active.run
        # As in a recipe, if any stop rule is given then only the given ones apply.
        gives_stop = any(plain_name(name).startswith("stop.") for name in changes)
        recipe = revise(run.recipe, {"stop": Stop.build({}).dump(), **changes} if gives_stop else changes)
        if recipe.seed == run.recipe.seed:
            run.change(recipe)
        else:
            session.begin(Run.of(recipe))
    return session


def _read_recipe(path: Path, changes: Mapping[str, object]) -> Recipe:
    text = read_text(path)
    confidence, kind = max((problem.claim(text[:100_000]), problem.kind) for problem in problems())
    if path.suffix.lower() != ".toml" and confidence and "[problem]" not in text[:100_000].lower():
        return resolve(assign_all({"problem": {"kind": kind, "file": path}}, changes))
    try:
        settings = _parse_recipe(text, path)
        return resolve(assign_all(settings, changes))
    except InputError as error:
        changed = any(error.place == plain_name(name) for name in changes)
        if changed or error.place.startswith(str(path)):
            raise
        raise InputError(str(error), str(path)) from None


def _parse_recipe(text: str, path: Path) -> Settings:
    try:
        settings = table(tomllib.loads(text), "recipe")
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() == ".toml" or "[problem]" in text.lower():
            raise InputError(f"is not valid TOML: {error}", str(path)) from None
        settings = {}
    if not settings:
        cause = (
            "is not a session, a recipe or a problem file that gadesk reads" if text.strip() else "is empty"
        )
        raise InputError(cause, str(path))
    if isinstance(settings.get("problem"), dict):
        problem = settings["problem"] = table(settings["problem"], "problem")
        if isinstance(problem.get("file"), str) and problem["file"]:
            problem["file"] = path.parent / problem["file"]
    return settings


def check_outputs(source: Path | None, recipe: Recipe, session: Path | None, history: Path | None) -> None:
    """Refuse, before a run starts, outputs that cannot be written or would replace an input or each other."""
    inputs = [source, *recipe.problem.files.values()]
    taken = {path.resolve() for path in inputs if path}
    for output in filter(None, (session, history)):
        check_writable(output)
        saves_again = output is session and source is not None and is_session(source)
        if output.resolve() in taken and not saves_again:
            raise InputError("would be overwritten, but this command also needs it", str(output))
        taken.add(output.resolve())
