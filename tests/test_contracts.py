"""What every problem must do with every operator that is offered for it."""

import json

import numpy as np
import pytest

from gadesk.commands.reference import SECTIONS, explain, families
from gadesk.engine.resolve import resolve
from gadesk.engine.result import result_of
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.methods.portfolio import Portfolio
from gadesk.methods.search import NumericSearch
from gadesk.methods.xcs.method import Xcs
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.digests import recipes_of
from tests.support import assert_same_generation, assert_same_run, run_to
from tests.variety import CASES, NAMES, small

UNEVEN = (NumericSearch, Portfolio, Xcs)
"""The methods that show as many points as a generation has needed, or one list of rules."""
SPECS = [*SECTIONS.values(), *(component for family in families().values() for component in family)]


@pytest.mark.parametrize("spec", SPECS)
def test_every_spec_and_field_is_documented(spec):
    assert all(
        name in explain(getattr(spec, "kind", spec.__name__.replace("Design", "experiment")))
        for name in spec.parameters()
    )
    assert len(spec.summary()) > 30
    assert all(len(parameter.help) > 15 for parameter in spec.parameters().values())


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_runs_are_valid_repeatable_and_resume_exactly(case, tmp_path):
    for recipe in recipes_of(case).values():
        assert resolve(json.loads(json.dumps(recipe.dump()))) == recipe
        run = run_to(4, recipe)
        before, genomes, scores = run.current, run.current.genomes.copy(), run.current.scores.copy()
        save_session(Session.of(run), tmp_path / "run.gadesk")
        while run.current.number < 10:
            recipe.task.encoding.check(run_to(run.current.number + 1, run).current.genomes)
            assert len(run.current.genomes) == 13 or isinstance(recipe.algorithm.method, UNEVEN)
        np.testing.assert_array_equal(before.genomes, genomes)
        np.testing.assert_array_equal(before.scores, scores)
        assert_same_generation(run.at(4), before)
        assert_same_run(run, run_to(10, open_session(tmp_path / "run.gadesk").active.run))
        # Counting dates from all zeros meets no valid one for a long time.
        assert (np.isnan(run.current.best.objective) and case[0] == "date") or (
            json.loads(json.dumps(result_of(run, "generations").as_dict(), allow_nan=False))["generations"]
            == 10
        )


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_a_genomes_score_does_not_depend_on_its_batch(case):
    run = run_to(2, small(case))
    task, genomes = run.recipe.task, run.current.genomes
    if not isinstance(task, OutsideTask):
        alone = np.concatenate([task.evaluate(genome[None]).objectives for genome in genomes])
        np.testing.assert_array_equal(task.evaluate(genomes).objectives, alone)
    assert 0 <= task.encoding.diversity(genomes) <= 1.5
    assert task.encoding.diversity(genomes[[3, 3, 3]]) == pytest.approx(0, abs=1e-6)
