"""Tic-tac-toe, the maze, the phrase, the circuit, the network and the box."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.engine.run import Run
from gadesk.evaluation.person import ScoresWanted
from gadesk.problems.maze import DOOR, GAP, WORDS
from gadesk.problems.tic_tac_toe.board import EMPTY, free_cells, play, winning_line
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.support import assert_same_generation, bits, judge, recipe, run_to, settings

TIC_TAC_TOE = recipe("tic_tac_toe").task


def risk(genome, board):
    """Plays out every line on the real board, with the opponent to move."""
    risks = []
    for cell in free_cells(board):
        after = play(board, cell)
        risks.append(1 if winning_line(after) else risk(genome, TIC_TAC_TOE.reply(genome, after)))
    return np.mean(risks or 0)


def percent_lost(genome):
    return 50 * (risk(genome, EMPTY) + risk(genome, TIC_TAC_TOE.reply(genome, EMPTY)))


def test_a_strategy_is_scored_on_every_line_of_play():
    genomes = TIC_TAC_TOE.encoding.random(5, 1)
    assert genomes.shape[1] == 627
    assert TIC_TAC_TOE.evaluate(genomes).objectives == pytest.approx(list(map(percent_lost, genomes)))


def test_a_strategy_that_never_loses_is_found_in_9_of_10_seeds():
    stop = {"target": 0, "generations": 300}
    results = [gadesk.run(settings("tic_tac_toe", seed, "recommended", stop=stop)) for seed in range(10)]
    assert sum(percent_lost(result.solution) == 0 for result in results) >= 9


@pytest.mark.parametrize(
    ("words", "rooms"),
    [
        ("walk walk", 2),
        ("open walk", 1),
        ("open close walk", 2),
        ("open walk back", 2),
        ("open walk left back", 0),
        ("open walk right walk back back", 0),
    ],
)
def test_the_robot_obeys_its_words(words, rooms):
    plan = np.zeros((5, 5), np.uint8)
    plan[1::2, 1::2], plan[1, 2], plan[2, 3], plan[3, 2] = GAP, DOOR, GAP, GAP
    genome = np.array([list(map(WORDS.index, words.split()))], np.int32)
    maze = type(recipe("maze").problem)(size=2, words=genome.size).load({"plan": plan})
    assert maze.evaluate(genome).objectives == [rooms]


def test_the_recommended_presets_solve_the_maze_the_phrase_and_xor():
    def solved(kind, **task):
        return gadesk.run(settings(kind, preset="recommended", problem=task))

    walk = solved("maze")
    assert walk.best == 0 < walk.history["best"][0] and "open" in walk.solution
    assert "".join(solved("phrase", phrase="Naïve, <b>!").solution) == "Naïve, <b>!"
    assert (
        solved("neural_network").details["train_accuracy"]
        == 1
        > solved("neural_network", hidden=[]).details["train_accuracy"]
    )


def test_the_wiring_is_the_sum_of_city_block_distances():
    result = gadesk.run(settings("circuit"))
    cells = np.array(result.solution)
    wires = recipe("circuit").task.data["wires"]
    assert len(set(map(tuple, cells))) == 20
    assert result.best == sum(np.abs(cells[one] - cells[other]).sum() for one, other in wires)


def test_the_network_computes_what_its_weights_say():
    task = recipe("neural_network", problem={"hidden": [2]}).task
    weights = [1, -2, 3, 0.5, 0.25, -1, 2, -3, 0.5]

    def output(x, y):
        total = 2 * math.tanh(x + 3 * y + 0.25) - 3 * math.tanh(-2 * x + 0.5 * y - 1) + 0.5
        return 1 / (1 + math.exp(-total))

    expected = np.mean([(output(x, y) - (x != y)) ** 2 for x in (-1, 1) for y in (-1, 1)])
    assert task.evaluate(np.array([weights])).objectives == pytest.approx([expected])


def test_the_box_asks_once_for_each_answer_and_replays_without_asking(tmp_path):
    run, asked, generations = Run.of(recipe("box")), [], []
    while len(generations) < 12:
        try:
            generations.append(run.advance())
        except ScoresWanted as wanted:
            asked += map(bytes, wanted.genomes)
            judge(wanted)
    assert len(set(asked)) == len(asked) < 12 * 8
    save_session(Session.of(run), tmp_path / "box.gadesk")
    assert_same_generation(open_session(tmp_path / "box.gadesk").active.run.at(7), generations[7])
    assert_same_generation(run_to(11, recipe("box")).current, run.current)


def test_the_box_says_that_it_needs_the_window():
    with pytest.raises(gadesk.InputError, match="a person has to score"):
        gadesk.run(settings("box"))


@given(st.permutations(range(7)))
def test_queens_count_the_pairs_on_one_diagonal(rows):
    expected = sum(abs(rows[one] - rows[other]) == other - one for other in range(7) for one in range(other))
    assert recipe("queens", problem={"queens": 7}).task.evaluate(np.array([rows], np.int32)).objectives == [
        expected
    ]


def test_fifty_queens_are_placed():
    assert gadesk.run(settings("queens", preset="recommended", problem={"queens": 50})).best == 0


def test_royal_road_and_trap_score_block_by_block():
    genome, shape = bits("1111" + "1110" + "0000" + "0100"), {"blocks": 4, "block_size": 4}
    assert recipe("royal_road", problem=shape).task.evaluate(genome).objectives == [4]
    assert recipe("trap", problem=shape).task.evaluate(genome).objectives == [4 + 0 + 3 + 2]


def test_mitchells_royal_road_takes_the_published_number_of_evaluations():
    algorithm = {
        "population": 128,
        "selection__scaling": "sigma",
        "crossover__rate": 0.7,
        "mutation__rate": 0.005,
    }
    shape = {"problem": {"blocks": 8, "block_size": 8}, "stop": {"target": 64}, **algorithm}
    counts = [gadesk.run(settings("royal_road", seed, **shape)).evaluations for seed in range(200)]
    assert np.mean(counts) == pytest.approx(61_334, abs=3 * np.sqrt(2) * 2304)
