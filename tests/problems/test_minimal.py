"""A problem with only an encoding and a fitness works everywhere."""

from functools import cached_property

import numpy as np

from gadesk.encodings.binary import Binary
from gadesk.engine.resolve import resolve
from gadesk.engine.result import result_of
from gadesk.engine.run import Run
from gadesk.evaluation.task import Evaluation, Goal, Task
from gadesk.gui.views.solution import Solution
from gadesk.problems.base import Problem
from gadesk.storage.session import Session
from gadesk.workbench.frame import Frame


class Changes(Problem):
    """Neighbouring bits should differ."""

    kind = "changes"
    title = "Changes"

    def task_for(self, data):
        return ChangesTask(self, data)


class ChangesTask(Task):
    goals = (Goal("Changes", maximises=True),)

    @cached_property
    def encoding(self):
        return Binary(12)

    def evaluate(self, genomes):
        return Evaluation((genomes[:, 1:] != genomes[:, :-1]).sum(axis=1, dtype=float))


def test_it_is_solved_described_and_drawn():
    run = Run.of(resolve({"seed": 1, "problem": Changes().load(), "stop": {"generations": 30}}))
    result = result_of(run, run.finish())
    assert result.best == 11 and np.diff(result.solution).all()
    assert Solution().picture(Frame.of(Session.of(run))).panels[0].marks
