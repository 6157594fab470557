"""What every problem must do with every operator that is offered for it."""

import numpy as np
import pytest

from gadesk.commands.reference import SECTIONS, explain, families
from gadesk.methods.linear_programming import LinearProgramming
from gadesk.methods.portfolio import Portfolio
from gadesk.methods.search import NumericSearch
from gadesk.methods.xcs.method import Xcs
from gadesk.testing import POPULATION, check_documented, check_runs, check_scores
from tests.digests import recipes_of
from tests.variety import CASES, NAMES, small

UNEVEN = (LinearProgramming, NumericSearch, Portfolio, Xcs)
"""The methods that show as many points as a generation has needed, or one list of rules."""
SPECS = [*SECTIONS.values(), *(component for family in families().values() for component in family)]


@pytest.mark.parametrize("spec", SPECS)
def test_every_spec_and_field_is_documented(spec):
    assert all(
        name in explain(getattr(spec, "kind", spec.__name__.replace("Design", "experiment")))
        for name in spec.parameters()
    )
    check_documented(spec)


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_runs_are_valid_repeatable_and_resume_exactly(case):
    for recipe in recipes_of(case).values():
        run = check_runs(recipe, size=None if isinstance(recipe.algorithm.method, UNEVEN) else POPULATION)
        # Counting dates from all zeros meets no valid one for a long time.
        assert not np.isnan(run.current.best.objective) or case[0] == "date"


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_a_genomes_score_does_not_depend_on_its_batch(case):
    check_scores(small(case))
