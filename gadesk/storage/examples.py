"""The typed models that come with gadesk. Each is an ordinary recipe."""

import tomllib

from gadesk.core.resources import RESOURCES
from gadesk.core.spec import Settings


def example_models() -> dict[str, Settings]:
    """Each one's problem, by its title."""
    paths = sorted((RESOURCES / "models").glob("*.toml"))
    titles = [path.stem.partition("-")[2].replace("_", " ").capitalize() for path in paths]
    recipes = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
    return {title: recipe["problem"] for title, recipe in zip(titles, recipes, strict=True)}
