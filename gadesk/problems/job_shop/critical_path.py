"""Tabu search on the critical path of a job shop schedule, with the moves of Zhang and others' N7.

Operation o is step o % machines of job o // machines, and one more number stands for none. Time can be read
in two directions, 0 forwards and 1 backwards, and all that holds in one holds in the other.
"""

from typing import NamedTuple, Protocol, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.random import first_state, next_below, stream_from_state
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement

_TABU_SLOTS = 2**16
_index = np.uint32
_TENURE = 4
_TENURE_SPREAD = 6


class Shop(Protocol):
    @property
    def shop(self) -> tuple[Integers, Floats]:
        """The machine and the duration of each step of each job."""


class _Schedule(NamedTuple):
    durations: Floats
    jobs: Array
    in_job: Array
    """For each direction, the operation that comes before each one in its job."""
    on_machine: Array
    ends: Floats
    """For each direction, the earliest time at which each operation can be over."""
    order: Array
    """The operations, each after all that it must wait for."""
    places: Array
    path: Array
    spare: Array
    starts: Floats
    tabu: Integers
    """Until which step one operation may not go before another on their machine."""


@helper
def _time(schedule: _Schedule, direction: int, first: int) -> None:
    """Works out the ends from a place in the order on."""
    ends = schedule.ends[direction]
    in_job = schedule.in_job[direction]
    on_machine = schedule.on_machine[direction]
    for step in range(first + 1 if direction else len(schedule.order) - first):
        operation = schedule.order[_index(first - step if direction else first + step)]
        ends[operation] = (
            max(ends[in_job[operation]], ends[on_machine[operation]]) + schedule.durations[operation]
        )


@helper
def _slot(schedule: _Schedule, early: int, late: int, direction: int) -> int:
    early, late = (late, early) if direction else (early, late)
    return _index((early * (schedule.jobs[-1] | 1) + schedule.jobs[late]) % _TABU_SLOTS)  # type: ignore[return-value]


@helper
def _estimate(schedule: _Schedule, direction: int, first: int, last: int, step: int) -> tuple[float, bool]:
    """For moving the operation at one place of the path to just after another: Balas and Vazacopoulos's
    guess at the makespan, or infinity if jobs might then wait for each other in a circle; and whether it is
    tabu."""
    path = schedule.path
    durations = schedule.durations
    starts = schedule.starts
    way = 1 - 2 * direction
    ends = schedule.ends[direction]
    rests = schedule.ends[1 - direction]
    before_in_job = schedule.in_job[direction]
    after_in_job = schedule.in_job[1 - direction]
    moved = path[first]
    target = path[last]
    count = abs(last - first)
    follower = after_in_job[moved]
    beyond = max(rests[after_in_job[follower]], rests[schedule.on_machine[1 - direction, follower]])
    # A job that visits a machine twice running may not overtake itself.
    if follower == target or (follower != len(schedule.order) and rests[target] <= beyond):
        return np.inf, True
    time = ends[schedule.on_machine[direction, moved]]
    tabu = False
    for index in range(count):
        operation = path[_index(first + way * (index + 1))]
        starts[index] = max(time, ends[before_in_job[operation]])
        time = starts[index] + durations[operation]
        tabu |= schedule.tabu[_slot(schedule, operation, moved, direction)] > step
    rest = max(rests[follower], rests[schedule.on_machine[1 - direction, target]]) + durations[moved]
    makespan = max(time, ends[before_in_job[moved]]) + rest
    for index in range(count - 1, -1, -1):
        operation = path[_index(first + way * (index + 1))]
        rest = max(rest, rests[after_in_job[operation]]) + durations[operation]
        makespan = max(makespan, starts[_index(index)] + rest)
    return makespan, tabu


@kernel
def _move(schedule: _Schedule, direction: int, moved: int, target: int, tabu_until: int) -> None:
    order = schedule.order
    places = schedule.places
    way = 1 - 2 * direction
    before, after = schedule.on_machine[direction], schedule.on_machine[1 - direction]
    passed = moved
    while passed != target:
        passed = after[passed]
        schedule.tabu[_slot(schedule, moved, passed, direction)] = tabu_until
    after[before[moved]] = after[moved]
    before[after[moved]] = before[moved]
    before[moved] = target
    after[moved] = after[target]
    before[after[target]] = moved
    after[target] = moved
    before[len(order)] = after[len(order)] = len(order)
    # Between the two, whatever waits for the moved operation goes to the end with it.
    first = int(places[moved])
    last = int(places[target])
    waiting = 0
    free = np.int64(places[moved])
    for place in range(first, last + way, way):
        operation = order[place]
        if (
            operation == moved
            or places[schedule.in_job[direction, operation]] < 0
            or places[before[operation]] < 0
        ):
            schedule.spare[waiting] = operation
            places[operation] = -1
            waiting += 1
        else:
            order[free] = operation
            places[operation] = free
            free += way
    for index in range(waiting):
        order[free] = schedule.spare[index]
        places[schedule.spare[index]] = free
        free += way
    _time(schedule, 0, min(first, last))
    _time(schedule, 1, max(first, last))


