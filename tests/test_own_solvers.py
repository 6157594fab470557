"""What gadesk solves by itself, so that ties fall the same way everywhere, against SciPy."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import KDTree

from gadesk.problems.knapsack.relaxation import shadow_prices
from gadesk.problems.tsp.kd_tree import nearest_points


@pytest.mark.parametrize("seed", range(40))
def test_shadow_prices_solve_the_dual(seed):
    generator = np.random.default_rng(seed)
    limits, items = generator.choice([2, 5, 30]), generator.choice([1, 6, 300])
    weights = generator.integers(0, generator.choice([2, 4, 1000]), (limits, items)).astype(float)
    if seed % 4 == 0:
        weights[1] = weights[0]
    values = 1 + weights.sum(axis=0) if seed % 3 == 0 else generator.integers(1, 4, items)
    values = values / values.max()
    shares = weights / np.maximum(generator.choice([0.01, 0.5, 2]) * weights.sum(axis=1, keepdims=True), 0.5)
    prices = shadow_prices(values, shares)
    bound = prices.sum() + (values - prices @ shares).clip(0).sum()
    assert bound == pytest.approx(-linprog(-values, shares, np.ones(limits), bounds=(0, 1)).fun, abs=1e-7)


@pytest.mark.parametrize("count", [2, 16, 17, 33, 1500])
@pytest.mark.parametrize(("axes", "side"), [(2, 1), (2, 12), (2, 10**6), (3, 10**6)])
def test_the_tree_finds_the_nearest(count, axes, side):
    points = np.random.default_rng(count).integers(0, side, (count, axes)).astype(float)
    wanted = min(count, 41)
    near, order = nearest_points(points, wanted)
    assert sorted(order) == list(range(count)) and all(len(set(row)) == wanted for row in near)
    found = np.linalg.norm(points[near] - points[:, None], axis=2)
    np.testing.assert_allclose(found, KDTree(points).query(points, wanted)[0])
