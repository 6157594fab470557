"""Data frames and arrays in the place of a table's file."""

import gc
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gadesk
from gadesk.engine.resolve import resolve
from gadesk.scripting.sources import settings_of

RNG = np.random.default_rng(1)
FRAME = pd.DataFrame({"a": RNG.normal(size=40), "b; c": RNG.uniform(1e-9, 2e-9, 40), "kind": list("uv") * 20})
FRAME["y"] = 3 * FRAME["a"] + (FRAME["kind"] == "u")
PLACES = pd.DataFrame({"x": [0, 3, 3, 0, 1.5], "y": [0, 0, 4, 4, 0]}, index=list("ABCDE"))
ITEMS = pd.DataFrame({"item": list("pqrs"), "worth": [5, 4, 3, 1], "kg": [4, 3, 2, 1]})
JOBS = pd.DataFrame({"job": list("AABB"), "machine": list("mnnm"), "duration": [3, 2, 2, 4]})


def data_of(problem):
    settings, _source = settings_of({"problem": problem}, None)
    return {name: array for name, array in resolve(settings).task.data.items() if name != "reading"}


def fitted(table, **problem):
    problem = {"kind": "neural_network", "table": table, **problem}
    return gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 2}})


FORMS = {
    "pandas": lambda frame: frame,
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "lazy": lambda frame: pl.LazyFrame(frame.to_dict("list")),
    "columns": lambda frame: frame.to_dict("list"),
    "records": lambda frame: frame.to_dict("records"),
    "structured": lambda frame: frame.to_records(index=False),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("frame", "problem"),
    [
        (FRAME, {"kind": "symbolic_regression"}),
        (PLACES.reset_index(names="place"), {"kind": "tsp"}),
        (ITEMS, {"kind": "knapsack", "value": "worth", "limits": ["kg <= 5"]}),
        (JOBS, {"kind": "job_shop"}),
    ],
)
def test_every_form_gives_the_data_of_the_file(form, frame, problem, tmp_path):
    frame.to_csv(tmp_path / "table.csv", index=False)
    expected = data_of(problem | {"file": tmp_path / "table.csv"})
    np.testing.assert_equal(data_of(problem | {"table": FORMS[form](frame)}), expected)


def test_numbers_arrive_exactly_and_the_numbers_of_rows_are_no_input():
    data = data_of({"table": FRAME.sample(frac=1, random_state=1), "target": "y"})
    assert set(data["columns"]) == {"a", "b; c", "kind"}
    assert sorted(data["inputs"][1]) == sorted(FRAME["b; c"])


def distances(places):
    return np.hypot(*(places[:, None] - places).T)


@pytest.mark.parametrize(
    "table",
    [
        PLACES,
        PLACES.to_numpy(),
        PLACES.to_numpy().tolist(),
        distances(PLACES.to_numpy()),
        pd.DataFrame(distances(PLACES.to_numpy())),
        pd.DataFrame(distances(PLACES.to_numpy()), PLACES.index, PLACES.index),
    ],
)
def test_places_and_distances(table):
    recipe = {"seed": 1, "problem": {"kind": "tsp", "table": table}, "algorithm": {"preset": "textbook"}}
    assert gadesk.run(recipe, stop={"generations": 5}).best == 14


def test_a_series_with_dates_is_forecast(tmp_path):
    sales = pd.Series(np.arange(48.0) % 12 + 100, pd.date_range("2020-01-01", periods=48, freq="MS"))
    sales.rename("sales").rename_axis("date").to_csv(tmp_path / "sales.csv")
    expected = data_of({"kind": "symbolic_regression", "file": tmp_path / "sales.csv"})
    np.testing.assert_equal(data_of({"table": sales.rename("sales")}), expected)
    assert data_of({"table": sales})["series"].tolist() == sales.tolist()


def test_predictions_line_up_with_the_new_rows(tmp_path):
    result = fitted(FRAME)
    FRAME.to_csv(tmp_path / "new.csv", index=False)
    expected = result.predict(tmp_path / "new.csv")
    for form in FORMS.values():
        assert result.predict(form(FRAME[["kind", "b; c", "a"]])) == expected
    assert result.predict(FRAME.to_numpy()[:, :3]) == result.predict(FRAME.to_numpy()) == expected

    assert result.predict(FRAME.iloc[3]) == pytest.approx(expected[3:4])
    with pytest.raises(gadesk.InputError, match=r"unknown column 'b; c'; choose from a$"):
        result.predict(FRAME[["a"]])

    gaps = FRAME.head(6).convert_dtypes()
    gaps.loc[[0, 5]] = pd.NA
    gaps.loc[2, "kind"] = "w"
    with pytest.warns(UserWarning, match="of the table, since 'w'"):
        assert result.predict(gaps) == pytest.approx([None, expected[1], None, *expected[3:5], None])


def test_an_array_has_its_target_last():
    array = FRAME[["a", "b; c", "y"]].to_numpy()
    named, bare = fitted(FRAME[["a", "b; c", "y"]]), fitted(array)
    assert bare.predict(array[:1, :2]) == named.predict(FRAME.head(1))
    with pytest.raises(gadesk.InputError, match="has 1 column without names"):
        bare.predict(array[0, :2])


@pytest.mark.parametrize("labels", [[False, True], [3, 7], ["no", "yes"]])
def test_classes_come_back_as_they_went_in(labels):
    frame = pd.DataFrame({"a": FRAME["a"], "label": [labels[int(each > 0)] for each in FRAME["a"]]})
    predicted = pickle.loads(pickle.dumps(fitted(frame, predicts="class"))).predict(frame)
    assert {repr(each) for each in predicted} <= set(map(repr, labels))


def test_the_table_lasts_as_long_as_what_repeats_the_run(tmp_path):
    result = fitted(FRAME)
    result.save(tmp_path / "fit.gadesk")
    recipe, best = result.recipe, result.best
    path = Path(recipe["problem"]["file"])
    del result
    assert gadesk.run(recipe).best == best
    del recipe
    gc.collect()
    assert not path.parent.exists()
    assert gadesk.run(tmp_path / "fit.gadesk").best == best


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME.head(0), "^the table: is empty"),
        (np.zeros((2, 2, 2)), "not the shape"),
        ([[1, 2], [3]], "rows of different lengths, 1 and 2"),
        (7, "must be a data frame"),
        (FRAME.assign(y=[*FRAME["y"][1:], "oops"]), "^the table, row 41, column 'y'"),
    ],
)
def test_mistakes_are_named(table, message):
    with pytest.raises(gadesk.InputError, match=message):
        fitted(table, target="y")


@pytest.mark.parametrize("start", [PLACES[1:2], PLACES.loc["B"], pl.DataFrame({"y": [0], "x": [3]})])
def test_a_frame_gives_starting_solutions_by_name(start):
    problem = {"variables": [{"name": name, "low": 0, "high": 9} for name in "yx"], "start": start}
    assert gadesk.run({"problem": problem}, len, stop={"calls": 1}).solution == {"x": 3, "y": 0}
