"""A workbench for genetic algorithms. `gadesk.run(recipe)` runs one without a window, `gadesk.start` by ask
and tell, and `gadesk.experiment` many."""

from typing import TYPE_CHECKING, Any

from gadesk.core.errors import InputError

if TYPE_CHECKING:
    from gadesk.api import (
        Algorithm,
        BuiltInRecipe,
        Comparison,
        Experiment,
        Figure,
        Problem,
        Recipe,
        Result,
        Search,
        Stop,
        Variable,
        experiment,
        run,
        start,
    )

__all__ = [
    "Algorithm",
    "BuiltInRecipe",
    "Comparison",
    "Experiment",
    "Figure",
    "InputError",
    "Problem",
    "Recipe",
    "Result",
    "Search",
    "Stop",
    "Variable",
    "experiment",
    "run",
    "start",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> Any:
        # The engine takes most of a second to import, which `gadesk --help` should not wait for.
        if name not in __all__:
            raise AttributeError(f"module 'gadesk' has no attribute {name!r}")
        from gadesk import api

        return getattr(api, name)
