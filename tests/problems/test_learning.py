"""Fitting a table as it was meant: its columns, the rows held out, predictions and forecasts."""

import csv
import math
from datetime import date, timedelta

import numpy as np
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import gadesk
from gadesk.cli import main
from gadesk.engine.resolve import load_task

RANDOM = np.random.default_rng(3)
A, B, C = RANDOM.uniform(1, 9, (3, 160)).round(2).tolist()
NOISE = RANDOM.normal(size=160).tolist()
MONDAYS = [date(2026, 1, 5) + timedelta(weeks=week) for week in range(160)]
PLAIN = ["a,b,y", *(f"{a},{b},{2 * a + b:.2f}" for a, b in zip(A[:24], B, strict=False))]


def fit(path, generations=2, **settings):
    problem = {"kind": "symbolic_regression", "file": path, **settings}
    return gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": generations}})


def task_of(path, **settings):
    return load_task({"kind": "symbolic_regression", "file": path, **settings})


def said(result):
    return " ".join(result.details["reading"])


def predicted(table, new, out):
    arguments = ["run", table, "--set", "stop.generations=2", "--set", "seed=1", "--predict", new, out]
    assert main(list(map(str, arguments))) == 0
    return out


def months(values, layout="%Y-%m-%d"):
    days = (date(2019 + month // 12, month % 12 + 1, 1) for month in range(len(values)))
    return ["Month,Demand", *(f"{day:{layout}},{value}" for day, value in zip(days, values, strict=True))]


def test_years_are_an_input_and_no_counter(saved):
    path = saved(["year\tsales", *(f"{2001 + k}\t{100 + 7 * k}" for k in range(20))], "years.txt")
    result = gadesk.run(path)
    assert result.predict(saved(["year", "2030"], "new.csv")) == [pytest.approx(303)]


@pytest.mark.parametrize("lines", [["# rig 2, day 3, warm", *PLAIN], [*PLAIN, "#7,1,99", "#8,2,99"]])
def test_comments_are_no_data(lines, saved):
    result = fit(saved(lines))
    assert (result.details["rows"], result.solution) == (24, "2 * a + b")
    assert "left out as a comment" in said(result)


def test_percentages_and_amounts_are_fitted(saved):
    rows = [f'{k % 21}%,${a},"${1500 + 5 * (k % 21) - 30 * a:,.2f}"' for k, a in enumerate(A[:40])]
    result = fit(saved(["Discount,Price,Sales", *rows]))
    assert result.solution == "500 * Discount - 30 * Price + 1500"
    for cell in ("10%", "0.1"):
        assert result.predict(saved(["Discount,Price", f"{cell},5"], "new.csv")) == [pytest.approx(1400)]
    for row, message in (("10,$5", "needs a percent sign"), ("10%,€5", "has numbers in \\$")):
        with pytest.raises(gadesk.InputError, match=message):
            result.predict(saved(["Discount,Price", row], "odd.csv"))


def test_dates_are_an_input_and_new_ones_are_read_alike(saved):
    rows = [f"{MONDAYS[k]:%d/%m/%Y},{a},{1500 + 12 * k - 30 * a:.1f}" for k, a in enumerate(A[:40])]
    result = fit(saved(["Date,Price,Sales", *rows]))
    assert result.predict(saved(["Date,Price", "02/11/2026,5"], "new.csv")) == [pytest.approx(1866)]
    texts = {text.title: text.content for text in result._task.texts(result._genome)}
    assert "(A2-46027)" in texts["Excel"] and "Date in days since 2026-01-05" in texts["Python"]


def test_a_very_long_text_is_no_category(saved):
    rows = [f"{dose},{'a' * 10_001 if dose == 5 else 'b'},{3 * dose}" for dose in range(1, 25)]
    path = saved(["dose,site,yield", *rows])
    assert "Left out as remarks: the column 'site'" in said(fit(path))
    with pytest.raises(gadesk.InputError, match="row 6, column 'site': a category may have at most"):
        fit(path, inputs=["dose", "site"])


def test_remarks_are_not_the_target(saved):
    rows = [f"{dose},{3 * dose + 2},{'' if dose % 4 else 'redone'}" for dose in range(1, 25)]
    result = fit(saved(["dose,yield,Remarks", *rows]))
    assert (result.solution, result.details["rows"]) == ("3 * dose + 2", 24)
    assert "Left out as remarks: the column 'Remarks'" in said(result)


def test_a_row_counter_is_no_input(saved):
    rows = [f"{k},{a},{3 * math.sqrt(a) + 0.1 * NOISE[k]:.2f}" for k, a in enumerate(sorted(A[:30]))]
    result = fit(saved([",dose,response", *rows]))
    assert result.details["inputs"] == ["dose"] and "as a row counter" in said(result)
    assert result.predict(saved(["dose", "4"], "new.csv")) == [pytest.approx(6, abs=0.15)]


@pytest.mark.parametrize(
    ("name", "cell", "used"),
    [
        ("No.", lambda k: k + 1, False),
        ("customerId", lambda k: k * 7919 % 13, False),
        ("account", lambda k: f"{k * 37:06}", False),
        ("Notes", lambda k: "ab"[k % 2], False),
        ("spare", lambda k: "" if k else 1, False),
        ("Reynolds number", lambda k: 100 * k, True),
        ("Pipe ID", lambda k: k / 4, True),
        ("dose", lambda k: k, True),
        ("Y2", lambda k: k * k, True),
    ],
)
def test_which_columns_are_used_by_default(name, cell, used, saved):
    task = task_of(saved([f"{name},a,Y1", *(f"{cell(k)},{A[k]},{B[k]}" for k in range(20))]))
    assert (name in task.data["columns"], len(task.data["targets"])) == (used, 20)
    task = task_of(saved([f"a,b,{name}", *(f"{A[k]},{B[k]},{cell(k)}" for k in range(20))], "last.csv"))
    assert task.target_name == (name if used else "b")


def test_letter_case_makes_no_category(saved):
    sites = ["NORTH", *["South", "North"] * 10]
    result = fit(
        saved(["site,a,y", *(f"{s},{a},{a + 5 * (s == 'South')}" for s, a in zip(sites, A, strict=False))])
    )
    assert "'NORTH' is 'North'" in said(result) and result._task.data["levels"].tolist() == [
        "North",
        "South",
        "",
    ]
    assert result.predict(saved(["site,a", "south,1", "NORTH,1"], "new.csv")) == pytest.approx([6, 1])


def test_a_table_on_the_second_sheet_is_fitted_and_keeps_its_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Read me").write_column(0, 0, ["Exported from the rig", "on Monday"])
        page = book.add_worksheet("Data")
        page.write(0, 0, "Results")
        page.write_row(2, 0, ["zip", "a", "y"])
        for row, a in enumerate(A[:8], 3):
            page.write_row(row, 0, ["01234", a, 2 * a])
    out = predicted(tmp_path / "t.xlsx", tmp_path / "t.xlsx", tmp_path / "out.xlsx")
    rows = CalamineWorkbook.from_path(out).get_sheet_by_name("Data", load_merged_cells=False).to_python()
    assert rows[0][0] == "Results" and rows[3] == ["01234", A[0], 2 * A[0], pytest.approx(2 * A[0])]


def test_a_sales_table_is_linear_and_judged_on_its_last_weeks(saved):
    rows = [
        f"{10001 + k},{MONDAYS[k]:%d/%m/%Y},{k % 4 * 5}%,{3 * B[k]:.1f},€{A[k]},{250 + k % 3 * 250} g,"
        f"{600 + 2 * k + 45 * (k % 4) + 54 * B[k] - 60 * A[k] + 12 * NOISE[k]:.0f}"
        for k in reversed(range(156))
    ]
    result = fit(saved(["Record ID,Week,Discount,Temperature (°C),Price,Pack,Units sold", *rows]), 30)
    assert result.details["inputs"] == ["Week", "Discount", "Temperature (°C)", "Price", "Pack"]
    assert result.details["test_rmse"] < 15 and result.details["baseline_rmse"] < 15
    assert result.details["size"] <= 21 and "Pack" not in result.solution
    (learnt, _), (held_out, _) = result._task.parts
    assert learnt[0].max() < held_out[0].min() and held_out.shape[1] == 39
    shuffled = task_of(result.recipe["problem"]["file"], split="shuffled").parts
    assert shuffled[0][0][0].max() > shuffled[1][0][0].min()


def test_repeated_rows_stay_on_one_side(saved):
    result = fit(saved(["a,b,c,y", *[f"{A[k]},{B[k]},{C[k]},{NOISE[k]}" for k in range(14)] * 5]))
    (_, learnt), (_, held_out) = result._task.parts
    assert len(held_out) == 20 and not set(learnt) & set(held_out)
    assert result.details["test_r2"] < 0.2


def test_no_figure_comes_from_too_few_rows(saved):
    result = fit(saved(PLAIN[:6]))
    assert not [name for name in result.details if name.startswith(("test", "baseline"))]
    assert "No rows are held out" in said(result)


def test_classes_are_compared_with_the_commonest(saved):
    task = task_of(saved(["a,kind", *(f"{a},{'low' if a < 7 else 'high'}" for a in A)]))
    assert task.baseline["baseline_accuracy"] == np.mean(task.parts[1][1] == task.classes.index("low"))


def test_new_rows_are_read_and_written_with_the_fitted_tables_decimal_comma(saved, tmp_path):
    rows = [f"{k}.500;{k % 7},5;{2000 * k + 1000 + k % 7},5" for k in range(1, 31)]
    new = saved(["a;b", "1.500;2", "2.500;3,5"], "new.csv")
    out = predicted(saved(["a;b;y", *rows]), new, tmp_path / "out.csv")
    assert out.read_text("utf-8-sig") == "a;b;predicted y\n1.500;2;3002\n2.500;3,5;5003,5\n"
    assert fit(tmp_path / "t.csv").predict(saved(["a;b", "1.500;2", "2.500;3"], "bare.csv")) == [3002, 5003]


def test_predicting_leaves_every_other_cell_and_row(saved, tmp_path):
    lines = {
        "Orders in May": "",
        "order,zip,phone,a,b": ",predicted y",
        "9007199254740993,01234,+4912345,1.50,2": ",5",
        "# held back, for now": "",
        "": "",
        '1E5,00501,"0171, office",-3,4': ",-2",
        "12345678901234567891,n/a,,,4": ",",
        "average,,,5,5": ",15",
    }
    out = predicted(saved(PLAIN), saved(lines, "new.csv"), tmp_path / "out.csv")
    assert out.read_text("utf-8-sig").splitlines() == [line + added for line, added in lines.items()]


def test_a_monthly_series_is_forecast_and_judged_on_its_last_months(saved, tmp_path):
    truth = [200 + 2 * k + 50 * math.sin(k * math.pi / 6) for k in range(108)]
    values = [round(value + 4 * noise) for value, noise in zip(truth[:96], NOISE, strict=False)]
    result = fit(saved(months(values)))
    forecast = result.details["forecast"]
    assert [each["period"] for each in forecast] == [f"2027-{month:02}-01" for month in range(1, 13)]
    assert [each["value"] for each in forecast] == pytest.approx(truth[96:], abs=8)
    assert [each["baseline"] for each in forecast] == values[-12:]
    misses = np.subtract(values[-21:], values[-33:-12])
    assert result.details["baseline_rmse"] == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert result.details["test_rmse"] < 8
    assert result.predict(saved(["Month", "2026-12-01", "Mar 2027"], "new.csv")) == [
        None,
        forecast[2]["value"],
    ]
    with pytest.raises(gadesk.InputError, match="horizon sets how far"):
        result.predict(saved(["Month", "2028-01-01"], "far.csv"))
    assert (
        main(
            [
                "run",
                str(tmp_path / "t.csv"),
                "--set",
                "stop.generations=1",
                "--answer",
                str(tmp_path / "a.csv"),
            ]
        )
        == 0
    )
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.reader(file)) == ["Month", "Forecast of Demand", "Repeating the last season"]


@pytest.mark.parametrize("kind", ["symbolic_regression", "neural_network"])
def test_a_forecast_survives_a_session(kind, saved, tmp_path):
    table, session = saved(months(A[:40])), tmp_path / "s.gadesk"
    settings = ["--set", f"problem.kind={kind}", "--set", "seed=1", "--set", "stop.generations=2"]
    assert main(["run", str(table), *settings, "--save", str(session)]) == 0
    assert gadesk.run(session).details == fit(table, kind=kind).details


def test_a_held_out_forecast_never_sees_the_values_that_it_forecasts(saved):
    forecaster = task_of(saved(months(list(range(48)))), horizon=4).forecaster
    assert forecaster.past(lambda inputs: inputs[1], 6).tolist() == [41, 41, 41, 41, 45, 45]


@pytest.mark.parametrize(
    ("times", "season", "following"),
    [
        ([date(2020 + k // 12, k % 12 + 1, 1) - timedelta(1) for k in range(26)], 12, "2022-02-28"),
        ([f"{2020 + k // 4} Q{k % 4 + 1}" for k in range(16)], 4, "2024-01-01"),
        ([day + timedelta(k) for day in MONDAYS[:4] for k in range(5)], 5, "2026-02-02"),
        ([MONDAYS[0] + timedelta(k) for k in range(21)], 7, "2026-01-26"),
        ([f"2026-01-{1 + k // 24:02} {k % 24:02}:00" for k in range(50)], 24, "2026-01-03 02:00:00"),
        (MONDAYS[:20], 1, "2026-05-25"),
        (range(2001, 2021), 1, "2021"),
    ],
)
def test_the_periods_and_the_season_follow_from_the_dates(times, season, following, saved):
    lines = ["period,y", *(f"{time},{a}" for time, a in zip(times, A, strict=False))]
    task = task_of(saved(lines), predicts="forecast", horizon=1)
    assert (task.forecaster.season, task.data["periods"][-1]) == (season, following)


@pytest.mark.parametrize(
    ("lines", "settings", "message"),
    [
        ([*months(A[:30])[:9], *months(A[:30])[19:]], {}, "row 10, column 'Month': .* only 20 of 30 have"),
        (months(A[:20]), {"season": 12}, "needs at least 24 values"),
        (months(A[:30], "%d/%m/%Y"), {}, "set dates to day_first or month_first"),
    ],
)
def test_a_series_that_cannot_be_forecast_says_why(lines, settings, message, saved):
    with pytest.raises(gadesk.InputError, match=message):
        task_of(saved(lines), predicts="forecast", **settings)
