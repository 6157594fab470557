"""A laboratory from Python and the command line."""

import csv
import json
import math
import pickle

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.methods.gaussian_process import GaussianProcess

VARIABLES = [
    {"name": "heat", "low": 20, "high": 90},
    {"name": "dose", "low": 0.001, "high": 1, "scale": "log"},
]


def laboratory(**settings):
    problem = {
        "kind": "laboratory",
        "variables": VARIABLES,
        "results": ["Yield"],
        "goal": "maximise",
        "batch": 4,
    }
    return {"seed": 2, "problem": problem | settings, "stop": {"calls": 24}}


def harvest(trial):
    return 80 - ((trial["heat"] - 71) / 10) ** 2 - 3 * (math.log10(trial["dose"]) + 2) ** 2


def test_a_campaign_is_the_same_with_a_save_between_all_batches(tmp_path):
    whole, parted = gadesk.start(laboratory()), gadesk.start(laboratory())
    while not whole.done:
        parted.save(tmp_path / "s.gadesk")
        parted, trials = gadesk.start(tmp_path / "s.gadesk"), whole.ask()
        assert parted.ask() == trials and len(trials) == 4
        assert all(
            round(each["heat"], 1) == each["heat"] and float(f"{each['dose']:.3g}") == each["dose"]
            for each in trials
        )
        told = [None if trials[1]["heat"] < 40 else harvest(trials[0]), *map(harvest, trials[1:])]
        whole.tell(told)
        parted.tell(told)
    assert parted.done and parted.result.call_table == whole.result.call_table
    assert whole.result.calls == 24 and whole.result.best > 79.95


@pytest.mark.parametrize("batch", [1, 5])
def test_batches_have_their_size_with_two_goals_and_a_limit(batch):
    settings = laboratory(results=["Yield", "Cost", "Cost <= 60"], goal=["maximise", "minimise"], batch=batch)
    search = gadesk.start(settings | {"stop": {"calls": 10}})
    while not search.done:
        assert len(search.ask()) == batch
        search.tell([{"Yield": harvest(each), "Cost": each["heat"]} for each in search.ask()])
    assert search.result.calls == 10 and all(
        each["objectives"][1] <= 60 for each in search.result.details["front"]
    )


def test_a_small_space_is_used_up_without_a_repeat():
    variables = [{"name": "stir", "type": "yes_no"}, {"name": "metal", "choices": ["Pd", "Ni", "Cu"]}]
    search, seen = gadesk.start(laboratory(variables=variables)), []
    while not search.done:
        seen += search.ask()
        search.tell([each["stir"] + (each["metal"] == "Ni") for each in search.ask()])
    assert len(seen) == len(set(map(str, seen))) == 6 and search.result.solution == {"stir": 1, "metal": "Ni"}


def test_a_laboratory_is_no_subject_for_an_experiment():
    with pytest.raises(gadesk.InputError, match="waits for its measurements") as raised:
        gadesk.run(laboratory())
    assert type(pickle.loads(pickle.dumps(raised.value))) is gadesk.InputError


def test_earlier_measurements_as_a_european_saves_them_cost_nothing(tmp_path):
    rows = [(heat, dose) for heat in (30, 55, 85) for dose in (0.002, 0.03, 0.5)]
    lines = [f"{heat};{dose};{harvest({'heat': heat, 'dose': dose}):.2f};ok" for heat, dose in rows]
    lines += ["120;0.1;99;too hot", "40;0.1;failed;", "45;0.1;;not yet"]
    (tmp_path / "old.csv").write_text(
        "Heat (°C);DOSE;Yield [%];Remark\n-;g;;\n" + "\n".join(lines).replace(".", ","), "cp1252"
    )
    search = gadesk.start(laboratory(file=tmp_path / "old.csv"))
    assert search.result.calls == 0 and search.result.solution == {"heat": 85, "dose": 0.03}
    assert "from 10 earlier trials. It leaves out 2" in search.result.details["reading"][0]
    assert max(map(harvest, search.ask())) > 79


