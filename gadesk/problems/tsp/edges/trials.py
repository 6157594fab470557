"""Trying children of one parent, and making the changes of the best."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.jit import helper
from gadesk.core.memory import copy
from gadesk.core.random import first_state, next_below, stream_from_state
from gadesk.problems.tsp.edges.census import Census, entropy_lost
from gadesk.problems.tsp.edges.cycles import Cycles
from gadesk.problems.tsp.edges.draft import (
    CHANGES,
    MOST_CHANGES_A_CITY,
    Draft,
    begin,
    free_port,
    take_cycle,
    undo,
)
from gadesk.problems.tsp.edges.loops import is_inside, join_loop, mark, smallest_loop, write_out
from gadesk.problems.tsp.network import Network

_MOST_WINNERS = 100

_MOST_COMBINATIONS = 15
"""Where no single cycle helps, up to so many trials take several cycles at once."""

_MOST_FURTHER_CYCLES = 6


class Rules(NamedTuple):
    children: int
    keeps_diversity: bool
    tolerance: float
    """Joining loops may gain a little too, so a trial goes on while it has lost no more than this."""


class Trials(NamedTuple):
    """Scratch space."""

    promising: Array
    """The cycles that are worth a trial."""
    winners: Array
    """The numbers of the best trials, by falling merit."""
    merits: Floats
    child: Genomes

    @staticmethod
    def for_cities(count: int) -> "Trials":
        promising, child = np.empty((2, count), np.int32)
        return Trials(promising, np.empty(_MOST_WINNERS, np.int64), np.empty(_MOST_WINNERS), child)


@helper
def _list_promising(
    network: Network, rules: Rules, cycles: Cycles, found: int, side: int, key: int, listed: Array
) -> int:
    """The cycles that gain, and some of those that nearly do, of which a grid of cities has hundreds."""
    gaining = doubtful = 0
    first = (key >> 8) % max(found, 1)
    for step in range(found):
        cycle = first + step - (found if first + step >= found else 0)
        gain = (1 - 2 * side) * cycles.gains[cycle] - network.slack
        listed[gaining + doubtful] = cycle
        gaining += gain > 0
        doubtful += (-rules.tolerance < gain) & (gain <= 0) & (doubtful < rules.children)
    return gaining + doubtful


@helper
def _cycle_out_of_loop(draft: Draft, cycles: Cycles, found: int, side: int, first: int) -> int:
    """From `first` on, a cycle that is not yet taken and has cities both in and out of the marked loop."""
    for step in range(found):
        cycle = first + step - (found if first + step >= found else 0)
        cities = cycles.cities[cycles.ends[cycle] : cycles.ends[cycle + 1]]
        within = 0
        for index in range(side, len(cities), 2):  # The two ends of a parent's road are in one loop.
            within += is_inside(draft, cities[np.uint32(index)])
        if 0 < 2 * within < len(cities) and free_port(draft, cities[side], cities[side + 1]) >= 0:
            return cycle
    return -1


@helper
def _try(
    network: Network,
    draft: Draft,
    cycles: Cycles,
    found: int,
    parent: Genomes,
    side: int,
    promising: Array,
    trial: int,
    key: int,
    tolerance: float,
    flag: bytearray,
) -> float:
    """Adds a trial's changes to the draft. Returns the length saved, or minus infinity if it gave up.

    The first trials take one promising cycle each. A later one takes a random one, and mends the first few
    loops that this leaves with further cycles, since the other parent has no such loops.
    """
    stream = stream_from_state(first_state(key + 2 * trial))
    is_single = trial < len(promising)
    cycle = promising[trial if is_single else next_below(stream, len(promising))]
    further = 0 if is_single else 1 + next_below(stream, _MOST_FURTHER_CYCLES)
    since = draft.counts[CHANGES]
    gain = 0.0
    while True:
        if cycle >= 0:
            cities = cycles.cities[cycles.ends[cycle] : cycles.ends[cycle + 1]]
            gain += take_cycle(draft, network, cities, side)
        if gain == -np.inf or flag[0]:
            return -np.inf
        loop, size = smallest_loop(draft, parent)
        if size == len(parent):
            return gain
        mark(draft, loop, 1)
        cycle = _cycle_out_of_loop(draft, cycles, found, side, next_below(stream, found)) if further else -1
        further = further - 1 if cycle >= 0 else 0
        if cycle < 0:
            gain -= join_loop(draft, network, parent, loop, size, since, gain + tolerance)
        mark(draft, loop, 0)


@helper
def _enter(trials: Trials, entered: int, most: int, trial: int, merit: float) -> int:
    """Gives a trial its place among the winners, if it has one. Returns how many those then are."""
    rank = entered
    while rank and trials.merits[rank - 1] < merit:
        if rank < most:
            trials.merits[rank], trials.winners[rank] = trials.merits[rank - 1], trials.winners[rank - 1]
        rank -= 1
    if rank < most:
        trials.merits[rank], trials.winners[rank] = merit, trial
    return min(entered + 1, most)


@helper
def improve(
    network: Network,
    census: Census,
    rules: Rules,
    draft: Draft,
    trials: Trials,
    cycles: Cycles,
    found: int,
    tour: Genomes,
    side: int,
    key: int,
    flag: bytearray,
) -> int:
    """Turns a parent into its child, and returns how many trials that took.

    Each trial is first made on the parent and undone. Then the winners are made again, one on top of another,
    and each stays if it still shortens the tour. Both rounds share one loop, so `_try` is compiled only once.
    """
    singles = _list_promising(network, rules, cycles, found, side, key, trials.promising)
    if not singles:
        return 0
    begin(draft, network, tour)
    promising = trials.promising[:singles]
    most_trials = singles + (min(_MOST_COMBINATIONS, 2 * singles) if found > 1 else 0)
    most_winners = min(1 + found // rules.children, _MOST_WINNERS)
    tried = winners = remade = 0
    while not flag[0]:
        is_new = tried < (singles if winners else most_trials)
        kept = draft.counts[CHANGES]
        if not is_new and (remade == winners or kept > MOST_CHANGES_A_CITY * len(tour)):
            break
        trial = tried if is_new else trials.winners[remade]
        gain = _try(network, draft, cycles, found, tour, side, promising, trial, key, rules.tolerance, flag)
        if is_new and gain > network.slack:
            lost = entropy_lost(census, draft, network.directed) if rules.keeps_diversity else 1.0
            winners = _enter(trials, winners, most_winners, trial, gain / max(lost, 1e-9))
        if is_new or gain <= network.slack:
            undo(draft, kept)
        tried += is_new
        remade += not is_new
    if draft.counts[CHANGES]:
        write_out(draft, tour, trials.child)
        copy(trials.child, tour)
    return tried
