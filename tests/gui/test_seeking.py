"""A seek whose replay would never end gives way to the next click."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt

from gadesk.core import interruption
from gadesk.engine import past
from gadesk.engine.checkpoints import Checkpoints
from tests.gui.conftest import LEFT

NEWEST = 30


class Replays:
    """Like a long kernel, they listen for an interruption. They end only if they are let through."""

    def __init__(self, make):
        self.make, self.begun, self.let_through = make, threading.Event(), threading.Event()

    def __call__(self, *arguments):
        self.begun.set()
        while not self.let_through.wait(0.002):
            interruption.check()
        return self.make(*arguments)


@pytest.fixture
def replays(user, monkeypatch):
    """The run has only its first and its newest generation at hand."""
    user.type("stop.generations", str(NEWEST))
    user.run()
    assert user.frame.shown.number == NEWEST

    def keep_the_first(driver):
        driver.run.checkpoints = Checkpoints(driver.run.checkpoints.kept[:1], spacing=60)

    user.document.send(keep_the_first)
    user.settle()
    monkeypatch.setattr(past, "next_generation", replays := Replays(past.next_generation))
    yield replays
    replays.let_through.set()


def seek_backwards(user, replays):
    timeline = user.window.status.timeline
    user.qtbot.mouseClick(timeline, LEFT, pos=QPoint(20, timeline.height() // 2))
    words = f"Replaying up to generation {timeline.value()}…"
    user.wait(lambda: replays.begun.is_set() and words in user.window.status.message.text())


def test_another_seek_ends_it(user, replays):
    seek_backwards(user, replays)
    user.qtbot.keyClick(user.window.status.timeline, Qt.Key.Key_Home)
    user.wait(lambda: user.frame.shown.number == 0)
    user.wait(lambda: "Looking back" in user.window.status.message.text())


def test_escape_ends_it_and_the_same_seek_succeeds_later(user, replays):
    timeline = user.window.status.timeline
    seek_backwards(user, replays)
    sought = timeline.value()
    user.qtbot.keyClick(timeline, Qt.Key.Key_Escape)
    user.settle()
    assert user.frame.shown.number == timeline.value() == NEWEST
    replays.let_through.set()
    user.qtbot.mouseClick(timeline, LEFT, pos=QPoint(20, timeline.height() // 2))
    user.settle()
    assert user.frame.shown.number == sought < NEWEST and user.frame.replays_from == 0


def test_run_ends_it(user, replays):
    seek_backwards(user, replays)
    user.press("Continue")
    user.wait(lambda: user.frame.shown.number > NEWEST)


def test_pause_ends_a_step_through_the_past(user, replays):
    user.qtbot.keyClick(user.window.status.timeline, Qt.Key.Key_Home)
    user.settle()
    user.press("Step")
    user.wait(lambda: replays.begun.is_set() and user.window.controls.run.text() == "Pause")
    user.press("Pause")
    user.settle()
    assert user.frame.shown.number == 0 and not user.document.running


def test_closing_ends_it(user, replays):
    seek_backwards(user, replays)
    user.window.close()
    user.answer("Discard")
    assert not user.window.isVisible()


def test_the_replays_for_inside_give_way_and_are_finished_later(user, replays):
    pages = user.window.controls.pages
    user.qtbot.mouseClick(pages, LEFT, pos=pages.tabRect(1).center())
    user.wait(replays.begun.is_set)
    user.press("Step")
    user.wait(lambda: user.frame.shown.number == NEWEST + 1)
    user.wait(lambda: "Replaying the run" in user.window.status.message.text())
    replays.let_through.set()
    user.settle()
    assert [each.after.number for each in user.frame.samples] == list(range(1, NEWEST + 2))
