import csv
import re
import warnings

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from gadesk.cli import main
from gadesk.encodings.tree.nodes import FUNCTIONS
from gadesk.engine.resolve import load_task

NAMES = ["=1+1", "<b>x</b>", 'a"); import os #_%']


@pytest.mark.parametrize("predicts", ["number", "class"])
def test_python_and_excel_give_gadesks_numbers(predicts, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        import formulas

    rows = [[x, "pq"[x % 2], (x * 7) % 5 - 2, x % 3] for x in range(-6, 7)]
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[*NAMES, "y"], *rows])
    given = {"file": tmp_path / "t.csv", "predicts": predicts, "functions": list(FUNCTIONS), "first_depth": 3}
    task, compared = load_task({"kind": "symbolic_regression", **given}), 0
    for tree in task.encoding.random(30, 5):
        if not np.isfinite(task.evaluate(tree[None]).objectives[0]):
            continue
        texts, space = {text.title: text.content for text in task.texts(tree)}, {}
        exec(texts["Python"], space)
        with warnings.catch_warnings(action="ignore"):  # Its source warns if pip has not compiled it.
            sheet = formulas.Parser().ast(texts["Excel"])[1].compile()
        assert texts["LaTeX"].count("{") == texts["LaTeX"].count("}") and "<b>" not in texts["LaTeX"]
        for x, word, z, _ in rows[::3]:
            own = task.model(tree, np.array([[x], [word == "p"], [word == "q"], [z]], float))[0]
            if np.isnan(own):  # A held-out row on which the formula divides by 0.
                continue
            own = task.classes[int(own)] if task.classes else pytest.approx(own, rel=1e-7, abs=1e-7)
            cells = {"A2": x, "B2": word, "C2": z}
            with warnings.catch_warnings(action="ignore"):
                in_sheet = np.ravel(sheet(*(cells[name] for name in sheet.inputs)))[0]
            assert space["predict"](dict(zip(NAMES, (x, word, z), strict=True))) == own
            if in_sheet != own:  # Centres that are equally near are a tie, which each breaks its own way.
                centres = task.details(tree)["centres"]
                valued = {}
                exec(re.sub("return min.*", "return value", texts["Python"]), valued)
                value = valued["predict"](dict(zip(NAMES, (x, word, z), strict=True)))
                assert abs(value - centres[in_sheet]) == pytest.approx(abs(value - centres[own]))
            compared += 1
    assert compared > 100


def test_names_stay_text_in_a_saved_route(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text("name,x,y\n=1+1,0,0\n<b>x</b>,3,0\n@é,3,4\n", encoding="utf-8")
    for name in ("r.csv", "r.xlsx", "r.tour"):
        assert main(["run", "p.csv", "--set", "seed=1", "--answer", name]) == 0
    rows = list(csv.reader((tmp_path / "r.csv").read_text("utf-8-sig").splitlines()))[1:]
    assert {row[1] for row in rows} == {"'=1+1", "<b>x</b>", "'@é"} and sum(
        float(row[2]) for row in rows
    ) == 12
    cells = (
        CalamineWorkbook.from_path(tmp_path / "r.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert {row[1] for row in cells[1:]} == {"=1+1", "<b>x</b>", "@é"}
    assert sorted((tmp_path / "r.tour").read_text().split("TOUR_SECTION")[1].split()) == [
        "-1",
        "1",
        "2",
        "3",
        "EOF",
    ]


def test_the_whole_front_and_a_schedule_are_saved(tmp_path):
    assert (
        main(
            [
                "run",
                "--set",
                "problem.kind=tradeoffs",
                "--set",
                "stop.generations=30",
                "--answer",
                str(tmp_path / "f.csv"),
            ]
        )
        == 0
    )
    front = np.loadtxt(tmp_path / "f.csv", delimiter=",", skiprows=1, encoding="utf-8-sig")
    assert front[:, 0].tolist() == front[:, 30].tolist() and (np.diff(front[:, 31]) <= 0).all()
    assert main(["run", "--set", "problem.kind=job_shop", "--answer", str(tmp_path / "s.csv")]) == 0
    assert np.loadtxt(tmp_path / "s.csv", delimiter=",", skiprows=1, encoding="utf-8-sig").shape == (36, 5)


def test_an_infeasible_answer_says_so(tmp_path):
    changes = [
        "problem.kind=formula",
        'problem.constraints=["r > 99"]',
        "problem.objective=r",
        "stop.generations=9",
    ]
    changes.append('problem.variables=[{name="r", low=0, high=1}]')
    assert main(["run", *(f"--set={each}" for each in changes), "--answer", str(tmp_path / "a.csv")]) == 0
    assert "Not feasible: the violation is 98" in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
