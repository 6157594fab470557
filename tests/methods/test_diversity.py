"""Islands, sharing, crowding and restarts."""

import numpy as np
import pytest

import gadesk
from gadesk.engine.history import by_column
from gadesk.engine.resolve import revise
from gadesk.evaluation.scores import FITNESS, OBJECTIVE
from gadesk.methods.records import trace
from gadesk.operators.niches import shared
from gadesk.operators.replacement.base import Births
from gadesk.operators.replacement.crowding import Crowding
from gadesk.storage.session import Session
from gadesk.workbench.frame import Frame
from tests.support import bits, recipe, run_to, scores_of

ALONE = {"crossover__rate": 0, "mutation__rate": 0, "selection": "tournament", "elites": 1}


def test_islands_never_mix_without_migrants_and_pass_their_best_on_with_them():
    apart = run_to(30, recipe(islands=3, migrants=0, **ALONE))
    for rows in (slice(0, 10), slice(10, 20), slice(20, 30)):
        assert set(map(bytes, apart.current.genomes[rows])) <= set(map(bytes, apart.at(0).genomes[rows]))
        assert apart.current.scores[:, OBJECTIVE][rows].min() == apart.at(0).scores[:, OBJECTIVE][rows].max()
    joined = run_to(5, recipe(islands=3, migration=5, migrants=2, **ALONE)).current
    before = apart.at(5).scores[:, OBJECTIVE].reshape(3, 10)
    for island, values in enumerate(joined.scores[:, OBJECTIVE].reshape(3, 10)):
        assert sorted(values) == sorted([*sorted(before[island])[2:], *sorted(before[island - 1])[-2:]])


@pytest.mark.parametrize("replacement", ["generational", "steady_state", "crowding"])
def test_the_records_say_who_is_who_while_islands_and_sizes_change(replacement):
    run = run_to(1, recipe(population=4, replacement=replacement))
    for population, islands in ((21, 5), (21, 5), (9, 2), (30, 4)):
        run.change(
            revise(
                run.recipe,
                {"algorithm.population": population, "algorithm.islands": islands, "algorithm.migration": 1},
            )
        )
        before, after = run.current, run.advance()
        everyone = np.concatenate([before.genomes, *(brood.offspring for brood in after.broods)])
        np.testing.assert_array_equal(everyone[trace(after.broods, len(before.genomes))[0]], after.genomes)


def test_sharing_divides_by_the_niche_count():
    places, values = np.array([[0.0], [0.05], [0.5]]), [3, 6, 2]
    merits = shared(places, scores_of(values), 0.1, True)[:, FITNESS]
    assert merits / merits.sum() == pytest.approx(np.array([2, 4, 2]) / 8)


def test_the_wheel_shows_the_chances_that_islands_and_sharing_really_give():
    made = recipe(population=10, islands=3, sharing=0.6, problem={"length": 6})
    counts = np.zeros(10)
    for seed in range(1500):
        run = run_to(0, made)
        run.change(made.model_copy(update={"seed": seed + 2}))
        counts += np.bincount(trace(run.advance().broods, 10)[1][:, 0], minlength=10)
    assert counts / counts.sum() == pytest.approx(Frame.of(Session.of(run_to(0, made))).chances, abs=0.01)


def test_in_crowding_a_child_meets_the_parent_that_it_is_like():
    parents, children = bits("000000", "111100"), bits("111110", "000001")
    births = Births(children, scores_of([5, 1]), np.array([0, 1]))
    survivors, *_ = Crowding().replace(parents, scores_of([0, 4]), births, recipe().task, 2, False)
    np.testing.assert_array_equal(survivors, children[::-1])


def test_a_stuck_population_starts_again_and_the_best_is_kept():
    run = run_to(100, recipe(restart=5, **ALONE))
    history = by_column(run.history.rows)
    starts = np.flatnonzero(history["diversity"][1:] > history["diversity"][:-1] + 0.5) + 1
    assert len(starts) >= 5 and run.current.best.objective == history["best"].max() > history["best"][-1]
    assert np.flatnonzero(np.diff(history["restarts"])).tolist() == (starts - 1).tolist()
    for start in starts:
        assert np.ptp(history["mean"][start - 6 : start]) == 0 < np.ptp(history["mean"][start - 7 : start])


def test_too_many_islands_are_refused():
    with pytest.raises(gadesk.InputError, match="at least 40"):
        recipe(islands=20)
