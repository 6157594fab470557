"""The ant, against an interpreter that follows a program node by node."""

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.problems.programs.trails import read_trail, santa_fe
from tests.problems.programs import genome_of, nested
from tests.support import recipe, settings

# From J. R. Koza, Genetic Programming (1992).
KOZA = (
    "(if-food move (seq3 left (seq2 (if-food move right) (seq2 right (seq2 left right))) "
    "(seq2 (if-food move left) move)))"
)
TRAIL = ["..##...", "S#.#..#", "...#...", "#..##.."]


def literal_walk(lisp, food, start, steps):
    """The food eaten, and every pose up to the last step or the last piece."""
    left = {tuple(cell) for cell in np.argwhere(food).tolist()}
    poses = [tuple(start)]
    left.discard(poses[0][:2])

    def follow(program):
        row, column, heading = poses[-1]
        down, across = [(0, 1), (1, 0), (0, -1), (-1, 0)][heading]
        ahead = ((row + down) % len(food), (column + across) % len(food[0]))
        if len(poses) > steps or not left:
            return
        if program == "move":
            poses.append((*ahead, heading))
            left.discard(ahead)
        elif program in ("left", "right"):
            poses.append((row, column, (heading + (1 if program == "right" else -1)) % 4))
        elif program[0] == "if-food":
            follow(program[1] if ahead in left else program[2])
        else:
            for part in program[1:]:
                follow(part)

    program = nested(lisp)
    while len(poses) <= steps and left:
        follow(program)
    return food.sum() - len(left), poses


def trail_file(folder, text, encoding="utf-8"):
    (folder / "trail.txt").write_bytes(text.encode(encoding))
    return folder / "trail.txt"


def test_the_built_in_trail_is_the_published_one(data):
    lines = (data / "santa_fe.txt").read_text().split()
    assert santa_fe()["food"].tolist() == [[cell == "#" for cell in line] for line in lines]
    assert lines[0][0] == "S" and santa_fe()["food"].sum() == 89
    np.testing.assert_array_equal(read_trail(data / "santa_fe.txt")["food"], santa_fe()["food"])


def test_kozas_program_eats_all_89_within_600_steps():
    task = recipe("ant").task
    tree = genome_of(KOZA, task.encoding)
    assert task.evaluate(tree[None]).objectives == 89
    assert 400 < task.details(tree)["steps"] <= 600


def test_an_optimum_is_claimed_only_if_a_known_program_reaches_it(tmp_path):
    tasks = [recipe("ant", problem={"steps": steps}).task for steps in (538, 537, 50)]
    assert tasks[0].evaluate(genome_of(KOZA, tasks[0].encoding)[None]).objectives == 89
    assert [(task.optimum, task.bound) for task in tasks] == [(89, 89), (None, 89), (None, 50)]
    own = recipe("ant", problem={"file": trail_file(tmp_path, "\n".join(TRAIL))})
    assert (own.task.optimum, own.task.bound) == (None, 9)


@pytest.mark.parametrize("lines", [None, TRAIL, ["#.^#", ".#.#"], ["##.#.."], ["#", "<", "#"]])
def test_random_programs_walk_as_they_do_node_by_node(lines, tmp_path):
    own = {"file": trail_file(tmp_path, "\n".join(lines)), "steps": 37} if lines else {}
    task = recipe("ant", problem=own).task
    trees = task.encoding.random(60, 3)
    for tree, score in zip(trees, task.evaluate(trees).objectives, strict=True):
        eaten, poses = literal_walk(
            task.solution(tree), task.data["food"], task.data["start"], task.problem.steps
        )
        assert score == eaten
        np.testing.assert_array_equal(task.world.walk(tree)[0], poses)


def test_a_run_eats_all_89():
    result = gadesk.run(settings("ant", preset="recommended"))
    assert result.best == literal_walk(result.solution, santa_fe()["food"], (0, 0, 0), 600)[0] == 89


def spelt(separator="", signs="#.S", ending="\n"):
    return ending.join(separator.join(line).translate(str.maketrans("#.S", signs)) for line in TRAIL)


@pytest.mark.parametrize(
    "text",
    [
        spelt(ending="\r\n") + "\r\n\r\n",
        spelt(ending="  \n\n"),
        "\ufeff" + spelt(signs="x.s"),
        "My trail, week 3\n\n" + spelt() + "\nmade by me",
        "# A trail\n" + spelt(),
        spelt().replace("...", "…"),
        "    " + spelt(ending="\n    "),
        spelt(" "),
        spelt(signs="10S"),
        spelt(", ", "10>"),
        spelt(";").replace(".", ""),
        "Trail,,,,,,\n" + spelt(",").replace(".", ""),
        spelt("\t").replace(".", ""),
        "7 4\n" + "\n".join(line.replace(".", " ").rstrip() for line in TRAIL),
    ],
)
def test_a_trail_is_read_as_people_write_it(text, tmp_path):
    data = read_trail(trail_file(tmp_path, text))
    assert data["food"].tolist() == [[cell == "#" for cell in line] for line in TRAIL]
    assert data["start"].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S##.\n..#\n..#.", "line 2: has 3 cells, but other rows have 4"),
        ("S##.\n..?.", r"line 2: cell 3 is '\?'"),
        ("S#ab\n..#.\n..#.", "line 1: cell 3 is 'a'"),
        ("Ant##..\n..#....\n..#....", "line 1: cell 1 is 'a'"),
        ("S##.\n..S.", "line 2: has a second start"),
        ("3 2\nS##.\n..#", "line 2: lies outside the 3 columns"),
        ("S...\n....", "has no food"),
        ("", "holds no trail"),
        ("900000 900000\n#", "at most 500 cells"),
        ("#" * 501, "at most 500 cells"),
    ],
)
def test_a_faulty_trail_is_refused_with_its_line(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_trail(trail_file(tmp_path, text))


def test_a_trail_file_is_recognised_and_solved(tmp_path):
    result = gadesk.run(trail_file(tmp_path, spelt(), "utf-16"))
    assert result.best == 9
