"""XCS against its description, and against the known answer to the multiplexer."""

import itertools

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.encodings.rules.encoding import deciders
from gadesk.encodings.rules.language import (
    ACTION,
    COPIES,
    ERROR,
    FITNESS,
    PREDICTION,
    Attribute,
    Language,
    Rules,
)
from gadesk.engine.resolve import revise
from gadesk.engine.run import Run
from gadesk.evaluation.classifying import Cases
from gadesk.experiments.experiment import planned_generations
from gadesk.methods.xcs.method import rules_in
from gadesk.methods.xcs.pool import EXPERIENCE, FIGURES, SET_SIZE, Parameters
from gadesk.methods.xcs.trials import after_trials
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.workbench.editing import carries_on
from tests.support import recipe, rewrite, run_to, settings

MIXED = Language(
    (Attribute("bit"), Attribute("colour", ("red", "green", "blue")), Attribute("x", tuple("1234567"), True)),
    ("a", "b", "c"),
)
USUAL = Parameters(400, 0.2, 10.0, 0.33, 25.0, 0.8, 0.04, 20.0, False, True, False)
NO_RULES = Rules(np.empty((0, 3, 2), np.uint8), np.empty((FIGURES, 0)))


def multiplexer(bits=2, **more):
    return recipe("multiplexer", problem={"address_bits": bits}, **({"method__kind": "xcs"} | more))


def mixed_cases(count, seed):
    inputs = np.random.default_rng(seed).integers([2, 3, 8], size=(count, 3)).astype(np.uint8)
    return Cases(inputs, np.where(inputs[:, 2] > 4, inputs[:, 1], 0).astype(np.int64))


@pytest.mark.parametrize("subsumption", ["children", "action_sets"])
def test_the_sixteen_most_general_accurate_rules_emerge(subsumption):
    run = run_to(199, multiplexer(method__subsumption=subsumption))
    language = run.recipe.task.language
    rules = rules_in(run.current.state, language)
    found = {
        (
            language.pattern(rules.conditions[rule]),
            rules.actions[rule],
            round(rules.figures[PREDICTION, rule]),
        )
        for rule in np.argsort(-rules.figures[COPIES], kind="stable")[:16]
    }
    patterns = ["000###", "001###", "01#0##", "01#1##", "10##0#", "10##1#", "11###0", "11###1"]
    assert found == {
        (pattern, action, 1000 * (action == place % 2))
        for place, pattern in enumerate(patterns)
        for action in (0, 1)
    }


@pytest.mark.parametrize(("bits", "trials", "share"), [(2, 5000, 1), (3, 20_000, 1), (4, 100_000, 0.995)])
def test_the_multiplexers_are_learnt_in_time(bits, trials, share):
    stop = {"evaluations": trials, "target": share}
    result = gadesk.run(settings("multiplexer", problem={"address_bits": bits}, stop=stop, method="xcs"))
    assert result.best >= share and result.evaluations <= trials
    assert len(result.solution) == len(result.details["rules"]) <= 2 ** (bits + 1) + 8


@pytest.mark.parametrize("bits", [1, 2, 3])
def test_the_score_is_the_share_of_all_inputs_that_the_list_answers_rightly(bits):
    run = run_to(3, multiplexer(bits))
    task = run.recipe.task
    inputs = np.array(list(itertools.product((0, 1), repeat=bits + 2**bits)), np.uint8)
    wanted = [row[bits + int("".join(map(str, row[:bits])), 2)] for row in inputs]
    for generation in map(run.at, range(4)):
        rules = task.rules_of(generation.genomes[0])
        first = [int(rules.matching(row).argmax()) for row in inputs]
        assert first == deciders(rules.conditions, inputs).tolist()
        assert generation.scores[0, 0] == np.mean(rules.actions[first] == wanted)


