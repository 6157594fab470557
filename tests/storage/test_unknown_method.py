"""A method may write solutions in its own way. Without it, its run still opens."""

import pytest

import gadesk
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from tests.support import rewrite


def test_a_list_of_rules_opens_read_only_and_is_saved_unchanged(tmp_path):
    path = tmp_path / "s.gadesk"
    recipe = {"seed": 1, "problem": "multiplexer", "algorithm": {"method": "xcs"}, "stop": {"generations": 1}}
    result = gadesk.run(recipe)
    result.save(path)

    def name_method(kind):
        rewrite(
            path, lambda raw, _: raw["runs"][0]["edits"][0]["recipe"]["algorithm"]["method"].update(kind=kind)
        )

    name_method("newer")
    session = open_session(path)
    run = session.active.run
    assert "read-only" in run.recipe.read_only and run.current.best.objective == pytest.approx(result.best)
    save_session(session, path)
    name_method("xcs")
    assert not open_session(path).active.run.recipe.read_only