@pytest.mark.parametrize(
    "told", [[1, 2, 3], [1, 2, 3, "high"], [1, 2, 3, (4, 5)], [1, 2, 3, {"yield ": 4}], "1234"]
)
def test_wrong_measurements_change_nothing(told):
    search = gadesk.start(laboratory())
    trials = search.ask()
    with pytest.raises(gadesk.InputError):
        search.tell(told)
    assert search.ask() == trials


def test_batches_go_out_and_come_back_as_tables(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab.toml").write_text("[problem]\nkind = 'laboratory'\nbatch = 4\n")
    assert main(["run", "lab.toml", "--save", "s.gadesk", "--batch", "1.csv"]) == 0
    header, *rows = csv.reader((tmp_path / "1.csv").read_text("utf-8-sig").splitlines())
    assert header == ["Trial", "temperature", "minutes", "Yield"]

    def hand_in(*lines):
        (tmp_path / "m.csv").write_text(
            "\n".join(";".join(line) for line in (header, *lines)).replace(".", ",")
        )
        capsys.readouterr()
        status = main(["run", "s.gadesk", "--save", "s.gadesk", "--measured", "m.csv", "--json"])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    waiting = hand_in([*rows[2][:3], "61.5"], [*rows[0][:3], "failed"])
    assert [each["Yield"] for each in waiting["batch"]] == ["failed", None, 61.5, None]
    assert "none of the proposed trials" in hand_in([rows[1][0], "33.33", rows[1][2], "5"])
    following = hand_in([*rows[1][:3], "40"], [*rows[3][:3], "skipped"])
    assert (following["best"], following["solution"]["temperature"]) == (61.5, float(rows[2][1]))
    assert [each["Trial"] for each in following["batch"]] == [5, 6, 7, 8]
    assert hand_in([*rows[1][:3], "40"])["batch"] == following["batch"]
    assert "another result" in hand_in([*rows[1][:3], "41"])


def test_the_gaussian_process_agrees_with_the_textbooks_formulas():
    rng = np.random.default_rng(1)
    points, values, asked = rng.random((9, 2)), rng.random(9), rng.random((5, 2))
    lengths, noise = np.array([0.4, 0.9]), 0.01

    def matern(one, other):
        distance = np.sqrt(5) * np.linalg.norm((one[:, None] - other) / lengths, axis=2)
        return (1 + distance + distance**2 / 3) * np.exp(-distance)

    inverse, across = np.linalg.inv(matern(points, points) + noise * np.eye(9)), matern(asked, points)
    level = inverse.sum(axis=0) @ values / inverse.sum()
    variance = (values - level) @ inverse @ (values - level) / 9
    covariance = variance * (matern(asked, asked) - across @ inverse @ across.T)
    parameters = np.array([*np.log(lengths), 0, np.log(noise)])
    forecast = GaussianProcess(points, values, np.zeros(2, bool), parameters).forecast(asked)
    np.testing.assert_allclose(forecast.means, level + across @ inverse @ (values - level))
    np.testing.assert_allclose(forecast.deviations**2, covariance.diagonal())
    forecast.believe(0)
    after = covariance.diagonal() - covariance[0] ** 2 / covariance[0, 0]
    np.testing.assert_allclose(forecast.deviations[1:] ** 2, after[1:], rtol=1e-6)


def test_a_percentage_is_not_set_against_a_fraction():
    earlier = [{"heat": 30, "dose": 0.1, "Yield": "70%", "purity": "97%"}]
    with pytest.raises(gadesk.InputError, match=r"could mean 0\.97 or 97"):
        gadesk.start(laboratory(results=["Yield", "purity >= 0.98"], earlier=earlier)).ask()
    search = gadesk.start(laboratory(results=["Yield", "purity >= 98"], earlier=earlier))
    search.ask()
    assert (search.result.best, search.result.violation) == (70, 1)
