"""Charts, headings and shops that could be mistaken for another problem."""

import pytest

import gadesk
from gadesk.core.errors import AmbiguityError
from gadesk.readers.table_reading import read_table
from gadesk.workbench.table_roles import first_roles, settings_for
from tests.problems.files import reading, solved, task_of

FOUR = [[0, 1, 9, 4], [1, 0, 2, 9], [9, 2, 0, 3], [4, 9, 3, 0]]
PAIRS = "5 10 / 4 40 / 6 30 / 3 50"
TIMES = "Job,Machine,Setup time,Run time / A,Saw,1,30 / A,Drill,1,20 / B,Drill,1,40 / B,Saw,,10"


@pytest.mark.parametrize(
    "text",
    [
        ",B,C,D,E / A,1,9,4,7 / B,,2,9,8 / C,,,3,6 / D,,,,5",
        ",B,C,D,E,Total / A,1,9,4,7,21 / B,-,2,9,8,19 / C,-,-,3,6,9 / D,-,-,-,5,5",
        ",A,B,C,D / B,1,,, / C,9,2,, / D,4,9,3, / E,7,8,6,5",
        ",A,B,C,D / E,7,8,6,5 / D,4,9,3, / C,9,2,, / B,1,,,",
        ",A,B,C,D,E / B,1,,,, / C,9,2,,, / D,4,9,3,, / E,7,8,6,5,",
        ",A,B,C,D,E / A,,1,9,4,7 / B,,,2,9,8 / C,,,,3,6 / D,,,,,5",
        ",2,3,4,5 / 1,1,9,4,7 / 2,,2,9,8 / 3,,,3,6 / 4,,,,5",
        "Aa,,,, / 1,Bb,,, / 9,2,Cc,, / 4,9,3,Dd, / 7,8,6,5,Ee",
        "Miles by road / Aa;1;9;4;7 / ;Bb;2;9;8 / ;;Cc;3;6 / ;;;Dd;5 / ;;;;Ee",
    ],
)
def test_a_triangle_keeps_every_place(text, file):
    result = solved(file(text))
    assert (len(result.solution), result.best) == (5, 18)


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C / B,1,, / C,9,2, / D,4,9,3",
        "Aa,,, / 1,Bb,, / 9,2,Cc, / 4,9,3,Dd",
        ",A,B,C,D,Demand / A,0,1,9,4,5 / B,,0,2,9,7 / C,,,0,3,2 / D,,,,0,8",
        ",NY,B,C,D / New York,0,1,9,4 / B,,0,2,9 / C,,,0,3 / D,,,,0",
        ",NY,BO,CH,DE / New York,0,1,9,4 / Boston,1,0,2,9 / Chicago,9,2,0,3 / Denver,4,9,3,0",
    ],
)
def test_four_places_have_their_distances(text, file):
    assert task_of(file(text)).data["table"].tolist() == FOUR


def test_names_that_differ_are_paired_only_on_the_diagonal(file):
    result = solved(file(",NY,Boston,C,D / Boston,1,0,2,9 / New York,0,1,9,4 / D,4,9,3,0 / C,9,2,0,3"))
    assert result.best == 10 and "'New York' is 'NY'" in reading(result)
    with pytest.raises(gadesk.InputError, match="named after 'Leeds', no row is named after 'York'"):
        task_of(file(",York,B,C,D / B,1,0,2,9 / Leeds,6,1,9,4 / D,4,9,3,0 / C,9,2,0,3"))
    with pytest.raises(gadesk.InputError, match="no diagonal of zeros"):
        task_of(file(",S1,S2,S3 / W1,5,1,9 / W2,1,7,2 / W3,9,2,3", "depots.csv"), distances="matrix")


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C,D / A,0,1,-1,4 / B,1,0,2,-1 / C,-1,2,0,3 / D,4,-1,3,0",
        "4 / 0 1 -1 4 / 1 0 2 -1 / -1 2 0 3 / 4 -1 3 0",
        "From,To,km / A,B,1 / B,C,2 / C,D,3 / A,D,4 / A,C,-1 / B,D,-1",
    ],
)
def test_a_negative_distance_is_asked_about(text, file):
    with pytest.raises(AmbiguityError, match=r"is -1\. Set problem.zeros=no_road"):
        task_of(file(text))
    assert solved(file(text), zeros="no_road").best == 10 and solved(file(text), zeros="distance").best == 2


@pytest.mark.parametrize(
    "text",
    [
        "3 / lat lon / 51.5 -0.12 / 48.85 2.35 / -33.9 18.4",
        "# Longitude, latitude / 3 / -0.12 51.5 / 2.35 48.85 / 18.4 -33.9",
        "Name,Lat,Lon / London,51.5 N,0.12 W / Paris,48.85 N,2.35 E / Cape Town,33.9 S,18.4 E",
        "Name,Lat,Lon / London,N 51°30',W 0°7.2' / Paris,N 48°51',E 2°21' / Cape Town,S 33°54',E 18°24'",
    ],
)
def test_degrees_are_toured_over_the_earth(text, file):
    task = task_of(file(text, "f.txt"))
    assert task.goals[0].name == "Tour length (km)"
    assert task.data["table"].ravel() == pytest.approx([51.5, -0.12, 48.85, 2.35, -33.9, 18.4])


