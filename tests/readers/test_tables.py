import csv

import numpy as np
import pytest

import gadesk
from gadesk.engine.resolve import load_task
from gadesk.readers.table_reading import read_table
from tests.support import optima

CLEAN = "name,size,price\nCafé,1.5,1200\nBar,2.25,\nInn,-3,40\n"
TARGETS = {"auto-mpg.data": 1, "wine.data": 1, "iris.data": 5, "yacht_hydrodynamics.data": 7}


def saved(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def run(path, generations=30, **task):
    return gadesk.run({"seed": 1, "problem": {"file": path, **task}, "stop": {"generations": generations}})


def test_public_tables_give_their_published_sizes_and_linear_fits(data):
    for path, row in optima(data, "tables").items():
        table = read_table(path)
        assert f"{len(table)}x{len(table.columns)}" == row["size"], path.name
        given = {"kind": "symbolic_regression", "file": path, "target": TARGETS.get(path.name, row["target"])}
        if path.name.startswith("ENB"):  # Its column Y2 is a second result.
            given["inputs"] = [f"X{number}" for number in range(1, 9)]
        task = load_task(given | {"predicts": "class" if "classification" in row["kind"] else "auto"})
        inputs, targets = task.data["inputs"], task.data["targets"]
        assert task.left_out()["rows_left_out"] == {"penguins.csv": 11, "auto-mpg.data": 6}.get(path.name, 0)
        if task.classes:
            assert len(task.classes) == 3
        else:
            design = np.vstack([inputs, np.ones(len(targets))]).T
            error = np.sqrt(np.mean((design @ np.linalg.lstsq(design, targets)[0] - targets) ** 2))
            assert error == pytest.approx(float(row["note"].split("RMSE ")[1].split()[0]), rel=2e-4), (
                path.name
            )


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("price\n", "price\n,m,$\n"),
        ";name;size;price\n;Café;1,50 €;$1.200\n;Bar;2,25 €;\n;Inn;-3 €;$40\n",
        CLEAN.replace("-3", "−3") + "Total,0.75,1240\n",
        "name;size;price\r\nCafé;1,5;1.200\r\nBar;2,25;\r\nInn;-3;40\r\n".encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        "Prices, in 2026\n\n" + CLEAN.replace("\n", "\n,,\n"),
        'Report;;\nname;size;price\n"Café";1.5;"1,200"\n\nBar; 2.25 ;n/a\nInn;−3;4e1\n',
        "name   size  price\nCafé   1.5   1200\nBar    2.25  ?\nInn    -3    40",
        'name,size,price\nCafé,"1,5",1 200\nBar,"2,25",NA\nInn,-3,40\n',
    ],
)
def test_tables_as_people_save_them(content, tmp_path):
    name, size, price = read_table(saved(tmp_path, content)).columns
    assert (name.name, name.kind, name.texts().tolist()) == ("name", "text", ["Café", "Bar", "Inn"])
    np.testing.assert_array_equal([size.numbers(), price.numbers()], [[1.5, 2.25, -3], [1200, np.nan, 40]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n2,3 kg\n3,4\n4,5\n5,6", "row 3, column 'y': '3 kg' is not a number"),
        ("x,y\n1,2\noops,3\n3,4\n4,5\n5,6", "row 3, column 'x': 'oops' is not a number"),
        ("x,y\n1%,2\n2%,3\n3,4\n4%,5\n", "row 4, column 'x': '3' is not a number in %"),
        ("x;y\n1;2,500\n2;3\n3;4\n4;5", "row 2: '2,500' may be decimal or thousands"),
        ("x,y\n1,2\n2,3\n3,4,5\n4,5\n5,6\n6,7\n7,8\n", "row 4: has more cells than the first row"),
        ("x,y\n1,2\n2,\n", "at least 4 complete rows"),
        ("", "is empty"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(content, message, tmp_path):
    with pytest.raises(gadesk.InputError, match=message):
        run(saved(tmp_path, content), kind="symbolic_regression")


@pytest.mark.parametrize("kind", ["symbolic_regression", "neural_network"])
def test_a_fit_is_tested_on_rows_that_it_never_saw_and_predicts_new_ones(kind, tmp_path):
    rows = "".join(f"{x},{'ab'[x % 2]},{3 * x + 40 * (x % 2)}\n" for x in range(60))
    result = run(saved(tmp_path, f"x,grade,y\n{rows}7,,1\n"), 150, kind=kind)
    assert (
        min(result.details["train_r2"], result.details["test_r2"]) > 0.97
        and result.details["rows_left_out"] == 1
    )
    first, gap = result.predict(saved(tmp_path, "Grade;x\nb;30.0\na;\n", "new.csv"))
    assert first == pytest.approx(130, abs=15) and gap is None
    with pytest.warns(UserWarning, match="row 2 of odd.csv, since 'c' in the column 'grade' did not occur"):
        assert result.predict(saved(tmp_path, "grade,x\nc,1\na,2\n", "odd.csv"))[0] is None


def test_noise_cannot_be_predicted_on_the_held_out_rows(tmp_path):
    np.savetxt(tmp_path / "n.csv", np.random.default_rng(0).random((80, 6)), delimiter=",")
    problem = {"kind": "symbolic_regression", "test_fraction": 0.5, "answer": "most_accurate"}
    details = run(tmp_path / "n.csv", 60, **problem).details
    assert details["train_r2"] > 0.5 and details["test_r2"] < 0.2


@pytest.mark.parametrize("kind", ["symbolic_regression", "neural_network"])
def test_iris_is_classified(kind, data):
    assert run(data / "tables/iris.data", 60, kind=kind).details["test_accuracy"] > 0.88


def test_places_are_toured_by_name(tmp_path):
    on_earth = gadesk.run(saved(tmp_path, "Town,Lat,Lon\nPole,90,0\nA,0,0\nB,0,90\nLost,,\n"))
    assert on_earth.best == pytest.approx(1.5 * np.pi * 6371.0088) and on_earth.details["rows_left_out"] == 1
    flat = gadesk.run(saved(tmp_path, "name,x,y\na,0,0\nb,.3,.4\nc,0,.4\nd,.3,0\n", "flat.csv"))
    assert flat.best == pytest.approx(1.4) and flat.details["route"] in (list("acbd"), list("adbc"))
    one_way = gadesk.run(saved(tmp_path, ",c,b,a\na,1,9,0\nb,9,0,1\nc,0,1,9\n", "matrix.csv"))
    assert (one_way.best, one_way.details["route"]) == (3, ["a", "c", "b"])
    for gap in ("", "0"):
        half = f",a,b,c\na,0,2,3\nb,{gap},0,4\nc,{gap},{gap},0\n"
        assert gadesk.run(saved(tmp_path, half, f"half{gap}.csv")).best == 9


def test_items_are_chosen_under_several_limits(tmp_path):
    items = np.random.default_rng(1).integers(1, 30, (14, 3))
    with (tmp_path / "items.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["what", "gain", "kg", "cost"], *([f"item {row}", *each] for row, each in enumerate(items))]
        )
    result = run(tmp_path / "items.csv", kind="knapsack", value="gain", limits=["kg <= 70", "cost <= 60,5"])
    totals = (np.arange(2**14)[:, None] >> np.arange(14) & 1) @ items
    assert result.best == totals[(totals[:, 1] <= 70) & (totals[:, 2] <= 60.5), 0].max()
    assert result.details["chosen"] == [f"item {row}" for row in np.flatnonzero(result.solution)]
