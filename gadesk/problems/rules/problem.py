"""A list of rules that tells the class of a table's rows."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Bytes, Data, Floats, Genomes, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.random import derive_key, integers, shuffled, uniforms
from gadesk.core.sheets import Sheet
from gadesk.core.spec import IN_EDITOR, Settings
from gadesk.core.text import counted, listed
from gadesk.encodings.rules.encoding import LONGEST_LIST, deciders
from gadesk.encodings.rules.language import ACTION, COPIES, HIGH, LOW, Language, Rules
from gadesk.encodings.rules.showing import rule_sheet
from gadesk.encodings.symbols import Symbols
from gadesk.evaluation.classifying import Cases, Classifying, RuleTask
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.learning import FROM_TABLE, Learning, LearningTask
from gadesk.problems.parts.rule_lists import RULES, ListsRules
from gadesk.problems.rules.cuts import Coding

_MOST_COLUMNS, _MOST_CATEGORIES = 500, 256
_LARGEST_SAMPLE = 8192
_EXAMPLES, _EXAMPLE_TRIALS = 600, 100
_TESTS_A_RULE = 3


class RuleLearning(Learning):
    """Find a short list of rules, in plain words, that tells the class of each row of a table. The first rule
    that applies to a row gives the answer. The example asks what to do about a day's weather.

    With XCS each individual is one rule. With the genetic algorithm each is a whole list.
    """

    kind = "rules"
    title = "Rules for classes"
    order = 32
    for_users_data = True
    data_settings = FROM_TABLE
    coding_settings = ("list_length",)

    predicts: Annotated[Literal["auto", "class"], IN_EDITOR] = "auto"
    """Rules always predict a class. Each different number in the target counts as one."""

    list_length: int = Field(8, ge=1, le=LONGEST_LIST - 1, title="Rules in a genome")
    """The most rules, of up to three tests each, in a list that is bred as a whole. XCS does not use it."""

    def applies(self, name: str) -> bool:
        return name not in ("horizon", "season") and super().applies(name)

    def read_data(self) -> Data:
        return Learning.read_data(self.model_copy(update={"predicts": "class"}))

    def example_data(self) -> tuple[Floats, Floats, Sequence[str], Sequence[str]]:
        shares = uniforms(derive_key(1, -1), 5 * _EXAMPLES).reshape(5, -1)
        temperature, rain, wind, cloud, hour = inputs = np.floor(shares * [[35], [10], [50], [9], [24]])
        cold = (temperature <= 12) | ((temperature <= 20) & (wind > 30))
        sunny = (cloud <= 3) & (hour >= 8) & (hour <= 18)
        advice = np.select([(rain > 5) & (wind > 30), rain > 5, cold, sunny], range(4), 4)
        names = ["Temperature", "Rain", "Wind", "Cloud", "Hour", "Advice"]
        return inputs, advice.astype(float), names, ("stay in", "umbrella", "coat", "sun hat", "T-shirt")

    def check_data(self, data: Data) -> None:
        super().check_data(data)
        if len(data["classes"]) < 2 or "series" in data:
            raise InputError("rules need at least two classes to tell apart", "problem.target")
        columns, features = np.unique(data["columns"], return_counts=True)
        if len(columns) > _MOST_COLUMNS:
            cause = f"rules can use at most {_MOST_COLUMNS} columns, and not {len(columns):,}"
            raise InputError(cause, "problem.inputs")
        if features.max() > _MOST_CATEGORIES:
            raise InputError(f"a column may have at most {_MOST_CATEGORIES} categories", "problem.inputs")

    def task_for(self, data: Data) -> Task:
        return BredLists(self, data)


class TableRules(ListsRules, LearningTask):
    """What is the same however the list was found."""

    problem: RuleLearning

    @property
    def bound(self) -> float:
        return 1

    @property
    @abstractmethod
    def coding(self) -> Coding: ...

    @property
    def language(self) -> Language:
        return self.coding.language

    @cached_property
    def training(self) -> Cases:
        inputs, targets = self.parts[0]
        return Cases(self.coding.levels(inputs), targets.astype(np.int64))

    def model(self, genome: Genomes, inputs: Floats) -> Floats:
        rules = self.rules_of(genome)
        return np.asarray(rules.figures[ACTION, deciders(rules.conditions, self.coding.levels(inputs))])

    def tally(self, conditions: Bytes) -> Integers:
        """By rule and class, the training rows that each rule of a list decides."""
        inputs, answers = self.training
        classes = len(self.language.actions)
        cells = deciders(conditions, inputs) * classes + answers
        return np.bincount(cells, minlength=len(conditions) * classes).reshape(-1, classes)

    def _records(self, rules: Rules) -> list[tuple[int, int]]:
        """The training rows that each rule decides, and how many of them rightly."""
        tally = self.tally(rules.conditions)
        right = tally[np.arange(rules.size), rules.actions]
        return list(zip(tally.sum(axis=1).tolist(), right.tolist(), strict=True))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        right = [sum(right for _, right in self._records(self.rules_of(genome))) for genome in genomes]
        return Evaluation(np.array(right, float) / len(self.training.answers))

    def evidence(self, rules: Rules) -> list[str]:
        """The figures are those of the rule in the population from which each was tidied."""
        return [
            f"{right:,} of {rows:,} right; as learnt: {rules.figures_text(rule)}"
            if rules.figures[COPIES, rule]
            else f"{right:,} of {counted(rows, 'training row')} right"
            for rule, (rows, right) in enumerate(self._records(rules))
        ]

    def answer(self, genome: Genomes) -> Sheet:
        rules = self.rules_of(genome)
        rows, right = zip(*self._records(rules), strict=True)
        return rule_sheet(self.language, rules, {"Training rows": rows, "Right": right})

    def details(self, genome: Genomes) -> Settings:
        return super().details(genome) | self.rule_details(genome)

    def reading(self) -> list[str]:
        classes = f"The {len(self.classes)} classes are {listed(list(map(excerpt, self.classes)), 6)}."
        return [*super().reading(), classes] if self.problem.file else []

    def meaning(self, genome: Genomes) -> str:
        return self.verdict(genome)

    @property
    def looks(self) -> tuple[str, ...]:
        return (RULES, "Confusion matrix")

    def picture(self, scene: Scene) -> Picture:
        if scene.look in ("", RULES):
            return self.rules_picture(scene)
        return Picture([self.fit_panel(scene.genome, scene.colour)[0]])


class SystemRules(RuleTask, TableRules):
    """The form for a classifier system."""

    problem: RuleLearning

    @property
    def coding(self) -> Coding:
        return cast(TableRules, self.origin).coding

    @property
    def language(self) -> Language:
        return self.coding.language

    def rules_of(self, genome: Genomes) -> Rules:
        return self.encoding.rules(genome)

    @cached_property
    def _by_class(self) -> tuple[Integers, Integers, Integers]:
        """The rows in the order of their classes, and where each class begins and how many it has."""
        rows = np.argsort(self.training.answers, kind="stable")
        _, firsts, counts = np.unique(self.training.answers[rows], return_index=True, return_counts=True)
        return rows, firsts, counts

    def trials(self, count: int, key: int) -> Cases:
        """Half of them draw a class first, or a rare class would never get rules of its own."""
        rows, firsts, counts = self._by_class
        shares, classes = uniforms(key, count), integers(key + 1, count, 2 * len(firsts))
        begins = np.append(firsts, 0 * firsts)[classes]
        sizes = np.append(counts, 0 * counts + len(rows))[classes]
        drawn = rows[begins + (shares * sizes).astype(np.int64)]
        return Cases(self.training.inputs.take(drawn, axis=0), self.training.answers[drawn])

    @cached_property
    def _sampled(self) -> Cases:
        inputs, answers = self.training
        if len(answers) <= _LARGEST_SAMPLE:
            return self.training
        rows = shuffled(derive_key(0, -3), len(answers))[:_LARGEST_SAMPLE]
        return Cases(inputs[rows], answers[rows])

    @property
    def sample(self) -> Bytes:
        return self._sampled.inputs

    @property
    def sample_answers(self) -> Integers:
        return self._sampled.answers

    def learning_preset(self) -> Settings:
        width, classes = len(self.language.attributes), len(self.language.actions)
        population = min(max(2000, 600 * classes), 8000, self.encoding.most_individuals)
        method = {
            "trials": 2000,
            "generality": round(max(0.4, 1 - 3 / width), 3),
            "mutation_rate": float(f"{min(0.1, 0.6 / width):.2g}"),
        }
        evaluations = 100 * population
        if self.problem.file is None:  # The example is learnt in small steps, which can be watched.
            method["trials"], evaluations = _EXAMPLE_TRIALS, 100 * _EXAMPLE_TRIALS
        return {"population": population, "method": method, "stop": {"evaluations": evaluations}}


class BredLists(TableRules, Classifying):
    """A genome is a whole list, as three tests for each rule. A rule says the commonest class of its rows."""

    goals = (Goal("Share of training rows right", maximises=True),)
    usual_method = "xcs"

    @cached_property
    def coding(self) -> Coding:
        return Coding.learnt_from(self.data, *self.parts[0])

    @cached_property
    def rule_form(self) -> RuleTask:
        return SystemRules(self.problem, self.data, self.folder, origin=self)

    @cached_property
    def _tests(self) -> Array:
        """A row each: its attribute, and the lowest and highest level that pass. The first tests nothing."""
        tests = [(0, 0, int(self.language.tops[0]))]
        for place, attribute in enumerate(self.language.attributes):
            top = attribute.levels - 1
            if attribute.is_number:
                tests += [test for cut in range(top) for test in ((place, 0, cut), (place, cut + 1, top))]
            else:
                tests += [(place, level, level) for level in range(top + 1)]
        return np.array(tests * 2 if len(tests) == 1 else tests)

    @cached_property
    def encoding(self) -> Symbols:
        attributes = self.language.attributes
        words = [attributes[place].words(low, high) for place, low, high in self._tests[1:].tolist()]
        return Symbols(_TESTS_A_RULE * self.problem.list_length, ("anything", *words), "; ")

    def _conditions(self, genome: Genomes) -> Bytes:
        """With a last one that accepts everything. Tests that contradict each other accept nothing."""
        conditions = np.repeat(self.language.anything[None], self.problem.list_length + 1, axis=0)
        attributes, low, high = self._tests[genome].T
        tested = (np.arange(len(genome)) // _TESTS_A_RULE, attributes)
        np.maximum.at(conditions[..., LOW], tested, low.astype(np.uint8))
        np.minimum.at(conditions[..., HIGH], tested, high.astype(np.uint8))
        return conditions

    def evaluate(self, genomes: Genomes) -> Evaluation:
        right = [self.tally(self._conditions(genome)).max(axis=1).sum() for genome in genomes]
        return Evaluation(np.array(right, float) / len(self.training.answers))

    def rules_of(self, genome: Genomes) -> Rules:
        """Without the rules that decide no row. The last one that does is left for all other rows too."""
        conditions = self._conditions(genome)
        tally = self.tally(conditions)
        figures = np.zeros((COPIES + 1, len(conditions)))
        figures[ACTION] = tally.argmax(axis=1)
        rules = Rules(conditions, figures).take(np.flatnonzero(tally.any(axis=1)))
        rules.conditions[-1] = self.language.anything
        return rules

    def preset(self, name: PresetName) -> Settings:
        return {} if name == "textbook" else {"stop": {"target": 1, "stall": 200, "seconds": 10}}
