"""How the command line prints a solution."""

import numpy as np

from gadesk.commands.solution_text import solution_lines
from gadesk.engine.resolve import load_task


def lines_for(values):
    variables = [{"name": "x", "type": "integer", "count": len(values), "low": 0, "high": 9}]
    task = load_task({"kind": "formula", "variables": variables, "objective": "sum(x)"})
    genome = task.encoding.random(1, 1)[0]
    genome[:] = values
    return solution_lines(task, genome)


def test_a_few_values_share_a_line():
    assert lines_for([3, 0]) == ["Solution: x[1] = 3, x[2] = 0", "Genome: 3 0"]


def test_of_many_values_those_that_are_not_0_are_listed():
    values = np.zeros(500)
    values[[4, 499]] = 7, 2
    assert lines_for(values) == ["Solution:", "  x[5]   = 7", "  x[500] = 2", "  Every other value is 0."]
    assert lines_for(np.zeros(500)) == ["Solution:", "  Every value is 0."]
    assert lines_for([1] * 30 + [0] * 5)[-1] == "  … and 6 more values, and 5 at 0; --answer writes them all"


def test_a_long_route_is_cut_between_numbers():
    task = load_task({"kind": "tsp", "cities": 300})
    genome = task.encoding.random(1, 1)[0]
    shown = solution_lines(task, genome)[-1].split()[1:]
    assert shown == [*task.encoding.text(genome).split()[: len(shown) - 1], "…"]
