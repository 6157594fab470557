"""Files of bare numbers are read in the one layout that they fit, or asked about."""

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.core.errors import AmbiguityError
from gadesk.storage.opening import open_session
from gadesk.storage.recognition import TABLE, kind_of
from gadesk.storage.saving import save_session
from gadesk.storage.sources import open_source
from tests.problems.files import (
    CITIES,
    ITEMS,
    MACHINES,
    TIMES,
    VALUES,
    WEIGHTS,
    counted_off,
    csv,
    every_choice,
    lines,
    reading,
    solved,
    task_of,
    written,
)

LIMITS = [
    [12, 0, 40, 0, 18, 29, 52, 5, 39, 31, 7, 50],
    [50, 28, 56, 36, 54, 57, 34, 16, 8, 33, 11, 45],
    [55, 14, 33, 2, 10, 22, 53, 58, 38, 35, 34, 3],
]
CAPACITIES = [141, 214, 178]
SHOP_LINES = [np.column_stack(job).ravel() for job in zip(np.array(MACHINES) - 1, TIMES, strict=True)]


def or_library(optimum=447):
    return lines([12, 3, optimum], VALUES[:7], VALUES[7:], *LIMITS, CAPACITIES)


def pisinger(capacity=140, optimum=425):
    rows = [(*row, 0) for row in counted_off(ITEMS)]
    return csv("knapPI_1_12_100_1", "n 12", f"c {capacity}", f"z {optimum}", "time 0.00", *rows, "-----", "")


def taillard(times=TIMES):
    head = "Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound"
    return lines(head, [4, 4, 111222333, 444555666, 187, 150], "Times", *times, "Machines", *MACHINES)


def joined_shop(name, rows):
    about = ["+++++", f"instance {name}", "+++++", "Somebody's 4x4 instance (Table 1, instance 5)"]
    return lines(*about, [len(rows), 4], *rows)


FILES = {
    "two rows": (lines([12, 140], VALUES, WEIGHTS), 425),
    "two rows, wrapped": (lines([12], [140], VALUES[:7], VALUES[7:], WEIGHTS[:7], WEIGHTS[7:]), 425),
    "two rows, with headings": (lines([12, 140], "Weights:", WEIGHTS, "Profits:", VALUES), 425),
    "capacity first": (lines([140, 12], *ITEMS), 425),
    "capacity last": (lines([12], *counted_off(ITEMS, 0), [140]), 425),
    "OR-Library": (or_library(), 447),
    "OR-Library, a false optimum": (or_library(9999), 447),
    "OR-Library's second layout": (lines("3 12 // limits, items", VALUES, CAPACITIES, *LIMITS, [447]), 447),
    "Pisinger": (pisinger(), 425),
    "Pisinger, a false optimum": (pisinger(optimum=3), 425),
    "Taillard": (taillard(), 187),
    "Taillard, bare": (lines([4, 4], *TIMES, *MACHINES), 187),
    "job lines": (lines([4, 4], *SHOP_LINES), 187),
    "skips": ("3 3\n0 4 1 2 2 3\n0 2 2 2 1 5\n1 3 2 4\n", 13),
    "counted cities": (lines([11], *CITIES), 3035.01),
    "counted and numbered cities": (lines("11 towns", [11], *counted_off(CITIES)), 3035.01),
    "lower triangle": ("0\n5 0\n4 3 0\n3 4 5 0\n", 14),
    "counted upper triangle": ("4\n0 5 4 3\n0 3 4\n0 5\n0\n", 14),
    "counted matrix": ("4\n0 5 4 3\n5 0 3 4\n4 3 0 5\n3 4 5 0\n", 14),
}


def test_the_knapsacks_have_these_optima():
    choices = every_choice(12)
    worth = choices @ VALUES
    assert worth[choices @ WEIGHTS <= 140].max() == 425
    assert worth[(choices @ np.transpose(LIMITS) <= CAPACITIES).all(axis=1)].max() == 447


@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_read_however_it_is_saved(name, tmp_path):
    text, best = FILES[name]
    path = written(tmp_path, "file.txt", text)
    assert solved(path, 3).best == pytest.approx(best, abs=0.005)
    data = task_of(path).data
    for suffix, separator, encoding in (
        ("csv", ",", "utf-8-sig"),
        ("csv", ";", "cp1252"),
        ("dat", "\t", "utf-16"),
    ):
        other = tmp_path / f"other.{suffix}"
        other.write_text(
            "Größe\n\n" + text.replace(",", " ").replace(" ", separator), encoding, newline="\r\n"
        )
        # Named as a table, that layout could be a coincidence, and is asked about.
        again = task_of(other, **({"layout": "pairs"} if name == "capacity first" else {})).data
        assert all(np.array_equal(again[array], data[array]) for array in data.keys() - {"reading"})


