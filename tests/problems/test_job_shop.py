from itertools import pairwise

import numpy as np
import pytest

import gadesk
from gadesk.problems.job_shop.problem import JobShop
from tests.support import optima, settings


def test_schedules_of_public_instances_are_legal_and_never_beat_the_optimum(data):
    for path, row in optima(data, "jobshop").items():
        result = gadesk.run(
            settings("job_shop", preset="recommended", problem={"file": path}, stop={"generations": 5})
        )
        table = np.loadtxt([line for line in path.read_text().splitlines() if not line.startswith("#")][1:])
        machines, starts = table[:, ::2], np.array(result.solution)
        ends = starts + table[:, 1::2]
        assert (starts[:, 1:] >= ends[:, :-1]).all() and starts.min() == 0
        for machine in np.unique(machines):
            turns = sorted(zip(starts[machines == machine], ends[machines == machine], strict=True))
            assert all(earlier[1] <= later[0] for earlier, later in pairwise(turns))
        assert ends.max() == result.best >= int(row["best_known"])


def test_the_smallest_public_instance_is_solved(data):
    assert (
        gadesk.run(settings("job_shop", preset="recommended", problem={"file": data / "jobshop/ft06"})).best
        == 55
    )


@pytest.mark.parametrize(
    "text", ["# 9 x 9\n2 2\n0 3 1 2\n 1 4 0 1 \n", "Shop\n2;2\n1;3;2;2\n\n2;4;1;1", "2,2\n0,3,1,2\n1,4,0,1"]
)
def test_files_as_people_save_them_are_recognised(text, tmp_path):
    (tmp_path / "jobs").write_text(text)
    assert gadesk.run(tmp_path / "jobs").best == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 2\n0 3 1 2\n", "has 1 lines of jobs, but its first line says 2"),
        ("2 2\n0 3 1 2\n1 4 0", "line 3: a job needs pairs"),
        ("2 2\n0 3 1 2\n1 4 2 1", "line 3: a machine must be a whole number from 0 to 1"),
        ("2 2\n0 -3 1 2\n1 4 0 1", "line 2: a duration must be from 0"),
        ("2 2 7\n", "line 1: a job shop file must start"),
    ],
)
def test_bad_files_are_refused(text, message, tmp_path):
    (tmp_path / "jobs").write_text(text)
    with pytest.raises(gadesk.InputError, match=message):
        JobShop(file=tmp_path / "jobs").load()


def test_a_file_with_one_machine_is_not_taken_for_a_knapsack(tmp_path):
    (tmp_path / "jobs").write_text("3 1\n0 3\n0 4\n0 5")
    assert gadesk.run(tmp_path / "jobs").best == 12


def test_a_knapsack_of_capacity_one_stays_a_knapsack(tmp_path):
    (tmp_path / "items").write_text("3 1\n1 0.25\n1 0.5\n1 0.75")
    assert gadesk.run(tmp_path / "items").best == 2
