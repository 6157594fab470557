"""The lessons that gadesk ships. Each is a recipe, notes, and finished runs to compare it with."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from gadesk.core.resources import RESOURCES
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve, revise
from gadesk.engine.run import Run
from gadesk.storage.session import Entry, Session


class Lesson(NamedTuple):
    title: str
    notes: str
    name: str
    """Of the run that is left for the learner to start."""
    recipe: dict[str, Any]
    comparisons: dict[str, dict[str, Any]]
    """Changes to the recipe, by the name of the run that they give."""
    page: str = ""
    template: str = ""

    def recipes(self, **changes: int) -> dict[str, Recipe]:
        own = resolve(self.recipe | changes)
        return {name: revise(own, differences) for name, differences in self.comparisons.items()} | {
            self.name: own
        }

    def session(self) -> Session:
        entries = [Entry(Run.of(recipe), name) for name, recipe in self.recipes().items()]
        for entry in entries[:-1]:
            entry.run.finish()
        return Session(entries, entries[-1], f"{self.title}\n\n{self.notes.strip()}", self.template)


def _read(path: Path) -> Lesson:
    fields = tomllib.loads(path.read_text(encoding="utf-8"))
    return Lesson(comparisons=fields.pop("comparisons", {}), **fields)


def lessons() -> dict[str, Lesson]:
    return {
        path.stem.partition("-")[2]: _read(path) for path in sorted((RESOURCES / "lessons").glob("*.toml"))
    }


def ready_experiments() -> dict[str, Path]:
    """Experiment files, by their names on the command line."""
    return {path.stem.partition("-")[2]: path for path in sorted((RESOURCES / "experiments").glob("*.toml"))}


def glossary() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "glossary.toml").read_text(encoding="utf-8"))
