"""Whether a front is still getting better.

The hypervolume on show cannot tell. Its corner is fixed, so that runs can be compared, and may lie so far
away that real gains are lost in rounding, or so near that the ends of the front are left out. A landmark
measures in a box that fits the front as it was at its last noticeable gain.
"""

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.evaluation.hypervolume import comparable_hypervolume
from gadesk.evaluation.thinning import ideal_and_spans

LANDMARK = "front landmark"
"""Three rows: the costs that would be a new record, the corner of the box, and the volume to beat."""
_NOTICEABLE = 1e-3
_BOX = 1.3
"""The size of the box, in spans of the front."""


def landmark_at(costs: Floats, earlier: Floats | None) -> Floats:
    ideal, spans = ideal_and_spans(costs)
    spans += 1e-9 * np.abs(ideal)  # Even a front of one point needs a box.
    spans[spans == 0] = 1e-24
    landmark = np.empty((3, len(ideal)))
    landmark[0] = ideal - _NOTICEABLE * spans
    landmark[1] = ideal + _BOX * spans
    landmark[2] = (1 + _NOTICEABLE) * comparable_hypervolume(costs, landmark[1])
    if earlier is not None:  # An end that was thinned out and is found again is no gain.
        np.minimum(landmark[0], earlier[0], out=landmark[0])
    return landmark


def has_passed(landmark: Floats, costs: Floats, ideal: Floats) -> bool:
    """Whether the front reaches noticeably further in any objective, or dominates noticeably more."""
    return bool((ideal < landmark[0]).any() or comparable_hypervolume(costs, landmark[1]) > landmark[2, 0])
