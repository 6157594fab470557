"""Only a slow fitness gives up the desk's room to a table of its calls."""

import time

import numpy as np

from gadesk.evaluation.calls import FAILED, Calls
from gadesk.workbench.watching import Watch


def test_a_quick_function_has_no_table_of_calls(user, tmp_path):
    (tmp_path / "fitness.py").write_text(f"def fitness(x):\n    return x[0]  # {tmp_path.name}\n")
    user.drop(tmp_path / "fitness.py")
    user.type("stop.generations", "2")
    user.press("Run")
    user.answer("Yes")
    user.wait(lambda: user.frame.stopped_by)
    log = user.frame.run.edits[-1].log.calls
    genomes, results = (each[:1] for each in log.groups[0][:2])

    def after(count, *rest):
        log.add(Calls(np.repeat(genomes, count, 0), np.repeat(results, count, 0), *rest))
        return Watch().look(user.frame, time.monotonic())

    after(1000, 1e-5)
    after(1, 0.5)
    assert after(1, 0.5) is None
    standing = after(1, 1e-5, FAILED, "It broke.")
    assert "1 failed" in standing.summary and not standing.sheet.rows
    assert after(1000, 0.5).sheet.rows
