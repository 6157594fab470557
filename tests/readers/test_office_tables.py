"""Tables as offices keep them."""

from datetime import date, datetime, time

import numpy as np
import pytest
import xlsxwriter

from gadesk import InputError
from gadesk.readers.dates import date_text
from gadesk.readers.table_reading import read_table


@pytest.fixture
def read(tmp_path):
    def table(text, **settings):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "t.csv", **settings)

    return table


@pytest.fixture
def column(read):
    def first(cells, **settings):
        return read("v;w\n" + "".join(f"{cell};1\n" for cell in cells.split("|")), **settings).columns[0]

    return first


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1%|12.5 %|-3%|(4%)|0", [0.01, 0.125, -0.03, -0.04, 0]),
        ("1,5 %|20 %", [0.015, 0.2]),
        ("1,200.50|(1,234.50)|7-|-", [1200.5, -1234.5, -7, np.nan]),
        ("$1,320.20|($5.00)|$(6.00)|-$7|$-8|$ -|9", [1320.2, -5, -6, -7, -8, 0, 9]),
        ("1.234,50 €|(2,00 €)|−3 €", [1234.5, -2, -3]),
        ("CHF 1'200.50|CHF 3", [1200.5, 3]),
        ("250 g|500g|n/a|#DIV/0!", [250, 500, np.nan, np.nan]),
        ("-1.5 °C|2e1 °C", [-1.5, 20]),
        ("3 m/s|4 m/s", [3, 4]),
        ("8:30|12:15 AM|1:00:36 pm|26:00", [8.5, 0.25, 13.01, 26]),
    ],
)
def test_amounts_are_numbers(cells, numbers, column):
    np.testing.assert_allclose(column(cells).numbers(), numbers)


@pytest.mark.parametrize(
    "cells", ["1st|2nd|3rd", "1A|1B|2A", "r1|r2|r3", "LOT 1|LOT 2", "18-25|26-35", "2018-19|2019-20"]
)
def test_labels_stay_text(cells, column):
    assert column(cells).kind == "text"


@pytest.mark.parametrize(
    ("cells", "moment"),
    [
        ("2024-02-01|2024-03-01", "2024-02-01"),
        ("2024/2/1|2024-03-01", "2024-02-01"),
        ("01/02/2024|13/02/2024", "2024-02-01"),
        ("2/1/24|2/13/24", "2024-02-01"),
        ("01.02.2024|02.02.2024", "2024-02-01"),
        ("1-Feb-24|2-Feb-24", "2024-02-01"),
        ("Thursday, February 1st, 2024|Mar 3, 2024", "2024-02-01"),
        ("Feb-24|Mar-24", "2024-02-01"),
        ("2024-02|2024-03", "2024-02-01"),
        ("2024 Q2|Q3 2024", "2024-04-01"),
        ("2021-W01|2021-W02", "2021-01-04"),
        ("2024-02-01 13:30:05|2024-02-01 14:00:00", "2024-02-01 13:30:05"),
        ("2024-02-01T13:30:00+01:00|2024-02-01T14:00:00Z", "2024-02-01 12:30:00"),
        ("2/1/2024 1:30 PM|2/21/2024", "2024-02-01 13:30:00"),
    ],
)
def test_dates_are_numbers(cells, moment, column):
    assert date_text(column(cells).numbers()[0]) == moment


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("01/01/2024|02/01/2024", "row 3, column 'v': '02/01/2024' could .* set dates to day_first or month"),
        ("24-01-15|24-01-16", "year_first"),
        ("2024-02-28|2024-02-29|2024-02-30", "row 4, column 'v': '2024-02-30' is not a date"),
        ("13/01/2024|14/01/2024|01/15/2024", "'01/15/2024' is not a date"),
        ("250 g|500 g|1 kg", "'1 kg' is not a number in g"),
        ("$5|$6|€7", "'€7' is not a number in \\$"),
        ("5|6|(7", "'\\(7' is not a number"),
        ("1.500|2.500", "may be decimal or thousands"),
    ],
)
def test_a_doubt_is_named(cells, message, column):
    with pytest.raises(InputError, match=message):
        column(cells).numbers()


