import numpy as np
import pytest

import gadesk
from gadesk.engine.step import next_generation
from gadesk.teaching.schemata import Schema, broken_assumptions, fastest_growing
from gadesk.teaching.worksheet import Worksheet, work_out
from tests.support import bits, evaluator, recipe, run_to


def test_a_worked_example_of_a_schema():
    schema = Schema.parse("1****1", 6)
    assert (schema.order, schema.defining_length) == (2, 5)
    assert schema.members(bits("100001", "111111", "011111", "111110")).tolist() == [True, True, False, False]
    assert Schema.parse(" 1 # 0", 5).template == "1*0**" == schema.parse("1****", 5).toggled(2, 0).template


@pytest.mark.parametrize(("text", "message"), [("12*", "only 0, 1 and"), ("1*****1", "has 7 places")])
def test_bad_templates(text, message):
    with pytest.raises(gadesk.InputError, match=message):
        Schema.parse(text, 6)


@pytest.mark.parametrize(("crossover", "mutation"), [(0, 0), (0.7, 0), (0, 0.05), (1, 0.02)])
def test_one_step_from_a_fixed_population_keeps_to_the_theorem(crossover, mutation):
    settings = recipe(
        problem={"length": 8}, population=20, crossover__rate=crossover, mutation__rate=mutation
    )
    start = run_to(0, settings).current
    children = [
        next_generation(start, settings.model_copy(update={"seed": seed}), evaluator(settings.task)).genomes
        for seed in range(3000)
    ]
    assert not broken_assumptions(start, settings)
    for template in ("1", "*10", "1******0", "**1*1*1"):
        schema = Schema.parse(template, 8)
        counts = [schema.members(genomes).sum() for genomes in children]
        bound, error = schema.bound_in(start, settings).value, np.std(counts) / np.sqrt(len(counts))
        assert bound > 0 or (crossover, template) == (1, "1******0")
        assert np.mean(counts) >= bound - 3.5 * error
        assert crossover or mutation or np.mean(counts) <= bound + 3.5 * error


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (recipe(selection="rank"), "selection"),
        (recipe(selection__scaling="sigma"), "selection"),
        (recipe(crossover="two_point"), "crossover"),
        (recipe(elites=1), "elites"),
        (recipe(replacement="steady_state"), "replace"),
        (recipe("knapsack"), "infeasible"),
        (recipe("knapsack", improvement="repair"), "improved"),
        (recipe("function", population=300), "negative"),
        (recipe("sixteen_cities"), "minimised"),
    ],
)
def test_each_broken_assumption_is_named(settings, expected):
    (text,) = broken_assumptions(run_to(0, settings).current, settings)
    assert expected in text


def test_the_block_that_spread_is_suggested_first():
    earlier = recipe(population=200).task.encoding.random(200, 1)
    later = earlier.copy()
    later[:150, 9:13] = (1, 0, 1, 1)
    best = fastest_growing(earlier, later)[0]
    assert (
        best.schema == Schema.parse("*********1011", 30) and best.after == best.schema.members(later).mean()
    )


def test_drawn_parents_cuts_and_flips_explain_the_worksheets_children():
    solution = work_out(
        Worksheet(strings="110010, 001101, 111000", mutation_rate=0.2, crossover_rate=0.9, seed=4)
    )
    strings = [solution.population.strings[parent] for parent in solution.parents]
    for index, child in enumerate(solution.children.strings):
        cut = solution.cuts[index // 2] or 6
        crossed = strings[index][:cut] + strings[index ^ 1][cut:]
        assert [place + 1 for place in range(6) if crossed[place] != child[place]] == solution.flips[index]
    assert any(solution.flips) and solution.cuts.any()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"strings": "011 10"}, "strings: string 2 has 2 bits"),
        ({"strings": "011 1<b>"}, "strings: string 2, '1<b>', must be"),
        ({"parents": "1,2 2,5"}, "parents: '5' is not a whole number from 1 to 4"),
        ({"cuts": "2"}, "cuts: give 2 numbers or none"),
        ({"schemata": "1*****1"}, "schemata: the template has 7 places"),
    ],
)
def test_a_worksheets_mistakes_are_named(fields, message):
    with pytest.raises(gadesk.InputError, match=message):
        work_out(Worksheet(**fields))


def test_the_default_worksheet_shows_crossover_at_work():
    solution = work_out(Worksheet.build({}))
    assert all(first != second for first, second in solution.parents.reshape(-1, 2))
    assert not set(solution.children.strings) & set(solution.population.strings)
    assert solution.children.fitness.max() > solution.population.fitness.max()
