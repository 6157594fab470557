"""A user's own operators and measures."""

import json
import pickle
import re
import sys

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.core.errors import InputError
from gadesk.encodings.tree.nesting import Nesting
from gadesk.engine.checking import check_replay
from gadesk.engine.resolve import resolve, revise
from gadesk.engine.run import Run
from gadesk.evaluation import return_log
from gadesk.evaluation.python.consent import PermissionWanted
from gadesk.operators.own.selection import one_fitness
from gadesk.operators.own.templates import template_for
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import allow
from gadesk.teaching.transition import Transition
from tests.support import (
    assert_same_generation,
    assert_same_run,
    recipe,
    rewrite,
    run_to,
    scores_of,
    settings,
)

MINE = """\
import random
from helper import cut_of

def crossover(a, b, rng):
    cut = cut_of(len(a), rng)
    return [*a[:cut], *b[cut:]], [*b[:cut], *a[cut:]]

def mutate(genome, rng):
    if random.random() < 0.5:
        genome[rng.integers(len(genome))] ^= 1
    return genome

def measure(population, objective):
    return population.sum() - objective.sum() + 7
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "helper.py").write_text("def cut_of(length, rng):\n    return rng.integers(1, length)\n")
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path / "mine.py"


def from_template(name, encoding):
    names = {}
    exec(template_for(name, encoding), names)
    return names[name]


def halves(a, b, rng):
    return np.append(a[:5], b[5:]), np.append(b[:5], a[5:])


@pytest.mark.parametrize(
    ("kind", "problem"),
    [
        ("onemax", {}),
        ("function", {"name": "rastrigin", "encoding": "real"}),
        ("function", {"name": "schwefel", "encoding": "integer"}),
        ("queens", {}),
        ("phrase", {}),
        ("changing_knapsack", {}),
        ("multiplexer", {"address_bits": 1}),
        ("tradeoffs", {}),
    ],
)
def test_the_templates_run_as_they_are_and_replay_without_their_code(kind, problem, tmp_path):
    encoding = recipe(kind, problem=problem).task.encoding
    own = {
        stage: from_template(name, encoding)
        for stage, name in {"crossover": "crossover", "mutation": "mutate", "selection": "select"}.items()
    }
    made = recipe(kind, problem=problem, population=13, measures=[from_template("measure", encoding)], **own)
    third = run_to(3, made).current
    run = run_to(8, made)
    encoding.check(run.current.genomes)
    assert 0 < run.history.measures["measure"].min() <= 1
    save_session(Session.of(run), tmp_path / "run.gadesk")
    opened = open_session(tmp_path / "run.gadesk").active.run
    assert check_replay(opened) == "yes, from what its own operators returned"
    assert_same_generation(opened.at(3), third)
    with pytest.raises(InputError, match="passed in from Python"):
        opened.advance()

    transition = Transition(
        opened.as_parents(opened.at(2)), opened.at(3), opened.recipe, opened.edits[0].log.returns
    )
    for index in range(transition.mating_count):
        mating = transition.mating(index)
        np.testing.assert_array_equal(mating.mutated, mating.children)


def test_the_children_are_what_the_function_returned_and_the_seed_keys_its_generator():
    draws = []

    def mutate(genome, rng):
        draws.append(rng.random())
        return genome

    made = recipe(crossover=halves, crossover__rate=1, mutation=mutate, population=10)
    parents = run_to(0, made).current.genomes
    (brood,) = run_to(1, made).current.broods
    for pair, (one, other) in enumerate(brood.selected.parents.reshape(-1, 2)):
        np.testing.assert_array_equal(
            brood.offspring[2 * pair :][:2], halves(parents[one], parents[other], None)
        )
    assert len(brood.mutated) == 0
    run_to(1, made)
    run_to(1, made.with_seed(2))
    assert len(draws) == 30 and draws[:10] == draws[10:20] and len(set(draws)) == 20


def test_a_rate_per_gene_never_passes_to_or_from_an_own_mutation():
    own = revise(recipe(mutation__rate=0.02), {"algorithm.mutation.kind": lambda genome, rng: genome})
    assert own.algorithm.mutation.rate == 1
    assert (
        revise(own, {"algorithm.mutation.kind": "bit_flip"}).algorithm.mutation == recipe().algorithm.mutation
    )
    assert revise(own, {"problem.length": 9}).algorithm.mutation == own.algorithm.mutation


@pytest.mark.parametrize("method", ["random_climber", "annealing", "tabu_search"])
def test_an_own_mutation_gives_a_climber_its_neighbours(method):
    def flip(genome, rng):
        genome[rng.integers(len(genome))] ^= 1
        return genome

    run = run_to(20, recipe(method=method, mutation=flip, problem={"length": 10}))
    assert run.current.best.objective == 10 and check_replay(run).startswith("yes")


def test_selection_sees_one_finite_fitness_in_gadesks_order():
    fitness = one_fitness(scores_of([5, 1e20, 3, 0, np.nan], [0, 0, 0.5, 2, 0], maximises=False))
    assert (
        np.isfinite(fitness).all() and fitness[0] == -5 and fitness[1] > fitness[2] >= fitness[3] > fitness[4]
    )


def two_ways(a, b, rng):
    if a[0] < 0:
        return a, b
    return np.append(a[:4], b[4:]), b


@pytest.mark.parametrize(
    ("kind", "stage", "function", "words"),
    [
        (
            "queens",
            "crossover",
            two_ways,
            r"repeats \d and lacks \d, in `return np.append.*\na = \[.*\nb = .*\nchild",
        ),
        ("onemax", "crossover", lambda a, b, rng: a, "must return two children"),
        ("onemax", "crossover", lambda a, b: (a, b), r"cannot be called as crossover\(a, b, rng\)"),
        ("onemax", "crossover", lambda a, b, rng: (a[1:], b), "has 29 genes in place of 30"),
        (
            "onemax",
            "crossover",
            lambda a, b, rng: ((a + b) / 2, b),
            "0.5 at index .* whole number from 0 to 1",
        ),
        ("onemax", "crossover", lambda a, b, rng: a[99], r"IndexError.*a\[99\].*\na = "),
        ("onemax", "mutation", lambda genome, rng: None, "must return the genome, but it returned nothing"),
        ("onemax", "mutation", lambda genome, rng: genome + 256, "25[67] at index 0"),
        ("onemax", "mutation", lambda genome, rng: map(int, genome), "not a list of numbers"),
        ("onemax", "mutation", lambda genome, rng: sys.exit(), "SystemExit"),
        ("tradeoffs", "mutation", lambda genome, rng: genome * np.nan, "nan at index 0"),
        ("tradeoffs", "mutation", lambda genome, rng: genome + 1, "np.clip"),
        ("multiplexer", "mutation", lambda genome, rng: ["not", genome, genome], "gives not 2 arguments"),
        ("multiplexer", "mutation", lambda genome, rng: 1.5, "has the leaf 1.5"),
        ("onemax", "selection", lambda fitness, count, rng: [0], "30 whole numbers from 0 to 29"),
        ("onemax", "selection", lambda fitness, count, rng: [-1] * count, "-1 among them"),
    ],
)
def test_a_fault_names_the_line_and_the_parents_and_loses_nothing(kind, stage, function, words):
    with pytest.raises(InputError) as raised:
        gadesk.run(settings(kind, population=30, **{stage: function}))
    assert re.search(words, raised.value.cause, re.DOTALL)
    assert "test_own_operators.py, line" in raised.value.place or "cannot be called" in words
    assert raised.value.result.generations == 0


def test_trees_survive_nesting_and_oversized_ones_are_turned_away():
    encoding = recipe("symbolic_regression").task.encoding
    nesting = Nesting(encoding)
    for genome in encoding.random(50, 1):
        np.testing.assert_array_equal(nesting.genome(nesting.nested(genome)), genome)
    deep = 1.0
    for _ in range(encoding.deepest + 1):
        deep = ["add", deep, 1]
    assert nesting.genome(deep) is None


def test_measures_are_named_apart_and_leave_the_run_alone():
    def diversity(population, objective):
        return objective.max()

    plain = gadesk.run(settings(stop={"generations": 5}))
    result = gadesk.run(
        settings(stop={"generations": 5}, measures=[diversity, lambda population, objective: 3])
    )
    np.testing.assert_array_equal(result.history["own_diversity"], plain.history["best"])
    np.testing.assert_array_equal(result.history["diversity"], plain.history["diversity"])
    assert set(result.history["lambda"]) == {3}
    assert pickle.loads(pickle.dumps(result.recipe))["algorithm"]["measures"][0]["function"] == "diversity"


def test_the_log_is_small_and_bounded(monkeypatch, tmp_path):
    monkeypatch.setattr(return_log, "MOST_BYTES", 5000)
    run = run_to(60, recipe(crossover=halves, crossover__rate=1))
    index, _ = run.edits[0].log.returns.contents()
    assert index[:, 2].max() <= 2 * (30 * 30 // 8 + 1) and index[:, 2].sum() < 5000
    save_session(Session.of(run), tmp_path / "run.gadesk")
    opened = open_session(tmp_path / "run.gadesk").active.run
    assert 30 < opened.replays_from == run.replays_from < 60
    assert opened.nearest(20).number in [each.number for each in opened.stored()]
    assert check_replay(opened).startswith("not checked")


def test_a_branch_does_not_take_its_trunks_children():
    trunk = run_to(6, recipe(crossover=halves))
    branch = trunk.fork(3)
    branch.change(revise(branch.recipe, {"algorithm.selection.kind": "tournament"}))
    straight = run_to(3, recipe(crossover=halves))
    straight.change(branch.recipe)
    assert_same_run(run_to(6, branch), run_to(6, straight))


def test_a_file_needs_consent_and_its_session_goes_on_without_it(mine, tmp_path, capsys):
    (tmp_path / "run.toml").write_text(
        'seed = 1\n[algorithm]\ncrossover = { kind = "python", file = "mine.py" }\nmutation = "mine.py"\n'
        'measures = ["mine.py"]\n[stop]\ngenerations = 4\n'
    )
    session = str(tmp_path / "run.gadesk")
    assert main(["run", str(tmp_path / "run.toml")]) == 2 and "--allow-code" in capsys.readouterr().err
    assert main(["run", str(tmp_path / "run.toml"), "--allow-code", "--save", session]) == 0
    whole = gadesk.run(tmp_path / "run.toml", stop={"generations": 8})
    assert set(whole.history["mine"]) == {7}

    moved = tmp_path / "elsewhere" / "run.gadesk"
    moved.parent.mkdir()
    (tmp_path / "run.gadesk").rename(moved)
    rewrite(moved, lambda raw, _: str(tmp_path) not in json.dumps(raw) or pytest.fail("it tells a folder"))
    opened = open_session(moved).active.run
    assert check_replay(opened).startswith("yes") and opened.at(2).number == 2
    with pytest.raises(PermissionWanted):
        opened.advance()
    resumed = gadesk.run(moved, stop={"generations": 8}, allow_code=True)
    np.testing.assert_array_equal(resumed.history["mean"], whole.history["mean"])


def test_a_crash_and_a_slip_in_a_file_are_placed_and_the_run_goes_on_once_mended(mine):
    mine.write_text("import os\n\ndef crossover(a, b, rng):\n    os.abort()\n")
    run = Run.of(recipe(crossover=str(mine)))
    allow([run.recipe])
    with pytest.raises(InputError, match=r"line 4: the process that ran it crashed"):
        run_to(1, run)
    mine.write_text("def crossover(a, b, rng)\n")
    with pytest.raises(InputError, match="line 1: SyntaxError"):
        run.recipe.with_fresh_code()
    mine.write_text("def crossover(a, b, rng):\n    return a, b + 2\n")
    run.change(run.recipe.with_fresh_code())
    with pytest.raises(InputError, match=r"line 2: crossover returned .* in `return a, b \+ 2`"):
        run_to(1, run)
    run.rest()
    with pytest.raises(InputError, match="no function called mutate; its functions are crossover"):
        resolve({"algorithm": {"mutation": str(mine)}})


def test_experiments_name_own_operators_and_give_the_desks_runs_in_workers(mine):
    given = settings(stop={"generations": 5}, measures=[str(mine)], mutation=str(mine))
    kinds = ["one_point", str(mine), halves, lambda a, b, rng: (a, b), lambda a, b, rng: (b, a)]
    design = {"repeats": 2, "vary": {"algorithm.crossover": kinds}, "measure": "mine"}
    experiment = gadesk.experiment(given | {"experiment": design}, workers=2).experiment
    assert [each.label for each in experiment.variants] == [
        f"Crossover: {name}" for name in ("one point", "mine.py", "halves", "lambda", "lambda (2)")
    ]
    run = Run.of(experiment.recipe_of(6))
    run.finish()
    assert experiment.curves[6, -1, experiment.columns.index("mean")] == run.current.scores[:, 0].mean()
    assert (experiment.curves[:, :, experiment.columns.index("mine")] == 7).all()
