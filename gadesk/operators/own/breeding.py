"""A user's own crossover and mutation. Their children are logged, and a replay reads them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.core.spec import Probability
from gadesk.evaluation.evaluator import NotLogged
from gadesk.evaluation.own.calling import Request
from gadesk.evaluation.own.running import present
from gadesk.evaluation.return_log import key_of, packed, unpacked
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import BOTH, OWN, Crossover
from gadesk.operators.mutation.base import ChildMutation
from gadesk.operators.own.base import OwnFunction
from gadesk.operators.own.genomes import InvalidChild, forms_of, in_words


class OwnCrossover(OwnFunction, Crossover):
    """Your own function crossover(a, b, rng), which returns two children."""

    form = "crossover(a, b, rng)"

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        """Its choices are the children themselves."""
        parents = offspring[_rows_of(pairs)]
        children = _children(self, ("a", "b"), parents, task, key)
        return children.reshape(len(pairs), 2, offspring.shape[1])

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        offspring[_rows_of(pairs)] = choices.reshape(-1, offspring.shape[1])

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        """Only the values tell. Where the parents agree, a gene is taken to come with the one before it."""
        own, other = children == parents, children == parents[::-1]
        origins = np.where(own, OWN, np.where(other, 1 - OWN, BOTH))
        telling = np.maximum.accumulate(np.where(own & other, 0, np.arange(parents.shape[1])), axis=1)
        carried = np.take_along_axis(origins, telling, axis=1)
        return np.where(own & other & (carried != BOTH), carried, origins)

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.asarray(self.origins(parents, children, choice) != OWN)


class OwnMutation(OwnFunction, ChildMutation):
    """Your own function mutate(genome, rng), which returns the changed genome."""

    form = "mutate(genome, rng)"

    rate: Probability = Field(1, title="Rate per child")
    """The chance that a child is handed to your function. At 1, the function alone decides what changes."""

    def draw_sites(self, offspring: Genomes, children: Integers, key: int) -> Integers:
        return np.asarray(children * offspring.shape[1])

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        rows = sites // offspring.shape[1]
        offspring[rows] = _children(self, ("genome",), offspring[rows], task, key)

    def mutate(self, offspring: Genomes, task: Task, key: int) -> Integers:
        """The record leaves out the children that the function has left as they were."""
        before = offspring.copy()
        sites = super().mutate(offspring, task, key)
        rows = sites // offspring.shape[1]
        return np.asarray(sites[(before[rows] != offspring[rows]).any(axis=1)])

    def again(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        self.mutate(offspring, task, key)


def _rows_of(pairs: Integers) -> Integers:
    return np.stack([2 * pairs, 2 * pairs + 1], axis=1).ravel()


def _children(own: OwnFunction, names: Sequence[str], parents: Genomes, task: Task, key: int) -> Genomes:
    """Each call gets as many parents as there are names, and returns as many children."""
    if not len(parents):
        return parents
    source = present()
    sources = [parents] if len(names) == 1 else [parents, parents[np.arange(len(parents)) ^ 1]]
    entry = key_of(own.code.version, key, parents)
    content = source.log.get(entry)
    if content is None:
        children = _called(own, names, parents, task, key)
        source.log.add(entry, source.generation, packed(children, sources))
        return children
    try:  # The log may come from any file.
        children = unpacked(content, sources)
        task.encoding.check(children)
    except ValueError:
        if source.runner is None:
            raise NotLogged from None
        raise InputError(
            "the session's log of what it returned is damaged; reset the run", own.code.place
        ) from None
    return children


def _called(own: OwnFunction, names: Sequence[str], parents: Genomes, task: Task, key: int) -> Genomes:
    source, forms, count = present(), forms_of(task.encoding), len(names)
    given = forms.given(parents)
    calls = [tuple(given[first : first + count]) for first in range(0, len(parents), count)]
    request = Request(own.form, calls, key, forms.offered)

    def describe(call: int) -> str:
        lines = [f"{name} = {forms.text(each)}" for name, each in zip(names, calls[call], strict=True)]
        return f". It was given the {'parents' if count > 1 else 'genome'}\n" + "\n".join(lines)

    children: list[Any] = []
    for call, value in enumerate(source.call(own.code, request, describe)):
        if value is None or (count > 1 and not _is_pair(value)):
            wanted = "two children" if count > 1 else "the genome"
            cause = f"{own.code.name} must return {wanted}, but it returned {in_words(value)}"
            raise source.refusal(own.code, request, call, cause, describe(call))
        children.extend(value if count > 1 else [value])
    try:
        return forms.taken(children, parents)
    except InvalidChild as error:
        place, fault = error.args
        given_text = f"{describe(place // count)}\nchild = {forms.text(children[place])}"
        cause = f"{own.code.name} returned a child that {fault}"
        raise source.refusal(own.code, request, place // count, cause, given_text) from None


def _is_pair(value: Any) -> bool:
    is_sequence = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return is_sequence and len(value) == 2
