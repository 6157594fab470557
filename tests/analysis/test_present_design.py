import pytest

from gadesk.analysis.answering import analysed
from gadesk.analysis.sections import comparison
from gadesk.analysis.subject import Subject
from gadesk.engine.resolve import resolve
from gadesk.engine.run import Run


@pytest.mark.parametrize(
    ("present", "text"),
    [(3.00000001, "The same as the present design"), (3.5, "breaks a constraint"), (2, "1 (50%) more than")],
)
def test_the_answer_is_set_against_the_present_design(present, text):
    problem = {"kind": "formula", "objective": "maximise x", "constraints": ["x <= 3"]}
    problem["variables"] = [{"name": "x", "low": 0, "high": 9, "present": present}]
    run = Run.of(resolve({"seed": 1, "problem": problem}))
    run.finish()
    assert text in comparison(analysed(Subject.of_run(run, "")))
