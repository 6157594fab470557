import json
import math

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.storage.opening import open_session
from tests.support import recipe, run_to

FEW = {"algorithm": {"population": 12}, "stop": {"generations": 8}, "seed": 1}


def script(tmp_path, body):
    (tmp_path / "f.py").write_text(f"# {tmp_path.name}\ndef fitness(x):\n    {body}\n")
    return str(tmp_path / "f.py")


@pytest.mark.parametrize("encoding", ["real", "integer", "binary", "permutation", "words", "tree"])
def test_each_template_runs_and_gives_the_same_run_as_a_batch(encoding):
    one, many = (
        gadesk.run(FEW | {"problem": {"kind": "python", "encoding": encoding, "batch": batch}})
        for batch in (False, True)
    )
    assert one.history["mean"].tolist() == many.history["mean"].tolist() and math.isfinite(one.best)


def test_one_worker_two_or_a_callable_give_the_same_run(tmp_path):
    problem = {"kind": "python", "file": script(tmp_path, "return float((x ** 2).sum()), 1 - x[0]")}
    runs = [gadesk.run(FEW | {"problem": problem | {"workers": count, "constraints": 1}}) for count in (1, 2)]
    runs.append(gadesk.run(FEW | {"problem": {"constraints": 1}}, lambda x: (float((x**2).sum()), 1 - x[0])))
    assert len({(*run.history["mean"], *run.solution) for run in runs}) == 1 and runs[0].solution[0] >= 1


@pytest.mark.parametrize("noisy", [False, True])
def test_duplicates_are_scored_once_unless_the_fitness_is_noisy(noisy):
    calls = []
    problem = {"encoding": "binary", "length": 3, "noisy": noisy, "workers": 1}
    gadesk.run(FEW | {"problem": problem}, lambda bits: calls.append(bits) or bits.sum())
    assert len(calls) > 100 if noisy else len(calls) == len(set(map(bytes, calls))) <= 8


def test_an_invalid_score_is_counted_and_the_best_of_the_rest_wins():
    scores = iter([math.nan, 4, 2])
    result = gadesk.run({"algorithm": {"population": 3}, "stop": {"generations": 0}}, lambda _: next(scores))
    assert (result.best, result.history["invalid"][0]) == (2, 1)
    with pytest.raises(gadesk.InputError, match="every individual is invalid"):
        gadesk.run(FEW, lambda _: math.nan)


def test_without_elites_the_answer_is_the_best_of_any_generation():
    bests = iter([5, 9, 7])
    given = {"problem": {"batch": True, "goal": "maximise", "noisy": False}, "stop": {"generations": 2}}
    given["algorithm"] = {"preset": "textbook", "mutation": {"rate": 1}}
    result = gadesk.run(given, lambda batch: np.full(len(batch), next(bests)))
    assert result.history["best"].tolist() == [5, 9, 7] and result.best == 9


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"f.py, line 3: ZeroDivisionError: .*, in `return 1 / 0`"),
        ("return (", r"f.py, line 3: SyntaxError"),
        ("pass", "must return a number, .*None"),
        ("import faulthandler; faulthandler._sigsegv()", r"f.py, line 3: the process that ran it crashed"),
        ("import os; os._exit(3)", "f.py: the process that ran it crashed"),
    ],
)
def test_a_fault_shows_the_users_own_line(body, message, tmp_path):
    with pytest.raises(gadesk.InputError, match=message):
        gadesk.run(FEW | {"problem": {"kind": "python", "file": script(tmp_path, body)}})


def test_a_file_runs_only_with_the_flag_and_its_session_opens_without_running_it(
    tmp_path, capsys, monkeypatch
):
    mark = tmp_path / "ran"
    command = [
        "run",
        script(tmp_path, f"open({str(mark)!r}, 'w').close(); print('hello'); return x[0]"),
        "--json",
    ]
    command += ["--set", "stop.generations=3", "--save", str(tmp_path / "s.gadesk")]
    assert main(command) == 2 and "--allow-code" in capsys.readouterr().err and not mark.exists()
    assert main([*command, "--allow-code"]) == 0
    best = json.loads(capsys.readouterr().out)["best"]

    mark.unlink()
    monkeypatch.setattr("gadesk.evaluation.python.consent._allowed", set())
    assert gadesk.run(tmp_path / "s.gadesk").best == best
    assert open_session(tmp_path / "s.gadesk").active.run.at(2).number == 2
    assert main(["run", str(tmp_path / "s.gadesk"), "--set", "stop.generations=5"]) == 2 and not mark.exists()


def test_a_noisy_function_replays_from_its_log(tmp_path):
    run = run_to(
        0,
        recipe(
            "python", problem={"noisy": True, "fitness": lambda _: np.random.default_rng().random()}, elites=1
        ),
    )
    middle = run_to(3, run).current
    assert run_to(6, run).at(3).scores.tolist() == middle.scores.tolist() and run.replays_from == 0


def test_a_session_continues_with_a_mended_file_that_imports_its_neighbour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "neighbour.py").write_text("SCORE = 7")
    script(tmp_path, "return 1")
    command = ["--allow-code", "--save", "s.gadesk", "--set"]
    assert main(["run", "f.py", "--set", "problem.length=1", *command, "stop.generations=1"]) == 0
    script(tmp_path, "import neighbour; return neighbour.SCORE")
    assert main(["run", "s.gadesk", "--set", "problem.file=f.py", *command, "stop.generations=2"]) == 0
    assert gadesk.run("s.gadesk").best == 7
