"""The settings that fill in what a recipe does not give."""

from gadesk.core.problem import PresetName, Problem
from gadesk.core.spec import Settings
from gadesk.operators.mutation.base import per_genome


def preset(problem: Problem, name: PresetName) -> tuple[Settings, Settings]:
    """The settings of the algorithm and the stop rules: the encoding's, then the problem's own."""
    length = problem.encoding.length
    settings: Settings = {
        "population": 30,
        "elites": 0,
        "selection": {"kind": "roulette"},
        "crossover": {"kind": "one_point", "rate": 0.7},
        "mutation": {"kind": "bit_flip", "rate": min(0.01, per_genome(1, length))},
        "improvement": {"kind": "none"},
        "replacement": {"kind": "generational"},
        "stop": {"generations": 100},
    }
    if name == "recommended":
        settings |= {
            "population": 100,
            "elites": 2,
            "selection": {"kind": "tournament", "size": 3},
            "crossover": {"kind": "uniform", "rate": 0.9},
            "mutation": {"kind": "bit_flip", "rate": per_genome(1, length)},
            "stop": {"stall": 500, "seconds": 10},
        }
    settings |= problem.preset(name)
    stop = settings.pop("stop")
    return settings, stop
