"""The results as sheets: a row a setting, a row a run, and what was set."""

import math
from collections.abc import Sequence

import numpy as np

from gadesk.core.sheets import Cell, Sheet, Shown
from gadesk.core.text import number
from gadesk.engine.resolve import flatten
from gadesk.experiments.experiment import FIGURE, Experiment
from gadesk.experiments.statistics import ERROR_RATE, Ranking, Summary

COUNTERPARTS = {"online": "offline", "offline": "online"}
"""De Jong's two measures are reported together."""
_LEAST_DIGITS, _MOST_FOR_INTERVALS = 4, 7

EXPLANATION = (
    "SD is the standard deviation between runs, and 95% CI is the confidence interval of the mean. A failed "
    "run found no feasible answer, or missed what is measured; it ranks last. Evaluations to the target are "
    "those of all runs, divided by the successes. p is from a two-sided Mann–Whitney test against the best "
    "setting, with Holm's correction over all pairs; below 0.05 it counts as a difference. Effect is how "
    "often a run of the best setting beats a run of that row, so 0.5 is no difference."
)


def _standings(ranking: Ranking) -> dict[Summary, str]:
    """Each is set against the best setting, which leads unless a baseline is ahead of it."""
    reference, ranked = ranking.leader, ranking.ranked
    if reference is None or len(ranked) < 2:
        return {}
    neutral = ranking.criterion.better == "neither"
    first, ahead, behind = ("highest", "higher", "lower") if neutral else ("leader", "better", "worse")
    found = {}
    for each in ranked:
        if each.p < ERROR_RATE:
            found[each] = behind if each.effect > 0.5 else ahead
        elif each.p >= 0:
            found[each] = "unclear"
    # A tie with a baseline is no lead.
    if not any(
        each.variant.baseline and each is not reference and each.standing <= reference.standing
        for each in ranked
    ):
        return found | {reference: first}
    if found.get(ranked[0]) == ahead:
        return found | {ranked[0]: first, reference: "behind a baseline"}
    return found | {reference: "best setting"}


def digits_for(ranking: Ranking) -> int:
    """Enough to tell the ends of each interval apart, and the best setting from those that differ from it."""
    leader = ranking.leader
    # Runs that agree in nearly every digit are no reason to show them all.
    needed = [
        min(_digits_between(each.mean.low, each.mean.high), _MOST_FOR_INTERVALS) for each in ranking.summaries
    ]
    for each in ranking.summaries:
        if leader is not None and each.p < ERROR_RATE:
            needed.append(_digits_between(each.mean.value, leader.mean.value))
            needed.append(_digits_between(each.median, leader.median))
    return max([_LEAST_DIGITS, *needed])


def _digits_between(one: float, other: float) -> int:
    """Up to the first that differs and one more, since that may differ by rounding alone."""
    size, gap = max(abs(one), abs(other)), abs(one - other)
    if not 1e-14 * size < gap < math.inf:
        return 0
    return math.floor(math.log10(size)) - math.floor(math.log10(gap)) + 2


def _summary_row(
    experiment: Experiment, ranking: Ranking, summary: Summary, standing: str | None, digits: int
) -> dict[str, Cell]:
    def precise(value: float) -> Shown:
        return Shown.of(value, number(value, digits))

    variant, count = summary.variant, len(summary.runs)
    row: dict[str, Cell] = {
        "Setting": variant.label,
        "Runs": count,
        "Failed": int(np.isnan(summary.values).sum()),
    }
    row["Published"] = experiment.design.published.get(variant.label)
    row |= {"Mean": precise(summary.mean.value), "SD": summary.deviation}
    row |= {"95% CI from": precise(summary.mean.low), "95% CI to": precise(summary.mean.high)}
    row |= {"Median": precise(summary.median), "Standing": standing}
    row["p"] = Shown.of(summary.p, "< 0.001" if summary.p < 0.001 else f"{summary.p:.3f}")
    row["Effect"] = Shown.of(summary.effect, f"{summary.effect:.2f}")
    row |= {
        name: 100 * share
        for name, share in zip(
            ("Success %", "Success CI from", "Success CI to"), summary.success, strict=True
        )
    }
    if ranking.measure != "evaluations":
        row["Evaluations to target"] = summary.to_target.value
    other = COUNTERPARTS.get(ranking.measure)
    if other is not None and count:
        last = experiment.curves[summary.runs, -1, experiment.columns.index(other)]
        row[f"Mean {other} performance"] = float(last.mean())
    for name in ("best", "held_out", "evaluations", "seconds"):
        if name == ranking.measure == "best":
            continue  # The column Mean has it.
        row[f"Mean {name.replace('_', ' ')}"] = float(summary.column(name).mean()) if count else None
    return row


