"""A user's own selection."""

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.text import counted, shorten
from gadesk.evaluation.evaluator import NotLogged
from gadesk.evaluation.own.calling import Request
from gadesk.evaluation.own.running import present
from gadesk.evaluation.return_log import key_of
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.operators.own.base import OwnFunction
from gadesk.operators.own.genomes import in_words
from gadesk.operators.selection.base import Selected, Selection


class OwnSelection(OwnFunction, Selection):
    """Your own function select(fitness, count, rng), which returns the indices of `count` parents. A higher
    fitness is always better."""

    form = "select(fitness, count, rng)"

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        source, fitness = present(), one_fitness(scores)
        entry = key_of(f"{self.code.version} {count}", key, fitness)
        index_type = np.min_scalar_type(len(fitness))
        content = source.log.get(entry)
        if content is None:
            content = self._called(fitness, count, key).astype(index_type).tobytes()
            source.log.add(entry, source.generation, content)
        # The log may come from any file.
        if len(content) != count * index_type.itemsize:
            raise NotLogged
        return Selected(np.frombuffer(content, index_type).astype(np.int64) % len(fitness))

    def _called(self, fitness: Floats, count: int, key: int) -> Integers:
        source, request = present(), Request(self.form, [(fitness, count)], key)

        def describe(_: int) -> str:
            return f". It was given\nfitness = {shorten(str(fitness[:100].tolist()), 300)}\ncount = {count}"

        (value,) = source.call(self.code, request, describe)
        try:
            indices = np.asarray(value)
        except ValueError:
            indices = np.array(None)
        if indices.ndim == 0 or indices.dtype.kind not in "iuf":
            fault = in_words(value)
        elif indices.size != count:
            fault = f"{indices.size:,} of them"
        elif indices.dtype.kind == "f" and np.isin(indices, fitness).all() and indices.any():
            # Whole scores would pass for indices, and the parents would be anyone.
            fault = "values of fitness. Return the parents' places in it, as integers"
        else:
            wrong = indices[~np.isin(indices, np.arange(len(fitness)))]
            if not len(wrong):
                return indices.ravel().astype(np.int64)
            fault = f"{wrong[0]} among them"
        wanted = f"{counted(count, 'whole number')} from 0 to {len(fitness) - 1}"
        cause = f"{self.code.name} must return {wanted}, but it returned {fault}"
        raise source.refusal(self.code, request, 0, cause, describe(0))

    def probabilities(self, scores: Floats, task: Task, generation: int) -> None:
        return None

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        return "Your own selection tells whom it chose, but not their chances, so there is no wheel."


def one_fitness(scores: Floats) -> Floats:
    """Finite numbers in gadesk's own order: the feasible, then the others by violation, then the invalid."""
    fitness, violation = scores[:, FITNESS].copy(), scores[:, VIOLATION]
    valid = np.isfinite(fitness) & np.isfinite(violation)
    feasible = valid & (violation == 0)
    floor = fitness[feasible].min() if feasible.any() else 0.0
    fitness[~feasible] = np.minimum(floor - violation[~feasible], np.nextafter(floor, -np.inf))
    floor = fitness[valid].min() if valid.any() else 0.0
    fitness[~valid] = min(floor - 1, np.nextafter(floor, -np.inf))
    return fitness
