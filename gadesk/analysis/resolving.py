"""Solves a nonlinear model again near its answer: for prices where slopes say nothing, and alternatives."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gadesk.analysis.findings import Price
from gadesk.analysis.prices import OUT_OF_TIME, Limit, Priced, bound_limits
from gadesk.analysis.probing import Probe
from gadesk.analysis.space import COUPLED, REAL, STEPPED, round_step
from gadesk.analysis.subject import Budget
from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.values import Values

WHOLE_NUMBERS = (
    "With whole numbers the goal changes in jumps, so there is no price for each unit. Each limit was eased "
    "by the step shown and the model was solved again; two steps need not gain twice as much."
)
MOST_DESCENDED = 100
_MOST_CELLS = 20_000_000
_MOST_NEIGHBOURS = 20_000


class Easing(NamedTuple):
    limit: Limit
    step: float
    binds: bool

    def priced(self, gain: float, way: int, sign: float, caveat: str = "") -> list[Price]:
        """A limit that has room to spare is worth a line only if it holds back a whole step."""
        if not (self.binds or gain > 0):
            return []
        change = -sign * gain + 0.0 if math.isfinite(gain) else None
        limit = self.limit
        return [
            Price(limit.name, way * limit.direction, change, None, None, self.step, caveat, limit.is_bound)
        ]


def easings(probe: Probe) -> list[Easing]:
    """A step for each constraint, the tightest first, and then for each bound that a variable is at."""
    found = []
    for column, condition in enumerate(probe.model.conditions):
        value, limit = probe.sides[column]
        if math.isnan(limit):
            continue
        step = round_step(abs(limit) or abs(value) or 10)
        counts = not condition.rounding or (not condition.real and value % 1 == limit % 1 == 0)
        step = max(step, 1) if counts else step
        own = Limit(condition.name, int(probe.directions[column]), column, equal=condition.equal)
        room = abs(limit - value) / step
        found.append((room, Easing(own, step, bool(room < 1e-6))))
    wanted = [easing for _, easing in sorted(found, key=lambda each: each[0])]
    space = probe.space
    is_switch = (space.kinds == STEPPED) & (space.low == 0) & (space.high == 1)
    lowest, highest = space.at_bounds(probe.point)
    # Nobody can make fewer than none of something.
    for bound in bound_limits(space, lowest & (space.low != 0), highest & ~is_switch):
        is_real = space.kinds[bound.place] == REAL
        step = round_step(probe.sizes[bound.place]) if is_real else space.steps[bound.place]
        wanted.append(Easing(bound, float(step), True))
    return wanted


def genomes_to_try(probe: Probe, genome: Genomes) -> tuple[Genomes, bool]:
    """Of a model without real variables: all its genomes if they are few, or else the answer's neighbours."""
    encoding = probe.task.encoding
    most = _MOST_CELLS // (len(probe.point) + 3 * len(probe.names))
    if encoding.space <= min(most, 300_000, 5e8 / probe.task.effort):
        return encoding.numbered(np.arange(int(encoding.space))), True
    return neighbours(probe, genome), False


def neighbours(probe: Probe, genome: Genomes) -> Genomes:
    """Random ones with up to three changes. Genes that cannot change alone swap within their variable."""
    space, encoding = probe.space, probe.task.encoding
    most = min(
        _MOST_CELLS // (len(probe.point) + 3 * len(probe.names)), 2e8 // probe.task.effort, _MOST_NEIGHBOURS
    )
    random, rows = np.random.default_rng(0), np.arange(int(max(most, 8)))
    genomes = np.tile(genome.astype(float), (len(rows), 1))
    if len(genome) != len(probe.point):  # It is coded in bits.
        return np.asarray(np.abs(genomes - (random.random(genomes.shape) < 2 / len(genome))), encoding.dtype)
    spans = [span for _, span in probe.model.layout.spans for _ in range(span.start, span.stop)]
    starts, stops = np.array([(span.start, span.stop) for span in spans]).T
    is_swapped = (space.kinds == COUPLED) | space.are_shares
    low, high = encoding.bounds[:2] if isinstance(encoding, Values) else (0, encoding.choices[0] - 1)
    for _ in range(3):
        one = random.choice(np.flatnonzero(~space.real | is_swapped), len(rows))
        moves = random.random(len(rows)) < 0.6
        other = np.where(moves & is_swapped[one], random.integers(starts[one], stops[one]), one)
        genomes[rows, one], genomes[rows, other] = genomes[rows, other], genomes[rows, one]
        genomes[rows, one] += (moves & ~is_swapped[one]) * random.choice([-2, -1, -1, 1, 1, 2], len(rows))
        genomes = genomes.clip(low, high)
    return np.unique(genomes.astype(encoding.dtype), axis=0)


