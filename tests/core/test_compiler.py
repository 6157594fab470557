"""Kernels compile by a shorter way than numba's, which changes no result and leaves a user's numba alone."""

import itertools
import pickle

import numba
import numpy as np
import pytest

from gadesk.core import jit
from gadesk.core.apart import apart
from gadesk.core.jit import helper, kernel, routine


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_CACHE_FOLDERS", [tmp_path])


def defined_in(function):
    (compiled,) = function.overloads.values()
    return [each.name for each in compiled.library.get_defined_functions()]


def test_only_what_python_calls_gets_machine_code():
    @helper
    def capped(value, most):
        return min(value, most)

    @kernel
    def inner(values):
        return capped(values[0], 3) + capped(values[1], 4)

    @kernel
    def outer(values):
        return 2 * inner(values)

    values = np.array([9, 1])
    assert outer(values) == 8
    (part,) = capped.overloads.values()  # One version serves both constants.
    assert not part.library.is_kernel and not inner.overloads
    assert not any("capped" in name for name in defined_in(outer))
    assert inner(values) == 4
    with pytest.raises(IndexError):  # The tests' bounds checks reach into the parts.
        outer(values[:1])
    assert pickle.loads(pickle.dumps(inner))(values) == 4


def test_a_routine_stays_a_call():
    @routine
    def tripled(value):
        return 3 * value

    between = helper(lambda value: 1 + tripled(value))
    outer = kernel(lambda value: between(value))
    assert outer(2) == 7
    assert any("7tripled" in name for name in defined_in(outer))


def test_a_users_numba_code_may_compile_in_between():
    def smaller(one, other):
        return min(one, int(other))

    def padded(one, other):
        return np.full(2, min(one, int(other)))

    assert kernel(smaller)(5, 2.5) == 2
    assert numba.njit(padded)(5, 3.5).tolist() == [3, 3]
    assert kernel(lambda one, other: 1 + min(one, int(other)))(5, 2.5) == 3


def slices(table, start, stop, row, found):
    """It runs as it is with NumPy, and as a kernel."""
    part = table[start:stop]
    found[0], found[1], found[2] = len(part), part.size, len(table[:stop]) + 10 * len(table[start:])
    for place in range(len(part)):
        found[3 + place] = part[place][-1] + 100 * part[place, np.uint32(0)]
        part[place, -2] = place
    line = table[row][start:stop]
    found[-1] = line[0] + 100 * line[-1] if len(line) else -1
    found[-2] = (row in (-1, 2)) + 2 * (row not in (0, -1, 3))


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda table: table[::-1, ::2]])
def test_items_rows_and_slices_are_those_of_numpy(layout):
    compiled = kernel(slices)
    bounds = range(-6, 7)
    for start, stop, row in itertools.product(bounds, bounds, range(-4, 4)):
        outcomes = []
        for function in (slices, compiled):
            table, found = layout(np.arange(20, dtype=np.int32).reshape(4, 5)), np.zeros(9)
            function(table, start, stop, row, found)
            outcomes.append((table.tolist(), found.tolist()))
        assert outcomes[0] == outcomes[1]
    for row in (-5, 4):
        with pytest.raises(IndexError):
            compiled(table, 0, 0, row, found)


def test_a_part_can_be_called_by_its_address():
    @helper
    def put(place, values):
        values[place] = 7

    address_of_put, call_put = apart(put, numba.int64, numba.float64[::1])
    find = kernel(lambda: address_of_put())

    @kernel
    def caller(address, place, values):
        call_put(address, (place, values[1:]))

    values = np.zeros(3)
    caller(find(), np.int32(1), values)
    assert values.tolist() == [0, 0, 7]
    assert not any("3put" in name for name in defined_in(caller))
    with pytest.raises(IndexError):
        caller(find(), np.int32(2), values)
