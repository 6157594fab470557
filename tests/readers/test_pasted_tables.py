"""Tables out of chats, papers and programs, and points that may group thousands."""

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import AmbiguityError
from gadesk.readers.table_reading import read_table
from tests.problems.files import lines, task_of, written

NAMES = ["Oslo", "New York", "Rom", "Wien"]
DISTANCES = [[0, 463, 2738, 1650], [463, 0, 2950, 1900], [2738, 2950, 0, 1120], [1650, 1900, 1120, 0]]
ROWS = [["", *NAMES], *([name, *row] for name, row in zip(NAMES, DISTANCES, strict=True))]
CSV = lines(*ROWS, between=",")
HEAD, BODY = CSV.split("\n", 1)


def barred(rows, bar="|", cell="{}"):
    return lines(
        *(["", cell.format(row[0]) if row[0] else "", *row[1:], ""] for row in rows), between=f" {bar} "
    )


def with_points(between):
    return lines(
        *([f"{each:,}".replace(",", ".") if each != str(each) else each for each in row] for row in ROWS),
        between=between,
    )


MARKDOWN = barred(ROWS[:1]) + "|:--|--:|--:|--:|--:|\n" + barred(ROWS[1:], cell="**{}**")
NAMED = {
    "markdown": MARKDOWN,
    "markdown in prose": f"Here it is:\n\n{MARKDOWN}\nI hope that helps, and good luck.\n",
    "fenced": f"Sure, here are 4 cities:\n```csv\n{CSV}```\nAnything else, perhaps 2 more?\n",
    "one fence": f"{CSV}```\n",
    "drawn": "+---+---+\n" + barred(ROWS[:1]) + "+===+===+\n" + barred(ROWS[1:]) + "+---+---+\n",
    "boxed": "┌───┬───┐\n" + barred(ROWS[:1], "│") + "├───┼───┤\n" + barred(ROWS[1:], "│") + "└───┴───┘\n",
    "latex": "\\begin{table}\n\\begin{tabular}{lrrrr}\n\\toprule\n"
    + lines(*ROWS, between=" & ").replace("\n", " \\\\ \\hline\n").replace("Rom", "\\textbf{Rom}")
    + "\\end{tabular}\n\\caption{Distances, in km}\n\\end{table}\n",
    "printed frame": lines(*([f"{cell:>8}" for cell in row] for row in ROWS), between="  "),
    "lost corner": lines(*ROWS, between="\t").strip(),
    "units below": f"{HEAD}\nUnit,(km),(km),(km),(km)\n{BODY}",
    "units everywhere": f"{HEAD}\nkm,km,km,km,km\n{BODY}",
    "units above": f",km,km,km,km\n{CSV}",
    "numbered": lines(["No", "City", 1, 2, 3, 4], *([k, *ROWS[k]] for k in range(1, 5)), between=","),
}
BARE = {
    "python": "# km\nD = [\n" + "".join(f"    {row},  # a city\n" for row in DISTANCES) + "]\n",
    "one line": f"data['distances'] = np.array({DISTANCES}, dtype=float)",
    "numpy": str(np.array(DISTANCES)),
    "matlab": "D = [" + lines(*DISTANCES).strip().replace("\n", ";\n") + "];",
    "c": "int d[4][4] = " + str(DISTANCES).replace("[", "{").replace("]", "}") + ";",
}


