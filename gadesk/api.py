"""Running a recipe from Python."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gadesk.engine.resolve import resolve
from gadesk.engine.result import Result, result_of
from gadesk.engine.run import Run
from gadesk.storage.sources import open_source

__all__ = ["Result", "run"]


def run(recipe: Mapping[str, Any] | str | os.PathLike[str]) -> Result:
    """Run until a stop rule is met.

    `recipe` is a dict, or the path of a recipe, a problem file or a session to continue. Bad input
    raises `gadesk.InputError`.
    """
    if isinstance(recipe, str | os.PathLike):
        active = open_source(Path(recipe)).active.run
    else:
        active = Run.of(resolve(recipe))
    return result_of(active, active.finish())
