"""What a user's operators returned, so that a replay needs none of their code."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Array, Bytes, Integers
from gadesk.core.errors import InputError

MOST_BYTES = 64_000_000
_OVERHEAD = 200
"""Roughly the bytes that Python spends on an entry."""


def key_of(version: str, key: int, given: Array) -> int:
    """A branch has the same random key as its trunk, so the key also tells what the function was given."""
    digest = hashlib.blake2b(f"{version} {key} {given.shape}".encode(), digest_size=8)
    digest.update(given.tobytes())
    return int.from_bytes(digest.digest(), "little", signed=True)


def packed(result: Array, sources: Sequence[Array]) -> bytes:
    """A bit a gene for each source says which genes it accounts for. Only the others are written out."""
    masks, left = [], np.ones(result.shape, bool)
    for source in sources:
        same = (_bits(result) == _bits(source))[left]
        masks.append(np.packbits(same).tobytes())
        left[left] = ~same
    return b"".join([*masks, result[left].tobytes()])


def unpacked(content: bytes, sources: Sequence[Array]) -> Array:
    """Raises ValueError if it does not fit the sources."""
    result, left, start = np.empty_like(sources[0]), np.ones(sources[0].shape, bool), 0
    for source in sources:
        count = int(left.sum())
        mask = np.frombuffer(content, np.uint8, -(-count // 8), start)
        result[left] = source[left]
        left[left] = np.unpackbits(mask, count=count) == 0
        start += len(mask)
    result[left] = np.frombuffer(content[start:], result.dtype)
    return result


def _bits(genes: Array) -> Array:
    """0.0 equals -0.0, but a fitness may tell them apart."""
    return genes.view(f"u{genes.itemsize}")


class ReturnLog:
    """When it is full, the oldest entries go. Of their generations, only the checkpoints can be shown."""

    def __init__(self) -> None:
        self.forgotten = 0
        """The last generation that has lost an entry."""
        self._entries: OrderedDict[int, tuple[int, bytes]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()  # Another thread may be saving the session.

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: int) -> bytes | None:
        entry = self._entries.get(key)
        return None if entry is None else entry[1]

    def add(self, key: int, generation: int, content: bytes) -> None:
        with self._lock:
            self._entries[key] = generation, content
            self._size += len(content) + _OVERHEAD
            while self._size > MOST_BYTES:
                oldest, (number, dropped) = next(iter(self._entries.items()))
                if number == generation:  # The Inside page shows the newest generation, however large.
                    break
                del self._entries[oldest]
                self._size -= len(dropped) + _OVERHEAD
                self.forgotten = max(self.forgotten, number)

    def contents(self) -> tuple[Integers, Bytes]:
        """A row of the key, generation and length of each entry; and all their bytes."""
        with self._lock:
            entries = list(self._entries.items())
        index = np.array([(key, number, len(content)) for key, (number, content) in entries], np.int64)
        return index.reshape(-1, 3), np.frombuffer(b"".join(each for _, (_, each) in entries), np.uint8)

    @staticmethod
    def of(index: Integers, content: Bytes, forgotten: int) -> "ReturnLog":
        lengths = index[:, 2]
        if ((lengths < 0) | (lengths > len(content))).any() or lengths.sum() != len(content):
            raise InputError("the log of its own operators is damaged")
        log, start = ReturnLog(), 0
        log.forgotten = forgotten
        for key, generation, length in index.tolist():
            log.add(key, generation, content[start : start + length].tobytes())
            start += length
        return log