@pytest.mark.parametrize(
    ("text", "array", "second"),
    [
        ("2\n" + or_library() + or_library().replace("141", "99"), "capacity", [99, 214, 178]),
        (pisinger() + pisinger(77), "capacity", [77]),
        (taillard() + taillard(TIMES[::-1]), "durations", TIMES[::-1]),
        (
            "These are 2 instances, from\n1988 and later.\n"
            + joined_shop("a", SHOP_LINES)
            + joined_shop("b", SHOP_LINES[:3]),
            "durations",
            TIMES[:3],
        ),
    ],
)
def test_one_of_several_instances_is_picked(text, array, second, tmp_path):
    path = written(tmp_path, "many.txt", text)
    assert "This is instance 1 of 2; the setting instance picks another." in task_of(path).reading()
    assert task_of(path, instance=2).data[array].tolist() == second
    with pytest.raises(gadesk.InputError, match="holds 2 instances, so there is no instance 3"):
        task_of(path, instance=3)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("Oslo 1 2\nRiga 4 1\nRome 3 9\nKyiv 7 5\n", ["kind=tsp", "kind=symbolic_regression"]),
        (lines(*CITIES), ["layout=cities", "kind=symbolic_regression"]),
        (lines(*counted_off(CITIES)), ["layout=numbered_cities", "kind=symbolic_regression"]),
        (lines(*([number] for number in [12, 140, *VALUES, *WEIGHTS])), ["layout=pairs", "layout=rows"]),
        ("2 4\n0 3 1 2\n1 1 2 1\n", ["layout=rows", "layout=job_lines"]),
        (csv(["x", "y"], [12, 140], *ITEMS), ["layout=pairs", "kind=symbolic_regression"]),
    ],
)
def test_each_reading_of_an_ambiguous_file_is_named_and_can_be_picked(text, settings, tmp_path):
    path = written(tmp_path, "numbers.txt", text)
    with pytest.raises(AmbiguityError) as raised:
        gadesk.run(path)
    assert len(raised.value.readings) == len(settings)
    for setting, offered in zip(settings, raised.value.readings, strict=True):
        assert f"problem.{setting} to read it as" in str(raised.value)
        assert task_of(path, **dict([setting.split("=")])).problem.kind == offered.settings["kind"]


@pytest.mark.parametrize("rows", [CITIES, counted_off(CITIES)])
def test_a_plain_list_is_toured_once_the_kind_is_given(rows, tmp_path):
    assert solved(written(tmp_path, "c.txt", lines(*rows)), kind="tsp").best == pytest.approx(
        3035.01, abs=0.005
    )


@pytest.mark.parametrize("between", ["\t", " "])
def test_years_and_sales_are_a_table(between, tmp_path):
    rows = [(year, 100 + 7 * (year - 2001)) for year in range(2001, 2021)]
    assert kind_of(written(tmp_path, "years.txt", lines(["year", "sales"], *rows, between=between))) == TABLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines([12], *CITIES), "line 12: the file has 11 cities, but its first line says 12"),
        (lines([12, 140], *ITEMS[:-1]), "its first line does not count the 11 below"),
        (lines([12, 140], *ITEMS[:-1], "95 5O"), "line 13: '5O' is not a number"),
        (lines([4, 4], *SHOP_LINES[:3]), "line 4: the file has 3 lines of jobs"),
        (or_library().replace(" 178", ""), "line 7: the file ends before the last of the 3 capacities"),
        (pisinger().replace("n 12", "n 13"), "there are 12 items, but line 2 says 13"),
        (taillard().replace("4 3 2 1", "4 3 2 2"), "each job must name each of the 4 machines once"),
    ],
)
def test_a_damaged_file_is_not_taken_for_something_else(text, message, tmp_path):
    with pytest.raises(gadesk.InputError, match=message):
        gadesk.run(written(tmp_path, "damaged.txt", text))


def test_how_a_file_was_read_is_in_the_result_and_outlives_the_file(tmp_path):
    path = written(tmp_path, "shop.txt", taillard())
    said = reading(solved(path, 0))
    assert said.startswith("Read as a job shop with 4 jobs, 4 machines and 16 operations (Taillard's")
    assert "on lines 2, 4 to 7 and 9 to 12" in said and "holding text: lines 1, 3 and 8" in said
    save_session(open_source(path), tmp_path / "s.gadesk")
    path.unlink()
    assert " ".join(open_session(tmp_path / "s.gadesk").active.run.recipe.task.reading()) == said


def test_the_command_says_how_it_read_a_file(tmp_path, capsys):
    path = written(tmp_path, "items.txt", lines([140, 12], *ITEMS))
    assert main(["run", str(path), "--set", "stop.generations=1"]) == 0
    assert "The capacity comes before the number of items." in capsys.readouterr().out
