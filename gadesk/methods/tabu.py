"""Glover's tabu search, for any encoding: its moves are the mutation's, and its memory compares genomes."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.jit import helper, kernel
from gadesk.core.random import integers
from gadesk.core.spec import ADVANCED, Unset
from gadesk.core.text import counted, number
from gadesk.encodings.base import Encoding
from gadesk.encodings.binary import Binary
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population, beats, best_of
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.climbing import Candidates, NeighbourSearch
from gadesk.methods.state import State
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Cells, Dots, Key, Line, Mark, Panel, Picture, Reading
from gadesk.pictures.scene import Scene

TRAIL, RECORD, _LEADER, _SCAN = "trail", "record", "best allowed neighbour", "tabu scan"
_BATCH, _MOST_DRAWN, _MOST_DOTTED = 64, 400, 40


@helper
def _undoes(neighbour: Array, before: Array, after: Array, graded: bool) -> bool:
    """Whether all that a move changed is as it was or, for `graded` numbers, nearer to that."""
    for place in range(len(neighbour)):
        if before[place] != after[place]:
            back = neighbour[place] == before[place]
            if graded:
                back = abs(neighbour[place] - before[place]) < abs(neighbour[place] - after[place])
            if not back:
                return False
    return True


@kernel
def _best_allowed(
    neighbours: Array, scores: Floats, trail: Array, graded: bool, record: Floats, rival: Floats
) -> int:
    """The best neighbour that is allowed and beats any `rival`, or -1. The trail ends where the search is."""
    best, here = -1, trail[-1]
    for index in range(len(neighbours)):
        if best >= 0 and not beats(scores, index, scores, best):
            continue
        if len(rival) and not beats(scores, index, rival, 0):
            continue
        neighbour, allowed = neighbours[index], False
        for place in range(len(here)):
            allowed |= neighbour[place] != here[place]
        if not beats(scores, index, record, 0):
            for move in range(len(trail) - 1, 0, -1):
                before, after = trail[move - 1], trail[move]
                if allowed and _undoes(neighbour, before, after, graded):
                    # A move that has been overruled already forbids only its own starting point.
                    allowed = _undoes(here, before, after, graded)
                    if allowed:
                        allowed = False
                        for place in range(len(here)):
                            allowed |= neighbour[place] != before[place]
        best = index if allowed else best
    return best


def _attributes(encoding: Encoding, genomes: Genomes) -> Array:
    """What the memory compares: a tour's roads, for example, wherever it starts. Bits are taken singly."""
    return genomes if isinstance(encoding, Binary) else np.ascontiguousarray(encoding.traits(genomes))


def _is_better(one: Population, other: Population) -> bool:
    return best_of(np.concatenate([other.scores, one.scores])) == 1


