"""Time, identifiers and new rows as offices write them."""

import re
from datetime import date, timedelta

import pytest
import xlsxwriter

import gadesk
from gadesk.cli import main
from gadesk.engine.resolve import load_task

NAMES = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
MONTHS = [(2020 + k // 12, k % 12 + 1) for k in range(48)]
WAVE = [0, 10, 17.3, 20, 17.3, 10, 0, -10, -17.3, -20, -17.3, -10]
SALES = [round(100 + 2 * k + WAVE[k % 12], 1) for k in range(48)]
DAYS = [date(2024, 1, 1) + timedelta(k) for k in range(200)]
FIT = ["Disc,Kg,Site,Sales"]
FIT += [f"{k}%,{k * k % 13} kg,{'NS'[k % 2]},{10 * k + k * k % 13 + 50 * (k % 2)}" for k in range(1, 25)]


def fit(path, **settings):
    problem = {"kind": "symbolic_regression", "file": path, **settings}
    return gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 2}})


def series(header, times, step=1):
    separator = ";" if ";" in header else ","
    values = [str(value).replace(".", ",") if ";" in header else value for value in SALES]
    return [
        header,
        *[f"{time}{separator}{value}" for time, value in zip(times, values, strict=False)][::step],
    ]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("header", "times", "season", "following"),
    [
        ("Year,Month,y", [f"{y},{m}" for y, m in MONTHS], 12, "2024-01-01"),
        ("Month,Year,y", [f"{NAMES[m - 1]},{y}" for y, m in MONTHS], 12, "2024-01-01"),
        ("Year,Quarter,y", [f"{2000 + k // 4},Q{k % 4 + 1}" for k in range(48)], 4, "2012-01-01"),
        ("Year,Month,Day,y", [f"{day:%Y,%m,%d}" for day in DAYS], 7, "2024-02-18"),
        ("Year,Month,y", [f"{y},{NAMES[(m + 2) % 12]}" for y, m in MONTHS], 12, "49"),
        ("Year,Week,y", [f"{2020 + (k + 30) // 52},{(k + 30) % 52 + 1}" for k in range(48)], 1, "49"),
        ("Month,y", NAMES * 4, 12, "49"),
        ("Monat;y", [f"{m:02}.{y}" for y, m in MONTHS], 12, "2024-01-01"),
        ("Period,y", [f"{y}{m:02}" for y, m in MONTHS], 12, "2024-01-01"),
        ("When,y", [f"{y}{m:02}" for y, m in MONTHS], 12, "2024-01-01"),
        ("Date,y", [f"{day:%Y%m%d}" for day in DAYS], 7, "2024-02-18"),
        ("Date,y", [day for day in DAYS if day.weekday() < 6], 6, "2024-02-26"),
        ("Date,y", [day for day in DAYS if day.weekday() in (0, 2, 4)], 3, "2024-04-22"),
    ],
)
def test_time_is_understood_in_either_direction(header, times, season, following, step, saved):
    path = saved(series(header, times, step))
    task = load_task({"kind": "symbolic_regression", "file": path, "predicts": "forecast", "horizon": 1})
    assert task.data["series"].tolist() == SALES
    assert (task.forecaster.season, task.data["periods"][-1]) == (season, following)


@pytest.mark.parametrize(
    ("header", "spelling"), [("Year,Month", "{},{}"), ("Period", "{}{:02}"), ("When", "{}{:02}")]
)
def test_the_newest_row_first_is_forecast_forwards(header, spelling, saved):
    times = [spelling.format(*each) for each in MONTHS]
    result = fit(saved(series(f"{header},y", times, -1)), predicts="forecast")
    forecast = [each["value"] for each in result.details["forecast"][:3]]
    assert forecast == pytest.approx([196, 208, 217.3], abs=0.5)
    assert result.predict(saved([header, spelling.format(2024, 2)], "new.csv")) == forecast[1:2]


@pytest.mark.parametrize("name", ["Week", "Month"])
def test_a_period_that_is_skipped_is_named(name, saved):
    lines = series(f"Year,{name},y", [f"{y},{m}" for y, m in MONTHS])
    result = fit(saved(lines[:5] + lines[6:]), predicts="forecast")
    assert re.search("no value for 1 period: (5|2020-05-01)\\.", " ".join(result.details["reading"]))


def test_a_series_without_time_names_the_remedy(saved):
    result = fit(saved(series("Label,y", [f"p{k}" for k in range(48)])), predicts="forecast")
    assert "the first row is taken for the oldest" in " ".join(result.details["reading"])


@pytest.mark.parametrize(
    ("name", "is_target"),
    [
        *((name, False) for name in ("Customer No", "Order number", "Store No.", "Bin #", "Kundennummer")),
        *((name, True) for name in ("Reynolds number", "Ambient NO", "Number of orders", "Casino")),
    ],
)
def test_a_number_that_names_a_thing_is_not_the_target(name, is_target, saved):
    path = saved([f"Qty,Amount,{name}", *(f"{k},{3 * k},{1000 + k * k * 37 % 900}" for k in range(20))])
    task = load_task({"kind": "symbolic_regression", "file": path})
    assert task.target_name == (name if is_target else "Amount")


def predicted(saved, new):
    out = new.with_name("out.csv")
    arguments = ["run", saved(FIT), "--set", "stop.generations=2", "--set", "seed=1", "--predict", new, out]
    assert main(list(map(str, arguments))) == 0
    return out.read_bytes()


def test_an_odd_row_stays_blank_and_is_named(saved, capsys):
    lines = {
        "Disc,Kg,Site": "predicted Sales",
        "10%,5 kg,S": "155",
        "10%,5 kg,W": "",
        "10%,tbd,S": "",
        "10%,5,S": "155",
        "10%,5 lb,S": "",
        "10%,,S": "",
    }
    new = saved(lines, "new.csv")
    assert predicted(saved, new).decode().splitlines() == [f"{old},{added}" for old, added in lines.items()]
    said = capsys.readouterr().err
    assert all(f"no prediction for row {row} of new.csv" in said for row in (3, 4, 6, 7))


def test_a_total_of_the_new_rows_gets_no_prediction(saved):
    result = fit(saved(FIT), inputs=["Kg"])
    with pytest.warns(UserWarning, match="row 5 of new.csv, since a total"):
        answers = result.predict(saved(["Name,Kg", "a,1", "b,5", "c,3", "Total,9"], "new.csv"))
    assert [each is None for each in answers] == [False, False, False, True]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
def test_a_table_is_written_back_in_its_encoding(encoding, saved):
    new = saved(["Disc,Kg,Site,Note", "10%,5 kg,S,Łódź"], "new.csv", encoding)
    assert predicted(saved, new) == "Disc,Kg,Site,Note,predicted Sales\n10%,5 kg,S,Łódź,155\n".encode(
        encoding
    )


def test_a_workbooks_leading_zeros_are_kept(saved, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as workbook:
        page = workbook.add_worksheet()
        page.write_row(0, 0, ["Disc", "Kg", "Site", "zip"])
        page.write_row(1, 0, [0.1, 5, "S"])
        page.write(1, 3, 501, workbook.add_format({"num_format": "00000"}))
    assert predicted(saved, tmp_path / "new.xlsx").endswith(b"0.1,5,S,00501,155\n")
