"""Experiments whose tables could mislead."""

import tomllib

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.storage.lessons import ready_experiments
from tests.support import settings


def compared(base, **design):
    return gadesk.experiment(base | {"experiment": design}, workers=1)


@pytest.mark.parametrize("measure", ["generations", "seconds"])
def test_a_run_that_misses_the_target_is_no_discovery(measure):
    base = settings(problem={"length": 12}, stop={"target": 12, "convergence": 0.9, "generations": 60})
    found = compared(base, repeats=20, measure=measure, vary={"algorithm.population": [2, 60]})
    missed = [
        sum(each["Best"] < 12 for each in found.runs if each["Setting"] == row["Setting"])
        for row in found.table
    ]
    assert [row["Failed"] for row in found.table] == missed and missed[0] > 15
    assert found.table[1]["Standing"] == "leader"


def test_a_baseline_that_is_far_ahead_is_the_leader():
    base = settings(problem={"length": 40}, stop={"target": 40, "evaluations": 3000})
    genetic, climber = compared(base, repeats=8, baselines=["random_climber"]).table
    assert (genetic["Standing"], climber["Standing"]) == ("behind a baseline", "leader")


def test_the_table_has_the_standard_deviation_and_no_negative_count():
    found = compared(settings(problem={"length": 10}, stop={"target": 10, "generations": 2000}), repeats=2)
    (row,) = found.table
    assert row["SD"] == pytest.approx(np.std([each["Evaluations to target"] for each in found.runs], ddof=1))
    assert 0 <= row["95% CI from"] <= row["Mean"] <= row["95% CI to"]


def test_runs_can_be_judged_by_any_measure():
    base = settings("royal_road", stop={"generations": 20})
    for measure in ("Online", "correct bits"):
        found = compared(base, repeats=4, measure=measure)
        last = [found.history(row)[measure.lower().replace(" ", "_")][-1] for row in range(4)]
        assert found.table[0]["Mean"] == pytest.approx(np.mean(last))
    with pytest.raises(InputError, match="tree_size"):
        compared(base, measure="tree_size")


def test_takeover_by_roulette_is_as_slow_as_on_a_fitness_that_is_maximised():
    """Weighted by the distance from the worst, it would take some 25 generations."""
    design = tomllib.loads(ready_experiments()["takeover"].read_text("utf-8"))
    design["algorithm"]["selection"] = "roulette"
    design["experiment"] |= {"vary": {}, "repeats": 100}
    assert gadesk.experiment(design, workers=1).table[0]["Mean"] > 50
