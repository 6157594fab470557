"""A session of any released format opens whole, and no stored field changes without a migration."""

import json

import pytest

from gadesk.core.errors import InputError
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.symbols import Symbols
from gadesk.engine.catalogue import problems
from gadesk.engine.replay import NotStored
from gadesk.operators.crossover.points import OnePoint
from gadesk.storage import migrations
from gadesk.storage.layout import FORMAT
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.fixtures import FOLDER, checksum, contents, stored_fields
from tests.support import assert_same_run, recipe, rewrite, run_to


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.gadesk")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_an_old_session_opens_whole_and_goes_on(path):
    session = open_session(path)
    assert contents(session) == json.loads(path.with_name("contents.json").read_text("utf-8"))[path.stem]
    recorded = json.loads(path.with_name("genomes.json").read_text("utf-8"))[path.stem]
    for entry, checksums in zip(session.entries, recorded, strict=True):
        run, expected = entry.run, checksums.split()
        promised = is_promised(run) or path.parent.name == str(FORMAT)
        saved, stored = run.current.number, {each.number for each in run.stored()}
        run_to(len(expected) - 1, run)
        for number in range(len(expected) if promised else saved + 1):
            try:
                assert checksum(run.at(number)) == expected[number]
            except NotStored:
                assert not promised and number not in stored


def is_promised(run):
    """Textbook runs on bits, symbols and permutations replay and go on as they did in every release."""
    recipe = run.recipe
    encodings = Binary | Symbols | Permutation
    return recipe.algorithm.preset == "textbook" and isinstance(recipe.task.encoding, encodings)


def test_a_past_that_cannot_be_replayed_is_not_invented(tmp_path, monkeypatch):
    cross = OnePoint.cross
    monkeypatch.setattr(OnePoint, "cross", lambda self, pairs, task, key: cross(self, pairs, task, key + 1))
    session = open_session(FOLDER / "1" / "onemax.gadesk")
    run = session.entries[1].run
    for refused in (run.at, run.fork):
        with pytest.raises(NotStored):
            refused(1)
    assert run.nearest(1).number in (0, 2)
    later = run_to(4, run).current
    run_to(6, run)
    save_session(session, tmp_path / "s.gadesk")
    reopened = open_session(tmp_path / "s.gadesk").entries[1].run
    assert checksum(reopened.at(4)) == checksum(later)
    with pytest.raises(NotStored):
        reopened.at(1)


@pytest.mark.parametrize("section", ["problem", "method", "crossover"])
def test_a_run_of_a_kind_that_is_not_installed_opens_to_be_read_and_is_saved_whole(section, tmp_path):
    def rename(kind):
        def change(raw, arrays):
            stored = raw["runs"][0]["edits"][0]["recipe"]
            part = stored["problem"] if section == "problem" else stored["algorithm"][section]
            kinds.append(part["kind"])
            part["kind"] = kind

        rewrite(path, change)

    original, path, kinds = run_to(5, recipe("knapsack")), tmp_path / "s.gadesk", []
    save_session(Session.of(original), path)
    rename("from_a_plugin")
    session = open_session(path)
    assert_same_run(session.active.run, original)
    with pytest.raises(InputError, match="from_a_plugin"):
        session.active.run.advance()
    save_session(session, path)
    rename(kinds[0])
    assert_same_run(run_to(8, open_session(path).active.run), run_to(8, original))


def test_every_format_has_its_fixtures_and_a_migration():
    assert {int(each.name) for each in FOLDER.iterdir()} == set(range(1, FORMAT + 1))
    assert migrations.MIGRATIONS.keys() == set(range(1, FORMAT))
    assert {each.kind for each in problems()} <= {path.stem for path in FOLDER.glob("*/*.gadesk")}


def test_no_stored_field_has_changed_within_this_format():
    """If this fails, raise FORMAT, write a migration and run `python -m tests.fixtures`. New kinds need
    none."""
    recorded, present = json.loads((FOLDER / str(FORMAT) / "fields.json").read_text("utf-8")), stored_fields()
    assert {name: present.get(name) for name in recorded} == recorded


def test_migrations_are_applied_in_turn(monkeypatch):
    monkeypatch.setattr(migrations, "FORMAT", 4)
    monkeypatch.setattr(
        migrations, "MIGRATIONS", {n: lambda raw, members, n=n: raw["seen"].append(n) for n in (1, 2, 3)}
    )
    assert migrations.migrate({"format": 2, "seen": []}, None) == {"format": 4, "seen": [2, 3]}
