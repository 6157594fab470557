import pytest

import gadesk
from gadesk.engine.resolve import resolve, revise
from gadesk.readers.numbers import parse_number
from tests.support import recipe, settings


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sead": 1}, "sead: unknown setting 'sead'; did you mean 'seed'"),
        ({"seed": -1}, "seed: must be a whole number from 0"),
        ({"problem": {"kind": "onemix"}}, "problem.kind: unknown problem 'onemix'; did you mean 'onemax'"),
        ({"problem": {"length": 4}}, "problem.kind: is missing"),
        ({"problem": 3}, "problem: must be a table"),
        (
            settings(problem={"length": 0}),
            "problem.length: must be a whole number from 1 to 1,000,000, not 0",
        ),
        (settings(population=1), "algorithm.population: must be a whole number from 2"),
        (settings(population=True), "algorithm.population: must be a number, not true"),
        (settings(population=5, elites=5), "algorithm.elites: 5 elites leave no room"),
        (settings(mutation__rate=1.5), "algorithm.mutation.rate: must be a number from 0 to 1, not 1.5"),
        (settings(mutation__rate=float("nan")), "algorithm.mutation.rate: must be a number"),
        (settings(selection__size=3), "algorithm.selection.size: unknown setting"),
        (settings(improvement="repair"), "algorithm.improvement.kind: repair does not suit onemax"),
        (settings(preset="best"), "algorithm.preset: unknown preset"),
        (settings(stop={"convergence": 0.5}), "stop.convergence: must be a number above 0.5 and at most 1"),
        (settings(stop={"generations": None}), "stop: no rule is switched on"),
        (settings(problem={"length": 10**6}, population=10**6), "algorithm.population: .* the limit is 400"),
        (
            settings("date", problem={"date": "2001-02-30"}),
            "problem.date: must be a valid date, written as year-month-day",
        ),
        (settings("knapsack", problem={"file": "absent"}), "absent: cannot be read"),
    ],
)
def test_bad_settings_are_named(given, message):
    with pytest.raises(gadesk.InputError, match=message):
        gadesk.run(given)


def test_names_may_be_typed_in_any_case():
    typed = {
        "Seed": 1,
        "Problem": {"Kind": "OneMax"},
        "ALGORITHM": {"preset": "Textbook", "crossover": "Two-Point"},
    }
    assert resolve(typed) == recipe(crossover="two_point")


def test_given_stops_replace_the_presets():
    assert {name for name, value in recipe(stop={"stall": 5}).stop if value is not None} == {"stall"}


def test_the_resolved_recipe_repeats_a_run_that_had_no_seed():
    first = gadesk.run({"problem": {"kind": "knapsack"}})
    assert first.recipe["algorithm"]["improvement"]["kind"] == "repack"
    assert gadesk.run(first.recipe).history["mean"].tolist() == first.history["mean"].tolist()


def test_the_callers_dict_is_left_alone():
    given = settings(crossover={"kind": "uniform"})
    gadesk.run(given)
    assert given == settings(crossover={"kind": "uniform"})


def test_values_from_the_preset_follow_the_problem_and_the_users_own_stay():
    revised = revise(recipe(preset="recommended", population=17), {"problem.length": 500})
    assert (revised.algorithm.population, revised.algorithm.mutation.rate, revised.stop.target) == (
        17,
        0.001,
        500,
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,5", 0.5),
        ("0,001", 0.001),
        ("1 234,5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("−.5", -0.5),
    ],
)
def test_numbers_as_people_type_them(text, value):
    assert parse_number(text) == value