@kernel
def _lay_out(schedule: _Schedule, machines: Integers, genome: Genomes) -> None:
    count = len(genome)
    width = machines.shape[1]
    steps = schedule.spare
    latest = schedule.path
    for index in range(count + 1):
        steps[index] = 0
        latest[index] = count
        schedule.on_machine[1, index] = count
    for place in range(count):
        job = genome[place] // width
        operation = job * width + steps[job]
        machine = machines[job, steps[job]]
        schedule.order[place] = operation
        schedule.places[operation] = place
        schedule.on_machine[0, operation] = latest[machine]
        schedule.on_machine[1, latest[machine]] = operation
        steps[job] = steps[job] + 1
        latest[machine] = operation
    schedule.on_machine[0, count] = schedule.on_machine[1, count] = count
    _time(schedule, 0, 0)
    _time(schedule, 1, count - 1)


@kernel
def _search(schedule: _Schedule, width: int, steps: int, key: int, genome: Genomes, flag: bytearray) -> int:
    """Leaves the best schedule that it met in the genome, and returns how many moves it weighed."""
    stream = stream_from_state(first_state(key))
    count = len(genome)
    path = schedule.path
    rests = schedule.ends[1]
    best = np.inf
    trials = 0
    tenure = _TENURE + count // (width * width)
    for step in range(steps + 1):
        operation = _index(0)
        ties = 0
        for opening in range(0, count, width):
            ties = 1 if rests[opening] > rests[operation] else ties + (rests[opening] == rests[operation])
            if rests[opening] >= rests[operation] and (ties == 1 or next_below(stream, ties) == 0):
                operation = _index(opening)
        if rests[operation] < best:
            best = rests[operation]
            for place in range(count):
                genome[place] = schedule.order[place]
        if step == steps or flag[0]:
            break
        size = 0
        while operation != count:
            path[size] = operation
            size += 1
            in_job = schedule.in_job[1, operation]
            on_machine = schedule.on_machine[1, operation]
            tied = rests[in_job] == rests[on_machine] and next_below(stream, 2) == 0
            operation = in_job if rests[in_job] > rests[on_machine] or tied else on_machine

        least = np.inf
        ties = 0
        forbidden = 0
        choice = (-1, 0, 0)
        start = 0
        for end in range(size):
            if end + 1 < size and schedule.on_machine[1, path[end]] == path[end + 1]:
                continue
            # A block is a stretch of the path on one machine. Only a change at an inner end can help.
            for direction in range(2):
                way, near, far = (-1, end, start) if direction else (1, start, end)
                for move in range(2 * (end - start) - 1):
                    inward = (move + 1) // 2
                    first, last = (near + way * inward, far) if move % 2 == 0 else (near, far - way * inward)
                    changes_start = min(first, last) == start > 0
                    changes_end = max(first, last) == end < size - 1
                    if not (changes_start or changes_end) or (direction and first == last + 1):
                        continue
                    makespan, tabu = _estimate(schedule, direction, first, last, step)
                    trials += 1
                    if tabu and makespan >= best:
                        forbidden += makespan < np.inf
                        if makespan < np.inf and not ties and next_below(stream, forbidden) == 0:
                            choice = direction, first, last
                    elif makespan <= least:
                        ties = 1 if makespan < least else ties + 1
                        least = makespan
                        if ties == 1 or next_below(stream, ties) == 0:
                            choice = direction, first, last
            start = end + 1
        direction, first, last = choice
        if direction < 0:
            break
        _move(
            schedule, direction, path[first], path[last], step + tenure + next_below(stream, _TENURE_SPREAD)
        )
    return trials


class CriticalPath(Improvement):
    """A schedule is as long as its critical path, the chain of operations that wait for each other. Again
    and again, the most promising change of order on that path is made, even if it is for the worse, and may
    not be undone for a while (tabu search). The child becomes the best schedule met."""

    kind = "critical_path"
    title = "Critical path search"
    order = 20

    steps: int = Field(2000, ge=1, le=10**8)
    """How many changes are made for each child."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return hasattr(type(task), "shop")

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        machines, durations = cast(Shop, task).shop
        count = machines.size
        width = machines.shape[1]
        operations = np.arange(count + 1)
        in_job = [
            np.where((operations % width == edge) | (operations == count), count, operations + way)
            for edge, way in ((0, -1), (width - 1, 1))
        ]
        fixed = np.append(durations, 0), operations // width, np.array(in_job, _index)

        def search(rows: slice) -> int:
            schedule = _Schedule(
                *fixed,
                np.empty((2, count + 1), _index),
                np.zeros((2, count + 1)),
                np.empty(count, _index),
                np.zeros(count + 1, np.int32),
                np.empty(count + 1, _index),
                np.empty(count + 1, _index),
                np.empty(count),
                np.empty(min(_TABU_SLOTS, (count + 1) * (len(machines) + 2)), np.int64),
            )
            trials = 0
            for child, genome in enumerate(offspring[rows], rows.start):
                schedule.tabu[:] = 0
                _lay_out(schedule, machines, genome)
                with polled() as flag:
                    trials += _search(schedule, width, self.steps, key ^ (child << 8), genome, flag)
            return trials

        return sum(split(search, len(offspring), 5e-9 * self.steps * offspring.size))
