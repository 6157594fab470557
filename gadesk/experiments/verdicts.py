"""What the statistics mean, in words."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gadesk.core.text import counted, number
from gadesk.engine.catalogue import operators
from gadesk.engine.history import COLUMN
from gadesk.engine.recipe import Recipe
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.planning import budget_of
from gadesk.experiments.statistics import ERROR_RATE, Ranking, Summary
from gadesk.experiments.tables import digits_for


def verdict(ranking: Ranking) -> str:
    """One sentence: which setting is best, and whether the genetic algorithm beats the baselines."""
    leader = ranking.leader
    if leader is None:
        return "No run has finished yet."
    others = ranking.settings[1:]
    baselines = [each for each in ranking.ranked if each is not leader and each.variant.baseline]
    clauses = [_among_settings(ranking, leader, others)] if others else []
    if baselines:
        clauses.append(
            _against_baselines(ranking, baselines, "the leading setting" if others else _name(leader))
        )
    text = "; ".join(clauses) or _alone(leader, digits_for(ranking))
    return f"{text[0].upper()}{text[1:]}." if ranking.complete else f"So far, {text}."


def _name(summary: Summary) -> str:
    return f"“{summary.variant.label}”"


def _names(summaries: Sequence[Summary], joint: str) -> str:
    names = list(map(_name, summaries))
    return f" {joint} ".join(names if len(names) <= 2 else [names[0], f"{len(names) - 1:,} more"])


def _chance(summaries: Sequence[Summary]) -> str:
    weakest = max(each.p for each in summaries)
    return "(p < 0.001)" if weakest < 0.001 else f"(p = {weakest:.2g})"


def _praise(ranking: Ranking, winner: Summary) -> str:
    if np.isnan(winner.values).all():
        return "comes nearer to success"
    if ranking.measure == "generations" and ranking.has_target:
        return "gets to the target in fewer generations"
    return ranking.criterion.praise


def _needs_equal_budgets(ranking: Ranking) -> bool:
    return ranking.criterion.better == "objective" or ranking.measure == "evaluations"


def _alone(summary: Summary, digits: int) -> str:
    mean, failed, runs = summary.mean, int(np.isnan(summary.values).sum()), counted(len(summary.runs), "run")
    if math.isnan(mean.value):
        return f"none of {runs} succeeded"
    interval = (
        f" (95% interval {number(mean.low, digits)} to {number(mean.high, digits)})"
        if mean.low <= mean.high
        else ""
    )
    return f"over {runs}, the mean is {number(mean.value, digits)}{interval}" + (
        f"; {failed:,} failed" if failed else ""
    )


def _among_settings(ranking: Ranking, leader: Summary, others: Sequence[Summary]) -> str:
    beaten = [each for each in others if each.p < ERROR_RATE and each.effect > 0.5]
    if not beaten:
        return f"the evidence cannot tell which of the {len(others) + 1:,} settings is best"
    text = f"{_name(leader)} {_praise(ranking, leader)} than "
    if len(beaten) == len(others):
        rivals = _name(others[0]) if len(others) == 1 else f"each of the {len(others):,} other settings"
        text += f"{rivals} {_chance(others)}"
    else:
        text += f"{len(beaten):,} of the {len(others):,} other settings"
    own, least = (
        budget_of(leader.variant.recipe),
        min(budget_of(each.variant.recipe) or math.inf for each in beaten),
    )
    if own and own > 1.05 * least and _needs_equal_budgets(ranking):
        text += f", though on up to {number(own / least, 2)} times the evaluations"
    unsure = [each for each in others if not (each.p < ERROR_RATE and each.effect > 0.5)]
    return text + (f", but the evidence cannot tell it from {_names(unsure, 'or')}" if unsure else "")


def _against_baselines(ranking: Ranking, baselines: Sequence[Summary], name: str) -> str:
    better = [each for each in baselines if each.p < ERROR_RATE and each.effect < 0.5]
    unsure = [each for each in baselines if not each.p < ERROR_RATE]
    if better:
        also = (
            f", and so {'does' if len(better) == 2 else 'do'} {counted(len(better) - 1, 'more baseline')}"
            if len(better) > 1
            else ""
        )
        return f"{_name(better[0])} {_praise(ranking, better[0])} than {name} {_chance(better[:1])}{also}"
    if unsure:
        return f"the evidence cannot tell {name} from {_names(unsure, 'or')}"
    if ranking.criterion.better == "neither":
        return f"{name} {ranking.criterion.praise} than every baseline {_chance(baselines)}"
    return f"{name} beats every baseline {_chance(baselines)}"


def _baselines_left_out(wanted: Sequence[str], recipes: Sequence[Recipe]) -> Iterator[str]:
    missing = set(wanted) - {each.algorithm.method.kind for each in recipes}
    if "exhaustive" in missing:
        yield "Exhaustive search is left out: there are more genomes than evaluations."
    titles = [each.title for each in operators("method") if each.kind in missing - {"exhaustive"}]
    if len(titles) == 1:
        yield f"{titles[0]} is left out: it does not suit this problem."
    elif titles:
        yield f"These baselines do not suit this problem, and are left out: {', '.join(titles)}."


def cautions(experiment: Experiment, ranking: Ranking) -> Iterator[str]:
    """What a reader of the verdict should know."""
    recipes, repeats = [each.variant.recipe for each in ranking.summaries], experiment.design.repeats
    if len(recipes) > 1 and ranking.complete and ranking.all_failed and ranking.measure != "takeover":
        yield "No run succeeded, so the settings are ranked by how near they came."
    pairs = sum(math.comb(len(members), 2) for members in experiment.subjects.values())
    needed = next(count for count in range(1, 99) if 2 * pairs / math.comb(2 * count, count) < ERROR_RATE)
    if len(recipes) > 1 and repeats < needed:
        yield f"With this many settings, it takes at least {needed} repeats to show any difference."
    budgets = {budget for each in recipes if (budget := budget_of(each))}
    if len(budgets) > 1 and _needs_equal_budgets(ranking):
        yield (
            f"Budgets differ, from {min(budgets):,} to {max(budgets):,} evaluations. "
            "For a fair comparison, stop by evaluations."
        )
    clocked = sum(int(each.column("clocked").sum()) for each in ranking.summaries)
    if clocked:
        yield f"The clock stopped {counted(clocked, 'run')}, so a repeat will differ."
    task, target = recipes[0].task, recipes[0].stop.target
    sign = 1 if task.maximises else -1
    if target is not None and task.optimum is not None and sign * target > sign * task.optimum:
        yield "The target lies beyond the optimum."
    if ranking.measure == "takeover" and recipes[0].stop.convergence is None:
        yield "A takeover is seen only if the run stops at convergence."
    yield from _baselines_left_out(experiment.design.baselines, recipes)
    if any(experiment.curves[each.runs[:1], -1, COLUMN["trials"]].any() for each in ranking.summaries):
        yield "Trial changes are not among the evaluations, so compare the seconds too."
