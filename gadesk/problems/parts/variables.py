"""How variables lie in a genome."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.values import Values
from gadesk.formulas.compiler import Slot
from gadesk.formulas.functions import FUNCTION_NAMES
from gadesk.problems.parts.stretching import Leaning, leverage, stretched
from gadesk.problems.parts.variable import LARGEST_WHOLE, MOST_GENES, Search, Variable, check_exact

__all__ = ["LARGEST_WHOLE", "MOST_GENES", "Layout", "Variable", "check_exact"]

_ALSO_VARIABLES = ("length", "value", "power", "product", "mean", "sign")


class Layout:
    """Variables in a row. The evaluator's inputs lie in the same order as the genes."""

    def __init__(
        self, variables: Sequence[Variable], labels: Sequence[str] = (), *, in_formulas: bool = True
    ) -> None:
        """`labels` name the genes, if the variables' own names are not to."""
        starts = np.cumsum([0, *(variable.size for variable in variables)]).tolist()
        self.length: int = starts[-1]
        if self.length > MOST_GENES:
            raise InputError(f"the limit is {MOST_GENES:,} variables in all", "variables")
        self._labels = labels
        self.spans = [
            (each, slice(start, start + each.size)) for each, start in zip(variables, starts, strict=False)
        ]
        self.slots = {
            variable.name: Slot(
                span.start,
                variable.count,
                variable.words,
                variable.is_whole,
                not (variable.is_whole or variable.gene_bounds[2]),
            )
            for variable, span in self.spans
        }
        names = [variable.name for variable in variables]
        for index, name in enumerate(names):
            if self.slots[name].first != starts[index]:
                raise InputError(f"{name} is the name of two variables", f"variables.{index + 1}.name")
            if in_formulas and name in FUNCTION_NAMES and name not in _ALSO_VARIABLES:
                raise InputError(f"{name} is the name of a function", f"variables.{index + 1}.name")

    def with_searches(self, searches: Sequence[Search]) -> "Layout":
        """There is one for each variable, but only those without a bound take theirs."""
        variables = [
            variable.searched(search) if variable.is_open else variable
            for (variable, _), search in zip(self.spans, searches, strict=True)
        ]
        return Layout(variables, self._labels)

    @cached_property
    def _is_permutation(self) -> bool:
        return len(self.spans) == 1 and self.spans[0][0].type == "order" and self.length > 1

    def encoding(self) -> Binary | Permutation | Values:
        if self._is_permutation:
            return Permutation(self.length)
        if all(variable.type in ("yes_no", "bits") for variable, _ in self.spans):
            return Binary(self.length)
        bounds = [variable.gene_bounds for variable, _ in self.spans for _ in range(variable.size)]
        low, high, whole = zip(*bounds, strict=True)
        scales = tuple(variable.leaning for variable, _ in self.spans for _ in range(variable.size))
        return (
            Leaning(self.length, low, high, whole, scales)
            if any(scales)
            else Values(self.length, low, high, whole)
        )

    @cached_property
    def _decoding(self) -> "_Decoding":
        """A model may have thousands of variables, so the commonest kinds are decoded all at once."""
        offsets = np.zeros((self.length, 1))
        stretches: list[tuple[float, ...]] = []
        others = []
        for variable, span in self.spans:
            if variable.stretch:
                own = variable.stretch, *variable.limits
                stretches += [(gene, *own) for gene in range(span.start, span.stop)]
            elif variable.grid and variable.is_whole and variable.grid.step == 1:
                offsets[span] = float(variable.grid.origin)
            elif not variable.is_its_gene:
                others.append((variable, span))
        genes, *columns = np.array(stretches).reshape(-1, 4).T[:, :, None]
        return _Decoding(offsets if offsets.any() else None, genes.ravel().astype(int), columns, others)

    def inputs(self, genomes: Genomes) -> Floats:
        inputs = np.array(genomes.T, float, order="C")
        if self._is_permutation:
            return np.asarray(inputs + 1)
        offsets, genes, (scales, low, high), others = self._decoding
        if offsets is not None:
            inputs += offsets
        if len(genes):
            inputs[genes] = np.minimum(np.maximum(scales * stretched(inputs[genes]), low), high)
        for variable, span in others:
            inputs[span] = variable.values(inputs[span])
        return inputs

    def magnitudes(self, genomes: Genomes, inputs: Floats) -> Floats:
        """The sizes of which the inputs' rounding errors are a share."""
        sizes = np.abs(inputs)
        genes = self._decoding.stretched
        if len(genes):
            sizes[genes] *= leverage(genomes.T[genes])
        return sizes

    def genome_near(self, values: Floats) -> Genomes:
        """The legal genome whose inputs are nearest to these."""
        genes = np.concatenate([variable.genes_near(values[span]) for variable, span in self.spans])
        return genes.astype(self.encoding().dtype)

    def names(self) -> list[str]:
        return list(self._labels) or [
            variable.name if variable.count is None else f"{variable.name}[{index + 1}]"
            for variable, _ in self.spans
            for index in range(variable.size)
        ]

    def shown(self, genome: Genomes) -> list[Any]:
        return self.shown_values(self.inputs(genome[None])[:, 0])

    def shown_values(self, values: Floats) -> list[Any]:
        return [value for variable, span in self.spans for value in variable.shown_values(values[span])]


class _Decoding(NamedTuple):
    offsets: Floats | None
    stretched: Integers
    stretches: list[Floats]
    """For those genes, a column each of scales, least values and greatest values."""
    others: list[tuple[Variable, slice]]
