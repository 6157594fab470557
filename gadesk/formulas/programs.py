"""Compiled formulas, ready to be run together."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree.evaluation import predict_all
from gadesk.formulas.compiler import assemble
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.sharing import Shared
from gadesk.formulas.steps import Code

_SHORT = 4096
"""Padding up to this many steps in all costs less than a second call of the evaluator."""


class Programs:
    """The evaluator takes rows of one length, so programs of very different lengths are run apart."""

    def __init__(self, programs: Sequence[Code]) -> None:
        self._count = len(programs)
        lengths = list(map(len, programs))
        compact = self._count * max(lengths) <= 8 * sum(lengths) + _SHORT
        groups: dict[int, list[int]] = {}
        for place, length in enumerate(lengths):
            groups.setdefault(0 if compact else length.bit_length() // 3, []).append(place)
        self._groups = [
            (np.array(places), *assemble([programs[place] for place in places])) for places in groups.values()
        ]

    def __call__(self, inputs: Floats) -> Floats:
        """`inputs` has a row a variable, and the result a row a program."""
        if len(self._groups) == 1:
            _, rows, height = self._groups[0]
            return predict_all(rows, inputs, height)
        outputs = np.empty((self._count, inputs.shape[1]))
        for places, rows, height in self._groups:
            outputs[places] = predict_all(rows, inputs, height)
        return outputs


def programs_of(programs: Sequence[Code], shared: Shared) -> Programs | SharedProgram:
    return SharedProgram(list(map(shared.number_of, programs))) if shared.terms else Programs(programs)
