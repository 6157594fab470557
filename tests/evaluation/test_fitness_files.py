"""What else a fitness file may give: scores among the others, primitives and a picture."""

import re

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.engine.checking import check_replay
from gadesk.engine.resolve import build_problem
from gadesk.gui.views.solution import Solution
from gadesk.problems.parts.own_picture import close_pictures
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import allow
from gadesk.workbench.frame import Frame
from tests.support import recipe, run_to, settings

GATES = """\
def nand(a, b):
    return not (a and b)

def choose(test, yes, no):
    return yes if test else no

def true():
    return True

primitives = [nand, choose, true]
terminals = ["p", "q"]

def fitness(program):
    return sum(program(p, q=q) != (p != q) for p in (False, True) for q in (False, True))

def picture(program, draw):
    draw.bars([program(p, q) for p in (False, True) for q in (False, True)])
    draw.axes("case", "output")
"""


@pytest.fixture(autouse=True)
def no_workers_are_left():
    yield
    close_pictures()


def test_hawks_and_doves_settle_at_the_stable_share():
    """With a prize of 2 and a cost of 8, a quarter are hawks."""
    sizes = set()

    def payoffs(population):
        sizes.add(len(population))
        hawk, hawks = population[:, 0], population.mean()
        return 4 + np.where(hawk, -3 * hawks + 2 * (1 - hawks), 1 - hawks)

    def share(population, objective):
        return population.mean()

    problem = {"encoding": "binary", "length": 1, "goal": "maximise", "relative": True}
    given = settings("python", problem=problem, population=400, measures=[share], stop={"generations": 60})
    given["algorithm"]["mutation"] = {"rate": 0}
    result = gadesk.run(given, payoffs)
    assert sizes == {400} and result.history["share"][30:].mean() == pytest.approx(0.25, abs=0.04)


def test_workers_get_the_population_in_one_piece(tmp_path):
    (tmp_path / "count.py").write_text(
        "def fitness(population):\n    return [len(population)] * len(population)\n"
    )
    made = recipe(
        "python", problem={"file": tmp_path / "count.py", "relative": True, "workers": 2}, population=50
    )
    allow([made])
    run = run_to(2, made)
    run.rest()
    assert set(run.current.scores[:, 2]) == {50} and check_replay(run).startswith("yes")


@pytest.mark.parametrize(
    "problem", [{"encoding": "tree"}, {"variables": [{"name": "x", "low": 0, "high": 1}]}]
)
def test_the_template_for_relative_scores_runs(problem):
    scores = run_to(1, recipe("python", problem=problem | {"relative": True})).current.scores
    assert scores[:, 2].mean() == pytest.approx(0, abs=1e-6 * scores[:, 2].std())


def test_a_files_primitives_are_evolved_and_its_picture_needs_consent(tmp_path):
    (tmp_path / "gates.py").write_text(GATES)
    problem = {"file": tmp_path / "gates.py", "encoding": "tree", "length": 31, "workers": 1}
    made = recipe("python", problem=problem, population=200)
    allow([made])
    run = run_to(8, made)
    run.rest()
    assert run.current.best.objective == 0
    assert set(re.findall(r"\w+", made.task.solution(run.current.best.genome))) <= {
        "nand",
        "choose",
        "true",
        "p",
        "q",
    }
    (panel,) = Solution().picture(Frame.of(Session.of(run))).panels
    assert panel.x.name == "case" and panel.marks[0].top.tolist() == [0, 1, 1, 0]

    save_session(Session.of(run), tmp_path / "gates.gadesk")
    opened = open_session(tmp_path / "gates.gadesk")
    assert "once you have let its code run" in Solution().picture(Frame.of(opened)).caption
    assert check_replay(opened.active.run).startswith("yes")


def test_the_commented_parts_of_the_template_work(tmp_path):
    template = build_problem({"kind": "python", "encoding": "tree"}).template
    source = re.sub(r"(?m)^#(?! To) ?", "", template).replace(
        "draw.axes(", "draw.dots(1, 2, 'red'); draw.axes("
    )
    (tmp_path / "own.py").write_text(source)
    made = recipe("python", problem={"file": tmp_path / "own.py", "encoding": "tree", "workers": 1})
    allow([made])
    run = run_to(3, made)
    run.rest()
    assert run.current.best.objective < 1e-12 and "times" in made.task.solution(run.current.best.genome)
    caption = Solution().picture(Frame.of(Session.of(run))).caption
    assert re.search(r"Your picture failed. own.py, line \d+: TypeError: a colour is a whole number", caption)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[nand, choose, true]", "[nand, max]", "line 10: primitives must be a list of functions"),
        ("[nand, choose, true]", "[true]", "takes arguments"),
        ("test, yes, no", "*all", "not fixed"),
        ('["p", "q"]', "list('pq')", "line 11: terminals must be written out"),
        ('["p", "q"]', '["p", "nand"]', "each once"),
    ],
)
def test_primitives_that_cannot_be_read_are_refused(old, new, words, tmp_path):
    (tmp_path / "gates.py").write_text(GATES.replace(old, new))
    with pytest.raises(InputError, match=words):
        recipe("python", problem={"file": tmp_path / "gates.py", "encoding": "tree"})
