import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gadesk.core.maths.cholesky import cholesky, solve_factorised
from gadesk.core.maths.quadratic import Linear, solve_quadratic


def by_enumeration(hessian, gradient, rows, values, equalities):
    """The least value over every choice of constraints that hold with equality."""
    least, length = np.inf, len(gradient)
    for count in range(length + 1 - len(equalities)):
        for chosen in itertools.combinations(sorted(set(range(len(rows))) - set(equalities)), count):
            active = [*equalities, *chosen]
            system = np.block([[hessian, rows[active].T], [rows[active], np.zeros((len(active),) * 2)]])
            if np.linalg.matrix_rank(system) == len(system):
                step = np.linalg.solve(system, -np.append(gradient, values[active]))[:length]
                if (values + rows @ step <= 1e-9).all():
                    least = min(least, gradient @ step + step @ hessian @ step / 2)
    return least


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(0, 4), st.booleans(), st.integers(-8, 8))
def test_the_step_is_the_best_that_enumeration_finds(seed, length, count, has_equality, power):
    draw = np.random.default_rng(seed)
    root, gradient = draw.normal(size=(length, length)), 3 * draw.normal(size=length)
    hessian, slopes = root @ root.T + 0.01 * np.eye(length), draw.normal(size=(count, length))
    equal = np.arange(count) < has_equality
    values = -slopes @ draw.uniform(-1, 1, length) - ~equal * draw.random(count)
    ones, unit = np.ones(length), 10.0**power
    linear = Linear(
        np.tile(values, 2) * unit, np.tile(slopes, (2, 1)) * unit, np.tile(equal, 2)
    )  # Each twice.
    step, _, consistent, _ = solve_quadratic(cholesky(hessian), gradient, linear, -ones, ones)

    rows = np.vstack([slopes, np.eye(length), -np.eye(length)])
    least = by_enumeration(
        hessian, gradient, rows, np.r_[values, -ones, -ones], np.flatnonzero(equal).tolist()
    )
    assert consistent and gradient @ step + step @ hessian @ step / 2 == pytest.approx(least, abs=1e-7)


def test_contradictory_constraints_get_a_compromise():
    linear = Linear(np.array([1.0, 0.0]), np.array([[-1.0], [1.0]]), np.zeros(2, bool))  # 1 <= x <= 0
    solved = solve_quadratic(np.eye(1), np.zeros(1), linear, np.array([-5.0]), np.array([5.0]))
    assert not solved.consistent and solved.step == pytest.approx([0.5], abs=1e-4)


def test_cholesky_agrees_with_lapack_and_refuses_what_is_not_positive_definite():
    root = np.random.default_rng(0).normal(size=(19, 19))
    matrix = root @ root.T
    np.testing.assert_allclose(cholesky(matrix), np.linalg.cholesky(matrix), atol=1e-10)
    np.testing.assert_allclose(solve_factorised(cholesky(matrix), root[0]), np.linalg.solve(matrix, root[0]))
    assert cholesky(np.ones((2, 2))) is None and cholesky(np.full((1, 1), np.nan)) is None
