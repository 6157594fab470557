"""A few of many assets, for an objective that no exact method takes."""

import pytest

import gadesk
from tests.problems.portfolios import best_sharpe_ratio, market, typed_sharpe_ratio


@pytest.mark.parametrize("form", ["choose", "pick", "textbook"])
def test_the_best_sharpe_ratio_is_that_of_brute_force(form):
    gains, covariance, _ = market(4)
    best = best_sharpe_ratio(gains, covariance)
    stop = {"evaluations": 40_000, "target": best * (1 - 1e-6)}
    result = gadesk.run({"problem": typed_sharpe_ratio(gains, covariance, form), "seed": 1, "stop": stop})
    assert result.feasible and result.best == pytest.approx(best, rel=1e-6)
