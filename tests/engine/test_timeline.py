"""Whatever is done to a run, it is the run that its settings would have made in one go."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gadesk.engine.resolve import revise
from gadesk.engine.step import first_generation, next_generation, rescored
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.support import assert_same_generation, evaluator, recipe, run_to

EDITS = [
    {"algorithm.population": 5},
    {"algorithm.population": 12, "algorithm.elites": 2},
    {"algorithm.mutation.rate": 0.4},
    {"algorithm.selection.kind": "boltzmann"},
    {"algorithm.selection.kind": "tournament"},
    {"algorithm.replacement.kind": "steady_state"},
    {"algorithm.replacement.kind": "best_of_both"},
    {"stop.generations": 3},
]
PROBLEM_EDITS = {
    "knapsack": [{"problem.room": 0.2}, {"problem.room": 0.4}, {"algorithm.improvement.kind": "repair"}],
    "function": [{"problem.noise": 0.5}, {"problem.noise": 0}, {"problem.goal": "minimise"}],
    "tsp": [],
    "symbolic_regression": [],
}
ACTIONS = st.tuples(
    st.sampled_from(["advance", "advance", "edit", "edit", "seek", "fork", "reopen"]), st.integers(0, 99)
)


def straight(recipes):
    """Each generation, from the recipe that made it, with no Run, edits or checkpoints."""
    evaluate = evaluator(recipes[0].task)
    generations = [first_generation(recipes[0], evaluate)]
    for earlier, later in itertools.pairwise(recipes):
        parents, calls = generations[-1], evaluate.calls
        evaluate = evaluator(later.task)
        evaluate.calls = calls
        if later.problem != earlier.problem:
            parents = rescored(parents, later, evaluate)
        generations.append(next_generation(parents, later, evaluate))
    return generations


@pytest.mark.parametrize("kind", PROBLEM_EDITS)
@given(st.lists(ACTIONS, min_size=8, max_size=30))
def test_any_sequence_of_actions_matches_a_straight_run(kind, actions):
    in_force = recipe(kind, population=8)
    session, edits = Session.of(run_to(0, in_force)), EDITS + PROBLEM_EDITS[kind]
    session.active.run.checkpoints.spacing = 2e-4
    models = [[in_force]]
    for action, choice in actions:
        run, model = session.active.run, models[-1]
        if action == "advance":
            for _ in range(1 + choice % 4):
                run.advance()
                model.append(in_force)
        elif action == "edit":
            in_force = revise(in_force, edits[choice % len(edits)])
            run.change(revise(run.recipe, edits[choice % len(edits)]))
        elif action == "seek":
            assert_same_generation(run.at(choice % len(model)), straight(model)[choice % len(model)])
        elif action == "fork" and len(model) > 1:
            models.append(model[: 1 + choice % len(model)])
            in_force = models[-1][-1]
            session.begin(run.fork(choice % len(model)))
        elif action == "reopen":
            with tempfile.TemporaryDirectory() as folder:
                save_session(session, Path(folder, "s.gadesk"))
                session = open_session(Path(folder, "s.gadesk"))
    for entry, model in zip(session.entries, models, strict=True):
        expected = straight(model)
        np.testing.assert_array_equal(entry.run.history.rows, [generation.summary for generation in expected])
        for generation in expected[::-3]:
            assert_same_generation(entry.run.at(generation.number), generation)
        assert entry.run.replays_from == 0
