"""Columns of text against plain lists, and the rules for quotation marks and the simplest numbers."""

import csv
import io
import random
import re
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest

from gadesk.core.errors import InputError
from gadesk.readers import cells as cells_module
from gadesk.readers import text as text_module
from gadesk.readers.cells import Cells
from gadesk.readers.grid import Grid, delimited_grid
from gadesk.readers.table_reading import read_table

TEXTS = [
    "",
    "",
    "0",
    "17",
    "2.50",
    "-3e2",
    " a",
    "b\xa0",
    "A",
    "Zürich",
    "😀",
    "a\0b",
    "x\ny",
    'a "b"',
    "1,5",
]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(cells_module, "PIECE", 4)
    monkeypatch.setattr(text_module, "_BLOCK", 7)


def read(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    return read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("seed", range(20))
def test_cells_do_what_a_list_does(seed):
    chance = random.Random(seed)
    texts = chance.choices(TEXTS, k=seed + 1)
    cells = Cells.of(["before", *texts, "after"])[1:-1]
    places = chance.choices(range(len(texts)), k=seed)
    mask = np.array([chance.random() < 0.7 for _ in texts])
    assert list(cells) == [cells[place] for place in range(len(cells))] == texts
    assert list(cells[np.array(places, int)]) == [texts[place] for place in places]
    assert list(cells[mask]) == [text for text, kept in zip(texts, mask, strict=True) if kept]
    assert list(cells.only(mask)) == [text if kept else "" for text, kept in zip(texts, mask, strict=True)]
    assert list(cells.stripped()) == [text.strip() for text in texts]
    assert list(cells.filled_down()) == list(accumulate(texts, lambda above, text: text or above))
    assert list(cells.beside(cells)) == [text and f"{text} {text}" for text in texts]
    assert list(cells.tally().items()) == list(Counter(texts).items())
    assert cells.are_distinct() == (len(set(texts)) == len(texts))
    assert cells.equals("a\0b").tolist() == [text == "a\0b" for text in texts]
    assert not cells.holds("before") and not cells.holds("after")
    found = [re.search(r"(\d*)([.,]?)[1-9]", text) for text in texts]
    for method in (cells.matches, cells.fits):
        assert method(r"[1-9]").tolist() == list(map(bool, found))
    groups = zip(*cells.groups(r"(\d*)([.,]?)[1-9]"), strict=True)
    assert list(groups) == [each.groups() if each else ("", "") for each in found]
    numbers = [float(text) if text in TEXTS[2:6] else np.nan for text in texts]
    np.testing.assert_array_equal(cells.floats(), numbers)


@pytest.mark.parametrize(
    "text", ["1_000", "١٢", " 1", "inf", "nan", "1e", ".", "-", "0x10", "2020-01-01", "1,5"]
)
def test_only_the_simplest_numbers_are_floats(text):
    np.testing.assert_array_equal(Cells.of(["+.5", text, "5.", "1E3"]).floats(), [0.5, np.nan, 5, 1000])


def test_what_the_csv_library_writes_is_read_back():
    chance = random.Random(1)
    rows = [chance.choices(TEXTS, k=chance.randint(1, 5)) for _ in range(200)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    assert list(delimited_grid(text.getvalue(), ",", 4).rows()) == [(*row, "", "", "")[:4] for row in rows]


def test_a_grid_widens_for_a_late_long_row():
    assert list(Grid.of([["a"]] * 100 + [["b", "c"]]).rows()) == [("a", "")] * 100 + [("b", "c")]


@pytest.mark.parametrize(
    ("written", "meant"),
    [('"a ""b"" c"', 'a "b" c'), ('"a "b" c"', "a b c"), ('2" by 4"', '2" by 4"'), ('"a,\nb"', "a,\nb")],
)
def test_quotation_marks_that_pair_are_read(tmp_path, written, meant):
    table = read(tmp_path, f"name,size\nnut,1\n{written},2\nbolt,3\n")
    assert list(table.columns[0].cells) == ["nut", meant, "bolt"]


@pytest.mark.parametrize("written", ['"open', '5" pipe', '"a"b', '"'])
def test_an_open_quotation_mark_swallows_no_rows(tmp_path, written):
    with pytest.raises(InputError, match="is a quotation mark left open"):
        read(tmp_path, f"name,size\nnut,1\n{written},2\nbolt,3\n")


def test_a_cell_may_be_longer_than_the_csv_librarys_limit(tmp_path):
    limit, rows = csv.field_size_limit(), "nut,1\n" * 300
    table = read(tmp_path, f"name,size\n{rows}${' ' * 200_000}x,2\n{rows}")
    assert len(table.columns[0].cells[300]) == 200_002 and table.columns[0].kind == "text"
    assert len(table.columns[0].preview(301)[300]) <= 200
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("place", [0, 1, 299])
def test_a_long_cell_may_stand_near_either_end(tmp_path, place):
    rows = [f"{'word ' * 30_000 if row == place else 'nut'},{row}" for row in range(300)]
    table = read(tmp_path, "\n".join(["name,size", *rows]))
    assert table.columns[1].parsed.tolist() == list(range(300))


def test_standard_dates_may_be_padded_and_have_leap_seconds(tmp_path):
    cells = ["2020-01- 2  6:00:00", "2020-01-02 23:59:60", "2020-02-30 00:00:00", "0020-01-01 00:00:00"]
    table = read(tmp_path, "\n".join(["when", *cells, *["2020-01-01 12:00:00"] * 9]))
    np.testing.assert_array_equal(table.columns[0].parsed[:5], [43832.25, 43833, np.nan, np.nan, 43831.5])
