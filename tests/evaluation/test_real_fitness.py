"""The fitness that runs is the user's own, as it now stands, and its calls are counted truly."""

import importlib
import json
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.storage.opening import open_session
from tests.support import recipe, run_to

FEW = {"algorithm": {"population": 12}, "stop": {"generations": 8}, "seed": 1}
REPEATED = {"experiment": {"repeats": 2}}
CALLS_MODEL = "import model\ndef fitness(x):\n    return model.VALUE\n"
READS_FILE = "import numpy as np\nVALUE = float(np.loadtxt(__file__.replace('model.py', 'value.txt')))\n"


def project(folder, **files):
    """Writes `fitness_py` as fitness.py, and so on, and gives the problem that runs that file."""
    folder.mkdir(exist_ok=True)
    for name, text in ({"fitness_py": CALLS_MODEL} | files).items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text)
    return {"kind": "python", "file": str(folder / "fitness.py"), "workers": 1}


def bests(found):
    return {row["Best"] for row in found.runs}


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Imports a module with the given text, as the caller's own program would."""

    def imported(text):
        (tmp_path / "sim.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module("sim")

    yield imported
    sys.modules.pop("sim", None)


def test_two_projects_each_get_their_own_module(tmp_path):
    for name, value in (("A", 1), ("B", 2)):
        given = FEW | {"problem": project(tmp_path / name, model_py=f"VALUE = {value}")}
        assert gadesk.run(given).best == value
        assert bests(gadesk.experiment(given | REPEATED)) == {value}


@pytest.mark.parametrize("edited", ["model_py", "value_txt"])
def test_an_edited_module_or_data_file_is_noticed(edited, tmp_path):
    given = FEW | {"problem": project(tmp_path, model_py=READS_FILE, value_txt="1")}
    assert gadesk.run(given).best == 1 and bests(gadesk.experiment(given | REPEATED)) == {1}
    project(tmp_path, **{edited: "VALUE = 2" if edited == "model_py" else "2"})
    assert gadesk.run(given).best == 2 and bests(gadesk.experiment(given | REPEATED)) == {2}


def test_a_run_that_goes_on_after_its_data_has_changed_scores_everyone_again(tmp_path):
    made = recipe("python", problem=project(tmp_path, model_py=READS_FILE, value_txt="1"), elites=2)
    made.task.allow()
    run = run_to(3, made)
    run.rest()
    project(tmp_path, value_txt="5")
    assert set(run.advance().scores[:, OBJECTIVE]) == {5} and run.current.best.objective == 5
    run.rest()
    assert set(run.at(2).scores[:, OBJECTIVE]) == {1}


@pytest.mark.parametrize("workers", [None, 2])
def test_a_function_sees_its_modules_values_as_the_caller_set_them(workers, module):
    sim = module("TARGET = 0\ndef fitness(x):\n    return float((x[0] - TARGET) ** 2)\n")
    sim.TARGET = 3
    given = {"problem": {"length": 1, "workers": workers}, "stop": {"generations": 25}, "seed": 1}
    assert gadesk.run(given, sim.fitness).solution == pytest.approx([3], abs=0.01)
    sim.TARGET = 50  # The best that the bounds allow is then 45 squared.
    found = gadesk.experiment(given | REPEATED, sim.fitness, workers=workers)
    assert list(bests(found)) == pytest.approx([2025] * len(bests(found)), abs=1)


@pytest.mark.parametrize("workers", [None, 2])
def test_a_modules_own_generator_gives_a_different_draw_in_every_call(workers, module):
    sim = module(
        "import numpy as np\nRNG = np.random.default_rng(0)\ndef fitness(x):\n    return RNG.random()"
    )
    run = run_to(5, recipe("python", problem={"fitness": sim.fitness, "noisy": True, "workers": workers}))
    run.rest()
    draws = run.edits[-1].log.contents()[1]
    assert len(np.unique(draws)) == len(draws) == run.calls > 250


def test_a_results_recipe_runs_the_function_again_or_is_refused():
    result = gadesk.run(FEW, lambda x: 100 + x @ x)
    assert gadesk.run(result.recipe).best == result.best > 100
    assert gadesk.run(gadesk.experiment(FEW | REPEATED, lambda x: 100 + x @ x).winner).best > 100
    with pytest.raises(gadesk.InputError, match="pass it again"):
        gadesk.run(json.loads(json.dumps(result.recipe)))


def test_an_interrupted_experiment_is_not_pooled_with_runs_of_an_edited_function(module):
    sim = module("VALUE, CALLS = 1, []\ndef fitness(x):\n    return VALUE\n")

    def interrupted(x):
        sim.CALLS.append(x)
        if len(sim.CALLS) == 400:
            raise KeyboardInterrupt
        return sim.fitness(x)

    given = FEW | {"experiment": {"repeats": 8}}
    with pytest.raises(KeyboardInterrupt):
        gadesk.experiment(given, interrupted)
    sim.VALUE = 2
    assert bests(gadesk.experiment(given, interrupted)) == {2}


def test_a_session_carries_its_modules_to_another_folder(tmp_path, monkeypatch):
    problem = project(tmp_path / "own", model_py="from parts.inner import VALUE")
    (tmp_path / "own" / "parts").mkdir()
    (tmp_path / "own" / "parts" / "inner.py").write_text("VALUE = 1")
    project(tmp_path / "other", model_py="VALUE = 2")
    session = tmp_path / "other" / "s.gadesk"
    command = ["--allow-code", "--save", str(session), "--set"]
    assert main(["run", problem["file"], *command, "stop.generations=1"]) == 0
    shutil.rmtree(tmp_path / "own")
    monkeypatch.chdir(tmp_path / "other")
    assert main(["run", str(session), *command, "stop.generations=3"]) == 0
    assert set(open_session(session).active.run.current.scores[:, OBJECTIVE]) == {1}


def test_nothing_is_imported_from_the_current_folder(tmp_path):
    problem = project(tmp_path / "own", model_py="import random, statistics\nVALUE = 1")
    for name in ("random", "statistics", "numpy", "model"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    command = [sys.executable, "-m", "gadesk", "run", problem["file"], "--allow-code", "--json"]
    command += ["--set", "stop.generations=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["best"] == 1 and not (tmp_path / "ran").exists()


def test_noise_is_noticed_and_the_answer_is_a_mean_of_fresh_scores():
    generator = np.random.default_rng(1)
    result = gadesk.run({"seed": 1}, lambda x: x @ x + generator.normal())
    truth = np.dot(result.solution, result.solution)
    assert result.samples >= 5 and abs(result.best - truth) < 4 / np.sqrt(result.samples)


@pytest.mark.parametrize("noisy", [None, True])
def test_a_small_budget_is_put_to_use_under_noise(noisy):
    generator = np.random.default_rng(0)
    given = {"seed": 1, "problem": {"length": 3, "noisy": noisy}, "stop": {"calls": 300}}
    result = gadesk.run(given, lambda x: np.square(x - 1).sum() + 0.01 * generator.normal())
    assert result.solution == pytest.approx([1, 1, 1], abs=0.3)


@pytest.mark.parametrize("method", ["portfolio", "genetic"])
def test_a_noisy_constraint_is_met_on_average_and_does_not_stop_progress(method):
    generator = np.random.default_rng(0)
    given = {"seed": 1, "problem": {"length": 3, "constraints": 1}, "algorithm": {"method": method}}
    result = gadesk.run(
        given | {"stop": {"calls": 5000}},
        lambda x: (np.square(x - 1).sum(), [2 - x[0] + 0.3 * generator.normal()]),
    )
    assert result.feasible and result.solution[0] > 1.8 and result.best < 3


def test_a_masked_score_is_invalid():
    result = gadesk.run(
        {"seed": 1, "problem": {"length": 1}, "stop": {"calls": 99}}, lambda x: np.ma.sqrt(x[0]) + 1
    )
    assert result.best >= 1 and result.solution[0] >= 0


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_finished_session_does_not_pass_off_the_answer_to_old_data(mode, tmp_path):
    model = f"VALUE = float(open(__file__.replace('model.py', 'value.txt'), {mode!r}).read())"
    problem, session = project(tmp_path, model_py=model, value_txt="1"), tmp_path / "s.gadesk"
    assert (
        main(["run", problem["file"], "--allow-code", "--save", str(session), "--set", "stop.settled=60"])
        == 0
    )
    project(tmp_path, value_txt="2")
    result = gadesk.run(session, allow_code=True)
    assert (result.best, result.samples) == (2, 1)
    assert result.evaluations >= open_session(session).active.run.current.evaluations + 60


@pytest.mark.skipif(sys.platform != "linux", reason="Only there can a process be forked.")
def test_a_fitness_may_have_processes_of_its_own(tmp_path):
    text = "import multiprocessing\ndef part(x):\n    return 1\ndef fitness(x):\n"
    text += "    with multiprocessing.Pool(1) as pool:\n        return sum(pool.map(part, x))\n"
    given = {"problem": project(tmp_path, fitness_py=text), "stop": {"calls": 2, "seconds": 30}}
    assert gadesk.run(given).best == 10


def test_a_pair_needs_to_be_explained():
    def pair(x):
        return x[0] ** 2, (x[0] - 2) ** 2

    with pytest.raises(gadesk.InputError, match=r"set constraints = 1 .* or goal = \["):
        gadesk.run(FEW, pair)
    result = gadesk.run({"problem": {"length": 1, "goal": ["minimise", "minimise"]}, "seed": 1}, pair)
    ends = np.array([point["objectives"] for point in result.details["front"]]).max(axis=0)
    assert ends == pytest.approx([4, 4], abs=0.2)


def test_an_equality_is_met_within_its_tolerance():
    problem = {"length": 2, "constraints": 1, "equalities": 1, "tolerance": 0.01}
    result = gadesk.run({"problem": problem, "seed": 1}, lambda x: (x @ x, [1 - x[0]], [x[0] + x[1] - 1.5]))
    assert result.feasible and result.solution == pytest.approx([1, 0.5], abs=0.02)


@pytest.mark.parametrize(
    "wrap", [lambda y: (y,), lambda y: [y], np.array, np.float32, lambda y: np.array([y])]
)
def test_a_score_may_come_in_any_usual_wrapping(wrap):
    assert gadesk.run(FEW, lambda x: wrap(2.5)).best == 2.5


def test_long_genomes_need_little_memory_for_their_scores():
    tracemalloc.start()
    gadesk.run({"problem": {"length": 10_000, "batch": True}, "stop": {"generations": 60}}, lambda x: x[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # The genomes that were scored would take 240 MB.


def test_an_exception_keeps_the_best_so_far():
    scores = []

    def failing(x):
        if len(scores) == 139:
            raise RuntimeError("the licence has expired")
        scores.append(float(x @ x))
        return scores[-1]

    with pytest.raises(gadesk.InputError, match="licence") as caught:
        gadesk.run({"seed": 1}, failing)
    result = caught.value.result
    assert (result.best, result.calls, result.stopped_by) == (min(scores), 140, "failed")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal.")
def test_a_closed_terminal_keeps_the_session(tmp_path):
    text = f"import time\ndef fitness(x):\n    open({str(tmp_path / 'ran')!r}, 'a').write('.')\n"
    problem = project(tmp_path, fitness_py=text + "    time.sleep(0.01)\n    return x @ x\n")
    command = [sys.executable, "-m", "gadesk", "run", problem["file"], "--allow-code"]
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # Even if the tests run under nohup.
    command += ["--save", tmp_path / "s.gadesk"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=heed) as process:
        while not (tmp_path / "ran").exists() or (tmp_path / "ran").stat().st_size < 80:
            assert process.poll() is None
            time.sleep(0.05)
        process.stdout.close()
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 130
    assert open_session(tmp_path / "s.gadesk").active.run.outcome().best.objective < 250


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("noisy", [None, True])
@pytest.mark.parametrize("limit", [1, 7, 50, 51, 333])
def test_the_limit_on_calls_is_reached_and_never_passed(limit, noisy, batch):
    scores = []

    def counted(x):
        scores.extend(np.atleast_1d((x**2).sum(axis=-1)))
        return (x**2).sum(axis=-1)

    result = gadesk.run({"problem": {"batch": batch, "noisy": noisy}, "stop": {"calls": limit}}, counted)
    assert (result.calls, len(scores), result.stopped_by) == (limit, limit, "calls")
    assert noisy or result.best == min(scores)


def test_a_search_that_can_find_nothing_new_ends_before_its_calls_do():
    given = {"problem": {"encoding": "binary", "length": 3}, "algorithm": {"method": "genetic"}}
    result = gadesk.run(given | {"stop": {"calls": 1000}}, sum)
    assert result.best == 0 and result.calls < 20 and result.stopped_by == "nothing_new"


@pytest.mark.parametrize("passed", [False, True])
def test_the_limit_on_seconds_ends_a_hung_call(passed, tmp_path):
    text = "import time\nCALLS = []\ndef fitness(x):\n    CALLS.append(x)\n"
    text += "    time.sleep(600 * (len(CALLS) > 70))\n    return x @ x\n"
    namespace = {}
    exec(text, namespace)
    problem = {"fitness": namespace["fitness"]} if passed else project(tmp_path, fitness_py=text)
    result = gadesk.run({"problem": problem, "stop": {"seconds": 0.5 if passed else 4}})
    assert result.stopped_by == "seconds" and result.best < 250
