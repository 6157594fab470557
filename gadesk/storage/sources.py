"""Turns any file that gadesk reads into a session: a session file, a recipe or a problem's own file."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings, plain_name, table
from gadesk.engine.own_code import with_own_files
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import assign_all, resolve, revise
from gadesk.engine.run import Run
from gadesk.engine.stopping import Stop
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.experiments.design import Design
from gadesk.problems.parts.model_tables import located
from gadesk.readers.text import read_text
from gadesk.storage.opening import open_session
from gadesk.storage.recognition import RECIPE, TABLE, is_session, kind_of, table_problem
from gadesk.storage.session import Session


def open_source(path: Path, changes: Mapping[str, object] | None = None) -> Session:
    """`changes` are values by their dotted paths, which take the place of the file's."""
    changes = changes or {}
    if not is_session(path):
        with reading(path, changes) as (settings, design):
            if design and design.problems and "problem" not in settings:
                settings["problem"] = {
                    name: value for name, value in design.problems[0].items() if name != "stop"
                }
            session = Session.of(Run.of(resolve(({"seed": 1} if design else {}) | settings)))
        session.design = design
        return session
    session = open_session(path)
    if changes:
        run = session.active.run
        # The session knows its file by name alone. Naming a file again has to read it again.
        changes = {
            name: Path(value).absolute()
            if plain_name(name) == "problem.file" and isinstance(value, str)
            else value
            for name, value in changes.items()
        }
        # As in a recipe, if any stop rule is given then only the given ones apply.
        gives_stop = any(plain_name(name).startswith("stop.") for name in changes)
        recipe = revise(run.recipe, {"stop": Stop.build({}).dump(), **changes} if gives_stop else changes)
        if recipe.seed == run.recipe.seed:
            run.change(recipe)
        else:
            session.begin(Run.of(recipe))
    return session


@contextmanager
def reading(path: Path, changes: Mapping[str, object]) -> Iterator[tuple[Settings, Design | None]]:
    """A recipe or problem file's settings, and any experiment. A fault in them is laid at the file's door."""
    kind = kind_of(path, changes)
    try:
        if kind == RECIPE:
            settings = _parse_recipe(read_text(path), path)
        else:
            settings = {
                "problem": {"kind": table_problem(path, changes) if kind == TABLE else kind, "file": path}
            }
        design = assign_all(settings, changes).pop("experiment", None)
        if design is not None:
            design = Design.build(design).with_files(path.parent.joinpath)
        yield settings, design
    except InputError as error:
        changed = any(error.place == plain_name(name) for name in changes)
        if changed or kind != RECIPE or error.place.startswith(str(path)):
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
        if "tables" in problem:
            problem["tables"] = located(problem["tables"], path.parent)
        if "command" in problem and isinstance(problem.get("folder", ""), str):
            problem["folder"] = str(path.parent / Path(problem.get("folder", "")).expanduser())
    if isinstance(settings.get("algorithm"), dict):
        settings["algorithm"] = with_own_files(settings["algorithm"], path.parent.joinpath)
    return settings


def allow(recipes: Iterable[Recipe]) -> None:
    """The user agrees to run any Python files that these name."""
    for recipe in recipes:
        for code in recipe.own_code:
            code.allow()
        if isinstance(recipe.task, OutsideTask):
            recipe.task.allow()
