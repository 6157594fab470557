import pytest

from gadesk.engine.resolve import resolve, revise
from gadesk.experiments.design import Design
from gadesk.experiments.planning import plan_around
from gadesk.workbench.editing import is_edited, opening_pace, teaching_recipe
from gadesk.workbench.gallery import demonstrations, thumbnail_file
from tests.benchmarks.demonstrations import SUCCESS, finished, names, recipe_of


def test_each_demonstration_has_a_criterion_and_pictures_and_can_be_watched():
    assert set(names()) == SUCCESS.keys()
    for name in names():
        recipe = recipe_of(name)
        assert not is_edited(recipe)
        generations = recipe.stop.generations or recipe.stop.evaluations / recipe.algorithm.generation_size
        assert 3 < generations / opening_pace(recipe) < 22, name
    for members in demonstrations().values():
        assert all(
            thumbnail_file(each.kind, dark=dark).is_file() for each in members for dark in (False, True)
        )


@pytest.mark.parametrize(
    "name", ["onemax", "date", "phrase", "royal_road", "trap", "queens", "function michalewicz"]
)
def test_a_demonstration_succeeds_in_nine_of_ten_seeds(name):
    recipe, holds = recipe_of(name), SUCCESS[name][1]
    assert sum(holds(finished(recipe.with_seed(seed))) for seed in range(1, 11)) >= 9


def test_the_textbook_preset_is_as_plain_as_ever():
    algorithm = resolve({"algorithm": {"preset": "textbook"}}).algorithm
    assert (algorithm.elites, algorithm.selection.scaling, algorithm.mutation.rate) == (0, "none", 0.005)


def test_the_settings_follow_the_problem():
    longer = revise(revise(teaching_recipe(), {"stop.generations": 70}), {"problem.length": 300})
    assert (longer.stop.target, longer.stop.generations, longer.algorithm.mutation.rate) == (300, 70, 0.002)
    for name in ("foxholes", "rosenbrock", "power"):
        for encoding in ("binary", "gray", "real", "integer"):
            recipe = revise(recipe_of(f"function {name}"), {"problem.encoding": encoding})
            assert (recipe.algorithm.mutation.kind == "bit_flip") == (encoding in ("binary", "gray"))
    for changes in ({"problem.tested_on": "parasites"}, {"problem.inputs": 16}):
        assert revise(teaching_recipe("sorting_network"), changes).algorithm.preset == "demonstration"


def test_an_experiment_on_the_size_aims_at_each_size_s_optimum():
    design = Design.build({"vary": {"problem.length": [20, 30, 60]}})
    assert [each.recipe.stop.target for each in plan_around(teaching_recipe(), design).variants] == [
        20,
        30,
        60,
    ]
    own = revise(teaching_recipe(), {"stop.target": 18})
    assert [each.recipe.stop.target for each in plan_around(own, design).variants] == [18, 18, 18]


def test_only_a_real_difference_is_an_edit():
    edited = revise(teaching_recipe(), {"algorithm.population": 31})
    assert is_edited(edited) and not is_edited(revise(edited, {"algorithm.population": 30}))
    assert not is_edited(revise(teaching_recipe(), {"seed": 5, "problem.length": 9}))
