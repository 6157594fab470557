"""A truth table as something to learn with rules, one random input at a time."""

from functools import cached_property
from typing import cast

import numpy as np

from gadesk.core.arrays import Array, Bytes, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import derive_key, integers
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.encodings.rules.language import HIGH, LOW, Attribute, Language, Rules
from gadesk.evaluation.classifying import Cases, RuleTask
from gadesk.evaluation.task import Evaluation
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.rule_lists import RULES, ListsRules
from gadesk.problems.programs.boolean import BooleanTask
from gadesk.problems.programs.gates import packed

_LARGEST_SAMPLE = 2048
_WITHIN_WORD = 6
"""So many of the last inputs choose a case within its word, and the others choose the word."""


@kernel
def _say(cared: Integers, values: Integers, actions: Integers, said: Array) -> None:
    """Each rule, from the last to the first, writes its action over all the cases that it matches.

    A rule matches the cases whose numbers have its `values` in the bits that it has `cared` about.
    """
    for rule in range(len(actions) - 1, -1, -1):
        within = np.uint64(0)
        for case in range(64):
            within |= np.uint64((case ^ values[rule]) & cared[rule] & 63 == 0) << np.uint64(case)
        written = within if actions[rule] else np.uint64(0)
        free = ~cared[rule] >> _WITHIN_WORD & len(said) - 1
        subset = free
        while True:
            word = values[rule] >> _WITHIN_WORD | subset
            said[word] = said[word] & ~within | written
            if subset == 0:
                break
            subset = subset - 1 & free


class BooleanRules(RuleTask, ListsRules):
    @property
    def _table(self) -> BooleanTask:
        return cast(BooleanTask, self.origin)

    @cached_property
    def language(self) -> Language:
        return Language(tuple(map(Attribute, self._table.input_names)), ("0", "1"))

    def trials(self, count: int, key: int) -> Cases:
        drawn = integers(key, count, len(self._table.cases))
        return Cases(self._table.cases.take(drawn, axis=0), self._table.answers[drawn].astype(np.int64))

    @cached_property
    def sample(self) -> Bytes:
        cases = self._table.cases
        return (
            cases if len(cases) <= _LARGEST_SAMPLE else self.trials(_LARGEST_SAMPLE, derive_key(0, -1)).inputs
        )

    def learning_preset(self) -> Settings:
        """The populations that are usual for the multiplexers of 6, 11 and 20 bits."""
        width = len(self.language.attributes)
        population = 400 if width <= 6 else 800 if width <= 11 else 2000
        return {
            "population": population,
            "method": {"trials": population // 4, "generality": 0.33 if width <= 11 else 0.5},
            "stop": {"target": 1, "evaluations": 100 * population},
        }

    def rules_of(self, genome: Genomes) -> Rules:
        return self.encoding.rules(genome)

    @cached_property
    def _wanted(self) -> Array:
        return packed(self._table.answers)

    def _misses(self, genome: Genomes) -> Array:
        """A bit for each case. With fewer than a word holds, they repeat."""
        rules = self.rules_of(genome)
        worth = 1 << np.arange(len(self.language.attributes))[::-1]
        low, high = rules.conditions[..., LOW], rules.conditions[..., HIGH]
        said = np.zeros_like(self._wanted)
        _say(((low == high) * worth).sum(axis=1), (low * worth).sum(axis=1), rules.actions, said)
        return np.asarray(said ^ self._wanted)

    def _share_right(self, genome: Genomes) -> float:
        return 1 - int(np.bitwise_count(self._misses(genome)).sum()) / (64 * len(self._wanted))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(np.array([self._share_right(genome) for genome in genomes]))

    def _hits(self, genome: Genomes) -> int:
        return round(self._share_right(genome) * len(self._table.cases))

    def details(self, genome: Genomes) -> Settings:
        return {"hits": self._hits(genome), "cases": len(self._table.cases)} | self.rule_details(genome)

    def meaning(self, genome: Genomes) -> str:
        right = f"{self._hits(genome):,} of {len(self._table.cases):,} cases right"
        return f"{right}, by the first of {counted(self.rules_of(genome).size, 'rule')} that applies"

    @property
    def looks(self) -> tuple[str, ...]:
        return (RULES, "Cases")

    def picture(self, scene: Scene) -> Picture:
        if scene.look in ("", RULES):
            return self.rules_picture(scene)
        wrong = np.unpackbits(self._misses(scene.genome).view(np.uint8), bitorder="little")
        return self._table.cases_picture(wrong[: len(self._table.cases)].astype(bool), "list")
