"""The vectorised functions against numpy, over doubles of every size."""

import numpy as np
import pytest
from scipy import stats

from gadesk.core import maths
from gadesk.core.jit import kernel
from gadesk.core.maths import cos_of_turns, exp, log
from gadesk.core.random import normals

GENERATOR = np.random.default_rng(0)
EDGES = [0, -0.0, np.inf, -np.inf, np.nan, 5e-324, 1.7e308, 709.78, 709.79, -745, -746, 1e6, 1, np.pi / 2]
ANY_BITS = GENERATOR.integers(-(2**63), 2**63, 200_000).view(float)
SAMPLES = np.concatenate(
    [EDGES, ANY_BITS, *(GENERATOR.uniform(-size, size, 50_000) for size in (2, 50, 800, 2e6))]
)


@kernel
def _apply(values, results):
    for index in range(len(values)):
        results[0, index], results[1, index] = exp(values[index]), log(values[index])
        results[2, index] = cos_of_turns(values[index])


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves(name):
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(SAMPLES)
    waves = getattr(maths, name)(SAMPLES)
    np.testing.assert_allclose(waves, expected, rtol=0, atol=7e-16)
    assert np.nanmax(np.abs(waves)) <= 1


def test_exponential_logarithm_and_turns():
    _apply(SAMPLES, results := np.empty((3, len(SAMPLES))))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(results[0], np.exp(SAMPLES), rtol=7e-16, atol=1e-323)
        np.testing.assert_allclose(results[1], np.log(SAMPLES), rtol=1e-15)
        np.testing.assert_allclose(results[2], np.cos(2 * np.pi * np.fmod(SAMPLES, 1)), rtol=0, atol=2e-15)


def test_normals_are_normal():
    assert stats.kstest(normals(3, 100_000), "norm").pvalue > 0.001
