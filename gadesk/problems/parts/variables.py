"""How variables lie in a genome."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import number
from gadesk.encodings.binary import Binary
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.values import Values
from gadesk.formulas.compiler import Slot
from gadesk.formulas.definitions import ALSO_NAMES
from gadesk.formulas.functions import FUNCTION_NAMES
from gadesk.formulas.sets import names_at, part_name, places_in
from gadesk.problems.parts.declaration import LARGEST_WHOLE, MOST_GENES, check_exact
from gadesk.problems.parts.grids import Search
from gadesk.problems.parts.stretching import StretchedValues, leverage, stretched
from gadesk.problems.parts.variable import Variable

__all__ = ["LARGEST_WHOLE", "MOST_GENES", "Layout", "Variable", "check_exact"]


class Layout:
    """Variables in a row. The evaluator's inputs lie in the same order as the genes."""

    def __init__(
        self, variables: Sequence[Variable], labels: Sequence[str] = (), *, in_formulas: bool = True
    ) -> None:
        """`labels` name the genes, if the variables' own names are not to."""
        for index, variable in enumerate(variables, 1):
            for name, text in variable.formulas.items():
                raise InputError(f"{excerpt(text)} is not a number", f"variables.{index}.{name}")
        starts = np.cumsum([0, *(variable.size for variable in variables)]).tolist()
        self.length: int = starts[-1]
        if self.length > MOST_GENES:
            raise InputError(f"the limit is {MOST_GENES:,} variables in all", "variables")
        self._labels = labels
        self.groups = [
            (each, slice(start, start + each.size)) for each, start in zip(variables, starts, strict=False)
        ]
        """The variables as they were declared, with their genes."""
        self.spans = [piece for variable, span in self.groups for piece in _pieces(variable, span)]
        """The same, but each number that has bounds of its own stands apart."""
        self.slots = {variable.name: _slot(variable, span.start) for variable, span in self.groups}
        names = [variable.name for variable in variables]
        for index, name in enumerate(names):
            if self.slots[name].first != starts[index]:
                raise InputError(f"{name} is the name of two variables", f"variables.{index + 1}.name")
            if in_formulas and name in FUNCTION_NAMES and name not in ALSO_NAMES:
                raise InputError(f"{name} is the name of a function", f"variables.{index + 1}.name")

    def with_searches(self, searches: Sequence[Search]) -> "Layout":
        """There is one for each variable, but only those without a bound take theirs."""
        layout = copy.copy(self)
        layout.spans = [
            (variable.changed(search=search) if variable.is_open else variable, span)
            for (variable, span), search in zip(self.spans, searches, strict=True)
        ]
        vars(layout).pop("_decoding", None)
        return layout

    @property
    def gene_bounds(self) -> list[tuple[float, float, bool]]:
        return [bounds for variable, _ in self.spans for bounds in variable.bounds_of_genes]

    @cached_property
    def _is_permutation(self) -> bool:
        return len(self.spans) == 1 and self.spans[0][0].type == "order" and self.length > 1

    def encoding(self) -> Binary | Permutation | Values:
        if self._is_permutation:
            return Permutation(self.length)
        if all(variable.type in ("yes_no", "bits") for variable, _ in self.spans):
            return Binary(self.length)
        low, high, whole = zip(*self.gene_bounds, strict=True)
        scales = tuple(variable.leaning for variable, _ in self.spans for _ in range(variable.size))
        return (
            StretchedValues(self.length, low, high, whole, scales)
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
        return self.genome_of(genes)

    def genome_of(self, genes: Floats) -> Genomes:
        return genes.astype(self.encoding().dtype)

    def names(self) -> list[str]:
        return list(self._labels) or [
            part_name(variable.name, shape, places)
            for variable, _ in self.groups
            for shape in [variable.shape]
            for places in places_in(shape)
        ]

    def titles(self) -> list[str]:
        """The names, with any labels."""
        titles = self.names()
        for variable, span in self.groups:
            shape = variable.shape
            if variable.label and shape:
                titles[span] = [f"{variable.label}[{names_at(shape, at)}]" for at in places_in(shape)]
            elif variable.label:
                titles[span] = [f"{variable.label} ({variable.name})"]
        return titles

    def gene_axis(self, gene: int) -> tuple[str, list[tuple[float, str]]]:
        """Its title, and its values at some shares of its range."""
        variable = next(each for each, span in self.spans if gene < span.stop)
        low, high, whole = variable.gene_bounds
        if variable.type in ("order", "pick", "shares"):  # Its value depends on the other genes too.
            return self.titles()[gene], [(0, "low"), (1, "high")]
        genes = np.array([low, (low + high) // 2 if whole else (low + high) / 2, high], float)
        shares = (genes - low + 0.5 * whole) / (high - low + whole or 1)
        texts = [each if isinstance(each, str) else number(each, 3) for each in variable.shown(genes)]
        return self.titles()[gene], list(dict(zip(shares.tolist(), texts, strict=True)).items())

    def shown(self, genome: Genomes) -> list[Any]:
        return self.shown_values(self.inputs(genome[None])[:, 0])

    def shown_values(self, values: Floats) -> list[Any]:
        return [value for variable, span in self.spans for value in variable.shown_values(values[span])]


def _pieces(variable: Variable, span: slice) -> list[tuple[Variable, slice]]:
    own = [(part, slice(gene, gene + 1)) for gene, part in enumerate(variable.parts, span.start)]
    return own or [(variable, span)]


def _slot(variable: Variable, first: int) -> Slot:
    is_real = not (variable.is_whole or (variable.parts or [variable])[0].gene_bounds[2])
    parts = None if variable.count is None else variable.size
    return Slot(
        first, parts, variable.words, variable.is_whole, is_real, variable.shape, variable.type == "pick"
    )


class _Decoding(NamedTuple):
    offsets: Floats | None
    stretched: Integers
    stretches: list[Floats]
    """For those genes, a column each of scales, least values and greatest values."""
    others: list[tuple[Variable, slice]]
