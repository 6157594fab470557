"""A model's variables written in bits, as the textbook GA has them."""

from functools import cached_property

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.encodings.binary import BinaryNumbers, NumberCoding
from gadesk.encodings.values import Values
from gadesk.problems.parts.variables import Layout


class BinaryLayout(Layout):
    """Each stretch of bits is a share of a gene's range."""

    def __init__(self, plain: Layout, bits: int, *, gray: bool) -> None:
        super().__init__([variable for variable, _ in plain.groups])
        for variable, _ in self.spans:
            if variable.is_open:
                raise InputError(f"needs both bounds of {variable.name}, to spread its bits over", "encoding")
        low, high, whole = self._values.bounds
        if (whole & (high - low >= 1 << bits)).any():
            needed = int((high - low)[whole].max()).bit_length()
            raise InputError(f"must be at least {needed}, for each whole number to have a code", "bits")
        self._bits = BinaryNumbers(self.length * bits, NumberCoding(bits, gray, (1 << bits) - 1, 0, 1))

    @cached_property
    def _values(self) -> Values:
        return Values(self.length, *zip(*self.gene_bounds, strict=True))

    @cached_property
    def _is_permutation(self) -> bool:
        return False

    def encoding(self) -> BinaryNumbers:
        return self._bits

    def inputs(self, genomes: Genomes) -> Floats:
        return super().inputs(self._values.at_shares(np.array(self._bits.decode(genomes), float, order="C")))

    def genome_of(self, genes: Floats) -> Genomes:
        coding = self._bits.coding
        numbers = np.rint(self._values.shares(genes) * coding.steps).astype(np.int64)
        numbers = numbers ^ (numbers >> 1) if coding.gray else numbers
        return ((numbers[:, None] >> np.arange(coding.bits)[::-1]) & 1).ravel().astype(self._bits.dtype)
