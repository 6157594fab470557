"""The rules of tic-tac-toe, and its positions up to turning and mirroring. Sessions rely on their order."""

from functools import cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Integers

Board = tuple[int, ...]
"""Nine cells, row by row: 0 is free, 1 is the first player's and 2 the second's."""

EMPTY: Board = (0,) * 9
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
WON, DRAWN = -1, -2

_GRID = np.arange(9).reshape(3, 3)
_SYMMETRIES = [np.rot90(grid, turns).ravel().tolist() for grid in (_GRID, _GRID.T) for turns in range(4)]


def winning_line(board: Board) -> tuple[int, ...] | None:
    return next((line for line in LINES if board[line[0]] == board[line[1]] == board[line[2]] != 0), None)


def free_cells(board: Board) -> list[int]:
    return [] if winning_line(board) else [cell for cell in range(9) if not board[cell]]


def play(board: Board, cell: int) -> Board:
    return (*board[:cell], 2 - board.count(0) % 2, *board[cell + 1 :])


def standard(board: Board) -> tuple[Board, list[int]]:
    """The form of a board that stands for all eight, and where each of its cells lies on this one."""
    return min((tuple(board[cell] for cell in cells), cells) for cells in _SYMMETRIES)


class Positions(NamedTuple):
    numbers: dict[Board, int]
    """The standard positions in which someone is to move, with the fullest boards last."""
    choices: Integers
    results: Integers
    """For each position and free cell: the next position, or WON or DRAWN."""


@cache
def positions() -> Positions:
    boards = [EMPTY]
    index = {EMPTY: 0}
    rows = []
    for board in boards:
        row = []
        for cell in free_cells(board):
            after = standard(play(board, cell))[0]
            if free_cells(after) and after not in index:
                index[after] = len(boards)
                boards.append(after)
            row.append(index.get(after, WON if winning_line(after) else DRAWN))
        rows.append(row)
    results = np.array([row + [DRAWN] * (9 - len(row)) for row in rows])
    return Positions(index, np.array(list(map(len, rows))), results)
