"""The settings that fill in what a recipe does not give."""

import math
from typing import cast

from gadesk.core.spec import Settings
from gadesk.encodings.diploid import Diploid
from gadesk.engine.catalogue import operators
from gadesk.engine.stopping import Stop
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.task import PresetName, Task
from gadesk.methods.base import ListedMethod
from gadesk.methods.bayesian import Batched
from gadesk.methods.search import usual_stop
from gadesk.operators.improvement.projection import repair_for
from gadesk.operators.mutation.base import per_genome

_BEST_FIRST = ("linear_programming", "quadratic_programming", "bayesian", "exhaustive", "portfolio")


def recommended_method(task: Task, rules: Stop) -> str:
    """An exact method where there is one, then one that uses the shape of the model, and else breeding."""
    suited = {each.kind: cast(type[ListedMethod], each) for each in operators("method", task)}
    if rules.generations is not None or rules.stall or rules.settled:
        suited.pop("exhaustive", None)  # Cut short, it would have seen only one corner of the space.
    if isinstance(task, Batched) and task.is_by_hand:  # The others would not keep to the size of a batch.
        return "bayesian" if "bayesian" in suited else "genetic"
    calls = rules.calls or rules.evaluations
    for kind in _BEST_FIRST:
        if task.is_model and kind in suited and suited[kind].is_recommended(task, calls):
            return kind
    return task.usual_method


def preset(task: Task, name: PresetName, calls: int | None = None) -> tuple[Settings, Settings]:
    """The settings of the algorithm and the stop rules: the encoding's, then the problem's own."""
    encoding = task.encoding
    family = "binary" if isinstance(encoding, Diploid) else encoding.name  # Their operators share names.
    settings = _textbook(family, encoding.length)
    if name == "recommended":
        settings |= _recommended(family, encoding.length) | repair_for(task)
    if task.has_front:
        settings |= _textbook_for_fronts(task)
    settings |= task.preset(name)
    if task.has_front and name == "recommended":
        settings |= _recommended_for_fronts(task, calls)
    if task.is_model and name == "recommended" and not task.has_front:
        settings["stop"] = usual_stop(task, repairs=settings["improvement"]["kind"] != "none")
    settings["population"] = max(2, min(settings["population"], encoding.most_individuals // 4))
    stop = settings.pop("stop")
    return settings, stop


def _textbook_for_fronts(task: Task) -> Settings:
    settings: Settings = {
        "population": 100,
        "elites": 0,
        "selection": {"kind": "tournament", "size": 2},
        "replacement": {"kind": "nsga2"},
        "stop": {"generations": 250},
    }
    if task.encoding.name == "value":
        settings["crossover"] = {"kind": "sbx", "rate": 0.9}
        settings["mutation"] = {"kind": "polynomial", "rate": per_genome(1, task.encoding.length)}
    return settings


def _recommended_for_fronts(task: Task, calls: int | None) -> Settings:
    """Shifted density beats NSGA-III from three objectives to ten, by most on irregular fronts."""
    settings: Settings = {
        "replacement": {"kind": "sms_emoa" if len(task.goals) == 2 else "shifted_density"},
        "stop": {"stall": 50 if isinstance(task, OutsideTask) else 300},
    }
    if task.encoding.name == "value":
        rate = per_genome(1, task.encoding.length)
        settings["crossover"] = {"kind": "hybrid", "rate": 1}
        settings["mutation"] = {"kind": "polynomial", "rate": rate, "closeness": 10}
        if calls is not None:
            # A small budget needs generations more than individuals, and the archive keeps the front dense.
            settings["population"] = min(max(12, 2 * (math.isqrt(calls) // 3)), 100)
    return settings


def _textbook(encoding: str, length: int) -> Settings:
    by_encoding: dict[str, Settings] = {
        "binary": {"mutation": {"kind": "bit_flip", "rate": min(0.01, per_genome(1, length))}},
        "value": {"mutation": {"kind": "creep", "rate": min(0.2, per_genome(1, length))}},
        "symbol": {"mutation": {"kind": "random_reset", "rate": min(0.01, per_genome(0.5, length))}},
        "permutation": {
            "population": 50,
            "mutation": {"kind": "swap", "rate": 0.1},
            "stop": {"generations": 200},
        },
        "tree": {
            "population": 500,
            "crossover": {"kind": "subtree", "rate": 0.9},
            "mutation": {"kind": "node", "rate": 0.05},
            "stop": {"generations": 50},
        },
    }
    return {
        "method": {"kind": "genetic"},
        "population": 30,
        "elites": 0,
        "selection": {"kind": "roulette"},
        "crossover": {"kind": "one_point", "rate": 0.7},
        "improvement": {"kind": "none"},
        "replacement": {"kind": "generational"},
        "stop": {"generations": 100},
    } | by_encoding[encoding]


def _recommended(encoding: str, length: int) -> Settings:
    by_encoding: dict[str, Settings] = {
        "binary": {"mutation": {"kind": "bit_flip", "rate": per_genome(1, length)}},
        "value": {
            "crossover": {"kind": "sbx", "rate": 0.9, "closeness": 5},
            "mutation": {"kind": "polynomial", "rate": per_genome(0.5, length)},
            "stop": {"stall": 1000, "seconds": 10},
        },
        "symbol": {"mutation": {"kind": "random_reset", "rate": per_genome(1, length)}},
        "permutation": {
            "population": 200,
            "crossover": {"kind": "order", "rate": 0.5},
            "mutation": {"kind": "inversion", "rate": 0.4},
            "stop": {"stall": max(1000, 10 * length), "seconds": 10},
        },
        "tree": {
            "population": 5000,
            "crossover": {"kind": "subtree", "rate": 0.9},
            "mutation": {"kind": "subtree", "rate": 0.2},
            "stop": {"stall": 200, "seconds": 10},
        },
    }
    return {
        "population": 100,
        "elites": 2,
        "selection": {"kind": "tournament", "size": 3},
        "crossover": {"kind": "uniform", "rate": 0.9},
        "stop": {"stall": 500, "seconds": 10},
    } | by_encoding[encoding]
