"""Generated portfolios, the ways to type them, and their best mixes by brute force."""

from itertools import combinations

import numpy as np

SHARES = {"name": "w", "type": "shares", "count": "assets"}
REAL = {"name": "w", "low": 0, "high": 1, "count": "assets"}
HELD = {"name": "held", "type": "yes_no", "count": "assets"}
FORMS = {
    "choose": ([SHARES | {"choose": 5}], []),
    "counted": ([SHARES], ["count(w > 0) <= 5"]),
    "pick": ([SHARES, HELD | {"type": "pick", "choose": 5}], ["w[i] <= held[i] for each i in assets"]),
    "textbook": ([REAL, HELD], ["sum(w) = 1", "w <= held", "sum(held) <= 5"]),
}


def market(seed, count=20):
    """Expected returns, their covariance, and a return to ask for."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(0.05, 0.1, (count, 3))
    covariance = (factors @ factors.T + np.diag(rng.uniform(0.1, 0.3, count) ** 2)).round(6)
    gains = rng.uniform(0.02, 0.15, count).round(4)
    return gains, covariance, float(np.quantile(gains, rng.uniform(0.4, 0.8)).round(4))


def typed(gains, covariance, wanted, form="choose"):
    variables, constraints = FORMS[form]
    return {
        "kind": "formula",
        "objective": "minimise w' cov w",
        "variables": variables,
        "constraints": [f"Return: sum(gain w) >= {wanted}", *constraints],
        "tables": {"assets": {"gain": gains}, "cov": covariance},
    }


def least_variance(gains, covariance, wanted, most=5):
    """For each set of assets, the optimum with the return binding and without, if no weight is negative."""
    best = np.inf
    for size in range(1, most + 1):
        sets = np.array(list(combinations(range(len(gains)), size)))
        blocks = covariance[sets[:, :, None], sets[:, None, :]]
        rows = np.stack([np.ones(sets.shape), gains[sets]], axis=2)
        for binding in range(1, min(size, 2) + 1):
            directions = np.linalg.solve(blocks, rows[:, :, :binding])
            gram = rows[:, :, :binding].transpose(0, 2, 1) @ directions
            weights = (directions @ np.linalg.pinv(gram) @ np.array([1, wanted][:binding], float)).round(14)
            legal = (weights >= 0).all(axis=1) & (np.abs(weights.sum(axis=1) - 1) < 1e-10)
            legal &= (weights * gains[sets]).sum(axis=1) >= wanted - 1e-12
            best = np.einsum("si,sij,sj->s", weights, blocks, weights)[legal].min(initial=best)
    return best


def best_sharpe_ratio(gains, covariance, most=5):
    """For each set of assets, the tangency portfolio, if no weight is negative. The safe rate is 0."""
    best = 0.0
    for size in range(1, most + 1):
        sets = np.array(list(combinations(range(len(gains)), size)))
        weights = np.linalg.solve(covariance[sets[:, :, None], sets[:, None, :]], gains[sets][..., None])[
            ..., 0
        ]
        best = (weights * gains[sets]).sum(axis=1)[(weights >= 0).all(axis=1)].max(initial=best)
    return np.sqrt(best)


def typed_sharpe_ratio(gains, covariance, form="choose"):
    objective = "maximise sum(gain w) / sqrt(w' cov w)"
    return typed(gains, covariance, 0, form) | {"objective": objective, "constraints": FORMS[form][1]}
