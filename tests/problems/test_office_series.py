"""Series as offices keep them, and predictions that go back into a workbook."""

import math
import zipfile
from calendar import month_abbr
from datetime import date, timedelta

import numpy as np
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from gadesk.cli import main
from gadesk.readers.table_reading import read_table
from gadesk.readers.workbook_copy import with_column
from gadesk.workbench.table_roles import first_roles, first_task, settings_for
from tests.problems.files import csv, task_of, written

SALES = [round(100 + 2 * k + 20 * math.sin(k * math.pi / 6)) for k in range(60)]
MONTHS = [(2020 + k // 12, k % 12 + 1, SALES[k]) for k in range(48)]
LAYOUTS = {
    "two columns": csv("Year,Month,y", *MONTHS),
    "merged years": csv("Year,Month,y", *((y if m == 1 else "", month_abbr[m], s) for y, m, s in MONTHS)),
    "months alone": csv("Month,y", *((month_abbr[m], s) for _, m, s in MONTHS)),
    "months across": csv(["Year", *month_abbr[1:]], *([2020 + k, *SALES[12 * k :][:12]] for k in range(4))),
    "years across": csv(
        "Month,2020,2021,2022,2023", *([month_abbr[m + 1], *SALES[m:48:12]] for m in range(12))
    ),
    "date and time": csv(
        "Date,Time,y", *((f"2024-01-0{1 + k // 24}", f"{k % 24}:00", SALES[k]) for k in range(48))
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_time_in_several_columns_is_offered_as_a_forecast(layout, tmp_path):
    path = written(tmp_path, "s.csv", LAYOUTS[layout])
    table = read_table(path)
    job = first_task(table, {})
    for task in (task_of(path), task_of(path, **settings_for(table, job, first_roles(table, job, {}), []))):
        assert task.data["series"].tolist() == SALES[:48]
        assert task.forecaster.season == (24 if layout == "date and time" else 12)


def test_a_fiscal_year_with_a_gap_keeps_its_order(tmp_path):
    rows = [(2020 + k // 12, month_abbr[(k + 3) % 12 + 1], SALES[k]) for k in range(48) if k != 14]
    data = task_of(written(tmp_path, "s.csv", csv("Year,Month,y", *rows))).data
    assert data["gaps"].tolist() == [14] and data["series"].tolist() == SALES[:48]


def test_several_rows_a_month_are_no_series(tmp_path):
    rows = [(year, month, sales + k) for year, month, sales in MONTHS for k in range(2)]
    assert task_of(written(tmp_path, "s.csv", csv("Year,Month,y", *rows))).forecaster is None


@pytest.mark.parametrize("gaps", [[20], [3, 30, 31, 41], [46]])
def test_a_series_with_gaps_is_forecast_from_the_values_that_it_has(gaps, tmp_path):
    rows = [
        (f"{y}-{m:02}", "" if k in gaps else s) for k, (y, m, s) in enumerate(MONTHS) if k not in gaps[::2]
    ]
    path = written(tmp_path, "s.csv", csv("Month,y", *rows))
    task = task_of(path)
    periods = task.data["inputs"][0].astype(int) - 1
    assert not {*periods, *(periods - 1), *(periods - 12)} & set(gaps)
    assert task.data["targets"].tolist() == [SALES[k] for k in periods]

    def model(inputs):
        return inputs[2] + 24

    assert task.forecaster.future(model).tolist() == SALES[48:]
    assert task.forecaster.past(model, 8).tolist() == task.data["targets"][-8:].tolist()
    task.problem.check_data(task.data)


def test_a_gap_is_estimated_without_looking_ahead(tmp_path):
    days = [date(2024, 1, 1) + timedelta(k) for k in range(60) if k % 7 < 5 and k != 21]
    values = np.arange(len(days)) % 5
    tasks = [
        task_of(
            written(
                tmp_path,
                f"{bump}.csv",
                csv("Day,y", *zip(days, values + bump * (np.arange(len(days)) >= 15), strict=True)),
            )
        )
        for bump in (0, 100)
    ]
    assert [task.data["gaps"].tolist() for task in tasks] == [[15], [15]]
    assert tasks[0].data["series"][15] == tasks[1].data["series"][15]
    assert "no value for 1 period: 2024-01-22" in " ".join(tasks[0].reading())


def test_a_column_of_ticks_costs_no_rows(tmp_path):
    rows = [(k * 7 % 11, "x" if k % 3 else "", k) for k in range(20)]
    data = task_of(written(tmp_path, "t.csv", csv("a,checked,y", *rows))).data
    assert data["columns"].tolist() == ["a"] and len(data["targets"]) == 20


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "From the rig")
        page = book.add_worksheet("Data")
        page.write_row(1, 1, ["when", "a"])
        for row in (2, 3, 4):
            page.write(row, 1, date(2024, 1, row), book.add_format({"num_format": "d mmm yy"}))
            page.write_formula(row, 2, f"={row}+1", value=row + 1)
        page.write_formula(3, 3, '=""', value="")
    return tmp_path / "new.xlsx"


def rows_of(source, sheet):
    return CalamineWorkbook.from_path(source).get_sheet_by_name(sheet, load_merged_cells=False).to_python()


def test_a_workbook_gets_its_predictions_and_loses_nothing(workbook, tmp_path):
    table = written(tmp_path, "t.csv", csv("a,y", *((a, 2 * a) for a in (1, 7, 3, 9, 4, 12, 5, 8))))
    out = tmp_path / "out.xlsx"
    main(["run", str(table), "--set", "stop.generations=1", "--predict", str(workbook), str(out)])
    rows = rows_of(out, "Data")
    assert [row[:-1] for row in rows] == [[*row, ""][:3] for row in rows_of(workbook, "Data")]
    assert [row[-1] for row in rows] == ["predicted y", *map(pytest.approx, (6, 8, 10))]
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(out) as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
        assert changed <= {"xl/workbook.xml", "xl/worksheets/sheet2.xml"}
        assert new.read("xl/worksheets/sheet2.xml").count(b"<f>") == 4


def test_a_workbook_of_another_format_keeps_every_sheets_values(workbook, tmp_path):
    source = workbook.rename(tmp_path / "new.xlsm")
    (tmp_path / "out.xlsx").write_bytes(with_column(source, "Data", 3, {2: "p", 3: 1.5}))
    assert rows_of(tmp_path / "out.xlsx", "Read me") == rows_of(source, "Read me")
    assert rows_of(tmp_path / "out.xlsx", "Data")[1] == [date(2024, 1, 2), 3, 1.5]


def test_a_sessions_table_is_found_in_its_own_folder(tmp_path, capsys):
    for name in ("data", "work"):
        (tmp_path / name).mkdir()
    places = written(tmp_path / "data", "p.csv", "name,x,y\na,0,0\nb,3,4\nc,5,1\nd,9,9\n")
    session = str(tmp_path / "work" / "s.gadesk")
    main(["run", str(places), "--set", "stop.generations=1", "--save", session])
    assert b"/data" not in zipfile.ZipFile(session).read("session.json")
    main(["run", session])
    assert "has changed" not in capsys.readouterr().err
    places.write_text(places.read_text() + "e,2,7\n")
    main(["run", session])
    assert f"problem.file={places}" in capsys.readouterr().err
