"""The lessons that gadesk ships: pages of text, whose steps each say what is then on show."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gadesk.core.resources import RESOURCES
from gadesk.core.spec import Settings
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve, revise


class Step(NamedTuple):
    """It describes a whole state and not a change, so it gives the same whatever came before."""

    button: str
    see: str
    """What the student should notice."""
    run: str
    """The name of the run that goes on the desk."""
    generation: int | None = None
    """The one to show. Without it, the run plays to its end."""
    beside: tuple[str, ...] = ()
    """The runs that are finished and drawn behind it."""
    page: str = ""
    """A tab of the Inside page, in place of the desk."""
    stage: str = ""
    """Of the first mating, on the tab Stages."""
    schema: str = ""
    series: tuple[str, ...] = ()
    """What the fitness plot shows, in place of the usual."""
    logarithmic: bool = False
    """Whether that plot has a logarithmic axis."""
    look: str = ""
    """The picture of the best solution, in place of the first."""
    experiment: Settings | None = None
    """A design to carry out around the run, which itself waits."""


class Page(NamedTuple):
    heading: str
    text: str
    steps: tuple[Step, ...]


class Lesson(NamedTuple):
    name: str
    number: int
    title: str
    group: str
    recipe: Settings
    runs: dict[str, Settings]
    """Changes to the recipe, by the name of the run that they give."""
    pages: tuple[Page, ...]
    pace: float | None = None
    """In generations a second, if the usual pace does not suit it."""

    @property
    def steps(self) -> list[Step]:
        return [step for page in self.pages for step in page.steps]

    def recipe_of(self, run: str) -> Recipe:
        return revise(resolve(self.recipe), self.runs[run])

    def with_seed(self, seed: int) -> "Lesson":
        return self._replace(recipe=self.recipe | {"seed": seed})


def _step(fields: dict[str, Any]) -> Step:
    return Step(beside=tuple(fields.pop("beside", ())), series=tuple(fields.pop("series", ())), **fields)


def _read(path: Path, number: int) -> Lesson:
    fields = tomllib.loads(path.read_text(encoding="utf-8"))
    pages = tuple(
        Page(page["heading"], page["text"].strip(), tuple(map(_step, page.get("steps", ()))))
        for page in fields.pop("pages")
    )
    return Lesson(path.stem.partition("-")[2], number, pages=pages, **fields)


@cache
def lessons() -> Mapping[str, Lesson]:
    """By name, in the order of the course."""
    paths = sorted((RESOURCES / "lessons").glob("*.toml"))
    return {each.name: each for each in (_read(path, number) for number, path in enumerate(paths, 1))}


def lesson_after(lesson: Lesson) -> Lesson | None:
    return next((each for each in lessons().values() if each.number > lesson.number), None)


def ready_experiments() -> dict[str, Path]:
    """Experiment files, by their names on the command line."""
    return {path.stem.partition("-")[2]: path for path in sorted((RESOURCES / "experiments").glob("*.toml"))}
