"""Designs, results and exports of experiments."""

import csv
import json
import zipfile

import numpy as np
import pypdfium2
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.cli import main
from gadesk.experiments.design import Design, parse_values
from gadesk.experiments.planning import plan, plan_around
from gadesk.storage.comparison import open_experiment
from gadesk.storage.lessons import ready_experiments
from gadesk.storage.opening import open_session
from tests.support import recipe, settings

RATES = {"algorithm.mutation.rate": [0.005, 0.3]}


def planned(base=None, **design):
    return plan(base or settings(stop={"generations": 9}), Design.build(design))


def labels(experiment):
    return [each.label for each in experiment.variants]


@pytest.fixture(scope="module")
def small():
    design = {"repeats": 12, "vary": RATES | {"algorithm.elites": [0, 1]}, "title": "<i>=1+1 & co_"}
    return gadesk.experiment(
        settings(stop={"generations": 40, "target": 26}) | {"experiment": design}, workers=1
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("10 to 50 by 20", [10, 30, 50]),
        ("0.001 TO 0.1 times 10", [0.001, 0.01, 0.1]),
        ("0 to 1", [0, 0.25, 0.5, 0.75, 1]),
        ("0,1 to 0,3 by 0,1", [0.1, 0.2, 0.3]),
        ("0,1", [0, 1]),
        ("10,100", [10, 100]),
        ("0,01; 0,02", [0.01, 0.02]),
        ("0.1,0.2, 1e-3 ,", [0.1, 0.2, 0.001]),
        ("rank, roulette", ["rank", "roulette"]),
    ],
)
def test_values_as_people_type_them(text, values):
    assert parse_values(text) == values


@given(
    st.lists(st.integers(0, 10**6), min_size=1, max_size=6),
    st.sampled_from([", ", " ", ";", "; "]),
    st.booleans(),
)
def test_whole_numbers_survive_any_separator(values, separator, grouped):
    text = separator.join(f"{value:,}" if grouped and value % 1000 == 0 else str(value) for value in values)
    assert parse_values(text, whole=True) == values


def test_a_grid_has_every_combination_and_one_at_a_time_has_the_set_up_once():
    vary = {
        "algorithm": {
            "population": "10 to 30 by 20",
            "selection": ["rank", {"kind": "tournament", "size": 5}],
        }
    }
    grid = planned(vary=vary)
    assert [
        (each.recipe.algorithm.population, each.recipe.algorithm.selection.kind) for each in grid.variants
    ] == [(10, "rank"), (10, "tournament"), (30, "rank"), (30, "tournament")]
    assert labels(planned(vary=vary, combine="one at a time")) == [
        "As set up",
        "Population 10",
        "Selection: rank",
        "Selection: tournament size 5",
    ]


def test_encodings_are_compared_and_different_problems_are_not():
    base = settings(
        "function",
        problem={"name": "sphere", "encoding": "binary"},
        mutation={"kind": "bit_flip", "rate": 0.2},
    )
    experiment = planned(base, vary={"problem.encoding": ["gray", "real"], "problem.dimensions": [2, 3]})
    assert experiment.subjects == {"Sphere, dimensions 2": [0, 2], "Sphere, dimensions 3": [1, 3]}
    assert [each.recipe.algorithm.mutation.kind for each in experiment.variants[1:3]] == ["bit_flip", "creep"]
    several = planned(
        settings(stop={"target": 30, "generations": 5}),
        problems=[{"kind": "tsp"}, {"kind": "trap", "stop": {"target": 9}}],
    )
    assert [each.recipe.stop.target for each in several.variants] == [30, None, 9]


def test_baselines_get_the_largest_budget_and_exhaustive_search_only_if_it_fits():
    experiment = planned(vary={"algorithm.population": [10, 50]}, baselines=True)
    assert [each.recipe.stop.evaluations for each in experiment.variants[2:]] == [500] * 6
    assert "Exhaustive search" in labels(planned(settings(problem={"length": 8}), baselines=True))


