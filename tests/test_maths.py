"""gadesk's own functions against NumPy's, over doubles of every size."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from gadesk.core import maths
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import BASE_2, BASE_10, BASE_E, cosh, log1p, precise_log, sinh
from gadesk.core.maths.lanes import dot
from gadesk.core.maths.matrices import orthogonal_factor, row_sums
from gadesk.core.maths.trigonometry import acos, asin, atan2, cos_of_turns, tan
from gadesk.core.random import normals

GENERATOR = np.random.default_rng(0)
SIZES = [0, np.inf, np.nan, 5e-324, 1.7e308, 709.78, 709.79, 710.4, 745, 746, 1e6, 2.0**40, 2.0**53, 1e22]
EDGES = [sign * size for size in [*SIZES, 0.5, 1, 2, 3, 2.5, np.pi / 2, np.pi] for sign in (1.0, -1.0)]
ANY_BITS = GENERATOR.integers(-(2**63), 2**63, 100_000).view(float)
SAMPLES = np.concatenate(
    [EDGES, ANY_BITS, *(GENERATOR.uniform(-size, size, 30_000) for size in (1, 2, 50, 800, 2e6, 3e12))]
)
SAMPLES[np.isnan(SAMPLES)] = np.nan
OF_KERNELS = ("tan", "arcsin", "arccos", "sinh", "cosh", "log1p", "log", "log2", "log10", "turns")


@kernel
def _apply(values, results):
    for index in range(len(values)):
        value, row = values[index], results[index]
        row[0], row[1], row[2] = tan(value), asin(value), acos(value)
        row[3], row[4], row[5] = sinh(value), cosh(value), log1p(value)
        row[6], row[7] = precise_log(value, BASE_E), precise_log(value, BASE_2)
        row[8], row[9] = precise_log(value, BASE_10), cos_of_turns(value)


def in_kernel(name, values):
    results = np.empty((len(values), len(OF_KERNELS)))
    _apply(np.array(values, float), results)
    return results[:, OF_KERNELS.index(name)]


def assert_within(ulps, found, function, *arguments):
    """Where NumPy has floats of more than 64 bits, it gives the truth; elsewhere it has an error too."""
    with np.errstate(all="ignore"):
        precise = function(*(np.asarray(each, np.longdouble) for each in arguments))
        expected = precise.astype(float)
        finite = np.isfinite(expected)
        errors = np.abs(found - precise)[finite] / np.spacing(np.abs(expected[finite]))
    np.testing.assert_array_equal(found[~finite], expected[~finite])
    assert errors.max() <= ulps + (2 if np.finfo(np.longdouble).bits == 64 else 0)


@pytest.mark.parametrize(
    ("name", "own", "ulps"),
    [
        ("sin", maths.sin, 3),
        ("cos", maths.cos, 3),
        ("exp", maths.exps, 1.5),
        ("expm1", maths.expm1s, 3),
        ("log", maths.logs, 3),
        ("tanh", maths.tanhs, 4),
    ],
)
def test_functions_of_arrays(name, own, ulps):
    assert_within(ulps, own(SAMPLES), getattr(np, name), SAMPLES)


@pytest.mark.parametrize("name", OF_KERNELS[:-1])
def test_functions_of_kernels(name):
    ulps = 0.51 if name in ("log", "log2", "log10") else 5
    assert_within(ulps, in_kernel(name, SAMPLES), getattr(np, name), SAMPLES)


def test_waves_stay_within_one_and_turns_are_reduced_exactly():
    assert np.nanmax(np.abs([maths.sin(SAMPLES), maths.cos(SAMPLES)])) <= 1
    with np.errstate(all="ignore"):
        expected = np.cos(2 * np.pi * np.fmod(SAMPLES, 1))
    np.testing.assert_allclose(in_kernel("turns", SAMPLES), expected, rtol=0, atol=2e-15)


def test_powers():
    bases = np.concatenate([np.abs(SAMPLES), GENERATOR.uniform(0.5, 2, 100_000)])
    with np.errstate(all="ignore"):
        exponents = GENERATOR.uniform(-750, 750, len(bases)) / np.log(bases)
    assert_within(1.2, maths.powers(bases, exponents), np.power, bases, exponents)
    for exponent in (3, -7, 1 / 3, 1.5):
        assert_within(1, maths.powers(SAMPLES, exponent), np.power, SAMPLES, exponent)


def test_angles_of_points():
    up, across = SAMPLES[::10], GENERATOR.permutation(SAMPLES)[::10]
    assert_within(3, np.array(list(map(atan2, up, across))), np.arctan2, up, across)


def test_special_pairs_give_what_c_does():
    first, second = np.array(list(itertools.product(EDGES, repeat=2))).T
    angles = np.array(list(map(atan2, first, second)))
    for found, function in ((maths.powers(first, second), np.power), (angles, np.arctan2)):
        assert_within(3, found, function, first, second)
        with np.errstate(all="ignore"):
            expected = function(first, second)
        assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()


def test_what_people_expect_to_be_exact_is():
    for base, exponent in itertools.product(range(-40, 41), range(40)):
        if abs(base**exponent) < 2**53:
            assert maths.powers(base, exponent) == base**exponent
    tens = range(-22, 23)
    assert maths.powers(10, tens).tolist() == [float(f"1e{each}") for each in tens]
    assert in_kernel("log10", [float(f"1e{each}") for each in tens]).tolist() == list(tens)
    twos = np.arange(-1074, 1024)
    assert (maths.powers(2, twos) == np.ldexp(1.0, twos)).all()
    assert (in_kernel("log2", np.ldexp(1.0, twos)) == twos).all()
    assert maths.powers([8, 27, 100, 16], [1 / 3, 1 / 3, 1.5, 0.25]).tolist() == [2, 3, 1000, 2]
    np.testing.assert_array_equal(maths.powers(np.abs(SAMPLES), 0.5), np.sqrt(np.abs(SAMPLES)))
    assert in_kernel("log", [1, math.e]).tolist() == [0, 1]
    assert maths.exps(0) == maths.cos(0) == maths.sin(math.pi / 2) == -maths.cos(math.pi) == 1
    assert 4 * atan2(1.0, 1.0) == in_kernel("arccos", [-1])[0] == 2 * in_kernel("arcsin", [1])[0] == math.pi
    assert in_kernel("cosh", [0])[0] == maths.tanhs(30) == 1


@kernel
def _dot(one, other):
    return dot(one, other)


@pytest.mark.parametrize("length", [0, 1, 15, 16, 17, 100])
def test_a_sum_of_products_is_added_in_sixteen_lanes(length):
    one, other = GENERATOR.normal(size=(2, length))
    sums = [0.0] * 17
    for index in range(length):
        lane = index % 16 if index < length - length % 16 else 16
        sums[lane] = float(Fraction(one[index]) * Fraction(other[index]) + Fraction(sums[lane]))
    lanes = np.array(sums[:16])
    while len(lanes) > 1:
        lanes = np.add(*np.split(lanes, 2))
    assert _dot(one, other) == lanes[0] + sums[16]
    assert _dot(one, (other > 0).astype(np.uint8)) == pytest.approx(one[other > 0].sum())
    assert row_sums(np.array([one, other])) == pytest.approx([one.sum(), other.sum()])


@pytest.mark.parametrize(("rows", "terms", "columns"), [(1, 1, 1), (3, 5, 15), (4, 2, 16), (5, 9, 41)])
def test_matrix_products(rows, terms, columns):
    left, right = GENERATOR.normal(size=(3, rows, terms)), GENERATOR.normal(size=(3, terms, columns))
    for one, other in itertools.product((left, left[0]), (right, right[0])):
        np.testing.assert_allclose(maths.matmul(one, other), one @ other, atol=1e-14, strict=True)
    # A column's result does not depend on which others are worked out with it.
    np.testing.assert_array_equal(maths.matmul(left, right)[..., :1], maths.matmul(left, right[..., :1]))
    with pytest.raises(ValueError, match="shapes"):
        maths.matmul(left, right[:2])


@pytest.mark.parametrize("size", [1, 2, 3, 40])
def test_the_orthogonal_factor_is_lapacks(size):
    square = GENERATOR.normal(size=(size, size))
    np.testing.assert_allclose(orthogonal_factor(square), np.linalg.qr(square)[0], atol=1e-13)


def test_normals_are_normal():
    assert stats.kstest(normals(3, 100_000), "norm").pvalue > 0.001
