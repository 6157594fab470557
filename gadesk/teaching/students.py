"""The seeds that belong to a student, so that no two hand in the same run."""

import hashlib
import unicodedata

_SEEDS_EACH = 1000


def seeds_of(student: str) -> range:
    """They do not depend on letter case, on spacing, or on the order of the names."""
    words = sorted(unicodedata.normalize("NFKC", student).casefold().replace(",", " ").split())
    drawn = int.from_bytes(hashlib.sha256(" ".join(words).encode()).digest()[:8])
    first = (1_000_000 + drawn % 9_000_000) * _SEEDS_EACH
    return range(first, first + _SEEDS_EACH)


def next_seed(student: str, seed: int) -> int:
    own = seeds_of(student)
    return seed + 1 if seed + 1 in own else own[0]
