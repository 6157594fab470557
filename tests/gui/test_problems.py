"""Each problem can be picked and run by mouse, and those with live pictures can be played with."""

import numpy as np
from PySide6.QtCore import Qt

from gadesk.engine.catalogue import STAGES, operators, problems
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.gui.forms.own_code import CHOOSE, WRITE

LEFT = Qt.MouseButton.LeftButton


def drag(user, start, end):
    canvas = user.canvas("solution")
    start, end = user.point(canvas, *start), user.point(canvas, *end)
    user.qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
    user.qtbot.mouseMove(canvas.viewport(), end)
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=end)
    user.settle()


def test_every_problem_steps_and_offers_only_the_operators_that_suit_it(user):
    user.press("Show all settings")
    for task in problems():
        user.choose("problem.kind", task.title)
        user.press("Step")
        user.settle()
        waits_for_run = task.kind in ("python", "program")
        assert user.frame.unscored is not None or user.frame.shown.number == 1 - waits_for_run, task.kind
        if not user.frame.breeds:
            user.choose("algorithm.method.kind", "Genetic algorithm")
        for stage in STAGES.keys() - {"improvement", "method"}:
            box = user.window.form.row(f"algorithm.{stage}.kind").editor
            suitable = [operator.kind for operator in operators(stage, user.document.recipe.task)]
            offered = [box.itemData(index) for index in range(box.count())]
            assert [kind for kind in offered if kind not in (WRITE, CHOOSE)] == suitable


def test_cities_are_dragged_mid_run_added_and_removed(user):
    user.choose("problem.kind", "Travelling salesman")
    user.run()
    drag(user, user.frame.task.data["positions"][3], (990, 500))
    user.press("Step")
    user.settle()
    assert user.frame.shown.number == 201
    assert np.abs(user.frame.task.data["positions"][3] - (990, 500)).max() < 8
    user.pick(user.window.desk.docks["solution"].looks, "Place cities")
    for count in (21, 20):
        user.click("solution", 20, 20)
        assert user.frame.shown.genomes.shape[1] == count


def test_the_surface_turns(user):
    user.choose("problem.kind", "Function")
    user.choose("problem.name", "Rastrigin")
    user.pick(user.window.desk.docks["solution"].looks, "Surface")
    before = user.canvas("solution").picture.panels[0].marks[0].colours
    drag(user, (0, 0), (0.7, 0.1))
    assert (user.canvas("solution").picture.panels[0].marks[0].colours != before).mean() > 0.1


def test_an_evolved_strategy_can_be_played_and_does_not_lose(user):
    user.choose("problem.kind", "Tic-tac-toe")
    user.choose("algorithm.preset", "Recommended")
    user.run()
    view = user.window.desk.docks["solution"].view
    while "new game" not in user.canvas("solution").picture.advice:
        cell = (view.state or (0,)).index(0)
        user.click("solution", cell % 3 + 0.5, cell // 3 + 0.5)
    assert "It wins" in user.canvas("solution").picture.caption
    user.click("solution", 1.5, 1.5)
    assert view.state is None


def test_the_box_takes_clicked_and_typed_scores(user):
    user.choose("problem.kind", "The box: you are the judge")
    cards, shown = user.window.judging.cards, user.frame.unscored
    user.press("4", cards[2])
    user.fill(cards[5].score, "good")
    assert "'good' is not a number" in user.window.judging.prompt.text()
    user.fill(cards[5].score, "7,5", finish=None)
    user.press("Hand in the scores")
    user.wait(lambda: user.frame.generation and user.frame.unscored is not None)
    assert user.frame.shown.scores[:, OBJECTIVE].tolist() == [0, 0, 4, 0, 0, 7.5, 0, 0]
    assert user.frame.shown.best.genome.tolist() == shown[5].tolist() and user.window.judging.isVisible()


def test_the_checklist_of_functions(user):
    user.choose("problem.kind", "Symbolic regression")
    for name in ("sin", "cos", "exp", "log", "sqrt"):
        user.press(name.capitalize())
    user.settle()
    assert user.frame.task.encoding.functions == ("add", "subtract", "multiply", "divide", "sqrt")


def test_a_dropped_matrix_file_gets_a_map(user, data):
    user.drop(data / "tsplib/br17.atsp")
    user.run()
    assert user.frame.shown.best.objective == 39
    assert "no positions" in user.canvas("solution").picture.caption
