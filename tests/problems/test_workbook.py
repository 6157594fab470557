"""Models in Excel workbooks: reading, checking, solving, and the copy with the answer."""

import csv
import itertools
import json
import pickle
import zipfile

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.core.errors import AmbiguityError, InputError
from gadesk.engine.resolve import resolve
from gadesk.problems.workbook.statement import Rule
from gadesk.readers.workbooks.filling import filled_copy
from gadesk.storage.recognition import TABLE, kind_of
from tests.workbooks import PLAN, PLAN_MODEL, block, solver, values_in, write


@pytest.fixture
def made(tmp_path):
    return lambda cells, names=(), **how: write(tmp_path / "model.xlsx", cells, names, **how)


def recipe_of(path, **settings):
    return resolve({"seed": 1, "problem": {"kind": "workbook", "file": path, **settings}})


def solved(path, stop=None, **settings):
    return gadesk.run(
        {"seed": 1, "problem": {"kind": "workbook", "file": path, **settings}, "stop": stop or {}}
    )


def test_a_stored_model_is_solved_under_the_names_of_its_labels(made):
    deleted = {"Model!solver_lhs2": "Model!$B$2", "Model!solver_rel2": 1, "Model!solver_rhs2": 1}
    result = gadesk.run(made(PLAN, PLAN_MODEL | deleted))
    assert (result.best, result.details["cells"]) == (4040, {"B2": 320, "C2": 360})
    assert result.certainty.startswith("Proven")
    assert result.details["present"]["variables"] == {"Units: Tables (B2)": 10, "Units: Chairs (C2)": 20}
    assert result.details["present"]["objectives"] == [170]
    assert [each["name"] for each in result.details["constraints"]] == [
        "Total: Carpentry (D4) <= 2,400",
        "Total: Painting (D5) <= 1,000",
    ]


def test_the_cells_can_be_named_or_a_stored_model_amended(made):
    rules = ["D4:D5 ≤ F4:F5", "B2 <= C2 / 2", "B2:C2 = int"]
    best = max(7 * t + 5 * min((2400 - 3 * t) // 4, 1000 - 2 * t) for t in range(219))
    assert (
        solved(made(PLAN), objective="D3", goal="maximize", variables=["B2", "C2"], constraints=rules).best
        == best
    )
    assert solved(made(PLAN, PLAN_MODEL), constraints=rules[1:]).best == best


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("A1:A3 All Different", ("A1:A3", "all different", "")),
        ("'a=b'!A1>=IF(B1<2,1,0)", ("'a=b'!A1", ">=", "IF(B1<2,1,0)")),
        ("A1 <= bin", ("A1", "<=", "bin")),
        ("A1 = total", ("A1", "=", "total")),
    ],
)
def test_constraints_are_read(text, rule):
    assert Rule.read(text) == rule


def test_linearity_is_seen_through_fixed_tests_and_choices(made):
    cells = block("A1", [["x", 4, 0, "=IF(B#>2,B#*C#,C#)"], ["y", 1, 0, "=IF(B#>2,B#*C#,C#)"], ["x", 9, 1]])
    cells["E1"] = '=SUMIFS(D1:D2,A1:A2,"x")+INDEX(D1:D2,2)+INDEX(B1:B3,C3)+2*ABS(C1-3)+IF(C4=1,5,0)'
    rules = (
        ("C1:C2", "<=", 10),
        ("C3", "int"),
        ("C3", ">=", 1),
        ("C3", "<=", 3),
        ("C4", "bin"),
        ("E2", ">=", 12),
    )
    result = solved(made(cells | {"E2": "=C1+C2+3*C4"}, solver("E1", "min", "C1:C4", *rules)))
    assert result.certainty.startswith("Proven: no answer is better. The model is linear")
    assert (result.best, result.solution[2]) == (21, 2)


def test_set_up_costs_and_price_breaks_are_solved_exactly(made):
    cost = "=IF(A#>0,B#,0)+IF(A#>=60,C#-1,C#)*A#"
    cells = block("A1", [[0, 90, 5, cost], [0, 20, 6, cost], [0, 0, 9, cost]])
    cells |= {"F1": "=SUM(D1:D3)", "F2": "=SUM(A1:A3)"}
    result = solved(made(cells, solver("F1", "min", "A1:A3", ("A1:A3", "<=", 80), ("F2", ">=", 135))))
    assert (result.best, result.solution) == (90 + 4 * 75 + 20 + 5 * 60, [75, 60, 0])
    assert result.certainty.startswith("Proven")


def test_a_best_value_that_is_never_quite_reached_is_not_called_proven(made):
    path = made({"A1": 0, "B1": "=IF(A1<100,10,5)*A1"}, solver("B1", "max", "A1", ("A1", "<=", 150)))
    result = solved(path, {"evaluations": 5000})
    assert result.best == pytest.approx(1000, rel=1e-4) and result.solution[0] < 100
    assert not result.certainty.startswith("Proven")


def test_a_cell_that_runs_away_is_pointed_out(made):
    result = solved(made({"A1": 1, "B1": "=A1^2"}, solver("B1", "max", "A1")), {"evaluations": 3000})
    assert result.certainty.startswith("Doubtful: A1 has no bound")


