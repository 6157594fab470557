"""XCS as a method. Its rules are arrays of the state, and its one genome is a short list of them."""

import math
from functools import partial
from typing import Annotated, Literal, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats
from gadesk.core.spec import ADVANCED, Settings
from gadesk.core.text import counted, percent
from gadesk.encodings.rules.encoding import MOST_RULES
from gadesk.encodings.rules.language import ACTION, COPIES, ERROR, FITNESS, PAYOFF, Language, Rules
from gadesk.evaluation.classifying import Classifying, RuleTask
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import OBJECTIVE, Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep
from gadesk.methods.state import Best, State
from gadesk.methods.xcs.compaction import Compactor
from gadesk.methods.xcs.pictures import Choice, matching_picture, population_picture
from gadesk.methods.xcs.pool import (
    BORN,
    COUNTS,
    COVERED,
    DELETED,
    FIGURES,
    GUESSED,
    SET_SIZE,
    SUBSUMED,
    TIME,
    TRIALS,
    Parameters,
)
from gadesk.methods.xcs.trials import after_trials
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

_CONDITIONS, _FIGURES, _COUNTS = "rule conditions", "rule figures", "trial counts"


class Xcs(ListedMethod):
    """A classifier system: each individual is one rule, and the whole population is the solution.

    A rule predicts the payoff for giving its answer to the inputs that it matches, which is 1,000 for a right
    answer and 0 for a wrong one. It is fit if that prediction is accurate, whether it is high or low. The
    population is the most rules there can be, with their copies. Each trial counts as one evaluation.
    """

    kind = "xcs"
    title = "XCS"
    order = 20
    needs = "inputs to classify, as in the problems multiplexer and rules"
    picture_title = "Matching rules"
    has_islands = False

    trials: int = Field(100, ge=1, le=100_000)
    """How many inputs it learns from in one generation. A short list of its rules is then scored."""

    generality: float = Field(0.33, ge=0, le=1)
    """The chance that a rule which is made to cover an input ignores any one part of it, written P#."""

    mutation_rate: float = Field(0.04, ge=0, le=1)
    """The chance that a child's test of any one part of the input changes, and that its answer does."""

    crossover_rate: float = Field(0.8, ge=0, le=1)
    """The chance that two children exchange a stretch of their conditions."""

    subsumption: Literal["none", "children", "action_sets"] = "children"
    """An experienced, accurate rule can absorb more special ones as copies of itself: only its own children,
    or also any rule that acts together with it."""

    parents: Annotated[Literal["roulette", "tournament"], ADVANCED] = "roulette"
    """How parents are drawn from the rules that acted: in proportion to fitness, or as the fittest of a
    random 40% of them, which copes better with noisy data."""

    learning_rate: Annotated[float, ADVANCED] = Field(0.2, ge=0.001, le=1)
    """How far each trial moves a rule's prediction, error and fitness towards what it saw, written beta."""

    tolerance: Annotated[float, ADVANCED] = Field(10, ge=0.001, le=PAYOFF, title="Tolerated error")
    """A rule whose error is below this counts as fully accurate. Noisy data needs more."""

    breeding_interval: Annotated[int, ADVANCED] = Field(25, ge=0, le=1_000_000_000, title="Breed every")
    """The rules that acted have two children if, on average, they have had none for this many trials."""

    experience: Annotated[int, ADVANCED] = Field(20, ge=0, le=1_000_000_000)
    """How often a rule must have acted before it may absorb others, or be deleted for being weak."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return isinstance(task, Classifying)

    @classmethod
    def form(cls, task: Task) -> RuleTask:
        return cast(Classifying, task).rule_form

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        own = cls.form(task).learning_preset()
        return own | {"restart": None, "method": {"kind": cls.kind} | own["method"]}

    def generation_size(self, population: int) -> int:
        return self.trials

    @property
    def _parameters(self) -> Parameters:
        return Parameters(
            self.population,
            float(self.learning_rate),
            float(self.tolerance),
            float(self.generality),
            float(self.breeding_interval),
            float(self.crossover_rate),
            float(self.mutation_rate),
            float(self.experience),
            self.parents == "tournament",
            self.subsumption != "none",
            self.subsumption == "action_sets",
        )

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._after(None, cast(RuleTask, task), evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        following = self._after(state, cast(RuleTask, task), evaluate, keys)
        best, (genomes, scores, _) = state.best, following.population
        complexity = cast(RuleTask, task).encoding.complexity
        is_equal = best is not None and best.objective == scores[0, OBJECTIVE]
        if best is not None and is_equal and complexity(genomes[0]) < complexity(best.genome):
            following.best = Best.of(following.population, 0, keys.generation)
        return following

    def _after(self, state: State | None, task: RuleTask, evaluate: Evaluator, keys: Keys) -> State:
        key, language = keys.next(), task.language
        time = 0.0 if state is None else _counts(state)[TIME]
        cases = task.trials(self.trials, key)
        rules, counts = after_trials(
            rules_in(state, language), time, cases, language, self._parameters, key + 8
        )
        earlier = None if state is None else task.encoding.rules(state.population.genomes[0])
        genomes = task.encoding.written(Compactor.of(task).short_list(rules, earlier))[None]
        arrays: Data = {_CONDITIONS: rules.conditions, _FIGURES: rules.figures, _COUNTS: counts}
        population = Population(genomes, evaluate(genomes, key + 16))
        return State(population, arrays, evaluations=self.trials, diversity=_diversity(rules, language))

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        return (
            Measure("rules", "Different rules", lambda state: len(state.arrays.get(_CONDITIONS, ()))),
            Measure("vote_right", "Trials in which the vote was right", _share_guessed, shown=False),
            Measure("rule_fitness", "Mean fitness of the rules", partial(_mean, FITNESS), shown=False),
            Measure("rule_error", "Mean error of the rules", partial(_mean, ERROR), shown=False),
        )

    def picture(self, state: State, task: Task, scene: Scene) -> Picture:
        own = cast(RuleTask, task)
        choice = scene.state if isinstance(scene.state, Choice) else Choice()
        return matching_picture(rules_in(state, own.language), own, choice)

    def population_picture(self, state: State, task: Task) -> Picture | None:
        language = cast(RuleTask, task).language
        rules = rules_in(state, language)
        return population_picture(rules, language) if rules.size else None

    def fitness_of_parts(self, state: State, task: Task) -> Floats | None:
        rules = rules_in(state, cast(RuleTask, task).language)
        return rules.figures[FITNESS] if rules.size else None

    def remarks(self, state: State) -> list[str]:
        counts = _counts(state)
        if not counts[TRIALS]:
            return []
        covered, born, subsumed, deleted = (int(counts[each]) for each in (COVERED, BORN, SUBSUMED, DELETED))
        return [
            f"It has had {counted(int(counts[TIME]), 'trial')}. In the last {counts[TRIALS]:,.0f}, the vote "
            f"of the matching rules was right in {percent(_share_guessed(state))}.",
            f"Those made {counted(covered, 'rule')} by covering and {born:,} by breeding. More general "
            f"rules absorbed {subsumed:,}, and deletion took {deleted:,}.",
        ]

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "XCS draws parents only from the rules that acted in a trial, so there is no one wheel."

    def outline(self) -> list[OutlineStep]:
        absorbing = [OutlineStep(2, "Let an accurate, more general rule absorb special ones")]
        return [
            OutlineStep(0, "Start with no rules"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, f"In each of {counted(self.trials, 'trial')}:"),
            OutlineStep(2, "Take a random input, and find the rules that match it"),
            OutlineStep(2, "Cover it with a new rule for each answer that none gives"),
            OutlineStep(2, "Try a random answer, for a payoff of 1,000 or 0"),
            OutlineStep(2, "Update the prediction, error and fitness of the rules that gave it"),
            OutlineStep(2, "If they are due, cross and mutate two fit ones"),
            *(absorbing if self.subsumption != "none" else []),
            OutlineStep(2, f"Delete crowded or weak rules, down to {self.population:,}"),
            OutlineStep(1, "Pick a short list of good rules, and score it"),
        ]


def _counts(state: State) -> Floats:
    counts = state.recall(_COUNTS, COUNTS)
    return counts if counts is not None and ((counts >= 0) & (counts < 2**53)).all() else np.zeros(COUNTS)


def _diversity(rules: Rules, language: Language) -> float:
    """The share of tests in which two rules differ, where a rule counts as often as it has copies."""
    copies = rules.figures[COPIES].astype(np.int64)
    members = np.repeat(np.arange(rules.size), copies)
    half = len(members) // 2
    if not half:
        return 0.0
    tests = rules.conditions.view(np.uint16)
    differing = np.count_nonzero(tests.take(members[:half], 0) != tests.take(members[-half:], 0))
    # Two random tests of a bit, among 0, 1 and #, differ two times in three.
    return min(1.0, int(differing) / (half * tests.shape[1]) * (1.5 if language.is_binary else 1))


def _mean(figure: int, state: State) -> float:
    figures = state.recall(_FIGURES, FIGURES, len(state.arrays.get(_CONDITIONS, ())))
    return float(figures[figure].mean()) if figures is not None and figures.size else math.nan


def _share_guessed(state: State) -> float:
    counts = _counts(state)
    return float(counts[GUESSED] / counts[TRIALS]) if counts[TRIALS] else math.nan


def rules_in(state: State | None, language: Language) -> Rules:
    """The population. It is empty if the state has none that the kernel can safely use."""
    none = Rules(np.empty((0, len(language.attributes), 2), np.uint8), np.empty((FIGURES, 0)))
    conditions = None if state is None else state.arrays.get(_CONDITIONS)
    if state is None or conditions is None or conditions.dtype != np.uint8:
        return none
    if conditions.shape[1:] != none.conditions.shape[1:]:
        return none
    figures = state.recall(_FIGURES, FIGURES, len(conditions))
    if figures is None or not (figures.min(initial=0) >= 0 and figures.max(initial=0) < 2**53):
        return none
    copies = figures[COPIES]
    is_whole = (np.floor(figures[[ACTION, COPIES]]) == figures[[ACTION, COPIES]]).all()
    is_counted = (
        min(copies.min(initial=1), figures[SET_SIZE].min(initial=1)) >= 1 and copies.sum() <= MOST_RULES
    )
    usable = is_whole and is_counted and language.allows(conditions, figures[ACTION])
    return Rules(np.ascontiguousarray(conditions), figures) if usable else none
