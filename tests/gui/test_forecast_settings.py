import pytest

from gadesk.engine.resolve import resolve
from gadesk.workbench.settings import settings_of


@pytest.mark.parametrize("is_series", [False, True])
def test_only_a_forecast_shows_its_horizon_and_season(is_series, tmp_path):
    path = tmp_path / "t.csv"
    rows = [
        f"{f'{2020 + at // 12}-{at % 12 + 1:02}' if is_series else at * 7 % 11},{at + at % 5}"
        for at in range(48)
    ]
    path.write_text("\n".join(["Month,Sales" if is_series else "Price,Sales", *rows]))
    recipe = resolve({"problem": {"kind": "symbolic_regression", "file": path}})
    shown = {each.path for each in settings_of(recipe.problem, "problem", recipe) if not each.folded}
    assert ("problem.horizon" in shown, "problem.season" in shown) == (is_series, is_series)
