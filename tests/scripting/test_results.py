"""What a result holds and does, and following a run."""

import pickle
import subprocess
import sys
import time

import numpy as np
import pytest
from bs4 import BeautifulSoup

import gadesk

RECIPE = {"seed": 1, "problem": {"length": 3}, "algorithm": {"population": 10}, "stop": {"generations": 6}}


def sphere(x):
    return float((x * x).sum())


def test_a_callback_sees_each_generation_and_may_stop_the_run():
    seen = []
    whole = gadesk.run(RECIPE, sphere, callback=lambda result: seen.append(result) or len(seen))
    assert [each.generations for each in seen] == list(range(7))
    assert [each.best for each in seen] == whole.history["best_ever"].tolist()
    assert (seen[2].stopped_by, len(seen[2].history["best"])) == ("running", 3)
    assert min(map(sphere, np.array(seen[2].population))) == seen[2].history["best"][-1]

    stopped = gadesk.run(RECIPE, sphere, callback=lambda result: np.int64(result.generations) == 2)
    assert (stopped.stopped_by, stopped.best) == ("callback", seen[2].best)
    assert "the callback asked" in stopped._repr_html_()


def test_a_failing_callback_keeps_the_best_so_far():
    with pytest.raises(ZeroDivisionError) as raised:
        gadesk.run(RECIPE, sphere, callback=lambda result: 1 / (3 - result.generations))
    assert raised.value.result.generations == 3


def test_the_bar_counts_towards_the_limit(capsys):
    gadesk.run(RECIPE, sphere)
    assert capsys.readouterr() == ("", "")
    result = gadesk.run(RECIPE, sphere, stop={"calls": 55}, progress=True)
    last = capsys.readouterr().err.rpartition("\r")[2]
    assert "55/55" in last and "best" in last and result.calls == 55


@pytest.mark.parametrize("goal", ["minimise", "maximise"])
def test_the_population_is_best_first(goal):
    result = gadesk.run(RECIPE | {"problem": {"length": 3, "goal": goal}}, sphere)
    scores = [sphere(np.array(each)) for each in result.population]
    assert scores == result.population_objectives.tolist() == sorted(scores, reverse=goal == "maximise")
    assert len(scores) == 10


def test_a_saved_run_goes_on_with_its_function(tmp_path):
    path = tmp_path / "run.gadesk"
    gadesk.run(RECIPE, sphere, callback=lambda result: result.generations == 2).save(path)
    with pytest.raises(gadesk.InputError, match="pass it again"):
        gadesk.run(path)
    later, whole = gadesk.run(path, lambda x: sphere(x)), gadesk.run(RECIPE, sphere)
    assert (later.population, later.calls) == (whole.population, whole.calls + 1)
    with pytest.warns(UserWarning, match="scored again") as warned:
        changed = gadesk.run(path, lambda x: sphere(x) + 100)
    assert changed.best > 100 and warned[0].filename == __file__


def test_saving_often_keeps_what_lay_there(tmp_path):
    path = tmp_path / "run.gadesk"
    path.write_text("earlier work")
    gadesk.run(RECIPE, sphere, callback=lambda result: result.save(path))
    assert path.with_name("run.gadesk.bak").read_text() == "earlier work"
    result = gadesk.run(path)
    assert result.generations == 6
    with pytest.raises(gadesk.InputError, match="gadesk"):
        result.save(tmp_path / "run.csv")


def test_a_recipe_file_takes_a_function(tmp_path):
    path = tmp_path / "recipe.toml"
    path.write_text('[problem]\nvariables = [{ name = "n", choices = [1, 2, "3"] }]')
    assert gadesk.run(path, lambda v: -int(v["n"])).solution == {"n": "3"}


def test_a_result_goes_to_another_process(tmp_path):
    result = gadesk.run(RECIPE, lambda x: sphere(x))
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.population, copy.as_dict()) == (result.population, result.as_dict())
    copy.save(tmp_path / "copy.gadesk")


def test_it_reads_well_and_text_stays_text():
    variables = [
        {"name": "tag", "choices": ["<script>x</script>", "b"]},
        {"name": "x", "low": 0, "high": 1, "count": 99},
    ]
    recipe = {"seed": 1, "problem": {"variables": variables, "constraints": 1}, "stop": {"calls": 20}}
    result = gadesk.run(recipe, lambda v: (-len(v["tag"]), 1.0))
    assert len(repr(result)) < 300 and "feasible=False" in repr(result)
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert page.script is None and len(page.find_all("tr")) < 20
    assert all(text in page.text for text in ("<script>x</script>", "not feasible", "g[0] <= 0", "100 rows"))


def test_a_plot_needs_no_display_and_leaves_qt_alone(qapp, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    recipe = RECIPE | {"problem": {"length": 2, "goal": ["minimise"] * 2}}
    figure = gadesk.run(recipe, lambda x: (sphere(x), sphere(x - 1))).plot("front")
    image, metadata = figure._repr_png_()
    assert image.startswith(b"\x89PNG") and 500 < metadata["width"] < 700


def test_neither_qt_nor_pandas_is_imported():
    code = "import gadesk, sys; gadesk.run; print({'PySide6', 'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def slow(x):
    time.sleep(0.012)
    print("called")
    return sphere(x)


def test_slow_calls_are_not_repeated_after_an_interrupt(capsys):
    def interrupt(_):
        raise KeyboardInterrupt

    recipe = {"problem": {"length": 3}, "stop": {"calls": 12}}
    with pytest.raises(KeyboardInterrupt) as raised:
        gadesk.run(recipe, slow, callback=interrupt)
    result = gadesk.run(recipe, slow)
    assert result.seed == raised.value.result.seed
    assert capsys.readouterr().out.count("called") == result.calls == 12
