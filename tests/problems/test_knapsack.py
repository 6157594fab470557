import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.problems.knapsack.problem import Knapsack
from gadesk.problems.knapsack.repair import Repair
from tests.support import optima, settings


def read(tmp_path, content):
    path = tmp_path / "items"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return {
        name: array.tolist() for name, array in Knapsack(file=path).read_data().items() if name != "reading"
    }


@pytest.mark.parametrize(
    "content",
    [
        "2 10\n3.5 4\n1200 6",
        "2\r\n10\r\n3.5 4\r\n1200 6\r\n1 0\r\n",
        "2 10 3.5 4 1200 6",
        "weight value\n2 10\n4 3.5\n6 1200",
        "My items\n\n2;10\n;\n3,5;4\n1200;6\n",
        "2,10\n3.5,4\n,\n1.2e3,6\n",
        '"2","10"\n"3.5","4"\n"1,200.0","6"\n',
        "# made by hand\n2\t10\nvalue weight\n3,5\t4 # heavy\n1\u00a0200\t6\n",
        "2 10\n3.5 4\n1200 6\n".encode("utf-16"),
        "2 10\n3.5 4\n1200 6\n".encode("utf-8-sig"),
        "Größe\n2 10\n3.5 4\n1200 6\n".encode("cp1252"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == {"values": [3.5, 1200], "weights": [[4, 6]], "capacity": [10]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must start with the number of items"),
        ("3 10\n1 2\n3 4\n", "line 3: the file ends after 2 of its 3 items"),
        ("2 10\n1 2\n3 x\n", "line 3: 'x' is not a number"),
        ("2 10\n1 nan\n3 4\n", "line 2: 'nan' is not a number"),
        ("2 10\n1 -2\n3 4\n", "line 2: a weight must be from 0"),
        ("2.5 10\n1 2\n3 4\n", "line 1: the number of items must be a whole number"),
        ("2 10\n1 2\n3 4\n5 6\n", "line 4: after the 2 items"),
        ("2 10\n1 2\n3 4\n1 1\n5 6\n", "line 4: after the 2 items"),
        ("4 10\n1 2\n3\n5 6\n7 8\n1 0 1 1\n", "line 3: an item needs a value and a weight"),
        ("3 10\n1 2\n3 4\n1 0 1\n", "line 4: an item needs a value and a weight"),
        ("2 10\n1,200 2\n3 4\n", "line 2: '1,200' could mean 1200 or 1.200"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
    ],
)
def test_bad_files_are_refused_with_the_cause_and_place(tmp_path, content, message):
    with pytest.raises(gadesk.InputError, match=message):
        read(tmp_path, content)


def knapsack(values, weights, capacity):
    arrays = {"values": values, "weights": [weights], "capacity": [capacity]}
    return Knapsack().load({name: np.array(numbers, float) for name, numbers in arrays.items()})


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=7), st.integers(0, 30))
def test_scores_are_literal_sums_and_repair_leaves_a_full_knapsack(items, capacity):
    task = knapsack(*zip(*items, strict=True), capacity)
    genomes = np.array(list(itertools.product((0, 1), repeat=len(items))), np.uint8)
    value, weight = (genomes @ np.array(items)).T
    evaluation = task.evaluate(genomes)
    worth, excess = evaluation.objectives, evaluation.constraints
    assert (list(worth), list(excess[:, 0])) == (list(value), list(weight - capacity))
    Repair().improve(genomes, task, 0)
    for genome in genomes:
        room = capacity - sum(item[1] for item in itertools.compress(items, genome))
        assert room >= 0
        assert not any(worth > 0 and size <= room for worth, size in itertools.compress(items, 1 - genome))


def test_decimal_weights_that_exactly_fill_the_knapsack_fit():
    assert knapsack([1, 1], [0.1, 0.2], 0.3).evaluate(np.ones((1, 2), np.uint8)).constraints <= 0


def test_the_textbook_preset_climbs_into_a_tiny_knapsack():
    result = gadesk.run(settings("knapsack", problem={"items": 500, "room": 0.01}))
    assert result.history["violation"][0] > 5000
    assert result.feasible and result.best > 0


def test_public_files_come_close_to_their_published_optima(data):
    for path, row in optima(data, "knapsack").items():
        result = gadesk.run(
            settings("knapsack", preset="recommended", problem={"file": path}, stop={"generations": 120})
        )
        numbers = np.array(path.read_text().split(), float)
        value, weight = result.solution @ numbers[2 : 2 + 2 * int(row["size"])].reshape(-1, 2)
        assert weight <= numbers[1] and value == pytest.approx(result.best)
        assert 0.997 <= result.best / float(row["best_known"]) <= 1 + 1e-12, path.name
