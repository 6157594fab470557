"""The smallest network that sorts, after Hillis (1990)."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes
from gadesk.core.random import shuffled
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.encodings.binary import Binary
from gadesk.encodings.symbols import Symbols
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population, best_of
from gadesk.evaluation.task import Constraints, Evaluation, Goal, PresetName, Task
from gadesk.methods.contests import Contest, KernelContest, SecondPopulation
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.picture import Gesture, Picture, Reaction
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.sorting_network.networks import comparators_of, every_string, packed, pairs_of, tried
from gadesk.problems.sorting_network.parasites import Parasites, RandomCases
from gadesk.problems.sorting_network.picture import layers_of, network_panel

_PROVEN_FEWEST = {2: 1, 3: 3, 4: 5, 5: 9, 6: 12, 7: 16, 8: 19, 9: 25, 10: 29}
_BATCH_WORDS = 1 << 21


class SortingNetwork(Problem):
    """Sort numbers with as few comparators as possible. A comparator joins two wires and puts their values in
    order. A gene is one comparator, and those that never swap anything are left out.

    A network that sorts every string of 0s and 1s sorts any numbers. It can be scored on all those strings,
    on a few random ones, or on parasites: strings that evolve to be hard. The answer is checked on all.
    """

    kind = "sorting_network"
    title = "Sorting network"
    order = 24
    coding_settings = ("tested_on", "cases")

    inputs: int = Field(8, ge=2, le=20)
    """How many numbers are to be sorted. Each one more doubles the strings of 0s and 1s."""

    tested_on: Literal["all", "random", "parasites"] = "all"
    """The strings that decide a network's score: all of them, random ones that are drawn anew in each
    generation, or parasites, which breed more when more networks fail to sort them."""

    cases: int = Field(128, ge=2, le=10_000, title="Test cases")
    """How many random strings or parasites each network meets in a generation."""

    def applies(self, name: str) -> bool:
        return name != "cases" or self.tested_on != "all"

    def task_for(self, data: Data) -> Task:
        return SortingTask(self, data)


def _judged(genomes: Genomes, strings: Array) -> Evaluation:
    """The comparators that swap any of these strings, and how many of the strings stay unsorted."""
    evaluation = Evaluation(np.empty(len(genomes)), failures := np.empty((len(genomes), 1)))
    batch = _BATCH_WORDS // strings.shape[1]
    for start in range(0, len(genomes), batch):
        trial = tried(genomes[start : start + batch], strings)
        evaluation.objectives[start : start + batch] = trial.used.sum(axis=1)
        failures[start : start + batch, 0] = trial.failures
    return evaluation


class _Sampled(KernelContest):
    scoring = "Score every network afresh on the test cases"
    rule = "Check the best tenth on all inputs, for the answer"
    has_fixed_score = True
    keeps_record = True

    task: "SortingTask"

    @cached_property
    def second(self) -> SecondPopulation:
        problem = self.task.problem
        species = Parasites if problem.tested_on == "parasites" else RandomCases
        return species(problem.cases, Binary(problem.inputs))

    def play(self, genomes: Genomes, rivals: Array) -> Evaluation:
        return _judged(genomes, packed(rivals))


class SortingTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: SortingNetwork
    goals = (Goal("Comparators"),)

    @cached_property
    def encoding(self) -> Symbols:
        """A bubble sort has a comparator for each pair of wires, and this leaves room for a worse one."""
        inputs = self.problem.inputs
        names = tuple(f"{low}-{high}" for low, high in (pairs_of(inputs)[1:] + 1).tolist())
        return Symbols(len(names) + 2 * inputs, ("·", *names), " ")

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(inequalities=1)

    @cached_property
    def contest(self) -> Contest | None:
        return None if self.problem.tested_on == "all" else _Sampled(self)

    @property
    def optimum(self) -> float | None:
        return _PROVEN_FEWEST.get(self.problem.inputs)

    @property
    def measures(self) -> tuple[Measure[Population], ...]:
        def sorted_by_leader(population: Population) -> float:
            failures = self._failures(population.genomes[best_of(population.scores)])
            return 100 - 100 * failures / (1 << self.problem.inputs)

        shown = self.contest is not None
        return (Measure("inputs_sorted", "Inputs sorted (%)", sorted_by_leader, level=100, shown=shown),)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return _judged(genomes, every_string(self.problem.inputs))

    def _failures(self, genome: Genomes) -> int:
        return int(tried(genome[None], every_string(self.problem.inputs)).failures[0])

    def preset(self, name: PresetName) -> Settings:
        mutation = {"kind": "random_reset", "rate": per_genome(1, self.encoding.length)}
        seconds = 20 if self.problem.inputs <= 10 else 60
        if name == "textbook":
            return {
                "population": 100,
                "selection": {"kind": "tournament", "size": 3},
                "mutation": mutation,
                "stop": {"generations": 300},
            }
        if self.contest is not None:
            return {
                "population": 300,
                "crossover": {"kind": "two_point", "rate": 0.7},
                "mutation": mutation,
                "stop": {"stall": 3000, "seconds": seconds},
            }
        return {
            "population": 100,
            "crossover": {"kind": "one_point", "rate": 0.3},
            "mutation": mutation,
            "improvement": {"kind": "completion"},
            "restart": 20,
            "stop": {"stall": 10 * self.problem.inputs * self.problem.inputs, "seconds": seconds},
        }

    def solution(self, genome: Genomes) -> Any:
        return (comparators_of(genome, self.problem.inputs) + 1).tolist()

    def details(self, genome: Genomes) -> Settings:
        inputs = self.problem.inputs
        return {
            "depth": int(layers_of(comparators_of(genome, inputs), inputs).max(initial=-1)) + 1,
            "inputs_checked": 1 << inputs,
            "inputs_unsorted": self._failures(genome),
        }

    def meaning(self, genome: Genomes) -> str:
        trial, total = tried(genome[None], every_string(self.problem.inputs)), 1 << self.problem.inputs
        size, failures = counted(int(trial.used.sum()), "comparator"), int(trial.failures[0])
        if failures:
            return f"{size}, leaving {failures:,} of {total:,} inputs unsorted"
        return f"{size}, sorting all {total:,} inputs of 0s and 1s"

    def answer(self, genome: Genomes) -> Sheet:
        rows = [[place, *pair] for place, pair in enumerate(self.solution(genome), 1)]
        return Sheet(["Comparator", "Smaller to wire", "Larger to wire"], rows)

    def picture(self, scene: Scene) -> Picture:
        inputs, clicks = self.problem.inputs, scene.state or 0
        trial = tried(scene.genome[None], every_string(inputs))
        example: list[int] | None = None
        caption, advice = "", "Click to send numbers through it."
        if self.contest is not None:
            caption = "The fitness plot counts only the comparators that the test cases use."
        if clicks:
            example = (shuffled(clicks, inputs) + 1).tolist()
            caption = "The grey comparators do not swap these numbers."
            advice = "Click for others."
        elif trial.failures[0]:
            string = int(trial.failed(1 << inputs)[0].argmax())
            example = [string >> wire & 1 for wire in range(inputs)]
            caption = f"It fails on this input. {caption}".strip()

        def react(gesture: Gesture) -> Reaction | None:
            return Reaction(clicks + (gesture.kind == "click"))

        comparators = pairs_of(inputs)[scene.genome[trial.used[0]]]
        return Picture(
            [replace(network_panel(comparators, inputs, scene.colour, example), react=react)],
            caption,
            advice=advice,
        )
