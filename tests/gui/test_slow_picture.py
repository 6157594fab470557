"""A user's slow picture does not hold the window."""

SOURCE = """
import os, time

def fitness(x):
    return float(x @ x)

def picture(solution, draw):
    while not os.path.exists({gate!r}):
        time.sleep(0.01)
    draw.bars(solution)
    draw.axes("my genes", "size")
"""


def test_the_run_goes_on_while_a_picture_is_drawn_which_then_appears(user, tmp_path):
    gate = tmp_path / "gate"
    (tmp_path / "slow.py").write_text(SOURCE.format(gate=str(gate)))
    user.drop(tmp_path / "slow.py")
    user.press("Step")
    user.answer("Yes")
    canvas = user.canvas("solution")
    user.wait(lambda: "Your picture is being drawn" in canvas.picture.caption)
    shown = user.frame.shown.number
    user.press("Step")
    user.wait(lambda: user.frame.shown.number > shown)
    assert canvas.picture.unfinished
    gate.touch()
    user.wait(lambda: not canvas.picture.unfinished)
    assert canvas.picture.panels[0].x.name == "my genes"