@pytest.mark.parametrize(
    ("objective", "constraints", "is_doubtful"),
    [
        ("maximise x[2]^2 - x[1]^2", [], True),
        ("minimise x[1]^3 + x[2]^3", ["x >= 2e6"], False),
        ("minimise x[1]^3 + x[2]^3", ["x >= -2e6"], False),
        ("maximise x[1] x[2]", ["x[1] = 2e6", "x[2] = 3e6"], False),
    ],
)
def test_only_a_typed_variable_that_nothing_holds_is_pointed_out(objective, constraints, is_doubtful):
    problem = {"kind": "formula", "objective": objective, "variables": [{"name": "x", "count": 2}]}
    stop = {"evaluations": 5000}
    result = gadesk.run({"problem": problem | {"constraints": constraints}, "seed": 1, "stop": stop})
    assert result.feasible and result.certainty.startswith("Doubtful: x[2] has no bound") == is_doubtful


@pytest.mark.parametrize("formula", ["=A1^2+3", "=A1+3"])
def test_a_value_that_is_out_of_reach_is_said_to_be_missed(made, formula):
    path, model = made({"A1": 1, "B1": formula}), {"objective": "B1", "variables": "A1"}
    assert solved(path, {"evaluations": 2000}, value=1, **model).certainty.endswith("misses 1 by 2.")
    assert "misses" not in solved(path, {"evaluations": 2000}, value=7, **model).certainty


def test_a_fit_that_is_held_at_zero_says_so(made):
    path = made({"A1": 1, "A2": 1, "B1": "=(A1-2)^2+(A2+3)^2"})
    model = {"stop": {"evaluations": 2000}, "objective": "B1", "variables": "A1:A2"}
    assert "A2 would do better below 0" in solved(path, **model).certainty
    assert "below 0" not in solved(path, non_negative=False, **model).certainty


def test_binary_cells_mutate_from_one_assignment_to_another(made):
    cells = block("F1", [["=SUM(A#:E#)"]] * 5) | block("A6", [[f"=SUM({each}1:{each}5)" for each in "ABCDE"]])
    rules = ("A1:E5", "bin"), ("F1:F5", "=", 1), ("A6:E6", "=", 1)
    recipe = recipe_of(made(cells | {"H1": "=A1*B2+C3*D4"}, solver("H1", "max", "A1:E5", *rules)))
    children = np.tile(np.eye(5, dtype=np.uint8).ravel(), (100, 1))
    recipe.algorithm.mutation.mutate(children, recipe.task, 1)
    squares = children.reshape(-1, 5, 5)
    is_legal = (squares.sum(axis=1) == 1).all(axis=1) & (squares.sum(axis=2) == 1).all(axis=1)
    swaps = squares[is_legal & (np.trace(squares, axis1=1, axis2=2) == 3)]
    assert is_legal.mean() > 0.9 and len(swaps) > 50 and len(np.unique(swaps, axis=0)) == 10


def test_all_different_cells_give_the_shortest_tour(made):
    distances = np.random.default_rng(1).integers(1, 99, (7, 7))
    legs = [[stop, f"=INDEX($D$1:$J$7,A#,A{stop % 7 + 1})"] for stop in range(1, 8)]
    cells = block("A1", legs) | block("D1", distances.tolist()) | {"C1": "=SUM(B1:B7)"}
    result = solved(made(cells, solver("C1", "min", "A1:A7", ("A1:A7", "dif"))))
    tours = np.array(list(itertools.permutations(range(7))))
    assert result.best == distances[tours, np.roll(tours, -1, axis=1)].sum(axis=1).min()


def test_a_value_is_reached_and_reported_as_the_goal_cells_own(made):
    cells = {"A1": 0.01, "A2": "=-PMT(A1,60,20000)"}
    result = solved(made(cells, solver("A2", 400, "A1")), {"evaluations": 3000})
    assert result.best == pytest.approx(400) and result.solution == pytest.approx([0.00618341], rel=1e-5)
    capped = solved(made(cells, solver("A2", 900, "A1", ("A1", "<=", 0.01))), {"evaluations": 1000})
    assert capped.best == pytest.approx(444.8889537)


def test_without_a_goal_any_solution_will_do(made):
    result = solved(made(PLAN, solver("", "min", "B2:C2", ("D4:D5", "=", "F4:F5"))))
    assert result.feasible and result.solution == [320, 360]


def test_a_long_chain_of_cells_is_compiled_and_can_be_sent_to_a_worker(made):
    cells = {"A1": 2} | block("A2", [[f"=A{row}*0.999+$A$1^2"] for row in range(1, 1500)])
    task = recipe_of(made(cells, calculated=False), objective="A1500", variables="A1").task
    expected = 2 * 0.999**1499 + 4 * (1 - 0.999**1499) / 0.001
    assert task.present.objectives == pytest.approx([expected])
    assert pickle.loads(pickle.dumps(task)).present.objectives == pytest.approx([expected])


