"""Searching when scores are noisy. The highest score seen would only be the luckiest draw."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.random import KEYS_PER_STAGE, derive_key
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION, Population, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, Wrapper
from gadesk.methods.records import trace
from gadesk.methods.state import Best, State
from gadesk.methods.tally import spread_of

SAMPLES = 16
NOISE = "noise"
"""Whether noise has been noticed, and the spread of the scores when it was first looked for."""
RESCORE_KEYS, CONFIRM_KEYS = 6 * KEYS_PER_STAGE, 7 * KEYS_PER_STAGE
_CHECKED_GENERATIONS = frozenset(1 << 2 * power for power in range(20))


@dataclass(frozen=True)
class Resampling(Wrapper):
    """Survivors are scored again, and the answer is judged by means of fresh scores.

    Where the task does not say whether it is noisy, the best is scored once more now and then to find out.
    """

    first_samples: int

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        state = self.inner.start(task, evaluate, keys)
        return self._confirmed(state, None, task, evaluate, keys) if task.noisy else state

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        state = self.inner.take_over(population, task, evaluate, keys)
        return self._confirmed(state, None, task, evaluate, keys) if task.noisy else state

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        memory = state.recall(NOISE, 2)
        if task.noisy or is_noticed(state):
            with evaluate.afresh():
                following = self._noisy_step(state, task, evaluate, keys)
        elif memory is None or keys.generation in _CHECKED_GENERATIONS:
            spread = spread_of(state.population.scores) if memory is None else memory[1]
            noticed = _varies(state.leader(), spread, evaluate, keys)
            memory = np.array([noticed, spread], float)
            if noticed:  # The answer is put right at once, in case the run ends soon.
                keys.next()
                unchanged = State(state.population, state.arrays, state.others, evaluations=0)
                with evaluate.afresh():
                    following = self._confirmed(unchanged, None, task, evaluate, keys)
            else:
                following = self.inner.step(state, task, evaluate, keys)
        else:
            following = self.inner.step(state, task, evaluate, keys)
        if memory is not None:
            following.arrays = {**following.arrays, NOISE: memory}
        return following

    def proof(self, state: State, task: Task) -> str | None:
        """Noisy scores prove nothing."""
        proof = self.inner.proof(state, task)
        return None if proof is None or task.noisy or is_noticed(state) else proof

    def _noisy_step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        following = self.inner.step(state, task, evaluate, keys)
        if following.broods:  # Otherwise a survivor would keep one lucky score for ever.
            size, (genomes, scores, _) = len(state.population.genomes), following.population
            survivors = trace(following.broods, size)[0] < size
            scores[survivors] = evaluate(genomes[survivors], keys.last + RESCORE_KEYS)
            following.population = self.inner.take_over(
                Population(genomes, scores), task, evaluate, keys
            ).population
        return self._confirmed(following, state.best, task, evaluate, keys)

    def _challenger(self, state: State, champion: Best | None, task: Task, generation: int) -> Genomes:
        genomes, scores, _ = state.population
        order, centre = ranking(scores), self.inner.centre(state, task)
        if not (task.constraints.inequalities and generation % 2):
            return genomes[order[0]] if centre is None else centre

        # A search tends to end just past a noisy limit, so every other time a safer point has a go.
        if centre is not None and champion is not None and champion.feasible:
            encoding = cast(Values, task.encoding)
            halfway = encoding.shares(np.vstack([centre, champion.genome])).mean(axis=0, keepdims=True)
            return np.asarray(encoding.at_shares(halfway)[0])
        good = order[: (len(order) + 1) // 2]
        limits = scores[good, OBJECTIVE + 1 : OBJECTIVE + 1 + task.constraints.inequalities]
        return np.asarray(genomes[good[np.nan_to_num(limits.max(axis=1), nan=np.inf).argmin()]])

    def _confirmed(
        self, state: State, champion: Best | None, task: Task, evaluate: Evaluator, keys: Keys
    ) -> State:
        """A champion holds until fresh scores show a challenger to be better.

        Scores that decide a contest lean to the winner's side, so the value that is reported is the mean of
        other scores, which decide nothing. Both means grow surer with each generation.
        """
        if task.has_front:
            return state
        count = min(SAMPLES, self.first_samples + keys.generation // 3)

        def means(genome: Genomes, draw: int) -> tuple[Floats, float, bool]:
            scores = evaluate(np.tile(genome, (2 * count, 1)), keys.last + CONFIRM_KEYS + draw)
            standing = float(_mean_row(scores[count:], task)[0, FITNESS])
            return _mean_row(scores[:count], task), standing, _is_safe(scores, task)

        challenger = self._challenger(state, champion, task, keys.generation)
        scores, standing, is_safe = means(challenger, 0)
        state.best = Best(
            challenger.copy(), scores, float(scores[0, OBJECTIVE]), keys.generation, count, standing
        )
        if champion is None or champion.samples == 1:  # With one, it comes from before the noise.
            return state

        more, more_standing, _ = means(champion.genome, 1)
        samples = champion.samples + count
        old, new = champion.samples / samples, count / samples
        pooled = _mean_row(np.vstack([champion.scores, more]), task, np.array([old, new]))
        champion = champion._replace(
            scores=pooled,
            objective=float(pooled[0, OBJECTIVE]),
            standing=old * champion.standing + new * more_standing,
            samples=samples,
        )
        holds = (-champion.violation, champion.standing) >= (-scores[0, VIOLATION], standing)
        holds |= (
            champion.feasible and not is_safe
        )  # Or it would soon prove infeasible, with no one behind it.
        if holds or np.array_equal(champion.genome, challenger):
            state.best = champion
        return state


def is_noticed(state: State) -> bool:
    memory = state.recall(NOISE, 2)
    return memory is not None and bool(memory[0])


def _varies(leader: Population, spread: float, evaluate: Evaluator, keys: Keys) -> bool:
    """Whether a second score differs from the first by more than rounding, even in 32-bit floats."""
    with evaluate.afresh():  # It has a key of its own, so that the search is the same with it or without.
        again = evaluate(leader.genomes, derive_key(keys.seed, keys.generation, -2))[0, OBJECTIVE:]
    first = leader.scores[0, OBJECTIVE:]
    if np.isnan(first[0]) or np.isnan(again[0]):  # A failed call tells nothing about noise.
        return False
    scale = np.abs(first)
    rounding = 1e-6 * np.minimum(scale, spread or np.inf) + 1e-12 * np.maximum(scale, spread)
    return bool((np.abs(again - first) > rounding).any())


def _is_safe(scores: Floats, task: Task) -> bool:
    """Whether the mean of each inequality is two standard errors inside its limit."""
    valid = scores[scores[:, VIOLATION] < np.inf]
    if not valid[:, VIOLATION].any():
        return True
    limits = valid[:, OBJECTIVE + 1 : OBJECTIVE + 1 + task.constraints.inequalities]
    return bool((limits.mean(axis=0) + 2 * np.sqrt(limits.var(axis=0) / len(limits)) <= 0).all())


def _mean_row(scores: Floats, task: Task, weights: Floats | None = None) -> Floats:
    """A call that failed now and then does not make the mean of the others invalid."""
    if weights is None:
        valid = scores[scores[:, VIOLATION] < np.inf]
        mean = (valid if len(valid) else scores).mean(axis=0, keepdims=True)
    else:
        mean = (scores * weights[:, None]).sum(axis=0, keepdims=True)
    if task.constraints.count and not task.constraints.equalities and (mean[0, OBJECTIVE + 1 :] <= 0).all():
        mean[0, VIOLATION] = 0  # A noisy constraint is met if its mean is.
    return np.asarray(mean)
