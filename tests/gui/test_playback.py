"""The ant is seen walking its trail."""

import numpy as np
from PySide6.QtCore import Qt

LEFT = Qt.MouseButton.LeftButton


def test_the_ants_walk_is_played_paused_and_stepped_by_mouse(user):
    dock = user.window.desk.docks["solution"]
    playback = dock.playback
    assert not playback.isVisible()
    user.choose("problem.kind", "Ant on a trail")
    user.press("Step")
    user.settle()
    poses, _ = user.frame.task.world.walk(user.frame.shown.best.genome)

    def shows(step):
        user.settle()
        (ant,) = dock.canvas.picture.panels[0].marks[-1].shapes
        return playback.slider.value() == step and np.abs(ant.mean(axis=0) - poses[step, 1::-1]).max() < 0.2

    assert shows(600)
    user.qtbot.mouseClick(playback.play, LEFT)
    user.wait(lambda: 3 <= playback.slider.value() < 600)
    user.press("Pause", playback)
    step = playback.slider.value()
    user.qtbot.wait(150)
    assert shows(step) and dock.canvas.picture.legend[-1].text.startswith("it ")
    for button, change in ((playback.forward, 1), (playback.forward, 2), (playback.back, 1)):
        user.qtbot.mouseClick(button, LEFT)
        assert shows(step + change)

    playback.slider.setValue(598)
    user.press("Play", playback)
    user.wait(lambda: playback.play.text() == "Play")
    assert shows(600)
    user.pick(dock.looks, "Tree")
    user.settle()
    assert not playback.isVisible()
