"""Tables that go into a report show what differs, and fit the page."""

import re

import gadesk
from gadesk.core.sheets import Sheet
from gadesk.storage.latex import as_latex
from gadesk.storage.lessons import ready_experiments


def test_means_that_differ_are_shown_differently(tmp_path):
    problem = {"kind": "formula", "objective": "1000 + x^2", "goal": "minimise"}
    found = gadesk.experiment(
        {
            "problem": problem | {"variables": [{"name": "x", "low": -0.1, "high": 0.1}]},
            "algorithm": {"preset": "textbook"},
            "stop": {"generations": 1},
            "experiment": {"repeats": 12, "vary": {"algorithm.population": [4, 100]}},
        },
        workers=1,
    )
    found.write_table(tmp_path / "t.md")
    header, _, *rows = (line.split(" | ") for line in (tmp_path / "t.md").read_text("utf-8").splitlines())
    worse, leader = (dict(zip(header, row, strict=True)) for row in rows)
    assert (worse["Standing"], worse["p"]) == ("worse", "< 0.001")
    assert worse["Mean"].startswith("1,000.00") and worse["Mean"] != leader["Mean"]
    assert type(found.table[0]["Mean"]) is float


def test_a_wide_and_long_latex_table_is_cut_into_parts_that_name_their_rows():
    header = ["Problem", "Setting", *(f"C{place}" for place in range(12))]
    rows = [["Sphere", f"[{row}]", *(1000 * row + place for place in range(12))] for row in range(1, 51)]
    parts = as_latex(Sheet(header, rows)).split(r"\medskip")
    found = {}
    for part in parts:
        names, *body = (line.removesuffix(r" \\").split(" & ") for line in part.splitlines() if "&" in line)
        assert names[:2] == header[:2] and len(names) <= 9 and len(body) <= 40
        found |= {(row[1], name): cell for row in body for name, cell in zip(names[2:], row[2:], strict=True)}
    assert found == {
        (f"{{}}{row[1]}", name): f"{cell:,}"
        for row in rows
        for name, cell in zip(header[2:], row[2:], strict=True)
    }


def test_the_notes_of_ready_experiments_read_well_on_paper():
    for path in ready_experiments().values():
        assert not re.search(r"(?i)\b(click|drag|hover|pick a|select rows)", path.read_text("utf-8"))
