"""Separators and encodings are found as they were written."""

import csv
import io
import random

import pytest

from gadesk.readers.separators import likeliest_mark
from gadesk.readers.text import encoded_like, read_text

CELLS = (
    ["1.5", "22.25", "-3"],
    ["1,5", "22,25", "7"],
    ["Smith, J", "Lee, A"],
    ["a;b", "c", "d", "e"],
    ["", "x"],
)


@pytest.mark.parametrize("mark", ",;\t|")
def test_random_tables(mark):
    rng = random.Random(1)
    for _ in range(200):
        columns = [CELLS[0], *rng.choices(CELLS, k=rng.randint(1, 5))]
        rng.shuffle(columns)
        text = io.StringIO()
        writer = csv.writer(text, delimiter=mark, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        writer.writerows([rng.choice(cells) for cells in columns] for _ in range(rng.randint(8, 25)))
        assert likeliest_mark(text.getvalue().splitlines()) == mark, text.getvalue()


def test_lines_with_few_marks_have_no_separator():
    assert likeliest_mark(["red apple", "pear, ripe", "plum", '"fig, dried"']) is None


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Köln;12 €\n", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        ("都市、人口\n東京は、日本の首都です。\n大阪は、西にある大きな町です。\n" * 5, "shift_jis"),
    ],
)
def test_encodings(text, encoding, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t.csv") == text
    assert encoded_like(tmp_path / "t.csv", text) == text.encode(encoding)
