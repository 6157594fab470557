"""`gadesk.start` gives the run that `gadesk.run` gives."""

import threading
import time

import numpy as np
import pytest

import gadesk
from gadesk.engine.catalogue import operators
from gadesk.engine.resolve import resolve

BOX = {"low": [-1, 0, -3], "high": [2, 4, 3]}
MIXED = [
    {"name": "x", "low": 0.01, "high": 10, "scale": "log"},
    {"name": "n", "type": "integer", "low": 0, "high": 9},
    {"name": "kind", "choices": ["a", "b", None]},
]


def bowl(x):
    return float(((x - 0.3) * (x - 0.3) * [1, 5, 20]).sum() + x[0] * x[1])


def noisy(seed=0):
    rng = np.random.default_rng(seed)
    return lambda x: bowl(x) + rng.normal()


def finished(search, function, path=None):
    """With a path, it goes through a file now and then, before or after asking."""
    turn = 0
    while not search.done:
        individuals, turn = search.ask(), turn + 1
        if path is not None and turn in (1, 2, 5):
            search.save(path)
            search = gadesk.start(path)
            assert repr(search.ask()) == repr(individuals)
        search.tell([function(x) for x in individuals])
    return search.result


def assert_same(recipe, make_function, path=None):
    seen = [], []

    def watched(calls):
        function = make_function()
        return lambda x: calls.append(repr(x)) or function(x)

    passed = gadesk.run(recipe, watched(seen[0]))
    told = finished(gadesk.start(recipe), watched(seen[1]), path)
    assert seen[0] == seen[1] and told.calls == len(seen[1])
    for name in passed.as_dict().keys() - {"seconds", "recipe"} | {"population"}:
        assert getattr(told, name) == getattr(passed, name), name
    np.testing.assert_equal(told.history, passed.history)


@pytest.mark.parametrize(
    "method",
    [each.kind for each in operators("method", resolve({"problem": {"kind": "python", **BOX}}).task)],
)
def test_every_method(method, tmp_path):
    recipe = {"seed": 3, "problem": BOX, "algorithm": {"method": method}, "stop": {"calls": 83}}
    assert_same(recipe, lambda: bowl, tmp_path / "s.gadesk")


def limited(x):
    return bowl(x), [1 - x[0] - x[1]], [x[2] * x[2] - x[0]]


LIMITED = BOX | {"constraints": 1, "equalities": 1}
CASES = {
    "constraints": (LIMITED, {}, lambda: limited),
    "repair": (LIMITED, {"method": "genetic", "population": 10}, lambda: limited),
    "noise found out": (BOX, {}, noisy),
    "noise declared": (BOX | {"noisy": True}, {"population": 8}, noisy),
    "failures": (BOX, {}, lambda: lambda x: bowl(x) if x[0] > 0.4 else np.nan),
    "islands": (BOX, {"islands": 2, "population": 12, "replacement": "steady_state"}, lambda: bowl),
    "front": (
        {"variables": MIXED, "goal": ["minimise", "maximise"]},
        {},
        lambda: lambda v: (v["x"] + v["n"], v["x"] * (2 if v["kind"] else v["n"])),
    ),
    "proven": ({"encoding": "binary", "length": 6}, {}, lambda: sum),
    "order": ({"encoding": "permutation", "length": 9}, {}, lambda: lambda x: abs(np.diff(x)).sum()),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("stop", [{"calls": 7}, {"calls": 120}, {"generations": 2}], ids=str)
def test_every_kind_of_function(case, stop, tmp_path):
    problem, algorithm, make_function = CASES[case]
    recipe = {"seed": 2, "problem": problem, "algorithm": algorithm, "stop": stop}
    assert_same(recipe, make_function, tmp_path / "s.gadesk" if stop == {"calls": 120} else None)


def test_a_batch_is_told_as_it_is_returned():
    def function(v):
        return v["x"] + v["n"], 3 - v["n"]

    recipe = {"seed": 1, "problem": {"variables": MIXED, "batch": True, "constraints": 1}}
    search = gadesk.start(recipe, stop={"calls": 99})
    while not search.done:
        search.tell(function(search.ask()))
    assert search.result.solution == gadesk.run(recipe, function, stop={"calls": 99}).solution


def test_misuse_is_explained_and_loses_nothing():
    recipe = {"seed": 1, "problem": BOX, "algorithm": {"population": 6}, "stop": {"calls": 30}}
    search = gadesk.start(recipe)
    with pytest.raises(gadesk.InputError, match=r"call ask\(\) first"):
        search.tell([1.0])
    with pytest.raises(gadesk.InputError, match="no score has been told"):
        _ = search.result
    individuals = search.ask()
    with pytest.raises(gadesk.InputError, match=r"search\.asked"):
        search.ask()
    for scores, message in [
        ([1.0] * 5, "6 scores, one for each individual that was asked, but got 5"),
        (1.0, "needs a list of 6 scores"),
        ([1.0] * 5 + [None], "must return a number, not None"),
        ([(1.0, 2.0)] * 6, "constraints = 1"),
    ]:
        with pytest.raises(gadesk.InputError, match=message):
            search.tell(scores)
    individuals[:] = 0
    search.tell(bowl(x) for x in search.asked)
    assert (search.result.stopped_by, search.result.calls, search.asked) == ("running", 6, None)
    assert finished(search, bowl).solution == gadesk.run(recipe, bowl).solution
    for misuse in (search.ask, lambda: search.tell([])):
        with pytest.raises(gadesk.InputError, match="the search is done"):
            misuse()
    with pytest.raises(gadesk.InputError, match="has a fitness of its own"):
        gadesk.start({"problem": {"kind": "onemax"}})


def test_an_abandoned_search_leaves_nothing_running():
    threads = threading.enumerate()
    search = gadesk.start({"problem": BOX | {"workers": 2}, "stop": {"seconds": 100}})
    search.tell(map(bowl, search.ask()))
    search.ask()
    assert threading.enumerate() == threads


def test_the_callers_time_counts():
    search = gadesk.start({"problem": BOX, "stop": {"seconds": 0.2}})
    individuals = search.ask()
    time.sleep(0.2)
    search.tell(map(bowl, individuals))
    assert search.done and search.result.stopped_by == "seconds"
    assert search.result.best == min(map(bowl, individuals))


def test_a_finished_search_goes_on_under_a_new_limit(tmp_path):
    recipe = {"seed": 1, "problem": BOX, "algorithm": {"method": "cma_es"}, "stop": {"generations": 3}}
    finished(gadesk.start(recipe), bowl).save(tmp_path / "s.gadesk")
    assert gadesk.start(tmp_path / "s.gadesk").done
    longer = finished(gadesk.start(tmp_path / "s.gadesk", stop={"generations": 6}), bowl)
    np.testing.assert_equal(longer.history, gadesk.run(recipe, bowl, stop={"generations": 6}).history)
