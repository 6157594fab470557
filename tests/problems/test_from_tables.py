"""Routes, items and shops as a spreadsheet holds them."""

from itertools import pairwise

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import AmbiguityError
from gadesk.problems.job_shop.critical_path import CriticalPath
from gadesk.problems.tsp.distances import leg_lengths
from gadesk.storage.saving import save_session
from gadesk.storage.sources import open_source
from tests.problems.files import (
    CITIES,
    MACHINES,
    ROADS,
    TIMES,
    counted_off,
    csv,
    every_choice,
    lines,
    reading,
    road_matrix,
    shortest_makespan,
    shortest_route,
    solved,
    task_of,
    written,
)
from tests.support import assert_same_run, run_to

MATRIX = [
    [0, 2738, 2605, 1148, 1264, 842, 2006],
    [2738, 0, 2852, 3817, 1641, 3151, 1863],
    [2605, 2852, 0, 3533, 2855, 2109, 1050],
    [1148, 3817, 3533, 0, 2217, 1434, 3108],
    [1264, 1641, 2855, 2217, 0, 1953, 1886],
    [842, 3151, 2109, 1434, 1953, 0, 1866],
    [2006, 1863, 1050, 3108, 1886, 1866, 0],
]
CAPITALS = (
    "Site,GPS Latitude,GPS Longitude\nOslo,59.91,10.75\nLisbon,38.72,-9.14\nAthens,37.98,23.73\n"
    "Tromso,69.65,18.96\nDublin,53.35,-6.26\nRiga,56.95,24.11\nRome,41.9,12.5\nBerlin,52.52,13.4\n"
    "Reykjavik,64.15,-21.94\nKyiv,50.45,30.52\n"
)


@pytest.mark.parametrize(
    "text",
    [
        csv(["", *range(7)], *counted_off(MATRIX, 0)),
        csv(["From", *range(1, 8)], *counted_off(MATRIX)),
        csv(range(8), *counted_off(MATRIX)),
        lines(range(1, 8), *counted_off(MATRIX)),
        csv(range(7), *MATRIX),
        csv(*counted_off(MATRIX)),
        csv(*MATRIX),
        csv(
            ["", *"abcdefg", "Remark"],
            *([name, *row, "far"] for name, row in zip("ABCDEFG", MATRIX, strict=True)),
        ),
    ],
)
def test_the_numbers_of_a_matrix_are_no_city(text, tmp_path):
    result = solved(written(tmp_path, "matrix.csv", text))
    assert len(result.solution) == 7 and result.best == 10_509 == shortest_route(MATRIX)


@pytest.mark.parametrize(
    "text",
    [
        *map(road_matrix, ["inf", "∞", "", "-", "X"]),
        csv(["From", "To", "km"], *([*pair, length] for pair, length in ROADS.items())),
    ],
)
def test_missing_roads_are_not_used(text, tmp_path):
    result = solved(written(tmp_path, "roads.csv", text))
    assert (result.best, result.feasible) == (179, True)
    assert "There is no road for 8 pairs of places" in reading(result)


