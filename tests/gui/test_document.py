"""The window's side of the session, when the worker's thread is held up at the worst moment."""

import threading

import pytest

from gadesk.gui.worker import Worker


@pytest.mark.parametrize("act", [lambda _: None, lambda _: 1 / 0], ids=["result", "error"])
def test_it_is_not_settled_while_a_reply_is_on_its_way(user, monkeypatch, act):
    go_on, replies, before = threading.Event(), [], user.frame

    def hold_up(worker, name, value):
        super(Worker, worker).__setattr__(name, value)
        if name == "slot":
            go_on.wait(60)

    monkeypatch.setattr(Worker, "__setattr__", hold_up)
    try:
        user.document.send(act, replies.append, replies.append)
        user.wait(lambda: user.frame is not before)
        assert not replies and not user.document.settled
    finally:
        go_on.set()
    user.wait(lambda: user.document.settled)
    assert len(replies) == 1
