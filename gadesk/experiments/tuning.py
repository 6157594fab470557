"""Finds better settings by racing: weak candidates drop out, and variations of the strong ones join."""

import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from gadesk.core.errors import InputError
from gadesk.core.spec import Parameter, Settings
from gadesk.core.text import counted
from gadesk.engine.catalogue import STAGES, operators
from gadesk.engine.naming import short_name
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import differences, revise
from gadesk.experiments.design import Design
from gadesk.experiments.execution import execute
from gadesk.experiments.experiment import FIGURE, Experiment, Variant
from gadesk.experiments.planning import AS_SET_UP, budget_of
from gadesk.experiments.statistics import standings
from gadesk.experiments.workers import Workers
from gadesk.methods.genetic import Genetic

TUNED = "Tuned"
_ROUNDS, _ROUNDS_WITH_NEWCOMERS, _RACING_SHARE = 6, 4, 0.75
_MOST_CANDIDATES, _MOST_REPEATS, _CONFIRMING_REPEATS = 60, 200, 100


def tune(
    planned: Experiment,
    workers: Workers,
    cancelled: Callable[[], bool],
    tell: Callable[[str], object],
) -> Experiment | None:
    """Returns the winner's comparison with the planned recipe on seeds that no race has seen, or None if
    cancelled."""
    design, recipe = planned.design, planned.variants[0].recipe
    assert design.tune is not None
    began, chance = time.monotonic(), random.Random(recipe.seed)
    if len(planned.variants) > 1:
        raise InputError(
            "chooses the settings itself, so leave out vary, baselines and problems", "experiment.tune"
        )
    if not isinstance(recipe.algorithm.method, Genetic):
        raise InputError("only the genetic algorithm can be tuned", "algorithm.method")
    budget = budget_of(recipe)
    if budget:  # Counted in generations, the largest population would win.
        recipe = revise(recipe, {"stop.generations": None, "stop.evaluations": budget})
    racing_ends, ends = began + _RACING_SHARE * design.tune, began + design.tune
    presets = [
        revise(recipe, {"algorithm.preset": name, "algorithm.method.kind": "genetic"})
        for name in ("recommended", "textbook")
    ]
    strong = list(dict.fromkeys(each.with_stop(recipe.stop) for each in (recipe, *presets)))
    size, leaders, seconds = 8, list[Recipe](), dict[Recipe, float]()
    for number in range(_ROUNDS):
        field = dict.fromkeys(strong)
        for _ in range(3 * size if number < _ROUNDS_WITH_NEWCOMERS else 0):
            with suppress(InputError):  # Such as more elites than individuals.
                if len(field) < size:
                    field[_varied(min(chance.choices(strong, k=2), key=strong.index), chance)] = None
        tell(f"Race {number + 1} of {_ROUNDS}: {counted(len(field), 'candidate')}")
        race = _contest(design, {str(place): each for place, each in enumerate(field)}, number, _MOST_REPEATS)
        slot = (racing_ends - time.monotonic()) / (_ROUNDS - number)
        execute(race, workers, lambda: cancelled() or time.monotonic() > ends, until=time.monotonic() + slot)
        if cancelled():
            return None
        candidates, spent = list(field), race.figures[:, FIGURE["seconds"]].reshape(-1, len(field))
        ranked = standings(race)
        if ranked:
            strong = [candidates[place] for place in ranked]
            seconds |= {candidates[place]: float(spent[:, place].max()) for place in ranked}
            leaders = [each for each in strong if each != recipe] or leaders
            affordable = slot * workers.count * race.finished / max(spent.sum(), 1e-9)
            size = int(min(_MOST_CANDIDATES, max(6, affordable / 5)))
            strong = strong[: max(3, len(strong) // 3)]
    if not leaders:
        raise InputError(
            "no candidate finished a run in time; allow more seconds or fewer evaluations", "tune"
        )

    winner = leaders[0]
    changes = ", ".join(
        f"{short_name(path)} {value}".replace("_", " ") for path, value in differences(recipe, winner).items()
    )
    notes = f"Tuned: {changes}. It was the best of {len(seconds):,} raced, and is compared on fresh seeds."
    if seconds[winner] > 3 * seconds.get(recipe, math.inf):
        notes += " It needs much more time for the same evaluations."
    pair_seconds = seconds[winner] + seconds.get(recipe, seconds[winner])
    repeats = max(10, min(_CONFIRMING_REPEATS, int((ends - time.monotonic()) * workers.count / pair_seconds)))
    confirmation = _contest(design, {TUNED: winner, AS_SET_UP: recipe}, _ROUNDS, repeats, notes)
    tell("Confirming the winner")
    execute(confirmation, workers, cancelled, until=max(ends, time.monotonic() + 0.1))
    return confirmation.shortened()


def _contest(
    design: Design, recipes: dict[str, Recipe], number: int, repeats: int, notes: str = ""
) -> Experiment:
    """Each contest has seeds of its own."""
    variants = [
        Variant(
            label,
            each.with_seed(each.seed + number * _MOST_REPEATS),
            {},
            each.problem.label,
        )
        for label, each in recipes.items()
    ]
    settings = {"repeats": repeats, "measure": design.measure, "notes": notes}
    return Experiment.of(Design.build(settings | {"title": f"{variants[0].subject}: tuning"}), variants)


def _varied(recipe: Recipe, chance: random.Random) -> Recipe:
    options = list(_changes(recipe, chance))
    changes: Settings = {}
    for each in chance.sample(options, min(len(options), chance.randint(1, 4))):
        if not any(
            path.startswith(other.rpartition(".")[0])
            for path in each
            for other in changes
            if ".kind" in path + other
        ):
            changes |= each
    return revise(recipe, changes)


def _changes(recipe: Recipe, chance: random.Random) -> Iterator[Settings]:
    algorithm, most = recipe.algorithm, (budget_of(recipe) or 10**6) // 4
    population = _nudged(algorithm.population, algorithm.parameters()["population"], chance)
    yield {"algorithm.population": max(2, min(population, most))}
    if algorithm.applies("elites"):
        yield {"algorithm.elites": chance.choice([0, 1, 2, algorithm.population // 10])}
    for stage in (name for name in STAGES if name != "method"):
        operator = getattr(algorithm, stage)
        others = [each.kind for each in operators(stage, recipe.task) if each is not type(operator)]
        if others:
            yield {f"algorithm.{stage}.kind": chance.choice(others)}
        for name, parameter in operator.parameters().items():
            value = getattr(operator, parameter.attribute)
            if parameter.type in (int, float) and not parameter.advanced and operator.applies(name):
                yield {f"algorithm.{stage}.{name}": _nudged(value, parameter, chance)}


def _nudged(value: float, parameter: Parameter, chance: random.Random) -> float:
    nudged = float(f"{(value or 0.01) * chance.lognormvariate(0, 0.7):.2g}")
    nudged = min(max(nudged, parameter.limits.get("ge", -math.inf)), parameter.limits.get("le", math.inf))
    return round(nudged) if parameter.type is int else nudged