def discrete_prices(probe: Probe, genome: Genomes, budget: Budget) -> Priced:
    genomes, are_all = genomes_to_try(probe, genome)
    points, cost = probe.space.values(genomes), float(probe.here.costs[0])
    tried = probe(points)
    if (tried.costs[tried.feasible] < cost - 1e-9 * abs(cost)).any():
        return Priced([], "A better answer than this one exists, so there are no shadow prices. Run on.")
    missed, prices, is_whole = (tried.misses != 0).sum(axis=1), [], True
    for easing in easings(probe):
        if budget.is_spent:
            is_whole = False
            break
        limit, step = easing.limit, easing.step
        gains = {}
        if limit.is_bound:
            beyond = points[points[:, limit.place] == probe.point[limit.place]]
            beyond[:, limit.place] += limit.direction * step
            moved = probe(beyond) if len(beyond) else probe.here
            gains[1] = cost - moved.costs[moved.feasible].min(initial=cost)
        else:
            others_met = (missed == (tried.misses[:, limit.place] != 0)) & np.isfinite(tried.costs)
            for way in (1, -1) if limit.equal else (1,):
                excess = tried.values[:, limit.place] - way * step
                met = (np.abs(excess) if limit.equal else excess) <= 1e-9 * step
                least = tried.costs[others_met & met].min(initial=math.inf if limit.equal else cost)
                gains[way] = cost - least
        way = max(gains, key=gains.__getitem__)
        if are_all or math.isfinite(gains[way]):
            gain = 0.0 if abs(gains[way]) <= 1e-12 * abs(cost) else float(gains[way])
            prices += easing.priced(gain, way, probe.sign, "" if are_all else "at least")
    how = "Every possibility was tried." if are_all else "Only solutions near the answer were tried."
    return Priced(prices, f"{WHOLE_NUMBERS} {how}" + ("" if is_whole else OUT_OF_TIME))


class _OutOfTime(Exception):
    pass


def descend(probe: Probe, start: Floats, low: Floats, high: Floats, shifts: Floats, budget: Budget) -> Floats:
    """The best point that SLSQP finds within these bounds, with each constraint eased by its shift. Only the
    real variables move. The caller has to check it."""
    from scipy.optimize import minimize

    real = np.flatnonzero(probe.space.real)
    sizes, weights = probe.sizes[real], probe.model.constraints.weights
    known: dict[bytes, tuple[Floats, Floats]] = {}

    def at(scaled: Floats) -> tuple[Floats, Floats]:
        """The cost and the constraints, and their slopes."""
        if scaled.tobytes() not in known:
            if budget.is_spent:
                raise _OutOfTime
            nudges = 1e-6 * np.eye(len(real))
            points = np.tile(start, (2 * len(real) + 1, 1))
            points[:, real] = np.vstack([scaled, scaled + nudges, scaled - nudges]) * sizes
            probed = probe(points)
            outputs = np.column_stack([probed.costs, (probed.values - shifts) / weights])
            middle = np.nan_to_num(outputs[0], nan=1e30)
            up, down = np.split(np.where(np.isfinite(outputs[1:]), outputs[1:], middle), 2)
            known.clear()
            known[scaled.tobytes()] = middle, (up - down).T / 2e-6
        return known[scaled.tobytes()]

    def constraints() -> Iterator[dict[str, object]]:
        # A small margin makes up for the solver's tolerance, since the model itself allows none.
        for kind, chosen, margin in (("ineq", ~probe.equal, 1e-11), ("eq", probe.equal, 0)):
            rows = 1 + np.flatnonzero(chosen)
            if len(rows):
                yield {
                    "type": kind,
                    "fun": lambda x, rows=rows, margin=margin: -at(x)[0][rows] - margin,
                    "jac": lambda x, rows=rows: -at(x)[1][rows],
                }
        for span in probe.space.totals:
            row = sizes * ((real >= span.start) & (real < span.stop))
            total = float(probe.point[span].sum())
            yield {"type": "eq", "fun": lambda x, row=row, total=total: row @ x - total}

    point = start.clip(low, high)
    with suppress(_OutOfTime), warnings.catch_warnings(action="ignore"):
        first = point[real] / sizes
        scale = float(np.abs(at(first)[1][0]).max()) or 1.0
        found = minimize(
            lambda x: (at(x)[0][0] - probe.here.costs[0]) / scale,
            first,
            jac=lambda x: at(x)[1][0] / scale,
            bounds=np.column_stack([low[real] / sizes, high[real] / sizes]),
            constraints=list(constraints()),
            method="SLSQP",
            options={"maxiter": 100, "ftol": 1e-14},
        )
        point[real] = found.x * sizes
    return np.asarray(point.clip(low, high))


def descended_prices(probe: Probe, budget: Budget) -> Priced | None:
    """For an answer on a kink, where no multipliers exist. None if the answer itself can be bettered."""
    space, cost = probe.space, float(probe.here.costs[0])

    def gain_with(low: Floats, high: Floats, shifts: Floats) -> float:
        found = probe(descend(probe, probe.point, low, high, shifts, budget)[None])
        excess = probe.model.constraints.excess(found.values[0] - shifts)
        is_met = (excess <= 1e-9 * probe.model.constraints.weights).all() and np.isfinite(found.costs[0])
        return cost - float(found.costs[0]) if is_met else -math.inf

    noise = 1e-6 * abs(cost) + 1e-12
    if gain_with(space.low, space.high, np.zeros(len(probe.names))) > 100 * noise:
        return None
    prices, wanted = [], [each for each in easings(probe) if each.binds]
    for easing in wanted:
        limit, gains = easing.limit, {}
        if budget.is_spent or (limit.is_bound and not space.real[limit.place]):
            continue
        for way in (1, -1) if limit.equal else (1,):
            low, high, shifts = space.low.copy(), space.high.copy(), np.zeros(len(probe.names))
            if limit.is_bound:
                (high if limit.direction > 0 else low)[limit.place] += limit.direction * easing.step
            else:
                shifts[limit.place] = way * easing.step
            gains[way] = gain_with(low, high, shifts)
        way = max(gains, key=gains.__getitem__)
        prices += easing.priced(gains[way] if gains[way] > noise else 0.0, way, probe.sign, "at least")
    note = (
        "The model has a kink or a jump at the answer, so there is no price for each unit. Each limit was "
        "eased by the step shown, and a local search went on from the answer."
    )
    return Priced(prices, note + (OUT_OF_TIME if budget.is_spent else ""))
