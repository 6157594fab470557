import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.evaluation.fronts import on_front, rank_fronts
from gadesk.evaluation.hypervolume import hypervolume
from gadesk.evaluation.scores import tabulate
from gadesk.evaluation.task import Constraints, Evaluation
from tests.support import settings


@given(st.integers(0, 10**6), st.integers(2, 4), st.integers(1, 25))
def test_fronts_and_crowding_match_debs_definitions(seed, count, size):
    values, signs = np.random.default_rng(seed).random((size, count)), np.resize([1.0, -1], count)
    scores = tabulate(Evaluation(values), True, Constraints())
    rank_fronts(scores, signs)
    costs, left, number = values * signs, set(range(size)), 0
    while left:
        front = [one for one in left if not any((costs[other] < costs[one]).all() for other in left)]
        room = dict.fromkeys(front, 0.0)
        for column in costs.T:
            line = sorted(front, key=column.__getitem__)
            room[line[0]] = room[line[-1]] = np.inf
            for before, who, after in zip(line, line[1:], line[2:], strict=False):
                room[who] += (column[after] - column[before]) / (column[line[-1]] - column[line[0]])
        assert scores[front, 0] == pytest.approx([0.9 * (1 - 1 / (1 + room[who])) - number for who in front])
        left, number = left - set(front), number + 1


@given(st.integers(0, 10**6), st.integers(2, 3), st.integers(1, 25))
def test_the_front_holds_exactly_the_feasible_that_no_feasible_one_dominates(seed, count, size):
    generator = np.random.default_rng(seed)
    values, signs = generator.integers(0, 4, (size, count)).astype(float), np.resize([1.0, -1], count)
    limits = generator.random((size, 1)) - 0.8
    scores = tabulate(Evaluation(values, limits), True, Constraints(1))
    costs, feasible = values * signs, np.flatnonzero(limits <= 0)

    def is_dominated(one):
        return any(
            (costs[other] <= costs[one]).all() and (costs[other] < costs[one]).any() for other in feasible
        )

    assert on_front(scores, signs).tolist() == [one for one in feasible if not is_dominated(one)]


def test_hypervolume_of_a_staircase():
    assert hypervolume(np.array([[1.0, -1], [2, -3], [9, -9]]), np.array([4.0, 0])) == 7


@pytest.mark.parametrize(
    ("name", "miss"),
    [
        ("zdt1", lambda f: f[:, 1] - (1 - np.sqrt(f[:, 0]))),
        ("zdt2", lambda f: f[:, 1] - (1 - f[:, 0] ** 2)),
        ("zdt3", lambda f: f[:, 1] - (1 - np.sqrt(f[:, 0]) - f[:, 0] * np.sin(10 * np.pi * f[:, 0]))),
        ("dtlz1", lambda f: f.sum(axis=1) - 0.5),
        ("dtlz2", lambda f: np.linalg.norm(f, axis=1) - 1),
    ],
)
def test_the_published_fronts_are_reached(name, miss):
    result = gadesk.run(settings("tradeoffs", preset="recommended", problem={"name": name}))
    front = np.array([member["objectives"] for member in result.details["front"]])
    assert len(front) > 80 and np.ptp(front[:, 0]) > 0.45
    assert miss(front).min() > -1e-9 and np.median(miss(front)) < 0.02
    assert name != "zdt1" or 0.868 < result.best < 0.8767


def test_typed_objectives_with_opposite_goals_and_a_constraint():
    problem = {"objective": ["x^2", "x"], "goal": ["minimise", "maximise"], "constraints": ["x <= 2"]}
    problem["variables"] = [{"name": "x", "low": -3, "high": 3}]
    front = [
        member["solution"][0] for member in gadesk.run(settings("formula", problem=problem)).details["front"]
    ]
    assert (min(front), max(front)) == pytest.approx((0, 2), abs=0.01) and max(front) <= 2
