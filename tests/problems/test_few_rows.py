import numpy as np
import pytest

import gadesk


@pytest.mark.parametrize(("rows", "copies"), [(7, 1), (24, 12)])
def test_a_few_noisy_rows_justify_only_a_short_formula_however_often_they_are_repeated(
    rows, copies, tmp_path
):
    draw = np.random.default_rng(3)
    dose = draw.uniform(1, 9, rows)
    table = np.tile(np.column_stack([dose, 3 * dose + 2 + draw.normal(0, 0.3, rows)]), (copies, 1))
    np.savetxt(tmp_path / "t.csv", table, "%.3f", ",", header="dose,gain", comments="")
    problem = {"kind": "symbolic_regression", "file": tmp_path / "t.csv"}
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 15}})
    assert result.solution.count("dose") == 1
