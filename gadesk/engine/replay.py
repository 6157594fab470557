"""Telling whether a replayed generation is the one that the run had."""

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.evaluation.hypervolume import MOST_MEASURED_EXACTLY

REVISION = 2
"""Names what makes runs. It rises with any change that gives a seed another run than it gave."""
_COMPARED = COLUMN["calls"]  # Only the first time does a score cost a call.
_VOLUMES = [COLUMN[name] for name in ("best", "mean", "worst", "best_ever")]


class NotStored(InputError):
    def __init__(self, number: int) -> None:
        cause = (
            "is not stored, and cannot be replayed exactly, since another version of gadesk made the run, "
            "or its own operators returned more than the log holds"
        )
        super().__init__(cause, f"generation {number:,}")


def has_same_figures(generation: Generation, row: Floats) -> bool:
    """Another revision may have added up a score in another order."""
    replayed, stored = generation.summary[:_COMPARED], row[:_COMPARED]
    if replayed.tobytes() == stored.tobytes():
        return True
    scale = np.nan_to_num(np.abs(stored[[COLUMN["best"], COLUMN["mean"]]]), posinf=0).max()
    tolerances = np.zeros(_COMPARED)
    tolerances[COLUMN["deviation"]] = 1e-9 * scale
    reference = generation.best.reference
    if reference is not None and len(reference) > MOST_MEASURED_EXACTLY:  # Or made another estimate.
        tolerances[_VOLUMES] = np.finfo(float).max
    return bool(np.isclose(replayed, stored, rtol=1e-9, atol=tolerances, equal_nan=True).all())
