"""The repeated game between strategies that remember three moves, after Axelrod (1987).

A move is 1 to cooperate and 0 to defect. A memory is six bits: the player's own move and then the other's,
for each of the last three moves, the oldest first. A genome is the reply to each of the 64 memories, and then
the memory with which a game begins.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel

DEFECT, COOPERATE = range(2)
MEMORIES, MEMORY_BITS = 64, 6
PAYOFFS = np.array([[1, 5], [0, 3]])
"""By a player's own move and the other's."""

_Rule = Callable[[Sequence[int], Sequence[int]], int]
_WELL_KNOWN: dict[str, tuple[str, _Rule, int]] = {
    "tit_for_tat": ("Tit for tat", lambda own, other: other[-1], COOPERATE),
    "tit_for_two_tats": ("Tit for two tats", lambda own, other: other[-1] | other[-2], COOPERATE),
    "two_tits_for_tat": ("Two tits for tat", lambda own, other: other[-1] & other[-2], COOPERATE),
    "suspicious": ("Suspicious", lambda own, other: other[-1], DEFECT),
    "grudger": ("Grudger", lambda own, other: own[-1] & other[-1], COOPERATE),
    "pavlov": ("Pavlov", lambda own, other: own[-1] == other[-1], COOPERATE),
    "always_cooperate": ("Always cooperate", lambda own, other: COOPERATE, COOPERATE),
    "always_defect": ("Always defect", lambda own, other: DEFECT, DEFECT),
}
"""Each one's title, its reply to the last three moves, and the move that it assumes both made before."""
TITLES = {name: title for name, (title, _, _) in _WELL_KNOWN.items()}


def moves_in(memory: int) -> list[int]:
    return [memory >> place & 1 for place in reversed(range(MEMORY_BITS))]


@cache
def strategies(*names: str) -> Genomes:
    """Well-known strategies, written as genomes."""
    memories = [moves_in(memory) for memory in range(MEMORIES)]
    rows = []
    for name in names:
        _, rule, assumed = _WELL_KNOWN[name]
        rows.append([rule(moves[::2], moves[1::2]) for moves in memories] + [assumed] * MEMORY_BITS)
    return np.array(rows, np.uint8)


@helper
def _first_memory(genome: Genomes) -> int:
    memory = 0
    for place in range(MEMORIES, MEMORIES + MEMORY_BITS):
        memory = 2 * memory + genome[place]
    return memory


@kernel
def _play_all(genomes: Genomes, rivals: Genomes, moves: int, totals: Floats, halt: bytearray) -> None:
    for row in range(len(genomes)):
        if halt[0]:
            return
        player = genomes[row]
        for column in range(len(rivals)):
            rival = rivals[column]
            memory, rivals_memory, total = _first_memory(player), _first_memory(rival), 0
            for _ in range(moves):
                own, other = player[memory], rival[rivals_memory]
                total += PAYOFFS[own, other]
                memory = (4 * memory + 2 * own + other) & (MEMORIES - 1)
                rivals_memory = (4 * rivals_memory + 2 * other + own) & (MEMORIES - 1)
            totals[row, column] = total


def totals(genomes: Genomes, rivals: Genomes, moves: int) -> Floats:
    """What each genome, by row, earns in a game against each rival."""
    earned = np.empty((len(genomes), len(rivals)))
    with polled() as halt:
        _play_all(genomes, rivals, moves, earned, halt)
    return earned


def reply(genome: Genomes, own: Sequence[int], other: Sequence[int]) -> int:
    """A strategy's next move, after these moves of its own and of the other."""
    past = genome[MEMORIES:].tolist() + [
        move for pair in zip(own[-3:], other[-3:], strict=True) for move in pair
    ]
    return int(genome[int("".join(map(str, past[-MEMORY_BITS:])), 2)])


def game(genome: Genomes, rival: Genomes, moves: int) -> tuple[list[int], list[int]]:
    """The moves of both, for showing a game."""
    own: list[int] = []
    other: list[int] = []
    for _ in range(moves):
        move, answer = reply(genome, own, other), reply(rival, other, own)
        own.append(move)
        other.append(answer)
    return own, other
