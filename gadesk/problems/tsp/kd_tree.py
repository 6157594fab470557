"""A k-d tree for nearest neighbours. SciPy's orders its points, and breaks ties, as its C++ library does.

It is balanced, so it needs no links: node n has the children 2n and 2n + 1, and the leaves share out the
points evenly.
"""

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import kernel

_LEAF_SIZE = 16


def _build(points: Floats) -> tuple[Integers, Floats, Floats]:
    """The points' order from leaf to leaf, and the least and greatest corner of each node's box."""
    count = len(points)
    by_axis = np.argsort(points.T, axis=1, kind="stable")
    ranks = np.empty_like(by_axis)
    np.put_along_axis(ranks, by_axis, np.arange(count), axis=1)
    order = np.arange(count)
    lows, highs = [points[:1]], [points[:1]]  # There is no node 0.
    nodes = 1
    while True:
        starts = np.arange(nodes + 1) * count // nodes
        ordered = points.take(order, axis=0)
        lows.append(np.minimum.reduceat(ordered, starts[:-1]))
        highs.append(np.maximum.reduceat(ordered, starts[:-1]))
        if count <= _LEAF_SIZE * nodes:
            return order, np.concatenate(lows), np.concatenate(highs)
        node = np.repeat(np.arange(nodes), np.diff(starts))
        widest = (highs[-1] - lows[-1]).argmax(axis=1)[node]
        # Ranks have no ties, so the quickest sort will do.
        order = by_axis[widest, np.sort(node * count + ranks[widest, order]) - node * count]
        nodes *= 2


@kernel
def _search(points: Floats, lows: Floats, highs: Floats, near: Array, squares: Floats, stack: Array) -> None:
    """`points` are in the tree's order. Of two that are equally far, the one that is met first is kept."""
    count = len(points)
    leaves = len(lows) // 2
    last = len(squares) - 1
    for point in range(count):
        for place in range(len(squares)):
            squares[place] = np.inf
        own_leaf = leaves + ((point + 1) * leaves - 1) // count
        # The point's own leaf comes first, then what lies beside each node above it.
        above = own_leaf
        waiting = 1
        stack[0] = own_leaf
        while waiting or above > 1:
            if waiting:
                waiting -= 1
                node = stack[waiting]
            else:
                node = above ^ 1
                above >>= 1
            square = 0.0
            for axis in range(points.shape[1]):
                gap = max(lows[node, axis] - points[point, axis], points[point, axis] - highs[node, axis])
                if gap > 0:
                    square += gap * gap
            if square >= squares[last]:
                continue
            if node < leaves:
                stack[waiting], stack[waiting + 1] = 2 * node, 2 * node + 1
                waiting += 2
                continue
            for other in range((node - leaves) * count // leaves, (node - leaves + 1) * count // leaves):
                square = 0.0
                for axis in range(points.shape[1]):
                    gap = points[other, axis] - points[point, axis]
                    square += gap * gap
                if square < squares[last]:
                    place = last
                    while place and squares[place - 1] > square:
                        squares[place] = squares[place - 1]
                        near[point, place] = near[point, place - 1]
                        place -= 1
                    squares[place] = square
                    near[point, place] = other


def nearest_points(points: Floats, count: int) -> tuple[Integers, Integers]:
    """For each point the `count` nearest, itself included; and an order that keeps close points together."""
    order, lows, highs = _build(points)
    places = np.zeros((len(points), count), np.int32)
    _search(points.take(order, axis=0), lows, highs, places, np.empty(count), np.empty(64, np.int64))
    near = np.empty(places.shape, np.int64)
    near[order] = order[places]
    return near, order
