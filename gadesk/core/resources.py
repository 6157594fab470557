"""The files that gadesk ships, and where it keeps its own."""

import os
from pathlib import Path

from gadesk.core.text import number

_PACKAGE = Path(__file__).parent.parent
# A wheel has them inside the package, and a checkout beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
MANUAL = RESOURCES / "docs" if (RESOURCES / "docs").is_dir() else RESOURCES.parent / "docs"


def state_folder(name: str) -> Path:
    """Where work is kept against a crash."""
    from platformdirs import user_state_path

    return Path(os.environ.get("GADESK_STATE") or user_state_path("gadesk", appauthor=False), name).absolute()


def render(template: str, **values: object) -> str:
    """Fills in a page of HTML. Whatever is put into it stays text."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(loader=FileSystemLoader(RESOURCES), autoescape=True, undefined=StrictUndefined)
    environment.filters["number"] = lambda value: number(round(float(value), 2), 15).replace(
        "invalid", "none"
    )
    return environment.get_template(template).render(values)
