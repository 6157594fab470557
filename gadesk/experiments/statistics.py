"""What the finished runs say: intervals, rank tests, effect sizes and a verdict. scipy is imported late."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.experiments.criteria import Criterion, automatic_measure, criteria
from gadesk.experiments.experiment import FIGURE, Experiment, Variant, goal_of

ERROR_RATE = 0.05


class Interval(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(eq=False)
class Summary:
    """One variant's finished runs."""

    variant: Variant
    runs: Integers
    figures: Floats
    values: Floats
    """The measure of each run; NaN for one that failed."""
    mean: Interval = field(default_factory=Interval)
    """For evaluations to the target: those of all runs, failed ones too, divided by the successes."""
    median: float = math.nan
    deviation: float = math.nan
    """The standard deviation between the runs that did not fail."""
    success: Interval = field(default_factory=Interval)
    to_target: Interval = field(default_factory=Interval)
    standing: float = math.inf
    """Its runs' mean rank on its problem; less is better."""
    p: float = math.nan
    effect: float = math.nan
    """Vargha and Delaney's A: how often a run of the leader beats a run of this one."""

    def column(self, name: str) -> Floats:
        return self.figures[:, FIGURE[name]]


@dataclass
class Ranking:
    """How the variants compare on one problem."""

    subject: str
    measure: str
    criterion: Criterion
    summaries: list[Summary]
    complete: bool

    @property
    def quantity(self) -> str:
        if self.measure == "best":
            return self.summaries[0].variant.recipe.task.quantity
        if self.measure == "generations" and self.has_target:
            return "Generations to the target"
        return self.criterion.title

    @property
    def has_target(self) -> bool:
        return all(each.variant.recipe.stop.target is not None for each in self.summaries)

    @property
    def sign(self) -> int:
        """What turns the measure into a cost."""
        if self.criterion.better == "objective":
            return -1 if self.summaries[0].variant.recipe.task.maximises else 1
        return 1 if self.criterion.better == "lower" else -1

    @property
    def ranked(self) -> list[Summary]:
        return sorted((each for each in self.summaries if len(each.runs)), key=lambda each: each.standing)

    @property
    def settings(self) -> list[Summary]:
        """Those that have runs and are not there as baselines, best first."""
        return [each for each in self.ranked if not each.variant.baseline]

    @property
    def all_failed(self) -> bool:
        return bool(self.ranked) and all(np.isnan(each.values).all() for each in self.ranked)

    @property
    def leader(self) -> Summary | None:
        return next(iter(self.settings or self.ranked), None)


def _rankings(experiment: Experiment, done: Array) -> list[Ranking]:
    rankings, count = [], len(experiment.variants)
    for subject, members in experiment.subjects.items():
        variants, measure = [experiment.variants[each] for each in members], str(experiment.design.measure)
        if measure == "auto":
            measure = automatic_measure([each.recipe for each in variants])
        criterion = criteria(experiment.quantities)[measure]
        summaries = []
        for member, variant in zip(members, variants, strict=True):
            runs = np.flatnonzero(done[member::count]) * count + member
            figures = experiment.figures[runs]
            if criterion.figure is None:
                values = experiment.curves[runs, -1, experiment.columns.index(measure)]
            else:
                values = figures[:, FIGURE[criterion.figure]]
            if measure in ("generations", "seconds") and variant.recipe.stop.target is not None:
                values = np.where(np.isnan(figures[:, FIGURE["to_target"]]), np.nan, values)
            if measure == "takeover":
                values = np.where(figures[:, FIGURE["took_over"]] == 1, values, np.nan)
            summaries.append(Summary(variant, runs, figures, values))
        rankings.append(Ranking(subject, measure, criterion, summaries, bool(done.all())))
    return rankings


def _ranks(ranking: Ranking) -> list[Floats]:
    """Each run's rank among all on the problem. Failures come last, and among them the nearest first."""
    summaries = ranking.summaries
    figures, values = (
        np.concatenate([getattr(each, name) for each in summaries]) for name in ("figures", "values")
    )
    sign, failed = -1 if summaries[0].variant.recipe.task.maximises else 1, np.isnan(values)
    keys = [ranking.sign * values, failed * figures[:, FIGURE["violation"]].clip(max=1e300)]
    keys.append(failed * sign * figures[:, FIGURE["best"]])
    _, groups, sizes = np.unique(
        np.nan_to_num(np.stack(keys, axis=1), nan=np.inf, posinf=np.inf),
        axis=0,
        return_inverse=True,
        return_counts=True,
    )
    ranks = (np.cumsum(sizes) - sizes / 2)[groups.ravel()]
    parts = np.split(ranks, np.cumsum([len(each.runs) for each in summaries])[:-1])
    if ranking.measure == "takeover":  # A run that lost its best has no takeover time, long or short.
        parts = [part[~np.isnan(each.values)] for part, each in zip(parts, summaries, strict=True)]
    for summary, part in zip(summaries, parts, strict=True):
        summary.standing = float(part.mean()) if len(part) else math.inf
    return parts