def test_the_setting_settles_day_and_month(column):
    for order, moment in (("day_first", "2024-01-02"), ("month_first", "2024-02-01")):
        assert date_text(column("02/01/2024|03/01/2024", dates=order).numbers()[0]) == moment


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("# rig 2, day 3, warm\nx,z,y\n1,2,3\n4,5,6\n", {"a comment": [1]}),
        ("x,z,y\n#bad,9,9\n1,2,3\n// a; b; c\n4,5,6\n#bad,9,9\n", {"a comment": [2, 4, 6]}),
        ('# a 5" pipe\nx,z,y\n1,2,3\n4,5,6\n', {"a comment": [1]}),
        ("# made by the rig\n# x z y\n1 2 3\n4 5 6\n", {"a comment": [1]}),
        ("x,z,y\n1,2,3\nMay total,2,3\n4,5,6\nSubtotal,5,6\n", {"a total or average": [3, 5]}),
        ("#x,z,y\n1,2,3\n4,5,6\n", {}),
        ("x,z,y\n1,2,3\nx,z,y\n4,5,6\n", {"a repeat of the header": [3]}),
        (
            "Sales\nx,z,y\nm,s,kg\n1,2,3\n4,5,6\nTotal,7,9\nMean,3.5,4.5\n\nSource: the rig\n",
            {
                "a title": [1],
                "a row of units": [3],
                "a total or average": [6, 7],
                "a note below the table": [9],
            },
        ),
    ],
)
def test_rows_that_are_no_data_are_left_out_with_a_reason(text, skipped, read):
    table = read(text)
    assert {each.name: each.numbers().tolist() for each in table.columns} == {
        "x": [1, 4],
        "z": [2, 5],
        "y": [3, 6],
    }
    assert {reason: rows.tolist() for reason, rows in table.skipped.items()} == skipped
    assert all(reason in table.how_read for reason in skipped)


@pytest.mark.parametrize(
    "text",
    [
        "#,y\n1,5\n2,6\n3,7\n",
        "no,y\n#1,5\n#2,6\n#3,7\n",
        "a,y\n1,5\n#N/A,6\n3,7\n",
        "a,y\naverage,5\nlow,6\naverage,7\n",
    ],
)
def test_rows_that_only_look_like_comments_or_totals_are_kept(text, read):
    assert read(text).column("y", "").numbers().tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("when,y\n2024-01-01 10:00:00,5\n2024-01-01 11:00:00,6\n", ["when", "y"]),
        ("count,y\n1 200,5\n2 300,6\n", ["count", "y"]),
        ("First month\nJan 2027\nFeb 2027\n", ["First month"]),
        ("region,2019,2020\nNorth,1,2\nSouth,3,4\n", ["region", "2019", "2020"]),
    ],
)
def test_the_header_and_the_separator_are_found(text, names, read):
    table = read(text)
    assert ([column.name for column in table.columns], len(table)) == (names, 2)


def test_letter_case_makes_no_category(column):
    site = column("NORTH|South|North|North|south")
    assert site.levels() == ["North", "South"]
    assert site.places_in(site.levels()).tolist() == [0, 1, 0, 0, 1]


def test_the_table_is_found_behind_a_hidden_sheet_and_a_cover(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        old, cover, data = map(book.add_worksheet, ("Old", "Read me", "Data"))
        cover.activate()
        old.hide()
        cover.write_row(0, 0, ["Exported on", date(2021, 11, 11)])
        data.write_row(0, 0, ["day", "at", "y"])
        for row in range(1, 10):
            old.write_row(row, 0, [row, 0])
            data.write_row(row, 0, [datetime(2024, 1, row, row - 1), None, row])
            data.write_datetime(row, 1, time(row, 30), book.add_format({"num_format": "[h]:mm"}))
    table = read_table(tmp_path / "t.xlsx")
    assert table.sheet == "Data" and "'Old' and 'Read me'" in table.how_read
    assert date_text(table.columns[0].numbers()[1]) == "2024-01-02 01:00:00"
    assert table.columns[1].numbers()[1] == 2.5
    assert read_table(tmp_path / "t.xlsx", "Old").sheet == "Old"