def _sheet(rows: Sequence[dict[str, Cell]]) -> Sheet:
    """A column without any value is left out."""
    names = dict.fromkeys(name for row in rows for name in row)
    header = [
        name for name in names if any((cell := row.get(name)) is not None and cell == cell for row in rows)
    ]
    return Sheet(header, [[row.get(name) for name in header] for row in rows])


def summary_sheet(experiment: Experiment, rankings: Sequence[Ranking], *, paths: bool = False) -> Sheet:
    """With `paths` it is for programs: numbers are plain, and each varied setting has a column too."""
    rows = []
    for ranking in rankings:
        standings, digits = _standings(ranking), digits_for(ranking)
        for summary in ranking.summaries:
            row = _summary_row(experiment, ranking, summary, standings.get(summary), digits)
            row = {"Problem": ranking.subject, **row} if len(rankings) > 1 else row
            plain = {name: float(cell) if isinstance(cell, Shown) else cell for name, cell in row.items()}
            rows.append(plain | _changes(summary) if paths else row)
    return _sheet(rows)


def _changes(summary: Summary) -> dict[str, Cell]:
    settings = flatten(summary.variant.recipe.dump()) if summary.variant.changes else {}
    return {
        path: value if type(value := settings.get(path)) in (int, float) else text
        for path, text in summary.variant.changes.items()
    }


def runs_sheet(experiment: Experiment, runs: Sequence[int]) -> Sheet:
    titles = {
        "best": "Best",
        "violation": "Violation",
        "mean": "Last mean",
        "to_target": "Evaluations to target",
        "generations": "Generations",
        "evaluations": "Evaluations",
        "seconds": "Seconds",
    }
    figures = experiment.figures[list(runs)]
    if not np.isnan(figures[:, FIGURE["held_out"]]).all():
        titles["held_out"] = "Held out"
    if any(each.recipe.problem.scored_outside or each.recipe.stop.calls for each in experiment.variants):
        titles["calls"] = "Calls"
    rows: list[list[Cell]] = []
    for run, own in zip(runs, figures[:, [FIGURE[name] for name in titles]].tolist(), strict=True):
        variant = experiment.variant_of(run)
        rows.append([variant.subject, variant.label, experiment.seed_of(run), *own])
    return Sheet(["Problem", "Setting", "Seed", *titles.values()], rows)


def settings_sheets(experiment: Experiment) -> tuple[Sheet, Sheet]:
    """The settings that all variants share, and for each variant, its seeds and the rest."""
    recipes = [each.recipe for each in experiment.variants]
    settings = [flatten(each.in_force()) for each in recipes]
    shared = {
        path: value
        for path, value in settings[0].items()
        if path != "seed" and all(path in each and each[path] == value for each in settings)
    }

    def listed(own: dict[str, object]) -> list[tuple[str, str]]:
        return [
            (path, str(value).lower() if isinstance(value, bool) else str(value))
            for path, value in own.items()
            if value not in (None, "", [])
        ]

    rows = [
        [
            variant.subject,
            variant.label,
            f"{own.pop('seed')} to {variant.recipe.seed + experiment.design.repeats - 1}",
            ", ".join(f"{path} = {text}" for path, text in listed(own) if path not in shared),
        ]
        for variant, own in zip(experiment.variants, settings, strict=True)
    ]
    first = 0 if len(experiment.subjects) > 1 else 1
    header = ["Problem", "Name", "Seeds", "Its own settings"]
    return Sheet(["Setting", "Value"], listed(shared)), Sheet(header[first:], [row[first:] for row in rows])
