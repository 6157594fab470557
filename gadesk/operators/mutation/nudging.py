"""Mutations that add a small step to a number. Steps are shares of the gene's range."""

import math
from abc import abstractmethod
from typing import cast

from pydantic import Field

from gadesk.core import threads
from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import exp, log
from gadesk.core.random import normals, uniforms
from gadesk.encodings.values import Bounds, Values, settle
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import GeneMutation


@kernel
def nudge(genes: Genomes, sites: Integers, steps: Floats, low: Floats, high: Floats, whole: Array) -> None:
    for index in range(len(sites)):
        site = sites[index]
        gene = sites[index] % len(low)
        step = steps[index] * (high[gene] - low[gene])
        if whole[gene] and abs(step) < 1:  # It would be rounded away.
            step = math.copysign(1, step)
        genes[site] = settle(genes[site] + step, low[gene], high[gene], whole[gene])


@kernel
def _to_polynomial_steps(draws: Floats, exponent: float) -> None:
    for index in range(len(draws)):
        signed = 2 * draws[index] - 1
        draws[index] = math.copysign(1 - exp(log(abs(signed)) * exponent), signed)


def _nudge_in_parts(genes: Genomes, sites: Integers, steps: Floats, bounds: Bounds) -> None:
    threads.split(lambda some: nudge(genes, sites[some], steps[some], *bounds), len(sites), 2e-8 * len(sites))


class _Nudging(GeneMutation):
    encodings = (Values,)

    @abstractmethod
    def steps(self, count: int, key: int) -> Floats: ...

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        steps, bounds = self.steps(len(sites), key), cast(Values, task.encoding).bounds
        if offspring.size < threads.LEAST_GENES:
            nudge(offspring.ravel(), sites, steps, *bounds)
        else:
            _nudge_in_parts(offspring.ravel(), sites, steps, bounds)


class Creep(_Nudging):
    """A small number is added to a gene, or taken from it. A whole number moves by at least one."""

    kind = "creep"
    title = "Creep"
    order = 2

    step: float = Field(0.05, gt=0, le=1, title="Largest step")
    """The largest change, as a share of the gene's range."""

    def steps(self, count: int, key: int) -> Floats:
        return (2 * uniforms(key, count) - 1) * self.step


class Gaussian(_Nudging):
    """A number from a bell curve is added to a gene, so most steps are small and a few are larger."""

    kind = "gaussian"
    title = "Gaussian"
    order = 3

    deviation: float = Field(0.05, gt=0, le=1)
    """The standard deviation of a step, as a share of the gene's range."""

    def steps(self, count: int, key: int) -> Floats:
        return normals(key, count) * self.deviation


class Polynomial(_Nudging):
    """A gene takes a step that is usually small but can span its whole range."""

    kind = "polynomial"
    title = "Polynomial"
    order = 4

    closeness: float = Field(20, ge=0, le=1000)
    """The distribution index (eta). The higher it is, the smaller the steps."""

    def steps(self, count: int, key: int) -> Floats:
        steps = uniforms(key, count)
        _to_polynomial_steps(steps, 1 / (self.closeness + 1))
        return steps