def test_a_trial_updates_the_action_set_as_the_description_says():
    rules, _ = after_trials(NO_RULES, 0, mixed_cases(600, 1), MIXED, USUAL, 1)
    given = USUAL._replace(breeding_interval=1e9, population=1000)
    for key in range(30):
        case = mixed_cases(1, key)
        after, _ = after_trials(rules, 600, case, MIXED, given, key)
        after = after.take(np.arange(rules.size))  # Without any that have covered the input.
        acted = after.figures[EXPERIENCE] > rules.figures[EXPERIENCE]
        (action,) = set(rules.actions[acted])
        assert (acted == rules.matching(case.inputs[0]) & (rules.actions == action)).all()

        expected, payoff, accuracy = rules.figures.copy(), 1000 * (action == case.answers[0]), {}
        for rule in np.flatnonzero(acted):
            own = expected[:, rule]
            own[EXPERIENCE] += 1
            rate = 1 / own[EXPERIENCE] if own[EXPERIENCE] < 5 else 0.2
            own[PREDICTION] += rate * (payoff - own[PREDICTION])
            own[ERROR] += rate * (abs(payoff - own[PREDICTION]) - own[ERROR])
            own[SET_SIZE] += rate * (rules.figures[COPIES, acted].sum() - own[SET_SIZE])
            accuracy[rule] = own[COPIES] * (1 if own[ERROR] < 10 else 0.1 * (own[ERROR] / 10) ** -5)
        for rule, own in accuracy.items():
            expected[FITNESS, rule] += 0.2 * (own / sum(accuracy.values()) - expected[FITNESS, rule])
        np.testing.assert_allclose(after.figures, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"population": 2},
        {"population": 61, "breeding_interval": 0.0, "mutation": 1.0, "generality": 0.0},
        {"tournament": True, "subsumes_sets": True, "experience": 0.0},
        {"subsumes_children": False, "generality": 1.0, "learning_rate": 1.0, "tolerance": 0.001},
    ],
)
def test_the_population_stays_legal_full_and_free_of_twins(changes):
    given, rules = USUAL._replace(**changes), NO_RULES
    for step in range(4):
        rules, _ = after_trials(rules, 3000 * step, mixed_cases(3000, step), MIXED, given, step)
        assert MIXED.allows(rules.conditions, rules.figures[ACTION]) and np.isfinite(rules.figures).all()
        assert rules.figures[COPIES].sum() == given.population
        colours = {tuple(each) for each in rules.conditions[:, 1].tolist()}
        assert colours <= {(0, 0), (1, 1), (2, 2), (0, 2)}
        whole = np.column_stack([rules.conditions.reshape(rules.size, -1), rules.actions])
        assert len(np.unique(whole, axis=0)) == rules.size


def test_the_method_decides_whether_a_genome_is_a_tree_or_a_list_of_rules():
    trees = recipe("multiplexer", mutation__kind="subtree")
    rules = revise(trees, {"algorithm.method.kind": "xcs"})
    assert (trees.task.encoding.name, rules.task.encoding.name) == ("tree", "rule list")
    assert not carries_on(trees, rules) and rules.stop.evaluations == 40_000
    assert planned_generations(rules) == 399
    assert revise(rules, {"algorithm.method.kind": "genetic"}) == trees
    larger = revise(rules, {"problem.address_bits": 3})
    assert (larger.algorithm.method.kind, larger.algorithm.population) == ("xcs", 800)
    assert revise(rules, {"problem.kind": "parity"}).algorithm.method.kind == "genetic"
    with pytest.raises(InputError, match="xcs needs inputs to classify"):
        recipe("onemax", method="xcs")


def test_one_list_does_not_count_as_a_converged_population():
    assert Run.of(multiplexer(stop={"convergence": 0.9, "generations": 3})).finish() == "generations"


def test_a_smaller_population_takes_over_the_rules():
    run = run_to(30, multiplexer())
    run.change(revise(run.recipe, {"algorithm.population": 150}))
    rules = rules_in(run_to(31, run).current.state, run.recipe.task.language)
    assert rules.figures[COPIES].sum() == 150 and rules.figures[EXPERIENCE].max() > 100


@pytest.mark.parametrize("damage", [lambda each: each + 200, lambda each: each[1:], lambda each: 0 * each])
@pytest.mark.parametrize("name", ["rule conditions", "rule figures"])
def test_damaged_rules_in_a_session_never_reach_the_kernel(damage, name, tmp_path):
    run = run_to(3, multiplexer())
    stored = run.current.state.arrays[name]
    save_session(Session.of(run), tmp_path / "run.gadesk")

    def change(_, arrays):
        for member, array in arrays.items():
            if np.array_equal(array, stored):
                arrays[member] = damage(array)

    rewrite(tmp_path / "run.gadesk", change)
    opened: Run = open_session(tmp_path / "run.gadesk").active.run
    assert not np.array_equal(opened.current.state.arrays[name], stored)
    assert run_to(80, opened).current.best.objective == 1