class TabuSearch(NeighbourSearch):
    """One solution moves to its best neighbour, even if that is worse, but may not undo its last few moves.

    So it walks out of a local optimum, where a climber has to start again. A move that is tabu is still
    allowed if it gives the best solution so far.
    """

    kind = "tabu_search"
    title = "Tabu search"
    picture_title = "Tabu list"
    order = 7

    tenure: Annotated[int | None, Unset("automatic")] = Field(None, ge=0, le=1000, examples=[7])
    """For how many moves it is forbidden to undo a move. With too few the search goes round in circles, and
    with too many it is driven away from good solutions. By default a quarter of the genes, from 5 to 25."""

    first_gain: bool = Field(True, title="Take a gain early")
    """Move as soon as a batch of neighbours has an allowed one that is better. Otherwise all neighbours are
    tried before each move, which is slow when they are many."""

    patience: Annotated[int | None, Unset("never"), ADVANCED] = Field(100, ge=1, title="Start again after")
    """After so many moves without a record, it goes on from a random solution with an empty list."""

    def _tenure(self, encoding: Encoding) -> int:
        tenure = min(max(encoding.length // 4, 5), 25) if self.tenure is None else self.tenure
        return min(tenure, encoding.most_individuals // 8)

    def search(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        candidates, encoding = Candidates(self, task, evaluate, keys), task.encoding
        others = {} if state is None else state.others
        trail = others.get(TRAIL) or (candidates.add_random() if state is None else state.leader())
        tenure, neighbours = self._tenure(encoding), max(1, self.mutation.moves(encoding.length))
        trail = trail.take(slice(-tenure - 1, None))
        here = trail.take(slice(-1, None))
        record, leader = others.get(RECORD, here), others.get(_LEADER)
        scan = None if state is None else state.recall(_SCAN, 3)
        cursor, seen, idle = (0, 0, 0) if scan is None else map(int, np.nan_to_num(scan).clip(0, 2**53))
        seen = min(seen, neighbours - 1)
        memory = _attributes(encoding, trail.genomes)

        while candidates.room:
            if self.patience is not None and idle >= self.patience:
                trail = here = record = candidates.add_random()
                memory, leader, seen, idle = _attributes(encoding, here.genomes), None, 0, 0
                continue
            first, count = candidates.done, min(neighbours - seen, candidates.room, _BATCH + seen)
            scores = candidates.look(here, np.arange(cursor, cursor + count) % neighbours)
            candidates.keep(count)
            cursor, seen = (cursor + count) % neighbours, seen + count
            looks = _attributes(encoding, candidates.genomes[first : first + count])
            rival = scores[:0] if leader is None else leader.scores
            best = _best_allowed(looks, scores, memory, memory.dtype.kind == "f", record.scores, rival)
            leader = leader if best < 0 else candidates.one(first + best)
            if seen < neighbours and not (self.first_gain and leader and _is_better(leader, here)):
                continue
            idle += 1
            if leader is None:  # Everything is tabu, so the oldest move is forgotten.
                trail = trail.take(slice(min(1, len(trail.genomes) - 1), None))
            else:
                here = leader
                if _is_better(here, record):
                    record, idle = here, 0
                trail = Population.joined([trail, here]).take(slice(-tenure - 1, None))
            memory = _attributes(encoding, trail.genomes)
            # Each scan begins somewhere else, or equal neighbours would always be settled the same way.
            leader, cursor, seen = None, integers(keys.next(), 1, neighbours)[0], 0

        kept = {TRAIL: trail, RECORD: record} | ({} if leader is None else {_LEADER: leader})
        return State(
            Population(candidates.genomes, candidates.scores),
            {_SCAN: np.array([cursor, seen, idle], float)},
            {name: Population.joined([each]) for name, each in kept.items()},
        )

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def current(state: State) -> float:
            return float(state.others[TRAIL].scores[-1, OBJECTIVE]) if TRAIL in state.others else math.nan

        return (Measure("current", "Where it stands", current),)

    def picture(self, state: State, task: Task, scene: Scene) -> Picture:
        trail = state.others.get(TRAIL)
        if trail is None or len(trail.genomes) < 2:
            return Picture(caption="The moves that may not be undone will appear here.", waiting=True)
        encoding, genomes, scores = task.encoding, trail.genomes[::-1], trail.scores[::-1]
        changed = np.zeros(genomes.shape, bool)
        for age in range(len(genomes) - 1):
            changed[age] = encoding.align(genomes[age + 1], genomes[age]) < 0
        used = encoding.length if encoding.linear else int(np.count_nonzero(genomes, axis=1).max())
        # In a long genome one cell stands for several genes, and shows a change to any of them.
        starts = np.arange(0, used, math.ceil(used / _MOST_DRAWN))
        changed = np.logical_or.reduceat(changed[:, :used], starts, axis=1)
        colours = encoding.colours(genomes)[:, starts]
        # A dot leaves the gene's own colour in sight, but needs room.
        rows, cells = np.nonzero(changed)
        dotted = len(starts) <= _MOST_DOTTED
        dots = (
            [Dots(cells + 1, rows, Colour.PAPER, 10), Dots(cells + 1, rows, Colour.MUTATION, 6)]
            if dotted
            else []
        )
        if not dotted:
            colours = either(changed, Colour.MUTATION, colours)

        def read(_: float, y: float) -> Reading | None:
            if not 0 <= round(y) < len(genomes):
                return None
            return Reading(f"{counted(round(y), 'move')} ago: {number(scores[round(y), OBJECTIVE])}")

        ages, values = np.arange(len(genomes)), scores[:, OBJECTIVE]
        up = Axis(len(ages) - 0.5, -0.5, "Moves ago", whole=True)
        grid = Cells(colours, (0.5, used + 0.5), (-0.5, len(ages) - 0.5), ruled=True)
        genes = Axis(0.5, used + 0.5, encoding.gene.capitalize(), whole=True)
        line: list[Mark] = [
            Line(values, ages, Colour.MUTED),
            Dots(values, ages, either(scores[:, VIOLATION] > 0, Colour.FAULT, Colour.POPULATION)),
        ]
        valid = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        across = Axis.around(valid.min(), valid.max(), "Score")
        panels = [
            Panel([grid, *dots], genes, up, stretch=(1, 3), read=read),
            Panel(line, across, Axis(up.start, up.end), (0, 1), read=read),
        ]
        caption = "The top row is where it stands. No move in this list may be undone."
        key = Key("changed by the move", Colour.MUTATION, "dot" if dotted else "box")
        return Picture(panels, caption, [key, *encoding.legend[:3]])

    def outline(self) -> list[OutlineStep]:
        return self._outline(
            f"Try its neighbours: {self.mutation.title.lower()}",
            "Skip those that undo a recent move, unless they set a record",
            *(["Move at once if one of the rest is better"] if self.first_gain else []),
            "When all are tried, move to the best, even if it is worse",
            "Add the move to the tabu list, and forget the oldest",
            *(
                [f"After {counted(self.patience, 'move')} with no record, start again"]
                if self.patience
                else []
            ),
        )
