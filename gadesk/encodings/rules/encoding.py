"""A whole list of rules as one genome. The first rule that matches an input gives the answer."""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Bytes, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import integers
from gadesk.encodings.base import LARGEST_POPULATION_BYTES, Encoding
from gadesk.encodings.rules.language import ACTION, COPIES, HIGH, LOW, Language, Rules
from gadesk.pictures.colours import category
from gadesk.pictures.picture import Labels, Mark

LONGEST_LIST = 64
"""Its last rule, which matches everything, is one of these."""
_FIGURES = COPIES + 1
MOST_RULES = 100_000


@kernel
def _find_first(conditions: Bytes, inputs: Bytes, found: Integers) -> None:
    for case in range(len(inputs)):
        found[case] = len(conditions) - 1
        for rule in range(len(conditions) - 1):
            misses = 0
            for attribute in range(inputs.shape[1]):
                level = inputs[case, attribute]
                misses += (level < conditions[rule, attribute, LOW]) | (
                    level > conditions[rule, attribute, HIGH]
                )
            if misses == 0:
                found[case] = rule
                break


def deciders(conditions: Bytes, inputs: Bytes) -> Integers:
    """For each input, the first rule that matches it. The last rule takes what is left."""
    found = np.empty(len(inputs), np.int64)
    _find_first(conditions, inputs, found)
    return found


@dataclass(frozen=True)
class RuleList(Encoding):
    """The number of rules, and then each one's figures and condition. The rest is zeros."""

    name = "rule list"
    dtype = np.float64
    linear = False

    language: Language

    @staticmethod
    def in_language(language: Language) -> "RuleList":
        return RuleList(1 + LONGEST_LIST * (_FIGURES + 2 * len(language.attributes)), language)

    @property
    def most_individuals(self) -> int:
        """A classifier system's individuals are single rules, and not lists."""
        each = 16 * _FIGURES + 2 * len(self.language.attributes) + int(self.language.firsts[-1]) // 8
        return min(MOST_RULES, LARGEST_POPULATION_BYTES // each)

    def written(self, rules: Rules) -> Genomes:
        rows = np.hstack([rules.figures[:_FIGURES].T, rules.conditions.reshape(rules.size, -1)])
        genome = np.zeros(self.length)
        genome[0] = rules.size
        genome[1 : 1 + rows.size] = rows.ravel()
        return genome

    def _rows(self, genome: Genomes) -> Genomes:
        return genome[1:].reshape(LONGEST_LIST, -1)[: int(genome[0])]

    def rules(self, genome: Genomes) -> Rules:
        rows = self._rows(genome)
        return Rules(rows[:, _FIGURES:].astype(np.uint8).reshape(len(rows), -1, 2), rows[:, :_FIGURES].T)

    def always(self, action: int) -> Rules:
        """A list's last rule. It was never in a population, so it has no copies."""
        figures = np.zeros((_FIGURES, 1))
        figures[ACTION] = action
        return Rules(self.language.anything[None], figures)

    def random(self, count: int, key: int) -> Genomes:
        actions = integers(key, count, len(self.language.actions))
        return np.array([self.written(self.always(action)) for action in actions]).reshape(count, self.length)

    def holds(self, genomes: Genomes) -> bool:
        if not (
            np.isfinite(genomes).all() and ((genomes[:, 0] >= 1) & (genomes[:, 0] <= LONGEST_LIST)).all()
        ):
            return False
        return all(
            self.language.allows(rows[:, _FIGURES:].reshape(len(rows), -1, 2), rows[:, ACTION])
            for rows in map(self._rows, genomes)
        )

    def complexity(self, genome: Genomes) -> tuple[int, int]:
        """Its rules, and then the tests in them."""
        rules = self.rules(genome)
        return rules.size, int(np.count_nonzero(self.language.tested(rules.conditions)))

    def text(self, genome: Genomes) -> str:
        return " ".join(f"{line}." for line in list_lines(self.language, self.rules(genome)))

    def agreement(self, genomes: Genomes) -> Floats:
        """A lone list agrees with itself, but that does not mean that its rules have converged."""
        return np.zeros(self.length)

    def colours(self, genomes: Genomes) -> Bytes:
        return category(np.zeros(genomes.shape, np.int64))

    def figure(self, genome: Genomes, colours: Bytes) -> list[Mark]:
        lines = list_lines(self.language, self.rules(genome))
        return [Labels(0, 1 - (np.arange(len(lines)) + 0.5) / len(lines), lines, anchor=(0, 0.5))]


def list_lines(language: Language, rules: Rules) -> list[str]:
    return [language.sentence(rules, rule, "Otherwise" if rule else "Always") for rule in range(rules.size)]
