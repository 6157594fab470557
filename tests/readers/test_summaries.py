"""Rows that are no data, and rows that only look so."""

import pytest
import xlsxwriter

import gadesk
from gadesk.readers.table_reading import read_table
from gadesk.readers.text import read_text

HEADER = "Item,Value,Kg"
ITEMS = "tent,10,4 / stove,7,3 / rope,5,2 / lamp,4,1"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "t.csv").write_text(text.replace(" / ", "\n") + "\n", "utf-8")
        return tmp_path / "t.csv"

    return save


def packed(path):
    problem = {"kind": "knapsack", "file": path, "value": "Value", "limits": ["Kg <= 100"]}
    return gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 5}})


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (f"{ITEMS} / ,26,10", "row 6 is"),
        (f"{ITEMS} / TOTAL (4 items),26,10", "row 6 is"),
        (f"{ITEMS} / All items,26,10", "row 6 is"),
        (f"{ITEMS} / Sum of all,26,", "row 6 is"),
        (f"Total,26,10 / {ITEMS}", "row 2 is"),
        (f",26,10 / {ITEMS}", "row 2 is"),
        (f"Total,26,10 / Average,6.5,2.5 / {ITEMS}", "rows 2 and 3 are each"),
        (f"{ITEMS} / Total,26,10 / VAT,5,0 / Total incl. VAT,31,10", "rows 6, 7 and 8 are each"),
        (f"{ITEMS} / Subtotal,26,10 / VAT,5,0 / Total,31,10", "rows 6, 7 and 8 are each"),
        (f"{ITEMS} / ,26,10 / VAT,5,0 / Total,31,10", "rows 6, 7 and 8 are each"),
        (f"{ITEMS} / Average,6.5,2.5 / Max,10,4 / Min,4,1", "rows 6, 7 and 8 are each"),
        (f"{ITEMS} / Min,4,1 / Max,10,4", "rows 6 and 7 are each"),
        (f"{ITEMS} / Max,10,4 / Average,6.5,2.5", "rows 6 and 7 are each"),
        (
            "tent,10,4 / stove,7,3 / Total camp,17,7 / rope,5,2 / lamp,4,1 / Total tools,9,3 / All,26,10",
            "rows 4, 7 and 8 are each",
        ),
    ],
)
def test_summaries_are_left_out_and_named(text, rows, saved):
    result = packed(saved(f"{HEADER} / {text}"))
    assert result.best == 26
    assert f"{rows} left out as a total or average" in " ".join(result.details["reading"])


@pytest.mark.parametrize(
    "text",
    [
        f"{ITEMS} / Total Gym,30,9",
        f"{ITEMS} / Total Gym,26,9",
        f"{ITEMS} / Max,10,4",
        f"{ITEMS} / tax guide,2,1",
        f"{ITEMS} / kit,26,3",
        f"{ITEMS} / ,3,1",
        "a,1,1 / b,2,2 / c,3,3",
        "1,1,1 / 2,2,2 / 3,3,3",
        "1,1,3 / 2,1,3 / 3,2,6 / 4,4,12 / 5,8,24 / 6,16,48",
        f"#2 pencil,3,1 / {ITEMS} / #10 envelope,3,1",
    ],
)
def test_true_rows_are_kept(text, saved):
    assert len(read_table(saved(f"{HEADER} / {text}"))) == text.count(" / ") + 1


def test_a_named_row_that_equals_the_sum_is_used_and_mentioned(saved):
    table = read_table(saved(f"{HEADER} / {ITEMS} / kit,26,10"))
    assert len(table) == 5 and "row 6 equals the sum of the others" in table.how_read


@pytest.mark.parametrize("count", [24, 12_000])
def test_a_total_among_bare_numbers_is_left_out(count, saved):
    rows = [(k * 7 % 50, k * 5 % 23, k * 3 % 170) for k in range(count)]
    rows.append(tuple(map(sum, zip(*rows, strict=True))))
    table = read_table(saved(" / ".join(["a,b,y", *(",".join(map(str, row)) for row in rows)])))
    assert len(table) == count and f"row {count + 2} is left out as a total" in table.how_read


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER} / #axe,3,1 / {ITEMS} / # 2 pegs,3,1 / #1 was sold",
        "Day,a / 2024-01-01,1 / #2024-01-02,9 / 2024-01-03,5 / 2024-01-04,2 / 2024-01-05,4",
    ],
)
def test_rows_that_were_commented_out_stay_out(text, saved):
    assert len(read_table(saved(text))) == 4


def test_hidden_rows_and_columns_are_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        workbook.add_worksheet("Cover").set_row(1, options={"hidden": True})
        page = workbook.add_worksheet()
        for row, cells in enumerate([HEADER.split(","), ("a", 10, 4), ("b", 7, 3), ("c", 99, 1)]):
            page.write_row(row, 0, cells)
        page.set_row(3, options={"hidden": True})
        page.set_column(2, 2, options={"hidden": True})
    said = read_table(tmp_path / "t.xlsx").how_read
    assert "row 4 is hidden in the workbook" in said and "column 'Kg' is hidden" in said


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_draws_no_warning(content, tmp_path, caplog):
    (tmp_path / "t.csv").write_bytes(content)
    assert read_text(tmp_path / "t.csv") == "" and not caplog.records