def test_by_default_no_run_depends_on_the_clock_and_the_window_runs_the_rules_that_it_shows():
    assert planned({"problem": "tsp"}).variants[0].recipe.stop.seconds is None
    design = Design.build({"vary": {"algorithm.population": [10, 60]}})
    for desk, rules in (
        (recipe(), (None, 100, None)),
        (recipe(stop={"generations": 7, "evaluations": 300}), (300, 7, None)),
        (recipe(preset="recommended"), (20_000, None, None)),
    ):
        stops = {each.recipe.stop for each in plan_around(desk, design).variants}
        assert [(each.evaluations, each.generations, each.seconds) for each in stops] == [rules]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"vary": {"algorithm.mutation.rat": [1]}}, "did you mean 'rate'"),
        ({"vary": {"algorithm.mutation.rate": [0.1, 7]}}, "with mutation rate 7"),
        ({"vary": {"algorithm.elites": []}}, "algorithm.elites: needs from 1"),
        ({"vary": {"algorithm.elites": 3}}, "must be a list"),
        ({"vary": {"algorithm.elites": "0 to 1e12 by 1"}}, "limit"),
        ({"vary": {f"algorithm.{name}": "1 to 1000 by 1" for name in "abc"}}, "1,000,000,000 settings"),
        ({"repeats": 0}, "experiment.repeats"),
        ({"baselines": ["anealing"]}, "annealing"),
    ],
)
def test_a_bad_design_is_named(design, message):
    with pytest.raises(gadesk.InputError, match=message):
        planned(**design)


def test_each_run_is_the_run_that_its_recipe_gives(small):
    assert len(small.runs) == 48 and {row["Seed"] for row in small.runs} == set(range(1, 13))
    for row in (0, 5, 47):
        result, figures = gadesk.run(small.recipe(row)), small.runs[row]
        assert (figures["Best"], figures["Evaluations"]) == (result.best, result.evaluations)
        assert figures["Evaluations to target"] == (result.evaluations if result.best >= 26 else None)
        np.testing.assert_equal(small.history(row), result.history)


def test_failed_runs_count(small):
    for row in small.table:
        runs = [run for run in small.runs if run["Setting"] == row["Setting"]]
        hits = sum(run["Best"] >= 26 for run in runs)
        assert (row["Runs"], row["Failed"], row["Success %"]) == (
            12,
            12 - hits,
            pytest.approx(100 * hits / 12),
        )
        assert row["Mean"] == (
            pytest.approx(sum(run["Evaluations"] for run in runs) / hits) if hits else None
        )
    assert any(0 < row["Failed"] < 12 for row in small.table)


def test_a_session_holds_the_experiment_and_a_damaged_one_is_refused(small, tmp_path):
    small.save(path := tmp_path / "s.gadesk")
    again = gadesk.experiment(path)
    assert (again.table, again.runs, again.verdict) == (small.table, small.runs, small.verdict)
    np.testing.assert_array_equal(again.experiment.curves, small.experiment.curves)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "bad.gadesk", "w") as new:
        stored = json.loads(old.read("session.json"))
        stored["experiments"][0]["design"]["repeats"] = 13
        for name in old.namelist():
            new.writestr(name, json.dumps(stored) if name == "session.json" else old.read(name))
    with pytest.raises(gadesk.InputError, match="damaged"):
        open_session(tmp_path / "bad.gadesk")


def test_reports_stand_alone_and_text_stays_text(small, tmp_path):
    small.write_report(tmp_path / "r.html")
    page = BeautifulSoup((tmp_path / "r.html").read_text(encoding="utf-8"), "html.parser")
    assert page.h1.text == "<i>=1+1 & co_" and not page.select("i, script, link")
    assert [image["src"][:18] for image in page.select("img")] == ["data:image/svg+xml"] * 4
    assert small.verdict in page.text and "1 to 12" in page.text and "one_point" in page.text
    small.write_report(tmp_path / "r.pdf")
    with pypdfium2.PdfDocument(tmp_path / "r.pdf") as document:
        text = " ".join(sheet.get_textpage().get_text_bounded() for sheet in document)
    assert "Settings and seeds" in text and "Mutation rate" in text
    with pytest.raises(gadesk.InputError, match=r"\.html or \.pdf"):
        small.write_report(tmp_path / "r.doc")