def test_a_compass_letter_must_fit_its_column(file):
    with pytest.raises(gadesk.InputError, match="row 2, column 'Lon': '5 N' is not a longitude"):
        task_of(file("Name,Lat,Lon / A,1 E,5 N / B,2 E,6 N / C,3 W,7 N"))


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"4 10 / {heading} / {PAIRS}"
            for heading in ("# weight value", "# w v", "size price", "cost profit", "// w_i, p_i", "kg fun")
        ),
        f"# each line has a weight (kg) and a value / 4 10 / {PAIRS}",
        "# W n / 10 4 / 10 5 / 40 4 / 30 6 / 50 3",
        "# weight limit 10, best value 90 / 4 10 / price size / 10 5 / 40 4 / 30 6 / 50 3",
        "4 10 / # weights / 5 4 6 3 / # values / 10 40 30 50",
        "4 10 / 5 4 6 3 # sizes / 10 40 30 50 # prices",
        "2 10 / weights / 4 3 / values / 40 50",
        "n = 4 / capacity = 10 / weights: 5 4 6 3 / values: 10 40 30 50",
        "values = [10, 40, / 30, 50] / weights = [5, 4, 6, 3] / W = 10",
        "4 10 / weights: 5,4,6,3 / profits: 10,40,30,50",
    ],
)
def test_headings_tell_weights_from_values(text, file):
    assert solved(file(text, "k.txt"), 2).best == 90


def test_what_a_knapsack_leaves_open_is_said(file):
    path = file(f"4 50 / a b / {PAIRS}", "k.txt")
    assert "values are taken to come first" in reading(solved(path, 1, layout="pairs"))
    with pytest.raises(gadesk.InputError, match="3 weights but 2 values"):
        task_of(file("capacity: 9 / weights: 5 4 6 / values: 1 2", "short.txt"))
    with pytest.raises(gadesk.InputError, match="needs just one capacity"):
        task_of(file("weights: 5 4 / values: 1 2", "open.txt"))


def test_two_columns_of_times_are_asked_about_and_may_be_added(file):
    path = file(TIMES)
    with pytest.raises(AmbiguityError, match=r'problem.duration="Setup time \+ Run time"'):
        task_of(path)
    assert solved(path, 1, duration="Run time").best == 60
    assert solved(path, 1, duration="Setup time + Run time").best == 62
    table, task = read_table(path), "Schedule jobs on machines"
    assert first_roles(table, task, {}) == ["Job", "Machine", "Ignore", "Ignore"]
    roles = first_roles(table, task, {"duration": "Setup time + Run time"})
    assert settings_for(table, task, roles, [])["duration"] == "Setup time + Run time"


def test_a_start_time_is_no_duration(file):
    path = file("Job,Machine,Start time,Minutes / A,Saw,480,30 / B,Saw,540,20")
    assert solved(path, 1).best == 50


def test_a_job_may_be_named_once(file):
    result = solved(
        file("Job,Machine,Hours / A,Saw,3 / ,Drill,2 / ,Paint,4 / B,Drill,4 / ,Saw,1 / ,Paint,2"), 1
    )
    assert result.best == 11 and "belongs to the job above it" in reading(result)
    with pytest.raises(gadesk.InputError, match="row 4, column 'Job': is empty"):
        task_of(file("Job,Machine,Hours / A,Saw,3 / A,Drill,2 / ,Drill,4 / B,Saw,1", "gap.csv"))


def test_the_columns_of_a_matrix_show_their_use(file):
    table = read_table(file(",A,B,C,Demand / A,0,1,9,5 / B,1,0,2,7 / C,9,2,0,2"))
    roles = first_roles(table, "Tour places by a matrix of distances", {})
    assert roles == ["Name", "Distances", "Distances", "Distances", "Ignore"]


def test_a_first_row_that_may_be_distances_or_place_numbers_is_asked_about(tmp_path):
    (tmp_path / "m.csv").write_text(",3,9,4,7\n3,,2,9,8\n9,2,,3,6\n4,9,3,,5\n7,8,6,5,\n")
    with pytest.raises(gadesk.InputError, match="header=no"):
        gadesk.run(tmp_path / "m.csv")
    for header, places in (("no", 5), ("yes", 4)):
        problem = {"kind": "tsp", "file": tmp_path / "m.csv", "header": header}
        assert len(gadesk.run({"problem": problem, "stop": {"generations": 1}}).solution) == places
