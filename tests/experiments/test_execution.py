"""Experiments give the same results wherever they run, and survive what is killed."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import gadesk
from gadesk.cli import main
from gadesk.experiments.design import Design
from gadesk.experiments.execution import execute
from gadesk.experiments.experiment import FIGURE
from gadesk.experiments.journal import Journal
from gadesk.experiments.planning import plan
from gadesk.experiments.workers import Cluster, Processes
from tests.support import settings


def tours(folder, repeats=150):
    """Its file is gone by the time that it runs, so the data must be sent along."""
    (path := folder / "places.csv").write_text(
        "x,y\n" + "".join(f"{i * 37 % 101},{i * i % 53}\n" for i in range(30))
    )
    design = Design.build(
        {"repeats": repeats, "vary": {"algorithm.elites": [0, 1]}, "baselines": "annealing"}
    )
    experiment = plan(settings("tsp", problem={"file": path}, stop={"generations": 30}), design)
    path.unlink()
    return experiment


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    experiment = tours(tmp_path_factory.mktemp("alone"))
    with Processes(1) as workers:
        execute(experiment, workers, lambda: False)
    return experiment


def assert_same(one, other):
    assert one.complete and other.complete
    np.testing.assert_array_equal(one.curves, other.curves)
    np.testing.assert_array_equal(*(np.delete(each.figures, FIGURE["seconds"], 1) for each in (one, other)))


def killing_midway(experiment, victim):
    killed = []

    def cancelled():
        if not killed and experiment.finished > 30:
            killed.append(experiment.finished)
            victim().kill()
        return False

    return cancelled, killed


def test_two_workers_one_of_them_killed(alone, tmp_path):
    experiment = tours(tmp_path)
    with Processes(2) as workers:
        cancelled, killed = killing_midway(
            experiment, lambda: psutil.Process(next(iter(workers.start()._processes)))
        )
        execute(experiment, workers, cancelled)
    assert killed[0] < 400
    assert_same(experiment, alone)


def test_cancel_and_resume(alone, tmp_path):
    experiment = tours(tmp_path)
    with Processes(2) as workers:
        execute(experiment, workers, lambda: experiment.finished > 20)
        assert 20 < experiment.finished < 450
        execute(experiment, workers, lambda: False)
    assert_same(experiment, alone)


# Dask leaves sockets and streams to the collector.
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_dask_cluster_with_a_worker_killed(alone, tmp_path):
    def start(role, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={card}", *arguments]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    card, experiment = tmp_path / "scheduler.json", tours(tmp_path)
    processes = [
        start("scheduler", "--port=0"),
        *(start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)),
    ]
    try:
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        with Cluster(json.loads(card.read_text())["address"]) as cluster:
            wait_for(lambda: cluster.close() or (cluster.start() and cluster.count == 2))
            cancelled, killed = killing_midway(experiment, lambda: processes[1])
            execute(experiment, cluster, cancelled)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert killed[0] < 400
    assert_same(experiment, alone)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("interrupt", [False, True])
def test_finished_runs_survive_a_killed_command(interrupt, tmp_path, state, capsys):
    (path := tmp_path / "e.toml").write_text('algorithm.preset = "textbook"\nexperiment.repeats = 1500\n')
    arguments = ["experiment", str(path), "--workers=1", f"--runs={tmp_path / 'runs.csv'}"]
    process = psutil.Popen(
        [sys.executable, "-m", "gadesk", *arguments], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )
    wait_for(lambda: any(each.stat().st_size > 200_000 for each in state.glob("experiments/" + "?" * 32)))
    children = process.children(recursive=True)
    process.send_signal(signal.SIGINT) if interrupt else process.kill()
    assert (process.wait() == 130) == interrupt
    wait_for(
        lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children)
    )
    assert main(arguments) == 0
    assert "Going on from" in capsys.readouterr().err and not list(state.glob("experiments/" + "?" * 32))
    rows = (tmp_path / "runs.csv").read_text().splitlines()
    assert len(rows) == 1501 and float(rows[1].split(",")[3]) == gadesk.run(settings()).best


def test_runs_are_not_recalled_once_an_imported_file_has_changed(tmp_path):
    (script := tmp_path / "fitness.py").write_text("from model import fitness")
    (model := tmp_path / "model.py").write_text("fitness = sum")

    def journal():
        experiment = plan({"seed": 1, "problem": {"kind": "python", "file": script}}, Design())
        experiment.variants[0].recipe.task.allow()
        return Journal(experiment)

    (first := journal()).write(np.arange(3))
    first.close()
    assert journal().recall() == 3
    model.write_text("fitness = max")
    assert journal().recall() == 0


def test_a_function_that_is_passed_in_goes_to_workers_only_if_asked_and_its_faults_are_named(tmp_path):
    given = settings("python", stop={"generations": 3}) | {"experiment": {"repeats": 4}}
    caller = os.getpid()
    assert {row["Best"] for row in gadesk.experiment(given, lambda x: os.getpid()).runs} == {caller}
    gadesk.experiment(given, lambda x: (tmp_path / str(os.getpid())).touch() or 1, workers=2)
    assert {each.name for each in tmp_path.glob("[0-9]*")} - {str(caller)}
    with pytest.raises(gadesk.InputError, match="depends on something that cannot be sent"):
        gadesk.experiment(given, lambda x: os.getpid(), workers=2)
    with pytest.raises(gadesk.InputError, match="ZeroDivisionError"):
        gadesk.experiment(given, lambda x: 1 / 0, workers=2)
    with pytest.raises(gadesk.InputError, match="died three times"):
        gadesk.experiment(given, lambda x: os.getpid() == caller or os._exit(1), workers=2)


def test_an_experiment_file_runs_no_code_unasked(tmp_path):
    (tmp_path / "f.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nfitness = sum\n")
    (path := tmp_path / "e.toml").write_text(
        'problem = { kind = "python", file = "f.py" }\nexperiment.repeats = 1\n'
    )
    assert main(["experiment", str(path)]) == 2 and not (tmp_path / "ran").exists()
    assert main(["experiment", str(path), "--allow-code"]) == 0 and (tmp_path / "ran").exists()
