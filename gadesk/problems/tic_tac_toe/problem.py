"""A strategy for tic-tac-toe."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from gadesk.core.arrays import Data, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.spec import Settings
from gadesk.core.text import percent
from gadesk.encodings.values import Values
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Gesture, Line, Mark, Panel, Picture, Reaction, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.tic_tac_toe.board import (
    EMPTY,
    WON,
    Board,
    free_cells,
    play,
    positions,
    standard,
    winning_line,
)

_YOU_FIRST = "You start"
_IT_FIRST = "It starts"


@kernel
def _risks(genomes: Genomes, choices: Integers, results: Integers, scratch: Floats, risks: Floats) -> None:
    """The share of games lost as first and as second player, if the opponent takes each move equally often.

    Every line of play has some weight, so the risk is 0 only for a strategy that can never lose.
    """
    to_move, to_wait = scratch[0], scratch[1]
    for individual in range(len(genomes)):
        for position in range(len(choices) - 1, -1, -1):
            after = results[position, int(genomes[individual, position])]
            to_move[position] = to_wait[after] if after >= 0 else 0.0
            total = 0.0
            for choice in range(choices[position]):
                after = results[position, choice]
                if after >= 0:
                    total += to_move[after]
                elif after == WON:
                    total += 1
            to_wait[position] = total / choices[position]
        risks[individual, 0], risks[individual, 1] = to_move[0], to_wait[0]


class TicTacToe(Problem):
    """Evolve a player that never loses. A gene names the move in one of the 627 positions that differ after
    turning and mirroring. It is scored on every line of play, moving first and second.

    The score is the percentage of games lost to an opponent that takes each free cell equally often.
    """

    kind = "tic_tac_toe"
    title = "Tic-tac-toe"
    order = 22

    def task_for(self, data: Data) -> Task:
        return TicTacToeTask(self, data)


class TicTacToeTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: TicTacToe
    goals = (Goal("Games lost (%)"),)

    @cached_property
    def encoding(self) -> Values:
        highest = tuple((positions().choices - 1).tolist())
        return Values(len(highest), (0,) * len(highest), highest, (True,) * len(highest))

    @property
    def optimum(self) -> float:
        return 0

    @property
    def looks(self) -> tuple[str, ...]:
        return (_YOU_FIRST, _IT_FIRST)

    def _risks(self, genomes: Genomes) -> Floats:
        risks = np.empty((len(genomes), 2))
        _risks(genomes, positions().choices, positions().results, np.empty((2, genomes.shape[1])), risks)
        return risks

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(50 * self._risks(genomes).sum(axis=1))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {
                "population": 50,
                "mutation": {"kind": "random_reset", "rate": 0.005},
                "stop": {"generations": 200},
            }
        return {
            "population": 500,
            "selection": {"kind": "tournament", "size": 2},
            "crossover": {"kind": "uniform", "rate": 0.9},
            "mutation": {"kind": "random_reset", "rate": 0.005},
            "stop": {"target": 0, "seconds": 30},
        }

    def solution(self, genome: Genomes) -> Any:
        return genome.astype(int).tolist()

    def details(self, genome: Genomes) -> Settings:
        return dict(
            zip(("lost_as_first", "lost_as_second"), self._risks(genome[None])[0].tolist(), strict=True)
        )

    def meaning(self, genome: Genomes) -> str:
        first, second = self._risks(genome[None])[0]
        return (
            f"It loses {percent(first)} of games if it starts, and {percent(second)} if not"
            if first or second
            else "It never loses"
        )

    def reply(self, genome: Genomes, board: Board) -> Board:
        """The board after the strategy's move."""
        if not free_cells(board):
            return board
        form, cells = standard(board)
        return play(board, cells[free_cells(form)[int(genome[positions().numbers[form]])]])

    def picture(self, scene: Scene) -> Picture:
        own = 1 if scene.look == _IT_FIRST else 2
        board: Board = scene.state or (self.reply(scene.genome, EMPTY) if own == 1 else EMPTY)
        grid = np.array([[1, 0, 1, 3], [2, 0, 2, 3], [0, 1, 3, 1], [0, 2, 3, 2]], float)
        marks: list[Mark] = [segments(grid[:, :2], grid[:, 2:], Colour.MUTED, 2)]
        centres = np.stack(np.divmod(np.arange(9), 3)[::-1], axis=1) + 0.5
        turn = np.linspace(0, 2 * np.pi, 49)
        cross = np.array([[-1, 1, np.nan, -1, 1], [-1, 1, np.nan, 1, -1]])
        for (x, y), player in zip(centres, board, strict=True):
            if player:
                across, up = 0.26 * cross if player == 1 else 0.3 * np.array([np.cos(turn), np.sin(turn)])
                marks.append(Line(x + across, y + up, scene.colour if player == own else Colour.INK, 4))
        caption, advice = f"Play against it: you are {'XO'[2 - own]}.", "Click for a new game."
        if line := winning_line(board):
            marks.append(Line(centres[list(line), 0], centres[list(line), 1], Colour.GOAL, 5))
            caption = f"{'It wins' if board[line[0]] == own else 'You win'}."
        elif not free_cells(board):
            caption = "A draw."
        else:
            advice = "Click a free cell."
        panel = Panel(
            marks, Axis(-0.1, 3.1), Axis(3.1, -0.1), square=True, react=partial(self._react, scene, board)
        )
        return Picture([panel], caption, advice=advice)

    def _react(self, scene: Scene, board: Board, gesture: Gesture) -> Reaction:
        if gesture.kind != "click":
            return Reaction(scene.state)
        if not free_cells(board):
            return Reaction()
        cell = 3 * int(gesture.y) + int(gesture.x)
        playable = 0 <= gesture.x < 3 and 0 <= gesture.y < 3 and cell in free_cells(board)
        return Reaction(self.reply(scene.genome, play(board, cell)) if playable else scene.state)
