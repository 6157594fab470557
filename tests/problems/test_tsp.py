import numpy as np
import pytest

import gadesk
from gadesk.engine.resolve import load_task
from gadesk.problems.tsp.distances import EUC_2D, Roads, tour_lengths
from gadesk.problems.tsp.routes import positions_from_distances, scattered
from tests.support import bits, optima, settings

SQUARE = (
    "NAME: s\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\n"
    "NODE_COORD_SECTION\n1 0 0\n2 3 4\n3 0 4\n4 3 0\nEOF\n"
)


def salesman(path):
    return load_task({"kind": "tsp", "file": path})


def length(task, cities):
    return task.evaluate(np.array([cities], np.int32) - 1).objectives[0]


def test_public_instances_measure_their_published_lengths(data):
    checked = 0
    for path, row in optima(data, "tsplib").items():
        if path.stem == "linhp318":
            with pytest.raises(gadesk.InputError, match=r"line \d+: FIXED_EDGES_SECTION is not supported"):
                gadesk.run(path)
            continue
        task = salesman(path)
        in_order = int(row["note"].split("has length ")[1].split(";")[0])
        assert length(task, range(1, int(row["size"]) + 1)) == in_order, path.name
        if (tour := path.with_suffix(".opt.tour")).exists():
            cities = tour.read_text().split("TOUR_SECTION")[1].split("-1")[0].split()
            assert length(task, list(map(int, cities))) == int(row["best_known"]), path.name
            checked += 1
    assert checked == len(list((data / "tsplib").glob("*.opt.tour")))
    assert salesman(data / "tsplib/gr96.tsp").roads.table[2, 94] == 9849
    assert salesman(data / "tsplib/pla7397.tsp").roads.table.shape == (7397, 2)


@pytest.mark.parametrize(
    "text",
    [
        SQUARE,
        SQUARE.lower().replace(": ", " : ").replace("eof\n", ""),
        "My cities\n\n" + SQUARE.replace("\n", "\r\n\r\n").replace("3 4", "3,0\t4e0"),
        SQUARE.replace("1 0 0\n2 3 4", "2;3;4\n1;0;0"),
        "DIMENSION 4\nEDGE_WEIGHT_TYPE EXPLICIT\nEDGE_WEIGHT_FORMAT LOWER_ROW\n"
        "EDGE_WEIGHT_SECTION\n5 4 3 3\n4 5",
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "cities").write_text(text)
    result = gadesk.run(tmp_path / "cities")
    assert result.best == 14 and result.solution in ([1, 3, 2, 4], [1, 4, 2, 3])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("TYPE: TSP", "TYPE: CVRP", "line 2: TYPE 'CVRP' is not supported"),
        ("EUC_2D", "EUC_3D", "line 4: EDGE_WEIGHT_TYPE 'EUC_3D' is not supported"),
        ("EOF", "DEMAND_SECTION\n1 1", "line 10: DEMAND_SECTION is not supported"),
        ("4 3 0\n", "", "has 9 numbers, but DIMENSION calls for 12"),
        ("2 3 4", "2 3", "line 7: a city needs its number and two coordinates"),
        ("2 3 4", "2 x 4", "line 7: 'x' is not a number"),
        ("2 3 4", "1 3 4", "a whole number of its own"),
        ("DIMENSION: 4", "DIMENSION: 999999999", "line 3: DIMENSION must be from 2"),
        ("DIMENSION: 4", "", "DIMENSION is missing"),
    ],
)
def test_bad_files_are_refused_by_name(old, new, message, tmp_path):
    (tmp_path / "cities").write_text(SQUARE.replace(old, new))
    with pytest.raises(gadesk.InputError, match=message):
        gadesk.run(tmp_path / "cities")


def test_a_matrix_of_flat_distances_gives_its_map_back():
    def distances(points):
        return np.linalg.norm(points[:, None] - points, axis=2)

    matrix = distances(scattered(150, 1))
    assert distances(positions_from_distances(matrix)) == pytest.approx(matrix, abs=1e-6)


def test_sixteen_cities_by_penalty_repair_and_permutation():
    penalty, repair, plain = (
        load_task({"kind": "sixteen_cities", "encoding": name})
        for name in ("penalty", "repair", "permutation")
    )
    stops = [6, 11, 2, 2, 15, 15, *[0] * 10]
    genome = bits("".join(f"{stop:04b}" for stop in stops))
    walked = tour_lengths(Roads(EUC_2D, plain.data["positions"]), np.array([stops], np.int32))
    assert penalty.evaluate(genome).objectives == walked + 11 * 1500
    assert repair.solution(genome[0]) == [7, 12, 3, 4, 16, 1, 2, 5, 6, 8, 9, 10, 11, 13, 14, 15]
    assert repair.evaluate(genome).objectives == length(plain, repair.solution(genome[0]))
    assert penalty.problem.subject == plain.problem.subject


def test_a_tour_that_misses_cities_is_not_called_feasible():
    result = gadesk.run(settings("sixteen_cities", stop={"generations": 0}))
    assert not result.feasible and result.violation == 16 - len(set(result.solution))


def test_own_places_keep_their_fractions():
    places = [[0, 0], [0.3, 0.4], [0, 0.4], [0.3, 0]]
    assert gadesk.run(settings("tsp", problem={"places": places})).best == pytest.approx(1.4)
