"""The survival rule of Beume, Naujoks and Emmerich's SMS-EMOA, for a whole generation of children."""

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.evaluation.thinning import thin_staircase
from gadesk.operators.replacement.by_fronts import ByFronts


@helper
def _number_fronts(
    scores: Floats, sign: float, order: Integers, lowest: Floats, fronts: Integers, sizes: Integers
) -> int:
    """In sorted order, each joins the first front whose members all have a higher second cost. A repeat thus
    falls behind its twin. Returns the number of fronts."""
    count = 0
    for who in order:
        fronts[who] = -1
        if scores[who, VIOLATION] != 0:
            continue
        cost = sign * scores[who, OBJECTIVE + 1]
        low, high = 0, count
        while low < high:
            middle = (low + high) // 2
            if lowest[middle] <= cost:
                low = middle + 1
            else:
                high = middle
        if low == count:
            sizes[low] = 0
            count += 1
        lowest[low], fronts[who] = cost, low
        sizes[low] += 1
    return count


@kernel
def _rank(
    scores: Floats,
    signs: Floats,
    order: Integers,
    size: int,
    costs: Floats,
    areas: Floats,
    scratch: Integers,
    kept: Array,
) -> None:
    total = len(scores)
    fronts = scratch[:total]
    sizes = scratch[total : 2 * total]
    links = scratch[2 * total :]
    count = _number_fronts(scores, signs[1], order, areas, fronts, sizes)
    last, places = 0, size
    while last < count and sizes[last] <= places:
        places -= sizes[last]
        last += 1

    members = 0
    for who in order:
        if fronts[who] >= 0:
            scores[who, FITNESS] = 0.5 - fronts[who]
        if fronts[who] == last:
            costs[members, 0] = signs[0] * scores[who, OBJECTIVE]
            costs[members, 1] = signs[1] * scores[who, OBJECTIVE + 1]
            sizes[members] = who
            members += 1
    thin_staircase(costs[:members], places, areas[:members], links, kept)
    for member in range(members):
        if not kept[member]:
            scores[sizes[member], FITNESS] = -last


class SmsEmoa(ByFronts):
    """For two objectives. The best fronts of parents and children live on. If the last of them is too large,
    the individuals that add least to the hypervolume are removed, one at a time. The two ends of the front
    stay."""

    kind = "sms_emoa"
    title = "SMS-EMOA"
    order = 12

    @classmethod
    def suits(cls, task: Task) -> bool:
        return len(task.goals) == 2

    def rank(self, scores: Floats, signs: Floats, size: int) -> None:
        total = len(scores)
        order = np.lexsort((signs[1] * scores[:, OBJECTIVE + 1], signs[0] * scores[:, OBJECTIVE]))
        scratch = np.empty(6 * total, np.int64)
        _rank(
            scores, signs, order, size, np.empty((total, 2)), np.empty(total), scratch, np.empty(total, bool)
        )