def test_a_stale_value_is_refused_and_a_fixed_cell_is_taken_as_stored(made):
    path = made(PLAN | {"F4": "=MYSTERY(3)"}, PLAN_MODEL)
    path.write_bytes(filled_copy(path.read_bytes(), {}, {("Model", 4, 6): 2400.0}))
    assert solved(path).best == 4040
    path.write_bytes(filled_copy(path.read_bytes(), {}, {("Model", 5, 4): 41.0}))
    with pytest.raises(InputError, match=r"model.xlsx, Model!D5: gadesk works out 40 .* has 41 there"):
        solved(path)


def test_blank_cells_to_change_do_not_fail_the_check(made):
    cells = {"A1": 4, "B1": "=(AVERAGE(A1:A2)-3)^2+(A1-1)^2"}
    result = solved(made(cells, solver("B1", "min", "A1:A2")), {"evaluations": 2000})
    assert result.solution == pytest.approx([1, 5], abs=1e-4)


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ({"D3": 5}, {}, "Model!D3: is the goal, but the cells to change .* holds no formula"),
        ({"F4": "lots"}, {}, "Model!F4: is part of the constraint D4:D5 <= F4:F5, but holds the text 'lots'"),
        ({"D4": "=H1+1", "H1": "=SQRT(-1-B2)"}, {}, "Model!D4: is an error .* begins in Model!H1"),
        ({}, {"constraints": ["B2 >= 5", "B2 <= 4"]}, "Model!B2: has to be at least 5 and at most 4"),
        ({}, {"constraints": ["D3 integer"]}, "Model!D3: is to be integer, but it is not one of the cells"),
        ({}, {"constraints": ["D3:D5 <= F4:F5"]}, "has 3 on its left, but 2 cells on its right"),
        ({}, {"constraints": ["1 <= B2 <= 5"]}, "problem.constraints.1: .* must have one of"),
        ({}, {"variables": "B:B"}, "the cells to change must be at most 10,000 cells"),
        ({}, {"variables": "Gone!B2"}, "cells or a sheet that have been deleted"),
        ({}, {"objective": "D3:D4"}, "the goal must be a single cell"),
        ({}, {"sheet": "Modle"}, "did you mean 'Model'"),
    ],
)
def test_what_makes_no_sense_is_refused_with_its_place(made, cells, settings, message):
    with pytest.raises(InputError, match=message):
        recipe_of(made(PLAN | cells, PLAN_MODEL), **settings)


def test_several_models_need_a_choice_and_tables_stay_tables(made):
    assert kind_of(made(PLAN)) == TABLE
    names = PLAN_MODEL | solver("D3", "min", "B2:C2", sheet="Other")
    path = made({"Model": PLAN, "Other": PLAN, "Data": PLAN}, names)
    with pytest.raises(AmbiguityError, match=r"problem\.sheet=Model .* or problem\.sheet=Other"):
        gadesk.run(path)
    assert kind_of(path, {"problem.sheet": "other"}) == "workbook"
    assert kind_of(path, {"problem.sheet": "Data"}) == kind_of(path, {"problem.target": "Total"}) == TABLE


def test_a_session_writes_a_fresh_copy_without_the_file(made, tmp_path, capsys):
    def dress(book):
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=Model!$B$2:$C$2"})
        book.worksheets()[0].insert_chart("H2", chart)

    report = {"A1": '="Make "&Model!B2', "A2": "=Model!D3>4000", "A3": '=TEXT(Model!D3,"0")', "A4": "=A3&1"}
    path = made({"Model": PLAN, "Report": report | {"A5": "=Model!F4/2"}}, PLAN_MODEL, dress=dress)
    session, copy = tmp_path / "work.gadesk", tmp_path / "solved.xlsx"
    assert main(["run", str(path), "--answer", str(path)]) == 2
    assert main(["run", str(path), "--answer", str(tmp_path / "solved.xlsm")]) == 2
    assert main(["run", str(path), "--save", str(session)]) == 0
    with zipfile.ZipFile(path) as original:
        chart = original.read("xl/charts/chart1.xml")
    path.unlink()
    capsys.readouterr()
    assert main(["run", str(session), "--answer", str(copy), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"] == 4040
    assert [values_in(copy)[cell] for cell in ("B2", "C2", "D3", "D4", "D5")] == [320, 360, 4040, 2400, 1000]
    assert values_in(copy, "Report") == {"A1": "Make 320", "A2": True, "A5": 1200}
    with zipfile.ZipFile(copy) as written:
        assert written.read("xl/charts/chart1.xml") == chart
    assert solved(copy).details["present"]["objectives"] == [4040]


def test_public_models_are_read_or_refused_as_they_should_be(data):
    rows = csv.DictReader((data / "workbooks/models.csv").read_text("utf-8").splitlines())
    for row in rows:
        path = data / "workbooks" / row["file"]
        if row["unusable_because"]:
            with pytest.raises(InputError, match=r"![A-Z]\d+: is "):
                recipe_of(path, sheet=row["sheet"])
        elif int(row["formula_cells"]) < 1000 and int(row["variables"]) < 200:
            task = recipe_of(path, sheet=row["sheet"]).task
            assert (task.linear_program is not None) == (row["linear"] == "yes"), row["file"]
