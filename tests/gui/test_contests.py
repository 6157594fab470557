"""The problems whose scores depend on the others, by mouse."""

from gadesk.problems.prisoners_dilemma.game import reply


def test_the_winner_of_the_dilemma_can_be_played(user):
    user.choose("problem.kind", "Prisoner's dilemma")
    user.choose("problem.opponents", "Each other")
    user.press("Step")
    user.settle()
    dock = user.window.desk.docks["solution"]
    user.pick(dock.looks, "Play against it")
    yours, its = [], []
    for x, move in (3, 1), (9, 0), (9, 0), (3, 1):
        user.click("solution", x, 3.1)
        its.append(reply(user.frame.shown.best.genome, its, yours))
        yours.append(move)
    assert dock.view.state == tuple(zip(yours, its, strict=True))
    user.click("solution", 3, 1)
    assert dock.view.state is None


def test_parasites_are_shown_on_the_desk_and_the_wheel_inside(user):
    user.choose("problem.kind", "Sorting network")
    user.choose("problem.tested_on", "Parasites")
    user.press("Step")
    user.settle()
    assert user.window.desk.docks["wheel"].bar.title.text() == "Parasites"
    assert "beat some network" in user.canvas("wheel").picture.caption
    user.click("solution", 1, 2)
    assert "do not swap these numbers" in user.canvas("solution").picture.caption
    user.window.controls.pages.setCurrentIndex(1)
    user.settle()
    assert user.frame.recent
