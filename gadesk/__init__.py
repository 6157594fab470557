"""A workbench for genetic algorithms. `gadesk.run(recipe)` runs one without a window, and
`gadesk.experiment` many."""

from typing import TYPE_CHECKING, Any

from gadesk.core.errors import InputError

if TYPE_CHECKING:
    from gadesk.api import Comparison, Result, experiment, run

__all__ = ["Comparison", "InputError", "Result", "experiment", "run"]


def __getattr__(name: str) -> Any:
    # The engine takes most of a second to import, which `gadesk --help` should not wait for.
    if name not in __all__:
        raise AttributeError(f"module 'gadesk' has no attribute {name!r}")
    from gadesk import api

    return getattr(api, name)
