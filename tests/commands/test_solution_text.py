"""How the command line prints a solution."""

import io

import numpy as np
import pytest

from gadesk.cli import main
from gadesk.commands.solution_text import solution_lines
from gadesk.core.progress_bar import counting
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


@pytest.mark.parametrize("count", [8, 100])
def test_a_route_through_named_places_is_given_by_their_names_alone(count, tmp_path, capsys):
    rows = [f"p{index},{index * 37 % 101},{index * index % 89}" for index in range(count)]
    (tmp_path / "places.csv").write_text("\n".join(["name,x,y", *rows]))
    assert main(["run", str(tmp_path / "places.csv"), "--set", "stop.generations=1"]) == 0
    output = capsys.readouterr().out
    assert "Genome" not in output and "left out" not in output
    line = next(each for each in output.splitlines() if each.startswith("Solution: "))
    if count == 8:
        assert sorted(line.removeprefix("Solution: ").split(" → ")) == [f"p{index}" for index in range(8)]
    else:
        assert line.endswith("… (100 places; --answer writes them all)")


@pytest.mark.parametrize("total", [None, 5])
def test_a_slow_progress_bar_still_counts_by_the_second(total):
    with counting("generations", total, file=io.StringIO()) as bar:
        assert "0.25 generations/s" in bar.format_meter(**bar.format_dict | {"n": 1, "elapsed": 4})