@pytest.mark.parametrize("form", [*NAMED, *BARE])
def test_a_pasted_matrix_is_the_same_matrix(form, tmp_path):
    data = task_of(written(tmp_path, "d.txt", (NAMED | BARE)[form])).data
    assert data["table"].tolist() == DISTANCES
    assert data["names"].tolist() == (NAMES if form in NAMED else list("1234"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"a" "y"\n"1" 5 7\n"2" 3 1\n"3" 4 9', {"a": [5, 3, 4], "y": [7, 1, 9]}),
        ('"a","y"\n"p",5,7\n"q",3,1\n"r",4,9', {"a": [5, 3, 4], "y": [7, 1, 9]}),
        ("Name\ta\np\t5\t7\nq\t3\t1\nr\t4\t9", {"a": [5, 3, 4]}),
        ("City x y\nNew York 1 2\nRom 3 4\nRio de Janeiro 5 6", {"x": [1, 3, 5], "y": [2, 4, 6]}),
        (
            "kind size y\nred big 1\nblue small 2\nred small 3\nblue 4",
            {"y": [1, 2, 3, pytest.approx(np.nan, nan_ok=True)]},
        ),
        ("t,x,x\nsec,m,m\n1,2,3\n4,5,6", {"t": [1, 4]}),
        ("cities = {\n 'A': (0, 5),\n 'New B': (3, 4),\n 'C': (6, -1),\n}", {"3": [5, 4, -1]}),
        ('a,y\n="30",1\n="7",2\n="12",4', {"a": [30, 7, 12]}),
        ("a;y\np;1.200,-\nq;350,- \nr;9,50", {"y": [1200, 350, 9.5]}),
        ('a,y\np,"₹1,65,000"\nq,"₹89,000"', {"y": [165000, 89000]}),
        ("a\ty\np\t2.738\nq\t1.234.567", {"y": [2738, 1234567]}),
        ("a\ty\np\t2.738\nq\t1200", {"y": [2.738, 1200]}),
        ("a,y\np,1.125\nq,2", {"y": [1.125, 2]}),
        ("a;lat;lon\np;48.857;2.352\nq;40.713;-74.006", {"lat": [48.857, 40.713]}),
        (lines("a\ty", *(f"p\t{k}.125" for k in range(1, 13))), {"y": [k + 0.125 for k in range(1, 13)]}),
    ],
)
def test_columns_keep_their_names_and_numbers(text, expected, tmp_path):
    table = read_table(written(tmp_path, "t.txt", text))
    assert {name: table.column(name, "").numbers().tolist() for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "array", "expected"),
    [
        *((with_points(between), "table", DISTANCES) for between in "\t,;|"),
        (
            "4\n" + lines(*(line.split(";")[1:] for line in with_points(";").splitlines()[1:])),
            "table",
            DISTANCES,
        ),
        ("2 5.000\n1.200 2.738\n900 1.450", "values", [1200, 900]),
        ("capacity = 5.000\nweights: 2.738 1.450\nvalues: 12 9", "weights", [[2738, 1450]]),
    ],
)
def test_a_point_that_may_group_thousands_is_asked_about(text, array, expected, tmp_path):
    path = written(tmp_path, "f.txt", text)
    with pytest.raises(AmbiguityError, match="may be decimal or thousands") as caught:
        task_of(path)
    thousands, decimal = (task_of(path, **each.settings).data[array] for each in caught.value.readings)
    assert thousands.tolist() == expected
    assert decimal == pytest.approx(np.where(thousands < 1000, thousands, thousands / 1000))


def test_points_as_maps_export_them_have_the_longitude_first(tmp_path):
    text = "WKT,name\nPOINT (2.35 48.85),Paris\nPOINT (139.69 35.68),Tokyo\nPOINT Z (-74.5 40.7 0),NY"
    task = task_of(written(tmp_path, "p.csv", text))
    assert task.data["table"].tolist() == [[48.85, 2.35], [35.68, 139.69], [40.7, -74.5]]


def test_a_shop_may_be_headed_in_german(tmp_path):
    text = "Auftrag;Vorgang;Maschine;Dauer (min)\nA;20;Ofen;1,5\nA;10;Säge;2\nB;10;Ofen;3\nB;20;Säge;1"
    assert task_of(written(tmp_path, "s.csv", text)).data["durations"].tolist() == [[2, 1.5], [3, 1]]


def test_a_limit_may_have_its_columns_unit_and_no_other(tmp_path):
    path = written(tmp_path, "i.csv", "Item;Value;Mass (kg);Cost;Risk\na;3;1,5;€4;2%\nb;4;2;€7;5%")
    limits = ["Mass (kg) <= 3 kg", "Cost <= €10", "Risk <= 6%"]
    assert task_of(path, value="Value", limits=limits).data["capacity"].tolist() == [3, 10, 0.06]
    for limit, message in {"Mass (kg) <= 3000 g": "is in g, but", "Cost <= 8.000": "could mean 8000"}.items():
        with pytest.raises(gadesk.InputError, match=message):
            task_of(path, value="Value", limits=[limit])
    with pytest.raises(gadesk.InputError, match="names a row; transpose"):
        task_of(written(tmp_path, "t.csv", "Item,a,b\nValue,3,4\nkg,1,2"), value="Value", limits=["kg <= 2"])