def standings(experiment: Experiment) -> list[int]:
    """Of an experiment on one problem, the variants that have runs, best first."""
    (ranking,) = _rankings(experiment, experiment.done)
    _ranks(ranking)
    places = [place for place, each in enumerate(ranking.summaries) if len(each.runs)]
    return sorted(places, key=lambda place: ranking.summaries[place].standing)


def analyse(experiment: Experiment) -> list[Ranking]:
    rankings, tested, pairs = _rankings(experiment, experiment.done.copy()), [], 0
    for ranking in rankings:
        reached = any((each.column("to_target") >= 0).any() for each in ranking.summaries)
        for summary in ranking.summaries:
            _describe(
                summary, ranking, ranking.measure == "evaluations" or (ranking.measure == "best" and reached)
            )
        tested += _test(ranking, _ranks(ranking))
        pairs += math.comb(len(ranking.summaries), 2)
    # Holm's correction counts every pair, because the runs themselves chose the leader.
    adjusted = 0.0
    for place, summary in enumerate(sorted(tested, key=lambda each: each.p)):
        summary.p = adjusted = min(1.0, max(adjusted, (pairs - place) * summary.p))
    return rankings


def _test(ranking: Ranking, ranks: Sequence[Floats]) -> list[Summary]:
    """Compares each with the leader by Mann and Whitney's test, and returns those that it compared."""
    from scipy.stats import mannwhitneyu

    summaries, first = ranking.summaries, ranking.leader
    leader = next((place for place, each in enumerate(summaries) if each is first), 0)
    by_size: dict[int, list[int]] = {}
    for place, own in enumerate(ranks):
        if place != leader and len(own) and len(ranks[leader]):
            by_size.setdefault(len(own), []).append(place)
    for size, places in by_size.items():
        with np.errstate(invalid="ignore", divide="ignore"):
            wins, chances = mannwhitneyu(np.array([ranks[place] for place in places]), ranks[leader], axis=-1)
        for place, won, chance in zip(places, wins, np.nan_to_num(chances, nan=1), strict=True):
            summaries[place].p, summaries[place].effect = float(chance), won / (size * len(ranks[leader]))
    return [summaries[place] for places in by_size.values() for place in places]


def _describe(summary: Summary, ranking: Ranking, optimum_matters: bool) -> None:
    from scipy.special import betaincinv

    values, count = summary.values, len(summary.runs)
    if not count:
        return
    recipe = summary.variant.recipe
    if goal_of(recipe) is not None and (recipe.stop.target is not None or optimum_matters):
        reached = ~np.isnan(summary.column("to_target"))
        hits, tail = int(reached.sum()), ERROR_RATE / 2  # Clopper and Pearson's interval.
        low = betaincinv(hits, count - hits + 1, tail) if hits else 0
        high = betaincinv(hits + 1, count - hits, 1 - tail) if hits < count else 1
        summary.success = Interval(hits / count, float(low), float(high))
        spent = np.where(reached, summary.column("to_target"), summary.column("evaluations"))
        summary.to_target = _ratio(spent, reached)
    valid = values[~np.isnan(values)]
    summary.mean = (
        summary.to_target if ranking.measure == "evaluations" else _ratio(valid, np.ones(len(valid)))
    )
    if ranking.criterion.better == "lower":  # Counts and times are never negative.
        summary.mean = summary.mean._replace(low=float(np.maximum(summary.mean.low, 0)))
    if len(valid) > 1:
        with np.errstate(over="ignore", invalid="ignore"):
            summary.deviation = float(valid.std(ddof=1))
    counted_in = (
        valid if ranking.measure == "takeover" else np.where(np.isnan(values), ranking.sign * np.inf, values)
    )
    if 2 * len(valid) > len(counted_in):
        summary.median = float(np.median(counted_in))


def _ratio(amounts: Floats, weights: Array) -> Interval:
    """The sum of the amounts for each unit of weight. With weights of 1 it is the mean and Student's
    interval."""
    from scipy.special import stdtrit

    if not weights.any():
        return Interval()
    value, count = float(amounts.sum() / weights.sum()), len(amounts)
    if count < 2:
        return Interval(value)
    with np.errstate(over="ignore", invalid="ignore"):
        error = (amounts - value * weights).std(ddof=1) / (math.sqrt(count) * weights.mean())
    reach = float(stdtrit(count - 1, 1 - ERROR_RATE / 2) * error)
    return Interval(value, value - reach if weights.all() else max(0, value - reach), value + reach)