def test_a_matrix_that_lacks_a_column_is_refused(tmp_path):
    with pytest.raises(gadesk.InputError, match="a column of distances for each of its 4 rows"):
        gadesk.run(written(tmp_path, "m.csv", ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0\nD,4,5,6\n"))


def test_a_route_that_needs_a_missing_road_is_not_feasible(tmp_path):
    result = solved(written(tmp_path, "star.csv", "From,To,km\nA,B,1\nA,C,2\nA,D,3\n"))
    assert (result.feasible, result.violation) == (False, 2)


def test_zeros_and_empty_cells_that_could_mean_two_things_are_asked_about(tmp_path):
    zeros = written(tmp_path, "zeros.csv", road_matrix(0))
    with pytest.raises(AmbiguityError, match=r"from 'A' to 'D' is 0\. Set problem.zeros=no_road"):
        gadesk.run(zeros)
    assert solved(zeros, zeros="no_road").best == 179 and solved(zeros, zeros="distance").best == 0
    twins = written(tmp_path, "twins.csv", ",a,b,c\na,0,0,4\nb,0,0,4\nc,4,4,0\n")
    assert solved(twins).best == 8
    blank = written(tmp_path, "blank.csv", ",a,b,c\na,0,,1\nb,2,0,1\nc,9,9,0\n")
    with pytest.raises(AmbiguityError, match=r"problem\.blanks=no_road"):
        gadesk.run(blank)
    assert solved(blank, blanks="no_road").details["route"] == ["a", "c", "b"]
    assert task_of(blank, blanks="same_both_ways").data["table"][0, 1] == 2


def test_rounding_that_leaves_no_distances_is_asked_about(tmp_path):
    points = [(0.3695, 0.0037), (0.83, 0.1545), (0.2676, 0.8803), (0.5098, 0.8472), (0.6397, 0.7418)]
    points += [(0.0915, 0.5411), (0.5078, 0.8713), (0.3613, 0.5982), (0.0593, 0.3876), (0.323, 0.1502)]
    head = "TYPE: TSP\nDIMENSION: 11\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION"
    path = written(tmp_path, "unit.tsp", lines(head, *counted_off([*points, (0.8163, 0.3794)])))
    with pytest.raises(AmbiguityError, match=r"between neighbours 0\. Set problem.rounding=none"):
        gadesk.run(path)
    assert solved(path, rounding="none").best == pytest.approx(2.7832, abs=5e-5)
    assert solved(path, rounding="tsplib").best == 0


@pytest.mark.parametrize("header", ["CityId,X,Y", "id,x,y", "Node,x_coord,y_coord"])
def test_numbered_cities_are_toured(header, tmp_path):
    result = solved(written(tmp_path, "c.csv", csv(header, *counted_off(CITIES, 101))))
    assert result.best == pytest.approx(3035.01, abs=0.005) and result.details["route"][0] == "101"


def test_latitude_and_longitude_are_found_anywhere_in_a_name(tmp_path):
    assert solved(written(tmp_path, "gps.csv", CAPITALS)).best == pytest.approx(13_048.69, abs=0.005)


def test_thousands_of_places_are_as_far_apart_as_the_haversine_formula_says(tmp_path):
    places = np.random.default_rng(1).uniform((-90, -180), (90, 180), (1200, 2)).round(6)
    places[1:4] = places[0], places[0] + 1e-5, (90, 0)  # The same place, one a step away, and the pole.
    path = written(tmp_path, "world.csv", csv("latitude,longitude", *places.tolist()))
    roads = open_source(path, {}).active.run.recipe.task.roads
    north, east = np.radians(places).T
    across = np.cos(north) * np.cos(np.roll(north, -1)) * np.sin((np.roll(east, -1) - east) / 2) ** 2
    expected = 2 * 6371.0088 * np.arcsin(np.sqrt(np.sin((np.roll(north, -1) - north) / 2) ** 2 + across))
    assert leg_lengths(roads, np.arange(1200, dtype=np.int32)) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("share_missing", [0, 0.3])
@pytest.mark.parametrize(
    ("start", "end", "returns"),
    [(3, None, True), (3, None, False), (None, 2, False), (3, 2, False), (None, None, False)],
)
def test_routes_with_ends_are_the_shortest(start, end, returns, share_missing, one_way, tmp_path):
    random = np.random.default_rng(3)
    matrix = np.where(random.random((7, 7)) < share_missing, np.inf, random.integers(1, 99, (7, 7)))
    matrix = matrix if one_way else np.triu(matrix) + np.triu(matrix).T
    names = list("ABCDEFG")
    path = written(
        tmp_path, "m.csv", csv(["", *names], *([name, *row] for name, row in zip(names, matrix, strict=True)))
    )
    ends = {name: names[city].lower() for name, city in (("start", start), ("end", end)) if city is not None}
    result = solved(path, 3, returns=returns, **ends)
    route = np.array(result.solution) - 1
    assert sorted(route) == list(range(7)) and start in (None, route[0]) and end in (None, route[-1])
    walked = sum(matrix[leg] for leg in pairwise([*route, route[0]] if returns else route))
    assert result.feasible and result.best == walked == shortest_route(matrix, start, end, returns)


def test_the_answer_starts_at_the_start_and_keeps_the_other_columns(tmp_path):
    text = "Stop name,x,y,Postcode,Boxes\nfar,9,0,01234,5\nlost,,1,1,1\nDepot,0,0,20095,0\nnear,4,0,80331,2\n"
    path = written(tmp_path, "stops.csv", text)
    task = task_of(path, start="Depot", returns=False)
    answer = task.answer(np.array([0, 2, 1, 3], np.int32))
    assert answer.header[3:] == ["x", "y", "Postcode", "Boxes"]
    assert answer.rows == [
        (1, "Depot", 4, 0, 0, "20095", 0),
        (2, "near", 5, 4, 0, "80331", 2),
        (3, "far", None, 9, 0, "01234", 5),
    ]
    assert "Left out for having no 'x': row 3." in task.reading()
    assert "no use in this problem: the column 'Postcode'" in " ".join(
        task_of(path, keep=["Boxes"]).reading()
    )
    with pytest.raises(
        gadesk.InputError, match=r"problem\.start: unknown place 'Depo'; did you mean 'Depot'"
    ):
        task_of(path, start="Depo")


def test_players_are_chosen_though_one_has_a_negative_value(tmp_path):
    salaries = [105, 45, 107, 75, 49, 33, 54, 77, 38, 43, 39, 84, 37, 31, 66, 54, 75, 105, 98, 73]
    points = [
        24.4,
        32.1,
        32.5,
        10.8,
        -0.4,
        21.8,
        38.7,
        41.1,
        37,
        7.4,
        45.8,
        40.5,
        44.1,
        27.1,
        46,
        4.2,
        3.5,
        3,
        14.1,
        13.9,
    ]
    rows = [(f"P{row}", row, 100 * salaries[row], points[row], 1) for row in range(20)]
    path = written(tmp_path, "players.csv", csv("Name,ID,Salary,AvgPoints,One", *rows))
    result = solved(path, value="AvgPoints", limits=["Salary <= 40000", "One <= 6"])
    assert result.best == pytest.approx(256.2) and "the column 'ID'" in reading(result)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("limits", "holds"),
    [
        (["a <= 150"], lambda a, b, one: a <= 150),
        (["a = 201"], lambda a, b, one: a == 201),
        (["a ≥ 400"], lambda a, b, one: a >= 400),
        (["a <= 150", "b >= 30", "one == 5"], lambda a, b, one: (a <= 150) & (b >= 30) & (one == 5)),
        (["b <= -10", "a >= 100", "a <= 160"], lambda a, b, one: (b <= -10) & (a >= 100) & (a <= 160)),
    ],
)
def test_limits_of_every_kind_give_the_best_choice(limits, holds, seed, tmp_path):
    items = np.random.default_rng(seed).integers([-30, 10, -20, 1], [60, 60, 30, 2], (14, 4))
    result = solved(written(tmp_path, "i.csv", csv("gain,a,b,one", *items)), 2, value="gain", limits=limits)
    gain, *totals = (every_choice(14) @ items).T
    assert result.feasible and result.best == gain[holds(*totals)].max()


def test_limits_that_cannot_be_met_or_read_are_reported(tmp_path):
    path = written(tmp_path, "i.csv", "gain,kg\n1,2\n3,4\n")
    assert not solved(path, value="gain", limits=["kg = 5"]).feasible
    for limit in ("kg < 5", "kg != 5"):
        with pytest.raises(gadesk.InputError, match="must be a column, then <=, >= or ="):
            task_of(path, value="gain", limits=[limit])


def test_a_shop_comes_from_named_jobs_and_machines_in_any_order(tmp_path):
    rows = [
        (f"J{job + 1}", step + 1, f"M{MACHINES[job][step]}", TIMES[job][step])
        for job in range(4)
        for step in range(4)
    ]
    for order in (rows, rows[::-1]):
        path = written(tmp_path, "shop.csv", csv("Job,Step,Machine,Minutes", *order))
        assert solved(path, 2).best == 187
    task = task_of(path)
    assert task.answer(np.arange(16, dtype=np.int32)).rows[0] == ("J4", 1, "M4", 0, 37)
    with pytest.raises(gadesk.InputError, match=r"row 18, column 'Step': this job has the same step twice"):
        task_of(written(tmp_path, "twice.csv", csv("Job,Step,Machine,Minutes", *rows, rows[0])))


def test_a_shop_may_have_a_job_a_row(tmp_path):
    header = "Job,Machine1,Time1,Machine2,Time2,Machine3,Time3\n"
    path = written(
        tmp_path, "shop.csv", header + "A,saw,4,oven,2,mill,3\nB,saw,2,mill,2,oven,5\nC,oven,3,mill,4,,\n"
    )
    assert solved(path, 1).best == 13


@pytest.mark.parametrize("seed", range(12))
def test_jobs_may_skip_and_revisit_machines(seed, tmp_path):
    random = np.random.default_rng(seed)
    jobs = [random.integers(0, [3, 9], (steps, 2)).tolist() for steps in (4, 1, 3)]
    rows = [(f"job {job}", f"m{machine}", time) for job in range(3) for machine, time in jobs[job]]
    path = written(tmp_path, "shop.csv", csv("what,where,long", *rows))
    columns = {"job": "what", "machine": "where", "duration": "long"}
    result = solved(path, 1, **columns)
    assert result.best == shortest_makespan(jobs) and list(map(len, result.solution)) == [4, 1, 3]
    task = task_of(path, **columns)
    genomes = task.encoding.random(30, seed)
    before = task.evaluate(genomes).objectives
    CriticalPath(steps=50).improve(genomes, task, seed)
    assert task.encoding.holds(genomes) and (task.evaluate(genomes).objectives <= before).all()


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (CAPITALS, {"start": "Oslo", "end": "Rome"}),
        (
            "a,b,c\nA,B,1\nB,C,2\nC,D,3\n",
            {"origin": "a", "destination": "b", "length": "c", "returns": False},
        ),
        ("gain,kg\n1,2\n-3,4\n5,-1\n", {"value": "gain", "limits": ["kg = 3"]}),
        ("Job,Machine,Hours\nA,saw,3\nA,saw,1\nB,oven,4\n", {}),
    ],
)
def test_a_session_goes_on_without_its_table(text, settings, tmp_path):
    path = written(tmp_path, "table.csv", text)
    changes = {f"problem.{name}": value for name, value in settings.items()}
    session = open_source(path, changes | {"algorithm.preset": "textbook"})
    run_to(2, session.active.run)
    save_session(session, tmp_path / "s.gadesk")
    path.unlink()
    assert_same_run(run_to(4, open_source(tmp_path / "s.gadesk").active.run), run_to(4, session.active.run))
