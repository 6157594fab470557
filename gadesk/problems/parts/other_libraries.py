"""Settings as other libraries spell them, which are refused with gadesk's own words."""

from collections.abc import Mapping
from typing import Any

from gadesk.core.errors import InputError
from gadesk.core.spec import dotted

_ELSEWHERE = {
    **dict.fromkeys(("x0", "init", "initial_population", "sampling"), "start"),
    **dict.fromkeys(("n_var", "num_genes", "dimensions"), "length"),
    **dict.fromkeys(("xl", "lb", "lower"), "low"),
    **dict.fromkeys(("xu", "ub", "upper"), "high"),
    **dict.fromkeys(("n_obj", "direction", "directions", "weights"), "goal"),
    **dict.fromkeys(("gene_space", "integrality", "vars"), "variables"),
    "n_ieq_constr": "constraints",
    "n_eq_constr": "equalities",
    "vectorized": "batch",
    "n_jobs": "workers",
}
"""What other libraries call these settings."""


def refuse_other_libraries(settings: Mapping[str, Any], place: str) -> None:
    for name, value in settings.items():
        if name in _ELSEWHERE:
            raise InputError(f"is called {_ELSEWHERE[name]} in gadesk", dotted(place, name))
        if name in ("constraints", "equalities") and (
            isinstance(value, list | tuple | dict) or callable(value)
        ):
            cause = "must be their number; the function then returns (score, g) or (score, g, h)"
            raise InputError(cause, dotted(place, name))
