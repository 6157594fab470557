"""Orders, picks and mixtures in a laboratory: whole batches, and no trial twice."""

import numpy as np
import pytest

import gadesk

ORDER = {"name": "v", "type": "order", "count": 3}


def batches_of(variables, calls):
    problem = {"kind": "laboratory", "variables": variables, "results": ["cost"], "batch": 4}
    search, batches = gadesk.start({"seed": 1, "problem": problem, "stop": {"calls": calls}}), []
    while not search.done:
        batches.append([tuple(np.hstack(list(each.values())).tolist()) for each in search.ask()])
        search.tell([float(np.dot(trial, range(len(trial)))) for trial in batches[-1]])
    return batches, search.result


@pytest.mark.parametrize(
    ("variables", "trials"),
    [
        ([ORDER | {"count": 4}], 24),
        ([ORDER, {"name": "stirred", "type": "yes_no"}], 12),
        ([{"name": "v", "type": "pick", "count": 5, "choose": 2}], 10),
        ([{"name": "v", "type": "shares", "count": 3, "total": 100, "step": 25}], 15),
    ],
)
def test_each_is_tried_once_and_then_the_best_is_proven(variables, trials):
    batches, result = batches_of(variables, 40)
    assert {len(batch) for batch in batches[:-1]} == {4}
    assert len({trial for batch in batches for trial in batch}) == result.calls == trials
    assert result.stopped_by == "proven"


def test_a_mixture_can_be_weighed_out():
    batches, _ = batches_of([{"name": "v", "type": "shares", "count": 3, "total": 100, "low": 5}], 20)
    trials = np.concatenate(batches)
    assert (trials == trials.round(1)).all() and trials.min() >= 5 and len(np.unique(trials, axis=0)) == 20
    assert trials.sum(axis=1) == pytest.approx(100)
