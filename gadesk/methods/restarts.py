"""Starting again when a search has stopped getting anywhere."""

from dataclasses import dataclass, replace

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import kernel
from gadesk.core.text import counted
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, summarise
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep, Wrapper
from gadesk.methods.state import State

RECORDS = "restart records"
"""The least violation, best cost and mean cost since the last start, and when one of them was last broken."""
_SINCE, _NOTICEABLE, _WORST = 3, 1e-9, 1e300


@kernel
def _update_records(scores: Floats, sign: float, generation: int, records: Floats) -> None:
    best, _, mean, _, _, _ = summarise(scores)
    costs = (scores[best, VIOLATION], sign * scores[best, OBJECTIVE], sign * mean)
    violation = min(costs[0], _WORST)
    if violation > records[0]:
        return
    broken = violation < records[0]
    for measure in range(1, _SINCE):
        broken |= costs[measure] < records[measure] - _NOTICEABLE * abs(records[measure])
    if broken:
        for measure in range(1, _SINCE):
            cost = costs[measure] if costs[measure] < _WORST else _WORST  # NaN too.
            records[measure] = cost if violation < records[0] else min(cost, records[measure])
        records[0], records[_SINCE] = violation, generation


@dataclass(frozen=True)
class Restarts(Wrapper):
    patience: int

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._watched(self.inner.start(task, evaluate, keys), None, task, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        records = state.recall(RECORDS, _SINCE + 1)
        if records is None or keys.generation - 1 - records[_SINCE] < self.patience:
            alone = replace(state, best=None)  # A start knows nothing of what the earlier ones found.
            return self._watched(self.inner.step(alone, task, evaluate, keys), records, task, keys)
        restarted = self.start(task, evaluate, keys)
        restarted.restarts += 1
        return restarted

    def _watched(self, state: State, earlier: Floats | None, task: Task, keys: Keys) -> State:
        records = np.full(_SINCE + 1, np.inf) if earlier is None else earlier.copy()
        _update_records(state.population.scores, -1.0 if task.maximises else 1.0, keys.generation, records)
        state.arrays = {**state.arrays, RECORDS: records}
        return state

    def tally(self, state: State) -> None:
        return None

    def outline(self) -> list[OutlineStep]:
        restarting = f"Restart if stuck for {counted(self.patience, 'generation')}"
        return [*self.inner.outline(), OutlineStep(1, restarting)]
