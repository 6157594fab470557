"""Raw memory inside kernels."""

import numpy as np
import pytest

from gadesk.core.jit import kernel
from gadesk.core.memory import swap


@kernel
def swap_stretch(rows, start, end):
    swap(rows[0][start:end], rows[1][start:end])


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_a_swap_of_any_length_moves_its_stretch_and_nothing_else(dtype):
    before = np.random.default_rng(0).integers(0, 256, (2, 210)).astype(dtype)
    for start in (0, 3):
        for end in range(start, 211):
            rows, expected = before.copy(), before.copy()
            expected[:, start:end] = before[::-1, start:end]
            swap_stretch(rows, start, end)
            np.testing.assert_array_equal(rows, expected)
