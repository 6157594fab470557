import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gadesk.evaluation.hypervolume import estimated_hypervolume, hypervolume
from gadesk.evaluation.scores import FITNESS, ranking, tabulate
from gadesk.evaluation.task import Constraints, Evaluation
from gadesk.evaluation.thinning import thin_by_shifted_distance
from gadesk.operators.replacement.nsga2 import Nsga2
from gadesk.operators.replacement.nsga3 import Nsga3, nearest_directions, reference_directions
from gadesk.operators.replacement.shifted_density import ShiftedDensity
from gadesk.operators.replacement.sms_emoa import SmsEmoa

SEEDS = st.integers(0, 10**6)


def on_sphere(seed, size, objectives):
    points = np.random.default_rng(seed).dirichlet(np.ones(objectives), size)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def survivors(kind, values, size, signs=None, limits=None):
    limits = np.zeros((len(values), 1)) if limits is None else limits
    scores = tabulate(Evaluation(values, limits), True, Constraints(1))
    kind.build({}).rank(scores, np.ones(values.shape[1]) if signs is None else signs, size)
    return sorted(ranking(scores)[:size].tolist()), scores


@given(SEEDS, st.integers(2, 30), st.integers(2, 30))
def test_sms_emoa_drops_the_least_contributor_again_and_again(seed, total, size):
    costs, left = on_sphere(seed, total, 2), list(range(total))
    while len(left) > size:
        rests = [
            moocore.hypervolume(np.delete(costs[left], each, 0), ref=[1e4] * 2) for each in range(len(left))
        ]
        for end in costs[left].argmin(axis=0):
            rests[end] = 0
        left.pop(np.argmax(rests))
    assert survivors(SmsEmoa, costs, size)[0] == left


@given(SEEDS, st.integers(2, 6), st.integers(7, 25), st.integers(6, 25))
def test_shifted_density_matches_its_definition(seed, objectives, total, size):
    costs = on_sphere(seed, total, objectives)
    points = costs - costs.min(axis=0)
    points /= np.quantile(points, 0.9, axis=0, method="lower")
    ends = set((points + 1e-3 * points.sum(axis=1, keepdims=True)).argmin(axis=0))
    left = set(range(total))

    def room(one):
        shifted = np.maximum(points[sorted(left - {one})], points[one])
        return np.linalg.norm(shifted - points[one], axis=1).min()

    while len(left) > size:
        left.remove(min(left - ends, key=room))
    assert set(np.flatnonzero(thin_by_shifted_distance(costs, size)[0])) == left


@pytest.mark.parametrize("kind", [Nsga2, Nsga3, SmsEmoa, ShiftedDensity])
@given(SEEDS, st.integers(2, 5), st.integers(1, 30), st.integers(1, 30), st.sampled_from([1, 3, 1000]))
def test_no_survivor_is_dominated_by_one_that_left_in_any_units(kind, seed, count, total, size, levels):
    generator, count = np.random.default_rng(seed), 2 if kind is SmsEmoa else count
    costs, limits = generator.integers(0, levels, (total, count)) * 1.0, generator.random((total, 1)) - 0.8
    kept, scores = survivors(kind, costs, size, limits=limits)
    assert np.isfinite(scores[:, FITNESS]).all()
    for gone in set(np.flatnonzero(limits <= 0)) - set(kept):
        assert (limits[kept] <= 0).all()
        assert not ((costs[gone] <= costs[kept]).all(axis=1) & (costs[gone] < costs[kept]).any(axis=1)).any()

    signs, units = generator.choice([-1.0, 1], count), np.ldexp(1.0, generator.integers(-40, 40, count))
    assert survivors(kind, costs * units * signs, size, signs, limits)[0] == kept


@pytest.mark.parametrize(("objectives", "count"), [(3, 91), (5, 210), (8, 156), (10, 275)])
def test_the_numbers_of_directions_are_those_of_deb_and_jain(objectives, count):
    directions = reference_directions(objectives, count + 1)
    assert len(np.unique(directions, axis=0)) == count
    assert np.linalg.norm(directions, axis=1) == pytest.approx(1)


@pytest.mark.parametrize("objectives", [2, 3, 6])
def test_nsga3_finds_the_direction_that_trying_them_all_would(objectives):
    directions, chance = reference_directions(objectives, 300), np.random.default_rng(objectives)
    points = chance.random((500, objectives)) ** 3 * 10.0 ** chance.integers(-9, 9, (500, 1))
    points = np.vstack([points, directions, np.zeros(objectives)])
    projections = points @ directions.T
    chosen = projections[np.arange(len(points)), nearest_directions(points, directions)[0]]
    np.testing.assert_allclose(chosen, projections.max(axis=1), rtol=1e-14)


def test_nsga3_keeps_one_individual_on_each_direction():
    directions = reference_directions(3, 28)
    costs = np.vstack([on_sphere(1, 60, 3), directions]) * [1, 100, 1e4]
    assert survivors(Nsga3, costs, 28)[0] == list(range(60, 88))


@given(SEEDS, st.integers(1, 30))
def test_the_area_of_any_points_is_exact(seed, size):
    costs = np.random.default_rng(seed).integers(0, 9, (size, 2)) * 1.0
    cells = [(costs <= [x, y]).all(axis=1).any() for x in range(7) for y in range(6)]
    assert hypervolume(costs, np.array([7.0, 6])) == sum(cells)


@pytest.mark.parametrize("objectives", [5, 6, 8, 10])
@pytest.mark.parametrize("inverted", [False, True])
def test_the_estimate_is_near_the_exact_hypervolume(objectives, inverted):
    units, points = np.logspace(-3, 3, objectives), on_sphere(objectives, 25, objectives)
    costs, corner = (1 - points if inverted else points) * units, 1.1 * units
    assert hypervolume(costs, corner) == pytest.approx(moocore.hypervolume(costs, ref=corner), rel=0.05)
    assert estimated_hypervolume(costs[:1], corner) == pytest.approx(np.prod(corner - costs[0]))
