"""The contracts that every problem, operator and method must keep. gadesk's own tests use them too.

A plugin's whole test file can be:

    from gadesk.testing import check_plugin

    def test_contracts():
        check_plugin("my-package")
"""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from gadesk.core.discovery import plugins
from gadesk.core.spec import Spec, plain_name
from gadesk.engine.catalogue import STAGES, operators, plugin_faults, problems
from gadesk.engine.generation import Generation
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import assign_all, resolve
from gadesk.engine.result import result_of
from gadesk.engine.run import Run
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.person import ScoresWanted
from gadesk.problems.base import Problem
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session

POPULATION = 13
"""Odd, so that a pair of parents has room for only one child."""


def check_plugin(package: str) -> None:
    """Check all that an installed package adds. A failure names its case in the exception's notes."""
    found = [each for each in plugins() if plain_name(each.package) == plain_name(package)]
    assert found, f"no installed package called {package} has an entry point in gadesk.plugins"
    faults = [fault for name, fault in plugin_faults() if plain_name(name) == plain_name(package)]
    assert not faults, "; ".join(faults)
    for component in (each for plugin in found for each in plugin.components):
        with _noting(f"while checking {component.kind}"):
            check_documented(component)
            if issubclass(component, Problem):
                check_problem({"kind": component.kind})
            else:
                check_operator(component)


def check_problem(problem: Mapping[str, Any]) -> None:
    """A problem with these settings, under every operator and method that is offered for it."""
    check_scores(small_recipe(problem))
    for name, recipe in recipes_for(problem).items():
        with _noting(f"with {name}"):
            check_runs(recipe)


def check_operator(operator: type[Any]) -> None:
    """An operator or a method, on every problem that it suits."""
    stage = next(stage for stage, base in STAGES.items() if issubclass(operator, base))
    examples = [{"kind": each.kind} for each in problems() if not each.scored_outside]
    suited = [each for each in examples if operator in operators(stage, small_recipe(each).task)]
    assert suited, "it suits no problem"
    for problem in suited:
        with _noting(f"on the problem {problem['kind']}"):
            check_runs(_with_operator(problem, stage, operator))


def check_documented(spec: type[Spec]) -> None:
    assert len(spec.summary()) > 30, "its docstring becomes its help, and needs over 30 characters"
    for name, parameter in spec.parameters().items():
        assert len(parameter.help) > 15, f"its setting {name} needs a docstring, which becomes its tooltip"


def check_scores(recipe: Recipe) -> None:
    """A genome's score does not depend on its batch, and diversity is measured as elsewhere."""
    task, genomes = recipe.task, _newest(run_to(2, recipe)).genomes
    if not isinstance(task, OutsideTask):
        alone = np.concatenate([task.evaluate(genome[None]).objectives for genome in genomes])
        np.testing.assert_array_equal(
            task.evaluate(genomes).objectives, alone, "a score depends on its batch"
        )
    assert 0 <= task.encoding.diversity(genomes) <= 1.5, "its diversity is out of range"
    assert abs(task.encoding.diversity(genomes[[3, 3, 3]])) <= 1e-6, "copies of one genome have a diversity"


def check_runs(recipe: Recipe, *, size: int | None = None) -> Run:
    """Genomes are legal, the past never changes, and a replayed or a resumed run is exactly the same.

    If a `size` is given, every population must have it. Returns the run.
    """
    assert resolve(json.loads(json.dumps(recipe.dump()))) == recipe, "its settings do not survive JSON"
    run = run_to(4, recipe)
    before = _newest(run)
    genomes, scores = before.genomes.copy(), before.scores.copy()
    with tempfile.TemporaryDirectory() as folder:
        save_session(Session.of(run), Path(folder, "run.gadesk"))
        opened = open_session(Path(folder, "run.gadesk")).active.run
    for number in range(5, 11):
        newest = _newest(run_to(number, run)).genomes
        recipe.task.encoding.check(newest)
        assert size in (None, len(newest)), f"a population has {len(newest)} individuals"
    with _noting("a later step has changed an earlier generation"):
        np.testing.assert_array_equal(before.genomes, genomes)
        np.testing.assert_array_equal(before.scores, scores)
    with _noting(
        "a replayed or resumed run differs; use only the keys for randomness, and the state for memory"
    ):
        assert_same_generation(run.nearest(4), before)
        assert_same_run(run, run_to(10, opened))
    if not np.isnan(_newest(run).best.objective):
        result = json.loads(json.dumps(result_of(run, "generations").as_dict(), allow_nan=False))
        assert result["generations"] == 10
    return run


def small_recipe(problem: Mapping[str, Any], preset: str = "textbook", **algorithm: object) -> Recipe:
    """`crossover__rate=1` stands for `algorithm.crossover.rate`."""
    base = {
        "seed": 1,
        "problem": deepcopy(problem),
        "algorithm": {"preset": preset, "population": POPULATION},
    }
    changes = {f"algorithm.{name.replace('__', '.')}": value for name, value in algorithm.items()}
    return resolve(assign_all(base, changes))


def recipes_for(problem: Mapping[str, Any]) -> dict[str, Recipe]:
    """Small recipes by name: both presets, the wrappers, and each operator that is offered."""
    recipes = {"textbook": small_recipe(problem), "recommended": small_recipe(problem, "recommended")}
    task = recipes["textbook"].task
    recipes["islands"] = small_recipe(problem, islands=3, migration=2)
    if not task.has_front:
        recipes["niches"] = small_recipe(problem, islands=3, migration=2, sharing=0.3, restart=2)
        recipes["steady islands"] = small_recipe(problem, islands=2, migration=1, replacement="steady_state")
    for stage in STAGES:
        for operator in operators(stage, task):
            recipes[f"{stage} {operator.kind}"] = _with_operator(problem, stage, operator)
    return recipes


def _with_operator(problem: Mapping[str, Any], stage: str, operator: type[Any]) -> Recipe:
    changes = {f"{stage}__kind": operator.kind}
    if "rate" in operator.parameters():
        changes[f"{stage}__rate"] = 0.8
    return small_recipe(problem, **changes)


def run_to(generation: int, made_from: Run | Recipe) -> Run:
    run = made_from if isinstance(made_from, Run) else Run.of(made_from)
    while run.current is None or run.current.number < generation:
        try:
            run.advance()
        except ScoresWanted as wanted:
            judge(wanted)
    return run


def judge(wanted: ScoresWanted) -> None:
    """Stands in for a person who likes ones."""
    wanted.answer(wanted.genomes.sum(axis=1, dtype=float))


def assert_same_generation(one: Generation, other: Generation) -> None:
    assert (one.number, one.evaluations) == (other.number, other.evaluations)
    assert one.best.generation == other.best.generation
    for name in ("genomes", "scores", "summary"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name))
    np.testing.assert_array_equal(one.best.genome, other.best.genome)


def assert_same_run(one: Run, other: Run) -> None:
    assert_same_generation(_newest(one), _newest(other))
    np.testing.assert_array_equal(one.history.rows, other.history.rows)


def _newest(run: Run) -> Generation:
    assert run.current is not None
    return run.current


@contextmanager
def _noting(note: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise
