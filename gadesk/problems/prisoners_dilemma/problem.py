"""A strategy for the repeated prisoner's dilemma."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import ADVANCED, Settings
from gadesk.core.text import percent
from gadesk.encodings.binary import Binary
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import OBJECTIVE, Population
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.methods.contests import Contest, KernelContest, sample_of
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.prisoners_dilemma.game import (
    MEMORIES,
    MEMORY_BITS,
    TITLES,
    game,
    moves_in,
    strategies,
    totals,
)
from gadesk.problems.prisoners_dilemma.pictures import games_picture, letters, playing_picture, rules_picture

_GAMES, _PLAY, _RULES = "Its games", "Play against it", "Its rules"
_MOST_RIVALS = 200
_PROBING_MOVES = 25


class PrisonersDilemma(Problem):
    """Two players each cooperate or defect, over and over. Both get 3 if both cooperate and 1 if both defect;
    a lone defector gets 5 and the other 0. A strategy has a bit for each of the 64 ways in which the last
    three moves can have gone, and 6 for the moves that it assumes came before the game.

    The score is the mean payoff per move, against well-known strategies or against the population.
    """

    kind = "prisoners_dilemma"
    title = "Prisoner's dilemma"
    order = 23
    live_settings = ("opponents", "moves")

    opponents: Literal[
        "well_known",
        "each_other",
        "tit_for_tat",
        "tit_for_two_tats",
        "two_tits_for_tat",
        "suspicious",
        "grudger",
        "pavlov",
        "always_cooperate",
        "always_defect",
    ] = "well_known"
    """Whom each strategy plays: eight well-known strategies, every member of the population, or just one of
    the eight. Against each other, what is good keeps changing as the population does."""

    moves: Annotated[int, ADVANCED] = Field(151, ge=1, le=10_000)
    """The length of a game. In a game of one move it always pays to defect."""

    def task_for(self, data: Data) -> Task:
        return DilemmaTask(self, data)


class _RoundRobin(KernelContest):
    scoring = "Everyone plays everyone, for a fresh score"

    task: "DilemmaTask"

    def play(self, genomes: Genomes, rivals: Array) -> Evaluation:
        return Evaluation(self.task.payoffs(genomes, sample_of(rivals, _MOST_RIVALS)))


class DilemmaTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: PrisonersDilemma
    goals = (Goal("Payoff per move", maximises=True),)
    encoding = Binary(MEMORIES + MEMORY_BITS)
    looks = (_GAMES, _PLAY, _RULES)

    @cached_property
    def contest(self) -> Contest | None:
        return _RoundRobin(self) if self.problem.opponents == "each_other" else None

    @property
    def measures(self) -> tuple[Measure[Population], ...]:
        def against_well_known(population: Population) -> float:
            sample = sample_of(population.genomes, _MOST_RIVALS)
            return float(self.payoffs(sample, strategies(*TITLES)).mean())

        tit_for_tat = float(self.payoffs(strategies("tit_for_tat"), strategies(*TITLES))[0])
        shown = self.problem.opponents != "well_known"
        return (
            Measure(
                "well_known_payoff",
                "Against the eight",
                against_well_known,
                level=tit_for_tat,
                shown=shown,
                judges=self.contest is not None,
            ),
        )

    def payoffs(self, genomes: Genomes, rivals: Genomes) -> Array:
        """Each genome's mean payoff a move."""
        moves = self.problem.moves
        return np.asarray(totals(genomes, rivals, moves).sum(axis=1) / (moves * len(rivals)))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        opponents = self.problem.opponents
        return Evaluation(
            self.payoffs(genomes, strategies(*([opponents] if opponents in TITLES else TITLES)))
        )

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {
                "population": 20,
                "selection": {"kind": "roulette", "scaling": "sigma"},
                "mutation": {"kind": "bit_flip", "rate": 0.007},
                "stop": {"generations": 50 if self.contest is None else 200},
            }
        if self.contest is None:
            return {"restart": 50}
        return {
            "population": 50,
            "mutation": {"kind": "bit_flip", "rate": 0.007},
            "stop": {"generations": 300},
        }

    def details(self, genome: Genomes) -> Settings:
        payoffs = totals(genome[None], strategies(*TITLES), self.problem.moves)[0] / self.problem.moves
        return {"payoffs": dict(zip(TITLES, payoffs.tolist(), strict=True))}

    def population_details(self, population: Population) -> Settings:
        return {"mean_payoff": float(population.scores[:, OBJECTIVE].mean())}

    def meaning(self, genome: Genomes) -> str:
        rivals = strategies("always_cooperate", "always_defect")
        with_friend, with_foe = (game(genome, rival, _PROBING_MOVES)[0] for rival in rivals)
        friend, foe = (percent(sum(moves) / _PROBING_MOVES, 2) for moves in (with_friend, with_foe))
        return f"It cooperates {friend} with a cooperator, and {foe} with a defector"

    def answer(self, genome: Genomes) -> Sheet:
        def row(moves: list[int], reply: str) -> list[Cell]:
            return [letters(moves[::2]), letters(moves[1::2]), reply]

        rows = [row(moves_in(memory), ("defect", "cooperate")[genome[memory]]) for memory in range(MEMORIES)]
        rows.append(row(genome[MEMORIES:].tolist(), "(assumed before the game)"))
        return Sheet(["Its own last moves", "The other's last moves", "Reply"], rows)

    def picture(self, scene: Scene) -> Picture:
        if scene.look == _PLAY:
            return playing_picture(scene.genome, scene.state or ())
        if scene.look == _RULES:
            return rules_picture(scene.genome)
        return games_picture(scene.genome, self.problem.moves)
