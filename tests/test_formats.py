"""A session of any released format opens whole, and no stored field changes without a migration."""

import json

import pytest

from gadesk.engine.catalogue import problems
from gadesk.storage import migrations
from gadesk.storage.layout import FORMAT
from gadesk.storage.opening import open_session
from tests.fixtures import FOLDER, contents, stored_fields
from tests.support import run_to


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.gadesk")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_an_old_session_opens_whole_and_goes_on(path):
    session = open_session(path)
    assert contents(session) == json.loads(path.with_name("contents.json").read_text("utf-8"))[path.stem]
    for entry in session.entries:
        entry.run.at(1)
        assert run_to(7, entry.run).current.number == 7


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
        migrations, "MIGRATIONS", {n: lambda raw, n=n: raw["seen"].append(n) for n in (1, 2, 3)}
    )
    assert migrations.migrate({"format": 2, "seen": []}) == {"format": 4, "seen": [2, 3]}
