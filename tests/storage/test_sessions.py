import shutil
import zipfile

import numpy as np
import pytest

import gadesk
from gadesk.engine import checkpoints
from gadesk.engine.resolve import revise
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.writing import writing
from tests.support import assert_same_generation, assert_same_run, recipe, rewrite, run_to


@pytest.fixture
def saved(tmp_path):
    save_session(Session.of(run_to(6, recipe("knapsack"))), tmp_path / "saved.gadesk")
    return tmp_path / "saved.gadesk"


def newest(raw):
    return raw["runs"][0]["checkpoints"][-1]


def test_a_session_needs_neither_its_data_file_nor_tells_where_that_was(tmp_path):
    (folder := tmp_path / "private é").mkdir()
    (folder / "items").write_text("3 5\n4 2\n5 3\n9 5\n")
    run = run_to(4, recipe("knapsack", problem={"file": folder / "items"}))
    save_session(Session.of(run), tmp_path / "s.gadesk")
    shutil.rmtree(folder)
    assert "private" not in zipfile.ZipFile(tmp_path / "s.gadesk").read("session.json").decode()
    assert_same_run(run_to(9, open_session(tmp_path / "s.gadesk").active.run), run_to(9, run))


def test_runs_names_and_pending_edits_are_kept(tmp_path):
    session = Session.of(run_to(5, recipe()))
    session.begin(run := run_to(3, recipe("knapsack", elites=1)))
    run.change(revise(run.recipe, {"problem.room": 0.2}))
    session.entries[0].name, session.entries[0].overlaid, session.notes = "<b>é</b>", False, "=1+1"
    save_session(session, tmp_path / "s.gadesk")
    opened = open_session(tmp_path / "s.gadesk")
    assert [(entry.name, entry.overlaid) for entry in opened.entries] == [
        ("<b>é</b>", False),
        ("Run 2", True),
    ]
    assert opened.notes == "=1+1"
    assert_same_run(run_to(8, opened.active.run), run_to(8, run))


def test_checkpoints_thin_out_within_their_budget_and_every_generation_replays(monkeypatch):
    monkeypatch.setattr(checkpoints, "BUDGET_BYTES", 30_000)
    run = run_to(0, recipe())
    run.checkpoints.spacing = run.checkpoints.due = 1e-7
    generations = [run.current, *(run.advance() for _ in range(300))]
    assert 3 <= len(run.checkpoints.kept) <= 12
    for generation in generations[::23]:
        assert_same_generation(run.at(generation.number), generation)


def test_a_replay_that_differs_from_the_stored_history_is_noticed(saved):
    rewrite(saved, lambda raw, arrays: raw["runs"][0]["edits"][0]["recipe"].update(seed=99))
    run = open_session(saved).active.run
    with pytest.raises(gadesk.InputError, match="generation 3: is not stored"):
        run.at(3)
    assert run.nearest(3).number in [each.number for each in run.stored()]
    assert run.advance().number == 7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda raw, arrays: raw.update(format=999), "saved by a newer gadesk"),
        (lambda raw, arrays: raw.clear(), "not a gadesk session"),
        (lambda raw, arrays: raw.pop("runs"), "damaged: runs"),
        (lambda raw, arrays: arrays.pop(newest(raw)["population"]["scores"]), "is missing"),
        (lambda raw, arrays: arrays[newest(raw)["population"]["genomes"]].fill(7), "genomes do not fit"),
        (lambda raw, arrays: arrays[newest(raw)["population"]["scores"]].fill(np.nan), "impossible scores"),
        (
            lambda raw, arrays: arrays.update({newest(raw)["population"]["genomes"]: np.array([print])}),
            "allow_pickle",
        ),
        (lambda raw, arrays: newest(raw).update(number=50), "wrong type or shape"),
        (lambda raw, arrays: raw["runs"][0]["edits"][0]["data"].clear(), "'values' is missing"),
    ],
)
def test_damaged_sessions_are_refused(saved, change, message):
    rewrite(saved, change)
    with pytest.raises(gadesk.InputError, match=message):
        open_session(saved)


def test_a_cut_or_corrupted_file_is_refused_or_opens_unchanged(saved):
    whole, original, generator = saved.read_bytes(), open_session(saved), np.random.default_rng(0)
    for position in generator.integers(len(whole), size=150):
        saved.write_bytes(whole[:position])
        with pytest.raises(gadesk.InputError, match="damaged"):
            open_session(saved)
        saved.write_bytes(whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :])
        try:
            assert_same_run(open_session(saved).active.run, original.active.run)
        except gadesk.InputError as error:
            assert str(saved) in str(error)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(saved):
    before = saved.read_bytes()
    with pytest.raises(gadesk.InputError, match="No space left"), writing(saved) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_a_folder_without_write_permission_is_named(saved, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)  # Root may write anywhere.
    with pytest.raises(gadesk.InputError, match="no permission to write in its folder"):
        save_session(open_session(saved), saved.with_name("new.gadesk"))