def test_tables_in_each_form(small, tmp_path):
    for suffix in ("csv", "md", "tex"):
        small.write_table(tmp_path / f"t.{suffix}")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["algorithm.mutation.rate"] for row in rows] == ["0.005", "0.005", "0.3", "0.3"]
    markdown, latex = ((tmp_path / f"t.{suffix}").read_text().splitlines() for suffix in ("md", "tex"))
    assert len(markdown) == 6 and len({line.count("|") for line in markdown}) == 1
    assert any(r"Success\\\%" in line for line in latex)


def test_the_command_reads_files_beside_the_experiment(qapp, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("3 5\n4 2\n6 3\n9 5\n")
    (path := tmp_path / "e.toml").write_text(
        '[experiment]\nrepeats = 3\nproblems = [{ kind = "knapsack", file = "a.txt" }]\n'
        "[experiment.vary]\nalgorithm.population = [4, 8]\n[stop]\nevaluations = 40\n"
    )
    outputs = {
        name: tmp_path / f"{name}.{suffix}"
        for name, suffix in (("runs", "csv"), ("report", "html"), ("save", "gadesk"))
    }
    assert (
        main(
            ["experiment", str(path), "--workers=1", *(f"--{name}={each}" for name, each in outputs.items())]
        )
        == 0
    )
    printed = capsys.readouterr()
    assert "6 runs, about" in printed.err and "cannot tell" in printed.out
    assert len(outputs["runs"].read_text().splitlines()) == 7
    with zipfile.ZipFile(outputs["save"]) as archive:
        assert tmp_path.name not in archive.read("session.json").decode() + outputs["report"].read_text(
            "utf-8"
        )
    assert main(["experiment", str(path), "--table", "t.doc"]) == 2


def test_tuning_beats_a_poor_setting_on_fresh_seeds():
    poor = settings(problem={"length": 60}, stop={"generations": 40}, mutation__rate=0.3)
    tuned = gadesk.experiment(poor | {"experiment": {"tune": 8}})
    assert tuned.verdict.removeprefix("So far, ").startswith("“Tuned” finds better answers")
    assert min(row["Seed"] for row in tuned.runs) > 1200
    assert gadesk.run(tuned.winner).best > gadesk.run(poor).best + 5


def test_the_royal_road_table_agrees_with_mitchells():
    session = open_experiment(ready_experiments()["royal_road"], {"experiment.repeats": 1})
    given = session.experiments[0].variants[0].recipe.dump()
    table = gadesk.experiment(given | {"experiment": {"repeats": 200, "baselines": "random_climber"}}).table
    assert table[0]["Mean"] == pytest.approx(61_334, abs=3 * 2**0.5 * 2304)
    assert table[1]["Mean"] == pytest.approx(6_549, abs=3 * 220)  # The expectation in theory.
    assert [row["Success %"] for row in table] == [100, 100]


@pytest.mark.parametrize("name", ready_experiments())
def test_a_ready_experiment_has_a_row_for_each_published_figure(name):
    experiment = open_experiment(ready_experiments()[name]).experiments[0]
    assert experiment.design.published.keys() <= set(labels(experiment))


def test_takeover_times_are_near_goldberg_and_debs():
    for row, size in zip(gadesk.experiment("takeover").table, (2, 3, 5, 10), strict=True):
        formula = (np.log(100) + np.log(np.log(100))) / np.log(size)
        assert row["Published"] == f"about {formula:.1f}" and row["Mean"] == pytest.approx(formula, rel=0.2)


def test_a_grid_skips_a_parameter_that_an_operator_lacks():
    vary = {"algorithm.selection": ["rank", "tournament"], "algorithm.selection.size": [2, 4]}
    assert labels(planned(vary=vary)) == [
        "Selection: rank",
        *(f"Selection: tournament, tournament size {size}" for size in (2, 4)),
    ]
