"""From a population of overlapping rules to a short list, in which the first rule that matches decides."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Integers
from gadesk.core.interruption import check
from gadesk.core.maths.exponential import logs
from gadesk.encodings.rules.encoding import LONGEST_LIST
from gadesk.encodings.rules.language import COPIES, FITNESS, HIGH, LOW, PAYOFF, PREDICTION, Rules
from gadesk.evaluation.classifying import RuleTask
from gadesk.methods.xcs.sequencing import Sample, Taste, add_votes, choose, cover_all, prune

_MOST_CANDIDATES = 256
_MOST_FOR_ANSWERS = 1000
_FOR_VOTES = Taste(4.0, False, 0.0)
_CAUTIONS = (2.0, 0.7, 0.1)
"""Times the square root of the sample's size. Noise needs much caution, and a rare class little."""
_TEST_PRICE = 0.005
_HOPE = 0.3
"""The least share of the payoff that a rule must predict to be tried against known answers. With many
classes, twice what guessing would earn is enough."""
_LUCK = 0.2
"""Times the square root of a list's mistakes: the right answers that a test can gain by fitting noise."""
_TINY = 30
_TEST_LENGTH = 0.8
"""Times the logarithm of the number of possible tests. It is below 1, since neighbouring cuts are alike."""


class _Listed(NamedTuple):
    rules: Rules
    otherwise: int
    right: int
    tests: int


def _packed(rows: Array) -> Array:
    padded = np.zeros((len(rows), -(-rows.shape[1] // 64) * 64), bool)
    padded[:, : rows.shape[1]] = rows
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


class Compactor:
    def __init__(self, task: RuleTask) -> None:
        self._task, language = task, task.language
        pairs = zip(task.sample.T, language.tops.tolist(), strict=True)
        below = np.vstack([_packed(levels < np.arange(top + 2)[:, None]) for levels, top in pairs])
        self._sample = Sample(below, language.firsts, language.numbers)
        self._everything = below[language.firsts[1]]

    @staticmethod
    @lru_cache(maxsize=2)
    def of(task: RuleTask) -> "Compactor":
        return Compactor(task)

    def short_list(self, rules: Rules, earlier: Rules | None) -> Rules:
        """It agrees as well as it can with the sample's answers or, without those, with the rules' vote.

        Against answers, the `earlier` list's rules are tried too, since a population forgets small niches.
        """
        if self._known is None:
            listed = self._for_votes(rules)
        else:
            hope = PAYOFF * min(_HOPE, 2 / len(self._known))
            candidates = rules.take(_hopeful(rules, hope, _MOST_FOR_ANSWERS))
            if earlier is not None:
                candidates = _joined(candidates, earlier.take(np.arange(earlier.size - 1)))
            listed = self._for_answers(candidates, self._known)
        return _joined(listed.rules, self._task.encoding.always(listed.otherwise))

    def _for_votes(self, rules: Rules) -> _Listed:
        covers = self._covers(rules)
        votes = np.zeros((len(self._task.language.actions), len(self._task.sample), 2))
        add_votes(covers, rules.figures, votes)
        voted = self._by_action((votes[..., 0] / (votes[..., 1] + 1e-100)).argmax(axis=0))
        hopeful = _hopeful(rules, PAYOFF / 2, _MOST_CANDIDATES)
        return self._listed(rules.take(hopeful), covers[hopeful], voted, _FOR_VOTES, 0)

    def _for_answers(self, candidates: Rules, wanted: Array) -> _Listed:
        """Of lists made with more and less caution, the one with most right answers for its length."""
        size = len(self._task.sample)
        covers = self._covers(candidates)

        def listed(caution: float, price: float) -> _Listed:
            check()
            taste = Taste(caution * math.sqrt(size), True, caution * _TEST_PRICE)
            own = Rules(candidates.conditions.copy(), candidates.figures)
            return self._listed(own, covers.copy(), wanted, taste, price)

        price = _LUCK * math.sqrt(size - listed(_CAUTIONS[0], 0).right)
        lists = [listed(caution, price) for caution in _CAUTIONS]
        best = max(lists, key=lambda each: (each.right - price * each.tests, -each.tests))
        while self._may_be_luck(best, wanted):
            price = 1.5 * price + 0.5
            best = listed(_CAUTIONS[0], price)
        return best

    def _may_be_luck(self, listed: _Listed, wanted: Array) -> bool:
        """Whether its tests take longer to write down than the mistakes that they save.

        That is the principle of minimum description length. A tiny table can never pay for its tests, so its
        list is trusted anyway, as is one without mistakes.
        """
        size = len(self._task.sample)
        commonest = int(np.unpackbits(wanted.view(np.uint8), axis=1).sum(axis=1).max())
        wrong = np.array([size - commonest, size - listed.right])
        if listed.tests == 0 or wrong[1] == 0 or size <= _TINY:
            return False
        # Which rows are wrong, and which of the other classes each of them has.
        counts = np.stack([wrong, size - wrong])
        lengths = (counts * logs(size / counts.clip(1))).sum(axis=0) + wrong * logs(len(wanted) - 1)
        choices = 2 * self._task.language.tops.sum(dtype=np.int64)
        return bool(lengths[0] - lengths[1] < _TEST_LENGTH * listed.tests * logs(choices))

    def _listed(self, rules: Rules, covers: Array, wanted: Array, taste: Taste, price: float) -> _Listed:
        """`price` is the right answers that each test must earn. Tidying changes the rules and `covers`."""
        actions, chosen = rules.actions, np.empty(LONGEST_LIST - 1, np.int64)
        scratch, merits = np.array([self._everything] * 2), np.zeros(rules.size)
        count = choose(
            rules.conditions, actions, covers, wanted, self._sample, taste, scratch[1], merits, chosen
        )
        bounded = (rules.conditions[..., LOW] > 0), (rules.conditions[..., HIGH] < self._task.language.tops)
        tests = bounded[0].sum(axis=1) + bounded[1].sum(axis=1)
        count, otherwise, right = prune(
            chosen[:count], float(price) * tests, covers, actions, wanted, scratch
        )
        return _Listed(rules.take(chosen[:count]), otherwise, right, int(tests[chosen[:count]].sum()))

    def _by_action(self, answers: Integers) -> Array:
        return _packed(answers == np.arange(len(self._task.language.actions))[:, None])

    @cached_property
    def _known(self) -> Array | None:
        answers = self._task.sample_answers
        return None if answers is None else self._by_action(answers)

    def _covers(self, rules: Rules) -> Array:
        covers = np.empty((rules.size, len(self._everything)), np.uint64)
        cover_all(rules.conditions, self._sample, covers)
        return covers


def _hopeful(rules: Rules, least: float, most: int) -> Integers:
    """The fittest of the rules that predict more than the `least` payoff."""
    hopeful = np.flatnonzero(rules.figures[PREDICTION] > least)
    return hopeful[np.argsort(-rules.figures[FITNESS, hopeful], kind="stable")[:most]]


def _joined(first: Rules, second: Rules) -> Rules:
    figures = np.hstack([first.figures[: COPIES + 1], second.figures[: COPIES + 1]])
    return Rules(np.concatenate([first.conditions, second.conditions]), np.ascontiguousarray(figures))
