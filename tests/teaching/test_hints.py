import pytest

from gadesk.engine.catalogue import problems
from gadesk.engine.resolve import revise
from gadesk.evaluation.evaluator import LimitReached
from gadesk.teaching.hints import hint
from tests.support import recipe, run_to


def hint_now(run):
    generation, settings = run.current, run.recipe
    chances = settings.algorithm.selection.probabilities(generation.scores, settings.task, generation.number)
    return hint(generation, settings, run.history.rows, chances)


def hints_until(generation, run):
    while run.current.number < generation:
        if found := hint_now(run):
            yield found
        try:
            run_to(run.current.number + 1, run)
        except LimitReached:  # A program's budget of calls ends it sooner.
            return


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("owned", recipe("function", problem={"name": "power"}, population=20)),
        ("flat", recipe(problem={"length": 2000})),
        ("uniform", recipe(population=10, selection="tournament", mutation__rate=0)),
        ("drowned", recipe(mutation__rate=0.3)),
        ("lost", recipe(mutation__rate=0.02)),
        ("infeasible", recipe("knapsack", problem={"items": 300, "room": 0.01})),
    ],
)
def test_each_trouble_is_named_with_a_figure_and_its_remedy_ends_it(name, settings):
    run = run_to(0, settings)
    found = next(hints_until(200, run))
    assert found.name == name and any(character.isdigit() for character in found.text)
    run.change(revise(run.recipe, found.changes))
    assert name not in [
        each.name for each in hints_until(run.current.number + 30, run_to(run.current.number + 1, run))
    ]


@pytest.mark.parametrize("problem", [problem.kind for problem in problems()])
def test_a_healthy_run_gets_none(problem):
    for seed in range(2):
        assert not list(hints_until(60, run_to(0, recipe(problem, seed, "recommended"))))


def test_a_run_that_has_closed_in_on_its_answer_gets_none():
    assert hint_now(run_to(1000, recipe("formula", preset="recommended"))) is None
