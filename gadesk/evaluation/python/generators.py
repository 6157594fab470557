"""The random generators of code that runs in workers.

Each worker has a copy of them, and the copies would all make the same draws. So for a fresh score they are
seeded from the run's own key, which also makes the run the same for any number of workers.
"""

import gc
import hashlib
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_KINDS = (np.random.BitGenerator, random.Random)


def _alive() -> dict[int, Any]:
    return {id(each): each for each in gc.get_objects() if issubclass(type(each), _KINDS)}


class Generators:
    def __init__(self) -> None:
        self._own: list[tuple[Any, int]] = []
        """Each with a digest of its first state, which keeps their draws apart."""

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Finds those that are made within this."""
        before = _alive()
        yield
        for identity, generator in _alive().items():
            if identity not in before and not isinstance(generator, random.SystemRandom):
                state = generator.getstate() if isinstance(generator, random.Random) else generator.state
                self._own.append(
                    (generator, int.from_bytes(hashlib.sha256(pickle.dumps(state)).digest()[:8]))
                )

    def seed(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed([seed >> 32, seed & 0xFFFF_FFFF])
        for generator, salt in self._own:
            if isinstance(generator, random.Random):
                generator.seed(seed ^ salt)
            else:
                generator.state = type(generator)(seed ^ salt).state
