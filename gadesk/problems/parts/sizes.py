"""Settings that go by steps with a problem's size."""

from collections.abc import Mapping


def by_size(size: int, up_to: Mapping[int, int], beyond: int) -> int:
    """The value for the first limit that the size does not pass."""
    for limit, value in up_to.items():
        if size <= limit:
            return value
    return beyond
