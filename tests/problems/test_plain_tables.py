"""Headings that leave the order open, and tables that are plainly places or shops."""

import pytest

import gadesk
from gadesk.core.errors import AmbiguityError
from gadesk.readers.table_reading import read_table
from gadesk.storage.recognition import problem_of
from gadesk.workbench.table_roles import first_roles, first_task, settings_for
from tests.problems.files import solved, task_of

PAIRS = "5 10 / 4 40 / 6 30 / 3 50"


def as_previewed(path):
    table = read_table(path)
    task = first_task(table, {})
    return task_of(path, **settings_for(table, task, first_roles(table, task, {}), []))


@pytest.mark.parametrize(
    "items", [f"a b / {PAIRS}", f"# cost price / {PAIRS}", "id a b / 1 5 10 / 2 4 40 / 3 6 30 / 4 3 50"]
)
def test_a_heading_that_leaves_the_order_open_is_asked_about(items, file):
    path = file(f"4 10 / {items}", "k.txt")
    with pytest.raises(AmbiguityError, match=r"on line 2 does not say.*layout=weights_first") as caught:
        task_of(path)
    assert [solved(path, 2, **each.settings).best for each in caught.value.readings] == [5, 90]


def test_without_a_heading_the_weights_come_first_only_on_request(file):
    path = file(f"My problem / 4 10 / {PAIRS}", "k.txt")
    assert (solved(path, 2).best, solved(path, 2, layout="weights_first").best) == (5, 90)


@pytest.mark.parametrize(
    "text",
    [
        "Ort;Breitengrad;Längengrad / A;51,5;-0,12 / B;48,85;2,35 / C;40,4;-3,7",
        "Ciudad,Longitud,Latitud / A,-0.12,51.5 / B,2.35,48.85 / C,-3.7,40.4",
        'Name,Coordinates / A,"51.5, -0.12" / B,"48.85, 2.35" / C,"40.4,-3.7"',
        "Lon/Lat;Name / (-0,12 51,5);A / (2,35 48,85);B / (-3,7 40,4);C",
    ],
)
def test_places_are_known_by_their_coordinates(text, file):
    for task in (task_of(file(text)), as_previewed(file(text))):
        assert task.goals[0].name == "Tour length (km)" and task.data["names"].tolist() == ["A", "B", "C"]
        assert task.data["table"].ravel() == pytest.approx([51.5, -0.12, 48.85, 2.35, 40.4, -3.7])


def test_a_cell_without_both_coordinates_is_refused(file):
    with pytest.raises(gadesk.InputError, match="'soon' is not two coordinates"):
        task_of(file("Name,GPS / A,51.5 1 / B,48.8 2 / C,40.4 3 / D,soon"))


@pytest.mark.parametrize("machines", ["Saw,Drill,Paint", "M1,M2,M3", "Machine 1,Machine 2,Machine 3"])
def test_a_column_of_times_for_each_machine_is_a_flow_shop(machines, file):
    path = file(f"Job,{machines},Due / A,3,2,4,20 / B,1,,2,30 / C,5,1,7,25")
    for task in (task_of(path), as_previewed(path)):
        assert task.data["machine_names"].tolist() == machines.split(",")
        assert task.data["machines"][1, :2].tolist() == [0, 2]
        assert task.data["durations"][[0, 2]].tolist() == [[3, 2, 4], [5, 1, 7]]


@pytest.mark.parametrize("header", ["Job,Age,Salary", "Teil,Breite,Länge"])
def test_other_measurements_are_still_fitted(header, file):
    assert problem_of(read_table(file(f"{header} / A,31,20 / B,45,34 / C,28,19"))) == "symbolic_regression"
